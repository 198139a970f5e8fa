//! Pictures that the library paints for itself. Each is made once, so that its users share draws.

use super::{Color, Texture, Wrap};
use glam::{UVec2, Vec2, Vec3};
use image::RgbaImage;
use std::sync::OnceLock;

/// With a colour for each point from -1 to 1, where +Y is down.
fn square(side: u32, color: &dyn Fn(Vec2) -> Color) -> Texture {
    let at = |x, y| (UVec2::new(x, y).as_vec2() + 0.5) / side as f32 * 2.0 - 1.0;
    let image = RgbaImage::from_fn(side, side, |x, y| color(at(x, y)).bytes().into());
    Texture::from_image(image).with_wrap(Wrap::Clamp, Wrap::Clamp)
}

pub(crate) fn soft_dot() -> &'static Texture {
    static DOT: OnceLock<Texture> = OnceLock::new();
    let color = |at: Vec2| Color::WHITE.with_alpha(((0.95 - at.length()) * 1.8).clamp(0.0, 1.0));
    DOT.get_or_init(|| square(32, &color))
}

/// The sphere map of a scene with no skybox: a bright sky over a dark horizon, and two lamps.
pub(crate) fn studio() -> &'static Texture {
    static STUDIO: OnceLock<Texture> = OnceLock::new();
    let color = |at: Vec2| {
        let flat = at.clamp_length_max(1.0);
        let normal = Vec3::new(flat.x, -flat.y, (1.0 - flat.length_squared()).max(0.0).sqrt());
        let way = normal * 2.0 * normal.z - Vec3::Z;
        // A little below level, so that a face that is square to the camera is bright.
        let height = way.y + 0.2;
        let ground = Color::rgb(0.34, 0.29, 0.24).lerp(Color::rgb(0.72, 0.67, 0.6), -height);
        let sky = Color::gray(1.0).lerp(Color::gray(0.76), height.min(1.0));
        let lamp = |towards: Vec3| ((way.dot(towards.normalize()) - 0.9) * 25.0).clamp(0.0, 1.0);
        let lamps = lamp(Vec3::new(-0.6, 0.7, 0.6)).max(lamp(Vec3::new(1.0, 0.4, -0.2)));
        ground.lerp(sky, (height * 8.0 + 0.5).clamp(0.0, 1.0)).lerp(Color::WHITE, lamps)
    };
    STUDIO.get_or_init(|| square(64, &color))
}
