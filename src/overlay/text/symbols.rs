//! The arrows of menus and the icons of prompts, at any size, since few fonts have them.

use super::mask::Mask;
use crate::app::FACE_BUTTON_ICONS;
use glam::{IVec2, UVec2, Vec2};

const ARROWS: [char; 4] = ['▼', '▶', '◀', '▲'];
/// For the arrows and the icons alike.
const DIRECTIONS: [Vec2; 4] = [Vec2::NEG_Y, Vec2::X, Vec2::NEG_X, Vec2::Y];
/// Of a symbol's middle above the baseline. All sizes are in ems.
const HEIGHT: f32 = 0.36;

/// `None` for any other character.
pub(super) fn advance(character: char) -> Option<f32> {
    ARROWS
        .contains(&character)
        .then_some(0.65)
        .or(FACE_BUTTON_ICONS.contains(&character).then_some(1.15))
}

/// `em` is in texels.
pub(super) fn rasterize(character: char, em: f32, mask: &mut Mask) {
    let side = (advance(character).unwrap_or_default() * em).ceil();
    mask.reset(IVec2::new(0, (HEIGHT * em + side / 2.0).round() as i32), UVec2::splat(side as u32));
    for at in (0..mask.size.y).flat_map(|y| (0..side as u32).map(move |x| UVec2::new(x, y))) {
        let point = (at.as_vec2() + 0.5 - side / 2.0) * Vec2::new(1.0, -1.0) / em;
        mask.raise(at, ((0.5 - signed_distance(character, point) * em) * 255.0) as u8);
    }
}

fn signed_distance(character: char, point: Vec2) -> f32 {
    if let Some(arrow) = ARROWS.iter().position(|&arrow| arrow == character) {
        let (along, aside) =
            (point.dot(DIRECTIONS[arrow]), point.perp_dot(DIRECTIONS[arrow]).abs());
        return (-0.18 - along).max((along - 0.2) * 0.6 + aside * 0.8);
    }
    let button = |(icon, direction): (char, Vec2)| {
        let from_middle = point.distance(direction * 0.32);
        if icon == character { from_middle - 0.23 } else { (from_middle - 0.14).abs() - 0.035 }
    };
    FACE_BUTTON_ICONS.into_iter().zip(DIRECTIONS).map(button).fold(f32::MAX, f32::min)
}
