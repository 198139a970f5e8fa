//! Joins coloured shapes into one mesh, which is then one draw.

use palmlight::{Color, Geometry, Mat4, Mesh, Result, Topology, Vec2, Vec3};

/// The metres that a texture covers, laid from above and aslant, so that walls get it too.
const TILE: f32 = 3.0;

pub struct MeshBuilder(Geometry);

impl MeshBuilder {
    pub fn new() -> Self {
        Self(Geometry::new(Topology::Triangles, []))
    }

    fn vertex(&mut self, position: Vec3, normal: Vec3, color: Color) {
        self.0.positions_mut().push(position);
        self.0.normals_mut().push(normal);
        self.0.colors_mut().push(color);
        self.0
            .uvs_mut()
            .push(Vec2::new(position.x + position.y, position.z - position.y * 0.6) / TILE);
    }

    fn next_index(&self) -> u32 {
        self.0.positions().len() as u32
    }

    /// Adds a mesh that has normals and indices, as the library's shapes do.
    pub fn add(&mut self, shape: &Mesh, placing: Mat4, color: Color) -> &mut Self {
        let (shape, first, to_normal) =
            (shape.geometry(), self.next_index(), placing.inverse().transpose());
        for (&position, &normal) in shape.positions().iter().zip(shape.normals()) {
            let normal = to_normal.transform_vector3(normal).normalize();
            self.vertex(placing.transform_point3(position), normal, color);
        }
        let indices = shape.indices().unwrap_or_default();
        self.0.indices_mut().extend(indices.iter().map(|index| first + index));
        self
    }

    pub fn block(&mut self, size: Vec3, placing: Mat4, color: Color) -> &mut Self {
        self.add(&Mesh::cuboid(size), placing, color)
    }

    /// Corners run counter-clockwise from the front.
    pub fn quad(&mut self, corners: [Vec3; 4], color: Color) -> &mut Self {
        let ([a, b, c, d], first) = (corners, self.next_index());
        let normal = (c - a).cross(d - b).normalize_or(Vec3::Y);
        corners.into_iter().for_each(|corner| self.vertex(corner, normal, color));
        self.0.indices_mut().extend([0, 1, 2, 0, 2, 3].map(|corner| first + corner));
        self
    }

    /// A box whose two ends differ. Each is a centre, and a width and height.
    pub fn taper(&mut self, front: (Vec3, Vec2), back: (Vec3, Vec2), color: Color) -> &mut Self {
        let [near, far] = [back, front].map(|(center, size)| {
            [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)]
                .map(|corner| center + (Vec2::from(corner) * size).extend(0.0))
        });
        for (a, b) in [(0, 1), (1, 2), (2, 3), (3, 0)] {
            self.quad([near[b], near[a], far[a], far[b]], color);
        }
        self.quad(near, color).quad([far[3], far[2], far[1], far[0]], color)
    }

    pub fn finish(&self) -> Result<Mesh> {
        Mesh::new(self.0.clone())
    }
}

pub fn at(x: f32, y: f32, z: f32) -> Mat4 {
    Mat4::from_translation(Vec3::new(x, y, z))
}
