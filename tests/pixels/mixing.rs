//! Where drivers, and the two APIs, part ways over layers, light and fog.

use super::*;

fn gray(level: f32) -> Texture {
    Texture::from_fn(2, 2, |_, _| Color::gray(level)).unwrap()
}

#[test]
#[ignore = "needs Mesa"]
fn fog_on_one_large_triangle_follows_its_depth() {
    with_and_without_extensions(|stage| {
        stage.scene.add_mesh(&Mesh::plane(Vec2::splat(200.0), 1), &Material::unlit(Color::RED));
        stage.scene.set_fog(Fog::linear(Color::BLUE, 10.0, 60.0));
        stage.look_from(Vec3::Y * 1.7, Vec3::new(0.0, 1.7, -1.0));
        let picture = stage.picture();
        for row in [5, 25, 28, 29, 30] {
            let depth = 1.7 / ((31.5 - row as f32) / 32.0 * 0.5f32.tan());
            let fog = ((depth - 10.0) / 50.0).clamp(0.0, 1.0);
            assert_pixel(&picture, (32, row), [1.0 - fog, 0.0, fog]);
        }
    });
}

#[test]
#[ignore = "needs Mesa"]
fn a_material_can_keep_out_of_fog() {
    on_each_backend(|stage| {
        stage.scene.set_fog(Fog::linear(Color::BLUE, 1.0, 2.0));
        stage.assert_shows(&wall(), &Material::unlit(Color::RED).with_fog(false), RED);
        stage.assert_shows(&wall(), &Material::unlit(Color::RED), BLUE);
    });
}

#[test]
#[ignore = "needs Mesa"]
fn a_first_layer_survives_a_change_to_the_second_ones_transform() {
    with_and_without_extensions(|stage| {
        let (first, white) = (quarters(8, 8).with_filter(Filter::Nearest), gray(1.0));
        for (x, scale) in [(-0.5, 2.0), (0.5, 3.0)] {
            let second = Layer::new(&white).with_transform(Affine2::from_scale(Vec2::splat(scale)));
            let material = textured(&first).with_layer(LayerSlot::Second, second);
            stage
                .scene
                .add_mesh(&Mesh::quad(Vec2::new(1.0, 2.0)), &material)
                .set_position(Vec3::X * x);
        }
        for picture in [stage.picture(), stage.picture()] {
            for (x, color) in [(8, RED), (24, GREEN), (40, RED), (56, GREEN)] {
                assert_pixel(&picture, (x, 48), color);
            }
        }
    });
}

#[test]
#[ignore = "needs Mesa"]
fn light_past_white_is_clamped_before_the_texture() {
    with_and_without_extensions(|stage| {
        stage.scene.set_ambient(Color::gray(0.8));
        stage.scene.add_light(Light::sun(Vec3::NEG_Z).with_color(Color::gray(0.8)));
        stage.assert_shows(
            &wall(),
            &Material::lit(Color::WHITE).with_texture(&gray(0.5)),
            [0.5; 3],
        );
    });
}

#[test]
#[ignore = "needs Mesa"]
fn a_render_order_outweighs_distance() {
    on_each_backend(|stage| {
        let glass =
            |color: Color| Material::unlit(color.with_alpha(0.5)).with_alpha_mode(AlphaMode::Blend);
        stage.add_wall(&glass(Color::RED)).set_position(Vec3::Z);
        stage.assert_shows(&wall(), &glass(Color::BLUE), [0.5, 0.0, 0.25]);
        stage.assert_shows(&wall(), &glass(Color::BLUE).with_render_order(1), [0.25, 0.0, 0.5]);
    });
}
