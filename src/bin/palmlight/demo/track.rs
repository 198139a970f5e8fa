//! What is built along the course: the road, its barriers, the ramps and the gates.

use super::course::{BARRIER, BED, Course, ROAD, Station};
use super::mesh_builder::{MeshBuilder, at};
use palmlight::physics::{Body, Physics, Skin};
use palmlight::{
    Color, Combine, Layer, LayerSlot, Mat4, Material, NodeId, Result, Scene, Texture, Vec2, Vec3,
};

/// As shares of a lap. The last gate is the finish.
pub const GATES: [f32; 4] = [0.25, 0.5, 0.75, 1.0];
/// Each is at the start of a straight, to land on.
const RAMPS: [f32; 2] = [0.042, 0.535];
const RAMP: Vec3 = Vec3::new(4.6, 0.95, 7.0);
/// The road is drawn in this many parts, so that those out of view are culled.
const PARTS: usize = 8;

const KERB: f32 = ROAD + 0.8;
const SHOULDER: f32 = KERB + 1.8;
const WALL: Vec2 = Vec2::new(0.5, 0.65);

const ASPHALT: Color = Color::hex(0x55565c);
const GRAVEL: Color = Color::hex(0x9a8a6a);
const WHITE: Color = Color::hex(0xeeeeea);
const RED: Color = Color::hex(0xd2352b);
const BLUE: Color = Color::hex(0x2468c8);
const YELLOW: Color = Color::hex(0xf6c21c);
const BLACK: Color = Color::hex(0x1c1c20);

/// Gives the gates' triggers, in order.
pub fn build(course: &Course, scene: &mut Scene, physics: &mut Physics) -> Result<[NodeId; 4]> {
    let mut parts: [_; PARTS] = std::array::from_fn(|_| MeshBuilder::new());
    let part = |share: f32| (share * PARTS as f32) as usize % PARTS;
    let (stations, mut surface, mut walls) = (&course.stations, MeshBuilder::new(), Vec::new());
    for (number, &from) in stations.iter().enumerate() {
        let segment = RoadSegment([from, stations[(number + 1) % stations.len()]]);
        segment.paint(&mut parts[part(number as f32 / stations.len() as f32)], number);
        let shape = [(-SHOULDER, -BED - 0.1), (-KERB, 0.0), (KERB, 0.0), (SHOULDER, -BED - 0.1)];
        shape.windows(2).for_each(|ends| segment.strip(&mut surface, ends[0], ends[1], WHITE));
        walls.extend([-1.0, 1.0].map(|side| segment.wall(side)));
    }
    let road = scene.add_node().id();
    physics.add(scene, road, &Body::fixed(Skin::mesh(&surface.finish()?)))?;

    let place = |share: f32| course.station(share * course.line.length());
    walls.extend(RAMPS.map(|share| ramp(&mut parts[part(share)], place(share))));
    let obstacles = scene.add_node().id();
    let first = Body::fixed(walls.remove(0));
    physics.add(scene, obstacles, &walls.into_iter().fold(first, Body::with_skin))?;

    let gates = GATES.map(|share| {
        gate(&mut parts[part(share)], place(share), share == 1.0);
        scene.add_node().set_position(place(share).point).set_rotation(place(share).rotation()).id()
    });
    let opening = Body::trigger(Skin::cuboid(Vec3::new(BARRIER * 2.0, 30.0, 0.5)));
    gates.iter().try_for_each(|&gate| physics.add(scene, gate, &opening))?;

    let grain = Layer::new(&grain()?).with_combine(Combine::Detail);
    let material = Material::lit(Color::WHITE).with_layer(LayerSlot::First, grain);
    for part in parts {
        scene.add_mesh(&part.finish()?, &material);
    }
    Ok(gates)
}

/// The road between two stations.
struct RoadSegment([Station; 2]);

impl RoadSegment {
    /// Joins two points of the cross-section, each to the right and up. The left one comes first.
    fn strip(&self, part: &mut MeshBuilder, a: (f32, f32), b: (f32, f32), color: Color) {
        let [from, to] = self.0;
        part.quad([from.at(a.0, a.1), from.at(b.0, b.1), to.at(b.0, b.1), to.at(a.0, a.1)], color);
    }

    /// Road markings are strips of their own: in a texture they would blur within metres.
    fn paint(&self, part: &mut MeshBuilder, number: usize) {
        let every =
            |pieces: usize, on, off| if (number / pieces).is_multiple_of(2) { on } else { off };
        self.strip(part, (-0.1, 0.0), (0.1, 0.0), every(1, WHITE, ASPHALT));
        let (outer, foot) = (BARRIER + WALL.x, -BED - 0.3);
        let wall = every(2, WHITE, BLUE);
        for (a, b, color) in [
            ((0.1, 0.0), (ROAD, 0.0), ASPHALT),
            ((ROAD, 0.0), (KERB, 0.0), every(1, RED, WHITE)),
            ((KERB, 0.0), (SHOULDER, -BED - 0.1), GRAVEL),
            ((BARRIER, foot), (BARRIER, WALL.y), wall),
            ((BARRIER, WALL.y), (outer, WALL.y), wall),
            ((outer, WALL.y), (outer, foot), wall),
        ] {
            self.strip(part, a, b, color);
            self.strip(part, (-b.0, b.1), (-a.0, a.1), color);
        }
    }

    /// It is taller than it looks, or a kart that leans on it would climb over.
    fn wall(&self, side: f32) -> Skin {
        let [from, to] = self.0.map(|station| station.at((BARRIER + WALL.x) * side, 0.0));
        let along = Station { point: from.midpoint(to), ahead: (to - from).normalize() };
        let size = Vec3::new(WALL.x * 2.0, 3.0, from.distance(to) + 0.1);
        Skin::cuboid(size).with_position(along.point).with_rotation(along.rotation())
    }
}

fn placing(station: Station) -> Mat4 {
    Mat4::from_rotation_translation(station.rotation(), station.point)
}

fn ramp(part: &mut MeshBuilder, station: Station) -> Skin {
    const BANDS: usize = 7;
    // Its foot is under the road, so that it has no lip.
    let point = |side: f32, along: f32, up: f32| {
        let share = Vec3::new(side / 2.0, along * up * 1.05 - 0.05, -along);
        placing(station).transform_point3(share * RAMP)
    };
    for band in 0..BANDS {
        let [near, far] = [band, band + 1].map(|edge| edge as f32 / BANDS as f32);
        let corners = [(-1.0, near), (1.0, near), (1.0, far), (-1.0, far)];
        part.quad(corners.map(|(side, along)| point(side, along, 1.0)), [YELLOW, BLACK][band % 2]);
    }
    let [left, right] =
        [-1.0, 1.0].map(|x| [point(x, 0.0, 0.0), point(x, 1.0, 0.0), point(x, 1.0, 1.0)]);
    part.quad([right[0], right[1], right[2], right[2]], YELLOW);
    part.quad([left[0], left[2], left[1], left[1]], YELLOW);
    part.quad([right[1], left[1], left[2], right[2]], YELLOW);
    Skin::hull([left, right].as_flattened())
}

fn gate(part: &mut MeshBuilder, station: Station, is_finish: bool) {
    const SQUARE: f32 = 0.75;
    let (place, reach) = (placing(station), BARRIER + WALL.x);
    let color = if is_finish { RED } else { YELLOW };
    for side in [-reach, reach] {
        part.block(Vec3::new(0.8, 8.0, 0.8), place * at(side, 3.0, 0.0), color);
    }
    let beam = if is_finish { SQUARE * 2.0 + 0.3 } else { 0.7 };
    part.block(Vec3::new(reach * 2.0, beam, 0.5), place * at(0.0, 6.0, 0.0), color);
    if !is_finish {
        return;
    }
    let mut chequers = |place: Mat4, columns: i32| {
        for (column, row) in (-columns..columns).flat_map(|column| [(column, -1), (column, 0)]) {
            let corners = [(0, 0), (1, 0), (1, 1), (0, 1)].map(|(x, y)| {
                place.transform_point3(
                    Vec3::new((column + x) as f32, (row + y) as f32, 0.0) * SQUARE,
                )
            });
            part.quad(corners, if (column + row) % 2 == 0 { WHITE } else { BLACK });
        }
    };
    chequers(place * at(0.0, 6.0, 0.4), 13);
    chequers(place * at(0.0, 6.0, -0.4) * Mat4::from_rotation_y(180f32.to_radians()), 13);
    chequers(place * at(0.0, 0.04, 0.0) * Mat4::from_rotation_x(-90f32.to_radians()), 8);
}

/// Speckles around mid grey, which show how fast the road goes by.
fn grain() -> Result<Texture> {
    let mut random = fastrand::Rng::with_seed(3);
    let speckles: Vec<_> = (0..64 * 64).map(|_| 0.45 + 0.1 * random.f32()).collect();
    Texture::from_fn(64, 64, |x, y| Color::gray(speckles[(y * 64 + x) as usize]))
}
