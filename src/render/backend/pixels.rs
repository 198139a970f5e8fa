//! Fits a picture of any size to what the GPU can sample, and makes its mipmaps.

use super::resample;
use crate::graphics::{Image, Opacity, Region, Sampler};
use crate::{ColorBits, Filter, Mipmaps, Wrap};
use glam::{UVec2, Vec2};
use image::{Rgba, RgbaImage};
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
}

/// How one side of an image becomes a power of two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Fitting {
    /// Its last texels are repeated, as clamping would show them.
    Padded,
    /// Its texels are each repeated, so many times that they stay even.
    Magnified,
    Resampled,
}

/// How an image is stored for a usage. The textures that agree on this share one GL texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Storage {
    /// `None` if it can keep its size.
    pub fitting: Option<[Fitting; 2]>,
    /// Whether each side is followed by its mirror image, for a GPU that only repeats.
    mirrored: [bool; 2],
    pub bits: ColorBits,
    /// The cutoff whose coverage its mip levels keep.
    pub cutoff: Option<u8>,
    is_second: bool,
}

impl Storage {
    pub fn of(
        image: &Image,
        usage: Usage,
        bits: ColorBits,
        limits: TextureLimits,
        can_mirror: bool,
    ) -> Self {
        let (Usage { sampler, cutoff, is_second }, size) = (usage, image.size);
        let has_mipmaps = sampler.mipmaps != Mipmaps::Off;
        let is_plain = sampler.wrap == [Wrap::Clamp; 2] && !has_mipmaps;
        let is_fit = size.x.is_power_of_two() && size.y.is_power_of_two()
            || is_plain && limits.sizes == Sizes::AnyIfPlain;
        let fitting = (!is_fit).then(|| {
            sampler.wrap.map(|wrap| match (sampler.filter, wrap) {
                _ if is_plain => Fitting::Padded,
                (Filter::Nearest, Wrap::Clamp) => Fitting::Padded,
                (Filter::Nearest, _) => Fitting::Magnified,
                (Filter::Linear, _) => Fitting::Resampled,
            })
        });
        let mirrored = sampler.wrap.map(|wrap| wrap == Wrap::Mirror && !can_mirror);
        let cutoff =
            cutoff.filter(|&cutoff| cutoff > 0 && has_mipmaps && image.opacity() != Opacity::Solid);
        Self { fitting, mirrored, bits, cutoff, is_second }
    }

    pub fn tiles(self) -> UVec2 {
        self.mirrored.map(|is_mirrored| 1 + u32::from(is_mirrored)).into()
    }
}

/// The largest level, and the part of it that the picture covers.
pub(super) fn fit(
    image: &RgbaImage,
    fitting: Option<[Fitting; 2]>,
    max_side: u32,
) -> (Cow<'_, RgbaImage>, Vec2) {
    /// Each texel of pixel art is within an eighth of its width, while that takes no more than this.
    const MOST_MAGNIFIED: u32 = 512;
    let size = UVec2::from(image.dimensions());
    match fitting.filter(|&fitting| fitting != [Fitting::Resampled; 2]) {
        None if fitting.is_none() && size.max_element() <= max_side => {
            (Cow::Borrowed(image), Vec2::ONE)
        }
        Some(fitting) if size.max_element() <= max_side => {
            let [(across, width), (down, height)] = [0, 1].map(|axis| {
                let (side, least) = (size[axis], size[axis].next_power_of_two());
                let stored =
                    (side * 8).next_power_of_two().min(MOST_MAGNIFIED.max(least)).min(max_side);
                if fitting[axis] == Fitting::Padded || least == side {
                    (side, least)
                } else {
                    (stored, stored)
                }
            });
            let (spread, stored) = (UVec2::new(across, down), UVec2::new(width, height));
            (
                Cow::Owned(resample::nearest(image, spread, stored)),
                spread.as_vec2() / stored.as_vec2(),
            )
        }
        _ => {
            let wanted = size.map(|side| power_of_two_near(side).min(max_side));
            (Cow::Owned(resample::smooth(image, wanted)), Vec2::ONE)
        }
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

/// Rounds up, unless that would nearly double the side to save a little detail.
fn power_of_two_near(side: u32) -> u32 {
    let above = side.next_power_of_two();
    if side * 8 <= above * 5 { above / 2 } else { above }
}

/// The picture beside its mirror image, which repeats as the picture mirrors.
pub(super) fn with_mirror_images(image: &RgbaImage, tiles: UVec2) -> RgbaImage {
    let size = UVec2::from(image.dimensions());
    let whole = size * tiles;
    RgbaImage::from_fn(whole.x, whole.y, |x, y| {
        *image.get_pixel(x.min(2 * size.x - 1 - x), y.min(2 * size.y - 1 - y))
    })
}

/// How the GPU stores a picture's pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Encoding {
    Rgba8888,
    Rgb888,
    Rgb565,
    Rgba4444,
}

impl Encoding {
    pub fn of(image: &RgbaImage, bits: ColorBits) -> Self {
        match bits {
            ColorBits::ThirtyTwo => Self::Rgba8888,
            ColorBits::Sixteen if is_opaque(image) => Self::Rgb565,
            ColorBits::Sixteen => Self::Rgba4444,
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
            Self::Rgb565 => (&[5, 6, 5], 2),
            Self::Rgba4444 => (&[4, 4, 4, 4], 2),
        };
        let pack = |packed: u16, (&bits, channel): (&u16, u8)| {
            (packed << bits) | ((u16::from(channel) * ((1 << bits) - 1) + 127) / 255)
        };
        out.clear();
        out.reserve((region.max - region.min).element_product() as usize * each);
        texels(image, region).for_each(|texel| match each {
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

pub(super) fn is_opaque(image: &RgbaImage) -> bool {
    image.pixels().all(|pixel| pixel[3] == u8::MAX)
}

/// The next mip level.
pub(super) fn halved(image: &RgbaImage) -> RgbaImage {
    let size = (UVec2::from(image.dimensions()) / 2).max(UVec2::ONE);
    let mut half = RgbaImage::new(size.x, size.y);
    halve_region(image, &mut half, Region { min: UVec2::ZERO, max: size });
    half
}

/// Makes a region of the next mip level. Colour is weighed by alpha, or cut-outs would get a dark rim.
pub(super) fn halve_region(image: &RgbaImage, half: &mut RgbaImage, Region { min, max }: Region) {
    let (width, height) = image.dimensions();
    for (x, y) in (min.y..max.y).flat_map(|y| (min.x..max.x).map(move |x| (x, y))) {
        let (mut color, mut weights) = ([0u32; 3], 0);
        for (dx, dy) in [(0, 0), (1, 0), (0, 1), (1, 1)] {
            let pixel = image.get_pixel((2 * x + dx).min(width - 1), (2 * y + dy).min(height - 1));
            // Never zero, so that a wholly clear area keeps its colour for filtering.
            let weight = u32::from(pixel[3]) * 256 + 1;
            weights += weight;
            (0..3).for_each(|channel| color[channel] += u32::from(pixel[channel]) * weight);
        }
        let [r, g, b] = color.map(|sum| ((sum + weights / 2) / weights) as u8);
        half.put_pixel(x, y, Rgba([r, g, b, ((weights + 512) / 1024) as u8]));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mipmap_takes_no_colour_from_clear_pixels() {
        let pixel = |x, _| if x == 0 { Rgba([200, 100, 0, 255]) } else { Rgba([0; 4]) };
        assert_eq!(halved(&RgbaImage::from_fn(2, 2, pixel)).into_raw(), [200, 100, 0, 128]);
    }

    #[test]
    fn a_resized_picture_takes_no_colour_from_clear_pixels() {
        let pixel = |x, _| if x < 3 { Rgba([200, 100, 0, 255]) } else { Rgba([0; 4]) };
        let image = RgbaImage::from_fn(7, 7, pixel);
        let (resized, _) = fit(&image, Some([Fitting::Resampled; 2]), 64);
        let Rgba([r, g, b, alpha]) = *resized.get_pixel(3, 4);
        assert_eq!([r, g, b], [200, 100, 0]);
        assert!((100..130).contains(&alpha), "{alpha}");
    }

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
            Usage { sampler, cutoff: None, is_second: false },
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
        let on = |sizes| fit(&image, storage(sizes).fitting, 64);
        let (padded, covered) = on(Sizes::PowersOfTwo);
        assert_eq!((padded.dimensions(), covered), ((4, 8), Vec2::new(0.75, 0.625)));
        assert_eq!(padded.get_pixel(3, 7), &Rgba([2, 4, 0, 255]));
        assert_eq!(on(Sizes::AnyIfPlain).0.as_ref(), &image);
    }
}
