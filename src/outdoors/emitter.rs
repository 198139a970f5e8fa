//! Emitters of particles: smoke, sparks and dust.

use super::{billboards, pictures};
use crate::graphics::{BillboardMode, MAX_SPRITES, Sprite, SpriteBatch};
use crate::kernels::{Integration, Particle, Ramp, Unit};
use crate::scene::{Component, DrawCache, DrawItem, Renderable, Simulated, TimeStep, Viewer};
use crate::{
    AlphaMode, Bounds, Color, LayerSlot, Material, Mesh, NodeId, NodeMut, Scene, Space, Texture,
    Topology,
};
use fastrand::Rng;
use glam::{Affine3, Vec2, Vec3};
use std::iter;

/// A mesh grows by this many sprites, so that its indices seldom change.
const SPRITES_A_STEP: usize = 16;

/// A source of particles. [`Scene::animate`] moves them. It keeps at most 16,384 alive.
///
/// ```
/// use palmlight::outdoors::Emitter;
/// use palmlight::{Color, Scene, Vec3};
///
/// let smoke = Emitter::new(30.0, 4.0)
///     .with_velocity(Vec3::Y, 0.2)
///     .with_sizes(0.2, 1.5)
///     .with_colors(&[Color::gray(0.3), Color::gray(0.7).with_alpha(0.0)])
///     .with_drag(0.5);
/// Scene::new().add_emitter(smoke).set_position(Vec3::Y * 3.0);
/// ```
#[derive(Clone, Debug)]
pub struct Emitter {
    rate: f32,
    life: f32,
    velocity: Vec3,
    spread: f32,
    gravity: Vec3,
    drag: f32,
    sizes: [f32; 2],
    colors: Ramp,
    material: Material,
    is_round: bool,
    space: Space,
    random: Rng,
    /// Particles that are due but not yet born.
    owed: f64,
    burst: usize,
    /// Where particles were born at the end of the last step.
    last_origin: Option<Vec3>,
    particles: Vec<Particle>,
    /// Around the particles, if there are any and they are finite.
    bounds: Option<Bounds>,
    steps: u64,
}

impl Emitter {
    /// Gives out `rate` soft white dots a second, which each last `life` seconds.
    pub fn new(rate: f32, life: f32) -> Self {
        let material = Material::unlit(Color::WHITE).with_texture(&pictures::soft_dot());
        Self {
            rate,
            life: 1e6f32.min(life.max(1e-3)),
            velocity: Vec3::Y,
            spread: 0.3,
            gravity: Vec3::ZERO,
            drag: 0.0,
            sizes: [0.1; 2],
            colors: Ramp::new(bytemuck::cast_slice(&[Color::WHITE])).expect("there is a colour"),
            material: material.with_alpha_mode(AlphaMode::Blend),
            is_round: true,
            space: Space::Local,
            random: Rng::with_seed(0),
            owed: 0.0,
            burst: 0,
            last_origin: None,
            particles: Vec::new(),
            bounds: None,
            steps: 0,
        }
    }

    /// Sets the velocity at birth, in the node's axes, and how far it strays along each.
    #[must_use]
    pub fn with_velocity(self, velocity: Vec3, spread: f32) -> Self {
        Self { velocity, spread, ..self }
    }

    /// Sets a steady acceleration, in the world's axes.
    #[must_use]
    pub fn with_gravity(self, gravity: Vec3) -> Self {
        Self { gravity, ..self }
    }

    /// Sets how quickly particles take on the wind's velocity: 1 takes about a second.
    #[must_use]
    pub fn with_drag(self, drag: f32) -> Self {
        Self { drag: drag.max(0.0), ..self }
    }

    /// Sets the width at birth and at death.
    #[must_use]
    pub fn with_sizes(self, first: f32, last: f32) -> Self {
        Self { sizes: [first, last].map(|size| 1e6f32.min(size.max(0.0))), ..self }
    }

    /// Sets the colours that a particle passes through, evenly spaced over its life.
    #[must_use]
    pub fn with_colors(self, colors: &[Color]) -> Self {
        Self { colors: Ramp::new(bytemuck::cast_slice(colors)).unwrap_or(self.colors), ..self }
    }

    /// Shows a picture in place of the dot.
    #[must_use]
    pub fn with_texture(self, texture: &Texture) -> Self {
        Self { material: self.material.with_texture(texture), is_round: false, ..self }
    }

    /// Sets how particles mix with the picture. They are not sorted among themselves.
    #[must_use]
    pub fn with_alpha_mode(self, alpha_mode: AlphaMode) -> Self {
        Self { material: self.material.with_alpha_mode(alpha_mode), ..self }
    }

    /// With [`Space::World`], particles stay behind as a trail, and their sizes are in the world's
    /// metres. With any other space they move and scale with the node.
    #[must_use]
    pub fn with_space(self, space: Space) -> Self {
        Self { space, ..self }
    }

    /// Chooses other random velocities.
    #[must_use]
    pub fn with_seed(self, seed: u64) -> Self {
        Self { random: Rng::with_seed(seed), ..self }
    }

    /// Changes how many are born each second.
    pub fn set_rate(&mut self, rate: f32) {
        self.rate = rate;
    }

    /// Gives out this many at once, at the next [`Scene::animate`].
    pub fn burst(&mut self, count: usize) {
        self.burst = self.burst.saturating_add(count);
    }

    /// How many are alive.
    pub fn particle_count(&self) -> usize {
        self.particles.len()
    }
}

impl Scene {
    /// Adds a node that gives out particles.
    pub fn add_emitter(&mut self, emitter: Emitter) -> NodeMut<'_> {
        self.add_component(emitter)
    }

    /// The emitter of a node from [`Scene::add_emitter`], to change.
    pub fn emitter_mut(&mut self, id: NodeId) -> Option<&mut Emitter> {
        self.component_mut(id)
    }
}

/// It is exact, so the frame rate does not matter.
fn integration(seconds: f32, drag: f32, gravity: Vec3, wind: Vec3) -> Integration {
    if drag < 0.01 {
        let velocity = gravity * seconds;
        let displacement = velocity * seconds / 2.0;
        return Integration { seconds, kept: 1.0, carried: seconds, velocity, displacement };
    }
    let (lost, terminal) = (-libm::expm1f(-drag * seconds), wind + gravity / drag);
    let carried = lost / drag;
    Integration {
        seconds,
        kept: 1.0 - lost,
        carried,
        velocity: terminal * lost,
        displacement: terminal * (seconds - carried),
    }
}

/// Gives a mesh room for `count` sprites, and not much more, since all of it is uploaded.
fn make_room(mesh: &mut Mesh, count: usize) {
    let geometry = mesh.geometry();
    let room = geometry.positions().len() / geometry.sprite_shape().vertices();
    if !(count..=count + count / 8 + 2 * SPRITES_A_STEP).contains(&room) {
        let blank = Sprite::new(Vec3::ZERO, Vec2::ZERO, Color::WHITE);
        billboards::refill(mesh, iter::repeat_n(blank, count.next_multiple_of(SPRITES_A_STEP)));
    }
}

impl Simulated for Emitter {
    fn advance(&mut self, step: &TimeStep) {
        let (birth, gravity, wind) = match self.space {
            Space::World => (step.to_world, self.gravity, step.wind.velocity()),
            _ => (
                Affine3::IDENTITY,
                step.to_node * self.gravity,
                step.to_node * step.wind.velocity(),
            ),
        };
        let (drag, life, rate) = (self.drag, self.life, 1e6f32.min(self.rate.max(0.0)));
        let integration = |seconds| integration(seconds, drag, gravity, wind);
        let since = integration(step.seconds as f32);
        // A NaN would go unseen in the bounds, so no particle is left to hold one.
        if !(since.velocity + since.displacement * since.carried).is_finite() {
            self.particles.clear();
        }
        let [mut least, mut greatest] =
            Unit::best().integrate_particles(&mut self.particles, since, life);

        // Each is born at its own moment and place, and those that would be dead already are skipped.
        self.owed += step.seconds * f64::from(rate);
        let (due, late) = (self.owed as usize, self.owed.fract());
        self.owed = late;
        let ages = (0..due).map(|n| (n as f32 + late as f32) / rate).take_while(|&age| age < life);
        let ages = iter::repeat_n(0.0, std::mem::take(&mut self.burst)).chain(ages);
        let origin = birth.translation;
        let last = self.last_origin.replace(origin).filter(|last| last.is_finite());
        let back = (last.unwrap_or(origin) - origin) / (step.seconds as f32).max(1e-6);
        for age in ages.take(MAX_SPRITES - self.particles.len()) {
            let stray = Vec3::from([(); 3].map(|()| pictures::signed(&mut self.random)))
                .clamp_length_max(1.0);
            let velocity = birth.transform_vector3(self.velocity + stray * self.spread);
            let mut particle = Particle::new(origin + back * age, velocity);
            integration(age).apply(&mut particle);
            if particle.position.is_finite() && particle.velocity.is_finite() {
                (least, greatest) = (least.min(particle.position), greatest.max(particle.position));
                self.particles.push(particle);
            }
        }
        self.bounds =
            (least.is_finite() && greatest.is_finite()).then(|| Bounds::new(least, greatest));
        self.steps += 1;
    }
}

impl Renderable for Emitter {
    fn collect(&self, viewer: &Viewer, cache: &mut DrawCache, items: &mut Vec<DrawItem>) {
        let Some(bounds) = self.bounds else { return };
        let model = if self.space == Space::World { Affine3::IDENTITY } else { viewer.to_world };
        let width = self.sizes[0].max(self.sizes[1]) * model.matrix3.y_axis.length();
        let in_world = bounds.transformed(&model);
        let in_node = crate::scene::inverse(&viewer.to_world)
            .map(|to_node| in_world.grown(width).transformed(&to_node));
        if !in_node.is_some_and(|bounds| viewer.frustum.sees(&bounds)) {
            return;
        }
        // A point's picture cannot be turned, or be a padded part of its texture.
        let picture = self.material.layer(LayerSlot::First).map(|layer| layer.texture().size());
        let is_whole =
            picture.is_some_and(|size| size.x.is_power_of_two() && size.y.is_power_of_two());
        let nearest = in_world.distance(viewer.to_world.transform_point3(viewer.eye));
        let as_points = (self.is_round || is_whole && viewer.lens.points_are_upright)
            && viewer.lens.fits_a_point(width, nearest);

        let Self { particles, sizes, colors, life, .. } = self;
        // As points, and as quads. Each is filled when it is first wanted after a step.
        let meshes = cache.get_or(|| {
            [Topology::Points, Topology::Triangles]
                .map(|it| (billboards::mesh_of(it, iter::empty()), None))
        });
        let ((mesh, filled), now) = (&mut meshes[usize::from(!as_points)], (self.steps, bounds));
        if filled.replace(now) != Some(now) {
            make_room(mesh, particles.len());
            mesh.rewrite_sprites(bounds, |out| {
                Unit::best().write_sprites(particles, (colors, *sizes, *life), out)
            });
        }
        let sprite_batch = SpriteBatch::new(particles.len(), BillboardMode::FacingCamera);
        items.push(DrawItem {
            model,
            ..billboards::item(viewer, mesh, &self.material, sprite_batch)
        });
    }

    fn variants(&self, items: &mut Vec<DrawItem>) {
        let sprite_batch = SpriteBatch::new(1, BillboardMode::FacingCamera);
        items.extend(
            [Topology::Points, Topology::Triangles]
                .map(|form| billboards::variant(form, None, &self.material, sprite_batch)),
        );
    }
}

impl Component for Emitter {
    fn noun(&self) -> &'static str {
        "particles"
    }

    fn as_simulated(&mut self) -> Option<&mut dyn Simulated> {
        Some(self)
    }
}
