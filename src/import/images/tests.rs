//! The pixels that each format gives.

use super::*;
use image::{DynamicImage, ImageFormat, Rgba, metadata::Orientation};

fn read(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/data/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn decoded(bytes: &[u8]) -> Result<RgbaImage> {
    Ok(RgbaImage::clone(&*Texture::from_bytes(bytes)?.pixels()?))
}

fn gradient() -> DynamicImage {
    RgbaImage::from_fn(24, 16, |x, y| Rgba([x as u8 * 10, y as u8 * 16, 99, 255 - x as u8])).into()
}

fn encoded(image: &DynamicImage, format: ImageFormat) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    image.write_to(&mut file, format).unwrap();
    file.into_inner()
}

#[test]
fn every_layout_of_pixels_becomes_rgba_with_the_top_row_first() {
    let all = gradient();
    let shallow: [DynamicImage; 4] =
        [all.to_luma8().into(), all.to_luma_alpha8().into(), all.to_rgb8().into(), all.clone()];
    let deep: [DynamicImage; 2] = [all.to_luma16().into(), all.to_rgba16().into()];
    for image in shallow.iter().chain(&deep) {
        assert_eq!(decoded(&encoded(image, ImageFormat::Png)).unwrap(), image.to_rgba8());
    }
    for (image, format) in [ImageFormat::Bmp, ImageFormat::Tga].map(|it| (&all, it)) {
        assert_eq!(decoded(&encoded(image, format)).unwrap(), image.to_rgba8());
    }
}

#[test]
fn an_image_cut_anywhere_is_refused_or_still_whole() {
    let opaque = gradient().to_rgb8().into();
    let formats = [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::Bmp, ImageFormat::Tga];
    let mut files = Vec::from(formats.map(|format| encoded(&opaque, format)));
    files.push(read("seeds/progressive.jpg"));
    if cfg!(feature = "webp") {
        files.extend(["seeds/lossy.webp", "seeds/lossless.webp"].map(read));
    }
    for (number, file) in files.iter().enumerate() {
        let whole = decoded(file).unwrap();
        for end in 0..file.len() {
            assert!(decoded(&file[..end]).ok().is_none_or(|it| it == whole), "{number} at {end}");
            if file.starts_with(&[0xff, 0xd8]) {
                let padded = [&file[..end], &vec![0; file.len() - end]].concat();
                let is_sound = decoded(&padded).ok().is_none_or(|it| it == whole);
                assert!(is_sound, "{number} padded from {end}");
            }
        }
    }
}

#[test]
fn a_jpeg_loads_without_its_last_marker_and_a_cut_or_rare_one_says_why_not() {
    let file = encoded(&gradient().to_rgb8().into(), ImageFormat::Jpeg);
    assert_eq!(decoded(&file[..file.len() - 2]).unwrap(), decoded(&file).unwrap());
    assert!(decoded(&read("cases/cut.jpg")).unwrap_err().reason().contains("truncated"));
    assert_eq!(decoded(&read("seeds/arithmetic.jpg")).unwrap_err().kind(), ErrorKind::Unsupported);
}

#[test]
fn a_photo_is_turned_upright_unless_it_is_a_models() {
    let mut file = read("cases/exif6.jpg");
    let upright = decoded(&file).unwrap();
    assert_eq!(upright.dimensions(), (48, 32));
    assert!(matches!(upright[(4, 4)].0, [200..=255, 0..60, 0..60, 255]), "{:?}", upright[(4, 4)]);
    let stored = rgba(&file, &mut Budget::new(None)).unwrap();
    assert_eq!(stored.dimensions(), (32, 48));

    let is_tag = |tag: &[u8]| matches!(tag, [1, 0x12, 0, 3] | [0x12, 1, 3, 0]);
    let tag = file.windows(4).position(is_tag).unwrap();
    let value = tag + 8 + usize::from(file[tag] == 1);
    for orientation in 1..=8 {
        file[value] = orientation;
        let mut expected = DynamicImage::from(stored.clone());
        expected.apply_orientation(Orientation::from_exif(orientation).unwrap());
        assert_eq!(decoded(&file).unwrap(), expected.into_rgba8(), "{orientation}");
    }
}
