//! Meshes, materials, lights and cameras, made of whatever the dice give.

use super::Dice;
use crate::*;

impl Dice {
    pub fn geometry(&self) -> Geometry {
        let topology = self.pick(&[Topology::Triangles, Topology::Lines, Topology::Points]);
        let count = self.pick(&[0, 1, 6, 6, 6, 6]);
        let mut geometry = Geometry::new(topology, Vec::from_iter((0..count).map(|_| self.vec3())));
        for _ in 0..self.below(4) {
            let each = 0..count;
            geometry = match self.below(6) {
                0 => geometry.with_normals(Vec::from_iter(each.map(|_| self.direction()))),
                1 => geometry.with_colors(Vec::from_iter(each.map(|_| self.color()))),
                2 => geometry.with_uvs(Vec::from_iter(each.map(|_| self.vec2()))),
                3 => geometry.with_second_uvs(Vec::from_iter(each.map(|_| self.vec2()))),
                4 => geometry.with_indices(Vec::from_iter(each.map(|_| self.count() / 2))),
                _ => geometry.with_flat_normals(),
            };
        }
        _ = (geometry.triangles().count(), geometry.triangle_count());
        geometry
    }

    pub fn mesh(&self) -> Mesh {
        // The most segments make a mesh that the mock takes seconds over.
        let (a, b, segments) = (self.number(), self.number(), self.below(4) as u32);
        match self.below(14) {
            0 => Mesh::cube(a),
            1 => Mesh::cuboid(self.vec3()),
            2 => Mesh::plane(self.vec2(), segments),
            3 => Mesh::sphere(a, segments),
            4 => Mesh::cylinder(a, b, segments),
            5 => Mesh::cone(a, b, segments),
            6 => Mesh::capsule(a, b, segments),
            7 => Mesh::torus(a, b, segments),
            _ => Mesh::new(self.geometry()).unwrap_or_else(|_| Mesh::quad(self.vec2())),
        }
    }

    pub fn texture(&self) -> Texture {
        let (width, height) = (self.count(), self.count());
        let made = match self.below(4) {
            0 => Texture::target(width, height),
            1 => Texture::from_rgba(width, height, vec![9; 4 * self.below(5)]),
            _ => Texture::from_fn(width, height, |_, _| self.color()),
        };
        let wrap = || self.pick(&[Wrap::Repeat, Wrap::Mirror, Wrap::Clamp]);
        made.unwrap_or_else(|_| Texture::from_rgba(1, 1, [255; 4]).unwrap())
            .with_wrap(wrap(), wrap())
            .with_filter(self.pick(&[Filter::Nearest, Filter::Linear]))
            .with_mipmaps(self.pick(&[Mipmaps::Off, Mipmaps::Nearest, Mipmaps::Linear]))
    }

    pub fn alpha_mode(&self) -> AlphaMode {
        use AlphaMode::*;
        self.pick(&[Opaque, Opaque, Cutout(self.number()), Blend, TwoPass, Additive])
    }

    pub fn uv_transform(&self) -> Affine2 {
        Affine2::from_cols(self.vec2(), self.vec2(), self.vec2())
    }

    pub fn material(&self) -> Material {
        let mut material = self.pick(&[Material::lit, Material::unlit])(self.color());
        for _ in 0..self.below(5) {
            material = match self.below(8) {
                0 => material.with_ambient(self.color()).with_emissive(self.color()),
                1 => material.with_specular(self.color(), self.number()),
                2 => material.with_alpha_mode(self.alpha_mode()),
                3 => material.with_sides(self.pick(&[Sides::Back, Sides::Both])),
                4 => material.with_point_size(self.number()),
                5 => material.with_texture(&self.texture()),
                _ => {
                    use {Combine::*, UvSource::*};
                    let layer = Layer::new(&self.texture())
                        .with_transform(self.uv_transform())
                        .with_uv_source(self.pick(&[First, Second, Screen]))
                        .with_combine(self.pick(&[Multiply, Detail, Add, Decal]));
                    material.with_layer(self.pick(&[LayerSlot::First, LayerSlot::Second]), layer)
                }
            };
        }
        material
    }

    pub fn light(&self) -> Light {
        let (direction, reach) = (self.direction(), self.number());
        let spot = Light::spot(direction, self.number(), reach);
        self.pick(&[Light::sun(direction), Light::point(reach), spot]).with_color(self.color())
    }

    pub fn fog(&self) -> Option<Fog> {
        let (color, a, b) = (self.color(), self.number(), self.number());
        let [thin, thick] = [Fog::exponential(color, a), Fog::exponential_squared(color, a)];
        self.pick(&[None, Some(Fog::linear(color, a, b * 30.0)), Some(thin), Some(thick)])
    }

    pub fn camera(&self, other: NodeId) -> Camera {
        let (size, near, far) = (self.number(), self.number() / 10.0, self.number() * 50.0);
        let (min, max) = (-self.vec2(), self.vec2());
        let lenses = [
            Camera::perspective(size, near, far),
            Camera::frustum(min, max, near, far),
            Camera::orthographic(size, near, far),
            Camera::orthographic_box(min, max, near, far),
            Camera::two_d(),
            Camera::custom(self.matrix()),
        ];
        let targets = [Target::Ahead, Target::Point(self.vec3()), Target::Node(other)];
        self.pick(&lenses).with_target(self.pick(&targets))
    }
}
