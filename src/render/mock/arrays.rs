//! Buffers, and the vertex arrays of both APIs that point into them.

use super::context::{Context, Outcome, Slot, unsigned};
use super::entry::{In, Out};
use super::es1;
use super::gl::*;
use glam::Vec4;
use std::rc::Rc;

const MAX_ATTRIBUTES: u32 = 8;

#[derive(Default)]
pub(super) struct Buffer {
    pub size: usize,
    /// `None` until the caller supplies contents.
    bytes: Option<Rc<[u8]>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Array {
    Position,
    Normal,
    Color,
    TexCoord(u32),
    Attribute(u32),
}

/// An array's layout and the bytes behind it.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Stream {
    bytes: Rc<[u8]>,
    pub components: usize,
    pub kind: u32,
    normalized: bool,
    stride: usize,
    offset: usize,
}

impl Stream {
    pub fn fetch(&self, indices: &[usize]) -> Vec<Vec4> {
        let size = component_size(self.kind);
        let vertex = |index: &usize| {
            let mut vertex = Vec4::W;
            let bytes = self.bytes[self.offset + index * self.stride..].chunks(size);
            for (i, bytes) in bytes.take(self.components).enumerate() {
                vertex[i] = self.component(bytes);
            }
            vertex
        };
        indices.iter().map(vertex).collect()
    }

    fn component(&self, bytes: &[u8]) -> f32 {
        let (value, steps) = match (self.kind, bytes) {
            (FLOAT, &[a, b, c, d]) => return f32::from_ne_bytes([a, b, c, d]),
            (FIXED, &[a, b, c, d]) => return i32::from_ne_bytes([a, b, c, d]) as f32 / 65536.0,
            (SHORT, &[a, b]) => (f32::from(i16::from_ne_bytes([a, b])), 65535.0),
            (UNSIGNED_SHORT, &[a, b]) => (f32::from(u16::from_ne_bytes([a, b])), 65535.0),
            (BYTE, _) => (f32::from(bytes[0] as i8), 255.0),
            _ => (f32::from(bytes[0]), 255.0),
        };
        match self.kind {
            _ if !self.normalized => value,
            BYTE | SHORT => (2.0 * value + 1.0) / steps,
            _ => value / steps,
        }
    }
}

pub(super) fn component_size(kind: u32) -> usize {
    match kind {
        BYTE | UNSIGNED_BYTE => 1,
        SHORT | UNSIGNED_SHORT => 2,
        _ => 4,
    }
}

pub(super) fn attribute(index: u32) -> Outcome<Array> {
    let fits = index < MAX_ATTRIBUTES;
    require!(fits, INVALID_VALUE, "attribute {index} is past the limit of {MAX_ATTRIBUTES}");
    Ok(Array::Attribute(index))
}

impl Context {
    pub fn gen_buffers(&mut self, count: i32, names: Out<u32>) -> Outcome {
        names.generate(count, &mut self.buffers)
    }

    pub fn delete_buffers(&mut self, count: i32, names: In<u32>) -> Outcome {
        for name in names.read_names(count)? {
            self.buffers.remove(name)?;
            self.forget(|slot, bound| {
                matches!(slot, Slot::Buffer { .. } | Slot::Pointer(_)) && bound == name
            });
        }
        Ok(())
    }

    fn buffer_slot(&self, target: u32) -> Outcome<Slot> {
        self.one_of("buffer target", target, &[ARRAY_BUFFER, ELEMENT_ARRAY_BUFFER])?;
        Ok(Slot::Buffer { target })
    }

    pub fn bind_buffer(&mut self, target: u32, name: u32) -> Outcome {
        self.buffers.check_bindable(name)?;
        self.set(self.buffer_slot(target)?, &[name])
    }

    pub fn buffer_data(&mut self, target: u32, size: isize, data: In<u8>, usage: u32) -> Outcome {
        self.one_of_api("usage", usage, [&[STATIC_DRAW, DYNAMIC_DRAW], &[], &[STREAM_DRAW]])?;
        let (name, size) = (self.word(self.buffer_slot(target)?), unsigned("size", size)?);
        let bytes = if data.is_null() { None } else { Some(data.read(size)?.into()) };
        *self.buffers.get_mut(name)? = Buffer { size, bytes };
        Ok(())
    }

    /// A buffer's contents, for something that reads up to `end`.
    pub fn buffer_bytes(&self, name: u32, end: u64, reader: &str) -> Outcome<Rc<[u8]>> {
        require!(name != 0, INVALID_OPERATION, "{reader} is client-side, or its buffer is deleted");
        let Buffer { size, bytes } = self.buffers.get(name)?;
        require!(
            end <= *size as u64,
            INVALID_OPERATION,
            "{reader} reads past the end of buffer {name}: {end} bytes of {size}"
        );
        bytes.clone().ok_or_else(|| violation!(INVALID_OPERATION, "buffer {name} was never filled"))
    }

    /// Every enabled array, checked for a draw that reads vertices up to `highest`.
    pub fn streams(&self, highest: usize) -> Outcome<Vec<(Array, Stream)>> {
        [Array::Position, Array::Normal, Array::Color, Array::TexCoord(0), Array::TexCoord(1)]
            .into_iter()
            .chain((0..MAX_ATTRIBUTES).map(Array::Attribute))
            .filter(|&array| self.is_on(Slot::ArrayEnabled(array)))
            .map(|array| Ok((array, self.stream(array, highest)?)))
            .collect()
    }

    fn stream(&self, array: Array, highest: usize) -> Outcome<Stream> {
        let pointer = self.settings.get(&Slot::Pointer(array));
        let [buffer, components, kind, normalized, stride, offset] =
            std::array::from_fn(|i| pointer.map_or(0, |pointer| pointer[i] as usize));
        let (kind, normalized) = (kind as u32, normalized != 0);
        let last = offset as u64 + highest as u64 * stride as u64;
        let end = last + (components * component_size(kind)) as u64;
        let bytes = self.buffer_bytes(buffer as u32, end, &format!("the {array:?} array"))?;
        Ok(Stream { bytes, components, kind, normalized, stride, offset })
    }

    fn point(&mut self, array: Array, layout: (i32, u32, bool), stride: i32, at: usize) -> Outcome {
        let (components, kind, normalized) = layout;
        let (sizes, integers): (_, &[u32]) = match array {
            Array::Position | Array::Normal | Array::TexCoord(_) => (2..=4, &[BYTE, SHORT]),
            Array::Color => (4..=4, &[UNSIGNED_BYTE]),
            Array::Attribute(_) => (1..=4, &[BYTE, UNSIGNED_BYTE, SHORT, UNSIGNED_SHORT]),
        };
        self.one_of(&format!("{array:?} type"), kind, &[integers, &[FIXED, FLOAT]].concat())?;
        let fits = sizes.contains(&components);
        require!(fits, INVALID_VALUE, "{array:?} cannot have {components} components");
        let buffer = self.word(Slot::Buffer { target: ARRAY_BUFFER });
        require!(buffer != 0, INVALID_OPERATION, "the array is client-side: no buffer is bound");
        let size = component_size(kind);
        let stride = match unsigned("stride", stride)? {
            0 => components as usize * size,
            stride => stride,
        };
        let aligned = at.is_multiple_of(size) && stride.is_multiple_of(size);
        require!(aligned, INVALID_OPERATION, "offset {at} or stride {stride} is misaligned");
        let pointer =
            [buffer as usize, components as usize, kind as usize, normalized.into(), stride, at];
        self.set(Slot::Pointer(array), &pointer.map(|number| number as f64))
    }

    pub fn vertex_pointer(&mut self, size: i32, kind: u32, stride: i32, at: usize) -> Outcome {
        self.point(Array::Position, (size, kind, false), stride, at)
    }

    pub fn normal_pointer(&mut self, kind: u32, stride: i32, at: usize) -> Outcome {
        self.point(Array::Normal, (3, kind, true), stride, at)
    }

    pub fn color_pointer(&mut self, size: i32, kind: u32, stride: i32, at: usize) -> Outcome {
        self.point(Array::Color, (size, kind, true), stride, at)
    }

    pub fn tex_coord_pointer(&mut self, size: i32, kind: u32, stride: i32, at: usize) -> Outcome {
        self.point(self.client_array(es1::TEXTURE_COORD_ARRAY)?, (size, kind, false), stride, at)
    }

    pub fn attribute_pointer(
        &mut self,
        index: u32,
        size: i32,
        kind: u32,
        normalized: u8,
        stride: i32,
        at: usize,
    ) -> Outcome {
        self.point(attribute(index)?, (size, kind, normalized != 0), stride, at)
    }

    pub fn client_active_texture(&mut self, unit: u32) -> Outcome {
        self.set(Slot::ClientActiveTexture, &[self.unit_index(unit)?])
    }

    fn client_array(&self, array: u32) -> Outcome<Array> {
        match array {
            es1::VERTEX_ARRAY => Ok(Array::Position),
            es1::NORMAL_ARRAY => Ok(Array::Normal),
            es1::COLOR_ARRAY => Ok(Array::Color),
            es1::TEXTURE_COORD_ARRAY => Ok(Array::TexCoord(self.word(Slot::ClientActiveTexture))),
            _ => Err(violation!(INVALID_ENUM, "ES 1.1 has no array {array:#06x}")),
        }
    }

    pub fn enable_client_state(&mut self, array: u32) -> Outcome {
        self.set(Slot::ArrayEnabled(self.client_array(array)?), &[true])
    }

    pub fn disable_client_state(&mut self, array: u32) -> Outcome {
        self.set(Slot::ArrayEnabled(self.client_array(array)?), &[false])
    }

    pub fn enable_attribute(&mut self, index: u32) -> Outcome {
        self.set(Slot::ArrayEnabled(attribute(index)?), &[true])
    }

    pub fn disable_attribute(&mut self, index: u32) -> Outcome {
        self.set(Slot::ArrayEnabled(attribute(index)?), &[false])
    }
}
