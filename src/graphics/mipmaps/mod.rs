//! Fits a picture of any size to what a GPU can sample, and makes its mipmaps.

mod coverage;
mod halve;
pub(crate) mod resample;

use super::{Filter, Image, Mipmaps, Opacity, Pixels, Sampler, Wrap};
use glam::{UVec2, Vec2};
pub(crate) use halve::halve_region;
use image::RgbaImage;
use std::borrow::Cow;
use std::sync::Arc;

/// How one side of an image becomes a power of two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Fitting {
    /// Its last texels are repeated, as clamping would show them.
    Padded,
    /// Its texels are each repeated, so many times that they stay even.
    Magnified,
    Resampled,
}

/// How an image's mip levels are made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct MipSpec {
    /// `None` if it can keep its size.
    pub fitting: Option<[Fitting; 2]>,
    /// The least alpha that is drawn, whose coverage the levels keep.
    pub cutoff: Option<u8>,
}

impl MipSpec {
    /// ES 2.0 `takes_any_size` of a texture that is clamped and has no mipmaps.
    #[inline]
    pub fn of(image: &Image, sampler: Sampler, cutoff: Option<u8>, takes_any_size: bool) -> Self {
        let (size, has_mipmaps) = (image.size, sampler.mipmaps != Mipmaps::Off);
        let is_plain = sampler.wrap == [Wrap::Clamp; 2] && !has_mipmaps;
        let is_fit = size.x.is_power_of_two() && size.y.is_power_of_two()
            || is_plain && takes_any_size
            || image.is_compressed();
        let fitting = (!is_fit).then(|| {
            sampler.wrap.map(|wrap| match (sampler.filter, wrap) {
                _ if is_plain => Fitting::Padded,
                (Filter::Nearest, Wrap::Clamp) => Fitting::Padded,
                (Filter::Nearest, _) => Fitting::Magnified,
                (Filter::Linear, _) => Fitting::Resampled,
            })
        });
        let cutoff =
            cutoff.filter(|&cutoff| cutoff > 0 && has_mipmaps && image.opacity() != Opacity::Solid);
        Self { fitting, cutoff }
    }

    /// Of a picture's largest level.
    pub fn fit(self, size: UVec2, max_side: u32) -> Fit {
        /// Each texel of pixel art is within an eighth of its width, while that takes no more than this.
        const MOST_MAGNIFIED: u32 = 512;
        match (self.fitting, size.max_element() <= max_side) {
            (None, true) => Fit { size, spread: size, is_smooth: false },
            (Some(fitting), true) if fitting != [Fitting::Resampled; 2] => {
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
                Fit {
                    size: UVec2::new(width, height),
                    spread: UVec2::new(across, down),
                    is_smooth: false,
                }
            }
            _ => {
                let size = size.map(|side| power_of_two_near(side).min(max_side));
                Fit { size, spread: size, is_smooth: true }
            }
        }
    }

    /// Hands over each level, the largest first, and holds at most two at a time. With two `tiles` along an
    /// axis, the picture is followed by its mirror image.
    pub fn for_each_level<'a>(
        self,
        source: &'a Pixels,
        (fit, tiles, has_mipmaps): (Fit, UVec2, bool),
        visit: &mut dyn FnMut(Cow<'a, RgbaImage>),
    ) {
        let (size, top) = (UVec2::from(source.dimensions()), fit.size * tiles);
        let mut level = fit.apply(source);
        if tiles != UVec2::ONE {
            level = Cow::Owned(with_mirror_images(&level, tiles));
        }
        let stored =
            if matches!(level, Cow::Borrowed(_)) { &source.stored_levels[..] } else { &[] };
        let coverage = self.cutoff.filter(|_| stored.is_empty());
        let coverage = coverage.map(|cutoff| (cutoff, coverage::coverage(&level, cutoff)));
        let is_magnified = self.fitting.is_some_and(|it| it.contains(&Fitting::Magnified));
        let sharp = if is_magnified { RgbaImage::clone(&level) } else { RgbaImage::default() };
        let size_of = |number: u32| (top >> number).max(UVec2::ONE);
        // Levels that are still larger than pixel art are not blurred.
        let is_sharp =
            |number| number == 0 || is_magnified && size_of(number).cmpge(size * tiles).all();
        for number in 0.. {
            let (is_last, smaller) =
                (!has_mipmaps || size_of(number) == UVec2::ONE, size_of(number + 1));
            let next = (!is_last).then(|| match stored.get(number as usize) {
                Some(given) => Cow::Borrowed(given),
                None if is_sharp(number + 1) => {
                    Cow::Owned(resample::nearest(&sharp, smaller, smaller))
                }
                None => Cow::Owned(halve::halved(&level)),
            });
            visit(match coverage.filter(|_| !is_sharp(number)) {
                Some((cutoff, share)) => Cow::Owned(coverage::with_coverage(&level, cutoff, share)),
                None => level,
            });
            let Some(next) = next else { break };
            level = next;
        }
    }
}

/// How a picture lies in a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Fit {
    pub size: UVec2,
    /// The texels that it is spread over. Its edge is repeated over the rest.
    spread: UVec2,
    is_smooth: bool,
}

impl Fit {
    pub fn covered(self) -> Vec2 {
        self.spread.as_vec2() / self.size.as_vec2()
    }

    pub fn apply(self, image: &RgbaImage) -> Cow<'_, RgbaImage> {
        match self.is_smooth {
            _ if self.size == image.dimensions().into() => Cow::Borrowed(image),
            true => Cow::Owned(resample::smooth(image, self.size)),
            false => Cow::Owned(resample::nearest(image, self.spread, self.size)),
        }
    }

    /// Whether each texel of a picture of this size stays where it is.
    pub fn is_in_place(self, size: UVec2) -> bool {
        self.spread == size
    }
}

/// Levels that were made while loading, so that no frame has to.
pub(crate) struct MipChain {
    pub spec: MipSpec,
    pub fit: Fit,
    pub has_mipmaps: bool,
    /// The first level, if that is the picture itself.
    own: Option<Arc<Pixels>>,
    made: Vec<RgbaImage>,
}

impl MipChain {
    /// The largest texture of most handhelds. A GPU that takes a larger picture has its levels made when it is drawn.
    pub const MAX_SIDE: u32 = 2048;

    /// `source` has no mip levels of its own.
    pub fn new(source: &Arc<Pixels>, spec: MipSpec, has_mipmaps: bool) -> Self {
        let (fit, mut own, mut made) =
            (spec.fit(source.dimensions().into(), Self::MAX_SIDE), None, Vec::new());
        spec.for_each_level(source, (fit, UVec2::ONE, has_mipmaps), &mut |level| match level {
            Cow::Borrowed(_) => own = Some(source.clone()),
            Cow::Owned(level) => made.push(level),
        });
        Self { spec, fit, has_mipmaps, own, made }
    }

    pub fn levels(&self) -> impl Iterator<Item = &RgbaImage> {
        self.own.as_deref().map(|own| &**own).into_iter().chain(&self.made)
    }

    pub fn holds_the_picture(&self) -> bool {
        self.own.is_some()
    }

    /// Beside the picture's own.
    pub fn bytes(&self) -> usize {
        self.made.iter().map(|level| level.len()).sum()
    }
}

/// Rounds up, unless that would nearly double the side to save a little detail.
fn power_of_two_near(side: u32) -> u32 {
    let above = side.next_power_of_two();
    if side * 8 <= above * 5 { above / 2 } else { above }
}

/// The picture beside its mirror image, which repeats as the picture mirrors.
fn with_mirror_images(image: &RgbaImage, tiles: UVec2) -> RgbaImage {
    let size = UVec2::from(image.dimensions());
    let whole = size * tiles;
    RgbaImage::from_fn(whole.x, whole.y, |x, y| {
        *image.get_pixel(x.min(2 * size.x - 1 - x), y.min(2 * size.y - 1 - y))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use image::Rgba;

    #[test]
    fn a_resized_picture_takes_no_colour_from_clear_pixels() {
        let pixel = |x, _| if x < 3 { Rgba([200, 100, 0, 255]) } else { Rgba([0; 4]) };
        let image = RgbaImage::from_fn(7, 7, pixel);
        let spec = MipSpec { fitting: Some([Fitting::Resampled; 2]), cutoff: None };
        let resized = spec.fit(UVec2::splat(7), 64).apply(&image);
        let Rgba([r, g, b, alpha]) = *resized.get_pixel(3, 4);
        assert_eq!([r, g, b], [200, 100, 0]);
        assert!((100..130).contains(&alpha), "{alpha}");
    }
}
