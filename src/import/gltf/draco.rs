//! Rewrites the primitives of `KHR_draco_mesh_compression` as ones with plain accessors.

use super::accessor::AccessorJson;
use super::buffers::ViewJson;
use super::primitive::{AccessorIndex, Compressed, Primitive};
use super::{document::Document, item};
use crate::Result;
use crate::import::{budget::Budget, damaged};
use draco_core::{DataType, DecodeLimits, DecoderBuffer, ErrorKind, Mesh, MeshDecoder};
use draco_core::{PointAttribute, PointIndex};
use gltf::json::accessor::{ComponentType, GenericComponentType, Type};
use gltf::json::mesh::{Mode, Semantic};
use gltf::json::{Index, validation::Checked::Valid};
use rustc_hash::FxHashMap;
use std::mem;

/// What the decoder holds for a face: its own corner tables, and those of each attribute.
const FACE_BYTES: u64 = 120;
const FACE_BYTES_AN_ATTRIBUTE: u64 = 60;
/// Its tables for entropy decoding.
const DECODER_BYTES: u64 = 6 << 20;

/// The accessors that one stream has become.
struct DecodedAccessors {
    indices: AccessorIndex,
    attributes: Vec<(Semantic, AccessorIndex)>,
}

pub(super) fn decompress(document: &mut Document, budget: &mut Budget) -> Result<()> {
    let mut meshes = mem::take(&mut document.meshes);
    // Primitives that differ in their material alone share a stream.
    let mut done: FxHashMap<Compressed, DecodedAccessors> = FxHashMap::default();
    for (number, mesh) in meshes.iter_mut().enumerate() {
        for primitive in &mut mesh.primitives {
            let Some(stream) = primitive.take_compressed() else { continue };
            let plain = match done.remove(&stream) {
                Some(plain) => plain,
                None => rewrite(document, primitive, &stream, budget)
                    .map_err(|error| error.about(format_args!("mesh {number}")))?,
            };
            (primitive.indices, primitive.mode) = (Some(plain.indices), Valid(Mode::Triangles));
            for (name, accessor) in &plain.attributes {
                primitive.attributes.set(name.clone(), *accessor);
            }
            done.insert(stream, plain);
        }
    }
    document.meshes = meshes;
    Ok(())
}

fn rewrite(
    document: &mut Document,
    primitive: &Primitive,
    stream: &Compressed,
    budget: &mut Budget,
) -> Result<DecodedAccessors> {
    let claimed = |index: Option<AccessorIndex>| {
        index.and_then(|index| document.accessors.get(index.value())).map_or(0, |a| a.count)
    };
    let vertices = claimed(primitive.attributes.get(Semantic::Positions));
    let faces = claimed(primitive.indices).max(vertices) / 3;
    let bytes = document.view(stream.buffer_view)?.bytes;
    let (mesh, reserved) = decode(bytes, faces, vertices, stream.attributes.len() as u64, budget)?;

    budget.reserve_for::<[u32; 3]>(mesh.num_faces())?;
    let mut words = Vec::with_capacity(mesh.num_faces() * 3);
    words.extend(mesh.faces().iter().flatten().map(|point| point.0));
    let indices = AccessorJson::plain(ComponentType::U32, Type::Scalar, words.len());
    let indices = add(document, indices, words, budget)?;
    let mut attributes = Vec::new();
    for (name, &id) in &stream.attributes {
        let Valid(name) = name else { continue };
        let Some(declared) = primitive.attributes.get(name.clone()) else { continue };
        let declared = item(&document.accessors, declared, "accessor")?;
        let attribute = (mesh.attribute_by_unique_id(id))
            .ok_or_else(|| damaged(format!("its Draco data has no attribute {id}")))?;
        let (mut accessor, words) = by_point(attribute, mesh.num_points(), budget)?;
        let is_declared_float =
            matches!(declared.component_type, Valid(GenericComponentType(ComponentType::F32)));
        accessor.normalized = declared.normalized || is_declared_float && attribute.normalized();
        attributes.push((name.clone(), add(document, accessor, words, budget)?));
    }
    budget.release(reserved);
    Ok(DecodedAccessors { indices, attributes })
}

/// The stream states no size until it is decoded. So it is held to what the accessors claim, and
/// to twice that each time it proves larger. Returns the bytes that are reserved, too.
fn decode(
    bytes: &[u8],
    faces: u64,
    vertices: u64,
    attributes: u64,
    budget: &mut Budget,
) -> Result<(Mesh, u64)> {
    let mut faces = faces.clamp(64, u32::MAX.into());
    let mut values = vertices.clamp(64, u32::MAX.into()) * 16 * attributes.max(1);
    // A sequential stream's indices are decoded before their number is held to the limit.
    let for_a_byte = if bytes.get(8) == Some(&0) { 80 } else { 16 };
    loop {
        let tables = faces * (FACE_BYTES + FACE_BYTES_AN_ATTRIBUTE * attributes);
        let working = tables + values * 4 + bytes.len() as u64 * for_a_byte;
        budget.reserve(working + DECODER_BYTES)?;
        budget.spend(working, "Draco meshes")?;
        let limits = DecodeLimits::default().with_max_faces(faces).with_max_decoded_bytes(values);
        let (mut buffer, mut mesh) = (DecoderBuffer::new(bytes).with_limits(limits), Mesh::new());
        match MeshDecoder::new().decode(&mut buffer, &mut mesh) {
            Ok(()) => return Ok((mesh, working + DECODER_BYTES)),
            Err(error) if error.kind() == ErrorKind::LimitExceeded => {
                budget.release(working + DECODER_BYTES);
                (faces, values) = (faces * 2, values * 2);
            }
            Err(error) => return Err(damaged(format!("its Draco data is damaged: {error}"))),
        }
    }
}

/// Draco stores each distinct value once, where glTF has one for each vertex.
fn by_point(
    attribute: &PointAttribute,
    points: usize,
    budget: &mut Budget,
) -> Result<(AccessorJson, Vec<u32>)> {
    let unfit = || damaged("an attribute of its Draco data does not fit glTF");
    let component = match attribute.data_type() {
        DataType::Int8 => ComponentType::I8,
        DataType::Uint8 => ComponentType::U8,
        DataType::Int16 => ComponentType::I16,
        DataType::Uint16 => ComponentType::U16,
        DataType::Uint32 => ComponentType::U32,
        DataType::Float32 => ComponentType::F32,
        _ => return Err(unfit()),
    };
    let shapes = [Type::Scalar, Type::Vec2, Type::Vec3, Type::Vec4];
    let width = usize::from(attribute.num_components());
    let shape = *shapes.get(width.wrapping_sub(1)).ok_or_else(unfit)?;
    let size = component.size() * width;
    budget.reserve((points as u64 * size as u64).next_multiple_of(4))?;
    let mut words = vec![0u32; (points * size).div_ceil(4)];
    let elements = bytemuck::cast_slice_mut::<_, u8>(&mut words).chunks_exact_mut(size);
    for (point, element) in (0..points as u32).zip(elements) {
        let value = u64::from(attribute.mapped_index(PointIndex(point)).0);
        let start = value.saturating_mul(attribute.byte_stride() as u64);
        let source = super::buffers::slice(attribute.buffer().data(), start, size as u64);
        element.copy_from_slice(source.ok_or_else(unfit)?);
    }
    Ok((AccessorJson::plain(component, shape, points), words))
}

fn add(
    document: &mut Document,
    mut accessor: AccessorJson,
    words: Vec<u32>,
    budget: &mut Budget,
) -> Result<AccessorIndex> {
    accessor.buffer_view = Some(Index::new(document.buffer_views.len() as u32));
    budget.push(&mut document.buffer_views, ViewJson::of(words))?;
    budget.push(&mut document.accessors, accessor)?;
    Ok(Index::new(document.accessors.len() as u32 - 1))
}
