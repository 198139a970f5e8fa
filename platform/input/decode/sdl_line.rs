//! One of SDL's mapping lines: `GUID,name,a:b0,leftx:a0,dpup:h0.1,...`.

use super::Capabilities;
use super::mapping::{Source, Span, Target};
use crate::platform::input::{PadAxis, PadButton};
use evdev::{AbsoluteAxisCode as Abs, KeyCode};

/// An input as SDL numbers it, among those that the device has.
#[derive(Clone, Copy, Debug)]
enum Numbered {
    Button(u8),
    Axis(u8, Span),
    InvertedAxis(u8, Span),
    /// The hat, which of its two axes, and which way.
    Hat(u8, usize, Span),
}

#[derive(Debug)]
pub(super) struct Line {
    /// Bus, CRC (here always zero), vendor, 0, product, 0, version, 0. `None` for the words that
    /// stand for other systems' drivers.
    pub guid: Option<[u16; 8]>,
    pub name_crc: Option<u16>,
    pub name: String,
    bindings: Vec<(Target, Numbered)>,
}

impl Line {
    /// `None` for a comment, a blank or another platform's line. The error is the cause.
    pub fn parse(text: &str) -> Result<Option<Self>, String> {
        let fields: Vec<_> = text.split(',').map(unquoted).collect();
        if text.trim_start().starts_with('#') || fields.iter().all(|field| field.is_empty()) {
            return Ok(None);
        }
        let mut fields = fields.into_iter();
        let (guid, name) = (fields.next().unwrap_or_default(), fields.next().unwrap_or_default());
        let fields = fields.filter(|field| !field.is_empty()).take_while(|f| !f.starts_with('#'));
        let fields = fields.map(str::to_ascii_lowercase).collect::<Vec<_>>();
        let mut platforms = fields.iter().filter_map(|field| field.strip_prefix("platform:"));
        if platforms.any(|platform| platform.trim() != "linux") {
            return Ok(None);
        }

        let mut guid = parse_guid(guid)?;
        if name.split_once(':').is_some_and(|(key, _)| parse_target(key).is_some()) {
            return Err(format!("the pad's name is missing before `{name:.40}`"));
        }
        let name_crc =
            guid.as_mut().map(|guid| std::mem::take(&mut guid[1])).filter(|&crc| crc != 0);
        let mut line = Self { guid, name_crc, name: name.into(), bindings: Vec::new() };
        for field in &fields {
            let bad = |what| format!("`{field:.40}` is not {what}");
            let (key, value) = field.split_once(':').ok_or_else(|| bad("of the form a:b0"))?;
            let (key, value) = (key.trim(), value.trim());
            if key == "crc" {
                line.name_crc = Some(u16::from_str_radix(value, 16).map_err(|_| bad("a CRC"))?);
            } else if let Some(target) = parse_target(key).filter(|_| !value.is_empty()) {
                let input = parse_input(value).ok_or_else(|| bad("a button, an axis or a hat"))?;
                line.bindings.push((target, input));
            }
        }
        if line.bindings.is_empty() {
            return Err("it maps no button and no axis".into());
        }
        Ok(Some(line))
    }

    /// The line in the pad's own codes, with `None` for an input that the pad lacks.
    pub fn resolve(&self, pad: &Capabilities) -> Vec<(Target, Option<Source>)> {
        let pairs = (Abs::ABS_HAT0X.0..=Abs::ABS_HAT3Y.0).step_by(2).map(|x| [x, x + 1]);
        let is_hat = |pair: &[u16; 2]| {
            let mut ranges = pair.iter().filter_map(|&code| pad.range(Abs(code))).peekable();
            ranges.peek().is_some() && ranges.all(|range| range.is_digital())
        };
        let hats: Vec<_> = pairs.filter(is_hat).collect();
        let mut axes = pad.axes.clone();
        axes.retain(|(axis, _)| !hats.as_flattened().contains(&axis.0));
        let axis = |at: u8| axes.get(usize::from(at)).map(|&(axis, _)| axis);
        let keys = self.button_order(pad);
        let source = |input| match input {
            Numbered::Button(at) => keys.get(usize::from(at)).copied().map(Source::Key),
            Numbered::Axis(at, span) => Some(Source::Axis(axis(at)?, span)),
            Numbered::InvertedAxis(at, span) => Some(Source::InvertedAxis(axis(at)?, span)),
            Numbered::Hat(at, which, span) => {
                Some(Source::Axis(Abs(hats.get(usize::from(at))?[which]), span))
            }
        };
        self.bindings.iter().map(|&(target, input)| (target, source(input))).collect()
    }

    /// SDL counts a pad's keyboard codes last, but some firmwares' builds count them first. A line
    /// does not say which it means, so take the order that puts the face buttons on face codes.
    fn button_order(&self, pad: &Capabilities) -> Vec<KeyCode> {
        use PadButton::{East, North, South, West};
        let ascending: Vec<_> = pad.keys.iter().collect();
        let first_button = ascending.partition_point(|&key| key < KeyCode::BTN_TRIGGER);
        let usual = [&ascending[first_button..], &ascending[..first_button]].concat();
        let faces = |keys: &[KeyCode]| {
            let is_on_a_face = |binding: &&(Target, Numbered)| match **binding {
                (Target::Button(South | East | West | North), Numbered::Button(at)) => keys
                    .get(usize::from(at))
                    .is_some_and(|key| (KeyCode::BTN_SOUTH..=KeyCode::BTN_WEST).contains(key)),
                _ => false,
            };
            self.bindings.iter().filter(is_on_a_face).count()
        };
        if faces(&ascending) > faces(&usual) { ascending } else { usual }
    }
}

#[inline(never)]
fn unquoted(field: &str) -> &str {
    field.trim().trim_matches('"')
}

fn parse_guid(text: &str) -> Result<Option<[u16; 8]>, String> {
    if ["xinput", "hidapi", "default"].iter().any(|word| text.eq_ignore_ascii_case(word)) {
        return Ok(None);
    }
    let number = u128::from_str_radix(text, 16).ok().filter(|_| text.len() == 32);
    let number = number.ok_or_else(|| format!("`{text:.40}` is not 32 hex digits and a comma"))?;
    Ok(Some(guid_words(number.to_be_bytes())))
}

pub(super) fn guid_words(bytes: [u8; 16]) -> [u16; 8] {
    std::array::from_fn(|at| u16::from_le_bytes([bytes[2 * at], bytes[2 * at + 1]]))
}

fn split_sign(text: &str) -> (Span, &str) {
    match text.split_at_checked(1) {
        Some(("+", rest)) => (Span::Positive, rest),
        Some(("-", rest)) => (Span::Negative, rest),
        _ => (Span::Whole, text),
    }
}

/// `None` for what the common layout lacks, such as paddles, and for SDL's other settings.
#[inline(never)]
fn parse_target(key: &str) -> Option<Target> {
    let (span, name) = split_sign(key);
    Some(match name {
        "a" => Target::Button(PadButton::South),
        "b" => Target::Button(PadButton::East),
        "x" => Target::Button(PadButton::West),
        "y" => Target::Button(PadButton::North),
        "dpup" => Target::Button(PadButton::Up),
        "dpdown" => Target::Button(PadButton::Down),
        "dpleft" => Target::Button(PadButton::Left),
        "dpright" => Target::Button(PadButton::Right),
        "leftshoulder" => Target::Button(PadButton::LeftShoulder),
        "rightshoulder" => Target::Button(PadButton::RightShoulder),
        "leftstick" => Target::Button(PadButton::LeftStick),
        "rightstick" => Target::Button(PadButton::RightStick),
        "start" => Target::Button(PadButton::Start),
        "back" => Target::Button(PadButton::Select),
        "guide" => Target::Button(PadButton::Home),
        "leftx" => Target::Axis(PadAxis::LeftX, span),
        "lefty" => Target::Axis(PadAxis::LeftY, span),
        "rightx" => Target::Axis(PadAxis::RightX, span),
        "righty" => Target::Axis(PadAxis::RightY, span),
        "lefttrigger" => Target::Axis(PadAxis::LeftTrigger, Span::Whole),
        "righttrigger" => Target::Axis(PadAxis::RightTrigger, Span::Whole),
        _ => return None,
    })
}

fn parse_input(value: &str) -> Option<Numbered> {
    let (span, value) = split_sign(value);
    Some(match value.split_at_checked(1)? {
        ("b", number) => Numbered::Button(number.parse().ok()?),
        ("a", number) => match number.strip_suffix('~') {
            Some(number) => Numbered::InvertedAxis(number.parse().ok()?, span),
            None => Numbered::Axis(number.parse().ok()?, span),
        },
        ("h", numbers) => {
            let (hat, direction) = numbers.split_once('.')?;
            let (which, span) = match direction {
                "1" => (1, Span::Negative),
                "2" => (0, Span::Positive),
                "4" => (1, Span::Positive),
                "8" => (0, Span::Negative),
                _ => return None,
            };
            Numbered::Hat(hat.parse().ok()?, which, span)
        }
        _ => return None,
    })
}
