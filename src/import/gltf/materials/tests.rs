//! What the public API does not show of a material: its highlight, its glow and its pixels.

use crate::{AlphaMode, Color, Combine, LayerSlot, Material, Model, UvSource};
use base64::{Engine, engine::general_purpose::STANDARD};
use image::{ImageFormat, RgbaImage};
use serde_json::{Value, json};

/// Texture N is image N, which is one row of pixels.
fn load(material: Value, images: &[&[[u8; 4]]]) -> Model {
    let image = |row: &&[[u8; 4]]| {
        let mut file = std::io::Cursor::new(Vec::new());
        let image = RgbaImage::from_raw(row.len() as u32, 1, row.concat()).unwrap();
        image.write_to(&mut file, ImageFormat::Png).unwrap();
        json!({"uri": format!("data:image/png;base64,{}", STANDARD.encode(file.get_ref()))})
    };
    let zeros = |shape| json!({"count": 3, "type": shape, "componentType": 5126});
    let attributes = json!({"POSITION": 0, "TEXCOORD_0": 1, "TEXCOORD_1": 1});
    let file = json!({
        "asset": {"version": "2.0"}, "nodes": [{"mesh": 0}], "materials": [material],
        "meshes": [{"primitives": [{"attributes": attributes, "material": 0}]}],
        "accessors": [zeros("VEC3"), zeros("VEC2")],
        "images": Vec::from_iter(images.iter().map(image)),
        "textures": Vec::from_iter((0..images.len()).map(|n| json!({"source": n}))),
    });
    Model::from_bytes(file.to_string().as_bytes()).unwrap()
}

fn reduced(material: Value, images: &[&[[u8; 4]]]) -> Material {
    load(material, images).materials().next().unwrap().1.clone()
}

fn plastic(extensions: Value) -> Material {
    let pbr =
        json!({"baseColorFactor": [0.2, 0, 0, 1], "metallicFactor": 0, "roughnessFactor": 0.5});
    reduced(json!({"pbrMetallicRoughness": pbr, "extensions": extensions}), &[])
}

fn texels(material: &Material, slot: LayerSlot) -> Vec<[u8; 4]> {
    material
        .layer(slot)
        .unwrap()
        .texture()
        .pixels()
        .unwrap()
        .pixels()
        .map(|pixel| pixel.0)
        .collect()
}

const WHITE: [u8; 4] = [255; 4];
const BLACK: [u8; 4] = [0, 0, 0, 255];

#[test]
fn the_default_metal_is_matt_and_keeps_its_colour() {
    let material = reduced(json!({"emissiveFactor": [1, 0, 0]}), &[]);
    let surface = material.surface();
    assert_eq!((surface.color, surface.specular), (Color::WHITE, Color::BLACK));
    assert_eq!(surface.emissive, Color::RED);
}

#[test]
fn metal_has_a_coloured_highlight_and_plastic_a_faint_white_one() {
    let pbr = json!({"baseColorFactor": [1, 0, 0, 1], "roughnessFactor": 0.5});
    let metal = reduced(json!({"pbrMetallicRoughness": pbr}), &[]);
    assert_eq!((metal.surface().specular, metal.surface().shininess), (Color::RED * 0.5, 30.0));
    let highlight = plastic(json!({})).surface().specular;
    assert!(highlight.vec4().abs_diff_eq(Color::gray(0.11).vec4(), 0.001));
}

#[test]
fn specular_refraction_clearcoat_and_sheen_each_move_the_picture_their_way() {
    let plain = plastic(json!({}));
    let with = |name: &str, values| plastic(json!({format!("KHR_materials_{name}"): values}));
    for name in ["specular", "ior", "clearcoat", "sheen", "transmission", "volume"] {
        assert_eq!(with(name, json!({})), plain, "{name}");
    }
    let highlight = |material: &Material| material.surface().specular;
    assert_eq!(highlight(&with("specular", json!({"specularFactor": 0}))), Color::BLACK);
    let blue = highlight(&with("specular", json!({"specularColorFactor": [0, 0, 1]})));
    assert_eq!((blue.r, blue.b), (0.0, highlight(&plain).b));
    assert!(highlight(&with("ior", json!({"ior": 2.4}))).r > highlight(&plain).r * 1.5);
    let coated = with("clearcoat", json!({"clearcoatFactor": 1}));
    assert!(coated.surface().shininess > plain.surface().shininess);
    let velvet = with("sheen", json!({"sheenColorFactor": [0, 0, 1]})).color();
    assert!(velvet.b > 0.2 && velvet.r == plain.color().r);
}

#[test]
fn an_emissive_texture_is_scaled_in_linear_light_and_loses_its_alpha() {
    let source = json!({
        "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}},
        "emissiveTexture": {"index": 0}, "emissiveFactor": [1, 0.25, 0],
        "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 4}},
    });
    let material = reduced(source, &[&[[99, 99, 99, 9]]]);
    assert_eq!(texels(&material, LayerSlot::First), [[99, 99, 99, 9]]);
    assert_eq!(texels(&material, LayerSlot::Second), [[187, 99, 0, 255]]);
}

#[test]
fn a_dark_texture_does_not_put_out_a_glow() {
    let pbr = json!({"baseColorTexture": {"index": 0}});
    let material =
        reduced(json!({"pbrMetallicRoughness": pbr, "emissiveFactor": [0, 1, 0]}), &[&[BLACK]]);
    assert_eq!(material.layer(LayerSlot::Second).unwrap().combine, Combine::Add);
    assert_eq!(texels(&material, LayerSlot::Second), [[0, 255, 0, 255]]);
    assert_eq!(material.surface().emissive, Color::BLACK);
}

#[test]
fn occlusion_is_the_red_channel_at_its_strength_and_joins_the_colour_when_glow_needs_the_layer() {
    let images: [&[_]; 3] =
        [&[[200, 100, 0, 255]; 2], &[[0, 77, 200, 50], [255, 0, 0, 0]], &[WHITE]];
    let mut source = json!({
        "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}},
        "occlusionTexture": {"index": 1, "strength": 0.5, "texCoord": 1},
    });
    let material = reduced(source.clone(), &images);
    assert_eq!(texels(&material, LayerSlot::Second), [[188, 188, 188, 255], WHITE]);
    assert_eq!(material.layer(LayerSlot::Second).unwrap().uv_source, UvSource::Second);

    (source["emissiveTexture"], source["emissiveFactor"]) = (json!({"index": 2}), json!([1, 1, 1]));
    assert!(
        load(source.clone(), &images).warnings().concat().contains("occlusion texture is left")
    );
    source["occlusionTexture"]["texCoord"] = 0.into();
    let merged = texels(&reduced(source, &images), LayerSlot::First);
    assert_eq!(merged, [[147, 74, 0, 255], [200, 100, 0, 255]]);

    let blank = reduced(json!({"occlusionTexture": {"index": 2}}), &images);
    assert_eq!(blank.layer(LayerSlot::First), None);
}

#[test]
fn specular_glossiness_gives_metal_its_colour_and_leaves_the_rest_alone() {
    let with = |values, images| {
        reduced(json!({"extensions": {"KHR_materials_pbrSpecularGlossiness": values}}), images)
    };
    let gold = with(json!({"diffuseFactor": [0, 0, 0, 1], "specularFactor": [1, 1, 0]}), &[]);
    assert_eq!(gold.color(), Color::rgb(1.0, 1.0, 0.0));
    assert_eq!(with(json!({"diffuseFactor": [0, 0, 1, 1]}), &[]).color(), Color::BLUE);
    let (yellow, dull, blue) = ([255, 220, 90, 255], [56, 56, 56, 255], [0, 0, 200, 128]);
    let maps = json!({"diffuseTexture": {"index": 0}, "specularGlossinessTexture": {"index": 1}});
    let mixed = with(maps, &[&[BLACK, BLACK, blue], &[yellow, dull, WHITE]]);
    assert_eq!(texels(&mixed, LayerSlot::First), [yellow, BLACK, blue]);
}

#[test]
fn glass_blends_where_it_transmits_and_keeps_what_its_alpha_meant() {
    let glass = |pbr: Value, mode, transmission, images| {
        let extensions = json!({"KHR_materials_transmission": transmission});
        let source =
            json!({"pbrMetallicRoughness": pbr, "alphaMode": mode, "extensions": extensions});
        reduced(source, images)
    };
    let clear = || json!({"transmissionFactor": 1});
    let of = |color: [f32; 4], roughness: f32| {
        let pbr =
            json!({"baseColorFactor": color, "metallicFactor": 0, "roughnessFactor": roughness});
        glass(pbr, "OPAQUE", clear(), &[]).color().a
    };
    let pane = of([1.0, 1.0, 1.0, 0.0], 0.0);
    assert!((0.05..0.35).contains(&pane), "{pane}");
    assert!(pane < of([1.0, 0.0, 0.0, 1.0], 0.0) && pane < of([1.0; 4], 0.8));
    assert!(of([0.0, 0.0, 0.0, 1.0], 0.0) < 0.9);
    assert_eq!(glass(json!({}), "OPAQUE", clear(), &[]).alpha_mode(), AlphaMode::Opaque);

    let pbr = json!({"metallicFactor": 0, "roughnessFactor": 0, "baseColorTexture": {"index": 0}});
    let framed = json!({"transmissionFactor": 1, "transmissionTexture": {"index": 1}});
    let images: [&[_]; 2] = [&[WHITE, WHITE, [255, 255, 255, 99]], &[WHITE, BLACK, BLACK]];
    for (mode, last) in [("OPAQUE", 255), ("MASK", 0), ("BLEND", 99)] {
        let window = glass(pbr.clone(), mode, framed.clone(), &images);
        let alphas = Vec::from_iter(texels(&window, LayerSlot::First).iter().map(|texel| texel[3]));
        assert_eq!(alphas, [(pane * 255.0).round() as u8, 255, last], "{mode}");
        assert_eq!(window.alpha_mode(), AlphaMode::Blend);
    }
}

#[test]
fn a_volume_colours_its_glass() {
    let volume =
        json!({"thicknessFactor": 1, "attenuationDistance": 1, "attenuationColor": [0, 1, 0]});
    let extensions = json!({
        "KHR_materials_transmission": {"transmissionFactor": 1}, "KHR_materials_volume": volume,
    });
    let source = json!({"pbrMetallicRoughness": {"metallicFactor": 0}, "extensions": extensions});
    let Color { r, g, b, a } = reduced(source, &[]).color();
    assert!((r, g, b) == (0.0, 1.0, 0.0) && a < 0.9);
}
