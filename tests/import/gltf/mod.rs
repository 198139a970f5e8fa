//! glTF and GLB.

mod animation;
mod compression;
mod damaged;
mod deformation;
mod extensions;
mod geometry;
mod layers;
mod lights;
mod retargeting;
mod scenes;
mod spelling;
mod unseen;

use palmlight::{Geometry, Model, Result, Vec3};
use serde_json::{Value, json};

const I8: u32 = 5120;
const U8: u32 = 5121;
const I16: u32 = 5122;
const U16: u32 = 5123;
const U32: u32 = 5125;
const F32: u32 = 5126;

const TRIANGLE: [Vec3; 3] = [Vec3::ZERO, Vec3::X, Vec3::Y];

#[derive(Clone, Debug)]
struct File {
    json: Value,
    bin: Vec<u8>,
}

fn floats(values: impl IntoIterator<Item = f32>) -> Vec<u8> {
    values.into_iter().flat_map(f32::to_le_bytes).collect()
}

fn push(list: &mut Value, item: Value) -> usize {
    let list = list.as_array_mut().unwrap();
    list.push(item);
    list.len() - 1
}

impl File {
    /// One node with one primitive, whose positions are accessor 0.
    fn new(positions: &[Vec3]) -> Self {
        let json = json!({
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [0]}],
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
            "accessors": [], "bufferViews": [], "buffers": [{}],
        });
        let mut file = Self { json, bin: Vec::new() };
        let bytes = floats(positions.iter().flat_map(Vec3::to_array));
        file.accessor(&bytes, F32, "VEC3", positions.len());
        file
    }

    fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.bin.len(), "byteLength": bytes.len()});
        self.bin.extend(bytes);
        self.bin.resize(self.bin.len().next_multiple_of(4), 0);
        self.json["buffers"][0]["byteLength"] = self.bin.len().into();
        push(&mut self.json["bufferViews"], view)
    }

    fn accessor(&mut self, bytes: &[u8], component: u32, shape: &str, count: usize) -> usize {
        let view = self.view(bytes);
        let accessor =
            json!({"bufferView": view, "componentType": component, "type": shape, "count": count});
        push(&mut self.json["accessors"], accessor)
    }

    fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    fn attribute(&mut self, name: &str, bytes: &[u8], component: u32, shape: &str) -> &mut Value {
        let count = self.json["accessors"][0]["count"].as_u64().unwrap() as usize;
        let accessor = self.accessor(bytes, component, shape, count);
        self.primitive()["attributes"][name] = accessor.into();
        &mut self.json["accessors"][accessor]
    }

    fn indices(&mut self, bytes: &[u8], component: u32, count: usize) {
        self.primitive()["indices"] = self.accessor(bytes, component, "SCALAR", count).into();
    }

    fn glb(&self) -> Vec<u8> {
        let mut text = self.json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |number: usize| (number as u32).to_le_bytes();
        let header = [*b"glTF", word(2), word(28 + text.len() + self.bin.len())].concat();
        let chunk = |kind: &[u8], bytes: &[u8]| [&word(bytes.len()), kind, bytes].concat();
        [header, chunk(b"JSON", &text), chunk(b"BIN\0", &self.bin)].concat()
    }

    fn load(&self) -> Result<Model> {
        crate::load(&[("model.glb", &self.glb())])
    }

    fn geometry(&self) -> Geometry {
        crate::parts(&self.load().unwrap())[0].0.geometry().clone()
    }
}
