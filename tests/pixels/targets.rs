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

/// A target with glass above, and light on the left, and the premultiplied colours of its quarters.
fn glass_and_light(stage: &mut Stage) -> (Texture, [Vec4; 4]) {
    let target = Texture::transparent_target(64, 64).unwrap();
    let glass = Material::unlit(Color::rgb(0.0, 0.5, 0.0).with_alpha(0.4))
        .with_alpha_mode(AlphaMode::Blend);
    let light = Material::unlit(Color::RED.with_alpha(0.2)).with_alpha_mode(AlphaMode::Additive);
    stage.add_wall(&glass).set_position(Vec3::Y);
    stage.add_wall(&light).set_position(Vec3::new(-1.0, 0.0, 1.0));
    stage.paint(&target);
    let (glass, light) = (Vec4::new(0.0, 0.2, 0.0, 0.4), Vec4::X * 0.2);
    (target, [glass + light, glass, light, Vec4::ZERO])
}

#[test]
#[ignore = "needs Mesa"]
fn a_transparent_target_shows_its_glass_and_its_light_as_any_layer_and_in_fog() {
    use Combine::{Add, Decal, Detail, Multiply};
    let (own, haze, behind) =
        (Vec4::new(0.3, 0.2, 0.1, 0.8), Vec3::new(0.5, 0.2, 0.9), Vec3::Z * 0.6);
    let color = |it: Vec4| Color::rgb(it.x, it.y, it.z).with_alpha(it.w);
    let plain = Vec4::new(0.4, 0.3, 0.45, 0.7);
    let picture = Texture::from_fn(2, 2, |_, _| color(plain)).unwrap();
    // Each is a layer's way of combining, and whether it is the target.
    let mut cases = vec![vec![(Multiply, true)], vec![(Add, true)], vec![(Decal, true)]];
    for second in [Multiply, Detail, Add, Decal] {
        for [a, b] in [[true, false], [false, true], [true, true]] {
            cases.push(vec![(Multiply, a), (second, b)]);
        }
    }
    on_each_backend(|stage| {
        let (target, texels) = glass_and_light(stage);
        stage.scene.set_background(color(behind.extend(1.0)));
        for mode in [AlphaMode::Blend, AlphaMode::TwoPass, AlphaMode::Opaque] {
            for (layers, clarity) in cases.iter().flat_map(|it| [(it, 1.0), (it, 0.5)]) {
                println!("{mode:?} {layers:?} {clarity}");
                let is_blended = mode != AlphaMode::Opaque;
                let expected = texels.map(|texel| {
                    let (mut rgb, mut alpha) = (own.truncate(), 1.0);
                    for &(combine, is_target) in layers {
                        let counts = is_blended || combine == Decal;
                        let cover = if !counts {
                            1.0
                        } else if is_target {
                            texel.w
                        } else {
                            plain.w
                        };
                        let light =
                            if is_target { texel.truncate() } else { plain.truncate() * cover };
                        (rgb, alpha) = match combine {
                            Multiply => (rgb * light, alpha * cover),
                            Detail => (rgb * light * 2.0, alpha * cover),
                            Add => (rgb * cover + light * alpha, alpha * cover),
                            _ => (rgb * (1.0 - cover) + light * alpha, alpha),
                        };
                    }
                    let opacity = if is_blended { own.w } else { 1.0 };
                    ((haze * alpha).lerp(rgb, clarity) * opacity + behind * (1.0 - alpha * opacity))
                        .into()
                });
                let mut material = Material::unlit(color(own)).with_alpha_mode(mode);
                for (slot, &(combine, is_target)) in
                    [LayerSlot::First, LayerSlot::Second].into_iter().zip(layers)
                {
                    let layer = Layer::new(if is_target { &target } else { &picture });
                    material = material.with_layer(slot, layer.with_combine(combine));
                }
                stage.scene.set_fog(
                    (clarity < 1.0).then(|| Fog::linear(color(haze.extend(1.0)), 0.0, 10.0)),
                );
                stage.scene.set_background(color(behind.extend(1.0)));
                let wall = stage.add_wall(&material).id();
                assert_quarters(&stage.picture(), expected);
                stage.scene.remove(wall);
            }
        }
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
