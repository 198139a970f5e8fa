//! The screen as it is wired, and the upright picture that a game sees on it.

use crate::{Rotation, Viewport};
use glam::{Mat2, Mat4, UVec2, Vec2, Vec4};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Panel {
    pub size: UVec2,
    pub rotation: Rotation,
}

impl Panel {
    /// From the picture's axes to the panel's.
    fn turn(&self) -> Mat2 {
        let right = match self.rotation {
            Rotation::None => Vec2::X,
            Rotation::Quarter => Vec2::NEG_Y,
            Rotation::Half => Vec2::NEG_X,
            Rotation::ThreeQuarters => Vec2::Y,
        };
        Mat2::from_cols(right, right.perp())
    }

    pub fn upright_size(&self) -> UVec2 {
        (self.turn() * self.size.as_vec2()).abs().as_uvec2()
    }

    pub fn upright_motion(&self, on_panel: Vec2) -> Vec2 {
        self.turn().transpose() * on_panel
    }

    pub fn upright_point(&self, on_panel: Vec2) -> Vec2 {
        self.upright_motion(on_panel - self.size.as_vec2() / 2.0)
            + self.upright_size().as_vec2() / 2.0
    }

    /// Turns clip space.
    pub(super) fn placement(&self) -> Mat4 {
        let [x, y] = self.turn().to_cols_array_2d().map(|[x, y]| Vec4::new(x, y, 0.0, 0.0));
        Mat4::from_cols(x, y, Vec4::Z, Vec4::W)
    }

    pub(super) fn viewport(&self, upright: Viewport) -> Viewport {
        let from_middle = upright.origin().as_vec2() - self.upright_size().as_vec2() / 2.0;
        let [a, b] = [from_middle, from_middle + upright.size().as_vec2()]
            .map(|corner| (self.turn() * corner + self.size.as_vec2() / 2.0).as_ivec2());
        let (origin, size) = (a.min(b), (a - b).abs().as_uvec2());
        Viewport::new(origin.x, origin.y, size.x, size.y)
    }
}
