//! A target's image, however it is sampled, and its alpha.

use super::*;

impl Stage {
    /// Draws the scene to a target, and takes it away.
    fn paint(&mut self, target: &Texture) {
        self.picture_of(|frame, scene, camera| {
            frame.draw_to(&View::texture(target), scene, camera).unwrap()
        });
        let meshes =
            Vec::from_iter(self.scene.nodes().filter(|it| it.mesh().is_some()).map(Node::id));
        meshes.into_iter().for_each(|id| self.scene.remove(id));
    }
}

#[test]
#[ignore = "needs Mesa"]
fn a_target_keeps_its_picture_under_any_sampler_that_comes_later() {
    with_and_without_extensions(|stage| {
        for size in [16, 20] {
            let target = Texture::target(size, size).unwrap();
            stage.add_wall(&textured(&quarters(2, 2).with_filter(Filter::Nearest)));
            stage.paint(&target);
            let mut shown = |texture: Texture, shift| {
                let layer = Layer::new(&texture).with_transform(Affine2::from_translation(shift));
                let wall = stage
                    .add_wall(&Material::unlit(Color::WHITE).with_layer(LayerSlot::First, layer))
                    .id();
                (stage.picture(), stage.scene.remove(wall)).0
            };
            let sharp = shown(target.clone().with_filter(Filter::Nearest), Vec2::ZERO);
            assert_pixel(&sharp, (31, 48), RED);
            assert_pixel(&sharp, (32, 48), GREEN);
            for (across, down, expected) in [
                (Wrap::Repeat, Wrap::Repeat, [RED, GREEN, BLUE, WHITE]),
                (Wrap::Mirror, Wrap::Repeat, [GREEN, RED, WHITE, BLUE]),
                (Wrap::Mirror, Wrap::Mirror, [WHITE, BLUE, GREEN, RED]),
                (Wrap::Clamp, Wrap::Mirror, [WHITE, WHITE, GREEN, GREEN]),
                (Wrap::Clamp, Wrap::Clamp, [WHITE; 4]),
            ] {
                assert_quarters(
                    &shown(target.clone().with_wrap(across, down), Vec2::ONE),
                    expected,
                );
            }
        }
    });
}

#[test]
#[ignore = "needs Mesa"]
fn a_transparent_target_is_as_clear_as_what_was_drawn_into_it() {
    on_each_backend(|stage| {
        let target = Texture::transparent_target(64, 64).unwrap();
        // An opaque material's alpha counts for nothing.
        let solid = Material::unlit(Color::RED.with_alpha(0.1));
        let glass = Material::unlit(Color::GREEN.with_alpha(0.5)).with_alpha_mode(AlphaMode::Blend);
        stage.add_wall(&solid).set_position(Vec3::NEG_X);
        stage.add_wall(&glass).set_position(Vec3::new(0.0, 1.0, 1.0));
        stage.scene.set_background(Color::BLUE);
        stage.paint(&target);
        let mut shown = textured(&target).with_alpha_mode(AlphaMode::Blend);
        let wall = stage.add_wall(&shown).id();
        assert_quarters(&stage.picture(), [[0.5, 0.5, 0.0], [0.0, 0.5, 0.5], RED, BLUE]);
        stage.scene.remove(wall);
        shown.set_color(Color::WHITE.with_alpha(0.5));
        stage.add_wall(&shown);
        let halved = [[0.25, 0.25, 0.5], [0.0, 0.25, 0.75], [0.5, 0.0, 0.5], BLUE];
        assert_quarters(&stage.picture(), halved);
    });
}

#[test]
#[ignore = "needs Mesa"]
fn an_update_shows_in_every_texture_of_the_image() {
    on_each_backend(|stage| {
        let texture = quarters(20, 20);
        stage.add_wall(&textured(
            &texture.clone().with_wrap(Wrap::Clamp, Wrap::Clamp).with_mipmaps(Mipmaps::Off),
        ));
        for (color, expected) in [([0, 0, 0, 255], BLACK), ([0, 0, 255, 255], BLUE)] {
            stage.picture();
            texture.update(10, 0, 10, 10, &color.repeat(100)).unwrap();
            assert_quarters(&stage.picture(), [RED, expected, BLUE, WHITE]);
        }
    });
}
