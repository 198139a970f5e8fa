//! The bytes of a recording. docs/debugging.md describes them, and they never change in a version.

use crate::platform::input::{Edge, Event, Finger, MAX_FINGERS, MAX_PADS, PadSlot};
use crate::platform::storage::MAX_SAVE_BYTES;
use crate::scene::Digest;
use crate::{Error, ErrorKind, Key, MouseButton, PadAxis, PadButton};
use glam::{UVec2, Vec2};
use std::io::{self, Read};

pub(super) const MAGIC: &[u8; 8] = b"PALMLREC";
pub(super) const VERSION: u32 = 2;
const MAX_SIDE: u32 = 1 << 15;
/// A frame has a few dozen at most. This keeps a damaged file from filling the memory.
const MAX_EVENTS: u32 = 1 << 16;

/// What a power cut can leave in place of the file's end.
const ZERO_FILL: u8 = 0;
const FRAME: u8 = 1;
const HASH: u8 = 2;
const ANSWER: u8 = 3;
/// Tells a whole answer from one whose end a power cut has left as zeros.
const END_OF_ANSWER: u8 = 0xff;

/// Everything that the game reads from outside in one frame.
#[derive(Clone, Debug, Default, PartialEq)]
pub(in crate::app) struct FrameInput {
    pub time: f64,
    pub dt: f32,
    pub fps: f32,
    pub size: UVec2,
    pub events: Vec<Event>,
    /// One for each pad that the events connect.
    pub pad_names: Vec<String>,
}

/// Something that a game asks between one frame's input and the next, whose answer depends on the machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::app) enum Question {
    Load = 1,
    Store,
    Names,
    Failure,
    Loading,
    Preload,
}

pub(super) struct Answer {
    pub question: u8,
    /// A save's name, or nothing.
    pub subject: Vec<u8>,
    pub outcome: Outcome,
}

pub(in crate::app) type Outcome = crate::Result<Option<Vec<u8>>>;

/// Numbered from 2 in an answer.
const ERROR_KINDS: [ErrorKind; 3] = [ErrorKind::Io, ErrorKind::InvalidData, ErrorKind::Unsupported];

#[derive(Debug)]
pub(super) enum ReadError {
    Truncated,
    Damaged,
    Io(io::Error),
}

pub(super) enum Record {
    /// It has been read into the frame input.
    Frame,
    Hash(Digest),
    Answer(Answer),
}

pub(super) fn write_header(seed: u64, out: &mut Vec<u8>) {
    out.extend([&MAGIC[..], &VERSION.to_le_bytes(), &seed.to_le_bytes()].concat());
}

pub(super) fn write_hash(Digest(hash): Digest, out: &mut Vec<u8>) {
    out.push(HASH);
    out.extend(hash.to_le_bytes());
}

pub(super) fn write_answer(
    question: Question,
    subject: &str,
    outcome: &Outcome,
    out: &mut Vec<u8>,
) {
    let (form, parts): (u8, [&[u8]; 3]) = match outcome {
        Ok(None) => (0, [b""; 3]),
        Ok(Some(bytes)) => (1, [bytes, b"", b""]),
        Err(error) => {
            let kind = ERROR_KINDS.iter().position(|&kind| kind == error.kind()).unwrap_or(0);
            (2 + kind as u8, [error.reason().as_bytes(), b"\0", error.remedy().as_bytes()])
        }
    };
    out.extend([ANSWER, question as u8, form, subject.len() as u8]);
    out.extend(parts.iter().map(|part| part.len() as u32).sum::<u32>().to_le_bytes());
    [subject.as_bytes()].iter().chain(&parts).for_each(|part| out.extend_from_slice(part));
    out.push(END_OF_ANSWER);
}

fn read_answer(source: &mut dyn Read) -> Result<Answer, ReadError> {
    let ([question, form, subject], length) =
        (take(source)?, u32::from_le_bytes(take(source)?) as usize);
    if length > MAX_SAVE_BYTES {
        return Err(ReadError::Damaged);
    }
    let (mut subject, mut bytes) = (vec![0; subject.into()], vec![0; length]);
    fill(source, &mut subject).and_then(|()| fill(source, &mut bytes))?;
    let outcome = match (form, take(source)?) {
        (0, [END_OF_ANSWER]) => Ok(None),
        (1, [END_OF_ANSWER]) => Ok(Some(bytes)),
        (2..=4, [END_OF_ANSWER]) => {
            let text = String::from_utf8_lossy(&bytes);
            let (cause, remedy) = text.split_once('\0').ok_or(ReadError::Damaged)?;
            Err(Error::new(ERROR_KINDS[usize::from(form) - 2], cause, remedy))
        }
        _ => return Err(ReadError::Damaged),
    };
    Ok(Answer { question, subject, outcome })
}

pub(super) fn write_frame(frame_input: &FrameInput, out: &mut Vec<u8>) {
    let events =
        frame_input.events.iter().filter_map(|&event| fields(event)).take(MAX_EVENTS as usize);
    out.push(FRAME);
    out.extend(frame_input.time.to_le_bytes());
    let count = events.clone().count() as u32;
    let words = [
        frame_input.dt.to_bits(),
        frame_input.fps.to_bits(),
        frame_input.size.x,
        frame_input.size.y,
        count,
    ];
    out.extend(words.map(u32::to_le_bytes).as_flattened());
    let mut names = frame_input.pad_names.iter();
    for (kind, device, code, value) in events {
        out.extend([kind, device]);
        out.extend(code.to_le_bytes());
        out.extend(value.to_array().map(f32::to_le_bytes).as_flattened());
        if kind == PAD_CONNECTED {
            let name = names.next().map_or("", |name| &name[..name.floor_char_boundary(255)]);
            out.push(name.len() as u8);
            out.extend(name.as_bytes());
        }
    }
}

const PAD_CONNECTED: u8 = 7;

/// An event's kind, device, code and value. `None` for one that a game never sees.
fn fields(event: Event) -> Option<(u8, u8, u16, Vec2)> {
    fn code<T: PartialEq>(all: &[T], one: T) -> u16 {
        all.iter().position(|other| *other == one).expect("the format lists every one") as u16
    }
    let edge_value = |edge| Vec2::X * f32::from(edge == Edge::Down);
    Some(match event {
        Event::Key(key, edge) => (1, 0, key.code(), edge_value(edge)),
        Event::MouseButton(button, edge) => {
            (2, 0, code(&MouseButton::ALL, button), edge_value(edge))
        }
        Event::MouseAt(at) => (3, 0, 0, at),
        Event::MouseMoved(by) => (4, 0, 0, by),
        Event::Wheel(notches) => (5, 0, 0, Vec2::new(notches, 0.0)),
        Event::FocusLost => (6, 0, 0, Vec2::ZERO),
        Event::PadConnected(pad) => (PAD_CONNECTED, pad.0, 0, Vec2::ZERO),
        Event::PadGone(pad) => (8, pad.0, 0, Vec2::ZERO),
        Event::PadButton(pad, button, edge) => {
            (9, pad.0, code(&PadButton::ALL, button), edge_value(edge))
        }
        Event::PadAxis(pad, axis, to) => (10, pad.0, code(&PadAxis::ALL, axis), Vec2::new(to, 0.0)),
        Event::Touch(finger, Some(at)) => (11, finger.0, 0, at),
        Event::Touch(finger, None) => (12, finger.0, 0, Vec2::ZERO),
        Event::Interrupted => (13, 0, 0, Vec2::ZERO),
        Event::FocusGained | Event::SwitchConsole(_) | Event::Quit => return None,
    })
}

fn event(kind: u8, device: u8, code: u16, value: Vec2) -> Option<Event> {
    let (edge, at) = (if value.x == 0.0 { Edge::Up } else { Edge::Down }, usize::from(code));
    let pad = (usize::from(device) < MAX_PADS).then_some(PadSlot(device));
    let finger = (usize::from(device) < MAX_FINGERS).then_some(Finger(device));
    Some(match kind {
        _ if !value.is_finite() => return None,
        1 => Event::Key(Key::from_code(code)?, edge),
        2 => Event::MouseButton(*MouseButton::ALL.get(at)?, edge),
        3 => Event::MouseAt(value),
        4 => Event::MouseMoved(value),
        5 => Event::Wheel(value.x),
        6 => Event::FocusLost,
        PAD_CONNECTED => Event::PadConnected(pad?),
        8 => Event::PadGone(pad?),
        9 => Event::PadButton(pad?, *PadButton::ALL.get(at)?, edge),
        10 => Event::PadAxis(pad?, *PadAxis::ALL.get(at)?, value.x),
        11 => Event::Touch(finger?, Some(value)),
        12 => Event::Touch(finger?, None),
        13 => Event::Interrupted,
        _ => return None,
    })
}

fn fill(source: &mut dyn Read, bytes: &mut [u8]) -> Result<(), ReadError> {
    source.read_exact(bytes).map_err(|error| match error.kind() {
        io::ErrorKind::UnexpectedEof => ReadError::Truncated,
        _ => ReadError::Io(error),
    })
}

pub(super) fn take<const N: usize>(source: &mut dyn Read) -> Result<[u8; N], ReadError> {
    let mut bytes = [0; N];
    fill(source, &mut bytes).map(|()| bytes)
}

pub(super) fn read_record(
    source: &mut dyn Read,
    frame_input: &mut FrameInput,
) -> Result<Record, ReadError> {
    match take(source)? {
        [FRAME] => read_frame(source, frame_input).map(|()| Record::Frame),
        [HASH] => Ok(Record::Hash(Digest(u64::from_le_bytes(take(source)?)))),
        [ANSWER] => read_answer(source).map(Record::Answer),
        [ZERO_FILL] => Err(ReadError::Truncated),
        _ => Err(ReadError::Damaged),
    }
}

fn read_frame(source: &mut dyn Read, frame_input: &mut FrameInput) -> Result<(), ReadError> {
    let word = |source: &mut dyn Read| take(source).map(u32::from_le_bytes);
    let float = |source: &mut dyn Read| word(source).map(f32::from_bits);
    frame_input.time = f64::from_le_bytes(take(source)?);
    (frame_input.dt, frame_input.fps) = (float(source)?, float(source)?);
    frame_input.size = UVec2::new(word(source)?, word(source)?);
    let count = word(source)?;
    let is_valid = (0.0..1e10).contains(&frame_input.time)
        && (0.0..=0.25).contains(&frame_input.dt)
        && frame_input.fps >= 0.0
        && frame_input.size.to_array().iter().all(|side| (1..=MAX_SIDE).contains(side))
        && count <= MAX_EVENTS;
    if !is_valid {
        return Err(ReadError::Damaged);
    }
    frame_input.events.clear();
    frame_input.pad_names.clear();
    for _ in 0..count {
        let [kind, device, low, high] = take(source)?;
        let value = Vec2::new(float(source)?, float(source)?);
        let code = u16::from_le_bytes([low, high]);
        frame_input.events.push(event(kind, device, code, value).ok_or(ReadError::Damaged)?);
        if kind == PAD_CONNECTED {
            let mut name = vec![0; take::<1>(source)?[0].into()];
            fill(source, &mut name)?;
            frame_input.pad_names.push(String::from_utf8(name).map_err(|_| ReadError::Damaged)?);
        }
    }
    Ok(())
}
