//! Reads MTL files, and makes of their numbers the picture that the artist saw.

use super::text::{self, Statement};
use crate::import::{Draft, files, images};
use crate::{AlphaMode, Color, Combine, Layer, LayerSlot, Material, Result, Sides, Texture, Wrap};
use glam::{Affine2, Vec2};
use rustc_hash::{FxHashMap, FxHashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

const MAX_EXPONENT: f32 = 1000.0;

#[derive(Default)]
pub(super) struct Library {
    files: FxHashSet<PathBuf>,
    definitions: FxHashMap<Rc<str>, Definition>,
    materials: FxHashMap<Option<Rc<str>>, Material>,
    textures: FxHashMap<(PathBuf, Wrap), Option<Texture>>,
}

#[derive(Clone, Default)]
struct Definition {
    diffuse: Option<Color>,
    specular: Option<Color>,
    emissive: Option<Color>,
    exponent: f32,
    opacity: Option<f32>,
    transparency: Option<f32>,
    illumination: Option<f32>,
    diffuse_map: Option<Map>,
    emissive_map: Option<Map>,
    opacity_map: Option<Map>,
}

#[derive(Clone)]
struct Map {
    path: PathBuf,
    transform: Affine2,
    wrap: Wrap,
}

impl Library {
    /// `names` is one name that may hold spaces, or else a list of names.
    pub fn load(&mut self, names: &str, draft: &mut Draft) {
        let locate = |name| files::locate(&draft.folder, name);
        let (whole, listed) = (locate(names), Vec::from_iter(names.split_whitespace().map(locate)));
        let is_list = !whole.exists() && listed.iter().any(|path| path.exists());
        for path in if is_list { listed } else { vec![whole] } {
            if self.files.insert(path.clone())
                && let Err(error) = self.read(&path, draft)
            {
                draft.warn(format!(
                    "materials are left out: {}",
                    error.about(path.display()).reason()
                ));
            }
        }
    }

    fn read(&mut self, path: &Path, draft: &mut Draft) -> Result<()> {
        let folder = path.parent().unwrap_or(path);
        let mut current: Option<Rc<str>> = None;
        text::read(files::open(path)?, |statement| {
            if statement.keyword == "newmtl" {
                let name = current.insert(text::name(statement.rest).into());
                draft.reserve_for::<Definition>(1)?;
                if self.definitions.insert(name.clone(), Definition::default()).is_some() {
                    draft.warn(format!("the material `{name}` is defined twice; the last is used"));
                }
            } else if let Some(definition) =
                current.as_ref().and_then(|n| self.definitions.get_mut(n))
                && let Err(error) = definition.set(statement, folder, draft)
            {
                let (file, keyword) = (path.display(), statement.keyword);
                draft.warn(format!("{file}: a `{keyword}` is ignored: {}", error.reason()));
            }
            Ok(())
        })
    }

    pub fn material(&mut self, name: Option<Rc<str>>, draft: &mut Draft) -> Result<Material> {
        if !self.materials.contains_key(&name) {
            let definition = name.as_ref().and_then(|name| {
                self.definitions.get(name).cloned().or_else(|| {
                    draft.warn(format!("the material `{name}` is not defined, so it is plain"));
                    None
                })
            });
            let material = self.build(&definition.unwrap_or_default(), draft)?;
            self.materials.insert(name.clone(), material);
        }
        Ok(self.materials[&name].clone())
    }

    fn build(&mut self, source: &Definition, draft: &mut Draft) -> Result<Material> {
        let diffuse = self.layer(source.diffuse_map.as_ref(), draft)?;
        let glow = self.layer(source.emissive_map.as_ref(), draft)?;
        // Maya writes a black `Kd` for a colour that a texture replaces.
        let color = source.diffuse.filter(|&c| c != Color::BLACK || source.diffuse_map.is_none());
        let color = color.unwrap_or(Color::WHITE).with_alpha(source.alpha());
        let is_cut_out = match (&source.opacity_map, &source.diffuse_map) {
            (None, _) => false,
            (Some(opacity), Some(diffuse)) if opacity.path == diffuse.path => true,
            (Some(_), _) => {
                draft.warn("a `map_d` that is not the `map_Kd` is ignored");
                false
            }
        };
        let alpha_mode = match (color.a < 1.0, is_cut_out) {
            (true, _) => AlphaMode::Blend,
            (false, true) => AlphaMode::Cutout(0.5),
            (false, false) => AlphaMode::Opaque,
        };
        let (specular, shininess) = source.highlight();
        let emissive = source.emissive.filter(|_| source.emissive_map.is_none());
        // OBJ does not say which faces are culled, and the programs that write it cull none.
        let mut material = Material::lit(color)
            .with_specular(specular, shininess)
            .with_emissive(emissive.unwrap_or(Color::BLACK))
            .with_alpha_mode(alpha_mode)
            .with_sides(Sides::Both);
        let layers = diffuse.into_iter().chain(glow.map(|glow| glow.with_combine(Combine::Add)));
        for (slot, layer) in [LayerSlot::First, LayerSlot::Second].into_iter().zip(layers) {
            material = material.with_layer(slot, layer);
        }
        Ok(material)
    }

    fn layer(&mut self, map: Option<&Map>, draft: &mut Draft) -> Result<Option<Layer>> {
        let Some(map) = map else { return Ok(None) };
        let key = (map.path.clone(), map.wrap);
        if !self.textures.contains_key(&key) {
            let loaded = images::load(&map.path, |bytes| draft.reserve(bytes));
            let loaded = loaded.map(|texture| texture.with_wrap(map.wrap, map.wrap));
            self.textures.insert(key.clone(), draft.optional_texture(loaded)?);
        }
        Ok(self.textures[&key].as_ref().map(|t| Layer::new(t).with_transform(map.transform)))
    }
}

impl Definition {
    fn set(&mut self, statement: Statement<'_>, folder: &Path, draft: &mut Draft) -> Result<()> {
        let number = || statement.numbers(1).map(|([number], _)| number);
        let color = || {
            let ([r, g, b], count) = statement.numbers(1)?;
            Result::<_>::Ok(if count < 3 { Color::gray(r) } else { Color::rgb(r, g, b) })
        };
        let mut map = || Some(Map::new(statement.rest, folder, draft));
        match statement.keyword.to_ascii_lowercase().as_str() {
            "kd" => self.diffuse = Some(color()?),
            "ks" => self.specular = Some(color()?),
            "ke" => self.emissive = Some(color()?),
            "ns" => self.exponent = number()?,
            "d" => self.opacity = Some(number()?),
            "tr" => self.transparency = Some(number()?),
            "illum" => self.illumination = Some(number()?),
            "map_kd" => self.diffuse_map = map(),
            "map_ke" => self.emissive_map = map(),
            "map_d" => self.opacity_map = map(),
            // Exporters fill these in whatever the material. An ambient colour of 0 or 1 would
            // blacken or bleach the shadows, so they follow the diffuse colour.
            "ka" | "map_ka" | "ni" | "tf" => {}
            _ => draft.warn(statement.ignored()),
        }
        Ok(())
    }

    fn alpha(&self) -> f32 {
        // Some exporters use `Tr` as `d`, and none means by `Tr 1` that nothing should show.
        let from_transparency = self.transparency.filter(|&tr| tr < 1.0).map(|tr| 1.0 - tr);
        self.opacity.or(from_transparency).map_or(1.0, |alpha| 1f32.min(alpha).max(0.0))
    }

    /// A broad highlight is dimmed, as it spreads the same light: `Ks 0.9` with `Ns 0` is matt.
    fn highlight(&self) -> (Color, f32) {
        let tightness = MAX_EXPONENT.min(self.exponent.max(0.0)) / MAX_EXPONENT;
        let specular = self.specular.filter(|_| self.illumination.is_none_or(|model| model >= 2.0));
        (specular.unwrap_or(Color::BLACK) * tightness.sqrt(), tightness * 128.0)
    }
}

impl Map {
    /// Reads options, then a file name that may hold spaces.
    fn new(mut rest: &str, folder: &Path, draft: &mut Draft) -> Self {
        let (mut scale, mut offset, mut wrap) = (Vec2::ONE, Vec2::ZERO, Wrap::Repeat);
        loop {
            let (option, mut after) = text::first_word(rest);
            match option {
                "-s" => take_numbers(&mut after, scale.as_mut()),
                "-o" => take_numbers(&mut after, offset.as_mut()),
                "-t" | "-mm" | "-bm" | "-boost" | "-texres" => take_numbers(&mut after, &mut []),
                "-clamp" | "-blendu" | "-blendv" | "-cc" | "-imfchan" | "-type" | "-colorspace" => {
                    let value;
                    (value, after) = text::first_word(after);
                    if (option, value) == ("-clamp", "on") {
                        wrap = Wrap::Clamp;
                    }
                }
                _ => break,
            }
            if !matches!(option, "-s" | "-o" | "-clamp") {
                draft.warn(format!("the texture option `{option}` is ignored"));
            }
            rest = after;
        }
        // The options speak of a V that runs up.
        offset.y = 1.0 - scale.y - offset.y;
        let transform = Affine2::from_translation(offset) * Affine2::from_scale(scale);
        Self { path: files::locate(folder, text::name(rest).trim_matches('"')), transform, wrap }
    }
}

/// Takes up to three numbers off the front of `rest`, and keeps those that `kept` has room for.
fn take_numbers(rest: &mut &str, kept: &mut [f32]) {
    for place in 0..3 {
        let (word, after) = text::first_word(rest);
        let Ok(number) = word.parse() else { return };
        if let Some(slot) = kept.get_mut(place) {
            *slot = number;
        }
        *rest = after;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_highlight_fades_as_it_broadens_and_needs_illum_two() {
        let highlight = |exponent, illumination| {
            let specular = Some(Color::WHITE);
            Definition { specular, exponent, illumination, ..Definition::default() }.highlight()
        };
        assert_eq!(highlight(1000.0, Some(2.0)), (Color::WHITE, 128.0));
        assert_eq!(highlight(250.0, None), (Color::gray(0.5), 32.0));
        assert_eq!(highlight(0.0, Some(2.0)).0, Color::BLACK);
        assert_eq!(highlight(1000.0, Some(1.0)).0, Color::BLACK);
    }
}
