//! Turns one mesh and its material into calls on the back end.

use super::gl::{Attribute, Blend, Context, Loader, Meshes, Raster, Textures};
use super::pass::Pass;
use super::pipeline::{self, Look, Pipeline, Reflectance, Stage};
use super::vertices::{Layout, Needs};
use crate::graphics::{Shading, Surface};
use crate::{
    AlphaMode, Backend, ColorBits, Layer, Mesh, Result, Sides, Texture, Topology, UvSource, Wrap,
    math,
};
use glam::{Mat3, Mat4, Vec2, Vec3, Vec4};
use smallvec::SmallVec;

/// A GL context with all that lives in it. A lost one is simply replaced.
pub(super) struct Gpu {
    pub context: Context,
    pub textures: Textures,
    meshes: Meshes,
    pipeline: Box<dyn Pipeline>,
}

pub(super) struct Draw<'a> {
    pub mesh: &'a Mesh,
    pub surface: &'a Surface,
    pub model: Mat4,
    /// The top of the texture stack, for a draw that has one.
    pub texture_matrix: Option<Mat4>,
}

/// The material that is set, for as long as a run of draws can share it.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Applied(Option<(*const Surface, Layout, Topology)>);

impl Gpu {
    pub fn new(backend: Backend, loader: Loader, texture_bits: ColorBits) -> Result<Self> {
        let context = Context::new(backend, loader)?;
        let pipeline = pipeline::open(backend, loader, &context)?;
        Ok(Self {
            context,
            textures: Textures::new(texture_bits),
            meshes: Meshes::default(),
            pipeline,
        })
    }

    pub fn free_dropped(&mut self) {
        self.meshes.free_dropped(&mut self.context);
        self.textures.free_dropped(&mut self.context);
    }

    pub fn submit(&mut self, pass: &Pass, draw: &Draw, applied: &mut Applied) -> Result<()> {
        let Self { context, textures, meshes, pipeline } = self;
        let (surface, geometry) = (draw.surface, draw.mesh.geometry());
        let model_view = pass.view * with_thickness(draw.model);
        let is_in_range = |matrix: Mat4| math::is_in_range(matrix.as_ref());
        if draw.mesh.bounds().is_none()
            || ![model_view, pass.projection * model_view].into_iter().all(is_in_range)
        {
            return Ok(());
        }
        let bakes_alpha = surface.alpha_mode != AlphaMode::Opaque
            && !geometry.colors().is_empty()
            && pipeline.needs_alpha_in_vertices();
        let needs = Needs {
            normals: surface.shading == Shading::Lit && geometry.topology() == Topology::Triangles,
            alpha: if bakes_alpha { surface.color.bytes()[3] } else { u8::MAX },
        };
        let mesh = meshes.get(context, draw.mesh, needs)?;

        let wanted = Applied(Some((surface, mesh.layout, geometry.topology())));
        if *applied != wanted {
            let mut look = look(pass, surface, mesh.layout, geometry.topology());
            // An upload disturbs the bindings, so all of them come first.
            let mut names = SmallVec::<[u32; 2]>::new();
            for layer in surface.layers.iter().flatten() {
                let gpu = textures.get(context, &layer.texture)?;
                if let Some(stage) = stage(pass, draw, layer, mesh.layout, gpu.covered) {
                    look.stages.push(stage);
                    names.push(gpu.name);
                }
            }
            names.into_iter().enumerate().for_each(|(unit, name)| context.bind_texture(unit, name));
            context.set_raster(raster(surface));
            pipeline.set_look(context, pass, &look)?;
            let follows_model = look.stages.iter().any(|stage| stage.input == Attribute::Position);
            *applied = if follows_model { Applied::default() } else { wanted };
        }
        context.set_handedness(pass.handedness.then(Mat3::from_mat4(model_view).determinant()));
        pipeline.set_transform(pass, &model_view);
        for chunk in &mesh.chunks {
            pipeline.set_vertices(context, chunk, mesh.layout);
            chunk.draw(context, geometry.topology());
        }
        Ok(())
    }
}

/// Gives a flattened mesh a thickness too slight to see. Without one, ES 1.1 has no inverse to turn
/// normals by, and rounding decides which faces are the front.
fn with_thickness(model: Mat4) -> Mat4 {
    let Mat3 { x_axis: x, y_axis: y, z_axis: z } = Mat3::from_mat4(model);
    let extents = Vec3::from([x, y, z].map(|axis| axis.abs().max_element()));
    if x.dot(y.cross(z)).abs() > 1e-6 * extents.element_product() {
        return model;
    }
    // Each cofactor lies along the normal of the plane that the mesh was pressed into.
    let cofactors = [y.cross(z), z.cross(x), x.cross(y)];
    let longest = cofactors.into_iter().max_by(|a, b| a.length().total_cmp(&b.length()));
    let Some(normal) = longest.and_then(Vec3::try_normalize) else { return model };
    let thickness = 1e-4 / extents.max_element();
    let [x, y, z] = cofactors.map(|column| (normal * column.dot(normal) * thickness).extend(0.0));
    model + Mat4::from_cols(x, y, z, Vec4::ZERO)
}

/// GL leaves it undefined what a draw reads from the texture that it writes to.
pub(super) fn reads(surface: &Surface, target: Option<&Texture>) -> bool {
    target.is_some() && surface.layers.iter().flatten().any(|layer| Some(&layer.texture) == target)
}

fn raster(surface: &Surface) -> Raster {
    let blend = match surface.alpha_mode {
        AlphaMode::Opaque | AlphaMode::Cutout(_) => Blend::Off,
        AlphaMode::Blend => Blend::Mix,
        AlphaMode::Additive => Blend::Add,
    };
    Raster { blend, sides: surface.sides }
}

fn look(pass: &Pass, surface: &Surface, layout: Layout, topology: Topology) -> Look {
    let is_lit = surface.shading == Shading::Lit && layout.normal.is_some();
    let reflectance = is_lit.then(|| Reflectance {
        ambient: pass.atmosphere.ambient.radiance()
            * surface.ambient.unwrap_or(surface.color).clamped().truncate(),
        specular: surface.specular.clamped().truncate(),
        shininess: surface.shininess,
        emissive: surface.emissive.clamped().truncate(),
        lights_back_faces: surface.sides != Sides::Front && topology == Topology::Triangles,
    });
    // Added light fades to nothing in fog. Fading to the fog's colour would add that twice.
    let is_additive = surface.alpha_mode == AlphaMode::Additive;
    let fog = pass.atmosphere.fog;
    Look {
        color: surface.color.clamped(),
        has_vertex_colors: layout.color.is_some(),
        reflectance,
        stages: SmallVec::new(),
        cutoff: match surface.alpha_mode {
            AlphaMode::Cutout(cutoff) => Some(1f32.min(cutoff.max(0.0))),
            _ => None,
        },
        fog: fog.map(|fog| (fog, if is_additive { Vec4::ZERO } else { fog.color().clamped() })),
        point_size: (topology == Topology::Points).then_some(surface.point_size),
    }
}

/// `None` if the mesh gives the layer no coordinates, or its matrix is out of range.
fn stage(pass: &Pass, draw: &Draw, layer: &Layer, layout: Layout, covered: Vec2) -> Option<Stage> {
    let input = match (layer.uv_source, layout.uvs) {
        (UvSource::Screen, _) => Attribute::Position,
        (UvSource::Second, [_, Some(_)]) => Attribute::SecondUv,
        (_, [Some(_), _]) => Attribute::FirstUv,
        _ => return None,
    };
    let [x, y, offset] = layer.transform.to_cols_array_2d().map(|[u, v]| Vec4::new(u, v, 0.0, 0.0));
    let mut matrix = Mat4::from_cols(x, y, Vec4::Z, offset + Vec4::W);
    if let Some(stack) = draw.texture_matrix {
        matrix *= stack;
    }
    if input == Attribute::Position {
        matrix *= pass.viewport_uv * pass.view * draw.model;
    } else if matrix.row(3) == Vec4::W {
        // A scroll grows for ever, and a small GPU's texture coordinates have few bits.
        for (axis, wrap) in layer.texture.sampler().wrap.into_iter().enumerate() {
            if wrap != Wrap::Clamp {
                matrix.w_axis[axis] %= 2.0;
            }
        }
    }
    if covered != Vec2::ONE {
        matrix = Mat4::from_scale(covered.extend(1.0)) * matrix;
    }
    math::is_in_range(matrix.as_ref()).then_some(Stage { input, matrix, combine: layer.combine })
}
