//! `palmlight bake`, in a build that leaves the desktop tools out.

pub use crate::cook::run;
use clap::Command;

pub fn command() -> Command {
    crate::cook::command().name("bake").about("Bake a level's light into it (not in this build)")
}
