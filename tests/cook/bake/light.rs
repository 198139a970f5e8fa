//! The light itself, against closed forms.

use super::*;
use std::f32::consts::PI;

#[test]
fn a_sun_a_lamp_and_a_sky_each_give_their_closed_form() {
    let lit = |light: Option<Light>, sky: f32| {
        let mut scene = Scene::new();
        add_floor(&mut scene, 4.0, &white());
        light.map(|light| scene.add_light(light).set_position(Vec3::Y * 1.5).id());
        Meter::new(&quick(32).with_sky(Color::gray(sky)).scene(&scene).unwrap())
    };
    lit(Some(Light::sun(Vec3::new(3.0, -4.0, 0.0))), 0.0).assert_light(
        [1.0, 0.0, 0.3],
        Vec3::Y,
        0.8,
    );
    lit(None, 0.5).assert_light([1.0, 0.0, 0.3], Vec3::Y, linear(0.5));
    let lamp = lit(Some(Light::point(2.0)), 0.0);
    for x in [0.0f32, 0.7, 1.9] {
        lamp.assert_light([x, 0.0, 0.0], Vec3::Y, 4.0 * 1.5 / x.hypot(1.5).powi(3));
    }
    let spot = lit(Some(Light::spot(Vec3::NEG_Y, 0.6, 1.0)), 0.0);
    spot.assert_light([0.0; 3], Vec3::Y, 1.0 / 2.25);
    assert_eq!(spot.shown([1.5, 0.0, 0.0], Vec3::Y), 0.0);
}

/// The form factor from a point to a parallel square that is centred over it.
fn form_factor(side: f32, distance: f32) -> f32 {
    let x = side / 2.0 / distance;
    let along = x / (1.0 + x * x).sqrt();
    4.0 / PI * along * along.atan()
}

#[test]
fn a_glowing_panel_and_one_bounce_each_give_their_form_factor() {
    let under = |material: &Material, sun: Option<Light>, baker: Baker| {
        let mut scene = Scene::new();
        add_floor(&mut scene, 2.0, material);
        add_floor(&mut scene, 0.2, &Material::lit(Color::BLACK))
            .set_position(Vec3::Y)
            .pitch(PI, Space::Local);
        sun.map(|sun| scene.add_light(sun).id());
        Meter::new(&baker.scene(&scene).unwrap())
    };
    let panel = Material::lit(Color::BLACK).with_emissive(Color::WHITE * 3.0);
    under(&panel, None, quick(16).with_samples(64)).assert_light(
        Vec3::Y,
        Vec3::NEG_Y,
        3.0 * form_factor(2.0, 1.0),
    );
    let (grey, sun) =
        (Material::lit(Color::gray(srgb(0.6))), Some(Light::sun(Vec3::new(0.8, -0.6, 0.0))));
    let once = under(&grey, sun, quick(16).with_samples(128).with_bounces(1));
    once.assert_light(Vec3::Y, Vec3::NEG_Y, 0.6 * 0.6 * form_factor(2.0, 1.0));
    assert_eq!(under(&grey, sun, quick(16).with_bounces(0)).shown(Vec3::Y, Vec3::NEG_Y), 0.0);
}

#[test]
fn bounces_in_a_glowing_box_sum_as_a_geometric_series() {
    let mut scene = Scene::new();
    let material = Material::lit(Color::gray(srgb(0.5))).with_emissive(Color::gray(srgb(0.4)));
    add_room(&mut scene, Vec3::splat(2.0), [&material; 6]);
    for (bounces, sum) in [(1, 1.5), (2, 1.75), (8, 2.0)] {
        let meter =
            Meter::new(&quick(16).with_samples(32).with_bounces(bounces).scene(&scene).unwrap());
        meter.assert_light([0.2, 0.0, 0.1], Vec3::Y, 0.4 * sum);
    }
}

#[test]
fn a_closed_room_beside_a_bright_one_stays_dark_whatever_the_texels_width() {
    for (resolution, sides) in [(32, Sides::Front), (64, Sides::Both)] {
        let mut scene = two_rooms(false);
        scene.add_light(Light::point(3.0)).set_position(Vec3::new(-0.4, 1.0, 0.2));
        scene.add_light(Light::sun(Vec3::new(-1.0, -1.0, 0.3)));
        for node in Vec::from_iter(scene.nodes().map(|it| it.id())) {
            scene.node_mut(node).map_materials(|it| it.with_sides(sides));
        }
        let meter = Meter::new(
            &quick(resolution).with_samples(8).with_sky(Color::WHITE).scene(&scene).unwrap(),
        );
        assert!(meter.shown([-1.0, 0.0, 0.0], Vec3::Y) > 250.0);
        for (x, z) in [0.051f32, 0.1, 0.3, 2.0, 3.04]
            .into_iter()
            .flat_map(|x| [-1.49, 0.2, 0.5, 1.2].map(|z| (x, z)))
        {
            let found = [
                ([x, 0.0, z], Vec3::Y),
                ([x, 2.5, z], Vec3::NEG_Y),
                ([x, 1.0, 1.5], Vec3::NEG_Z),
                ([0.05, x.min(2.4), z], Vec3::X),
            ];
            let found = found.map(|(point, normal)| meter.shown(point, normal));
            assert!(found.iter().all(|&it| it < 1.0), "{found:?} at {x}, {z} of {resolution}");
        }
    }
}

#[test]
fn a_floor_has_no_dark_rim_where_solids_stand_on_it() {
    for sides in [Sides::Front, Sides::Both] {
        let (mut scene, material) = (Scene::new(), white().with_sides(sides));
        add_floor(&mut scene, 4.0, &material);
        add_block(&mut scene, &material, [-1.03, 0.0, -0.41], [0.93, 0.5, 0.37]);
        add_block(&mut scene, &material, [0.21, -0.1, -0.2], [0.93, 0.6, 1.3]);
        scene
            .add_light(Light::sun(Vec3::NEG_Y))
            .set_extras(&Extras::default().with("sun_angle", 0).unwrap());
        let meter = Meter::new(&quick(64).with_samples(8).with_bounces(0).scene(&scene).unwrap());
        for [x, z] in [[-1.031, 0.0], [0.0, -0.411], [0.931, 0.3], [0.209, 0.371], [0.5, 1.301]] {
            meter.assert_light([x, 0.0, z], Vec3::Y, 1.0);
        }
    }
}

#[test]
fn a_wall_of_many_meshes_shows_no_step_between_its_charts() {
    let mut scene = Scene::new();
    let edges = [-2.0, -0.9, -0.3, 0.45, 2.0];
    for (n, pair) in edges.windows(2).enumerate() {
        let mut part = scene.add_mesh(&Mesh::quad(Vec2::new(pair[1] - pair[0], 2.0)), &white());
        part.set_position(Vec3::new(f32::midpoint(pair[0], pair[1]), 1.0, 0.0));
        part.set_extras(&Extras::default().with("lightmap_scale", 1.0 + 0.13 * n as f32).unwrap());
    }
    add_floor(&mut scene, 4.0, &Material::lit(Color::RED)).set_position(Vec3::Z * 2.0);
    scene.add_light(Light::point(1.0)).set_position(Vec3::new(-0.6, 0.8, 1.2));
    let meter = Meter::new(&quick(64).with_sky(Color::gray(0.3)).scene(&scene).unwrap());
    let places = edges[1..4].iter().flat_map(|x| (1..40).map(move |y| (x, y as f32 / 20.0)));
    let step = |(x, y)| {
        (meter.shown([x - 1e-3, y, 0.0], Vec3::Z) - meter.shown([x + 1e-3, y, 0.0], Vec3::Z)).abs()
    };
    let worst = places.map(step).fold(0.0, f32::max);
    println!("the worst step is {worst:.2}/255");
    assert!(worst <= 3.0);
}

#[test]
fn light_passes_through_holes_and_glass_and_a_penumbra_widens_with_the_lamp() {
    let shaded_by = |material: &Material, light: Light, radius: f32| {
        let mut scene = Scene::new();
        add_floor(&mut scene, 2.0, &white());
        add_floor(&mut scene, 2.0, material).set_position(Vec3::Y);
        scene
            .add_light(light)
            .set_position(Vec3::Y * 2.0)
            .set_extras(&Extras::default().with("light_radius", radius).unwrap());
        Meter::new(&quick(32).with_bounces(0).scene(&scene).unwrap())
    };
    let half = Texture::from_fn(2, 1, |x, _| Color::WHITE.with_alpha(x as f32)).unwrap();
    let (sun, cutout) = (
        Light::sun(Vec3::NEG_Y),
        white().with_texture(&half).with_alpha_mode(AlphaMode::Cutout(0.5)),
    );
    let meter = shaded_by(&cutout, sun, 0.0);
    meter.assert_light([-0.5, 0.0, 0.0], Vec3::Y, 1.0);
    assert_eq!(meter.shown([0.5, 0.0, 0.0], Vec3::Y), 0.0);
    let glass = Material::lit(Color::WHITE.with_alpha(0.25)).with_alpha_mode(AlphaMode::Blend);
    shaded_by(&glass, sun, 0.0).assert_light([0.5, 0.0, 0.0], Vec3::Y, 0.75);
    let [hard, soft] = [0.0, 0.7].map(|radius| {
        shaded_by(&cutout, Light::point(2.0), radius).shown([0.3, 0.0, 0.0], Vec3::Y)
    });
    assert!(hard == 0.0 && (60.0..180.0).contains(&soft), "{hard} and {soft}");
}

#[test]
fn each_side_of_a_two_sided_face_has_its_own_light_and_a_solid_gets_no_inside() {
    let (mut scene, both) = (Scene::new(), white().with_sides(Sides::Both));
    scene.add_mesh(&Mesh::cube(4.0), &both).set_position(Vec3::Y * 2.0);
    scene
        .add_mesh(&Mesh::cube(0.5), &both)
        .set_name("crate")
        .set_position(Vec3::new(1.2, 0.25, 1.2))
        .set_scale(Vec3::new(-1.0, 1.0, 1.0));
    scene.add_light(Light::point(2.0)).set_position(Vec3::Y * 2.0);
    let meter = Meter::new(&quick(64).with_bounces(0).scene(&scene).unwrap());
    meter.assert_light([2.0, 2.0, 0.0], Vec3::NEG_X, 1.0);
    assert_eq!(meter.shown([2.0, 2.0, 0.0], Vec3::X), 0.0);
    assert!(meter.shown([1.2, 0.5, 1.2], Vec3::Y) > 100.0);
    assert_eq!(
        meter
            .scene
            .node(meter.scene.find("crate").unwrap())
            .mesh()
            .unwrap()
            .geometry()
            .triangle_count(),
        12
    );
}

#[test]
fn what_is_tucked_under_a_two_sided_shell_leaves_no_rim_on_the_floor() {
    let mut scene = Scene::new();
    add_floor(&mut scene, 4.0, &white());
    let tray = Mesh::cuboid(Vec3::new(3.0, 0.2, 1.03)).geometry().clone();
    // Without one end, it is no solid.
    let is_kept = |corners: &&[u32]| tray.normals()[corners[0] as usize].x < 0.5;
    let indices =
        Vec::from_iter(tray.indices().unwrap().chunks(3).filter(is_kept).flatten().copied());
    scene.add_mesh(
        &Mesh::new(tray.clone().with_indices(indices)).unwrap(),
        &white().with_sides(Sides::Both),
    );
    scene.add_light(Light::point(0.05)).set_position(Vec3::new(1.4, 0.05, 0.0));
    scene
        .add_light(Light::sun(Vec3::NEG_Y))
        .set_extras(&Extras::default().with("sun_angle", 0).unwrap());
    let meter = Meter::new(&quick(64).with_samples(8).with_bounces(0).scene(&scene).unwrap());
    [-0.516, 0.516].into_iter().for_each(|z| meter.assert_light([-0.5, 0.0, z], Vec3::Y, 1.0));
}
