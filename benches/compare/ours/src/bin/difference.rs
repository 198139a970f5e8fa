//! Prints how two pictures on black differ, as shares of the pixels that either has drawn on:
//! `outline` for those that one alone has, and `color` for those whose colours are apart.

/// Of 255, in any channel.
const TOLERANCE: u8 = 16;

fn main() -> image::ImageResult<()> {
    let open = |at| image::open(std::env::args_os().nth(at).expect("two pictures are named"));
    let (one, other) = (open(1)?.into_rgb8(), open(2)?.into_rgb8());
    assert_eq!(one.dimensions(), other.dimensions());
    let (mut drawn, mut outline, mut color) = (0, 0, 0);
    for (one, other) in one.pixels().zip(other.pixels()) {
        let (in_one, in_other) = (one.0 != [0; 3], other.0 != [0; 3]);
        drawn += u32::from(in_one || in_other);
        outline += u32::from(in_one != in_other);
        color += u32::from(one.0.iter().zip(other.0).any(|(a, b)| a.abs_diff(b) > TOLERANCE));
    }
    assert!(drawn > 0, "both pictures are black");
    let share = |pixels| f64::from(pixels) / f64::from(drawn);
    println!("outline {}\ncolor {}", share(outline), share(color));
    Ok(())
}
