//! Model files, as `palmlight view` shows them.

use super::support::{BACKENDS, built, mean_difference, run_headless};
use image::RgbImage;

/// Through its first camera, on each back end.
fn pictures(file: &str) -> impl Iterator<Item = RgbImage> {
    BACKENDS.iter().map(move |&backend| {
        let mut view = built("palmlight");
        view.args(["view", &format!("tests/data/{file}"), "--camera", "0", "--size", "400x300"]);
        run_headless(&mut view, backend).picture
    })
}

fn is_red(picture: &RgbImage, at: (u32, u32)) -> bool {
    matches!(picture[at].0, [200..=255, 0..70, 0..70])
}

#[test]
#[ignore = "needs Mesa"]
fn a_listed_child_specular_glossiness_and_emissive_strength_have_their_colours() {
    for (file, expected) in [
        ("child_as_root", [255, 0, 0]),
        ("specgloss_required", [237, 0, 0]),
        ("emissive_strength", [255, 188, 89]),
    ] {
        for picture in pictures(&format!("cases/{file}.gltf")) {
            let found = picture[(200, 150)].0;
            assert!((0..3).all(|n| found[n].abs_diff(expected[n]) <= 2), "{file}: {found:?}");
        }
    }
}

#[test]
#[ignore = "needs Mesa"]
fn glass_shows_what_is_behind_it_and_can_itself_be_seen() {
    for picture in pictures("cases/glass.gltf") {
        assert!(is_red(&picture, (200, 150)) && picture[(200, 150)] != picture[(120, 150)]);
    }
}

#[test]
#[ignore = "needs Mesa"]
fn each_instance_is_drawn_and_the_mesh_itself_is_not() {
    for picture in pictures("cases/instancing.gltf") {
        let places = [(50, 150), (150, 50), (350, 150), (200, 150)];
        assert_eq!(places.map(|at| is_red(&picture, at)), [true, true, true, false]);
    }
}

#[test]
#[ignore = "needs Mesa"]
fn occlusion_darkens_by_the_second_uvs() {
    for picture in pictures("cases/lightmap.gltf") {
        let [left, right] = [150, 250].map(|x| picture[(x, 150)][0]);
        assert!(left < right - right / 4, "{left} beside {right}");
    }
}

#[test]
#[ignore = "needs Mesa"]
#[cfg(all(feature = "meshopt", feature = "draco", feature = "webp"))]
fn a_compressed_model_looks_like_its_original() {
    let originals = Vec::from_iter(pictures("seeds/fruit.glb"));
    assert_ne!(originals[0][(200, 150)], originals[0][(0, 0)]);
    for name in ["meshopt", "meshopt-khr", "draco", "draco-sequential", "webp"] {
        for (picture, original) in pictures(&format!("seeds/fruit-{name}.glb")).zip(&originals) {
            let difference = mean_difference(&picture, original);
            assert!(difference < 0.5, "{name}: {difference}");
        }
    }
}

#[test]
#[ignore = "needs Mesa"]
fn a_blended_meshs_solid_face_hides_its_far_one() {
    pictures("cases/blend_solid.gltf").for_each(|picture| assert!(is_red(&picture, (200, 150))));
}

#[test]
#[ignore = "needs Mesa"]
fn water_does_not_cover_what_stands_above_it() {
    for picture in pictures("cases/water_order.gltf") {
        let found = picture[(200, 250)].0;
        assert!((0..3).all(|n| found[n].abs_diff([207, 3, 44][n]) <= 2), "{found:?}");
    }
}

#[test]
#[ignore = "needs Mesa"]
fn a_fence_keeps_its_coverage_at_any_size() {
    for picture in pictures("cases/fence.gltf") {
        for (left, side) in [(50, 128), (250, 30), (300, 15)] {
            let pixels =
                (0..side * side).map(|n| picture[(left + n % side, 150 - side / 2 + n / side)]);
            let share = pixels.filter(|pixel| pixel[1] > 150).count() as f32 / (side * side) as f32;
            assert!((0.15..0.4).contains(&share), "{share} of {side} pixels");
        }
    }
}

#[test]
#[ignore = "needs Mesa"]
fn pixel_art_of_24_texels_has_even_stripes() {
    for picture in pictures("cases/pixel_art_repeat.gltf") {
        let row = Vec::from_iter((56..344).map(|x| is_red(&picture, (x, 150))));
        let widths = Vec::from_iter(row.chunk_by(|a, b| a == b).map(<[_]>::len));
        assert!(widths.len() == 24 && widths.iter().all(|it| it.abs_diff(12) <= 1), "{widths:?}");
    }
}
