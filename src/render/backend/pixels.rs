//! How the GPU stores an image: in which textures, and in what encoding.

use crate::graphics::mipmaps::MipSpec;
use crate::graphics::{Image, Region, Sampler};
use crate::{ColorBits, Wrap};
use glam::UVec2;
use image::RgbaImage;
use std::borrow::Cow;

#[derive(Clone, Copy, Debug)]
pub(super) struct TextureLimits {
    pub max_side: u32,
    pub sizes: Sizes,
}

/// Extensions that lift these rules are not used: their mipmaps fail on some SGX drivers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sizes {
    /// ES 1.1.
    PowersOfTwo,
    /// ES 2.0: any size, if the texture is clamped and has no mipmaps.
    AnyIfPlain,
}

/// What a draw asks of an image.
#[derive(Clone, Copy)]
pub(in crate::render) struct Usage {
    pub sampler: Sampler,
    /// The least alpha that is drawn, for a cut-out.
    pub cutoff: Option<u8>,
    /// For the second layer of a material whose first samples the same image in another way.
    pub is_second: bool,
    pub channels: Channels,
}

/// The part of an image that one GL texture holds. ETC1 has no alpha, so that takes a second.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::render) enum Channels {
    All,
    Color,
    Alpha,
}

/// How an image is stored for a usage. The textures that agree on this share one GL texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Storage {
    pub spec: MipSpec,
    /// Whether each side is followed by its mirror image, for a GPU that only repeats.
    mirrored: [bool; 2],
    pub bits: ColorBits,
    pub channels: Channels,
    is_second: bool,
    /// An update ends that, and so takes another texture.
    is_compressed: bool,
}

impl Storage {
    pub fn of(
        image: &Image,
        usage: Usage,
        bits: ColorBits,
        limits: TextureLimits,
        can_mirror: bool,
    ) -> Self {
        let Usage { sampler, cutoff, is_second, channels } = usage;
        let cutoff = cutoff.filter(|_| channels != Channels::Color);
        let spec = MipSpec::of(image, sampler, cutoff, limits.sizes == Sizes::AnyIfPlain);
        let mirrored = sampler.wrap.map(|wrap| wrap == Wrap::Mirror && !can_mirror);
        Self { spec, mirrored, bits, channels, is_second, is_compressed: image.is_compressed() }
    }

    pub fn tiles(self) -> UVec2 {
        self.mirrored.map(|is_mirrored| 1 + u32::from(is_mirrored)).into()
    }
}

/// The longest side at which a picture can be uploaded in the memory that is `available`. The
/// fitted copy, its first mipmap and the driver's own chain are all held at once.
pub(super) fn affordable_side(size: UVec2, max_side: u32, available: impl FnOnce() -> u64) -> u32 {
    /// Asking the kernel costs more than a picture of this side does.
    const SMALL: u32 = 512;
    const BYTES_A_PIXEL: u64 = 12;
    if size.max_element() <= SMALL {
        return max_side;
    }
    let (stored, available) = (size.map(u32::next_power_of_two), available());
    let bytes = |side| u64::from(stored.min(UVec2::splat(side)).element_product()) * BYTES_A_PIXEL;
    let mut side = max_side;
    while side > SMALL && bytes(side) > available {
        side /= 2;
    }
    side
}

/// How the GPU stores a picture's pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Encoding {
    Rgba8888,
    Rgb888,
    Rgb565,
    Rgba4444,
    Alpha8,
}

impl Encoding {
    pub fn of(image: &Image, Storage { channels, bits, .. }: Storage) -> Self {
        match (channels, bits) {
            (Channels::Alpha, _) => Self::Alpha8,
            (Channels::Color, ColorBits::ThirtyTwo) => Self::Rgb888,
            (Channels::All, ColorBits::ThirtyTwo) => Self::Rgba8888,
            (Channels::All, _) if image.extremes().has_alpha() => Self::Rgba4444,
            _ => Self::Rgb565,
        }
    }

    /// Whether it keeps all that matters of a part of a picture.
    pub fn holds(self, image: &RgbaImage, region: Region) -> bool {
        self != Self::Rgb565 || texels(image, region).all(|texel| texel[3] == u8::MAX)
    }

    pub fn encode(self, image: &RgbaImage) -> Cow<'_, [u8]> {
        if self == Self::Rgba8888 {
            return Cow::Borrowed(image.as_raw());
        }
        let mut bytes = Vec::new();
        self.encode_region(
            image,
            Region { min: UVec2::ZERO, max: image.dimensions().into() },
            &mut bytes,
        );
        Cow::Owned(bytes)
    }

    /// Past the picture's edge, that edge is repeated.
    pub fn encode_region(self, image: &RgbaImage, region: Region, out: &mut Vec<u8>) {
        let (widths, each): (&[u16], _) = match self {
            Self::Rgba8888 => (&[], 4),
            Self::Rgb888 => (&[], 3),
            Self::Alpha8 => (&[], 1),
            Self::Rgb565 => (&[5, 6, 5], 2),
            Self::Rgba4444 => (&[4, 4, 4, 4], 2),
        };
        let pack = |packed: u16, (&bits, channel): (&u16, u8)| {
            (packed << bits) | ((u16::from(channel) * ((1 << bits) - 1) + 127) / 255)
        };
        out.clear();
        out.reserve((region.max - region.min).element_product() as usize * each);
        texels(image, region).for_each(|texel| match each {
            1 => out.push(texel[3]),
            2 => out.extend(widths.iter().zip(texel).fold(0, pack).to_ne_bytes()),
            3 => out.extend([texel[0], texel[1], texel[2]]),
            _ => out.extend(texel),
        });
    }
}

fn texels(image: &RgbaImage, Region { min, max }: Region) -> impl Iterator<Item = [u8; 4]> {
    let (all, width, height) = (image.as_chunks().0, image.width() as usize, image.height());
    (min.y..max.y).flat_map(move |y| {
        let row = &all[y.min(height - 1) as usize * width..][..width];
        (min.x as usize..max.x as usize).map(move |x| row[x.min(width - 1)])
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Filter, Mipmaps, Vec2};
    use image::Rgba;

    #[test]
    fn a_picture_is_scaled_down_only_as_far_as_memory_is_short() {
        let side = |mib: u64| affordable_side(UVec2::splat(6000), 16384, || mib << 20);
        assert_eq!([side(4000), side(60), side(0)], [16384, 2048, 512]);
    }

    #[test]
    fn a_clamped_sprite_is_padded_on_es1_and_left_alone_on_es2() {
        let image = RgbaImage::from_fn(3, 5, |x, y| Rgba([x as u8, y as u8, 0, 255]));
        let sampler =
            Sampler { wrap: [Wrap::Clamp; 2], filter: Filter::Linear, mipmaps: Mipmaps::Off };
        let (usage, source) = (
            Usage { sampler, cutoff: None, is_second: false, channels: Channels::All },
            Image::rgba(image.clone(), Vec::new()),
        );
        let storage = |sizes| {
            Storage::of(
                &source,
                usage,
                ColorBits::ThirtyTwo,
                TextureLimits { max_side: 64, sizes },
                true,
            )
        };
        let on = |sizes| {
            let fit = storage(sizes).spec.fit(source.size, 64);
            (fit.apply(&image), fit.covered())
        };
        let (padded, covered) = on(Sizes::PowersOfTwo);
        assert_eq!((padded.dimensions(), covered), ((4, 8), Vec2::new(0.75, 0.625)));
        assert_eq!(padded.get_pixel(3, 7), &Rgba([2, 4, 0, 255]));
        assert_eq!(on(Sizes::AnyIfPlain).0.as_ref(), &image);
    }
}
