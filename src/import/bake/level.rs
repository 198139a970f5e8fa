//! What is baked: triangles in the world, their materials, and the lights.

use crate::graphics::{Pixels, Shading, light_of};
use crate::import::too_large;
use crate::{
    AlphaMode, Bounds, Combine, Error, ErrorKind, Layer, Material, Mesh, Result, Sides, UvSource,
    Wrap,
};
use glam::{Affine3, Vec2, Vec3, Vec4};
use std::array;
use std::ops::{Add, Mul};
use std::sync::{Arc, LazyLock};

pub(in crate::import) const MAX_TRIANGLES: usize = 2_000_000;
/// Past this, the square of an area is no longer a float.
const FARTHEST: f32 = 1e7;

static LINEAR: LazyLock<[f32; 256]> =
    LazyLock::new(|| array::from_fn(|it| light_of(it as f32 / 255.0)));

/// What a file gives.
#[derive(Default)]
pub(in crate::import) struct Contents {
    pub parts: Vec<Part>,
    pub lamps: Vec<Lamp>,
    pub suns: Vec<Sun>,
    pub sky: Option<Vec3>,
}

/// One node's copy of a mesh of triangles.
pub(in crate::import) struct Part {
    pub mesh: Mesh,
    pub world: Affine3,
    pub look: Arc<TracedMaterial>,
    /// Multiplies its texels along a metre.
    pub density: f32,
    /// The artist's lightmap UVs, for each corner.
    pub uvs: Option<Vec<Vec2>>,
}

pub(in crate::import) struct Lamp {
    pub name: String,
    pub position: Vec3,
    /// At a metre.
    pub color: Vec3,
    pub range: f32,
    pub radius: Option<f32>,
    /// Its axis, and the cosines of its outer and inner angles.
    pub cone: Option<(Vec3, [f32; 2])>,
}

pub(in crate::import) struct Sun {
    pub towards: Vec3,
    pub color: Vec3,
    /// The tangent of half its width.
    pub spread: f32,
}

/// A material, as the tracer samples it.
pub(in crate::import) struct TracedMaterial {
    pub material: Material,
    color: Vec4,
    emissive: Vec3,
    strength: f32,
    layers: Vec<(Layer, Arc<Pixels>)>,
}

pub(super) struct Triangle {
    pub corners: [Vec3; 3],
    /// Of its front. It is zero if it has no area.
    pub normal: Vec3,
    pub normals: [Vec3; 3],
    pub area: f32,
    pub part: u32,
    /// In its mesh.
    pub number: u32,
    pub is_opaque: bool,
    /// Whether its back is drawn. One that is not is the inside of a solid.
    pub has_back: bool,
}

/// One side of a triangle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Face(u32);

pub(super) struct Level {
    pub parts: Vec<Part>,
    pub triangles: Vec<Triangle>,
    pub lamps: Vec<Lamp>,
    /// The brightest comes first.
    pub suns: Vec<Sun>,
    pub sky: Vec3,
    pub bounds: Bounds,
    /// A metre, or less in a level that is only a few across.
    pub unit: f32,
    least_gap: f32,
}

/// `weights` are those of the second and the third.
pub(super) fn mix<T: Copy + Add<Output = T> + Mul<f32, Output = T>>(
    [a, b, c]: [T; 3],
    weights: Vec2,
) -> T {
    a * (1.0 - weights.x - weights.y) + b * weights.x + c * weights.y
}

impl Face {
    pub fn new(triangle: usize, is_back: bool) -> Self {
        Self(triangle as u32 * 2 + u32::from(is_back))
    }

    pub fn triangle(self) -> usize {
        self.0 as usize / 2
    }

    pub fn is_back(self) -> bool {
        self.0 % 2 == 1
    }

    /// Below twice the number of triangles.
    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub fn sign(self) -> f32 {
        if self.is_back() { -1.0 } else { 1.0 }
    }
}

impl TracedMaterial {
    /// `strength` multiplies its glow.
    pub fn new(material: &Material, strength: f32) -> Result<Self> {
        let (surface, strength) = (material.surface(), 1e6f32.min(strength.max(0.0)));
        let layers =
            surface.layers.iter().flatten().map(|it| Ok((it.clone(), it.texture.pixels()?)));
        let color = surface.color.clamped();
        Ok(Self {
            material: material.clone(),
            color: color.truncate().map(light_of).extend(color.w),
            emissive: surface.emissive.radiance().map(light_of),
            strength,
            layers: layers.collect::<Result<_>>()?,
        })
    }

    /// An unlit surface gets no lightmap, and glows in its own colour.
    pub fn is_lit(&self) -> bool {
        self.material.surface().shading == Shading::Lit
    }

    pub fn may_glow(&self) -> bool {
        !self.is_lit()
            || self.emissive != Vec3::ZERO
            || self.layers.iter().any(|it| it.0.combine == Combine::Add)
    }
}

impl Level {
    pub fn new(contents: Contents, warnings: &mut Vec<String>) -> Result<Self> {
        let Contents { parts, mut lamps, mut suns, sky } = contents;
        let triangles = Vec::from_iter(
            parts.iter().zip(0..).flat_map(|(part, number)| triangles(part, number)),
        );
        let corners = || triangles.iter().flat_map(|it| it.corners);
        if !corners()
            .chain(lamps.iter().map(|it| it.position))
            .all(|it| it.abs().cmplt(Vec3::splat(FARTHEST)).all())
        {
            return Err(too_large(format!(
                "a part of it is over {FARTHEST} metres from the origin"
            ))
            .with_remedy("move it, or scale it down"));
        }
        let solid =
            triangles.iter().filter(|it| it.area > 0.0 && parts[it.part as usize].look.is_lit());
        let bounds = Bounds::around(solid.flat_map(|it| it.corners)).ok_or_else(|| {
            let cause =
                "it has nothing to bake: no triangle that has an area is lit, shown and still";
            let remedy =
                "give it a mesh that is not animated, skinned, unlit or marked `bake: false`";
            Error::new(ErrorKind::InvalidData, cause, remedy)
        })?;
        lamps.retain(|it| it.color.max_element() > 0.0);
        suns.retain(|it| it.color.max_element() > 0.0);
        suns.sort_by(|a, b| b.color.element_sum().total_cmp(&a.color.element_sum()));
        let is_dark =
            lamps.is_empty() && suns.is_empty() && !parts.iter().any(|it| it.look.may_glow());
        if is_dark && sky.is_none() {
            warnings.push("it has no light, so a white sky lights it: Blender exports lights only with Punctual Lights ticked".into());
        }
        let sky = sky.unwrap_or(Vec3::splat(is_dark.into()));
        let unit = 1f32.min(bounds.size().max_element() / 4.0);
        let least_gap =
            1e-4 * unit + 1e-6 * bounds.min().abs().max(bounds.max().abs()).max_element();
        Ok(Self { parts, triangles, lamps, suns, sky, bounds, unit, least_gap })
    }

    /// How far off a surface a ray has to start, not to meet it by rounding.
    pub fn gap(&self) -> f32 {
        self.least_gap
    }

    pub fn part_of(&self, triangle: usize) -> &Part {
        &self.parts[self.triangles[triangle].part as usize]
    }

    pub fn is_shown(&self, face: Face) -> bool {
        !face.is_back() || self.triangles[face.triangle()].has_back
    }

    pub fn normal(&self, face: Face) -> Vec3 {
        self.triangles[face.triangle()].normal * face.sign()
    }

    pub fn point(&self, face: Face, weights: Vec2) -> Vec3 {
        mix(self.triangles[face.triangle()].corners, weights)
    }

    pub fn shading_normal(&self, face: Face, weights: Vec2) -> Vec3 {
        let own = &self.triangles[face.triangle()];
        let normal = mix(own.normals, weights).try_normalize();
        normal.filter(|it| it.dot(own.normal) > 0.1).unwrap_or(own.normal) * face.sign()
    }

    fn vertices(&self, triangle: usize) -> [usize; 3] {
        let (geometry, number) =
            (self.part_of(triangle).mesh.geometry(), self.triangles[triangle].number);
        [0, 1, 2].map(|corner| geometry.vertex_at(number as usize * 3 + corner))
    }

    fn texels(
        &self,
        triangle: usize,
        weights: Vec2,
        combine: Combine,
    ) -> impl Iterator<Item = Vec4> {
        let (part, vertices) = (self.part_of(triangle), self.vertices(triangle));
        let geometry = part.mesh.geometry();
        let layers = part.look.layers.iter().filter(move |it| it.0.combine == combine);
        layers.filter(|_| !geometry.uvs().is_empty()).map(move |(layer, pixels)| {
            let is_second =
                layer.uv_source == UvSource::Second && !geometry.second_uvs().is_empty();
            let uvs = if is_second { geometry.second_uvs() } else { geometry.uvs() };
            let uv = layer.transform.transform_point2(mix(vertices.map(|at| uvs[at]), weights));
            let [x, y] = [0, 1].map(|axis| {
                let share = match layer.texture.sampler().wrap[axis] {
                    Wrap::Repeat => uv[axis].rem_euclid(1.0),
                    Wrap::Mirror => 1.0 - (uv[axis].rem_euclid(2.0) - 1.0).abs(),
                    Wrap::Clamp => uv[axis],
                };
                let side = [pixels.width(), pixels.height()][axis];
                ((share * side as f32) as u32).min(side - 1)
            });
            let [r, g, b, a] = pixels[(x, y)].0;
            Vec3::from([r, g, b].map(|it| LINEAR[usize::from(it)])).extend(f32::from(a) / 255.0)
        })
    }

    /// In sRGB.
    fn vertex_color(&self, triangle: usize, weights: Vec2) -> Option<Vec4> {
        let colors = self.part_of(triangle).mesh.geometry().colors();
        (!colors.is_empty())
            .then(|| mix(self.vertices(triangle).map(|at| colors[at].clamped()), weights))
    }

    pub fn albedo(&self, triangle: usize, weights: Vec2) -> Vec3 {
        let own = self
            .vertex_color(triangle, weights)
            .map_or(Vec3::ONE, |it| it.truncate().map(light_of));
        let textures = self.texels(triangle, weights, Combine::Multiply).product::<Vec4>();
        own * (self.part_of(triangle).look.color * textures).truncate()
    }

    /// The share of light that it stops.
    pub fn opacity(&self, triangle: usize, weights: Vec2) -> f32 {
        if self.triangles[triangle].is_opaque {
            return 1.0;
        }
        let look = &self.part_of(triangle).look;
        let own = look.color.w * self.vertex_color(triangle, weights).map_or(1.0, |it| it.w);
        let alpha =
            self.texels(triangle, weights, Combine::Multiply).fold(own, |all, it| all * it.w);
        match look.material.alpha_mode() {
            AlphaMode::Cutout(cutoff) => f32::from(alpha >= cutoff),
            _ => alpha,
        }
    }

    pub fn glow(&self, triangle: usize, weights: Vec2) -> Vec3 {
        let look = &self.part_of(triangle).look;
        if !look.is_lit() {
            return self.albedo(triangle, weights);
        }
        (look.emissive + self.texels(triangle, weights, Combine::Add).sum::<Vec4>().truncate())
            * look.strength
    }
}

fn triangles(part: &Part, part_number: u32) -> impl Iterator<Item = Triangle> {
    let (geometry, material, axes) =
        (part.mesh.geometry(), &part.look.material, part.world.matrix3);
    let (handedness, to_normal) = (1f32.copysign(axes.determinant()), axes.inverse().transpose());
    (0..geometry.triangle_count()).map(move |number| {
        let vertices = [0, 1, 2].map(|corner| geometry.vertex_at(number * 3 + corner));
        let corners @ [a, b, c] =
            vertices.map(|at| part.world.transform_point3(geometry.positions()[at]));
        let cross = (b - a).cross(c - a) * handedness;
        let longest =
            [b - a, c - b, a - c].map(Vec3::length_squared).into_iter().fold(0.0, f32::max);
        // The normal of a sliver is rounding alone.
        let normal = cross.try_normalize().filter(|_| cross.length() > longest * 1e-6);
        let own = |at: usize| (to_normal * *geometry.normals().get(at)?).try_normalize();
        Triangle {
            corners,
            normal: normal.unwrap_or_default(),
            normals: vertices.map(|at| own(at).or(normal).unwrap_or_default()),
            area: normal.map_or(0.0, |_| cross.length() / 2.0),
            part: part_number,
            number: number as u32,
            is_opaque: material.alpha_mode() == AlphaMode::Opaque,
            has_back: material.sides() == Sides::Both,
        }
    })
}
