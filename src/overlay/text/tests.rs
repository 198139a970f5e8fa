use super::mask::Mask;
use super::*;
use crate::overlay::tests::on_each_rig;
use crate::overlay::{Anchor, Sprite};
use crate::{Filter, Texture};

fn wrapped(text: &str, columns: f32) -> Vec<&str> {
    Typeface::Bitmap { texel: 1.0 }.lines(text, Some(columns * 8.0)).collect()
}

#[test]
fn lines_break_where_unicode_allows_and_else_where_they_must() {
    assert_eq!(
        wrapped("one two   three\r\n\nwell-known", 7.0),
        ["one two", "three", "", "well-", "known"]
    );
    assert_eq!(wrapped("a 10\u{a0}km abcdefghi", 5.0), ["a", "10\u{a0}km", "abcde", "fghi"]);
    assert_eq!(wrapped("日本語。です", 3.0), ["日本", "語。で", "す"]);
    assert_eq!(wrapped("a\u{2028}b\u{ad}cd\u{ad}ef", 3.0), ["a", "b\u{ad}", "cd\u{ad}", "ef"]);
    let width = |text| TextStyle::new().with_wrap(24.0).measure(text).x;
    assert_eq!([width("a\u{ad}b"), width("ab\u{ad}cd")], [16.0, 24.0]);
    assert_eq!(wrapped("ab", -1.0), ["a", "b"]);
    assert_eq!(TextStyle::new().with_wrap(60.0).measure("one two three"), Vec2::new(56.0, 26.0));
}

#[test]
fn the_built_in_font_has_punctuation_the_euro_central_european_letters_and_cyrillic() {
    let drawn = |character| {
        let mut mask = Mask::default();
        bitmap_font::rasterize(character, &mut mask);
        mask.coverage
    };
    let stand_ins = ['日', '?', ' '].map(drawn);
    for character in
        "“”„‘’‚–—…•‹›«»€ąćęłńśźżČĎĚŇŘŠŤŮŽőűășțğışāūЁЄІЇҐЂЉЊЋЏЎ№".chars().chain('А'..='я')
    {
        assert!(!stand_ins.contains(&drawn(character)), "{character}");
    }
}

#[test]
fn every_outline_goes_down_before_any_letter() {
    on_each_rig(|rig| {
        let quads = rig.quads(|o| {
            o.text(Anchor::BottomLeft, TextStyle::new().with_outline(2.0, Color::RED), "ab")
        });
        assert_eq!(
            Vec::from_iter(quads.iter().map(|quad| [quad[0], quad[2]])),
            [[-6.0, 22.0], [10.0, 38.0], [-2.0, 18.0], [14.0, 34.0]]
        );
    });
}

#[test]
fn a_nine_slice_keeps_its_corners_and_shrinks_them_only_to_fit() {
    on_each_rig(|rig| {
        let texture =
            Texture::from_fn(16, 16, |_, _| Color::WHITE).unwrap().with_filter(Filter::Nearest);
        let sprite = Sprite::new(&texture).with_nine_slice(2, 3, 4, 5);
        let mut quads =
            |size| rig.quads(|o| o.sprite(Anchor::BottomLeft, &sprite.clone().with_size(size)));
        let large = quads(Vec2::new(100.0, 50.0));
        assert_eq!(
            [large[0], large[4], large[8]],
            [[0.0, 0.0, 4.0, 10.0], [4.0, 10.0, 192.0, 94.0], [192.0, 94.0, 200.0, 100.0]]
        );
        let area: f32 =
            quads(Vec2::new(3.0, 4.0)).iter().map(|q| (q[2] - q[0]) * (q[3] - q[1])).sum();
        assert_eq!(area, 48.0);
    });
}
