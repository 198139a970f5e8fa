//! Reads a script's text. docs/testing.md has the commands.

use super::Command;
use crate::platform::input::{Event, Finger, MAX_PADS, PadSlot};
use crate::platform::text;
use crate::{Binding, Error, ErrorKind, PadAxis, Result, Vec2};
use std::ops::RangeInclusive;

const COMMANDS: &str =
    "give press, release, tap, axis, mouse, look, wheel, touch, lift, screenshot or quit";

/// Each command with its frame, in the order of the text.
pub(super) fn parse(script: &str) -> Result<Vec<(u64, Command)>> {
    let mut commands = Vec::new();
    for (line, number) in text::lines(script).zip(1u32..) {
        // A file's name may have a # in it.
        let is_screenshot =
            line.split_whitespace().nth(1).is_some_and(|it| it.eq_ignore_ascii_case("screenshot"));
        let starts_comment = |&(at, _): &(usize, &str)| {
            !is_screenshot || line[..at].ends_with(char::is_whitespace) || at == 0
        };
        let line =
            &line[..line.match_indices('#').find(starts_comment).map_or(line.len(), |(at, _)| at)];
        Words(line.trim())
            .read(&mut commands)
            .map_err(|error| error.about(format_args!("line {number}")))?;
    }
    Ok(commands)
}

/// What is left of a line.
struct Words<'a>(&'a str);

fn fault(word: &str, what: &str, remedy: &str) -> Error {
    let cause = if word.is_empty() {
        format!("{what} is missing")
    } else {
        format!("\"{word:.80}\" is not {what}")
    };
    Error::new(ErrorKind::InvalidData, cause, remedy)
}

impl<'a> Words<'a> {
    fn next(&mut self) -> &'a str {
        let (word, rest) = self.0.split_once(char::is_whitespace).unwrap_or((self.0, ""));
        self.0 = rest.trim_start();
        word
    }

    fn read(mut self, commands: &mut Vec<(u64, Command)>) -> Result<()> {
        if self.0.is_empty() {
            return Ok(());
        }
        let word = self.next();
        let frame = word.parse::<u32>().map_err(|_| {
            fault(word, "a frame's number", "start each line with a whole number, from 0")
        })?;
        let (frame, word) = (u64::from(frame), self.next());
        let command = match &*word.to_ascii_lowercase() {
            verb @ ("press" | "release" | "tap") => {
                let word = self.0;
                let (pad, binding) = self.control()?;
                if matches!(binding, Binding::Axis(axis) if axis.as_button().is_none()) {
                    return Err(fault(
                        Words(word).next(),
                        "a button",
                        "use the command `axis`, or name a side, as in pad:left-x+",
                    ));
                }
                if verb == "tap" {
                    commands.push((frame + 1, Command::Control(pad, binding, 0.0)));
                }
                Command::Control(pad, binding, f32::from(verb != "release"))
            }
            "axis" => {
                let word = Words(self.0).next();
                let (pad, binding) = self.control()?;
                let is_it = |&axis: &PadAxis| {
                    binding == axis.into()
                        || axis.as_button().is_some_and(|it| binding == it.into())
                };
                let axis = PadAxis::ALL.into_iter().find(is_it);
                let axis = axis.ok_or_else(|| {
                    fault(word, "an axis", "name one such as pad:left-x or pad:right-trigger")
                })?;
                Command::Control(
                    pad,
                    axis.into(),
                    self.number(if axis.as_button().is_some() { 0.0 } else { -1.0 }..=1.0)?,
                )
            }
            "mouse" => Command::Event(Event::MouseAt(self.point()?)),
            "look" => Command::Event(Event::MouseMoved(self.point()?)),
            "wheel" => Command::Event(Event::Wheel(self.number(-1e3..=1e3)?)),
            "touch" => Command::Event(Event::Touch(Finger(0), Some(self.point()?))),
            "lift" => Command::Event(Event::Touch(Finger(0), None)),
            "screenshot" => match std::mem::take(&mut self.0).trim_matches('"') {
                "" => return Err(fault("", "a file's name", "give one such as paused.png")),
                name if name.contains('\u{fffd}') => {
                    return Err(fault(name, "in UTF-8", "save the script as UTF-8"));
                }
                name if !name.to_ascii_lowercase().ends_with(".png") => {
                    return Err(fault(name, "the name of a PNG file", "end it with .png"));
                }
                name => Command::Screenshot(name.into()),
            },
            "quit" => Command::Event(Event::Quit),
            _ => return Err(fault(word, "a command", COMMANDS)),
        };
        commands.push((frame, command));
        match self.next() {
            "" => Ok(()),
            extra => Err(fault(
                extra,
                "part of the command",
                "give one command a line, and start a comment with #",
            )),
        }
    }

    /// `pad1:south` is the pad with that number, and `pad:south` is pad 0.
    fn control(&mut self) -> Result<(PadSlot, Binding)> {
        let word = self.next();
        let (pad, spelling) = match word.to_ascii_lowercase().as_bytes() {
            [] => return Err(fault("", "a control", "give one such as key:space or pad:south")),
            [b'p', b'a', b'd', digit, b':', ..]
                if usize::from(digit.wrapping_sub(b'0')) < MAX_PADS =>
            {
                (digit - b'0', format!("pad{}", &word[4..]))
            }
            _ => (0, word.into()),
        };
        let binding =
            spelling.parse().map_err(|error: Error| fault(word, "a control", error.remedy()))?;
        Ok((PadSlot(pad), binding))
    }

    fn number(&mut self, range: RangeInclusive<f32>) -> Result<f32> {
        let word = self.next();
        let what = || format!("a number from {} to {}", range.start(), range.end());
        word.parse()
            .ok()
            .filter(|it| range.contains(it))
            .ok_or_else(|| fault(word, &what(), "write it like -0.5"))
    }

    fn point(&mut self) -> Result<Vec2> {
        Ok(Vec2::new(self.number(-1e5..=1e5)?, self.number(-1e5..=1e5)?))
    }
}
