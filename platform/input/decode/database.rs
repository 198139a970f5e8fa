//! The user's mapping lines, and the choice of a mapping for a pad.

use super::mapping::{BindingInput, BindingOutput, Mapping};
use super::sdl_line::{MappingLine, guid_words};
use super::{Capabilities, Identity, PandoraPart, conventions, handhelds};
use crate::platform::input::PadButton::{Down, East, Left, Right, South, Up};
use evdev::BusType;
use std::cmp::Reverse;

#[derive(Debug, Default)]
pub(crate) struct Database {
    /// Each line with the place that it came from. Of two equal matches the later wins.
    lines: Vec<(String, MappingLine)>,
}

impl Database {
    /// Adds the good lines, and says what is wrong with each of the others.
    pub fn add(&mut self, source: &str, bytes: &[u8]) -> Vec<String> {
        let text = crate::platform::text::decode(bytes);
        let mut faults = Vec::new();
        for (line, number) in crate::platform::text::lines(&text).zip(1..) {
            match MappingLine::parse(line) {
                Ok(line) => {
                    self.lines.extend(line.map(|line| (format!("{source}, line {number}"), line)))
                }
                Err(cause) => faults.push(format!("{source}, line {number}: {cause}")),
            }
        }
        faults
    }

    pub fn mapping(&self, pad: &Capabilities) -> Mapping {
        // The Pandora comes first, since its buttons have the GUID of an Anbernic handheld.
        if let Some(part) = PandoraPart::of(pad) {
            return part.mapping();
        }
        let crc = crc16(pad.name.as_bytes());
        let candidates = self.lines.iter().filter_map(|(place, line)| {
            let distance = version_distance(line.guid?, pad)?;
            let is_its_own = line.name_crc == Some(crc) || line.name == pad.name.trim();
            let bindings = line.resolve(pad);
            let fits =
                is_its_own || !is_built_in(pad) || distance == 0 && has_the_basics(&bindings);
            let rank = (line.name_crc.is_some(), Reverse(distance));
            (fits && line.name_crc.is_none_or(|wanted| wanted == crc)).then(|| {
                let bindings = bindings.into_iter().filter_map(|(to, from)| Some((to, from?)));
                let origin = format!("{place} ({})", line.name);
                (rank, Mapping { origin, bindings: bindings.collect() })
            })
        });
        let best = candidates.max_by_key(|(rank, _)| *rank);
        let from_a_line = best.map(|(_, mapping)| handhelds::by_position(mapping, pad));
        from_a_line.or_else(|| handhelds::mapping(pad)).unwrap_or_else(|| conventions::mapping(pad))
    }
}

/// Unrelated handhelds share made-up ids, so their GUID alone proves little.
fn is_built_in(pad: &Capabilities) -> bool {
    pad.identity.bus == BusType::BUS_HOST.0
}

fn has_the_basics(bindings: &[(BindingOutput, Option<BindingInput>)]) -> bool {
    let is_basic =
        |target| matches!(target, BindingOutput::Button(South | East | Up | Down | Left | Right));
    bindings.iter().all(|&(target, source)| source.is_some() || !is_basic(target))
}

/// `None` for another product's GUID, and zero for this very version. The top bit weighs most, as
/// drivers set it when they renumber a pad's buttons.
fn version_distance(guid: [u16; 8], pad: &Capabilities) -> Option<u16> {
    let Identity { bus, vendor, product, version } = pad.identity;
    let mut bytes = [0; 16];
    bytes[4..15].iter_mut().zip(pad.name.bytes()).for_each(|(byte, letter)| *byte = letter);
    let mut by_name = guid_words(bytes);
    by_name[0] = bus;
    if guid == by_name {
        return Some(0);
    }
    let by_ids = [bus, 0, vendor, 0, product, 0, guid[6], 0];
    (vendor != 0 && guid == by_ids).then_some(guid[6] ^ version)
}

/// CRC-16/ARC, with which SDL tells apart devices that share their ids.
fn crc16(bytes: &[u8]) -> u16 {
    let shift = |crc: u16, _| (crc >> 1) ^ ((crc & 1) * 0xa001);
    bytes.iter().fold(0, |crc, &byte| (0..8).fold(crc ^ u16::from(byte), shift))
}
