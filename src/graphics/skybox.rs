//! Skyboxes: the far surroundings of a scene, as pictures.

use super::{Color, Geometry, Material, Mesh, Mipmaps, Texture, Topology, Wrap};
use glam::{Mat3, UVec2, Vec2, Vec3, Vec4};
use image::RgbaImage;
use std::f32::consts::{PI, TAU};
use std::sync::{Arc, OnceLock};

/// The way that each face of a cube lies from its middle, and the way that its picture's top points.
const FACES: [(Vec3, Vec3); 6] = [
    (Vec3::X, Vec3::Y),
    (Vec3::NEG_X, Vec3::Y),
    (Vec3::Y, Vec3::Z),
    (Vec3::NEG_Y, Vec3::NEG_Z),
    (Vec3::NEG_Z, Vec3::Y),
    (Vec3::Z, Vec3::Y),
];
const PARABOLOID_SIDE: u32 = 128;

/// Pictures of the far surroundings. They lie behind everything, take no light or fog, and are what
/// [reflective](Material::with_reflection) materials mirror. Cloning one is cheap.
///
/// ```
/// # use palmlight::*;
/// # let mut scene = Scene::new();
/// let dusk = Texture::from_fn(2, 64, |_, y| Color::BLUE.lerp(Color::RED, y as f32 / 32.0))?;
/// scene.set_skybox(&dusk);
/// scene.set_skybox(Skybox::panorama(&dusk).with_yaw(1.5));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Skybox {
    pictures: Arc<Pictures>,
    yaw: f32,
}

#[derive(Debug)]
struct Pictures {
    /// A sphere, or the faces of a cube.
    parts: Vec<(Mesh, Material)>,
    paraboloids: OnceLock<Option<[Texture; 2]>>,
}

impl Skybox {
    /// From an equirectangular panorama: its width goes once round, its middle is towards -Z, and its top is overhead.
    pub fn panorama(picture: &Texture) -> Self {
        Self::of(vec![(sphere(), showing(picture, Wrap::Repeat))])
    }

    /// From six pictures, as seen from inside: right (+X), left, top, bottom, front (-Z) and back. The
    /// top's lower edge and the bottom's upper edge meet the front.
    pub fn cube(pictures: [&Texture; 6]) -> Self {
        let face = |((ahead, up), picture): ((Vec3, Vec3), &Texture)| {
            let uvs = [Vec2::Y, Vec2::ONE, Vec2::X, Vec2::ZERO];
            let corner =
                |uv: Vec2| ahead + ahead.cross(up) * (uv.x * 2.0 - 1.0) + up * (1.0 - uv.y * 2.0);
            let geometry = Geometry::new(Topology::Triangles, uvs.map(corner));
            let mesh = Mesh::from_checked(geometry.with_uvs(uvs).with_indices([0, 1, 2, 0, 2, 3]));
            (mesh, showing(picture, Wrap::Clamp))
        };
        Self::of(FACES.into_iter().zip(pictures).map(face).collect())
    }

    fn of(parts: Vec<(Mesh, Material)>) -> Self {
        Self { pictures: Arc::new(Pictures { parts, paraboloids: OnceLock::new() }), yaw: 0.0 }
    }

    /// Turns it about +Y, in radians, such as to put its sun where the scene's is.
    #[must_use]
    pub fn with_yaw(self, angle: f32) -> Self {
        Self { yaw: if angle.is_finite() { angle } else { 0.0 }, ..self }
    }

    /// Each lies about a metre from the origin, and faces it.
    pub(crate) fn parts(&self) -> &[(Mesh, Material)] {
        &self.pictures.parts
    }

    pub(crate) fn rotation(&self) -> Mat3 {
        Mat3::from_rotation_y(self.yaw)
    }

    /// The upper and the lower half, as dual paraboloid maps: a direction is at `xz / (1 + |y|)`, which a
    /// projective texture matrix can find. The lower is clear outside its disc. `None` if a picture is a target.
    pub(crate) fn paraboloids(&self) -> Option<&[Texture; 2]> {
        let made = self.pictures.paraboloids.get_or_init(|| {
            let pixels = |part: &(Mesh, Material)| {
                part.1.surface().layers[0].as_ref()?.texture.pixels().ok()
            };
            let pixels = self.parts().iter().map(pixels).collect::<Option<Vec<_>>>()?;
            let images = Vec::from_iter(pixels.iter().map(|it| &***it));
            Some([1.0, -1.0].map(|side| paraboloid(&images, side)))
        });
        made.as_ref()
    }
}

/// A panorama.
impl From<&Texture> for Option<Skybox> {
    fn from(picture: &Texture) -> Self {
        Some(Skybox::panorama(picture))
    }
}

/// A sky is never seen much smaller than it is, so mipmaps would only take memory.
fn showing(picture: &Texture, across: Wrap) -> Material {
    let picture = picture.clone().with_wrap(across, Wrap::Clamp).with_mipmaps(Mipmaps::Off);
    Material::unlit(Color::WHITE).with_texture(&picture)
}

fn sphere() -> Mesh {
    const STEPS: UVec2 = UVec2::new(40, 20);
    let mut geometry = Geometry::new(Topology::Triangles, []);
    for (x, y) in (0..=STEPS.y).flat_map(|y| (0..=STEPS.x).map(move |x| (x, y))) {
        let uv = UVec2::new(x, y).as_vec2() / STEPS.as_vec2();
        // The seam and the poles have to close exactly.
        let around = Vec2::from_angle(((x % STEPS.x) as f32 / STEPS.x as f32 - 0.5) * TAU);
        let down = if y == STEPS.y { Vec2::NEG_X } else { Vec2::from_angle(uv.y * PI) };
        geometry.positions_mut().push(Vec3::new(around.y * down.y, down.x, -around.x * down.y));
        geometry.uvs_mut().push(uv);
        if x > 0 && y > 0 {
            let (below, above) = (y * (STEPS.x + 1) + x, (y - 1) * (STEPS.x + 1) + x);
            geometry.indices_mut().extend([below - 1, below, above, below - 1, above, above - 1]);
        }
    }
    Mesh::from_checked(geometry)
}

/// The texel of a panorama, or of six faces, that lies along a unit vector.
fn texel_along(images: &[&RgbaImage], way: Vec3) -> Vec4 {
    let (image, uv) = if let [panorama] = images {
        let down = libm::acosf(way.y.clamp(-1.0, 1.0)) / PI;
        (panorama, Vec2::new(libm::atan2f(way.x, -way.z) / TAU + 0.5, down))
    } else {
        let facing = |at: &usize| FACES[*at].0.dot(way);
        let at = (0..6).max_by(|a, b| facing(a).total_cmp(&facing(b))).unwrap_or(0);
        let (ahead, up) = FACES[at];
        (&images[at], Vec2::new(ahead.cross(up).dot(way), -up.dot(way)) / facing(&at) / 2.0 + 0.5)
    };
    let size = UVec2::from(image.dimensions());
    let at = (uv * size.as_vec2()).as_uvec2().min(size - 1);
    Vec4::from(image.get_pixel(at.x, at.y).0.map(f32::from))
}

/// The share of a paraboloid map's width that its disc takes.
pub(crate) const PARABOLOID_DISC: f32 = 0.94;

fn paraboloid(images: &[&RgbaImage], side: f32) -> Texture {
    let point = |texel: Vec2| (texel / PARABOLOID_SIDE as f32 * 2.0 - 1.0) / PARABOLOID_DISC;
    let image = RgbaImage::from_fn(PARABOLOID_SIDE, PARABOLOID_SIDE, |x, y| {
        let corner = UVec2::new(x, y).as_vec2();
        let sample = |offset: Vec2| {
            let at = point(corner + 0.25 + offset / 2.0);
            let square = at.length_squared();
            texel_along(
                images,
                Vec3::new(2.0 * at.x, side * (1.0 - square), 2.0 * at.y) / (1.0 + square),
            )
        };
        let sum: Vec4 = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(sample).into_iter().sum();
        let is_shown = side > 0.0 || point(corner + 0.5).length() < 1.0;
        (sum / 4.0).with_w(255.0 * f32::from(is_shown)).to_array().map(|it| (it + 0.5) as u8).into()
    });
    Texture::from_image(image).with_wrap(Wrap::Clamp, Wrap::Clamp).with_mipmaps(Mipmaps::Off)
}
