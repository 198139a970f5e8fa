//! Puts a GLB file together.

use super::files::MAX_FILE_MIB;
use super::too_large;
use crate::Result;
use serde_json::{Value, json};

const VERTICES: u32 = 34962;
const INDICES: u32 = 34963;

pub(super) struct Glb {
    /// An object.
    pub json: Value,
    binary: Vec<u8>,
}

/// Adds to a list, which is made if need be, and gives the place.
pub(super) fn push(list: &mut Value, item: Value) -> usize {
    let mut items = if let Value::Array(items) = list.take() { items } else { Vec::new() };
    let place = items.len();
    items.push(item);
    *list = items.into();
    place
}

impl Glb {
    /// The JSON has no buffer or view.
    pub fn new(json: Value) -> Self {
        Self { json, binary: Vec::new() }
    }

    pub fn add(&mut self, list: &str, item: Value) -> usize {
        push(&mut self.json[list], item)
    }

    pub fn use_extension(&mut self, name: &str) {
        if !self.json["extensionsUsed"]
            .as_array()
            .is_some_and(|all| all.iter().any(|it| it == name))
        {
            self.add("extensionsUsed", name.into());
        }
    }

    /// `view` has any further properties.
    pub fn add_view(&mut self, bytes: &[u8], mut view: Value) -> usize {
        (view["buffer"], view["byteOffset"]) = (0.into(), self.binary.len().into());
        view["byteLength"] = bytes.len().into();
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.add("bufferViews", view)
    }

    /// Each vertex has `width` floats, from 1 to 4.
    pub fn add_attribute(&mut self, floats: &[f32], width: usize) -> usize {
        let view = self.add_view(bytemuck::cast_slice(floats), json!({"target": VERTICES}));
        let extreme = |pick: fn(f32, f32) -> f32| {
            let along = |axis| floats.iter().skip(axis).step_by(width).copied().reduce(pick);
            Vec::from_iter(
                (0..width).map(along).map(|it| it.filter(|it| it.is_finite()).unwrap_or(0.0)),
            )
        };
        let kind = ["SCALAR", "VEC2", "VEC3", "VEC4"][width - 1];
        let accessor = json!({
            "bufferView": view, "componentType": 5126, "count": floats.len() / width, "type": kind,
            "min": extreme(f32::min), "max": extreme(f32::max),
        });
        self.add("accessors", accessor)
    }

    pub fn add_indices(&mut self, indices: &[u32]) -> usize {
        // The largest number of each width is reserved.
        let is_short = indices.iter().all(|&it| it < u16::MAX.into());
        let (width, kind) = if is_short { (2, 5123) } else { (4, 5125) };
        let bytes =
            Vec::from_iter(indices.iter().flat_map(|it| it.to_le_bytes().into_iter().take(width)));
        let view = self.add_view(&bytes, json!({"target": INDICES}));
        let accessor = json!({"bufferView": view, "componentType": kind, "count": indices.len(), "type": "SCALAR"});
        self.add("accessors", accessor)
    }

    /// Gives what an image's entry is.
    pub fn add_png(&mut self, image: &image::RgbaImage) -> Value {
        let (mut file, is_opaque) = (Vec::new(), image.pixels().all(|it| it[3] == u8::MAX));
        let (kind, width) =
            if is_opaque { (png::ColorType::Rgb, 3) } else { (png::ColorType::Rgba, 4) };
        let bytes = Vec::from_iter(image.pixels().flat_map(|it| it.0.into_iter().take(width)));
        let mut encoder = png::Encoder::new(&mut file, image.width(), image.height());
        encoder.set_color(kind);
        let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(&bytes));
        written.expect("a PNG holds any texture, and memory takes it");
        json!({"bufferView": self.add_view(&file, json!({})), "mimeType": "image/png"})
    }

    pub fn finish(mut self) -> Result<Vec<u8>> {
        if !self.binary.is_empty() {
            self.json["buffers"] = json!([{"byteLength": self.binary.len()}]);
        }
        // glTF allows no empty list.
        if let Some(fields) = self.json.as_object_mut() {
            fields.retain(|_, it| !it.is_null() && !it.as_array().is_some_and(Vec::is_empty));
        }
        // First, so that the start of a file says what made it.
        let asset = self.json.as_object_mut().and_then(|it| it.remove("asset")).unwrap_or_default();
        let mut text = format!("{{\"asset\":{asset},{}", &self.json.to_string()[1..]).into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let mut file = [*b"glTF", 2u32.to_le_bytes(), [0; 4]].concat();
        for (kind, chunk) in [(b"JSON", text), (b"BIN\0", self.binary)] {
            if !chunk.is_empty() {
                file.extend([&(chunk.len() as u32).to_le_bytes(), kind, &chunk[..]].concat());
            }
        }
        if file.len() as u64 > MAX_FILE_MIB << 20 {
            return Err(too_large(format!(
                "the GLB would be past the limit of {MAX_FILE_MIB} MiB"
            )));
        }
        let length = (file.len() as u32).to_le_bytes();
        file[8..12].copy_from_slice(&length);
        Ok(file)
    }
}
