//! Devices that a desktop run can be held to.

use super::budget::Budget;
use crate::render::Limits;
use crate::{ColorBits, UVec2};
use std::fmt;

/// A device whose screen, limits and budgets a run is held to. A broken budget is reported once, on
/// stderr, with what costs most.
///
/// ```no_run
/// use palmlight::{App, Config, Profile};
///
/// let app = App::open(Config::new("my game").with_profile(Profile::Pandora))?;
/// # Ok::<(), palmlight::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Profile {
    /// The OpenPandora: 800x480 in RGB565, 100 draws, 60,000 triangles and 24 MiB on the GPU, with 64 in main memory.
    Pandora,
    /// A Raspberry Pi: 1280x720, 200 draws, 150,000 triangles and 64 MiB, with 192.
    Pi,
    /// An Anbernic RG35XX, and the many handhelds like it: 640x480, 150 draws, 100,000 triangles and 64 MiB, with 96.
    Rg35xx,
}

impl Profile {
    pub(crate) const ALL: &[Self] = &[Self::Pandora, Self::Pi, Self::Rg35xx];

    pub(crate) fn screen(self) -> (UVec2, ColorBits) {
        match self {
            Self::Pandora => (UVec2::new(800, 480), ColorBits::Sixteen),
            Self::Pi => (UVec2::new(1280, 720), ColorBits::ThirtyTwo),
            Self::Rg35xx => (UVec2::new(640, 480), ColorBits::ThirtyTwo),
        }
    }

    pub(crate) fn limits(self) -> Limits {
        let hidden_extensions: &[_] = match self {
            // Its driver's list is not known, so it goes without the two that change how a picture is made.
            Self::Pandora => &["GL_OES_framebuffer_object", "GL_OES_texture_mirrored_repeat"],
            Self::Pi | Self::Rg35xx => &[],
        };
        Limits { largest_texture: 2048, hidden_extensions }
    }

    pub(super) fn budget(self) -> Budget {
        let (draw_calls, triangles, gpu, main) = match self {
            Self::Pandora => (100, 60_000, 24, 64),
            Self::Pi => (200, 150_000, 64, 192),
            Self::Rg35xx => (150, 100_000, 64, 96),
        };
        Budget { draw_calls, triangles, gpu_bytes: gpu << 20, main_bytes: main << 20 }
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Pandora => "pandora",
            Self::Pi => "pi",
            Self::Rg35xx => "rg35xx",
        })
    }
}
