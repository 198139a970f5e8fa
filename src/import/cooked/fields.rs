//! Reads little-endian fields, and refuses any that is cut short or out of range.

use super::{NONE, damaged};
use crate::import::budget::Budget;
use crate::{Color, Extras, Result};
use serde::de::IgnoredAny;

/// What is left to read.
pub(super) struct Fields<'a>(pub &'a [u8]);

impl<'a> Fields<'a> {
    pub fn bytes(&mut self, count: usize) -> Result<&'a [u8]> {
        self.0.split_off(..count).ok_or_else(|| damaged("it is truncated"))
    }

    pub fn word(&mut self) -> Result<u32> {
        self.bytes(4).map(bytemuck::pod_read_unaligned).map(u32::from_le)
    }

    /// Bytes that follow their length.
    pub fn counted(&mut self) -> Result<&'a [u8]> {
        self.word().and_then(|count| self.bytes(count as usize))
    }

    pub fn one_of<T: Copy>(&mut self, values: &[T]) -> Result<T> {
        values
            .get(usize::from(self.bytes(1)?[0]))
            .copied()
            .ok_or_else(|| damaged("it has a value of no known kind"))
    }

    pub fn flag(&mut self) -> Result<bool> {
        self.one_of(&[false, true])
    }

    /// A place in a list of `count`, or none.
    pub fn optional_index(&mut self, count: usize) -> Result<Option<usize>> {
        match self.word()? {
            NONE => Ok(None),
            index if (index as usize) < count => Ok(Some(index as usize)),
            _ => Err(damaged("an index is out of range")),
        }
    }

    pub fn index(&mut self, count: usize) -> Result<usize> {
        self.optional_index(count)?.ok_or_else(|| damaged("an index is missing"))
    }

    /// It may be infinite.
    pub fn any_float(&mut self) -> Result<f32> {
        self.word().map(f32::from_bits)
    }

    pub fn floats<const N: usize>(&mut self) -> Result<[f32; N]> {
        let words = self.bytes(N * 4)?.as_chunks().0;
        let floats: [f32; N] = std::array::from_fn(|at| f32::from_le_bytes(words[at]));
        floats
            .iter()
            .all(|it| it.is_finite())
            .then_some(floats)
            .ok_or_else(|| damaged("a number is NaN or infinite"))
    }

    pub fn color(&mut self) -> Result<Color> {
        Ok(Color::rgba(self.any_float()?, self.any_float()?, self.any_float()?, self.any_float()?))
    }

    pub fn text(&mut self) -> Result<&'a str> {
        str::from_utf8(self.counted()?).map_err(|_| damaged("its text is not UTF-8"))
    }

    pub fn optional<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        self.flag()?.then(|| read(self)).transpose()
    }

    pub fn extras(&mut self, budget: &mut Budget) -> Result<Extras> {
        let Some(json) = self.optional(Self::text)? else { return Ok(Extras::default()) };
        budget.reserve_growth::<u8>(json.len() + 16)?;
        serde_json::from_str::<IgnoredAny>(json).map_err(|_| damaged("its extras are not JSON"))?;
        Ok(Extras::from_json(json.into()))
    }

    /// How many items follow. Each takes at least a byte.
    pub fn count(&mut self) -> Result<usize> {
        let count = self.word()? as usize;
        if count <= self.0.len() { Ok(count) } else { Err(damaged("it is truncated")) }
    }

    pub fn list<T>(
        &mut self,
        budget: &mut Budget,
        mut read: impl FnMut(&mut Self, &mut Budget) -> Result<T>,
    ) -> Result<Vec<T>> {
        let count = self.count()?;
        budget.reserve_for::<T>(count)?;
        let mut list = Vec::with_capacity(count);
        for _ in 0..count {
            list.push(read(self, budget)?);
        }
        Ok(list)
    }
}
