//! Particles: a step of their flight, and the sprites that show them.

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

/// How a particle moves in some time.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Integration {
    pub seconds: f32,
    /// The share of its own velocity that it keeps, and the seconds' worth that it travels by it.
    pub kept: f32,
    pub carried: f32,
    /// What wind and gravity add.
    pub velocity: Vec3,
    pub displacement: Vec3,
}

impl Integration {
    #[inline]
    pub fn apply(&self, particle: &mut Particle) {
        particle.position += particle.velocity * self.carried + self.displacement;
        particle.velocity = particle.velocity * self.kept + self.velocity;
        particle.age += self.seconds;
    }
}

/// Colours, evenly spaced over a life. From each to the next is a line: its start and its slope.
#[derive(Clone, Debug)]
pub(crate) struct Ramp(Vec<[[f32; 4]; 2]>);

impl Ramp {
    /// `None` without a colour.
    pub fn new(colors: &[[f32; 4]]) -> Option<Self> {
        let last = colors.last()?;
        let line = |(at, &color): (usize, &[f32; 4])| {
            let slope = Vec4::from(*colors.get(at + 1).unwrap_or(last)) - Vec4::from(color);
            [Vec4::from(color) - slope * at as f32, slope].map(Into::into)
        };
        Some(Self(colors.iter().enumerate().map(line).collect()))
    }

    /// At least one.
    pub(super) fn lines(&self) -> &[[[f32; 4]; 2]] {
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

/// How a particle's look follows its age.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Aging {
    colors_a_second: f32,
    growth: f32,
    first_size: f32,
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
        // Ages sort as their bits do, which are cheaper to compare.
        let too_old = (life - integration.seconds).max(0.0).to_bits().cast_signed();
        #[cfg(target_arch = "arm")]
        if let Self::Neon(neon) = self {
            return neon.integrate_particles(particles, integration, too_old);
        }
        let (mut least, mut greatest) = (Vec3::INFINITY, Vec3::NEG_INFINITY);
        particles.retain_mut(|particle| {
            let is_alive = particle.age.to_bits().cast_signed() < too_old;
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
            colors_a_second: (ramp.lines().len() - 1) as f32 / life,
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
    let lines = ramp.lines();
    let Some(last) = lines.len().checked_sub(1) else { return };
    let out = roots.as_chunks_mut().0.iter_mut().zip(corners.as_chunks_mut().0);
    for (particle, ((roots, corners), colors)) in
        particles.iter().zip(out.zip(colors.as_chunks_mut().0))
    {
        let key = particle.age * aging.colors_a_second;
        let [start, slope] = lines[(key as usize).min(last)].map(Vec4::from);
        let size = aging.first_size + aging.growth * particle.age;
        *roots = [particle.position; VERTICES];
        *corners = shape.map(|corner| corner * size);
        *colors = [(start + slope * key).to_array(); VERTICES];
    }
}
