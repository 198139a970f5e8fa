//! Chooses a config. `eglChooseConfig` takes sizes as minimums and puts the deepest colour
//! first, so it would answer a request for RGB565 with ten bits a channel.

use super::{Driver, failed_to, library};
use crate::platform::display::{Backend, ColorBits};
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
    fn rank(&self, color: ColorBits) -> Option<impl Ord + use<>> {
        let (rgb, best_depth) = match color {
            ColorBits::Sixteen => ([5, 6, 5], 16),
            ColorBits::ThirtyTwo => ([8, 8, 8], 24),
        };
        (self.rgb == rgb && self.samples == 0 && self.depth >= 16).then_some((
            self.caveat != egl::NONE,
            self.depth < best_depth,
            // A compositor would show the desktop through an alpha channel.
            self.alpha,
            self.depth,
            self.stencil,
        ))
    }
}

fn best<T>(candidates: impl Iterator<Item = (T, ConfigAttributes)>, color: ColorBits) -> Option<T> {
    let ranked = candidates.filter_map(|(config, buffers)| Some((buffers.rank(color)?, config)));
    ranked.min_by(|a, b| a.0.cmp(&b.0)).map(|(_, config)| config)
}

impl Driver {
    /// The best config with exactly this colour, among those that `accepts` lets through.
    pub fn choose_config(
        &self,
        backend: Backend,
        color: ColorBits,
        surface: SurfaceKind,
        accepts: impl Fn(&Config) -> bool,
    ) -> Result<Config> {
        let api_bit = match backend {
            Backend::Gles1 => egl::OPENGL_ES_BIT,
            Backend::Gles2 => egl::OPENGL_ES2_BIT,
        };
        let (surface_bit, place) = match surface {
            SurfaceKind::Window => (egl::WINDOW_BIT, "in a window"),
            SurfaceKind::Pbuffer => (egl::PBUFFER_BIT, "off screen"),
        };
        let filter = [egl::RENDERABLE_TYPE, api_bit, egl::SURFACE_TYPE, surface_bit, egl::NONE];
        let failed = failed_to("list its configs");
        let count = self.egl.matching_config_count(self.display, &filter).map_err(&failed)?;
        let mut handles = Vec::with_capacity(count);
        self.egl.choose_config(self.display, &filter, &mut handles).map_err(&failed)?;

        let candidates = handles.into_iter().map(|handle| self.describe(handle, backend));
        best(candidates.filter(|(config, _)| accepts(config)), color).ok_or_else(|| {
            let api = library::api_name(backend);
            let bits = if color == ColorBits::Sixteen { 16 } else { 32 };
            Error::display(
                format!("the driver cannot draw {api} {place} in {bits}-bit colour with depth"),
                "try another `--backend` or `--color-bits`",
            )
        })
    }

    #[inline(never)]
    fn attribute(&self, handle: egl::Config, name: egl::Int) -> egl::Int {
        self.egl.get_config_attrib(self.display, handle, name).unwrap_or(0)
    }

    fn describe(&self, handle: egl::Config, backend: Backend) -> (Config, ConfigAttributes) {
        let get = |name| self.attribute(handle, name);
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
        best(list.iter().copied().enumerate(), color)
    }

    #[test]
    fn ten_bit_multisampled_and_depthless_configs_are_never_chosen() {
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
