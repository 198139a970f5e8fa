//! Sprites, and atlases to cut them from.

use super::Place;
use super::quads::{Quads, UvRect, corners};
use crate::{Color, Error, Filter, Result, Texture, UVec2, Vec2};

/// In pixels. Farther out, an `f32` no longer holds a corner to the pixel.
const FARTHEST: f32 = 1e7;

/// A texture, or a part of one, to show on an [`Overlay`](super::Overlay). Cloning one is cheap.
///
/// ```
/// # use palmlight::{motion::*, outdoors::*, overlay::*, *};
/// # fn turn(frame: &mut Frame, scene: &mut Scene, camera: NodeId, ground: NodeId) -> Result<()> {
/// # let mut overlay = Overlay::new();
/// let heart = Sprite::new(&Texture::load("assets/heart.png")?).with_size(Vec2::splat(16.0));
/// // In each frame:
/// overlay.sprite(Anchor::TopLeft.offset(8.0, -8.0), &heart);
/// # Ok(())
/// # }
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Sprite {
    pub(super) texture: Texture,
    pub(super) params: SpriteParams,
}

/// All of a sprite but its texture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct SpriteParams {
    origin: UVec2,
    texels: UVec2,
    size: Option<Vec2>,
    tint: Color,
    rotation: f32,
    /// Its left and bottom borders, and its right and top ones.
    slices: Option<[UVec2; 2]>,
}

impl Sprite {
    /// The whole texture, at one unit for each of its pixels.
    pub fn new(texture: &Texture) -> Self {
        let (origin, texels) = (UVec2::ZERO, texture.size());
        let params = SpriteParams {
            origin,
            texels,
            size: None,
            tint: Color::WHITE,
            rotation: 0.0,
            slices: None,
        };
        Self { texture: texture.clone(), params }
    }

    /// Shows this rectangle of the texture's pixels, counted from its top left.
    #[must_use]
    pub fn with_region(mut self, x: u32, y: u32, width: u32, height: u32) -> Self {
        (self.params.origin, self.params.texels) = (UVec2::new(x, y), UVec2::new(width, height));
        self
    }

    /// Stretches it to this size in units. With no width or height it shows nothing.
    #[must_use]
    pub fn with_size(mut self, size: Vec2) -> Self {
        self.params.size = Some(size);
        self
    }

    /// Makes it a nine-slice panel: borders of these widths in pixels keep a unit for each pixel,
    /// whatever its size, and what lies between them is stretched.
    #[must_use]
    pub fn with_nine_slice(mut self, left: u32, top: u32, right: u32, bottom: u32) -> Self {
        self.params.slices = Some([UVec2::new(left, bottom), UVec2::new(right, top)]);
        self
    }

    /// Multiplies its colours and its opacity.
    #[must_use]
    pub fn with_tint(mut self, tint: Color) -> Self {
        self.params.tint = tint;
        self
    }

    /// Turns it counter-clockwise around the pivot of its [`Place`].
    #[must_use]
    pub fn with_rotation(mut self, radians: f32) -> Self {
        self.params.rotation = radians;
        self
    }
}

impl SpriteParams {
    pub fn lay_out(&self, place: Place, texture: &Texture, quads: &mut Quads) {
        let (screen, texels) = (quads.screen, self.texels.as_vec2());
        let size = (self.size.unwrap_or(texels) * screen.unit).round();
        let low = screen.corner(place, size);
        let (pivot, turn) = (
            low + size * place.pivot.share(),
            (self.rotation != 0.0).then(|| Vec2::from_angle(self.rotation)),
        );
        // From and to where in pixels, and from and to where in the region, all with +Y up.
        let mut add = |[from, to]: [Vec2; 2], [first, last]: [Vec2; 2]| {
            let pixels = corners(low + from, low + to)
                .map(|pixel| turn.map_or(pixel, |turn| pivot + turn.rotate(pixel - pivot)));
            let is_near = pixels.iter().all(|pixel| pixel.abs().cmplt(Vec2::splat(FARTHEST)).all());
            let (size, span) = (to - from, last - first);
            if !is_near || size.min(span).min_element() <= 0.0 {
                return;
            }
            // Linear magnification would bleed in texels from outside the region. The inset puts the
            // outermost pixels' centres on the outermost texels' centres.
            let inset = match texture.sampler().filter {
                Filter::Linear => (size - span).max(Vec2::ZERO) / (size - 1.0).max(Vec2::ONE) / 2.0,
                Filter::Nearest => Vec2::ZERO,
            };
            let (origin, whole) = (self.origin.as_vec2(), texture.size().as_vec2());
            let patch = UvRect {
                top_left: (origin + Vec2::new(first.x, texels.y - last.y) + inset) / whole,
                bottom_right: (origin + Vec2::new(last.x, texels.y - first.y) - inset) / whole,
            };
            quads.add(pixels, patch, self.tint);
        };
        let Some([near, far]) = self.slices.map(|it| it.map(|border| border.as_vec2())) else {
            return add([Vec2::ZERO, size], [Vec2::ZERO, texels]);
        };
        // Borders shrink alike where they would overlap, and leave a texel to stretch.
        let within = |room: Vec2, scale: Vec2| {
            let scale = (room.max(Vec2::ZERO) / (near + far).max(Vec2::ONE)).min(scale);
            [(near * scale).round(), (far * scale).floor()]
        };
        let [[first, last], [from, to]] =
            [within(texels - 1.0, Vec2::ONE), within(size, Vec2::splat(screen.unit))];
        let edges =
            [[Vec2::ZERO, from, size - to, size], [Vec2::ZERO, first, texels - last, texels]];
        for (x, y) in (0..3).flat_map(|y| (0..3).map(move |x| (x, y))) {
            let [pixels, region] =
                edges.map(|edge| [0, 1].map(|n| Vec2::new(edge[x + n].x, edge[y + n].y)));
            add(pixels, region);
        }
    }
}

/// A texture that holds a grid of sprites, which can then share a draw call.
#[derive(Clone, Debug, PartialEq)]
pub struct Atlas {
    texture: Texture,
    grid: UVec2,
}

impl Atlas {
    /// Fails unless the texture divides into that many columns and rows of whole pixels.
    pub fn grid(texture: &Texture, columns: u32, rows: u32) -> Result<Self> {
        let UVec2 { x: width, y: height } = texture.size();
        if !width.is_multiple_of(columns) || !height.is_multiple_of(rows) {
            let cause = format!(
                "a {width}x{height} texture does not divide into {columns} columns and {rows} rows"
            );
            return Err(Error::argument(cause, "give each cell a whole number of pixels"));
        }
        Ok(Self { texture: texture.clone(), grid: UVec2::new(columns, rows) })
    }

    /// A cell, counted from 0 along the rows from the top left. Past the last, the count starts
    /// again, which loops an animation.
    pub fn sprite(&self, index: usize) -> Sprite {
        let index = (index % self.grid.element_product() as usize) as u32;
        let size = self.texture.size() / self.grid;
        let at = UVec2::new(index % self.grid.x, index / self.grid.x) * size;
        Sprite::new(&self.texture).with_region(at.x, at.y, size.x, size.y)
    }
}
