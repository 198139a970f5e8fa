//! Particles: integrating them, and writing the sprites that show them.

use super::{Shape, Unit};
use glam::{Vec2, Vec3, Vec4};

/// A quad's corners, for each unit of its width.
pub(super) const CORNERS: [Vec2; 4] =
    [Vec2::new(-0.5, -0.5), Vec2::new(0.5, -0.5), Vec2::new(0.5, 0.5), Vec2::new(-0.5, 0.5)];

/// Two vectors of four floats.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(crate) struct Particle {
    pub position: Vec3,
    pub age: f32,
    pub velocity: Vec3,
    /// Always zero.
    padding: f32,
}

impl Particle {
    pub fn new(position: Vec3, velocity: Vec3) -> Self {
        Self { position, age: 0.0, velocity, padding: 0.0 }
    }
}

/// One time step of a particle's motion.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Integration {
    pub seconds: f32,
    /// Drag: the factors on its velocity that give its new velocity, and its displacement.
    pub kept: f32,
    pub carried: f32,
    /// What wind and gravity add.
    pub velocity: Vec3,
    pub displacement: Vec3,
}

impl Integration {
    /// Non-negative floats order as their bits do, and integers are cheaper to compare.
    fn max_age_bits(&self, life: f32) -> i32 {
        (life - self.seconds).max(0.0).to_bits().cast_signed()
    }

    /// Whether [`Unit::integrate_particles`] will keep a particle.
    pub fn is_survived_by(&self, particle: &Particle, life: f32) -> bool {
        particle.age.to_bits().cast_signed() < self.max_age_bits(life)
    }

    #[inline]
    pub fn apply(&self, particle: &mut Particle) {
        particle.position += particle.velocity * self.carried + self.displacement;
        particle.velocity = particle.velocity * self.kept + self.velocity;
        particle.age += self.seconds;
    }
}

/// Colour keys, evenly spaced over a lifetime, as linear segments: an intercept and a slope each.
#[derive(Clone, Debug)]
pub(crate) struct Ramp(Vec<[[f32; 4]; 2]>);

impl Ramp {
    /// `None` without a colour.
    pub fn new(colors: &[[f32; 4]]) -> Option<Self> {
        let last = colors.last()?;
        let segment = |(at, &color): (usize, &[f32; 4])| {
            let slope = Vec4::from(*colors.get(at + 1).unwrap_or(last)) - Vec4::from(color);
            [Vec4::from(color) - slope * at as f32, slope].map(Into::into)
        };
        Some(Self(colors.iter().enumerate().map(segment).collect()))
    }

    /// The colour at a share of the lifetime.
    pub fn at(&self, share: f32) -> [f32; 4] {
        let key = share * (self.0.len() - 1) as f32;
        let [start, slope] = self.0[(key as usize).min(self.0.len() - 1)].map(Vec4::from);
        (start + slope * key).into()
    }

    /// At least one.
    pub(super) fn segments(&self) -> &[[[f32; 4]; 2]] {
        &self.0
    }
}

/// As [`Sprites`](super::Sprites), to be written.
#[derive(Debug)]
pub(crate) struct SpritesMut<'a> {
    pub shape: Shape,
    pub roots: &'a mut [Vec3],
    pub corners: &'a mut [Vec2],
    pub colors: &'a mut [[f32; 4]],
}

/// Colour and size over a particle's lifetime.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Aging {
    pub colors_a_second: f32,
    pub growth: f32,
    pub first_size: f32,
}

impl Unit {
    /// Moves the particles on, and removes those that reach `life`: the same ones on every CPU.
    /// Returns the least and the greatest position, which mean nothing if one is NaN.
    pub fn integrate_particles(
        self,
        particles: &mut Vec<Particle>,
        integration: Integration,
        life: f32,
    ) -> [Vec3; 2] {
        let max_age_bits = integration.max_age_bits(life);
        #[cfg(target_arch = "arm")]
        if let Self::Neon(neon) = self {
            return neon.integrate_particles(particles, integration, max_age_bits);
        }
        let (mut least, mut greatest) = (Vec3::INFINITY, Vec3::NEG_INFINITY);
        particles.retain_mut(|particle| {
            let is_alive = particle.age.to_bits().cast_signed() < max_age_bits;
            if is_alive {
                integration.apply(particle);
                (least, greatest) = (least.min(particle.position), greatest.max(particle.position));
            }
            is_alive
        });
        [least, greatest]
    }

    /// Writes a sprite for each particle that `out` has room for. `sizes` are at birth and death.
    pub fn write_sprites(
        self,
        particles: &[Particle],
        (ramp, sizes, life): (&Ramp, [f32; 2], f32),
        out: SpritesMut,
    ) {
        let aging = Aging {
            colors_a_second: (ramp.segments().len() - 1) as f32 / life,
            growth: (sizes[1] - sizes[0]) / life,
            first_size: sizes[0],
        };
        #[cfg(target_arch = "arm")]
        if let Self::Neon(neon) = self {
            return neon.write_sprites(particles, (ramp, &aging), out);
        }
        match out.shape {
            Shape::Point => write_sprites(particles, (ramp, aging), [Vec2::ONE], out),
            Shape::Quad => write_sprites(particles, (ramp, aging), CORNERS, out),
        }
    }
}

#[inline(always)]
fn write_sprites<const VERTICES: usize>(
    particles: &[Particle],
    (ramp, aging): (&Ramp, Aging),
    shape: [Vec2; VERTICES],
    SpritesMut { roots, corners, colors, .. }: SpritesMut,
) {
    let segments = ramp.segments();
    let Some(last) = segments.len().checked_sub(1) else { return };
    let out = roots.as_chunks_mut().0.iter_mut().zip(corners.as_chunks_mut().0);
    for (particle, ((roots, corners), colors)) in
        particles.iter().zip(out.zip(colors.as_chunks_mut().0))
    {
        let key = particle.age * aging.colors_a_second;
        let [start, slope] = segments[(key as usize).min(last)].map(Vec4::from);
        let size = aging.first_size + aging.growth * particle.age;
        *roots = [particle.position; VERTICES];
        *corners = shape.map(|corner| corner * size);
        *colors = [(start + slope * key).to_array(); VERTICES];
    }
}
