//! The system's calibration of a resistive touchscreen, whose raw axes may run either way.

use super::Capabilities;
use evdev::AbsoluteAxisCode as Abs;
use glam::{Affine2, IVec2, Mat2, Vec2};
use std::fs;
use std::path::Path;

/// Its `pointercal` does not give the screen's size.
const PANDORAS_SCREEN: [f32; 2] = [800.0, 480.0];

/// From raw readings to shares of the screen, from its top left.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Calibration(Affine2);

impl Calibration {
    pub fn of(screen: &Capabilities, root: &Path) -> Option<Self> {
        if !screen.has_axes(&[Abs::ABS_X, Abs::ABS_Y]) || screen.has_axes(&[Abs::ABS_MT_POSITION_X])
        {
            return None;
        }
        let numbers = |file| {
            let text = fs::read_to_string(root.join(file)).unwrap_or_default();
            Vec::from_iter(
                text.split([' ', '\t', '\r', '\n', ';'])
                    .filter_map(|word| word.parse::<i32>().ok())
                    .map(|it| it as f32),
            )
        };
        let is_pandoras = screen.name == "touchscreen" || screen.name.starts_with("ADS784");
        let tslibs = |[a, b, c, d, e, f, scale]: [f32; 7], size: [f32; 2]| {
            Affine2::from_scale((Vec2::from(size) * scale).recip())
                * Affine2::from_cols_array(&[a, d, b, e, c, f])
        };
        let matrix = match (
            numbers("etc/pointercal").split_first_chunk(),
            &numbers("etc/pointercal.xinput")[..],
        ) {
            (Some((&matrix, &[width, height, ..])), _) => tslibs(matrix, [width, height]),
            (Some((&matrix, _)), _) if is_pandoras => tslibs(matrix, PANDORAS_SCREEN),
            (_, &[32.0, left, right, top, bottom, ..]) => {
                let sides = Mat2::from_diagonal(Vec2::new(right - left, bottom - top).recip());
                Affine2::from_mat2_translation(sides, sides * -Vec2::new(left, top))
            }
            _ => return None,
        };
        matrix.is_finite().then_some(Self(matrix))
    }

    pub(super) fn place(self, raw: [i32; 2]) -> [f32; 2] {
        self.0.transform_point2(IVec2::from(raw).as_vec2()).clamp(Vec2::ZERO, Vec2::ONE).into()
    }
}
