//! Packs charts into the lightmap, and finds the point of the level that each texel stands for.
//!
//! Texels' middles lie at whole numbers. A chart's rectangle runs from the middle of one to that of another, and the lightmap has
//! no mipmaps, so filtering never reaches a neighbour.

use super::MappedFace;
use super::charts::{Chart, artists_uvs, rectangle, weights_at};
use super::level::{Face, Level, mix};
use crate::{Error, ErrorKind, Result};
use glam::{UVec2, Vec2};
use std::cmp::Reverse;

/// In texels: how far from a face those lie that filtering reads, or that multisampling may.
const REACH: f32 = 2.0;
/// A gutter, against multisampling, is kept unless it costs more sharpness than this.
const LEAST_WITH_GUTTER: f32 = 0.8;

pub(super) struct Atlas {
    pub side: usize,
    pub charts: Vec<PlacedChart>,
    /// By each face's index: its chart, and its corners among the texels.
    places: Vec<Option<(u32, [Vec2; 3])>>,
    pub usual_texel: f32,
}

pub(super) struct PlacedChart {
    pub faces: Vec<Face>,
    /// What its UVs are kept within, and the texels that are its own.
    inner: [Vec2; 2],
    outer: [Vec2; 2],
    /// In metres.
    pub texel: f32,
}

/// The point of the level that is nearest to a texel's middle.
#[derive(Clone, Copy)]
pub(super) struct Owner {
    pub face: Face,
    pub weights: Vec2,
    distance: f32,
}

/// From the first texel's middle to the last one's. A chart that is far narrower than a texel has only one across.
fn span(chart: &Chart, scale: f32, most: u32) -> UVec2 {
    (chart.size * chart.density * scale + 0.7).as_uvec2().min(UVec2::splat(most))
}

/// Gives each one's corner, on shelves, unless they do not fit.
fn pack(charts: &[Chart], scale: f32, side: u32, gutter: u32) -> Option<Vec<UVec2>> {
    let border = 1 + 2 * gutter;
    let mut sizes =
        Vec::from_iter(charts.iter().map(|it| span(it, scale, side - border) + border).enumerate());
    if sizes.iter().map(|it| u64::from(it.1.element_product())).sum::<u64>()
        > u64::from(side * side)
    {
        return None;
    }
    sizes.sort_unstable_by_key(|&(at, size)| (Reverse((size.y, size.x)), at));
    // Where the next chart goes on each. All are high enough for it, as the highest come first.
    let (mut shelves, mut top, mut corners) =
        (Vec::<(UVec2, u32)>::new(), 0, vec![UVec2::ZERO; charts.len()]);
    // The corner and the size of what low charts have left of high shelves.
    let mut gaps = Vec::<(UVec2, UVec2)>::new();
    let keep = |gaps: &mut Vec<_>, corner, size: UVec2| {
        gaps.extend((size.min_element() >= 2 * border + 2).then_some((corner, size)));
    };
    for (at, size) in sizes {
        if let Some(gap) = gaps.iter().position(|it| size.cmple(it.1).all()) {
            let (corner, room) = gaps.swap_remove(gap);
            corners[at] = corner + gutter;
            keep(&mut gaps, corner + UVec2::X * size.x, size.with_x(room.x - size.x));
            keep(&mut gaps, corner + UVec2::Y * size.y, room.with_y(room.y - size.y));
            continue;
        }
        let shelf = shelves.iter().position(|it| it.0.x + size.x <= side).unwrap_or_else(|| {
            shelves.push((UVec2::new(0, top), size.y));
            top += size.y;
            shelves.len() - 1
        });
        let (next, height) = &mut shelves[shelf];
        corners[at] = *next + gutter;
        keep(&mut gaps, *next + UVec2::Y * size.y, size.with_y(*height - size.y));
        next.x += size.x;
        if next.x + border > side {
            shelves.remove(shelf);
        }
    }
    (top <= side).then_some(corners)
}

/// About the most texels to a metre at which they fit.
fn best_scale(charts: &[Chart], side: u32, gutter: u32) -> Option<f32> {
    pack(charts, 0.0, side, gutter)?;
    let area =
        charts.iter().map(|it| f64::from((it.size * it.density).element_product())).sum::<f64>();
    let (mut fits, mut fails) = (0.0, (f64::from(side) / area.sqrt()).min(1e12) as f32);
    for _ in 0..10 {
        let middle = (fits + fails) / 2.0;
        *if pack(charts, middle, side, gutter).is_some() { &mut fits } else { &mut fails } = middle;
    }
    Some(fits)
}

impl Atlas {
    /// With each texel's owner.
    pub fn new(
        level: &Level,
        charts: Vec<Chart>,
        side: u32,
        warnings: &mut Vec<String>,
    ) -> Result<(Self, Vec<Option<Owner>>)> {
        if let Some(atlas) = Self::as_the_artist_has_it(level, &charts, side)
            && let (owners, false) = atlas.rasterize()
        {
            return Ok((atlas, owners));
        }
        if charts.iter().all(|it| it.is_artists || it.faces[0].0.is_back()) {
            warnings.push("the second UVs keep their islands but are packed anew, since they do not give each face texels of its own".into());
        }
        let atlas = Self::packed(level, &charts, side)?;
        if atlas.usual_texel > 0.5 {
            warnings.push(format!(
                "a texel is {:.1} m wide, so shadows are blurred: raise the resolution, or give large ground a `lightmap_scale` below 1",
                atlas.usual_texel
            ));
        }
        let (owners, _) = atlas.rasterize();
        Ok((atlas, owners))
    }

    fn packed(level: &Level, charts: &[Chart], side: u32) -> Result<Self> {
        let bare = best_scale(charts, side, 0).ok_or_else(|| {
            let cause = format!(
                "it has {} separate faces, which a {side}x{side} lightmap cannot hold",
                charts.len()
            );
            Error::new(
                ErrorKind::TooLarge,
                cause,
                "raise the resolution, or split the level into several files",
            )
        })?;
        let padded = best_scale(charts, side, 1).filter(|&it| it > bare * LEAST_WITH_GUTTER);
        let (scale, gutter) = padded.map_or((bare, 0), |it| (it, 1));
        let corners = pack(charts, scale, side, gutter).expect("that scale has been tried");
        let mut atlas = Self::empty(level, side);
        for (chart, corner) in charts.iter().zip(corners) {
            let (low, span) =
                (corner.as_vec2(), span(chart, scale, side - 1 - 2 * gutter).as_vec2());
            // Even within one texel its faces need an area, to find the nearest of them.
            let (middle, width) = (low + span / 2.0, span.max(Vec2::splat(0.5)));
            let size = chart.size.max(Vec2::splat(f32::MIN_POSITIVE));
            let placed = PlacedChart {
                faces: Vec::new(),
                inner: [low, low + span],
                outer: [low - gutter as f32, low + span + gutter as f32],
                texel: (size / span.max(Vec2::ONE)).max_element(),
            };
            atlas.add(chart, placed, |_, corners| {
                corners.map(|it| middle + (it / size - 0.5) * width)
            });
        }
        Ok(atlas.with_usual_texel(level))
    }

    fn as_the_artist_has_it(level: &Level, charts: &[Chart], side: u32) -> Option<Self> {
        let (mut atlas, whole) =
            (Self::empty(level, side), [Vec2::ZERO, Vec2::splat(side as f32 - 1.0)]);
        for chart in charts {
            let uvs = |face: Face| artists_uvs(level, face.triangle()).unwrap_or_default();
            let [low, high] = rectangle(chart.faces.iter().flat_map(|it| uvs(it.0)));
            if !chart.is_artists || low.min_element() < -1e-4 || high.max_element() > 1.0001 {
                return None;
            }
            let (face, [a, b, _]) = chart.faces[0];
            let texel = a.distance(b) / (uvs(face)[0].distance(uvs(face)[1]) * side as f32);
            let inner = [whole[0] - 1.0, whole[1] + 1.0];
            let placed = PlacedChart { faces: Vec::new(), inner, outer: whole, texel };
            atlas.add(chart, placed, |face, _| uvs(face).map(|it| it * side as f32 - 0.5));
        }
        Some(atlas.with_usual_texel(level))
    }

    fn empty(level: &Level, side: u32) -> Self {
        Self {
            side: side as usize,
            charts: Vec::new(),
            places: vec![None; level.triangles.len() * 2],
            usual_texel: 0.0,
        }
    }

    fn add(
        &mut self,
        chart: &Chart,
        mut placed: PlacedChart,
        place: impl Fn(Face, [Vec2; 3]) -> [Vec2; 3],
    ) {
        for &(face, corners) in &chart.faces {
            self.places[face.index()] = Some((self.charts.len() as u32, place(face, corners)));
            if chart.is_two_sided {
                self.places[Face::new(face.triangle(), true).index()] = self.places[face.index()];
            }
            placed.faces.push(face);
        }
        self.charts.push(placed);
    }

    /// The median over the texels.
    fn with_usual_texel(mut self, level: &Level) -> Self {
        let count = |chart: &PlacedChart| {
            chart.faces.iter().map(|it| level.triangles[it.triangle()].area).sum::<f32>()
                / chart.texel.powi(2)
        };
        let mut all = Vec::from_iter(self.charts.iter().map(|it| (it.texel, count(it))));
        all.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut left = all.iter().map(|it| it.1).sum::<f32>() / 2.0;
        for (texel, count) in all {
            if left > 0.0 {
                (self.usual_texel, left) = (texel, left - count);
            }
        }
        self
    }

    pub fn chart_of(&self, face: Face) -> Option<u32> {
        Some(self.places[face.index()]?.0)
    }

    /// As a GPU has them.
    pub fn corners(&self, face: Face) -> Option<[Vec2; 3]> {
        let (chart, corners) = self.places[face.index()]?;
        let [low, high] = self.charts[chart as usize].inner;
        Some(corners.map(|it| it.max(low).min(high)))
    }

    pub fn texel_at(&self, point: Vec2) -> usize {
        let [x, y] = (point + 0.5).to_array().map(|it| (it as usize).min(self.side - 1));
        y * self.side + x
    }

    pub fn nearest_texel(&self, face: Face, weights: Vec2) -> Option<usize> {
        Some(self.texel_at(mix(self.corners(face)?, weights)))
    }

    /// Also says whether filtering would read one texel for two charts.
    fn rasterize(&self) -> (Vec<Option<Owner>>, bool) {
        let (mut owners, mut is_crowded) = (vec![None::<Owner>; self.side * self.side], false);
        for (chart, &face) in
            self.charts.iter().flat_map(|it| it.faces.iter().map(move |face| (it, face)))
        {
            let (number, corners) = self.places[face.index()].expect("it has been placed");
            let (inset, [low, high]) = (inset(corners), rectangle(corners.into_iter()));
            let within = |axis: usize, low: f32, high: f32| {
                (low - REACH).max(chart.outer[0][axis]).ceil() as i32
                    ..=(high + REACH).min(chart.outer[1][axis]).floor() as i32
            };
            for y in within(1, low.y, high.y) {
                let [left, right] = span_in_band(corners, y as f32);
                for x in within(0, left, right) {
                    let middle = Vec2::new(x as f32, y as f32);
                    let (nearest, owner) =
                        (nearest_point(inset, middle), &mut owners[self.texel_at(middle)]);
                    let distance = nearest.distance(middle);
                    is_crowded |= distance < 0.95
                        && owner.is_some_and(|it| {
                            it.distance < 0.95 && self.chart_of(it.face) != Some(number)
                        });
                    if distance < owner.map_or(REACH + 0.2, |it| it.distance) {
                        let weights = weights_at(corners, nearest);
                        let is_within =
                            weights.min_element() >= 0.0 && weights.element_sum() <= 1.0;
                        let weights = if is_within { weights } else { Vec2::splat(1.0 / 3.0) };
                        *owner = Some(Owner { face, weights, distance });
                    }
                }
            }
        }
        (owners, is_crowded)
    }

    pub fn mapped_faces(&self, level: &Level) -> Vec<Vec<MappedFace>> {
        let mut parts = Vec::from_iter(level.parts.iter().map(|_| Vec::new()));
        for (at, triangle) in
            level.triangles.iter().enumerate().filter(|it| level.part_of(it.0).look.is_lit())
        {
            for is_back in [false, true] {
                let corners = self.corners(Face::new(at, is_back));
                let Some(corners) = corners.or((!is_back).then_some([Vec2::ZERO; 3])) else {
                    continue;
                };
                let uvs = corners.map(|it| (it + 0.5) / self.side as f32);
                parts[triangle.part as usize].push(MappedFace {
                    triangle: triangle.number,
                    is_back,
                    uvs,
                });
            }
        }
        parts
    }
}

/// A little smaller, so that no sample lies in the plane of the next wall.
fn inset(corners @ [a, b, c]: [Vec2; 3]) -> [Vec2; 3] {
    let sides = [b.distance(c), c.distance(a), a.distance(b)];
    let perimeter = sides.iter().sum::<f32>().max(1e-12);
    let incenter = a + ((b - a) * sides[1] + (c - a) * sides[2]) / perimeter;
    let inradius = (b - a).perp_dot(c - a).abs() / perimeter;
    corners.map(|it| it.lerp(incenter, 0.1f32.min(0.04 / inradius)))
}

fn nearest_point(corners @ [a, b, c]: [Vec2; 3], point: Vec2) -> Vec2 {
    let weights = weights_at(corners, point);
    if weights.cmpge(Vec2::ZERO).all() && weights.element_sum() <= 1.0 {
        return point;
    }
    let on_edge = |(from, to): (Vec2, Vec2)| {
        from.lerp(
            to,
            1f32.min(((point - from).dot(to - from) / from.distance_squared(to)).max(0.0)),
        )
    };
    let nearer = |a: Vec2, b: Vec2| {
        if b.distance_squared(point) < a.distance_squared(point) { b } else { a }
    };
    [(b, c), (c, a)].map(on_edge).into_iter().fold(on_edge((a, b)), nearer)
}

/// How far left and right a triangle goes, within reach of a row.
fn span_in_band([a, b, c]: [Vec2; 3], row: f32) -> [f32; 2] {
    let crossings = [(a, b), (b, c), (c, a)].into_iter().flat_map(|(from, to)| {
        let at = move |y: f32| {
            Some((y - from.y) / (to.y - from.y))
                .filter(|it| (0.0..=1.0).contains(it))
                .map(|it| from.lerp(to, it))
        };
        [at(row - REACH), at(row + REACH), ((from.y - row).abs() <= REACH).then_some(from)]
    });
    rectangle(crossings.flatten()).map(|it| it.x)
}
