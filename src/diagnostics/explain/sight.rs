//! Puts one node to each test that the renderer, or the eye, would put it to.

use super::Unseen;
use super::shape;
use crate::graphics::{Falloff, LightKind, Surface};
use crate::scene::{DrawCache, ItemKind, Optics, Slot, Viewer};
use crate::{
    AlphaMode, Bounds, Combine, Geometry, Layers, Material, Mesh, NodeId, Projector, Result, Scene,
    Topology, Viewport, math,
};
use glam::{Affine3, Vec2, Vec3};

/// Less than this of a colour changes no pixel that the eye could pick out.
const FAINT: f32 = 0.01;

pub(super) struct Sight<'a> {
    scene: &'a Scene,
    projector: Projector,
    pixels: Vec2,
    mask: Layers,
}

impl<'a> Sight<'a> {
    pub fn new(scene: &'a Scene, camera: NodeId, viewport: Viewport, mask: Layers) -> Result<Self> {
        let projector = scene.projector(camera, viewport)?;
        Ok(Self { scene, projector, pixels: viewport.size().as_vec2(), mask })
    }

    /// For what the node itself draws.
    pub fn reasons(&self, slot: Slot) -> Vec<Unseen> {
        let (graph, mut reasons) = (self.scene.graph(), Vec::new());
        let highest = |test: &dyn Fn(Slot) -> bool| {
            graph.lineage(slot).filter(|&above| test(above)).last().map(|above| graph.id(above))
        };
        reasons.extend(graph.is_hidden(slot).then_some(Unseen::Hidden));
        let hidden = highest(&|above| above != slot && graph.is_hidden(above));
        reasons.extend(hidden.map(Unseen::HiddenAncestor));
        reasons.extend(
            (!self.scene.layers_at(slot).intersects(self.mask)).then_some(Unseen::OtherLayer),
        );
        let eye = self.projector.view().inverse().w_axis.truncate();
        reasons.extend((!self.scene.is_in_range(slot, eye)).then_some(Unseen::OutOfRange));

        let is_wild = |at: Slot| !math::is_in_range(&graph.updated_world(at).to_cols_array());
        if is_wild(slot) {
            reasons.extend(highest(&is_wild).map(Unseen::NotFinite));
            return reasons;
        }
        let flattened = highest(&|above| graph.local(above).scale.abs().min_element() < 1e-12);
        let is_deformed = self.scene.is_deformed(slot);
        let flattened = flattened.or(is_deformed.then(|| graph.id(slot)));
        let (world, has_corners) =
            (graph.updated_world(slot), |mesh: &Mesh| mesh.geometry().index_count() > 0);
        let own = match self.scene.posed_mesh(slot).zip(self.scene.mesh_at(slot)) {
            // Its joints or its morph weights have made it so.
            Some((mesh, _)) if mesh.bounds().is_none() && has_corners(mesh) => {
                vec![Unseen::NotFinite(graph.id(slot))]
            }
            Some((mesh, instance)) => self.of_mesh(mesh, &instance.material, world),
            None => self.of_component(slot, world),
        };
        reasons.extend(own.into_iter().map(|reason| match (reason, flattened) {
            (Unseen::NothingToDraw, Some(node)) => Unseen::ZeroScale(node),
            _ => reason,
        }));
        if self.scene.modulation_at(slot).opacity == 0 && !reasons.contains(&Unseen::Transparent) {
            reasons.push(Unseen::Transparent);
        }
        reasons
    }

    /// Those of its first item, if no item shows.
    fn of_component(&self, slot: Slot, world: &Affine3) -> Vec<Unseen> {
        let (view, projection) = (self.projector.view(), self.projector.projection());
        let optics = Optics::new(&projection, self.pixels.y);
        let viewer = Viewer::new(*world, [&view, &projection], optics, self.scene.wind());
        let (Some(viewer), Some(component)) =
            (viewer, self.scene.component_at(slot).filter(|it| !it.is_idle()))
        else {
            return vec![Unseen::NothingToDraw];
        };
        let mut items = Vec::new();
        component.collect(&viewer, &mut DrawCache::default(), &mut items);
        let reasons = items.iter().map(|item| match item.kind {
            ItemKind::Mesh => self.of_mesh(&item.mesh, &item.material, &item.model),
            ItemKind::SpriteBatch(_) | ItemKind::Backdrop => Vec::new(),
        });
        reasons.min_by_key(Vec::len).unwrap_or(vec![Unseen::OutsideView])
    }

    fn of_mesh(&self, mesh: &Mesh, material: &Material, world: &Affine3) -> Vec<Unseen> {
        let (geometry, surface) = (mesh.geometry(), material.surface());
        let is_clear = |nearest| !self.is_fogged(nearest);
        let shown =
            shape::check(geometry, surface.sides, world, (&self.projector, self.pixels), &is_clear);
        let shines_by_itself =
            surface.shader.is_some() || surface.is_reflective() && self.scene.skybox().is_some();
        let is_dark = material.is_lit()
            && !shines_by_itself
            && geometry.topology() == Topology::Triangles
            && mesh.bounds().is_some_and(|bounds| self.is_dark(surface, bounds.transformed(world)));
        let reasons = [
            shown.err(),
            is_transparent(geometry, surface).then_some(Unseen::Transparent),
            is_dark.then_some(Unseen::NoLight),
        ];
        reasons.into_iter().flatten().collect()
    }

    /// The ambient light that a scene starts with only keeps shadows from being black.
    fn is_dark(&self, surface: &Surface, bounds: Bounds) -> bool {
        let reaches = |(light, place): (crate::Light, _)| {
            let fading = match light.kind {
                LightKind::Sun { .. } => 0.0,
                LightKind::Spot { direction, angle, .. }
                    if misses(bounds, place, direction, angle) =>
                {
                    return false;
                }
                LightKind::Point { reach } | LightKind::Spot { reach, .. } => {
                    bounds.distance(place) / reach.max(0.001)
                }
            };
            light.color().radiance().max_element() / (1.0 + fading * fading) >= FAINT
        };
        self.scene.ambient().radiance().cmple(Scene::DEFAULT_AMBIENT.radiance()).all()
            && surface.lightmap.is_none()
            && !self.scene.has_light_probes()
            && surface.emissive.radiance().max_element() < FAINT
            && surface
                .layers
                .iter()
                .flatten()
                .all(|layer| !matches!(layer.combine, Combine::Add | Combine::Decal))
            && !self.scene.shown_lights().any(reaches)
    }

    fn is_fogged(&self, nearest: f32) -> bool {
        self.scene.fog().is_some_and(|fog| {
            let clear = match fog.falloff {
                Falloff::Linear { start, end } => (end - nearest) / (end - start),
                Falloff::Exponential { density } => libm::expf(-density * nearest),
                Falloff::ExponentialSquared { density } => libm::expf(-(density * nearest).powi(2)),
            };
            clear < FAINT
        })
    }
}

/// Whether a spot light's cone passes by the sphere around a box.
fn misses(bounds: Bounds, place: Vec3, direction: Vec3, angle: f32) -> bool {
    let (towards, radius) = (bounds.center() - place, bounds.size().length() / 2.0);
    towards.length() > radius
        && towards.angle_between(direction) > angle + libm::asinf(radius / towards.length())
}

fn is_transparent(geometry: &Geometry, surface: &Surface) -> bool {
    let vertices = geometry.colors().iter().map(|color| color.clamped().w).reduce(f32::max);
    let layers = surface.layers.iter().flatten();
    let images = layers.filter(|it| it.combine != Combine::Decal && !geometry.uvs().is_empty());
    let textures =
        images.map(|layer| f32::from(layer.texture.image().extremes().most_alpha) / 255.0);
    let most = surface.color.clamped().w * vertices.unwrap_or(1.0) * textures.product::<f32>();
    match surface.alpha_mode {
        AlphaMode::Opaque => false,
        AlphaMode::Cutout(threshold) => most < threshold.min(1.0),
        _ => most < FAINT,
    }
}
