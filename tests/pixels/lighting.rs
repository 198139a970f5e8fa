//! The lighting formula and fog.

use super::*;

/// Meets a wall at a cosine of 0.8.
const SLANT: Vec3 = Vec3::new(0.6, 0.0, -0.8);

fn matt() -> Material {
    Material::lit(Color::WHITE)
}

#[test]
#[ignore = "needs Mesa"]
fn ambient_diffuse_specular_and_emissive_add_up() {
    on_each_backend(|stage| {
        stage.scene.set_ambient(Color::gray(0.2));
        stage.scene.add_light(Light::sun(SLANT).with_color(Color::rgb(0.5, 1.0, 1.0)));
        let paint = Material::lit(Color::rgb(1.0, 0.5, 0.0));
        stage.assert_shows(&wall(), &paint, [0.2 + 0.4, 0.1 + 0.4, 0.0]);
        // The halfway vector meets the wall at a cosine whose square is 0.9.
        let paint = paint.with_specular(Color::BLUE, 4.0).with_ambient(Color::RED);
        let paint = paint.with_emissive(Color::rgb(0.0, 0.3, 0.0));
        stage.assert_shows(&wall(), &paint, [0.2 + 0.4, 0.3 + 0.4, 0.81]);
        // Vertex colours tint what is reflected diffusely, and no more.
        stage.assert_shows(&colored_wall(Color::gray(0.5)), &paint, [0.3, 0.3 + 0.2, 0.81]);
        stage.assert_shows(&wall(), &paint, [0.6, 0.7, 0.81]);
    });
}

#[test]
#[ignore = "needs Mesa"]
fn a_lamp_is_half_as_bright_at_its_reach_and_a_spot_has_a_cone() {
    on_each_backend(|stage| {
        let floor = Mesh::plane(Vec2::splat(2.0), 64);
        stage.scene.add_mesh(&floor, &matt()).pitch(90f32.to_radians(), Space::Local);
        let lamp = stage.scene.add_light(Light::point(1.0)).set_position(Vec3::Z).id();
        let picture = stage.picture();
        assert_pixel(&picture, MIDDLE, [0.5; 3]);
        // At 0.77 to the side, the square of the distance is 1.586.
        assert_pixel(&picture, (56, 32), [1.586f32.powf(-0.5) / 2.586; 3]);

        let mut lamp = stage.scene.node_mut(lamp);
        lamp.set_light(Light::spot(Vec3::NEG_Y, 0.5, 1.0)).pitch(90f32.to_radians(), Space::Local);
        let picture = stage.picture();
        assert_pixel(&picture, MIDDLE, [0.5; 3]);
        assert_pixel(&picture, (56, 32), BLACK);
        // At 0.266 to the side, the cosine is 0.9664; the exponent leaves a tenth at the edge.
        let softened = 0.9664f32.powf(0.1f32.ln() / 0.5f32.cos().ln());
        assert_pixel(&picture, (40, 32), [softened * 0.9664 / 2.071; 3]);
    });
}

#[test]
#[ignore = "needs Mesa"]
fn all_eight_lights_shine() {
    on_each_backend(|stage| {
        for _ in 0..4 {
            stage.scene.add_light(Light::sun(SLANT).with_color(Color::RED * 0.25));
            stage
                .scene
                .add_light(Light::point(1e4).with_color(Color::BLUE * 0.1))
                .set_position(Vec3::Z * 40.0);
        }
        let shiny = matt().with_specular(Color::GREEN, 9.0).with_sides(Sides::Both);
        stage.assert_shows(&wall(), &shiny, [0.8, 0.0, 0.4]);
    });
}

#[test]
#[ignore = "needs Mesa"]
fn a_mirrored_node_shows_its_front_and_is_lit_on_it() {
    on_each_backend(|stage| {
        stage.scene.add_light(Light::sun(SLANT));
        let wall = stage.add_wall(&matt()).id();
        for (scale, level) in
            [([-1.0, 1.0, 1.0], 0.8), ([-3.0, -1.0, 1.0], 0.8), ([1.0, 1.0, -1.0], 0.0)]
        {
            stage.scene.node_mut(wall).set_scale(scale.into());
            stage.assert_middle([level; 3]);
        }
    });
}

#[test]
#[ignore = "needs Mesa"]
fn an_unevenly_scaled_slope_is_lit_by_its_new_normal() {
    on_each_backend(|stage| {
        stage.scene.add_light(Light::sun(Vec3::NEG_Z));
        let stretch = stage.scene.add_node().set_scale(Vec3::new(4.0, 1.0, 3.0)).id();
        stage
            .add_wall(&matt())
            .yaw(45f32.to_radians(), Space::Local)
            .set_parent(stretch, Keep::Local)
            .unwrap();
        // It now runs 4 across for 3 in depth.
        stage.assert_middle([0.8; 3]);
    });
}

#[test]
#[ignore = "needs Mesa"]
fn a_back_face_is_drawn_only_if_asked_and_is_lit_from_its_own_side() {
    on_each_backend(|stage| {
        stage.scene.set_background(Color::BLUE);
        stage.scene.add_light(Light::sun(SLANT));
        let node = stage.add_wall(&matt()).id();
        let lit = [0.8; 3];
        for (sides, front, back) in
            [(Sides::Front, lit, BLUE), (Sides::Back, BLUE, lit), (Sides::Both, lit, lit)]
        {
            for expected in [front, back] {
                stage.scene.node_mut(node).set_mesh(&wall(), &matt().with_sides(sides));
                stage.assert_middle(expected);
                stage.scene.node_mut(node).yaw(180f32.to_radians(), Space::Local);
            }
        }
    });
}

#[test]
#[ignore = "needs Mesa"]
fn fog_follows_its_curve_and_only_dims_what_is_added() {
    on_each_backend(|stage| {
        let red = Material::unlit(Color::RED);
        for (fog, clear) in [
            (Fog::linear(Color::BLUE, 4.0, 8.0), 0.75),
            (Fog::exponential(Color::BLUE, 0.1), (-0.5f32).exp()),
            (Fog::exponential_squared(Color::BLUE, 0.1), (-0.25f32).exp()),
        ] {
            stage.scene.set_fog(fog);
            stage.assert_shows(&wall(), &red, [clear, 0.0, 1.0 - clear]);
            stage.assert_shows(
                &wall(),
                &red.clone().with_alpha_mode(AlphaMode::Additive),
                [clear, 0.0, 0.0],
            );
        }
    });
}

#[test]
#[ignore = "needs Mesa"]
fn a_node_scaled_to_zero_on_one_axis_is_lit_by_the_way_it_faces() {
    on_each_backend(|stage| {
        stage.scene.add_light(Light::sun(SLANT));
        let flat = stage.scene.add_node().set_scale(Vec3::new(1.0, 1.0, 0.0)).id();
        let shape = stage.add_wall(&matt()).set_parent(flat, Keep::Local).unwrap().id();
        // Under a turned child, the determinant is rounding error of either sign.
        for step in 0..8 {
            let (outer, inner) = (step as f32 * 0.1 - 0.35, step as f32 * 0.1);
            let turn = Quat::from_rotation_y(outer);
            stage.scene.node_mut(flat).set_rotation(turn);
            stage.scene.node_mut(shape).set_rotation(Quat::from_scaled_axis(Vec3::splat(inner)));
            stage.assert_middle([(turn * Vec3::Z).dot(-SLANT); 3]);
        }
    });
}
