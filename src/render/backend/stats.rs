//! What a frame cost.

/// The work that one frame gave the GPU. Every pass counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// GL draw calls.
    pub draw_calls: u64,
    /// Triangles in those calls.
    pub triangles: u64,
    /// Bytes of vertices, indices and pixels sent to the GPU.
    pub uploaded_bytes: u64,
    /// Bytes that meshes and textures hold on the GPU. The screen's own buffers are not counted.
    pub gpu_bytes: u64,
    /// Bytes that all meshes, textures, animations and sounds hold in main memory, whether drawn or not.
    pub main_bytes: u64,
}

impl Stats {
    pub(crate) fn max(self, other: Self) -> Self {
        Self {
            draw_calls: self.draw_calls.max(other.draw_calls),
            triangles: self.triangles.max(other.triangles),
            uploaded_bytes: self.uploaded_bytes.max(other.uploaded_bytes),
            gpu_bytes: self.gpu_bytes.max(other.gpu_bytes),
            main_bytes: self.main_bytes.max(other.main_bytes),
        }
    }

    /// The draws and the triangles that have been added.
    pub(super) fn since(self, before: Self) -> Self {
        let (draw_calls, triangles) =
            (self.draw_calls - before.draw_calls, self.triangles - before.triangles);
        Self { draw_calls, triangles, ..Self::default() }
    }

    pub(super) fn count_upload(&mut self, replaced: usize, bytes: usize) {
        self.uploaded_bytes += bytes as u64;
        self.gpu_bytes = self.gpu_bytes - replaced as u64 + bytes as u64;
    }
}
