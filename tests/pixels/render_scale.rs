//! The 3D picture at a fraction of the screen's size.

use crate::*;
use palmlight::overlay::{Anchor, Overlay, TextStyle};

fn at_half_size() -> Config {
    Config::new("").with_render_scale(RenderScale::Fixed(0.5))
}

/// Red on the left of a slanting line, and green at the top right.
fn add_flag(stage: &mut Stage) {
    stage.add_wall(&Material::unlit(Color::RED)).set_position(Vec3::NEG_X).roll(0.3, Space::Local);
    stage.add_wall(&Material::unlit(Color::GREEN)).set_position(Vec3::new(1.5, 1.5, 1.0));
    stage.scene.set_background(Color::BLUE);
}

#[test]
#[ignore = "needs Mesa"]
fn a_reduced_picture_is_the_whole_one_but_softer_to_its_last_pixel_on_any_panel() {
    for rotation in [Rotation::None, Rotation::Quarter, Rotation::Half] {
        for mut stage in stages(Config::new("").with_size(100, 60).with_rotation(rotation)) {
            add_flag(&mut stage);
            let whole = stage.picture();
            for scale in [0.25, 0.5, 0.8] {
                stage
                    .app
                    .next_frame()
                    .unwrap()
                    .unwrap()
                    .set_render_scale(RenderScale::Fixed(scale));
                let reduced = stage.picture();
                assert!(reduced != whole);
                let blur = (1.5 / scale).ceil() as i32;
                for (x, y, own) in whole.enumerate_pixels() {
                    let beside = |(i, j)| {
                        whole.get_pixel_checked(x.checked_add_signed(i)?, y.checked_add_signed(j)?)
                    };
                    let around = (-blur..=blur).flat_map(|i| (-blur..=blur).map(move |j| (i, j)));
                    let is_near_edge = around.filter_map(beside).any(|other| other != own);
                    assert!(is_near_edge || reduced.get_pixel(x, y) == own, "{x}, {y} at {scale}");
                }
            }
        }
    }
}

#[test]
#[ignore = "needs Mesa"]
fn views_of_a_reduced_screen_keep_their_places_and_share_their_depth() {
    on_each_backend_with(at_half_size(), |stage| {
        stage.add_wall(&Material::unlit(Color::RED)).set_scale(Vec3::splat(9.0));
        let mut behind = stage.scene.clone();
        behind
            .add_mesh(&Mesh::quad(Vec2::splat(9.0)), &Material::unlit(Color::GREEN))
            .set_position(Vec3::NEG_Z);
        let wall = behind.nodes().find(|node| node.mesh().is_some()).unwrap().id();
        behind.remove(wall);
        let picture = stage.picture_of(|frame, scene, camera| {
            frame
                .draw_to(&View::screen().with_viewport(Viewport::new(0, 0, 32, 64)), scene, camera)
                .unwrap();
            frame.draw_to(&View::screen().with_clear(Clear::Nothing), &mut behind, camera).unwrap();
        });
        assert_pixel(&picture, (29, 32), RED);
        assert_pixel(&picture, (34, 32), GREEN);
    });
}

#[test]
#[ignore = "needs Mesa"]
fn the_overlay_is_at_full_size_over_a_reduced_picture() {
    let lettered = |config: Config| {
        Vec::from_iter(stages(config.with_size(320, 240)).map(|mut stage| {
            stage.scene.set_background(Color::BLUE);
            stage.picture_of(|frame, scene, camera| {
                frame.draw(scene, camera).unwrap();
                let mut overlay = Overlay::new();
                overlay.text(Anchor::Center, TextStyle::new(), "Sharp");
                overlay.draw(frame).unwrap();
            })
        }))
    };
    let whole = lettered(Config::new(""));
    assert!(
        whole[0].pixels().any(|pixel| pixel.0 == [255; 3]) && whole == lettered(at_half_size())
    );
}
