//! Emitters of particles: smoke, sparks and dust.

mod drawing;

use crate::graphics::{MAX_SPRITES, built_in};
use crate::kernels::{Integration, Particle, Ramp, Unit};
use crate::scene::{Component, Simulated, TimeStep};
use crate::{AlphaMode, Bounds, Color, Material, Mesh, NodeId, NodeMut, Scene, Space, Texture};
use fastrand::Rng;
use glam::{Affine3, UVec2, Vec3};
use std::iter;

/// The most vertices that the meshes of one emitter's particles add up to.
const MAX_VERTICES: usize = 1 << 16;

/// Where about its node an [`Emitter`]'s particles are born, evenly spread.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum EmissionVolume {
    /// At the node itself.
    Point,
    /// Within this radius.
    Sphere(f32),
    /// Within this radius, in the node's XZ plane.
    Disc(f32),
    /// Within a box of this size.
    Box(Vec3),
}

/// Each coordinate from -1 to 1.
fn in_cube(random: &mut Rng) -> Vec3 {
    Vec3::from([(); 3].map(|()| random.f32() * 2.0 - 1.0))
}

impl EmissionVolume {
    fn sample(self, random: &mut Rng) -> Vec3 {
        let mut within = |axes: Vec3| {
            iter::repeat_with(|| in_cube(random) * axes)
                .find(|it| it.length_squared() <= 1.0)
                .unwrap_or_default()
        };
        match self {
            Self::Point => Vec3::ZERO,
            Self::Sphere(radius) => within(Vec3::ONE) * radius,
            Self::Disc(radius) => within(Vec3::new(1.0, 0.0, 1.0)) * radius,
            Self::Box(size) => in_cube(random) * size / 2.0,
        }
    }
}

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
    volume: EmissionVolume,
    /// The fastest that a particle turns, if any does.
    spin: Option<f32>,
    /// The columns and rows of its picture.
    flipbook: Option<UVec2>,
    mesh: Option<Mesh>,
    space: Space,
    random: Rng,
    /// Particles that are due but not yet born.
    owed: f64,
    burst: usize,
    /// Where particles were born at the end of the last step.
    last_origin: Option<Vec3>,
    particles: Vec<Particle>,
    /// Random bits for each particle, if they spin. The kernels have no room for them.
    seeds: Vec<u32>,
    /// Around the particles, if there are any and they are finite.
    bounds: Option<Bounds>,
    steps: u64,
}

impl Emitter {
    /// Gives out `rate` soft white dots a second, which each last `life` seconds.
    pub fn new(rate: f32, life: f32) -> Self {
        let material = Material::unlit(Color::WHITE).with_texture(built_in::soft_dot());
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
            volume: EmissionVolume::Point,
            spin: None,
            flipbook: None,
            mesh: None,
            space: Space::Local,
            random: Rng::with_seed(0),
            owed: 0.0,
            burst: 0,
            last_origin: None,
            particles: Vec::new(),
            seeds: Vec::new(),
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

    /// Plays a picture that has this many columns and rows of frames, in reading order, once over each life.
    #[must_use]
    pub fn with_flipbook(self, texture: &Texture, columns: u32, rows: u32) -> Self {
        let frames = UVec2::new(columns, rows).clamp(UVec2::ONE, texture.size());
        Self { flipbook: Some(frames), ..self.with_texture(texture) }
    }

    /// Shows a mesh in place of the dot, for debris. It is scaled so that its longest side is the particle's
    /// width, and takes the particle's colour. The particles' vertices add up to at most 65,536.
    #[must_use]
    pub fn with_mesh(self, mesh: &Mesh, material: &Material) -> Self {
        Self { mesh: Some(mesh.clone()), material: material.clone(), ..self }
    }

    /// Starts each at a random angle, and turns it either way by up to so many radians a second. A mesh tumbles.
    #[must_use]
    pub fn with_spin(self, speed: f32) -> Self {
        Self { spin: Some(1e3f32.min(speed.abs().max(0.0))), ..self }
    }

    /// Sets where they are born, in the node's space.
    #[must_use]
    pub fn with_volume(self, volume: EmissionVolume) -> Self {
        Self { volume, ..self }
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
        if self.spin.is_some() {
            let mut survivals = self.particles.iter().map(|it| since.is_survived_by(it, life));
            self.seeds.retain(|_| survivals.next() == Some(true));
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
        let vertices =
            self.mesh.as_ref().map_or(1, |mesh| mesh.geometry().positions().len().max(1));
        let most = MAX_SPRITES.min(MAX_VERTICES / vertices).max(1);
        for age in ages.take(most.saturating_sub(self.particles.len())) {
            let stray = in_cube(&mut self.random).clamp_length_max(1.0);
            let velocity = birth.transform_vector3(self.velocity + stray * self.spread);
            let mut particle = Particle::new(origin + back * age, velocity);
            if !matches!(self.volume, EmissionVolume::Point) {
                particle.position += birth.transform_vector3(self.volume.sample(&mut self.random));
            }
            integration(age).apply(&mut particle);
            if particle.position.is_finite() && particle.velocity.is_finite() {
                (least, greatest) = (least.min(particle.position), greatest.max(particle.position));
                self.particles.push(particle);
            }
        }
        if self.spin.is_some() {
            self.seeds.resize_with(self.particles.len(), || self.random.u32(..));
        }
        self.bounds =
            (least.is_finite() && greatest.is_finite()).then(|| Bounds::new(least, greatest));
        self.steps += 1;
    }
}

impl Component for Emitter {
    fn noun(&self) -> &'static str {
        "particles"
    }

    fn is_idle(&self) -> bool {
        self.particles.is_empty()
    }

    fn as_simulated(&mut self) -> Option<&mut dyn Simulated> {
        Some(self)
    }
}
