"""Builds a room, and writes source.glb and Cycles' picture of it here: blender -b -P room.py"""
import math
import os

import bpy
import numpy

numpy.bool = bool  # Debian 12's exporter still names it.
here = os.path.dirname(os.path.abspath(__file__))
bpy.ops.wm.read_factory_settings(use_empty=True)
scene = bpy.context.scene


def paint(color):
    material = bpy.data.materials.new("paint")
    material.use_nodes = True
    inputs = material.node_tree.nodes["Principled BSDF"].inputs
    inputs["Base Color"].default_value = (*color, 1)
    inputs["Specular"].default_value = 0
    inputs["Roughness"].default_value = 1
    return material


white, red, green = paint((0.73, 0.73, 0.73)), paint((0.65, 0.05, 0.05)), paint((0.12, 0.45, 0.15))
# A plain cube, whose normals point out, as a first room in Blender has them.
bpy.ops.mesh.primitive_cube_add(size=4, location=(0, 0, 2))
room = bpy.context.object.data
for material in (white, red, green):
    room.materials.append(material)
for face in room.polygons:
    face.material_index = {-1: 1, 1: 2}.get(round(face.normal.x), 0)
for location, scale, turn in (((-0.7, 0.9, 1.1), (0.55, 0.55, 1.1), 0.3), ((0.8, 0.2, 0.5), (0.5, 0.5, 0.5), -0.3)):
    bpy.ops.mesh.primitive_cube_add(location=location, scale=scale, rotation=(0, 0, turn))
    bpy.context.object.data.materials.append(white)

bpy.ops.object.light_add(type="POINT", location=(0.2, -0.3, 3.1))
bpy.context.object.data.energy = 80
bpy.context.object.data.shadow_soft_size = 0.1
bpy.context.object.visible_camera = False
bpy.ops.object.camera_add(location=(0, -1.9, 1.9), rotation=(math.radians(82), 0, 0))
scene.camera = bpy.context.object
scene.camera.data.angle = math.radians(85)
scene.render.resolution_x = scene.render.resolution_y = 96

bpy.ops.export_scene.gltf(filepath=os.path.join(here, "source.glb"), export_lights=True, export_cameras=True)

# The Principled shader's diffuse is Burley's, which gives back more than Lambert's when it is rough.
for material in (white, red, green):
    nodes = material.node_tree.nodes
    lambert = nodes.new("ShaderNodeBsdfDiffuse")
    lambert.inputs["Color"].default_value = nodes["Principled BSDF"].inputs["Base Color"].default_value
    material.node_tree.links.new(lambert.outputs[0], nodes["Material Output"].inputs[0])

scene.render.engine = "CYCLES"
scene.cycles.samples, scene.cycles.diffuse_bounces, scene.cycles.use_denoising = 1024, 8, False
scene.cycles.filter_width = 0.5
scene.view_settings.view_transform = "Standard"
scene.render.filepath = os.path.join(here, "cycles.png")
bpy.ops.render.render(write_still=True)
