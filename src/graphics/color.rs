//! Colours.

use crate::{Error, Result};
use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};
use std::ops::Mul;
use std::str::FromStr;

/// A colour as a paint program gives it: sRGB from 0 to 1, with straight alpha.
///
/// ```
/// # use palmlight::Color;
/// let orange = Color::hex(0xff8000);
/// let haze = orange.lerp(Color::WHITE, 0.5).with_alpha(0.25);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Color {
    /// Red.
    pub r: f32,
    /// Green.
    pub g: f32,
    /// Blue.
    pub b: f32,
    /// Opacity.
    pub a: f32,
}

impl Color {
    /// Opaque black.
    pub const BLACK: Self = Self::gray(0.0);
    /// Opaque white.
    pub const WHITE: Self = Self::gray(1.0);
    /// Pure red.
    pub const RED: Self = Self::rgb(1.0, 0.0, 0.0);
    /// Pure green.
    pub const GREEN: Self = Self::rgb(0.0, 1.0, 0.0);
    /// Pure blue.
    pub const BLUE: Self = Self::rgb(0.0, 0.0, 1.0);

    /// Red and green.
    pub const YELLOW: Self = Self::rgb(1.0, 1.0, 0.0);
    /// Green and blue.
    pub const CYAN: Self = Self::rgb(0.0, 1.0, 1.0);
    /// Red and blue.
    pub const MAGENTA: Self = Self::rgb(1.0, 0.0, 1.0);
    /// Black with no opacity.
    pub const TRANSPARENT: Self = Self::rgba(0.0, 0.0, 0.0, 0.0);

    /// An opaque colour.
    pub const fn rgb(r: f32, g: f32, b: f32) -> Self {
        Self { r, g, b, a: 1.0 }
    }

    /// A colour with opacity.
    pub const fn rgba(r: f32, g: f32, b: f32, a: f32) -> Self {
        Self { r, g, b, a }
    }

    /// An opaque grey.
    pub const fn gray(level: f32) -> Self {
        Self::rgb(level, level, level)
    }

    /// An opaque colour written as `0xRRGGBB`.
    pub const fn hex(rgb: u32) -> Self {
        let [_, r, g, b] = rgb.to_be_bytes();
        Self::rgb(r as f32 / 255.0, g as f32 / 255.0, b as f32 / 255.0)
    }

    /// The same colour with another opacity.
    #[must_use]
    pub const fn with_alpha(self, a: f32) -> Self {
        Self { a, ..self }
    }

    /// This colour at `amount` 0, `other` at 1.
    #[must_use]
    pub fn lerp(self, other: Self, amount: f32) -> Self {
        let [r, g, b, a] = self.vec4().lerp(other.vec4(), amount).to_array();
        Self { r, g, b, a }
    }

    pub(crate) fn vec4(self) -> Vec4 {
        Vec4::new(self.r, self.g, self.b, self.a)
    }

    /// Between 0 and 1, with NaN as 0: what GL can be given.
    pub(crate) fn clamped(self) -> Vec4 {
        self.vec4().map(|channel| 1f32.min(channel.max(0.0)))
    }

    /// As an amount of light, which may pass 1 but has to stay finite on a small GPU.
    pub(crate) fn radiance(self) -> Vec3 {
        self.vec4().truncate().map(|channel| 1000f32.min(channel.max(0.0)))
    }

    pub(crate) fn bytes(self) -> [u8; 4] {
        [self.r, self.g, self.b, self.a].map(|channel| (channel * 255.0 + 0.5) as u8)
    }
}

/// From six hex digits, with or without a `#`.
impl FromStr for Color {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let digits = text.trim().trim_start_matches('#');
        let rgb = u32::from_str_radix(digits, 16)
            .ok()
            .filter(|_| digits.len() == 6 && !digits.starts_with('+'));
        rgb.map(Self::hex).ok_or_else(|| {
            Error::argument(
                format!("{text:.80} is not a colour"),
                "give six hex digits, such as 8090b0",
            )
        })
    }
}

/// Channel by channel, as a filter tints light.
impl Mul for Color {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self::rgba(self.r * other.r, self.g * other.g, self.b * other.b, self.a * other.a)
    }
}

/// Brighter or darker, with the same opacity.
impl Mul<f32> for Color {
    type Output = Self;

    fn mul(self, brightness: f32) -> Self {
        self * Self::gray(brightness)
    }
}

/// From an amount of light to sRGB, which goes on past 1.
#[cfg_attr(not(feature = "gltf"), allow(dead_code))]
pub(crate) fn srgb_of(light: f32) -> f32 {
    match light {
        0.0031308.. => 1.055 * libm::powf(light, 1.0 / 2.4) - 0.055,
        _ => 12.92 * light.max(0.0),
    }
}

#[cfg_attr(not(feature = "gltf"), allow(dead_code))]
pub(crate) fn light_of(srgb: f32) -> f32 {
    if srgb < 0.04045 { srgb / 12.92 } else { libm::powf((srgb + 0.055) / 1.055, 2.4) }
}
