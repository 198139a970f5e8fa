//! The overlay through both back ends on the mock GL, whose screen has two pixels in a unit.

use super::*;
use crate::app::tests::{Outside, on_each_app};
use crate::render::mock::{Draw, count_allocations};
use crate::{App, Bounds, ErrorKind, Vec4};

const PLAIN: TextStyle = TextStyle::new();

pub(super) struct Rig<'a> {
    pub app: App,
    pub outside: &'a Outside,
    overlay: Overlay,
}

pub(super) fn on_each_rig(test: impl Fn(&mut Rig)) {
    on_each_app(|app, outside| test(&mut Rig { app, outside, overlay: Overlay::new() }));
}

impl Rig<'_> {
    fn frame(&mut self, add: impl FnOnce(&mut Overlay, &Frame)) {
        let mut frame = self.app.next_frame().unwrap().unwrap();
        add(&mut self.overlay, &frame);
        self.overlay.draw(&mut frame).unwrap();
    }

    pub fn draws(&mut self, add: impl FnOnce(&mut Overlay)) -> Vec<Draw> {
        self.outside.gl.take_draws();
        self.frame(|overlay, _| add(overlay));
        self.outside.gl.take_draws()
    }

    /// The left, bottom, right and top of each quad, in pixels.
    pub fn quads(&mut self, add: impl FnOnce(&mut Overlay)) -> Vec<[f32; 4]> {
        let corners: Vec<_> = self.draws(add).into_iter().flat_map(|draw| draw.positions).collect();
        let bounds = corners.chunks(6).map(|quad| Bounds::around(quad.iter().copied()).unwrap());
        bounds
            .map(|bounds| [bounds.min().x, bounds.min().y, bounds.max().x, bounds.max().y])
            .collect()
    }
}

fn sheet() -> Texture {
    Texture::from_fn(32, 16, |_, _| Color::WHITE).unwrap().with_filter(crate::Filter::Nearest)
}

fn square(side: f32) -> Panel {
    Panel::new(Vec2::splat(side), Color::RED)
}

fn uvs(draw: &Draw) -> Vec<Vec4> {
    draw.array("a_uv0").unwrap()
}

#[test]
fn a_unit_is_the_most_whole_pixels_that_leave_320_by_240() {
    let screens =
        [(64, 64), (320, 240), (480, 320), (640, 480), (800, 480), (480, 800), (1920, 1080)];
    let units = screens.map(|(x, y)| ScreenMetrics::new(Vec2::new(x as f32, y as f32)).unit);
    assert_eq!(units, [1.0, 1.0, 1.0, 2.0, 2.0, 1.0, 4.0]);
    on_each_rig(|rig| rig.frame(|_, frame| assert_eq!(Overlay::pixels_per_unit(frame), 2.0)));
}

#[test]
fn a_thing_fits_into_each_anchor_and_an_offset_goes_right_and_up() {
    use Anchor::*;
    on_each_rig(|rig| {
        let rows =
            [[TopLeft, Top, TopRight], [Left, Center, Right], [BottomLeft, Bottom, BottomRight]];
        for (row, y) in rows.into_iter().zip([460.0, 230.0, 0.0]) {
            for (anchor, x) in row.into_iter().zip([0.0, 390.0, 780.0]) {
                assert_eq!(
                    rig.quads(|o| o.panel(anchor, square(10.0))),
                    [[x, y, x + 20.0, y + 20.0]]
                );
            }
        }
        let dot = TopRight.offset(-50.0, -20.2).with_pivot(Center);
        assert_eq!(rig.quads(|o| o.panel(dot, square(2.0))), [[698.0, 438.0, 702.0, 442.0]]);
    });
}

#[test]
fn a_whole_hud_with_a_menu_is_one_blended_draw_and_clears_nothing() {
    on_each_rig(|rig| {
        let menu = Menu::new("Title").with_button(0, "Go").with_choice(1, "Laps", 1..=3);
        rig.frame(|overlay, frame| {
            overlay.fill(Color::BLACK.with_alpha(0.5));
            overlay.text(Anchor::Top, PLAIN.with_shadow(), "Lap 1");
            overlay.menu(&menu);
            overlay.stats(Anchor::TopLeft, frame);
        });
        let draws = rig.outside.gl.take_draws();
        assert_eq!(draws.len(), 1);
        assert!(draws[0].blend.is_some() && !draws[0].depth_write);
        assert_eq!(rig.outside.gl.take_clears().len(), 1, "only the frame's own");
    });
}

#[test]
fn only_a_change_of_texture_starts_a_draw_and_the_order_is_kept() {
    on_each_rig(|rig| {
        let atlas = Atlas::grid(&sheet(), 4, 2).unwrap();
        let draws = rig.draws(|overlay| {
            overlay.panel(Anchor::Center, square(9.0));
            (0..5).for_each(|cell| overlay.sprite(Anchor::Center, &atlas.sprite(cell)));
            overlay.text(Anchor::Center, PLAIN, "a b");
        });
        let runs = draws.iter().map(|draw| (draw.textures[0].size.x, draw.positions.len() / 6));
        assert_eq!(runs.collect::<Vec<_>>(), [(256, 1), (32, 5), (256, 2)]);
        assert_eq!(rig.draws(|_| {}), []);
    });
}

#[test]
fn an_atlas_counts_along_its_rows_from_the_top_and_goes_round() {
    on_each_rig(|rig| {
        let atlas = Atlas::grid(&sheet(), 4, 2).unwrap();
        let draws = rig.draws(|overlay| overlay.sprite(Anchor::BottomLeft, &atlas.sprite(8 + 6)));
        assert_eq!(draws[0].positions[2], crate::Vec3::new(16.0, 16.0, 0.0));
        let [bottom_left, top_right] = [0, 2].map(|at| uvs(&draws[0])[at].truncate().truncate());
        assert_eq!([bottom_left, top_right], [Vec2::new(0.5, 1.0), Vec2::new(0.75, 0.5)]);
    });
    for (columns, rows) in [(0, 1), (1, 0), (5, 1), (1, 32)] {
        let error = Atlas::grid(&sheet(), columns, rows).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidArgument);
    }
}

#[test]
fn lines_align_by_the_pivot_unless_the_style_says_otherwise() {
    on_each_rig(|rig| {
        // A glyph's quad starts a unit before its character, for the shadow.
        let mut lefts = |anchor: Anchor, style| {
            let quads = rig.quads(|overlay| overlay.text(anchor, style, "abc\r\nd"));
            assert_eq!(quads[0][1] - quads[3][1], 26.0);
            [quads[0][0] + 2.0, quads[3][0] + 2.0]
        };
        assert_eq!(lefts(Anchor::Left, PLAIN), [0.0, 0.0]);
        assert_eq!(lefts(Anchor::Center, PLAIN), [376.0, 392.0]);
        assert_eq!(lefts(Anchor::Right, PLAIN), [752.0, 784.0]);
        assert_eq!(lefts(Anchor::Right, PLAIN.with_align(Align::Left)), [752.0, 752.0]);
        assert_eq!(lefts(Anchor::Left, PLAIN.with_align(Align::Center)), [0.0, 16.0]);
        assert_eq!(lefts(Anchor::Left, PLAIN.with_align(Align::Right)), [0.0, 32.0]);
    });
}

#[test]
fn text_is_measured_by_characters_across_its_pieces() {
    let (word, number) = (String::from("é\nün"), 1234);
    assert_eq!(PLAIN.measure(format_args!("caf{word}{number}")), Vec2::new(48.0, 26.0));
    assert_eq!(PLAIN.with_size(3).measure("\u{feff}日本\r\n"), Vec2::new(48.0, 78.0));
    assert_eq!(PLAIN.measure(""), Vec2::new(0.0, 13.0));
}

#[test]
fn a_steady_frame_allocates_nothing_though_its_text_changes_and_a_sprite_blinks() {
    on_each_rig(|rig| {
        let (first, second) = (Sprite::new(&sheet()), Sprite::new(&sheet()));
        let mut menu = Menu::new("Title").with_button(0, "Go").with_choice(1, "Laps", 1..=3);
        let mut turn = |count: u32| {
            rig.frame(|overlay, frame| {
                if count.is_multiple_of(2) {
                    overlay.sprite(Anchor::Top, &first.clone().with_rotation(count as f32));
                }
                overlay.sprite(Anchor::Left, &second);
                overlay.text(Anchor::Bottom, PLAIN, format_args!("{}", count * count));
                overlay.stats(Anchor::TopLeft, frame);
                menu.update(frame);
                overlay.menu(&menu);
            });
        };
        (0..4).for_each(&mut turn);
        assert_eq!(count_allocations(|| (4..120).for_each(&mut turn)), 0);
    });
}

#[test]
fn only_a_run_that_changed_is_uploaded() {
    on_each_rig(|rig| {
        let map = Sprite::new(&sheet());
        let mut uploaded = |text| {
            rig.frame(|overlay, _| {
                overlay.sprite(Anchor::Top, &map);
                overlay.panel(Anchor::Top, square(f32::NAN));
                overlay.text(Anchor::Center, PLAIN, text);
            });
            rig.app.next_frame().unwrap().unwrap().last_stats().uploaded_bytes
        };
        assert!(uploaded("12") > 128 * 1024);
        let two_quads = 2 * (4 * 24 + 6 * 2);
        assert_eq!(["12", "12", "13", "13", "12"].map(uploaded), [0, 0, two_quads, 0, two_quads]);
    });
}

#[test]
fn a_texture_that_is_no_longer_shown_is_freed() {
    on_each_rig(|rig| {
        rig.draws(|overlay| overlay.sprite(Anchor::Top, &Sprite::new(&sheet())));
        assert_eq!(rig.outside.gl.live_objects().textures, 1);
        (0..2).for_each(|_| drop(rig.draws(|_| {})));
        assert_eq!(rig.outside.gl.live_objects().textures, 0);
    });
}

#[test]
fn nonsense_is_left_out_and_takes_nothing_else_with_it() {
    on_each_rig(|rig| {
        let sprite = Sprite::new(&sheet());
        for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX, -1e9] {
            let quads = rig.quads(|overlay| {
                for far in [Anchor::Top.offset(bad, 0.0), Anchor::Top.offset(0.0, bad)] {
                    overlay.sprite(far, &sprite);
                    overlay.panel(far, square(5.0).with_border(1.0, Color::RED));
                    overlay.text(far, PLAIN, "far");
                    overlay.menu(&Menu::new("far").with_button(0, "away").with_place(far));
                }
                overlay.sprite(Anchor::Top, &sprite.clone().with_size(Vec2::splat(bad)));
                overlay.sprite(Anchor::Top, &sprite.clone().with_size(Vec2::ZERO));
                overlay.sprite(Anchor::Top, &sprite.clone().with_rotation(f32::INFINITY));
                overlay.sprite(Anchor::Top, &sprite.clone().with_region(u32::MAX, 0, 0, 9));
                overlay.panel(Anchor::Top, square(0.0).with_border(bad, Color::RED));
                overlay.panel(Anchor::Top, square(-4.0));
                overlay.text(Anchor::Top, PLAIN.with_size(0), "none");
                overlay.fill(Color::gray(f32::NAN));
                overlay.panel(Anchor::BottomLeft, square(1.0));
            });
            assert_eq!(quads, [[0.0, 0.0, 2.0, 2.0]], "with {bad}");
        }
        let huge = rig.quads(|overlay| overlay.panel(Anchor::Center, square(1e30)));
        assert_eq!(huge, [[0.0, 0.0, 800.0, 480.0]]);
        let giant = rig.quads(|o| o.text(Anchor::Center, PLAIN.with_size(u32::MAX), "a"));
        assert!(giant.len() == 1 && giant[0][2] > 800.0);
    });
}

#[test]
fn endless_text_ends_and_only_what_is_on_the_screen_is_drawn() {
    on_each_rig(|rig| {
        let endless = fmt::from_fn(|f| (0..).try_for_each(|_: u64| f.write_str("日")));
        assert_eq!(PLAIN.measure(&endless).x, (65_536 / 3 * 8) as f32);
        assert_eq!(rig.quads(|overlay| overlay.text(Anchor::Left, PLAIN, &endless)).len(), 51);
    });
}

#[test]
fn more_than_65536_vertices_are_all_drawn() {
    on_each_rig(|rig| {
        let draws = rig.draws(|o| (0..17_000).for_each(|_| o.panel(Anchor::Top, square(1.0))));
        assert_eq!(draws.len(), 2);
        assert_eq!(draws.iter().map(|draw| draw.positions.len()).sum::<usize>(), 17_000 * 6);
    });
}

#[test]
fn the_statistics_are_those_of_the_frame_before() {
    on_each_rig(|rig| {
        rig.draws(|overlay| overlay.text(Anchor::Top, PLAIN, "twelve"));
        rig.frame(|overlay, frame| overlay.stats(Anchor::Center, frame));
        let shown = uvs(&rig.outside.gl.take_draws()[0]);
        let expected = rig.draws(|o| o.text(Anchor::Top, PLAIN, "60 fps 1 draws 12 tris 0.1 MiB"));
        assert_eq!(shown[6..], uvs(&expected[0]));
    });
}
