//! The outpost's pictures.

use palmlight::{Color, Result, Texture, Vec2};

fn hash(x: i32, y: i32) -> f32 {
    fastrand::Rng::with_seed((x as u64) << 32 ^ y as u32 as u64).f32()
}

/// Value noise from 0 to 1, which repeats after so many cells.
pub fn noise(at: Vec2, period: i32) -> f32 {
    let (cell, part) = (at.floor().as_ivec2(), at.fract_gl());
    let part = part * part * (3.0 - 2.0 * part);
    let corner =
        |x, y| hash(i32::rem_euclid(cell.x + x, period), i32::rem_euclid(cell.y + y, period));
    let row = |y| corner(0, y) + (corner(1, y) - corner(0, y)) * part.x;
    row(0) + (row(1) - row(0)) * part.y
}

fn picture(side: u32, color: impl Fn(Vec2) -> Color) -> Result<Texture> {
    Texture::from_fn(side, side, |x, y| color((Vec2::new(x as f32, y as f32) + 0.5) / side as f32))
}

/// From the edge of each of so many tiles, as a share of the picture.
fn inset(at: Vec2, tiles: Vec2) -> Vec2 {
    (0.5 - ((at * tiles).fract() - 0.5).abs()) / tiles
}

pub fn panels() -> Result<Texture> {
    picture(256, |at| {
        let (edge, tile) = (inset(at, Vec2::new(2.0, 3.0)), (at * Vec2::new(2.0, 3.0)).as_ivec2());
        let is_rivet = edge.distance(Vec2::splat(0.028)) < 0.007;
        let shade = 0.95 + 0.05 * hash(tile.x, tile.y);
        Color::gray(if edge.min_element() < 0.004 || is_rivet { 0.72 } else { shade })
    })
}

pub fn deck() -> Result<Texture> {
    picture(256, |at| {
        let (edge, tile) = (inset(at, Vec2::splat(2.0)).min_element(), (at * 2.0).as_ivec2());
        let is_tread = edge > 0.04 && inset(at, Vec2::splat(32.0)).min_element() > 0.008;
        let shade = 0.86 + 0.1 * hash(tile.x, tile.y + 7) + 0.05 * f32::from(is_tread);
        Color::gray(if edge < 0.005 { 0.55 } else { shade })
    })
}

pub fn hazard() -> Result<Texture> {
    picture(64, |at| {
        Color::hex(if (at.element_sum() * 6.0).fract() < 0.5 { 0xf0b428 } else { 0x30302e })
    })
}

pub fn sand() -> Result<Texture> {
    picture(128, |at| {
        let ripples = ((at.y * 9.0 + noise(at * 4.0, 4) * 1.5) * std::f32::consts::TAU).sin();
        Color::gray(
            0.84 + 0.025 * ripples + 0.08 * noise(at * 8.0, 8) + 0.05 * noise(at * 64.0, 64),
        )
    })
}

pub fn solar_cells() -> Result<Texture> {
    picture(64, |at| {
        Color::hex(if inset(at, Vec2::splat(8.0)).min_element() < 0.01 {
            0x9aa6c0
        } else {
            0x1c2c5c
        })
    })
}

/// A graph over lines of readings.
pub fn screen() -> Result<Texture> {
    picture(128, |at| {
        let graph = 0.12 + 0.36 * noise(Vec2::new(at.x * 12.0, 0.5), 12);
        let (row, word) = ((at.y * 14.0) as i32, (at.x * 18.0) as i32);
        let is_text = at.y > 0.58 && (at.y * 14.0).fract() < 0.45 && hash(word, row) > 0.35;
        Color::hex(match () {
            () if inset(at, Vec2::ONE).min_element() < 0.05 => 0x061a26,
            () if (at.y - graph).abs() < 0.012 => 0xffd070,
            () if is_text => 0x70e8ff,
            () if at.y > graph && at.y < 0.52 => 0x146080,
            () => 0x082838,
        })
    })
}

/// A cut-out of a leafy stem.
pub fn plant() -> Result<Texture> {
    picture(128, |at| {
        let (across, up) = ((at.x - 0.5).abs(), 1.0 - at.y);
        let leaf = (0..5).find_map(|n| {
            let (length, lean) = (0.5 - 0.04 * n as f32, 1.15 - 0.24 * n as f32);
            let on = Vec2::from_angle(lean).rotate(Vec2::new(across, up - 0.06 - 0.14 * n as f32));
            let along = on.y / length;
            (on.x.abs() < 0.3 * along * (1.0 - along)).then_some(along)
        });
        let green = Color::hex(0x3f8c38).lerp(Color::hex(0xa8e070), leaf.unwrap_or(0.0));
        green.with_alpha(f32::from(leaf.is_some() || across < 0.012 && up < 0.7))
    })
}
