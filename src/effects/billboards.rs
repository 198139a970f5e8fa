//! Pictures that turn to the camera.

use super::gusts::Gusts;
use crate::graphics::{BillboardMode, MAX_SPRITES, Sprite, SpriteBatch, Sway};
use crate::scene::{Component, DrawCache, DrawItem, ItemKind, Renderable, Viewer};
use crate::{Color, Error, Geometry, Material, Mesh, NodeMut, Result, Scene, Topology};
use glam::{Vec2, Vec3};

/// How billboards turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Facing {
    /// Flat to the screen, centred on their positions.
    Camera,
    /// About their node's +Y alone, standing on their positions.
    Upright,
}

/// Any number of pictures that turn to the camera, drawn together. On ES 2.0 they cost the CPU
/// nothing each. They are not sorted among themselves: give soft edges
/// [`AlphaMode::TwoPass`](crate::AlphaMode::TwoPass).
///
/// ```
/// use palmlight::outdoors::{Billboards, Facing};
/// use palmlight::{Color, Material, Scene, Vec2, Vec3};
///
/// let mut reeds = Billboards::new(Facing::Upright).with_flexibility(0.5);
/// reeds.push(Vec3::ZERO, Vec2::new(0.1, 2.0), Color::GREEN);
/// Scene::new().add_billboards(&reeds, &Material::lit(Color::WHITE))?;
/// # Ok::<(), palmlight::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Billboards {
    facing: Facing,
    flexibility: f32,
    sprites: Vec<Sprite>,
}

impl Billboards {
    /// None yet.
    pub fn new(facing: Facing) -> Self {
        Self { facing, flexibility: 0.0, sprites: Vec::new() }
    }

    /// Lets the wind bend them: in a gale, by this share of their height, up to 2.
    #[must_use]
    pub fn with_flexibility(self, flexibility: f32) -> Self {
        Self { flexibility: 2f32.min(flexibility.max(0.0)), ..self }
    }

    /// Adds one, with a tint. A lit material lights it as it would the level ground.
    pub fn push(&mut self, position: Vec3, size: Vec2, tint: Color) {
        let anchor = if self.facing == Facing::Upright { 0.0 } else { 0.5 };
        self.sprites.push(Sprite {
            anchor,
            normal: Some(Vec3::Y),
            ..Sprite::new(position, size, tint)
        });
    }
}

#[derive(Clone, Debug)]
struct BillboardSet {
    meshes: Vec<Mesh>,
    material: Material,
    mode: BillboardMode,
    flexibility: f32,
    largest: f32,
}

impl Scene {
    /// Adds a node that draws billboards. Fails if a position or a size is not finite.
    pub fn add_billboards(
        &mut self,
        billboards: &Billboards,
        material: &Material,
    ) -> Result<NodeMut<'_>> {
        let Billboards { facing, flexibility, ref sprites } = *billboards;
        if !sprites.iter().all(|sprite| (sprite.root + sprite.size.extend(0.0)).is_finite()) {
            let cause = "a billboard's position or size is NaN or infinite";
            return Err(Error::argument(cause, "give each a finite one"));
        }
        let meshes = sprites
            .chunks(MAX_SPRITES)
            .map(|some| mesh_of(Topology::Triangles, some.iter().copied()));
        Ok(self.add_component(BillboardSet {
            meshes: meshes.collect(),
            material: material.clone(),
            mode: if facing == Facing::Upright {
                BillboardMode::Along(Vec3::Y)
            } else {
                BillboardMode::FacingCamera
            },
            flexibility,
            largest: sprites.iter().map(|sprite| sprite.size.length()).fold(0.0, f32::max),
        }))
    }
}

impl Renderable for BillboardSet {
    fn collect(&self, viewer: &Viewer, cache: &mut DrawCache, items: &mut Vec<DrawItem>) {
        let (sway, reach) = (
            cache.get_or(Gusts::default).sway(viewer, self.flexibility),
            self.largest * (1.0 + 2.0 * self.flexibility),
        );
        for mesh in self.meshes.iter().filter(|mesh| is_seen(viewer, mesh, reach)) {
            let sprite_batch = SpriteBatch {
                sway,
                ..SpriteBatch::new(mesh.geometry().positions().len() / 4, self.mode)
            };
            items.push(item(viewer, mesh, &self.material, sprite_batch));
        }
    }

    fn can_cast_shadow(&self) -> bool {
        true
    }

    fn variants(&self, items: &mut Vec<DrawItem>) {
        let sprite_batch = SpriteBatch {
            sway: (self.flexibility > 0.0).then(Sway::default),
            ..SpriteBatch::new(1, self.mode)
        };
        items.extend(self.meshes.first().map(|mesh| {
            DrawItem::variant(mesh, &self.material, ItemKind::SpriteBatch(sprite_batch))
        }));
    }
}

impl Component for BillboardSet {
    fn noun(&self) -> &'static str {
        "billboards"
    }
}

/// Of at most `MAX_SPRITES` sprites, whose roots are finite.
pub(crate) fn mesh_of(topology: Topology, sprites: impl Iterator<Item = Sprite>) -> Mesh {
    let mut geometry = Geometry::new(topology, []);
    sprites.for_each(|sprite| sprite.add_to(&mut geometry));
    Mesh::new(geometry).expect("sprites make whole primitives")
}

/// Whether anything within `reach` of the roots can be seen.
pub(crate) fn is_seen(viewer: &Viewer, roots: &Mesh, reach: f32) -> bool {
    roots.bounds().is_some_and(|bounds| viewer.frustum.sees(&bounds.grown(reach)))
}

pub(crate) fn item(
    viewer: &Viewer,
    mesh: &Mesh,
    material: &Material,
    sprite_batch: SpriteBatch,
) -> DrawItem {
    DrawItem {
        mesh: mesh.clone(),
        material: material.clone(),
        model: viewer.to_world,
        kind: ItemKind::SpriteBatch(sprite_batch),
    }
}

/// For `Renderable::variants`. Sprites are lit by `normal`, if there is one.
pub(crate) fn variant(
    topology: Topology,
    normal: Option<Vec3>,
    material: &Material,
    sprite_batch: SpriteBatch,
) -> DrawItem {
    let sprite = Sprite { normal, ..Sprite::new(Vec3::ZERO, Vec2::ONE, Color::WHITE) };
    DrawItem::variant(
        &mesh_of(topology, [sprite].into_iter()),
        material,
        ItemKind::SpriteBatch(sprite_batch),
    )
}
