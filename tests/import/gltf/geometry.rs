//! Accessors, primitive modes and buffers.

use super::*;
use base64::prelude::*;
use palmlight::{Color, Topology, Vec2};

fn corners(geometry: &Geometry) -> Vec<Vec3> {
    let at = |&index: &u32| geometry.positions()[index as usize];
    geometry.indices().map_or(geometry.positions().to_vec(), |all| all.iter().map(at).collect())
}

fn row(count: usize) -> Vec<Vec3> {
    (0..count).map(|x| Vec3::new(x as f32, (x % 2) as f32, 0.0)).collect()
}

#[test]
fn every_index_width_gives_the_same_triangle() {
    for (component, width) in [(U8, 1), (U16, 2), (U32, 4)] {
        let mut file = File::new(&TRIANGLE);
        let bytes = [2u32, 0, 1].map(|index| index.to_le_bytes()[..width].to_vec()).concat();
        file.indices(&bytes, component, 3);
        assert_eq!(corners(&file.geometry()), [Vec3::Y, Vec3::ZERO, Vec3::X]);
    }
}

#[test]
fn indices_past_sixteen_bits_are_kept() {
    let (positions, order) = (row(90_000), Vec::from_iter((0..90_000u32).rev()));
    let mut file = File::new(&positions);
    file.primitive()["attributes"]["NORMAL"] = 0.into();
    file.indices(&Vec::from_iter(order.iter().flat_map(|i| i.to_le_bytes())), U32, order.len());
    assert_eq!(file.geometry().indices().unwrap(), order);
}

#[test]
fn missing_normals_are_flat() {
    let mut file = File::new(&[Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z]);
    file.indices(&[0, 1, 2, 0, 2, 3], U8, 6);
    assert_eq!(file.geometry().normals(), [[Vec3::Z; 3], [Vec3::X; 3]].concat());
}

#[test]
fn strips_fans_and_loops_become_lists() {
    let modes: [(Topology, &[usize]); 7] = [
        (Topology::Points, &[0, 1, 2, 3]),
        (Topology::Lines, &[0, 1, 2, 3]),
        (Topology::Lines, &[0, 1, 1, 2, 2, 3, 3, 0]),
        (Topology::Lines, &[0, 1, 1, 2, 2, 3]),
        (Topology::Triangles, &[0, 1, 2]),
        (Topology::Triangles, &[0, 1, 2, 1, 3, 2]),
        (Topology::Triangles, &[1, 2, 0, 2, 3, 0]),
    ];
    for (mode, (topology, order)) in modes.into_iter().enumerate() {
        let mut file = File::new(&row(4));
        file.primitive()["mode"] = mode.into();
        let geometry = file.geometry();
        assert_eq!(geometry.topology(), topology);
        assert_eq!(
            corners(&geometry),
            Vec::from_iter(order.iter().map(|&at| row(4)[at])),
            "{mode}"
        );
    }
}

#[test]
fn a_primitive_copies_only_the_vertices_that_it_uses() {
    let mut file = File::new(&row(100));
    file.primitive()["attributes"]["NORMAL"] = 0.into();
    file.indices(&[70, 50, 61], U8, 3);
    let geometry = file.geometry();
    assert_eq!(geometry.positions().len(), 3);
    assert_eq!(corners(&geometry), [70, 50, 61].map(|at| row(100)[at]));
}

#[test]
fn interleaved_and_quantised_attributes_are_decoded() {
    let mut file = File::new(&TRIANGLE);
    let positions = [0i16, 0, 0, 99, -300, 0, 0, 99, 0, 7, 0].map(i16::to_le_bytes).concat();
    file.attribute("POSITION", &positions, I16, "VEC3");
    file.json["bufferViews"][1]["byteStride"] = 8.into();
    file.attribute("NORMAL", &[0, 127, 128].repeat(3), I8, "VEC3")["normalized"] = true.into();
    file.attribute("TEXCOORD_0", &[255, 51].repeat(3), U8, "VEC2")["normalized"] = true.into();
    file.json["extensionsRequired"] = json!(["KHR_mesh_quantization"]);
    let geometry = file.geometry();
    assert_eq!(geometry.positions(), [Vec3::ZERO, Vec3::X * -300.0, Vec3::Y * 7.0]);
    assert_eq!(geometry.normals(), [Vec3::new(0.0, 1.0, -1.0); 3]);
    assert_eq!(geometry.uvs(), [Vec2::new(1.0, 0.2); 3]);
}

#[test]
fn vertex_colours_turn_from_linear_to_srgb() {
    let mut file = File::new(&TRIANGLE);
    file.attribute("COLOR_0", &floats([0.21404, 0.0, 1.0].repeat(3)), F32, "VEC3");
    let Color { r, g, b, a } = file.geometry().colors()[2];
    assert!((r - 0.5).abs() < 1e-4 && (g, b, a) == (0.0, 1.0, 1.0));
    file.attribute("COLOR_0", &[255, 0, 0, 51].repeat(3), U8, "VEC4");
    assert_eq!(file.geometry().colors(), [Color::RED.with_alpha(0.2); 3]);
}

#[test]
fn an_accessor_without_a_view_is_zeros_beneath_its_sparse_values() {
    let mut file = File::new(&TRIANGLE);
    file.json["accessors"][0].as_object_mut().unwrap().remove("bufferView");
    assert_eq!(file.geometry().positions(), [Vec3::ZERO; 3]);
    let places = file.view(&[0, 2]);
    file.json["accessors"][0]["sparse"] = json!({
        "count": 2,
        "indices": {"bufferView": places, "componentType": U8},
        "values": {"bufferView": 0, "byteOffset": 12},
    });
    assert_eq!(file.geometry().positions(), [Vec3::X, Vec3::ZERO, Vec3::Y]);
}

#[test]
fn a_buffer_is_found_however_its_uri_is_written() {
    let mut file = File::new(&TRIANGLE);
    let data =
        format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(&file.bin));
    for uri in [data.as_str(), "a%20b/%E7%AE%B1.bin", "a b/箱.bin", "A B\\箱.BIN"] {
        file.json["buffers"][0]["uri"] = uri.into();
        let text = format!("\u{feff}{:#}", file.json).replace('\n', " \r\n");
        let model = crate::load(&[("M.GLTF", text.as_bytes()), ("a b/箱.bin", &file.bin)]).unwrap();
        assert_eq!(crate::parts(&model)[0].0.geometry().positions(), TRIANGLE, "{uri}");
    }
}
