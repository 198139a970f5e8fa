//! One of SDL's mapping lines: `GUID,name,a:b0,leftx:a0,dpup:h0.1,...`.

use super::Capabilities;
use super::mapping::{BindingInput, BindingOutput, Span};
use crate::platform::input::{PadAxis, PadButton};
use evdev::{AbsoluteAxisCode as Abs, KeyCode};

/// An input as SDL numbers it, among those that the device has.
#[derive(Clone, Copy, Debug)]
enum SdlInput {
    Button(u8),
    Axis(u8, Span),
    InvertedAxis(u8, Span),
    /// The hat, which of its two axes, and which way.
    Hat(u8, usize, Span),
}

#[derive(Debug)]
pub(super) struct MappingLine {
    /// Bus, CRC (here always zero), vendor, 0, product, 0, version, 0. `None` for SDL's
    /// `xinput`, `hidapi` and `default`.
    pub guid: Option<[u16; 8]>,
    pub name_crc: Option<u16>,
    pub name: String,
    bindings: Vec<(BindingOutput, SdlInput)>,
}

impl MappingLine {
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
    pub fn resolve(&self, pad: &Capabilities) -> Vec<(BindingOutput, Option<BindingInput>)> {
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
            SdlInput::Button(at) => keys.get(usize::from(at)).copied().map(BindingInput::Key),
            SdlInput::Axis(at, span) => Some(BindingInput::Axis(axis(at)?, span)),
            SdlInput::InvertedAxis(at, span) => Some(BindingInput::InvertedAxis(axis(at)?, span)),
            SdlInput::Hat(at, which, span) => {
                Some(BindingInput::Axis(Abs(hats.get(usize::from(at))?[which]), span))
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
            let is_on_a_face = |binding: &&(BindingOutput, SdlInput)| match **binding {
                (BindingOutput::Button(South | East | West | North), SdlInput::Button(at)) => keys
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
fn parse_target(key: &str) -> Option<BindingOutput> {
    let (span, name) = split_sign(key);
    Some(match name {
        "a" => BindingOutput::Button(PadButton::South),
        "b" => BindingOutput::Button(PadButton::East),
        "x" => BindingOutput::Button(PadButton::West),
        "y" => BindingOutput::Button(PadButton::North),
        "dpup" => BindingOutput::Button(PadButton::Up),
        "dpdown" => BindingOutput::Button(PadButton::Down),
        "dpleft" => BindingOutput::Button(PadButton::Left),
        "dpright" => BindingOutput::Button(PadButton::Right),
        "leftshoulder" => BindingOutput::Button(PadButton::LeftShoulder),
        "rightshoulder" => BindingOutput::Button(PadButton::RightShoulder),
        "leftstick" => BindingOutput::Button(PadButton::LeftStick),
        "rightstick" => BindingOutput::Button(PadButton::RightStick),
        "start" => BindingOutput::Button(PadButton::Start),
        "back" => BindingOutput::Button(PadButton::Select),
        "guide" => BindingOutput::Button(PadButton::Home),
        "leftx" => BindingOutput::Axis(PadAxis::LeftX, span),
        "lefty" => BindingOutput::Axis(PadAxis::LeftY, span),
        "rightx" => BindingOutput::Axis(PadAxis::RightX, span),
        "righty" => BindingOutput::Axis(PadAxis::RightY, span),
        "lefttrigger" => BindingOutput::Axis(PadAxis::LeftTrigger, Span::Whole),
        "righttrigger" => BindingOutput::Axis(PadAxis::RightTrigger, Span::Whole),
        _ => return None,
    })
}

fn parse_input(value: &str) -> Option<SdlInput> {
    let (span, value) = split_sign(value);
    Some(match value.split_at_checked(1)? {
        ("b", number) => SdlInput::Button(number.parse().ok()?),
        ("a", number) => match number.strip_suffix('~') {
            Some(number) => SdlInput::InvertedAxis(number.parse().ok()?, span),
            None => SdlInput::Axis(number.parse().ok()?, span),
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
            SdlInput::Hat(hat.parse().ok()?, which, span)
        }
        _ => return None,
    })
}
