//! The colours of a planet's day, as data.

use crate::Color;

/// The colours of one time of day.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tones {
    /// The sky overhead.
    pub zenith: Color,
    /// The sky at the horizon, and the fog.
    pub horizon: Color,
    /// What is added to the sky around the sun.
    pub glow: Color,
    /// The clouds.
    pub cloud: Color,
    /// The light of the sun or, below twilight, of the moon.
    pub light: Color,
    /// The light from everywhere.
    pub ambient: Color,
}

/// The look of a planet's sky. For your own, change the fields of a copy of one of these.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Palette {
    /// With the sun far below the horizon.
    pub night: Tones,
    /// With the sun just below it. The moon takes over here, so keep its `light` black.
    pub twilight: Tones,
    /// With the sun just above it.
    pub low_sun: Tones,
    /// With the sun high.
    pub day: Tones,
    /// How many metres of clear weather leave a twentieth of a thing's colour.
    pub visibility: f32,
    /// How opaque the clouds of clear weather are, from 0 to 1.
    pub cloudiness: f32,
    /// The sun's width, in radians.
    pub sun_size: f32,
    /// The moon's width, in radians.
    pub moon_size: f32,
}

const fn tones([zenith, horizon, glow, cloud, light, ambient]: [u32; 6]) -> Tones {
    Tones {
        zenith: Color::hex(zenith),
        horizon: Color::hex(horizon),
        glow: Color::hex(glow),
        cloud: Color::hex(cloud),
        light: Color::hex(light),
        ambient: Color::hex(ambient),
    }
}

impl Palette {
    /// Blue days and orange sunsets.
    pub const EARTH: Self = Self {
        night: tones([0x050a1c, 0x16223f, 0x000000, 0x222c48, 0x303c58, 0x232c46]),
        twilight: tones([0x16214d, 0x6e5470, 0xa04820, 0x684868, 0x000000, 0x4a4664]),
        low_sun: tones([0x3d5c9e, 0xeda878, 0xff8c30, 0xffbf9c, 0xffb060, 0x7a7088]),
        day: tones([0x3a78d2, 0xbcd8ee, 0x585444, 0xffffff, 0xc4b89c, 0x6c7488]),
        visibility: 2200.0,
        cloudiness: 0.85,
        sun_size: 0.06,
        moon_size: 0.07,
    };

    /// Butterscotch days and blue sunsets.
    pub const MARS: Self = Self {
        night: tones([0x040408, 0x1c1416, 0x000000, 0x201a1c, 0x28242c, 0x282028]),
        twilight: tones([0x14101c, 0x46363c, 0x284878, 0x40343c, 0x000000, 0x483a40]),
        low_sun: tones([0x483838, 0x9c7c6c, 0x4884d8, 0xa89088, 0xb0a4a4, 0x6c585c]),
        day: tones([0xa8744c, 0xe4b88c, 0x404850, 0xf0d4b4, 0xbca88c, 0x786460]),
        visibility: 1400.0,
        cloudiness: 0.2,
        sun_size: 0.04,
        moon_size: 0.025,
    };

    /// The tones for the sine of the sun's elevation.
    pub(super) fn at(&self, elevation: f32) -> Tones {
        let keys = [
            (-0.28, self.night),
            (TWILIGHT, self.twilight),
            (0.07, self.low_sun),
            (0.45, self.day),
        ];
        let next = keys[1..3].iter().take_while(|(at, _)| *at < elevation).count() + 1;
        let ((from, a), (to, b)) = (keys[next - 1], keys[next]);
        a.lerp(b, ((elevation - from) / (to - from)).clamp(0.0, 1.0))
    }
}

/// The sine of the sun's elevation at twilight.
pub(super) const TWILIGHT: f32 = -0.09;

impl Tones {
    pub(super) fn lerp(self, other: Self, amount: f32) -> Self {
        Self {
            zenith: self.zenith.lerp(other.zenith, amount),
            horizon: self.horizon.lerp(other.horizon, amount),
            glow: self.glow.lerp(other.glow, amount),
            cloud: self.cloud.lerp(other.cloud, amount),
            light: self.light.lerp(other.light, amount),
            ambient: self.ambient.lerp(other.ambient, amount),
        }
    }

    /// The same hour under a full cover of cloud, of some brightness.
    pub(super) fn overcast(self, brightness: f32) -> Self {
        let dull = |color: Color| {
            color.lerp(Color::gray(0.3 * color.r + 0.55 * color.g + 0.15 * color.b), 0.7)
        };
        let horizon = dull(self.horizon) * brightness;
        Self {
            zenith: horizon * (0.55 + 0.4 * brightness),
            horizon,
            glow: Color::BLACK,
            cloud: horizon * (0.35 + 0.57 * brightness),
            light: dull(self.light) * 0.3,
            ambient: dull(self.ambient) * (0.2 + 1.4 * brightness),
        }
    }
}
