//! Chooses a config. `eglChooseConfig` takes sizes as minimums and puts the deepest colour
//! first, so it would answer a request for RGB565 with ten bits a channel.

use super::{Driver, failed_to, library};
use crate::platform::display::{Backend, ColorBits, SurfaceFormat, first_working};
use crate::{Error, Result};
use glam::UVec2;
use khronos_egl as egl;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SurfaceKind {
    Window,
    Pbuffer,
}

/// An `EGLConfig` that suits a back end.
#[derive(Clone, Copy)]
pub(crate) struct Config {
    pub(super) handle: egl::Config,
    pub(super) backend: Backend,
    pub(super) largest_pbuffer: UVec2,
    /// An X visual, or a GBM format.
    pub native_visual: u32,
}

#[derive(Clone, Copy, Debug)]
struct ConfigAttributes {
    rgb: [egl::Int; 3],
    alpha: egl::Int,
    depth: egl::Int,
    stencil: egl::Int,
    samples: egl::Int,
    caveat: egl::Int,
}

impl ConfigAttributes {
    /// Lower is better; `None` will not do.
    fn rank(&self, format: SurfaceFormat) -> Option<impl Ord + use<>> {
        let (rgb, best_depth) = match format.bits {
            ColorBits::Sixteen => ([5, 6, 5], 16),
            ColorBits::ThirtyTwo => ([8, 8, 8], 24),
        };
        let is_sampled_as_asked = (self.samples > 1) == (format.samples > 1);
        (self.rgb == rgb && is_sampled_as_asked && self.depth >= 16).then_some((
            self.caveat != egl::NONE,
            self.samples.abs_diff(format.samples.into()),
            self.depth < best_depth,
            // A compositor would show the desktop through an alpha channel.
            self.alpha,
            self.depth,
            self.stencil,
        ))
    }
}

/// Those with multisampling, if that is asked for, and then those without.
fn best<T: Copy>(candidates: &[(T, ConfigAttributes)], format: SurfaceFormat) -> Vec<T> {
    let mut best = first_few(candidates, format);
    if format.samples > 1 {
        best.extend(first_few(candidates, SurfaceFormat { samples: 1, ..format }));
    }
    best
}

/// A driver that refuses those will refuse the rest.
fn first_few<T: Copy>(candidates: &[(T, ConfigAttributes)], format: SurfaceFormat) -> Vec<T> {
    let mut ranked = Vec::from_iter(
        candidates.iter().filter_map(|&(config, it)| Some((it.rank(format)?, it.alpha, config))),
    );
    let mut best = Vec::new();
    // The second has another alpha if any has, which is what a driver most often objects to.
    let mut last_alpha = None;
    while let Some(at) =
        (0..ranked.len()).min_by_key(|&at| (Some(ranked[at].1) == last_alpha, &ranked[at].0))
        && best.len() < 4
    {
        let (_, alpha, config) = ranked.remove(at);
        best.push(config);
        last_alpha = Some(alpha);
    }
    best
}

impl Driver {
    /// The first success of `attempt` among the best configs that have exactly this colour, and that
    /// `accepts` lets through.
    pub fn with_first_config<T>(
        &self,
        backend: Backend,
        color: SurfaceFormat,
        surface: SurfaceKind,
        accepts: impl Fn(&Config) -> bool,
        attempt: impl FnMut(Config) -> Result<T>,
    ) -> Result<T> {
        first_working(self.best_configs(backend, color, surface, &accepts)?, attempt)
            .expect("there is one")
    }

    fn best_configs(
        &self,
        backend: Backend,
        color: SurfaceFormat,
        surface: SurfaceKind,
        accepts: &dyn Fn(&Config) -> bool,
    ) -> Result<Vec<Config>> {
        let api_bit = match backend {
            Backend::Gles1 => egl::OPENGL_ES_BIT,
            Backend::Gles2 => egl::OPENGL_ES2_BIT,
        };
        let (surface_bit, place) = match surface {
            SurfaceKind::Window => (egl::WINDOW_BIT, "in a window"),
            SurfaceKind::Pbuffer => (egl::PBUFFER_BIT, "off screen"),
        };
        let filter = [egl::RENDERABLE_TYPE, api_bit, egl::SURFACE_TYPE, surface_bit, egl::NONE];
        let handles =
            self.egl.configs(self.display, &filter).map_err(failed_to("list its configs"))?;

        let candidates = handles.into_iter().map(|handle| self.describe(handle, backend));
        Some(best(&Vec::from_iter(candidates.filter(|(config, _)| accepts(config))), color))
            .filter(|it| !it.is_empty())
            .ok_or_else(|| {
                let api = library::api_name(backend);
                let bits = if color.bits == ColorBits::Sixteen { 16 } else { 32 };
                Error::display(
                    format!("the driver cannot draw {api} {place} in {bits}-bit colour with depth"),
                    "try another `--backend` or `--color-bits`",
                )
            })
    }

    fn describe(&self, handle: egl::Config, backend: Backend) -> (Config, ConfigAttributes) {
        let get = |name| self.egl.config_attribute(self.display, handle, name);
        let largest = [egl::MAX_PBUFFER_WIDTH, egl::MAX_PBUFFER_HEIGHT].map(|n| get(n) as u32);
        let native_visual = get(egl::NATIVE_VISUAL_ID) as u32;
        let buffers = ConfigAttributes {
            rgb: [egl::RED_SIZE, egl::GREEN_SIZE, egl::BLUE_SIZE].map(get),
            alpha: get(egl::ALPHA_SIZE),
            depth: get(egl::DEPTH_SIZE),
            stencil: get(egl::STENCIL_SIZE),
            samples: get(egl::SAMPLES),
            caveat: get(egl::CONFIG_CAVEAT),
        };
        (Config { handle, backend, largest_pbuffer: largest.into(), native_visual }, buffers)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const RGB888: ConfigAttributes = ConfigAttributes {
        rgb: [8; 3],
        alpha: 0,
        depth: 24,
        stencil: 0,
        samples: 0,
        caveat: egl::NONE,
    };
    const RGB565: ConfigAttributes = ConfigAttributes { rgb: [5, 6, 5], depth: 16, ..RGB888 };

    fn chosen(list: &[ConfigAttributes], color: ColorBits) -> Option<usize> {
        ranked(list, SurfaceFormat { bits: color, samples: 1 }).first().copied()
    }

    fn ranked(list: &[ConfigAttributes], format: SurfaceFormat) -> Vec<usize> {
        best(&Vec::from_iter(list.iter().copied().enumerate()), format)
    }

    #[test]
    fn the_nearest_number_of_samples_comes_first_and_none_last() {
        let list = [0, 2, 4, 16].map(|samples| ConfigAttributes { samples, ..RGB888 });
        let format = |samples| SurfaceFormat { bits: ColorBits::ThirtyTwo, samples };
        assert_eq!(ranked(&list, format(4)), [2, 1, 3, 0]);
        assert_eq!(ranked(&list, format(8))[0], 2);
        assert_eq!(ranked(&list[..1], format(4)), [0]);
    }

    #[test]
    fn ten_bit_depthless_and_unasked_multisampled_configs_are_never_chosen() {
        let unfit = [
            ConfigAttributes { rgb: [10; 3], ..RGB888 },
            ConfigAttributes { samples: 4, ..RGB888 },
            ConfigAttributes { depth: 0, ..RGB888 },
            ConfigAttributes { rgb: [5; 3], alpha: 1, ..RGB565 },
        ];
        assert_eq!(chosen(&unfit, ColorBits::ThirtyTwo), None);
        assert_eq!(chosen(&unfit, ColorBits::Sixteen), None);
    }

    #[test]
    fn the_depth_buffer_matches_the_colour_where_it_can() {
        let list = [
            ConfigAttributes { depth: 16, ..RGB888 },
            ConfigAttributes { depth: 24, ..RGB565 },
            RGB888,
            RGB565,
        ];
        assert_eq!(chosen(&list, ColorBits::ThirtyTwo), Some(2));
        assert_eq!(chosen(&list, ColorBits::Sixteen), Some(3));
        assert_eq!(chosen(&list[..2], ColorBits::ThirtyTwo), Some(0));
        assert_eq!(chosen(&list[..2], ColorBits::Sixteen), Some(1));
    }

    #[test]
    fn slow_configs_alpha_and_stencil_are_taken_only_for_want_of_better() {
        let worst_first = [
            ConfigAttributes { caveat: egl::SLOW_CONFIG, ..RGB888 },
            ConfigAttributes { alpha: 8, ..RGB888 },
            ConfigAttributes { stencil: 8, ..RGB888 },
            RGB888,
        ];
        for last in 0..worst_first.len() {
            assert_eq!(chosen(&worst_first[..=last], ColorBits::ThirtyTwo), Some(last));
        }
    }
}
