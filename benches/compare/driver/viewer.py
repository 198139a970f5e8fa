"""Measures `palmlight view` on a glTF of still cubes."""

import base64
import json
import math
import struct
from functools import cache

from . import callgrind, programs
from .programs import OUT, Failure

MATERIALS = 8
# More than a matrix palette holds, so that only merging passes for batching.
CUBES_A_DRAW = 100


def cube_corners():
    """Yields the position and the normal of four corners to a face, counter-clockwise."""
    for axis in range(3):
        for sign in (1, -1):
            for across, up in [(-1, -1), (1, -1), (1, 1), (-1, 1)]:
                position, normal = [sign / 2, sign * across / 2, up / 2], [sign, 0, 0]
                yield [vector[at - axis] for vector in (position, normal) for at in range(3)]


@cache
def model(cubes):
    vertices = b"".join(struct.pack("<6f", *corner) for corner in cube_corners())
    indices = bytes(4 * face + corner for face in range(6) for corner in (0, 1, 2, 0, 2, 3))
    data = base64.b64encode(vertices + indices).decode()
    side = math.ceil(cubes ** (1 / 3))
    vectors = {"bufferView": 0, "componentType": 5126, "count": 24, "type": "VEC3"}
    shape = {"attributes": {"POSITION": 0, "NORMAL": 1}, "indices": 2}
    colors = [[0.1 + 0.8 * (at >> bit & 1) for bit in range(3)] + [1] for at in range(MATERIALS)]
    places = [[2 * (at // side**axis % side) for axis in range(3)] for at in range(cubes)]
    gltf = {
        "asset": {"version": "2.0"},
        "buffers": [
            {
                "byteLength": len(vertices + indices),
                "uri": f"data:application/octet-stream;base64,{data}",
            }
        ],
        "bufferViews": [
            {"buffer": 0, "byteLength": len(vertices), "byteStride": 24},
            {"buffer": 0, "byteOffset": len(vertices), "byteLength": len(indices)},
        ],
        "accessors": [
            vectors | {"min": [-0.5] * 3, "max": [0.5] * 3},
            vectors | {"byteOffset": 12},
            {"bufferView": 1, "componentType": 5121, "count": len(indices), "type": "SCALAR"},
        ],
        "materials": [
            {"pbrMetallicRoughness": {"baseColorFactor": color, "metallicFactor": 0}}
            for color in colors
        ],
        "meshes": [{"primitives": [shape | {"material": at}]} for at in range(MATERIALS)],
        "nodes": [{"mesh": at % MATERIALS, "translation": to} for at, to in enumerate(places)],
        "scenes": [{"nodes": list(range(cubes))}],
        "scene": 0,
    }
    path = OUT / f"cubes-{cubes}.gltf"
    path.write_text(json.dumps(gltf))
    return path


def command(cubes, frames):
    options = ["--display", "headless", "--backend", "gles2", "--size", "800x480"]
    return [programs.viewer(), "view", model(cubes), *options, "--frames", frames]


def last_frame(cubes, frames, settings):
    path = OUT / "view-stats.json"
    programs.run([*command(cubes, frames), "--stats", path], settings)
    stats = json.loads(path.read_text())
    if stats["triangles"] < 12 * cubes:
        raise Failure(f"view drew {stats['triangles']} triangles of {cubes} cubes")
    return stats


def instructions(cubes, short, long, settings):
    def count(length, frames):
        return callgrind.count(command(cubes, frames), settings, OUT / f"view_static.{length}").total

    last_frame(cubes, long, settings)
    return programs.per_frame(count, short, long)


def batched_by(cubes, give_up_at, settings):
    """Bisects for the first frame that is like a far later one, in which the cubes are merged."""
    settled = last_frame(cubes, give_up_at, settings)
    if settled["draw_calls"] > cubes / CUBES_A_DRAW or settled["uploaded_bytes"]:
        return give_up_at
    early, late = 0, give_up_at
    while late - early > 1:
        middle = (early + late) // 2
        stats = last_frame(cubes, middle, settings)
        if stats["uploaded_bytes"] or stats["draw_calls"] > settled["draw_calls"]:
            early = middle
        else:
            late = middle
    return late
