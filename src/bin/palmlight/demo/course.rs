//! Where the road runs, and the land that is cut and filled to carry it.

use palmlight::motion::Path;
use palmlight::outdoors::{Heightmap, Terrain};
use palmlight::{Quat, Result, UVec2, Vec2, Vec3};

/// The centre line from above, from the start and clockwise.
const CORNERS: [(f32, f32); 18] = [
    (-128.0, 45.0),
    (-128.0, -10.0),
    (-126.0, -70.0),
    (-106.0, -122.0),
    (-58.0, -142.0),
    (-12.0, -118.0),
    (6.0, -70.0),
    (46.0, -50.0),
    (96.0, -78.0),
    (138.0, -70.0),
    (146.0, -22.0),
    (124.0, 40.0),
    (100.0, 100.0),
    (58.0, 136.0),
    (12.0, 112.0),
    (-32.0, 98.0),
    (-78.0, 132.0),
    (-120.0, 108.0),
];

/// From the centre line to the edge of the asphalt, and to the barriers.
pub const ROAD: f32 = 6.0;
pub const BARRIER: f32 = 10.0;
/// The ground lies this far under the road, so that coarse, distant ground does not show through.
pub const BED: f32 = 0.35;
/// The road is made of straight segments about this long.
const PIECE: f32 = 4.0;
const STEEPEST_GRADE: f32 = 0.11;
/// Cuttings and embankments reach from the first of these distances to the second.
const EARTHWORKS: [f32; 2] = [BARRIER + 3.0, 46.0];
/// The land's shorter side, and the side of its cells.
const SIDE: f32 = 640.0;
const CELL: f32 = 2.5;
const HEIGHT: f32 = 90.0;
/// How far the distance map reaches.
const NEAR: f32 = 50.0;

pub struct Course {
    pub line: Path,
    /// The joints of the road's segments, evenly spaced along the line.
    pub stations: Vec<Station>,
    pub terrain: Terrain,
    /// From the centre line, as a share of `NEAR`.
    distances: Heightmap,
}

/// A place on the centre line.
#[derive(Clone, Copy)]
pub struct Station {
    pub point: Vec3,
    /// Up or down the slope.
    pub ahead: Vec3,
}

impl Station {
    pub fn right(&self) -> Vec3 {
        self.ahead.cross(Vec3::Y).normalize()
    }

    pub fn at(&self, right: f32, up: f32) -> Vec3 {
        self.point + self.right() * right + Vec3::Y * up
    }

    /// Turns -Z along the road.
    pub fn rotation(&self) -> Quat {
        let right = self.right();
        Quat::from_rotation_axes(right, right.cross(self.ahead), -self.ahead)
    }
}

impl Course {
    /// Lays the road on a heightmap, or else on the game's own hills.
    pub fn new(heightmap: Option<&Heightmap>) -> Result<Self> {
        let land = match heightmap {
            Some(heightmap) => fitted(heightmap)?,
            None => valley()?,
        };
        let plan = Path::closed(&CORNERS.map(|(x, z)| Vec3::new(x, 0.0, z)))?;
        // An even number, so that red and white meet at the start.
        let count = (plan.length() / PIECE / 2.0) as usize * 2;
        let along = |path: &Path, number: usize| path.length() * number as f32 / count as f32;
        let mut points: Vec<_> = (0..count).map(|n| plan.point(along(&plan, n))).collect();
        for point in &mut points {
            point.y = land.height_at(point.x, point.z).unwrap_or_default();
        }
        grade(&mut points);

        let line = Path::closed(&points)?;
        let stations = (0..count).map(|n| station(&line, along(&line, n))).collect();
        let (terrain, distances) = carve(&land, &points)?;
        Ok(Self { line, stations, terrain, distances })
    }

    /// The station at a distance from the start, which may be negative or more than a lap.
    pub fn station(&self, distance: f32) -> Station {
        station(&self.line, distance)
    }

    /// A mask for plants, which start between two distances from the centre line.
    pub fn clearing(&self, first: f32, all: f32) -> Result<Heightmap> {
        let UVec2 { x: width, y: depth } = self.distances.size();
        Heightmap::from_fn(width, depth, |x, z| {
            let share = f32::from(self.distances.sample(x, z).unwrap_or_default()) / 65535.0;
            (share * NEAR - first) / (all - first)
        })
    }
}

fn station(line: &Path, distance: f32) -> Station {
    Station { point: line.point(distance), ahead: line.direction(distance) }
}

/// Rolling ground, ringed by hills that hide the edge of the world.
fn valley() -> Result<Terrain> {
    const SAMPLES: u32 = 257;
    let noise = Heightmap::noise(SAMPLES, SAMPLES, 12)?;
    let map = Heightmap::from_fn(SAMPLES, SAMPLES, |x, z| {
        let level = f32::from(noise.sample(x, z).unwrap_or_default()) / 65535.0;
        let out = (UVec2::new(x, z).as_vec2() / (SAMPLES - 1) as f32 * 2.0 - 1.0).length();
        let rim = smooth((out - 0.55) / 0.45);
        0.02 + level * (0.36 + 0.3 * rim) + 0.3 * rim
    })?;
    Terrain::new(&map, Vec3::new(SIDE, HEIGHT, SIDE))
}

/// A user's map keeps its proportions, up to two to one.
fn fitted(heightmap: &Heightmap) -> Result<Terrain> {
    let cells = (heightmap.size() - 1).as_vec2();
    let size = (cells / cells.min_element()).min(Vec2::splat(2.0)) * SIDE;
    Terrain::new(heightmap, Vec3::new(size.x, HEIGHT * 0.7, size.y))
}

/// Smooths the heights until no segment is too steep. On a loop that ends, at the worst, level.
fn grade(points: &mut [Vec3]) {
    let count = points.len();
    let is_steep = |points: &[Vec3]| {
        (0..count).any(|n| (points[n].y - points[(n + 1) % count].y).abs() > STEEPEST_GRADE * PIECE)
    };
    // So many passes round off any crest that would throw a kart.
    let mut passes = 0;
    while passes < 24 || is_steep(points) {
        let old: Vec<_> = points.iter().map(|point| point.y.max(BED)).collect();
        for (n, point) in points.iter_mut().enumerate() {
            point.y = (old[(n + count - 1) % count] + old[n] + old[(n + 1) % count]) / 3.0;
        }
        passes += 1;
    }
}

/// The land with a bed for the road, and each sample's distance from the road.
fn carve(land: &Terrain, road: &[Vec3]) -> Result<(Terrain, Heightmap)> {
    let size = land.bounds().size();
    let extent = Vec2::new(size.x, size.z);
    let cells = (extent / CELL).round().as_uvec2();
    let place = |x: u32, z: u32| (UVec2::new(x, z).as_vec2() / cells.as_vec2() - 0.5) * extent;
    let index = |x: u32, z: u32| (z * (cells.x + 1) + x) as usize;

    // The road's level is averaged with the nearest points counting most, so that the ground
    // between two stretches has no step.
    let mut near = vec![(NEAR, 0.0, f32::MIN_POSITIVE); index(cells.x, cells.y) + 1];
    for point in road {
        let center = Vec2::new(point.x, point.z);
        let [low, high] = [-NEAR, NEAR].map(|by| ((center + by + extent / 2.0) / CELL).as_uvec2());
        for (x, z) in (low.y..=high.y).flat_map(|z| (low.x..=high.x).map(move |x| (x, z))) {
            let (distance, (nearest, levels, weights)) =
                (place(x, z).distance(center), &mut near[index(x, z)]);
            let closeness = 1.0 / (distance * distance + PIECE * PIECE);
            let weight = closeness * closeness * closeness;
            *nearest = nearest.min(distance);
            *levels += point.y * weight;
            *weights += weight;
        }
    }
    let map = Heightmap::from_fn(cells.x + 1, cells.y + 1, |x, z| {
        let ((distance, levels, weights), at) = (near[index(x, z)], place(x, z));
        let (bed, natural) =
            (levels / weights - BED, land.height_at(at.x, at.y).unwrap_or_default());
        let share = smooth((distance - EARTHWORKS[0]) / (EARTHWORKS[1] - EARTHWORKS[0]));
        (bed + (natural - bed) * share) / HEIGHT
    })?;
    let distances =
        Heightmap::from_fn(cells.x + 1, cells.y + 1, |x, z| near[index(x, z)].0 / NEAR)?;
    Ok((Terrain::new(&map, size.with_y(HEIGHT))?, distances))
}

fn smooth(share: f32) -> f32 {
    let share = share.clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}
