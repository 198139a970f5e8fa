//! What becomes of each extension that a file names.

use super::{baked, document::Document};
use crate::import::{Draft, switched_off};
use crate::{Error, ErrorKind, Result};

pub(super) const MESHOPT: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];

enum Support {
    /// It is drawn as nearly as it can be, or has no part in the picture.
    Yes,
    /// The model makes sense without it, even if the file says that it is required.
    Dispensable,
    /// This build lacks the cargo feature.
    Without(&'static str),
    No,
}

fn support(name: &str) -> Support {
    let behind = |feature, is_on| if is_on { Support::Yes } else { Support::Without(feature) };
    match name {
        "KHR_draco_mesh_compression" => behind("draco", cfg!(feature = "draco")),
        "EXT_texture_webp" => behind("webp", cfg!(feature = "webp")),
        _ if MESHOPT.contains(&name) => behind("meshopt", cfg!(feature = "meshopt")),
        "ADOBE_materials_thin_transparency"
        | "EXT_mesh_gpu_instancing"
        | "KHR_animation_pointer"
        | "KHR_lights_punctual"
        | "KHR_materials_clearcoat"
        | "KHR_materials_emissive_strength"
        | "KHR_materials_ior"
        | "KHR_materials_pbrSpecularGlossiness"
        | "KHR_materials_sheen"
        | "KHR_materials_specular"
        | "KHR_materials_transmission"
        | "KHR_materials_unlit"
        | "KHR_materials_variants"
        | "KHR_materials_volume"
        | "KHR_mesh_quantization"
        | "KHR_node_visibility"
        | "KHR_texture_transform"
        | "MOZ_lightmap"
        | "MOZ_texture_rgbe"
        | baked::NAME => Support::Yes,
        // Metadata.
        "EXT_mesh_manifold"
        | "FB_geometry_metadata"
        | "GODOT_single_root"
        | "KHR_xmp"
        | "KHR_xmp_json_ld" => Support::Yes,
        "ADOBE_materials_clearcoat_specular"
        | "ADOBE_materials_clearcoat_tint"
        | "CESIUM_primitive_outline"
        | "EXT_lights_ies"
        | "EXT_lights_image_based"
        | "EXT_materials_bump"
        | "KHR_materials_anisotropy"
        | "KHR_materials_diffuse_transmission"
        | "KHR_materials_dispersion"
        | "KHR_materials_iridescence"
        | "KHR_node_hoverability"
        | "KHR_node_selectability"
        | "MSFT_lod"
        | "MSFT_packing_normalRoughnessMetallic"
        | "MSFT_packing_occlusionRoughnessMetallic" => Support::Dispensable,
        _ => Support::No,
    }
}

pub(super) fn check(document: &Document, draft: &mut Draft) -> Result<()> {
    for name in &document.extensions_required {
        match support(name) {
            Support::Yes | Support::Dispensable => {}
            Support::Without(feature) => return Err(switched_off(feature).about(name)),
            Support::No => return Err(refusal(name)),
        }
    }
    // An extension that is optional comes with a plain copy of its data, which is read instead.
    for name in document.extensions_used.iter().chain(&document.extensions_required) {
        if matches!(support(name), Support::Dispensable | Support::No) {
            draft.warn(format!("the extension {name} is ignored"));
        }
    }
    Ok(())
}

fn refusal(name: &str) -> Error {
    let convert = match name {
        "KHR_texture_basisu" => "turn its textures into PNG with `gltf-transform ktxdecompress`",
        "EXT_texture_avif" => "turn its textures into PNG with `gltf-transform png --formats '*'`",
        _ => "import it into Blender and export it as glTF",
    };
    let cause = format!("the file requires the extension {name:.200}, which is not supported");
    let remedy =
        format!("download the model as plain glTF or OBJ if that is offered, or {convert}");
    Error::new(ErrorKind::Unsupported, cause, remedy)
}
