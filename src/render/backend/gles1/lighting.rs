//! Lights and material colours.
//!
//! A colour array replaces the material's colours where it should multiply them. So the ambient
//! term is always premultiplied into the light model, and with a colour array the diffuse colour
//! goes into the lights.

use super::gl;
use super::matrices::{Matrices, Mode};
use crate::render::backend::cached::Cached;
use crate::render::backend::gl::{Context, Switch, call};
use crate::render::backend::material_state::{MaterialState, Reflectance};
use crate::render::draw_list::{Lights, MAX_LIGHTS};
use glam::{Mat4, Vec3, Vec4};
use std::iter;

#[derive(Default)]
pub(super) struct Lighting {
    enabled: Switch,
    color_material: Switch,
    color: Cached<Vec4>,
    model_ambient: Cached<Vec4>,
    two_sided: Cached<bool>,
    ambient: Cached<Vec4>,
    diffuse: Cached<Vec4>,
    specular: Cached<Vec4>,
    emission: Cached<Vec4>,
    shininess: Cached<f32>,
    lights: [LightState; MAX_LIGHTS],
}

#[derive(Default)]
struct LightState {
    enabled: Switch,
    vectors: [Cached<Vec4>; 4],
    scalars: [Cached<f32>; 3],
}

const VECTORS: [u32; 4] = [gl::DIFFUSE, gl::SPECULAR, gl::POSITION, gl::SPOT_DIRECTION];
const SCALARS: [u32; 3] = [gl::QUADRATIC_ATTENUATION, gl::SPOT_CUTOFF, gl::SPOT_EXPONENT];

impl Lighting {
    pub fn set(
        &mut self,
        gl: &gl::Gles1,
        context: &Context,
        matrices: &mut Matrices,
        lights: &Lights,
        material: &MaterialState,
    ) {
        let color = material.color.truncate();
        // Unlit vertex colours are tinted by ambient light of the material's colour.
        let tint = (material.has_vertex_colors && color != Vec3::ONE).then_some(Reflectance {
            ambient: color,
            specular: Vec3::ZERO,
            shininess: 1.0,
            emissive: Vec3::ZERO,
            lights_back_faces: false,
        });
        let reflectance = material.reflectance.or(tint);
        self.enabled.set(&context.gl, gl::LIGHTING, reflectance.is_some());
        self.color_material.set(&context.gl, gl::COLOR_MATERIAL, material.has_vertex_colors);
        if material.has_vertex_colors {
            // The array leaves these undefined.
            [&mut self.color, &mut self.ambient, &mut self.diffuse]
                .into_iter()
                .for_each(Cached::forget);
        } else if reflectance.is_none() && self.color.change(material.color) {
            call!(gl.Color4f(color.x, color.y, color.z, material.color.w));
        }
        let Some(reflectance) = reflectance else { return };
        self.set_material(gl, material, &reflectance);
        let diffuse = if material.has_vertex_colors { color } else { Vec3::ONE };
        let none = Lights::default();
        let lights = if material.reflectance.is_some() { lights } else { &none };
        self.set_lights(gl, context, matrices, lights, diffuse);
    }

    fn set_material(
        &mut self,
        gl: &gl::Gles1,
        material: &MaterialState,
        reflectance: &Reflectance,
    ) {
        let ambient = reflectance.ambient.extend(1.0);
        if self.model_ambient.change(ambient) {
            call!(gl.LightModelfv(gl::LIGHT_MODEL_AMBIENT, ambient.as_ref().as_ptr()));
        }
        if self.two_sided.change(reflectance.lights_back_faces) {
            call!(gl.LightModelf(gl::LIGHT_MODEL_TWO_SIDE, reflectance.lights_back_faces.into()));
        }
        let set = |cached: &mut Cached<Vec4>, parameter, value: Vec4| {
            if cached.change(value) {
                call!(gl.Materialfv(gl::FRONT_AND_BACK, parameter, value.as_ref().as_ptr()));
            }
        };
        if !material.has_vertex_colors {
            set(&mut self.ambient, gl::AMBIENT, Vec4::ONE);
            set(&mut self.diffuse, gl::DIFFUSE, material.color);
        }
        set(&mut self.specular, gl::SPECULAR, reflectance.specular.extend(1.0));
        set(&mut self.emission, gl::EMISSION, reflectance.emissive.extend(1.0));
        if self.shininess.change(reflectance.shininess) {
            call!(gl.Materialf(gl::FRONT_AND_BACK, gl::SHININESS, reflectance.shininess));
        }
    }

    fn set_lights(
        &mut self,
        gl: &gl::Gles1,
        context: &Context,
        matrices: &mut Matrices,
        lights: &Lights,
        diffuse: Vec3,
    ) {
        let suns = lights.suns.iter().map(|sun| (sun.color, sun.towards.extend(0.0), 0.0, None));
        let lamps = |has_cone| {
            let own = lights.lamps.iter().filter(move |lamp| lamp.cone.is_some() == has_cone);
            own.map(|lamp| (lamp.color, lamp.position.extend(1.0), lamp.fade, lamp.cone))
        };
        // Mesa compiles a shader for each run of lights, so dark lamps make every run of one length.
        let is_padded = context.is_mesa && !lights.lamps.is_empty();
        let dark = iter::repeat((Vec3::ZERO, Vec4::ONE, 1.0, None)).take_while(|_| is_padded);
        let mut lights =
            suns.chain(lamps(true)).chain(lamps(false)).chain(dark).take(context.fixed_lights);
        for (name, state) in (gl::LIGHT0..).zip(&mut self.lights) {
            let light = lights.next();
            state.enabled.set(&context.gl, name, light.is_some());
            let Some((color, position, fade, cone)) = light else { continue };
            let (axis, cutoff, exponent) = cone.map_or((Vec3::NEG_Z, 180.0, 0.0), |cone| {
                (cone.axis, cone.angle.to_degrees().min(90.0), cone.exponent)
            });
            let vectors =
                [(color * diffuse).extend(1.0), color.extend(1.0), position, axis.extend(0.0)];
            for ((cached, parameter), value) in state.vectors.iter_mut().zip(VECTORS).zip(vectors) {
                if cached.change(value) {
                    // GL passes these through the modelview matrix, and they are in its space.
                    if matches!(parameter, gl::POSITION | gl::SPOT_DIRECTION) {
                        matrices.load(gl, Mode::ModelView, &Mat4::IDENTITY);
                    }
                    call!(gl.Lightfv(name, parameter, value.as_ref().as_ptr()));
                }
            }
            let scalars = [fade, cutoff, exponent];
            for ((cached, parameter), value) in state.scalars.iter_mut().zip(SCALARS).zip(scalars) {
                if cached.change(value) {
                    call!(gl.Lightf(name, parameter, value));
                }
            }
        }
    }
}
