//! Font files, against FreeType and HarfBuzz, and on the screen.

#![cfg(feature = "fonts")]

mod support;

use palmlight::overlay::{Anchor, Font, FontStyle, Overlay, TextStyle};
use palmlight::{App, Backend, Color, Config, DisplayKind, ErrorKind, Picture, Stats};
use std::fmt::Write;
use std::process::Command;
use std::{env, fs};
use support::BACKENDS;

const DEJAVU: &str = "/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf";
const CFF: &str = "/usr/share/fonts/opentype/cantarell/Cantarell-Bold.otf";

/// hb-shape takes its advances from FreeType, unhinted, and adds the kerning.
fn assert_advances_as_freetype(path: &str) {
    let font = Font::load(path).unwrap();
    let lines =
        ["AVATAR To. Wavy Type, LT", "The quick brown fox jumps over the lazy dog 0123456789"];
    let characters =
        ('!'..='ÿ').filter(|&it| font.has(it) && it.is_alphanumeric()).map(String::from);
    let texts = Vec::from_iter(characters.chain(lines.map(String::from)));
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, texts.join("\n")).unwrap();
    let flags = [
        "--font-funcs=ft",
        "--ft-load-flags=2",
        "--features=-liga,-calt",
        "--output-format=json",
        "--font-size=8192",
    ];
    let shaped = Command::new("hb-shape")
        .args(flags)
        .arg("--text-file")
        .arg(file.path())
        .arg(path)
        .output()
        .unwrap();
    let shaped = String::from_utf8(shaped.stdout).unwrap();
    assert_eq!(shaped.lines().count(), texts.len());
    for (text, glyphs) in texts.iter().zip(shaped.lines()) {
        let glyphs: Vec<serde_json::Value> = serde_json::from_str(glyphs).unwrap();
        let ems =
            glyphs.iter().map(|glyph| glyph["ax"].as_f64().unwrap() as f32).sum::<f32>() / 8192.0;
        for size in [8.0, 13.0, 32.0, 96.0] {
            let width = TextStyle::new().with_font(&font, size).measure(text).x;
            assert!(
                (width - ems * size).abs() < 0.5,
                "{text:?} at {size}: {width}, not {}",
                ems * size
            );
        }
    }
}

#[test]
#[ignore = "needs hb-shape, DejaVu and Cantarell"]
fn advances_and_kerning_are_those_of_freetype() {
    [DEJAVU, CFF].into_iter().for_each(assert_advances_as_freetype);
}

#[test]
#[ignore = "needs hb-shape, and PALMLIGHT_REFERENCE with kit/"]
fn reference_kit_font_has_the_advances_of_freetype() {
    assert_advances_as_freetype(
        &(env::var("PALMLIGHT_REFERENCE").unwrap() + "/kit/fonts/lilita_one_regular.ttf"),
    );
}

struct Screen(App, Overlay);

impl Screen {
    fn new(backend: Backend) -> Self {
        let config = Config::new("").with_display(DisplayKind::Headless).with_backend(backend);
        Self(App::open(config.with_size(320, 240)).unwrap(), Overlay::new())
    }

    fn show(&mut self, style: FontStyle, text: &str) -> (Picture, Stats) {
        let mut frame = self.0.next_frame().unwrap().unwrap();
        self.1.fill(Color::BLUE);
        self.1.text(Anchor::TopLeft, style, text);
        self.1.draw(&mut frame).unwrap();
        let picture = frame.picture().unwrap().unwrap();
        (picture, self.0.next_frame().unwrap().unwrap().last_stats())
    }
}

#[test]
#[ignore = "needs Mesa and DejaVu"]
fn five_thousand_glyphs_stay_within_the_bound_and_draw_as_in_an_empty_cache() {
    let font = Font::load(DEJAVU).unwrap();
    let characters =
        Vec::from_iter(('!'..char::MAX).take(130_000).filter(|&it| font.has(it)).take(5000));
    assert_eq!(characters.len(), 5000);
    let style =
        TextStyle::new().with_font(&font, 15.0).with_outline(1.0, Color::RED).with_wrap(320.0);
    for &backend in BACKENDS {
        let mut screen = Screen::new(backend);
        for page in
            characters.chunks(250).chain(characters.chunks(250).take(1)).map(String::from_iter)
        {
            let (picture, stats) = screen.show(style, &page);
            // The first atlas lasts to the end of the frame that outgrows it.
            assert!(stats.gpu_bytes < (512 * 512 + 256 * 256) * 2 + 50_000, "{stats:?}");
            let mut fresh = Screen::new(backend);
            fresh.show(style, &page);
            assert!(picture == fresh.show(style, &page).0);
        }
        screen.show(style, "Score 0");
        screen.show(style, "Score 0");
        assert_eq!(screen.show(style, "Score 0").1.uploaded_bytes, 0);
        assert!(screen.show(style, "Score 7").1.uploaded_bytes < 2000, "only its quads");
    }
}

#[test]
#[ignore = "needs Mesa and DejaVu"]
fn a_frame_with_more_glyphs_than_the_cache_holds_is_as_if_each_were_drawn_alone() {
    let font = Font::load(DEJAVU).unwrap();
    for &backend in BACKENDS {
        let [together, apart] = [true, false].map(|is_together| {
            let Screen(mut app, mut overlay) = Screen::new(backend);
            let mut frame = app.next_frame().unwrap().unwrap();
            for (letter, at) in ('A'..='Z').zip(0u8..) {
                let color = Color::rgba(f32::from(at) / 26.0, 1.0, 0.0, 0.3);
                overlay.text(
                    Anchor::Left.offset(f32::from(at) * 8.0, 0.0),
                    TextStyle::new().with_font(&font, 190.0).with_color(color),
                    letter,
                );
                if !is_together {
                    std::mem::take(&mut overlay).draw(&mut frame).unwrap();
                }
            }
            overlay.draw(&mut frame).unwrap();
            frame.picture().unwrap().unwrap()
        });
        assert!(together == apart && together.color(160, 120).unwrap().g > 0.5);
    }
}

#[test]
#[ignore = "needs DejaVu and Cantarell"]
fn a_fallback_gives_only_what_the_font_lacks() {
    let [own, other] = [CFF, DEJAVU].map(|path| Font::load(path).unwrap());
    let (both, width) = (own.clone().with_fallback(&other), |font, text| {
        TextStyle::new().with_font(font, 20.0).measure(text).x
    });
    assert!(!own.has('♞') && both.has('♞'));
    assert_eq!([width(&both, "a"), width(&both, "♞")], [width(&own, "a"), width(&other, "♞")]);
}

#[test]
#[ignore = "needs DejaVu and Cantarell"]
fn a_damaged_font_is_an_error_or_draws_and_never_panics() {
    let (mut app, mut overlay) =
        (App::open(Config::for_test().with_display(DisplayKind::None)).unwrap(), Overlay::new());
    let (mut random, mut text) = (fastrand::Rng::with_seed(3), String::new());
    ('!'..='ž').step_by(5).for_each(|character| write!(text, "A{character}").unwrap());
    for whole in [DEJAVU, CFF].map(|path| fs::read(path).unwrap()) {
        for length in [0, 3, 12, 300, whole.len() / 2, whole.len() - 8] {
            assert_eq!(
                Font::from_bytes(&whole[..length]).unwrap_err().kind(),
                ErrorKind::InvalidData
            );
        }
        for tag in [b"hmtx", b"glyf", b"CFF "] {
            let Some(record) = whole[..400].chunks(4).position(|word| word == tag) else {
                continue;
            };
            let [start, length] =
                [2, 3].map(|word| u32::from_be_bytes(whole.as_chunks().0[record + word]) as usize);
            let mut zeroed = whole.clone();
            zeroed[start..][..length].fill(0);
            assert_eq!(Font::from_bytes(&zeroed).unwrap_err().kind(), ErrorKind::InvalidData);
        }
        for round in 0..100 {
            let mut bytes = whole.clone();
            let (reach, count) =
                if round % 2 == 0 { (500, 4) } else { (bytes.len(), bytes.len() / 100) };
            (0..count).for_each(|_| bytes[random.usize(..reach)] = random.u8(..));
            if let Ok(font) = Font::from_bytes(&bytes) {
                let size = [12.0, 12.0, 1e9, f32::INFINITY, -1.0][round % 5];
                overlay.text(
                    Anchor::Center,
                    TextStyle::new().with_font(&font, size).with_wrap(300.0),
                    &text,
                );
                overlay.draw(&mut app.next_frame().unwrap().unwrap()).unwrap();
            }
        }
    }
    assert_eq!(Font::from_bytes(b"wOF2 and so on").unwrap_err().kind(), ErrorKind::Unsupported);
}
