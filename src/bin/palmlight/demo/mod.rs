//! `palmlight demo`: a driving game.

mod cameras;
mod course;
mod driver;
mod game;
mod hud;
mod kart;
mod menus;
mod mesh_builder;
mod profile;
mod props;
mod race;
mod scenery;
mod sounds;
mod synth;
#[cfg(test)]
mod tests;
mod track;
mod tune;
mod world;

use crate::{Failure, run_options};
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use game::{Game, GameState};
use palmlight::App;
use palmlight::outdoors::Heightmap;
use profile::{Settings, WEATHERS};
use scenery::Conditions;
use std::path::PathBuf;
use world::World;

pub fn command() -> Command {
    let hour = |text: &str| {
        let hour = text.parse::<f32>().ok().filter(|hour| (0.0..=24.0).contains(hour));
        hour.ok_or("give an hour from 0 to 24, such as 18.5")
    };
    let flag = |name: &'static str, help: &'static str| Arg::new(name).long(name).help(help);
    Command::new("demo").about("Play the driving game").after_help(driver::HELP).args([
        flag("terrain", "Lay the track on this image, whose first channel is height")
            .value_name("HEIGHTMAP")
            .value_parser(value_parser!(PathBuf)),
        flag("hour", "Hold the time of day, from 0 to 24").value_name("H").value_parser(hour),
        flag("weather", "Hold the weather").value_parser([1, 2, 3].map(|at| WEATHERS[at].0)),
        flag("autopilot", "Watch the kart drive itself, with no menu").action(ArgAction::SetTrue),
    ])
}

pub fn run(arguments: &ArgMatches) -> Result<(), Failure> {
    let terrain = arguments.get_one::<PathBuf>("terrain");
    run_options::protect(terrain.map(PathBuf::as_path), arguments)?;
    let heightmap = terrain.map(Heightmap::load).transpose()?;
    let weather = arguments.get_one::<String>("weather").map(String::as_str);
    let flags = Conditions {
        weather: weather.and_then(profile::weather_named),
        hour: arguments.get_one("hour").copied(),
        ..Conditions::default()
    };
    let screen =
        if arguments.get_flag("autopilot") { GameState::Watching } else { GameState::Title };
    let mut app = App::open(run_options::config("Palmlight Kart", arguments))?;
    // The autopilot's race is the same for everyone.
    let settings = if screen == GameState::Watching {
        Settings::default()
    } else {
        app.saves().load_or_default(profile::SETTINGS)
    };
    let mut world = World::new(heightmap.as_ref(), settings.conditions(flags))?;
    app.preload(&mut world.scene)?;
    let track =
        terrain.and_then(|path| path.file_name()).unwrap_or_default().to_string_lossy().into();
    let mut game = Game::new(world, track, screen, settings, &mut app)?;
    while let Some(mut frame) = app.next_frame()? {
        game.play(&mut frame)?;
    }
    Ok(())
}
