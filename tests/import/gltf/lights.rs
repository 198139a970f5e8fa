//! `KHR_lights_punctual`.

use super::*;
use palmlight::{Color, Light, Scene};

fn lights_of(lights: &Value) -> Vec<Light> {
    lights_from("", lights)
}

fn lights_from(generator: &str, lights: &Value) -> Vec<Light> {
    let mut file = File::new(&TRIANGLE);
    file.json["asset"]["generator"] = generator.into();
    let count = lights.as_array().unwrap().len();
    file.json["extensionsRequired"] = json!(["KHR_lights_punctual"]);
    file.json["extensions"] = json!({"KHR_lights_punctual": {"lights": lights}});
    file.json["nodes"] =
        (0..count).map(|n| json!({"extensions": {"KHR_lights_punctual": {"light": n}}})).collect();
    file.json["scenes"][0]["nodes"] = (0..count).collect();
    let mut scene = Scene::new();
    scene.add_model(&file.load().unwrap());
    scene.nodes().filter_map(|node| node.light()).collect()
}

/// Without its colour, which conversion rounds.
fn shape(light: &Light) -> Light {
    light.with_color(Color::WHITE)
}

#[test]
fn the_brightest_sun_is_white_and_a_lamp_reaches_as_far_as_it_matches_that() {
    let lights = lights_of(&json!([
        {"type": "directional", "intensity": 2000, "color": [1, 0, 0]},
        {"type": "directional", "intensity": 428},
        {"type": "point", "intensity": 18000},
        {"type": "spot", "intensity": 18000, "range": 10, "spot": {"outerConeAngle": 0.5}},
    ]));
    let (sun, down) = (Light::sun(Vec3::NEG_Z), Vec3::NEG_Z);
    let shapes: Vec<_> = lights.iter().map(shape).collect();
    assert_eq!(shapes, [sun, sun, Light::point(3.0), Light::spot(down, 0.5, 2.0)]);
    let (red, dim) = (lights[0].color(), lights[1].color());
    assert!(
        (red.r - 1.0).abs() < 1e-3 && red.g == 0.0 && (dim.g - 0.5).abs() < 1e-3,
        "{red:?} {dim:?}"
    );
}

#[test]
fn with_no_sun_blenders_watts_and_plain_factors_give_the_same_lamp() {
    for intensity in [16.0 * 683.0, 16.0] {
        let lights = lights_of(&json!([{"type": "point", "intensity": intensity}]));
        assert_eq!(shape(&lights[0]), Light::point(4.0));
    }
}

#[test]
fn a_lamp_of_blenders_reaches_by_its_watts_however_faint() {
    for (candela, reach) in [(683.0 / 4.0, 0.5), (683.0 * 4.0, 2.0)] {
        let lamp = json!([{"type": "point", "intensity": candela}]);
        assert_eq!(
            shape(&lights_from("Khronos glTF Blender I/O v4.2.57", &lamp)[0]),
            Light::point(reach)
        );
    }
}
