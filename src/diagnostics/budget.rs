//! What a frame may cost.

use crate::Stats;

/// The most that a frame should cost.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Budget {
    pub draw_calls: u64,
    pub triangles: u64,
    pub gpu_bytes: u64,
    pub main_bytes: u64,
}

/// A figure that has a budget.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cost {
    DrawCalls,
    Triangles,
    GpuBytes,
    MainBytes,
}

impl Cost {
    pub const ALL: [Self; 4] = [Self::DrawCalls, Self::Triangles, Self::GpuBytes, Self::MainBytes];

    /// Its name in the statistics.
    pub fn key(self) -> &'static str {
        ["draw_calls", "triangles", "gpu_bytes", "main_bytes"][self as usize]
    }

    pub fn of(self, stats: &Stats) -> u64 {
        [stats.draw_calls, stats.triangles, stats.gpu_bytes, stats.main_bytes][self as usize]
    }

    pub fn allowed(self, budget: &Budget) -> u64 {
        [budget.draw_calls, budget.triangles, budget.gpu_bytes, budget.main_bytes][self as usize]
    }

    pub fn amount(self, value: u64) -> String {
        match (self, value) {
            (Self::DrawCalls, 1) => "1 draw".into(),
            (Self::DrawCalls, _) => format!("{value} draws"),
            (Self::Triangles, _) => format!("{value} triangles"),
            (Self::GpuBytes | Self::MainBytes, _) => format!("{} KiB", value.div_ceil(1024)),
        }
    }

    pub fn remedy(self) -> &'static str {
        match self {
            Self::DrawCalls => {
                "give nodes equal materials, blend fewer, let fewer cast or take shadows, and hide those that are far away"
            }
            Self::Triangles => "use simpler meshes, thinner vegetation or a nearer far plane",
            Self::GpuBytes => {
                "cook models, and loose images with `--texture`; load each once, use smaller or 16-bit textures, and drop those that are no longer needed"
            }
            Self::MainBytes => {
                "run `palmlight cook`, stream long sounds as music, and drop what is no longer needed"
            }
        }
    }
}
