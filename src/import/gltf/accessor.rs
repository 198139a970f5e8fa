//! Reads the elements of an accessor in place. Every range is checked when it is opened.

use super::buffers::{self, BufferView};
use super::document::Document;
use super::{item, known};
use crate::Result;
use crate::import::{Draft, damaged, too_large};
use gltf::json::accessor::{ComponentType, GenericComponentType, Type, sparse};
use gltf::json::{self, Index, validation::Checked};
use serde::Deserialize;
use std::ops::RangeInclusive;

const MAX_COUNT: u64 = 1 << 26;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct AccessorJson {
    pub buffer_view: Option<Index<json::buffer::View>>,
    byte_offset: Option<u64>,
    pub count: u64,
    pub component_type: Checked<GenericComponentType>,
    #[serde(rename = "type")]
    shape: Checked<Type>,
    #[serde(default)]
    pub normalized: bool,
    sparse: Option<Box<sparse::Sparse>>,
}

#[cfg(feature = "draco")]
impl AccessorJson {
    pub fn plain(component: ComponentType, shape: Type, count: usize) -> Self {
        Self {
            buffer_view: None,
            byte_offset: None,
            count: count as u64,
            component_type: Checked::Valid(GenericComponentType(component)),
            shape: Checked::Valid(shape),
            normalized: false,
            sparse: None,
        }
    }
}

pub(super) struct Accessor<'a> {
    count: usize,
    width: usize,
    component: ComponentType,
    normalized: bool,
    /// `None` means zeros.
    dense: Option<Elements<'a>>,
    sparse: Option<Sparse<'a>>,
}

/// Elements that replace some of the dense ones.
struct Sparse<'a> {
    /// In ascending order.
    element_indices: Vec<u32>,
    values: Elements<'a>,
}

struct Elements<'a> {
    bytes: &'a [u8],
    size: usize,
    stride: usize,
}

impl<'a> Elements<'a> {
    fn new(view: BufferView<'a>, offset: u64, count: usize, size: usize) -> Result<Self> {
        let stride = view.stride.unwrap_or(size);
        if stride < size {
            return Err(damaged(format!(
                "its stride is {stride}, but an element has {size} bytes"
            )));
        }
        let length = count.checked_sub(1).map_or(0, |last| {
            (last as u64).saturating_mul(stride as u64).saturating_add(size as u64)
        });
        let bytes = buffers::slice(view.bytes, offset, length).ok_or_else(|| {
            damaged(format!("its {count} elements run out of the range of its buffer view"))
        })?;
        Ok(Self { bytes, size, stride })
    }

    fn get(&self, index: usize) -> &'a [u8] {
        &self.bytes[index * self.stride..][..self.size]
    }
}

impl<'a> Sparse<'a> {
    fn new(
        document: &'a Document,
        draft: &mut Draft,
        source: &sparse::Sparse,
        of: usize,
        size: usize,
    ) -> Result<Self> {
        let count = usize::try_from(source.count.0).ok().filter(|&count| count <= of);
        let count = count.ok_or_else(|| damaged("it has more sparse elements than elements"))?;
        let (indices, values) = (&source.indices, &source.values);
        let width = known(&indices.component_type, "sparse index type")?.0.size();
        let view = document.view(indices.buffer_view)?;
        let indices = Elements::new(view, indices.byte_offset.0, count, width)?;
        let view = document.view(values.buffer_view)?;
        let values = Elements::new(view, values.byte_offset.0, count, size)?;
        draft.budget.reserve_for::<u32>(count)?;
        let element_indices: Vec<u32> =
            (0..count).map(|index| unsigned(indices.get(index))).collect();
        if !element_indices.is_sorted()
            || element_indices.last().is_some_and(|&last| last as usize >= of)
        {
            return Err(damaged("a sparse index is out of range or out of order"));
        }
        Ok(Self { element_indices, values })
    }
}

impl<'a> Accessor<'a> {
    /// `widths` is how many components an element may have.
    pub fn open(
        document: &'a Document,
        draft: &mut Draft,
        index: Index<json::Accessor>,
        widths: RangeInclusive<usize>,
    ) -> Result<Self> {
        let source = item(&document.accessors, index, "accessor")?;
        Self::new(document, draft, source, widths)
            .map_err(|error| error.about(format_args!("accessor {}", index.value())))
    }

    fn new(
        document: &'a Document,
        draft: &mut Draft,
        source: &AccessorJson,
        widths: RangeInclusive<usize>,
    ) -> Result<Self> {
        let component = known(&source.component_type, "component type")?.0;
        let shape = known(&source.shape, "element type")?;
        if !widths.contains(&shape.multiplicity()) {
            return Err(damaged(format!("its type, {shape:?}, does not fit its use")));
        }
        let count = source.count;
        if count > MAX_COUNT {
            return Err(too_large(format!(
                "its count of {count} is past the limit of {MAX_COUNT}"
            )));
        }
        let (count, size) = (count as usize, component.size() * shape.multiplicity());
        let offset = source.byte_offset.unwrap_or(0);
        let dense = |view| Elements::new(document.view(view)?, offset, count, size);
        let sparse = |sparse| Sparse::new(document, draft, sparse, count, size);
        Ok(Self {
            count,
            width: shape.multiplicity(),
            component,
            normalized: source.normalized,
            dense: source.buffer_view.map(dense).transpose()?,
            sparse: source.sparse.as_deref().map(sparse).transpose()?,
        })
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// For colours, whose integers can only be fractions, though some exporters do not say so.
    pub fn normalized(self) -> Self {
        Self { normalized: true, ..self }
    }

    /// `None` means zeros.
    fn element(&self, index: usize) -> Option<&'a [u8]> {
        let replaced = self.sparse.as_ref().and_then(|sparse| {
            Some(sparse.values.get(sparse.element_indices.binary_search(&(index as u32)).ok()?))
        });
        replaced.or_else(|| Some(self.dense.as_ref()?.get(index)))
    }

    /// The element at `index`, which is less than the count. Components that it lacks are zero.
    pub fn floats<const N: usize>(&self, index: usize) -> [f32; N] {
        let mut values = [0.0; N];
        let components = self.element(index).unwrap_or_default().chunks(self.component.size());
        for (value, bytes) in values.iter_mut().zip(components) {
            *value = self.float(unsigned(bytes));
        }
        values
    }

    fn float(&self, bits: u32) -> f32 {
        let (value, one) = match self.component {
            ComponentType::F32 => return f32::from_bits(bits),
            ComponentType::I8 => (f32::from(bits as i8), f32::from(i8::MAX)),
            ComponentType::U8 => (bits as f32, f32::from(u8::MAX)),
            ComponentType::I16 => (f32::from(bits as i16), f32::from(i16::MAX)),
            ComponentType::U16 => (bits as f32, f32::from(u16::MAX)),
            ComponentType::U32 => (bits as f32, u32::MAX as f32),
        };
        if self.normalized { (value / one).max(-1.0) } else { value }
    }

    /// How many components an element has.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The elements of a scalar accessor, as indices into `vertices` vertices.
    pub fn indices(&self, vertices: usize) -> Result<Vec<u32>> {
        if self.component == ComponentType::F32 {
            return Err(damaged("the indices are floats"));
        }
        let all = (0..self.count).map(|index| self.element(index).map_or(0, unsigned));
        let indices: Vec<u32> = all.collect();
        match indices.iter().find(|&&index| index as usize >= vertices) {
            Some(index) => Err(damaged(format!(
                "index {index} is out of range: there are {vertices} vertices"
            ))),
            None => Ok(indices),
        }
    }
}

/// Little-endian, of up to four bytes.
fn unsigned(bytes: &[u8]) -> u32 {
    bytes.iter().rev().fold(0, |value, &byte| value << 8 | u32::from(byte))
}
