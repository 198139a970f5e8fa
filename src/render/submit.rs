//! Turns one mesh and its material into calls on the back end.

use super::Limits;
use super::company::{self, Company};
use super::gl::{Attribute, Context, Loader, Meshes, Textures};
use super::look::{look, raster, stage};
use super::pass::Pass;
use super::pipeline::{self, BackEnd, MaterialState};
use super::vertices::{Alpha, Layout, Needs, UvForm};
use crate::graphics::{BillboardExpander, Identity, Shading, Surface};
use crate::scene::{Batch, Kind, Slot};
use crate::{AlphaMode, Backend, ColorBits, Mesh, Result, Scene, Texture, Topology, math};
use glam::{Affine3, Mat3, Mat4, Vec3, Vec4};
use smallvec::SmallVec;

/// A GL context with all that lives in it. A lost one is simply replaced.
pub(super) struct Gpu {
    pub context: Context,
    pub textures: Textures,
    pub meshes: Meshes,
    pipeline: Box<dyn BackEnd>,
}

#[derive(Clone, Copy)]
pub(super) struct Draw<'a> {
    pub mesh: &'a Mesh,
    pub surface: &'a Surface,
    pub model: Mat4,
    /// The top of the texture stack, for a draw that has one.
    pub texture_matrix: Option<Mat4>,
    pub kind: &'a Kind,
    pub alpha_pass: AlphaPass,
    /// With company, `mesh` is the first one's.
    pub company: Company<'a>,
    /// The node that it is for, or the first of them.
    pub owner: Slot,
}

/// Which of a material's pixels a draw is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum AlphaPass {
    Whole,
    Core,
    Fringe,
}

impl AlphaPass {
    pub fn all(mode: AlphaMode) -> &'static [Self] {
        if mode == AlphaMode::TwoPass { &[Self::Core, Self::Fringe] } else { &[Self::Whole] }
    }
}

impl<'a> Draw<'a> {
    pub fn new(mesh: &'a Mesh, surface: &'a Surface, model: Mat4) -> Self {
        Self {
            mesh,
            surface,
            model,
            texture_matrix: None,
            kind: &Kind::Mesh,
            alpha_pass: AlphaPass::Whole,
            company: Company::Alone,
            owner: Slot::ROOT,
        }
    }

    /// The key under which the GPU keeps its vertices, and what they go with. A stream has none.
    pub fn stored_as(&self) -> Option<(usize, &'a Identity)> {
        let own = self.mesh.identity();
        match self.company {
            Company::Alone => Some((own.key(), own)),
            // A key is an address, so the next number is free for the mesh's copies.
            Company::Palette(..) => Some((own.key() + 1, own)),
            Company::Batch(_, batch) => Some((batch.identity.key(), &batch.identity)),
            Company::Stream(..) => None,
        }
    }

    fn needs_normals(&self) -> bool {
        self.surface.shading == Shading::Lit
            && self.mesh.geometry().topology() == Topology::Triangles
    }

    fn needs(&self, is_fixed_function: bool) -> Needs {
        let alpha = self.surface.color.bytes()[3];
        let alpha = match self.kind {
            _ if !is_fixed_function || self.mesh.geometry().colors().is_empty() => {
                Alpha::Scaled(u8::MAX)
            }
            Kind::SpriteBatch(sprite_batch) if sprite_batch.thinning.is_some() => {
                Alpha::Replaced(alpha)
            }
            _ if self.surface.alpha_mode == AlphaMode::Opaque => Alpha::Scaled(u8::MAX),
            _ => Alpha::Scaled(alpha),
        };
        Needs { normals: self.needs_normals(), alpha }
    }

    pub fn is_point_sprites(&self) -> bool {
        matches!(self.kind, Kind::SpriteBatch(_))
            && self.mesh.geometry().topology() == Topology::Points
    }
}

/// The material that is set, for as long as a run of draws can share it.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct BoundMaterial(Option<(*const Surface, Layout, Topology, AlphaPass)>);

impl Gpu {
    pub fn new(
        backend: Backend,
        loader: Loader,
        texture_bits: ColorBits,
        limits: &Limits,
    ) -> Result<Self> {
        let context = Context::new(backend, loader, limits)?;
        let pipeline = pipeline::open(backend, loader, &context)?;
        Ok(Self {
            context,
            textures: Textures::new(texture_bits),
            meshes: Meshes::default(),
            pipeline,
        })
    }

    pub fn is_fixed_function(&self) -> bool {
        self.pipeline.is_fixed_function()
    }

    pub fn free_dropped(&mut self) {
        self.meshes.free_dropped(&mut self.context);
        self.textures.free_dropped(&mut self.context);
    }

    /// Packs a batch and sends it, so that many do not fall due in the frame that first sees them.
    pub fn upload_batch(&mut self, scene: &Scene, batch: &Batch) -> Result<()> {
        let (first, _) = scene.drawable_at(batch.members[0].0);
        let alone = Draw::new(&first.mesh, first.material.surface(), Mat4::IDENTITY);
        let draw = Draw { company: Company::Batch(scene, batch), ..alone };
        let needs = draw.needs(self.is_fixed_function());
        self.meshes.get(&mut self.context, &draw, needs, None).map(drop)
    }

    /// Readies the textures and the shader of a draw, and draws nothing.
    pub fn preload(&mut self, pass: &Pass, draw: &Draw) -> Result<()> {
        let geometry = draw.mesh.geometry();
        let normals = draw.needs_normals() || !geometry.normals().is_empty();
        let mut layout =
            Layout::of(geometry, Needs { normals, alpha: Alpha::Scaled(u8::MAX) }, UvForm::Floats);
        if matches!(draw.company, Company::Palette(..)) {
            layout = layout.with_copy_number();
        }
        let (look, _) =
            textured_material(&mut self.context, &mut self.textures, pass, draw, layout)?;
        self.pipeline.preload(pass, &look)
    }

    pub fn submit(&mut self, pass: &Pass, draw: &Draw, bound: &mut BoundMaterial) -> Result<()> {
        let Self { context, textures, meshes, pipeline } = self;
        let (surface, geometry) = (draw.surface, draw.mesh.geometry());
        let model_view = pass.view * with_thickness(draw.model);
        let matrices = [model_view, pass.projection * model_view];
        let is_in_range = |matrix: &Mat4| math::is_in_range(matrix.as_ref());
        // GL clamps an alpha test's reference to 1, which opaque pixels would pass.
        let is_cut_away = matches!(surface.alpha_mode, AlphaMode::Cutout(cutoff) if cutoff > 1.0);
        if is_cut_away || draw.mesh.bounds().is_none() || !matrices.iter().all(is_in_range) {
            return Ok(());
        }
        let expander = match *draw.kind {
            Kind::SpriteBatch(sprite_batch) => {
                let (camera, depth) =
                    (Affine3::from_mat4(model_view).inverse(), matrices[1].row(3));
                Some(BillboardExpander::new(
                    sprite_batch,
                    &camera,
                    depth,
                    pass.optics.pixels_a_metre,
                ))
            }
            _ => None,
        };
        let is_fixed = pipeline.is_fixed_function();
        let needs = draw.needs(is_fixed);
        let mesh = meshes.get(context, draw, needs, expander.as_ref().filter(|_| is_fixed))?;

        let wanted =
            BoundMaterial(Some((surface, mesh.layout, geometry.topology(), draw.alpha_pass)));
        if *bound != wanted || expander.is_some() {
            // An upload disturbs the bindings, so all of them come first.
            let (look, names) = textured_material(context, textures, pass, draw, mesh.layout)?;
            names.into_iter().enumerate().for_each(|(unit, name)| context.bind_texture(unit, name));
            context.set_raster(raster(draw));
            pipeline.set_material(context, pass, &look)?;
            let follows_model = look.stages.iter().any(|stage| stage.input == Attribute::Position);
            let is_shared = !follows_model && matches!(draw.kind, Kind::Mesh);
            *bound = if is_shared { wanted } else { BoundMaterial::default() };
        }
        context.set_handedness(pass.handedness.then(Mat3::from_mat4(model_view).determinant()));
        pipeline.set_transform(pass, &matrices, expander.as_ref());
        if let (Company::Palette(scene, nodes), [copies]) = (draw.company, &mesh.chunks[..]) {
            pipeline.set_vertices(context, copies, mesh.layout);
            for nodes in nodes.chunks(company::copies(draw.mesh)) {
                pipeline.set_palette(scene, nodes);
                copies.draw(context, Topology::Triangles, nodes.len() * geometry.index_count());
            }
            return Ok(());
        }
        let each = if draw.is_point_sprites() { 1 } else { 6 };
        let most_indices =
            expander.map_or(usize::MAX, |expander| expander.sprite_batch.count * each);
        for chunk in &mesh.chunks {
            pipeline.set_vertices(context, chunk, mesh.layout);
            chunk.draw(context, geometry.topology(), most_indices);
        }
        Ok(())
    }
}

/// With the name of each stage's texture, which is uploaded if need be.
fn textured_material(
    context: &mut Context,
    textures: &mut Textures,
    pass: &Pass,
    draw: &Draw,
    layout: Layout,
) -> Result<(MaterialState, SmallVec<[u32; 2]>)> {
    let (mut look, mut names) = (look(pass, draw, layout), SmallVec::new());
    for layer in draw.surface.layers.iter().flatten() {
        let gpu = textures.get(context, &layer.texture)?;
        if let Some(stage) = stage(pass, draw, layer, layout, gpu.covered) {
            look.stages.push(stage);
            names.push(gpu.name);
        }
    }
    Ok((look, names))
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
