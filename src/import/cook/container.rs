//! Writes fields into sections, and sections into a file.

use crate::import::cooked::{ASSETS, Asset, HEADER_BYTES, NONE, SIGNATURE, VERSION};
use crate::import::files::MAX_FILE_MIB;
use crate::import::too_large;
use crate::{Color, Extras, Result};
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// The counterpart of the reader's `Fields`.
#[derive(Default)]
pub(super) struct Section(pub Vec<u8>);

impl Section {
    pub fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.0.extend(bytes);
        self
    }

    pub fn word(&mut self, word: usize) -> &mut Self {
        self.bytes(&(word as u32).to_le_bytes())
    }

    pub fn counted(&mut self, bytes: impl AsRef<[u8]>) -> &mut Self {
        self.word(bytes.as_ref().len()).bytes(bytes.as_ref())
    }

    pub fn one_of<T: PartialEq>(&mut self, values: &[T], value: T) -> &mut Self {
        self.bytes(&[values
            .iter()
            .position(|it| *it == value)
            .expect("the format lists every value") as u8])
    }

    pub fn flag(&mut self, flag: bool) -> &mut Self {
        self.bytes(&[flag.into()])
    }

    pub fn optional_index(&mut self, index: Option<usize>) -> &mut Self {
        self.word(index.unwrap_or(NONE as usize))
    }

    pub fn floats(&mut self, floats: &[f32]) -> &mut Self {
        self.0.extend(floats.iter().flat_map(|it| it.to_le_bytes()));
        self
    }

    pub fn color(&mut self, Color { r, g, b, a }: Color) -> &mut Self {
        self.floats(&[r, g, b, a])
    }

    pub fn optional<T>(
        &mut self,
        value: Option<T>,
        write: impl FnOnce(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        self.flag(value.is_some());
        if let Some(value) = value { write(self, value) } else { self }
    }

    pub fn extras(&mut self, extras: &Extras) -> &mut Self {
        self.optional(extras.json(), Self::counted)
    }
}

/// Equal sections are stored once.
#[derive(Default)]
pub(super) struct Container {
    sections: Vec<Rc<[u8]>>,
    numbers: FxHashMap<Rc<[u8]>, usize>,
}

impl Container {
    pub fn add(&mut self, section: Vec<u8>) -> usize {
        *self.numbers.entry(section.into()).or_insert_with_key(|section| {
            self.sections.push(section.clone());
            self.sections.len() - 1
        })
    }

    /// For the one that leads to the others, whatever it equals.
    pub fn add_last(&mut self, section: Vec<u8>) {
        self.sections.push(section.into());
    }

    pub fn finish(self, asset: Asset) -> Result<Vec<u8>> {
        let mut file = Section(vec![0; HEADER_BYTES]);
        file.one_of(&ASSETS, asset).word(self.sections.len());
        self.sections.iter().for_each(|section| _ = file.counted(section));
        let mut file = file.0;
        if file.len() as u64 > MAX_FILE_MIB << 20 {
            return Err(too_large(format!(
                "cooked, it would be past the limit of {MAX_FILE_MIB} MiB"
            )));
        }
        let words = [VERSION, file.len() as u32, crc32fast::hash(&file[HEADER_BYTES..])]
            .map(u32::to_le_bytes);
        file[..HEADER_BYTES].copy_from_slice(&[SIGNATURE, words.as_flattened()].concat());
        Ok(file)
    }
}
