//! What the outpost is built from.

use crate::textures;
use palmlight::*;

/// A texture repeats after this many metres.
const TILE: f32 = 2.4;
pub const WALL: f32 = 0.2;

pub struct Palette {
    pub panel: Material,
    pub deck: Material,
    pub steel: Material,
    pub orange: Material,
    pub hazard: Material,
    pub sand: Material,
    pub solar: Material,
    pub plant: Material,
    pub screen: Material,
    pub warm: Material,
    pub cyan: Material,
    pub pink: Material,
    pub red: Material,
}

impl Palette {
    pub fn new() -> Result<Self> {
        let textured =
            |color, texture: Texture| Material::lit(Color::hex(color)).with_texture(&texture);
        let glowing = |color, strength| {
            Material::lit(Color::gray(0.2)).with_emissive(Color::hex(color) * strength)
        };
        let readings = Layer::new(&textures::screen()?).with_combine(Combine::Add);
        Ok(Self {
            panel: textured(0xe4e0d8, textures::panels()?),
            deck: textured(0xa4a8b0, textures::deck()?),
            steel: Material::lit(Color::hex(0x66707f)),
            orange: Material::lit(Color::hex(0xe8702c)),
            hazard: textured(0xffffff, textures::hazard()?),
            sand: textured(0xa8683e, textures::sand()?),
            solar: textured(0xffffff, textures::solar_cells()?),
            plant: textured(0xffffff, textures::plant()?)
                .with_alpha_mode(AlphaMode::Cutout(0.5))
                .with_sides(Sides::Both),
            screen: Material::lit(Color::BLACK).with_layer(LayerSlot::First, readings),
            warm: glowing(0xc8e0ff, 9.0),
            cyan: glowing(0x30b0ff, 5.0),
            pink: glowing(0xff50d0, 12.0),
            red: glowing(0xff2818, 12.0),
        })
    }
}

/// Adds parts beneath one node.
pub struct Builder<'a> {
    pub scene: &'a mut Scene,
    pub parent: NodeId,
}

/// A box whose texture keeps its scale, as if it were cut from a block at `middle`.
fn tiled(size: Vec3, middle: Vec3) -> Mesh {
    let geometry = Mesh::cuboid(size).geometry().clone();
    let uvs = geometry.positions().iter().zip(geometry.normals()).map(|(at, normal)| {
        let at = (at + middle) / TILE;
        [Vec2::new(at.z, -at.y), Vec2::new(at.x, at.z), Vec2::new(at.x, -at.y)]
            [normal.abs().max_position()]
    });
    let uvs = Vec::from_iter(uvs);
    Mesh::new(geometry.with_uvs(uvs)).expect("it has a UV for each vertex")
}

impl Builder<'_> {
    pub fn add(&mut self, mesh: &Mesh, material: &Material, at: impl Into<Vec3>) -> NodeMut<'_> {
        let mut node = self.scene.add_mesh(mesh, material);
        node.set_position(at.into()).set_parent(self.parent, Keep::Local).expect("it is new");
        node
    }

    /// A box between two corners.
    pub fn block(&mut self, material: &Material, from: [f32; 3], to: [f32; 3]) {
        let bounds = Bounds::new(from.into(), to.into());
        self.add(&tiled(bounds.size(), bounds.center()), material, bounds.center());
    }

    /// A bar between two points of a cross-section, which reaches along Z.
    pub fn strut(
        &mut self,
        material: &Material,
        [from, to]: [[f32; 2]; 2],
        thickness: f32,
        [near, far]: [f32; 2],
    ) {
        let (from, to) = (Vec2::from(from), Vec2::from(to));
        let middle = from.midpoint(to).extend(near.midpoint(far));
        let mesh = tiled(Vec3::new(from.distance(to), thickness, (far - near).abs()), middle);
        self.add(&mesh, material, middle)
            .set_rotation(Quat::from_rotation_z((to - from).to_angle()));
    }

    /// A wall that faces along X or Z, with holes. Each rectangle is its start and its end, and its bottom and its top.
    pub fn wall(
        &mut self,
        material: &Material,
        (axis, at): (Vec3, f32),
        whole: [f32; 4],
        holes: &[[f32; 4]],
    ) {
        let mut piece = |[start, end, bottom, top]: [f32; 4]| {
            let corner = |along: f32, up: f32, off: f32| {
                (axis * (at + off) + (Vec3::X + Vec3::Z - axis) * along).with_y(up).into()
            };
            if end > start && top > bottom {
                self.block(
                    material,
                    corner(start, bottom, -WALL / 2.0),
                    corner(end, top, WALL / 2.0),
                );
            }
        };
        let [mut done, last, floor, ceiling] = whole;
        for &[start, end, bottom, top] in holes {
            [
                [done, start, floor, ceiling],
                [start, end, floor, bottom],
                [start, end, top, ceiling],
            ]
            .into_iter()
            .for_each(&mut piece);
            done = end;
        }
        piece([done, last, floor, ceiling]);
    }

    pub fn lamp(&mut self, color: u32, reach: f32, at: [f32; 3]) {
        self.scene
            .add_light(Light::point(reach).with_color(Color::hex(color)))
            .set_position(at.into());
    }
}
