//! The usual primitives, centred on the origin, with normals and texture coordinates.

use super::{Geometry, Mesh, Topology};
use glam::{UVec2, Vec2, Vec3};
use std::f32::consts::{FRAC_PI_2, PI, TAU};

const MAX_SEGMENTS: u32 = 512;

/// A count of segments is kept between the least that makes the shape and 512.
/// A size that is not finite gives a mesh that draws nothing.
impl Mesh {
    /// A cube with edges of this length.
    pub fn cube(size: f32) -> Self {
        Self::cuboid(Vec3::splat(size))
    }

    /// A box. Each face shows the whole texture.
    pub fn cuboid(size: Vec3) -> Self {
        let (x, y, z) = (Vec3::X, Vec3::Y, Vec3::Z);
        let mut shape = Shape::new();
        for (right, up) in [(x, y), (-z, y), (-x, y), (z, y), (x, -z), (x, z)] {
            let normal = right.cross(up);
            shape.add_sheet(UVec2::ONE, |uv| {
                ((normal * 0.5 + right * (uv.x - 0.5) + up * (0.5 - uv.y)) * size, normal)
            });
        }
        shape.finish()
    }

    /// An upright rectangle that faces +Z.
    pub fn quad(size: Vec2) -> Self {
        let mut shape = Shape::new();
        shape.add_sheet(UVec2::ONE, |uv| {
            ((Vec2::new(uv.x - 0.5, 0.5 - uv.y) * size).extend(0.0), Vec3::Z)
        });
        shape.finish()
    }

    /// A floor that faces +Y. Light is computed at vertices, so a lamp needs many segments.
    pub fn plane(size: Vec2, segments: u32) -> Self {
        let mut shape = Shape::new();
        shape.add_sheet(UVec2::splat(segments.clamp(1, MAX_SEGMENTS)), |uv| {
            let at = (uv - 0.5) * size;
            (Vec3::new(at.x, 0.0, at.y), Vec3::Y)
        });
        shape.finish()
    }

    /// A ball with this many segments around its equator.
    pub fn sphere(radius: f32, segments: u32) -> Self {
        let mut shape = Shape::new();
        shape.add_turned(segments, rings(segments, 2), |v| arc(radius, v * PI, Vec2::ZERO));
        shape.finish()
    }

    /// A closed cylinder along Y.
    pub fn cylinder(radius: f32, height: f32, segments: u32) -> Self {
        let (top, rim) = (Vec2::new(0.0, height / 2.0), Vec2::new(radius, 0.0));
        Shape::turned_outline(segments, &[top, top + rim, rim - top, -top])
    }

    /// A closed cone that points along +Y.
    pub fn cone(radius: f32, height: f32, segments: u32) -> Self {
        let top = Vec2::new(0.0, height / 2.0);
        Shape::turned_outline(segments, &[top, Vec2::new(radius, -top.y), -top])
    }

    /// A pill along Y. `height` includes the round ends.
    pub fn capsule(radius: f32, height: f32, segments: u32) -> Self {
        let top = Vec2::new(0.0, (height / 2.0 - radius).max(0.0));
        let mut shape = Shape::new();
        shape.add_turned(segments, rings(segments, 4), |v| arc(radius, v * FRAC_PI_2, top));
        shape.add_turned(segments, 1, |v| (Vec2::new(radius, top.y * (1.0 - 2.0 * v)), Vec2::X));
        shape
            .add_turned(segments, rings(segments, 4), |v| arc(radius, (1.0 + v) * FRAC_PI_2, -top));
        shape.finish()
    }

    /// A ring around Y. `radius` reaches the middle of the tube.
    pub fn torus(radius: f32, tube_radius: f32, segments: u32) -> Self {
        let mut shape = Shape::new();
        let center = Vec2::new(radius, 0.0);
        shape
            .add_turned(segments, rings(segments, 2).max(3), |v| arc(tube_radius, v * TAU, center));
        shape.finish()
    }
}

fn rings(segments: u32, divisor: u32) -> u32 {
    (segments.min(MAX_SEGMENTS) / divisor).max(2)
}

/// A point of a circle and its normal, clockwise from the top.
fn arc(radius: f32, angle: f32, center: Vec2) -> (Vec2, Vec2) {
    let normal = Vec2::from_angle(FRAC_PI_2 - angle);
    (center + normal * radius, normal)
}

struct Shape(Geometry);

impl Shape {
    fn new() -> Self {
        Self(Geometry::new(Topology::Triangles, []))
    }

    /// Adds a grid, seen from the front with U to the right and V down.
    fn add_sheet(&mut self, cells: UVec2, position_and_normal: impl Fn(Vec2) -> (Vec3, Vec3)) {
        let (first, stride) = (self.0.positions().len() as u32, cells.x + 1);
        for at in (0..=cells.y).flat_map(|y| (0..stride).map(move |x| UVec2::new(x, y))) {
            let uv = at.as_vec2() / cells.as_vec2();
            let (position, normal) = position_and_normal(uv);
            self.0.positions_mut().push(position);
            self.0.normals_mut().push(normal);
            self.0.uvs_mut().push(uv);
            if at.cmpgt(UVec2::ZERO).all() {
                let last = first + at.y * stride + at.x;
                self.add_triangle([last - stride - 1, last - 1, last]);
                self.add_triangle([last - stride - 1, last, last - stride]);
            }
        }
    }

    /// Leaves out the triangles that shrink to a line at a pole.
    fn add_triangle(&mut self, corners: [u32; 3]) {
        let [a, b, c] = corners.map(|index| self.0.positions()[index as usize]);
        let sides = [a.distance(b), b.distance(c), c.distance(a)];
        let size = sides.iter().sum::<f32>();
        if sides.iter().all(|&side| side > size * 1e-6) {
            self.0.indices_mut().extend(corners);
        }
    }

    /// Turns a profile, given from top to bottom as a (radius, height) and its normal, around Y.
    fn add_turned(&mut self, segments: u32, rings: u32, profile: impl Fn(f32) -> (Vec2, Vec2)) {
        self.add_sheet(UVec2::new(segments.clamp(3, MAX_SEGMENTS), rings), |uv| {
            let (point, normal) = profile(uv.y);
            // The seam is at the back, and both of its sides get the very same positions.
            let turn = Vec2::from_angle((uv.x % 1.0 - 0.5) * TAU);
            let turned = |v: Vec2| Vec3::new(v.x * turn.y, v.y, v.x * turn.x);
            (turned(point), turned(normal))
        });
    }

    fn turned_outline(segments: u32, outline: &[Vec2]) -> Mesh {
        let mut shape = Self::new();
        for edge in outline.windows(2) {
            let normal = (edge[1] - edge[0]).perp().normalize_or(Vec2::X);
            shape.add_turned(segments, 1, |v| (edge[0].lerp(edge[1], v), normal));
        }
        shape.finish()
    }

    fn finish(mut self) -> Mesh {
        self.0.indices_mut();
        if self.0.check().is_err() {
            self.0.clear();
        }
        Mesh::from_checked(self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn solids_face_outwards_and_hold_their_volume() {
        for (mesh, volume) in [
            (Mesh::cuboid(Vec3::new(1.0, 2.0, 3.0)), 6.0),
            (Mesh::sphere(1.0, 96), PI * 4.0 / 3.0),
            (Mesh::cylinder(1.0, 2.0, 96), TAU),
            (Mesh::cone(1.0, 3.0, 96), PI),
            (Mesh::capsule(1.0, 3.0, 96), PI * 7.0 / 3.0),
            (Mesh::torus(2.0, 0.5, 96), PI * PI),
        ] {
            let geometry = mesh.geometry();
            let found: f32 = geometry.triangles().map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum();
            assert!((found / volume - 1.0).abs() < 0.01, "{found} is not {volume}");
            for (n, [a, b, c]) in geometry.triangles().enumerate() {
                let normal = geometry.normals()[geometry.vertex_at(n * 3)];
                assert!((b - a).cross(c - a).normalize().dot(normal) > 0.98);
            }
        }
    }

    #[test]
    fn a_quad_has_the_texture_origin_at_its_top_left() {
        let quad = Mesh::quad(Vec2::new(4.0, 2.0));
        assert_eq!(quad.geometry().positions()[0], Vec3::new(-2.0, 1.0, 0.0));
        assert_eq!(quad.geometry().uvs()[0], Vec2::ZERO);
    }

    #[test]
    fn absurd_sizes_give_empty_or_bounded_meshes() {
        assert_eq!(Mesh::cube(f32::NAN).bounds(), None);
        assert_eq!(Mesh::sphere(0.0, 0).bounds(), None);
        assert_eq!(Mesh::cylinder(1.0, 1.0, u32::MAX).geometry().triangle_count(), 4 * 512);
    }
}
