//! How cooked files look, and what they take.

use super::support::{BACKENDS, Run, built, mean_difference, run_headless};
use super::*;
use image::{DynamicImage, RgbImage};
use palmlight::*;
use std::process::Command;

const WITHOUT_ETC1: &str = "-GL_OES_compressed_ETC1_RGB8_texture";

fn view(model: &Path, backend: Backend, extensions: &str) -> Run {
    let mut view = built("palmlight");
    view.arg("view").arg(model).args(["--size", "320x240", "--shadows"]);
    run_headless(view.env("MESA_EXTENSION_OVERRIDE", extensions), backend)
}

#[test]
#[ignore = "needs Mesa"]
fn a_photograph_takes_a_fraction_of_the_memory_and_looks_alike_with_or_without_etc1() {
    let folder = tempfile::tempdir().unwrap();
    write_square(folder.path(), "wall", &photo(256, |_, _| 255), "");
    write_square(
        folder.path(),
        "fence",
        &photo(256, |x, y| if x % 64 < 40 || y < 30 { 255 } else { 0 }),
        "map_d fence.png",
    );
    for (name, times_less) in [("wall", 5.0), ("fence", 2.5)] {
        let [source, cooked] =
            ["obj", "cooked.obj"].map(|it| folder.path().join(format!("{name}.{it}")));
        fs::write(&cooked, Cooker::new().model(&source).unwrap().bytes()).unwrap();
        for &backend in BACKENDS {
            let [before, after, decoded] = [(&source, ""), (&cooked, ""), (&cooked, WITHOUT_ETC1)]
                .map(|it| view(it.0, backend, it.1));
            assert!(mean_difference(&before.picture, &after.picture) <= 2.0, "{name} on {backend}");
            assert!(
                mean_difference(&decoded.picture, &after.picture) <= 0.2,
                "{name} on {backend}"
            );
            let bytes = |extensions| {
                let mut view = built("palmlight");
                let run = run_headless(
                    view.arg("view").arg(&cooked).env("MESA_EXTENSION_OVERRIDE", extensions),
                    backend,
                );
                run.stats["gpu_bytes"].as_f64().unwrap()
            };
            assert!(
                bytes(WITHOUT_ETC1) > 256.0 * 256.0 * 4.0
                    && bytes("") * times_less < bytes(WITHOUT_ETC1)
            );
        }
    }
}

/// Texel for pixel, as the driver decodes it or as Palmlight does.
fn shown(file: &[u8], backend: Backend, is_decoded: bool) -> RgbImage {
    let texture =
        Texture::from_bytes(file).unwrap().with_filter(Filter::Nearest).with_mipmaps(Mipmaps::Off);
    let (size, shot) = (texture.size(), tempfile::NamedTempFile::with_suffix(".png").unwrap());
    let config = Config::new("").with_display(DisplayKind::Headless).with_backend(backend);
    let (mut app, mut scene) = (App::open(config.with_size(size.x, size.y)).unwrap(), Scene::new());
    if is_decoded {
        texture.update(0, 0, 1, 1, &[0, 0, 0, 255]).unwrap();
    }
    scene.add_mesh(&Mesh::quad(Vec2::ONE), &Material::unlit(Color::WHITE).with_texture(&texture));
    let camera = scene.add_camera(Camera::orthographic(1.0, -1.0, 1.0)).id();
    let mut frame = app.next_frame().unwrap().unwrap();
    frame.draw(&mut scene, camera).unwrap();
    frame.save_screenshot(&shot).unwrap();
    image::open(&shot).unwrap().into_rgb8()
}

fn psnr(a: &RgbImage, b: &RgbImage) -> f64 {
    let squares = a.iter().zip(b.iter()).map(|(a, b)| f64::from(a.abs_diff(*b)).powi(2));
    10.0 * (255.0 * 255.0 * a.len() as f64 / squares.sum::<f64>()).log10()
}

fn assert_as_good_as_etc1tool(source: DynamicImage) {
    let (folder, source) = (tempfile::tempdir().unwrap(), source.into_rgb8());
    source.save(folder.path().join("a.png")).unwrap();
    for line in ["a.png --encode -o a.pkm", "a.pkm --decode -o b.png"] {
        assert!(
            Command::new("etc1tool")
                .args(line.split(' '))
                .current_dir(&folder)
                .status()
                .unwrap()
                .success()
        );
    }
    let theirs = psnr(&source, &image::open(folder.path().join("b.png")).unwrap().into_rgb8());
    let cooked = Cooker::new().texture(folder.path().join("a.png")).unwrap();
    assert!(cooked.memory_after() * 5 < cooked.memory_before());
    for &backend in BACKENDS {
        let [by_mesa, by_us] = [false, true].map(|it| shown(cooked.bytes(), backend, it));
        assert!(by_mesa.pixels().skip(1).eq(by_us.pixels().skip(1)));
        let ours = psnr(&source, &by_mesa);
        println!("{ours:.2} dB, and etc1tool has {theirs:.2}");
        assert!(ours >= theirs - 1.0);
    }
}

#[test]
#[ignore = "needs Mesa and etc1tool"]
fn mesa_decodes_our_etc1_as_we_do_and_it_is_as_good_as_etc1tools() {
    assert_as_good_as_etc1tool(photo(128, |_, _| 255).into());
}

#[test]
#[ignore = "needs Mesa, etc1tool and PALMLIGHT_REFERENCE"]
fn reference_photograph_is_as_good_as_by_etc1tool() {
    assert_as_good_as_etc1tool(
        image::open(reference("models/obj/spider/drkwood2.jpg")).unwrap().crop_imm(0, 0, 256, 256),
    );
}

#[test]
#[ignore = "needs PALMLIGHT_REFERENCE"]
fn reference_kit_holds_one_copy_of_its_texture_cooked_or_not() {
    let (cooker, paths) = (Cooker::new(), models_in(reference("kit")));
    for is_cooked in [false, true] {
        let load = |path| {
            if is_cooked {
                Model::from_bytes(cooker.model(path)?.bytes())
            } else {
                Model::load(path)
            }
        };
        let models = Vec::from_iter(paths.iter().map(|it| load(it).unwrap()));
        let layers =
            models.iter().flat_map(Model::materials).filter_map(|it| it.1.layer(LayerSlot::First));
        let one =
            Vec::from_iter(layers.map(|it| {
                it.texture().clone().with_filter(Filter::Linear).with_mipmaps(Mipmaps::Off)
            }));
        assert!(one.len() > 10 && one.iter().all(|it| *it == one[0]));
    }
}
