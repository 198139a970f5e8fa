//! `save_probe FOLDER` prints the number that is saved there, and then stores higher ones for ever.
//! `save_probe FOLDER once` stores one that is large.

use palmlight::{App, Config, DisplayKind, Result};

/// Sizes rise and fall, so that stores take new clusters and leave old bytes behind.
fn filling(number: u32) -> String {
    format!("{number},").repeat(number as usize % 7 * number as usize % 3000)
}

fn main() -> Result<()> {
    let folder = std::env::args().nth(1).expect("give a folder");
    let mut app =
        App::open(Config::new("").with_display(DisplayKind::None).with_save_folder(&folder))?;
    let (loaded, text): (u32, String) = app.saves().load("slot")?.unwrap_or_default();
    assert!(text == filling(loaded));
    println!("{folder} loaded {loaded}");
    if std::env::args().nth(2).is_some() {
        return app.saves().store("slot", &(0, "large".repeat(100_000)));
    }
    for number in loaded + 1.. {
        app.saves().store("slot", &(number, filling(number)))?;
        println!("{folder} stored {number}");
    }
    Ok(())
}
