//! The overlay's pixels. On the stage a unit is one pixel.

use super::*;
use embedded_graphics::mock_display::MockDisplay;
use embedded_graphics::mono_font::{MonoTextStyle, iso_8859_1::FONT_8X13_BOLD};
use embedded_graphics::pixelcolor::BinaryColor;
use embedded_graphics::prelude::{Drawable, Point};
use embedded_graphics::text::{Baseline, Text};
use palmlight::overlay::{Anchor, Atlas, Menu, Overlay, Panel, Sprite, TextStyle};

impl Stage {
    fn picture_under(&mut self, add: impl FnOnce(&mut Overlay)) -> RgbImage {
        self.picture_of(|frame, scene, camera| {
            let mut overlay = Overlay::new();
            frame.draw(scene, camera).unwrap();
            add(&mut overlay);
            overlay.draw(frame).unwrap();
        })
    }
}

#[test]
#[ignore = "needs Mesa"]
fn panels_blend_in_order_over_a_wall_at_the_near_plane() {
    on_each_backend(|stage| {
        stage.add_wall(&Material::unlit(Color::BLUE)).set_position(Vec3::Z * 4.899);
        let picture = stage.picture_under(|overlay| {
            let panel = Panel::new(Vec2::splat(20.0), Color::RED.with_alpha(0.5));
            overlay.panel(Anchor::BottomLeft, panel.with_border(2.0, Color::GREEN.with_alpha(0.5)));
            overlay.panel(Anchor::BottomLeft.offset(9.0, 9.0), Panel::new(Vec2::ONE, Color::WHITE));
        });
        for at in [(0, 0), (1, 10), (10, 1), (18, 10), (10, 18), (19, 19)] {
            assert_pixel(&picture, at, [0.0, 0.5, 0.5]);
        }
        for at in [(2, 2), (17, 17), (8, 9), (9, 10)] {
            assert_pixel(&picture, at, [0.5, 0.0, 0.5]);
        }
        assert_pixel(&picture, (9, 9), WHITE);
        assert_pixel(&picture, (20, 19), BLUE);
    });
}

#[test]
#[ignore = "needs Mesa"]
fn all_of_latin_1_matches_the_fonts_own_rendering_pixel_for_pixel() {
    // A soft hyphen shows only where a line is broken.
    let characters: Vec<char> = (' '..='~').chain('\u{a0}'..='¬').chain('®'..='ÿ').collect();
    on_each_backend(|stage| {
        for page in characters.chunks(32) {
            let text = page.chunks(8).map(String::from_iter).collect::<Vec<_>>().join("\n");
            let (mut expected, style) =
                (MockDisplay::new(), MonoTextStyle::new(&FONT_8X13_BOLD, BinaryColor::On));
            Text::with_baseline(&text, Point::zero(), style, Baseline::Top)
                .draw(&mut expected)
                .unwrap();
            let red = TextStyle::new().with_color(Color::RED);
            let picture = stage.picture_under(|overlay| overlay.text(Anchor::TopLeft, red, &text));
            for (x, y, pixel) in picture.enumerate_pixels() {
                let is_inked = expected.get_pixel(Point::new(x as i32, y as i32)).is_some();
                assert_eq!(pixel.0, [255 * u8::from(is_inked), 0, 0], "{x}, {y} of {text}");
            }
        }
    });
}

#[test]
#[ignore = "needs Mesa"]
fn a_missing_character_is_a_box_and_its_shadow_shows_on_white() {
    on_each_backend(|stage| {
        stage.scene.set_background(Color::WHITE);
        let style = TextStyle::new().with_size(2).with_shadow();
        let picture =
            stage.picture_under(|o| o.text(Anchor::BottomLeft.offset(10.0, 10.0), style, '日'));
        // Across the box: the rim, a side, its shadow, the hollow, and the same again.
        let across =
            [(9, 0.667), (10, 1.0), (12, 0.133), (16, 1.0), (23, 1.0), (25, 0.133), (26, 1.0)];
        across.into_iter().for_each(|(x, level)| assert_pixel(&picture, (x, 22), [level; 3]));
    });
}

#[test]
#[ignore = "needs Mesa"]
fn a_sprite_is_upright_turns_counter_clockwise_and_takes_its_tint() {
    on_each_backend(|stage| {
        let sprite = Sprite::new(&quarters(12, 20)).with_size(Vec2::splat(64.0));
        let mut shown =
            |sprite| stage.picture_under(|overlay| overlay.sprite(Anchor::Center, &sprite));
        assert_quarters(&shown(sprite.clone()), [RED, GREEN, BLUE, WHITE]);
        let turned = sprite.clone().with_rotation(90f32.to_radians());
        assert_quarters(&shown(turned), [GREEN, WHITE, RED, BLUE]);
        assert_quarters(&shown(sprite.with_tint(Color::GREEN)), [BLACK, GREEN, BLACK, GREEN]);
    });
}

#[test]
#[ignore = "needs Mesa"]
fn an_enlarged_cell_takes_no_colour_from_its_neighbours() {
    on_each_backend(|stage| {
        let green =
            Atlas::grid(&quarters(8, 8), 2, 2).unwrap().sprite(1).with_size(Vec2::splat(64.0));
        let picture = stage.picture_under(|overlay| overlay.sprite(Anchor::Center, &green));
        [(0, 0), (63, 0), (0, 63), (63, 63)]
            .into_iter()
            .for_each(|at| assert_pixel(&picture, at, GREEN));
    });
}

#[test]
#[ignore = "needs Mesa"]
fn a_menu_has_the_same_pixels_on_a_turned_screen_and_on_a_larger_one() {
    let menu = Menu::new("Title").with_button(0, "Go").with_choice(1, "Weather", ["rain", "snow"]);
    for &backend in BACKENDS {
        let picture = |width, height, rotation| {
            let config = Config::new("").with_display(DisplayKind::Headless).with_backend(backend);
            let mut app =
                App::open(config.with_size(width, height).with_rotation(rotation)).unwrap();
            let (mut frame, mut overlay) = (app.next_frame().unwrap().unwrap(), Overlay::new());
            overlay.menu(&menu);
            overlay.draw(&mut frame).unwrap();
            let file = tempfile::Builder::new().suffix(".png").tempfile().unwrap();
            frame.save_screenshot(&file).unwrap();
            image::open(&file).unwrap().into_rgb8()
        };
        let small = picture(320, 240, Rotation::None);
        assert!(small.pixels().filter(|pixel| pixel.0 == [255; 3]).count() > 300, "the title");
        assert!(picture(240, 320, Rotation::Quarter) == image::imageops::rotate90(&small));
        let doubled = RgbImage::from_fn(640, 480, |x, y| *small.get_pixel(x / 2, y / 2));
        assert!(picture(640, 480, Rotation::None) == doubled);
    }
}
