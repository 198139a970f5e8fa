//! The picture that stands for the game in a menu.

use crate::Failure;
use image::{DynamicImage, ImageFormat, Rgba, RgbaImage};
use std::path::Path;
use std::{error::Error, fs, io::Cursor};

/// The Pandora's menu searches backwards through the icon for the package's description.
const LARGEST: u32 = 256;

pub fn read(path: &Path) -> Result<Vec<u8>, Failure> {
    let read = || -> Result<_, Box<dyn Error>> {
        let bytes = if path.metadata()?.is_file() { fs::read(path)? } else { Vec::new() };
        let picture = image::load_from_memory_with_format(&bytes, ImageFormat::Png)?;
        let fits = picture.width().max(picture.height()) <= LARGEST;
        Ok(if fits { bytes } else { encode(&picture.thumbnail(LARGEST, LARGEST)) })
    };
    read().map_err(|error| {
        Failure::new(&format!("cannot read the icon {path:?}: {error}"), "give --icon a PNG file")
    })
}

/// A lit cube, in a colour that the name picks.
pub fn generate(name: &str) -> Vec<u8> {
    let seed = name.bytes().fold(0u64, |seed, byte| seed.rotate_left(7) ^ u64::from(byte));
    let mut random = fastrand::Rng::with_seed(seed);
    let mut color = [255, random.u8(90..), 70];
    random.shuffle(&mut color);
    let cube = RgbaImage::from_fn(64, 64, |x, y| {
        let (x, y) = (x as f32 - 31.5, y as f32 - 31.5);
        let slope = x.abs() * 0.577;
        if x.abs() > 26.0 || y.abs() + slope > 30.0 {
            return Rgba([0; 4]);
        }
        let light = match (y < -slope, x < 0.0) {
            (true, _) => 1.0,
            (false, true) => 0.75,
            (false, false) => 0.5,
        };
        let [red, green, blue] = color.map(|channel| (f32::from(channel) * light) as u8);
        Rgba([red, green, blue, 255])
    });
    encode(&cube.into())
}

fn encode(picture: &DynamicImage) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    picture.write_to(&mut bytes, ImageFormat::Png).expect("a PNG holds it, and memory takes it");
    bytes.into_inner()
}
