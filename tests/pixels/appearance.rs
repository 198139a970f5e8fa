//! Skyboxes, reflections, effects on a whole model, and multisampling.

use super::*;
use palmlight::outdoors::*;

const FACES: [(Vec3, [f32; 3]); 6] = [
    (Vec3::X, RED),
    (Vec3::NEG_X, [0.0, 1.0, 1.0]),
    (Vec3::Y, GREEN),
    (Vec3::NEG_Y, [1.0, 0.0, 1.0]),
    (Vec3::NEG_Z, BLUE),
    (Vec3::Z, [1.0, 1.0, 0.0]),
];

/// The same sky, as six pictures and as a panorama.
fn skyboxes() -> [Skybox; 2] {
    let color = |[red, green, blue]: [f32; 3]| Color::rgb(red, green, blue);
    let faces = FACES.map(|face| Texture::from_fn(4, 4, |_, _| color(face.1)).unwrap());
    let panorama = Texture::from_fn(64, 32, |x, y| {
        let around = [5, 1, 4, 0, 5][(x as usize + 8) / 16];
        color(
            FACES[if y < 8 {
                2
            } else if y >= 24 {
                3
            } else {
                around
            }]
            .1,
        )
    });
    [Skybox::cube(faces.each_ref()), Skybox::panorama(&panorama.unwrap())]
}

#[test]
#[ignore = "needs Mesa"]
fn a_skybox_has_each_side_where_it_says_behind_everything_and_clear_of_fog() {
    on_each_backend(|stage| {
        stage.scene.set_fog(Fog::linear(Color::WHITE, 0.0, 0.1));
        let eye = Vec3::new(900.0, -40.0, 7.0);
        for skybox in skyboxes() {
            stage.scene.set_skybox(skybox.clone());
            for (way, color) in FACES {
                stage.look_from(eye, eye + way + 0.01);
                stage.assert_middle(color);
            }
            stage.scene.set_skybox(skybox.with_yaw(std::f32::consts::FRAC_PI_2));
            stage.look_from(Vec3::Z * 290.0, Vec3::ZERO);
            stage.assert_middle(RED);
            stage.assert_shows(&Mesh::cube(15.0), &Material::unlit(Color::BLACK), WHITE);
        }
    });
}

#[test]
#[ignore = "needs Mesa"]
fn the_front_of_a_skybox_is_upright_and_not_mirrored() {
    on_each_backend(|stage| {
        stage.scene.set_skybox(Skybox::cube([&quarters(64, 64); 6]));
        stage.look_from(Vec3::ZERO, Vec3::NEG_Z);
        assert_quarters(&stage.picture(), [RED, GREEN, BLUE, WHITE]);
    });
}

#[test]
#[ignore = "needs Mesa"]
fn a_chrome_ball_mirrors_the_side_of_the_sky_that_each_ray_leaves_for() {
    for mut stage in
        [Config::new("").with_size(160, 160), pandora(160, 160)].into_iter().flat_map(stages)
    {
        stage
            .scene
            .add_mesh(&Mesh::sphere(1.0, 48), &Material::lit(Color::WHITE).with_reflection(1.0));
        for (skybox, back) in skyboxes().into_iter().zip([Vec3::Z, Vec3::X]) {
            stage.scene.set_skybox(skybox);
            stage.scene.node_mut(stage.camera).set_position(back * 5.0).look_at(Vec3::ZERO);
            let picture = stage.picture();
            for (way, color) in FACES.into_iter().filter(|face| face.0 != -back) {
                let found = stage.pixel_at(&picture, (way + back).normalize()).unwrap();
                let is_close = |at: usize| (f32::from(found[at]) / 255.0 - color[at]).abs() < 0.05;
                assert!((0..3).all(is_close), "{found:?} towards {way}, from {back}");
            }
        }
    }
}

#[test]
#[ignore = "needs Mesa"]
fn a_tint_and_a_flash_cover_a_subtree_and_spare_others_of_its_batch() {
    on_each_backend(|stage| {
        let (tile, paint) = (
            Mesh::quad(Vec2::ONE),
            textured(&Texture::from_fn(2, 2, |_, _| Color::rgb(1.0, 0.5, 0.0)).unwrap()),
        );
        let (model, orange) = (stage.scene.add_node().id(), [1.0, 0.5, 0.0]);
        for (x, y) in [(-0.5, 0.5), (0.5, 0.5), (-0.5, -0.5), (0.5, -0.5)] {
            let mut node = stage.scene.add_mesh(&tile, &paint);
            if node.set_position(Vec3::new(x, y, 0.0)).as_node().position().y > 0.0 {
                node.set_parent(model, Keep::Local).unwrap();
            }
        }
        stage.play(20);
        for (tint, flash, expected) in [
            (Color::gray(0.5), 0.0, [0.5, 0.25, 0.0]),
            (Color::WHITE, 0.5, [0.5, 0.25, 0.5]),
            (Color::BLACK, 1.0, BLUE),
            (Color::WHITE, 0.0, orange),
        ] {
            stage.scene.node_mut(model).set_tint(tint).set_flash(Color::BLUE, flash);
            assert_quarters(&stage.picture(), [expected, expected, orange, orange]);
        }
    });
}

#[test]
#[ignore = "needs Mesa"]
fn a_fading_model_shows_what_is_behind_it_and_not_its_own_insides() {
    on_each_backend(|stage| {
        stage.add_wall(&Material::unlit(Color::BLUE)).set_position(Vec3::NEG_Z * 3.0);
        let model = stage.scene.add_node().id();
        for (side, color) in [(0.4, Color::GREEN), (1.0, Color::RED), (0.6, Color::GREEN)] {
            let paint = Material::unlit(color).with_sides(Sides::Both);
            stage.scene.add_mesh(&Mesh::cube(side), &paint).set_parent(model, Keep::Local).unwrap();
        }
        for opacity in [0.25, 0.0, 1.0] {
            stage.scene.node_mut(model).set_opacity(opacity);
            stage.assert_middle([opacity, 0.0, 1.0 - opacity]);
        }
    });
}

#[test]
#[ignore = "needs Mesa"]
fn multisampling_smooths_an_edge_only_when_it_is_asked_for() {
    for samples in [1, 4] {
        on_each_backend_with(Config::new("").with_samples(samples), |stage| {
            assert_eq!(stage.app.samples().unwrap(), samples);
            stage
                .scene
                .add_mesh(&Mesh::quad(Vec2::ONE), &Material::unlit(Color::WHITE))
                .roll(0.3, Space::Local);
            let between = stage.picture().pixels().filter(|it| (30..225).contains(&it[0])).count();
            assert!(
                if samples == 1 { between == 0 } else { between > 60 },
                "{between} with {samples}"
            );
        });
    }
}

#[test]
#[ignore = "needs Mesa"]
fn spinning_particles_are_alike_on_both_back_ends_alone_and_merged() {
    for emitters in [1, 2] {
        let pictures =
            Vec::from_iter(stages(Config::new("").with_size(SIDE, SIDE)).map(|mut stage| {
                let spinning = Emitter::new(8.0, 1.0)
                    .with_texture(&quarters(8, 8))
                    .with_sizes(0.5, 0.5)
                    .with_spin(3.0);
                for seed in 0..emitters {
                    stage.scene.add_emitter(
                        spinning.clone().with_velocity(Vec3::ZERO, 1.0).with_seed(seed),
                    );
                }
                stage.scene.animate(0.9);
                stage.picture()
            }));
        assert!(pictures[0].pixels().filter(|it| it.0 != [0; 3]).count() > 500);
        assert!(support::mean_difference(&pictures[0], &pictures[pictures.len() - 1]) < 0.5);
    }
}
