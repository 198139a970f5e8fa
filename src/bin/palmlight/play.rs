//! `palmlight play`: plays a sound file once, at its own level.

use crate::{Failure, run_options};
use clap::{Arg, ArgMatches, Command, value_parser};
use palmlight::audio::{Music, Player};
use std::path::{self, PathBuf};

const STEP: f32 = 0.125;

pub fn command() -> Command {
    let sound =
        Arg::new("sound").value_name("SOUND").required(true).value_parser(value_parser!(PathBuf));
    Command::new("play").about("Play a WAV, Ogg Vorbis, FLAC or MP3 file").arg(sound)
}

pub fn run(arguments: &ArgMatches) -> Result<(), Failure> {
    let path = arguments.get_one::<PathBuf>("sound").expect("it is required");
    run_options::protect([path.as_path()], arguments)?;
    // A relative path would be looked for beside the command first.
    let music = Music::load(path::absolute(path).as_ref().unwrap_or(path))?;
    let file = run_options::value("audio-out", arguments).filter(|file| !file.is_empty());
    let mut player = file.map_or_else(Player::to_card, Player::to_file)?;
    player.audio().play_music(&music).with_looping(false);
    for _ in 0..(music.duration() / STEP) as u32 {
        player.advance(STEP)?;
    }
    player.advance(music.duration() % STEP)?;
    Ok(player.finish()?)
}
