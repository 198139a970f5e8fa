//! Scripted input: commands that fall due at frames, from a file or from the program.

mod parse;
#[cfg(test)]
mod tests;

use super::outputs::PICTURE;
use super::recording::FrameInput;
use super::{App, Input};
use crate::platform::input::{Edge, Event, PadSlot};
use crate::platform::text;
use crate::{Binding, Button, Error, ErrorKind, OutputFile, PadAxis, Result};
use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

const MAX_MIB: u64 = 4;
const PAD_NAME: &str = "Scripted pad";

#[derive(Debug, PartialEq)]
enum Command {
    /// Down at 1 and up at 0, or an axis at its value.
    Control(PadSlot, Binding, f32),
    Event(Event),
    Screenshot(PathBuf),
}

#[derive(Debug, Default, PartialEq)]
pub(super) struct Script {
    /// By frame.
    commands: BTreeMap<u64, Vec<Command>>,
    /// Those that are taken as the current frame ends.
    pub screenshots: Vec<PathBuf>,
}

impl Script {
    pub fn load(path: &Path) -> Result<Self> {
        let load = || {
            let (mut bytes, mut script) = (Vec::new(), Self::default());
            File::open(path)
                .and_then(|file| file.take((MAX_MIB << 20) + 1).read_to_end(&mut bytes))
                .map_err(|error| {
                    Error::new(
                        ErrorKind::Io,
                        format!("cannot read it: {error}"),
                        "name a script that exists",
                    )
                })?;
            if bytes.len() as u64 > MAX_MIB << 20 {
                return Err(Error::new(
                    ErrorKind::TooLarge,
                    format!("a script cannot be over {MAX_MIB} MiB"),
                    "shorten it",
                ));
            }
            script.add(&text::decode(&bytes), 0).map(|()| script)
        };
        load().map_err(|error| error.about(path.display()))
    }

    /// Adds all of it, or nothing.
    fn add(&mut self, text: &str, first_frame: u64) -> Result<()> {
        let commands = parse::parse(text)?;
        for (_, command) in &commands {
            if let Command::Screenshot(path) = command {
                OutputFile::check(path, PICTURE)?;
            }
        }
        commands.into_iter().for_each(|(frame, command)| self.push(first_frame + frame, command));
        Ok(())
    }

    fn push(&mut self, frame: u64, command: Command) {
        self.commands.entry(frame).or_default().push(command);
    }

    pub fn has_ended(&self) -> bool {
        self.commands.is_empty()
    }

    /// Adds a frame's events to those of the real controls.
    pub fn play(
        &mut self,
        frame: u64,
        input: &Input,
        FrameInput { events, pad_names, .. }: &mut FrameInput,
    ) {
        for command in self.commands.remove(&frame).into_iter().flatten() {
            let (pad, binding, value) = match command {
                Command::Control(pad, binding, value) => (pad, binding, value),
                Command::Event(event) => {
                    events.push(event);
                    continue;
                }
                Command::Screenshot(path) => {
                    self.screenshots.push(path);
                    continue;
                }
            };
            if binding.is_on_pad()
                && input.pad(pad.0.into()).is_none()
                && !events.contains(&Event::PadConnected(pad))
            {
                events.push(Event::PadConnected(pad));
                pad_names.push(PAD_NAME.into());
            }
            let edge = if value > 0.5 { Edge::Down } else { Edge::Up };
            // A trigger is a button and an axis at once.
            let (button, axis) = match binding {
                Binding::Button(Button::Key(key)) => (Some(Event::Key(key, edge)), None),
                Binding::Button(Button::Mouse(button)) => {
                    (Some(Event::MouseButton(button, edge)), None)
                }
                Binding::Button(Button::Pad(button)) => (
                    Some(Event::PadButton(pad, button, edge)),
                    PadAxis::ALL.into_iter().find(|it| it.as_button() == Some(button)),
                ),
                Binding::Axis(axis) | Binding::Positive(axis) | Binding::Negative(axis) => {
                    (axis.as_button().map(|button| Event::PadButton(pad, button, edge)), Some(axis))
                }
            };
            let value = if matches!(binding, Binding::Negative(_)) { -value } else { value };
            events.extend(
                button.into_iter().chain(axis.map(|axis| Event::PadAxis(pad, axis, value))),
            );
        }
    }
}

/// Input from the program, for tests. The next frame gets it. A pad's control is pad 0's, which is
/// plugged in if need be.
impl App {
    /// Puts a key, a button or a side of a stick down, until it is released.
    pub fn press(&mut self, control: impl Into<Binding>) {
        self.script.push(self.clock.frames, Command::Control(PadSlot(0), control.into(), 1.0));
    }

    /// Lets a control go.
    pub fn release(&mut self, control: impl Into<Binding>) {
        self.script.push(self.clock.frames, Command::Control(PadSlot(0), control.into(), 0.0));
    }

    /// Moves an axis, before its dead zone.
    pub fn set_axis(&mut self, axis: PadAxis, value: f32) {
        let value = if value.is_nan() {
            0.0
        } else {
            value.clamp(if axis.as_button().is_some() { 0.0 } else { -1.0 }, 1.0)
        };
        self.script.push(self.clock.frames, Command::Control(PadSlot(0), axis.into(), value));
    }

    /// Adds the commands of a script, as `--input` reads them. Its frame 0 is the next one.
    pub fn play_script(&mut self, script: &str) -> Result<()> {
        self.script.add(script, self.clock.frames)
    }
}
