//! Cooked textures and shared images, through both back ends on the mock GL.

use super::etc1::encode;
use crate::graphics::etc1::CompressedLevel;
use crate::render::mock::Driver;
use crate::render::tests::{Rig, on_every_gl};
use crate::*;
use image::{Rgba, RgbaImage};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use tempfile::TempDir;

const ETC1: u32 = 0x8D64;

/// Waves of colour under grain. No two seeds give the same image.
fn photo(side: u32, seed: u64, alpha: fn(u32) -> u8) -> RgbaImage {
    let mut random = fastrand::Rng::with_seed(seed);
    RgbaImage::from_fn(side, side, |x, y| {
        let grain = random.u8(..24);
        let [r, g, b] = [x + y, 2 * x, 3 * y]
            .map(|at| (115.0 + 100.0 * (at as f32 / 40.0).sin()) as u8 + grain);
        Rgba([r, g, b, alpha(x)])
    })
}

/// A textured triangle, as an OBJ file.
fn write_model(folder: &Path, name: &str, image: &RgbaImage) -> PathBuf {
    image.save(folder.join(format!("{name}.png"))).unwrap();
    std::fs::write(
        folder.join(format!("{name}.mtl")),
        format!("newmtl a\nKd 1 1 1\nmap_Kd {name}.png"),
    )
    .unwrap();
    let text =
        format!("mtllib {name}.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl a\nf 1/1 2/1 3/1");
    std::fs::write(folder.join(format!("{name}.obj")), text).unwrap();
    folder.join(format!("{name}.obj"))
}

fn cooked_texture(image: &RgbaImage) -> Vec<u8> {
    let folder = TempDir::new().unwrap();
    image.save(folder.path().join("a.png")).unwrap();
    Cooker::new().texture(folder.path().join("a.png")).unwrap().bytes().into()
}

fn formats(rig: &mut Rig) -> Vec<u32> {
    rig.draws().pop().unwrap().textures.iter().map(|it| it.levels[0].format).collect()
}

#[test]
fn an_independent_decoder_reads_our_blocks_and_any_others_as_we_do() {
    let (image, mut random) = (photo(32, 0, |_| 255), fastrand::Rng::with_seed(0));
    // In differential mode, a sum that leaves its five bits is not ETC1.
    let any = (0..64).flat_map(|_| (random.u64(..) & !(1 << 33)).to_be_bytes());
    for blocks in [encode(&image, false), any.collect()] {
        let ours =
            CompressedLevel { size: UVec2::splat(32), blocks: &blocks, alpha: &[] }.decoded();
        let mut theirs = [0; 32 * 32];
        texture2ddecoder::decode_etc1(&blocks, 32, 32, &mut theirs).unwrap();
        assert!(
            ours.pixels()
                .zip(theirs)
                .all(|(&Rgba([r, g, b, a]), bgra)| [b, g, r, a] == bgra.to_le_bytes())
        );
    }
}

#[test]
fn palettes_and_pixel_art_are_left_exact_and_a_photograph_is_not() {
    let mut random = fastrand::Rng::with_seed(0);
    let inks = [(); 16].map(|()| Rgba([random.u8(..), random.u8(..), random.u8(..), 255]));
    let ramps = RgbaImage::from_fn(128, 128, |x, y| {
        Rgba([inks[x as usize / 8][0], 40 + y as u8, 200 - y as u8, 255])
    });
    let sprites = RgbaImage::from_fn(100, 90, |_, _| inks[random.usize(..16)]);
    let tiles = RgbaImage::from_fn(96, 96, |_, _| Rgba([90 + random.u8(..8) * 4, 120, 60, 255]));
    for image in [ramps, sprites, tiles, photo(32, 0, |_| 255)] {
        assert!(**Texture::from_bytes(&cooked_texture(&image)).unwrap().pixels().unwrap() == image);
    }
    let texture = Texture::from_bytes(&cooked_texture(&photo(100, 0, |_| 255))).unwrap();
    assert!(texture.image().is_compressed() && texture.size() == UVec2::splat(100));
}

#[test]
fn etc1_goes_up_as_it_is_with_alpha_beside_it_or_else_is_decoded() {
    static FILE: LazyLock<Vec<u8>> =
        LazyLock::new(|| cooked_texture(&photo(128, 1, |x| x as u8 * 2)));
    const ALPHA: u32 = 0x1906;
    const RGBA: u32 = 0x1908;
    on_every_gl(|rig| {
        let texture = Texture::from_bytes(&FILE).unwrap();
        let (paint, cube) = (
            Material::unlit(Color::WHITE).with_texture(&texture),
            rig.add_cube(&Material::lit(Color::RED)).id(),
        );
        let (glass, has_etc1) =
            (paint.clone().with_alpha_mode(AlphaMode::Blend), rig.driver == Driver::Typical);
        let decal = paint
            .clone()
            .with_layer(LayerSlot::First, Layer::new(&texture).with_combine(Combine::Decal));
        for (material, expected) in
            [(paint, &[ETC1][..]), (decal, &[RGBA]), (glass, &[ALPHA, ETC1])]
        {
            *rig.scene.node_mut(cube).material_mut().unwrap() = material;
            assert_eq!(formats(rig), if has_etc1 { expected } else { &[RGBA] });
        }
        if has_etc1 {
            let alpha = rig.draws().pop().unwrap().textures[0].levels[0].bytes.clone();
            assert!(
                alpha
                    .iter()
                    .zip((0..=254).step_by(2).cycle())
                    .all(|(&found, wanted)| found == wanted)
            );
        }
        texture.update(0, 0, 1, 1, &[0; 4]).unwrap();
        assert_eq!(formats(rig), [RGBA]);
    });
}

#[test]
fn models_share_an_image_and_a_draw_and_let_the_pixels_go_yet_recover_a_lost_context() {
    on_every_gl(|rig| {
        let (folder, image) = (TempDir::new().unwrap(), photo(200, 2, |_| 255));
        let before = ledger::total();
        for name in ["a", "b", "c"] {
            rig.scene.add_model(&Model::load(write_model(folder.path(), name, &image)).unwrap());
        }
        assert!((200 * 200 * 4..2 * 256 * 256 * 4).contains(&(ledger::total() - before)));
        let first = rig.draws();
        assert_eq!(first.len(), 1);
        assert!(ledger::total() - before < 4096);
        drop(folder);
        rig.lose_context();
        assert_eq!(rig.draws()[0].textures[0].levels, first[0].textures[0].levels);
    });
}

#[test]
fn painting_on_one_models_texture_never_shows_on_another() {
    let (folder, image) = (TempDir::new().unwrap(), photo(16, 7, |_| 255));
    let [a, b] = ["a", "b"].map(|name| {
        let model = Model::load(write_model(folder.path(), name, &image)).unwrap();
        let (_, material) = model.materials().next().unwrap();
        material.layer(crate::LayerSlot::First).unwrap().texture().clone()
    });
    assert!(a.update(0, 0, 1, 1, &[1, 2, 3, 4]).unwrap_err().remedy().contains("copy"));
    let own = a.copy().unwrap();
    own.update(0, 0, 1, 1, &[1, 2, 3, 4]).unwrap();
    assert_eq!(**b.pixels().unwrap(), image);
    assert_eq!(
        (own.pixels().unwrap()[(0, 0)].0, own.pixels().unwrap()[(5, 5)]),
        ([1, 2, 3, 4], image[(5, 5)])
    );
}

#[test]
fn levels_that_are_made_while_loading_equal_those_made_at_a_draw() {
    on_every_gl(|rig| {
        let (folder, image) = (TempDir::new().unwrap(), photo(50, 3, |x| x as u8 * 5));
        image.save(folder.path().join("a.png")).unwrap();
        let loaded = Texture::load(folder.path().join("a.png")).unwrap();
        assert!(loaded.image().has_chains());
        let [ahead, late] =
            [loaded, Texture::from_rgba(50, 50, image.into_raw()).unwrap()].map(|texture| {
                let cube = rig.add_cube(&Material::unlit(Color::WHITE).with_texture(&texture)).id();
                let levels = rig.draws()[0].textures[0].levels.clone();
                rig.scene.remove(cube);
                levels
            });
        assert!(ahead == late && ahead.len() == 7);
    });
}

#[test]
fn a_cooked_texture_is_let_go_and_a_file_that_is_written_over_is_an_error() {
    let (folder, file) = (TempDir::new().unwrap(), cooked_texture(&photo(256, 4, |_| 255)));
    on_every_gl(|rig| {
        let path = folder.path().join("a.png");
        std::fs::write(&path, &file).unwrap();
        let texture = Texture::load(&path).unwrap();
        rig.add_cube(&Material::unlit(Color::WHITE).with_texture(&texture));
        let first = rig.draws();
        assert!(!texture.image().is_held());
        rig.lose_context();
        assert_eq!(rig.draws()[0].textures[0].levels, first[0].textures[0].levels);
        std::fs::write(&path, vec![1; file.len()]).unwrap();
        let error = texture.update(0, 0, 1, 1, &[0; 4]).unwrap_err();
        assert!(
            error.reason().contains("a.png") && error.reason().contains("written over"),
            "{error}"
        );
    });
}
