//! Reads MTL files, and converts their materials to look as they did in the exporter.

use super::text::{self, Statement};
use crate::import::{Draft, Input, derived, images};
use crate::{
    AlphaMode, Color, Combine, ErrorKind, Layer, LayerSlot, Material, Result, Sides, Texture, Wrap,
};
use glam::{Affine2, Vec2};
use rustc_hash::{FxHashMap, FxHashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

const MAX_EXPONENT: f32 = 1000.0;
/// Files in one `mtllib` statement.
const MAX_LISTED: usize = 256;

/// The colour's file, the mask's, and the wrap.
type MaskKey = ([Option<PathBuf>; 2], Wrap);

#[derive(Default)]
pub(super) struct Library {
    /// What `mtllib` statements have said.
    named: FxHashSet<String>,
    files: FxHashSet<PathBuf>,
    definitions: FxHashMap<Rc<str>, Definition>,
    materials: FxHashMap<Option<Rc<str>>, Material>,
    images: FxHashMap<PathBuf, Option<Texture>>,
    clamped: FxHashMap<PathBuf, Texture>,
    masked: FxHashMap<MaskKey, (Texture, AlphaMode)>,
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
    /// The folder of the MTL file, and a name within it.
    folder: Rc<PathBuf>,
    name: String,
    transform: Affine2,
    wrap: Wrap,
}

/// A map whose file was found and decoded.
#[derive(Clone)]
struct Image<'a> {
    map: &'a Map,
    path: PathBuf,
    texture: Texture,
}

impl Library {
    /// `names` is one name that may hold spaces, or else a list of names.
    pub fn load(&mut self, names: &str, draft: &mut Draft) -> Result<()> {
        if !self.named.insert(names.to_owned()) {
            return Ok(());
        }
        draft.budget.reserve_growth::<u8>(names.len() + size_of::<String>())?;
        let mut found = vec![draft.locate(names.trim_matches('"'))];
        if found[0].as_ref().is_err_and(|error| error.kind() == ErrorKind::Io) {
            let listed = Vec::from_iter(
                names.split_whitespace().take(MAX_LISTED + 1).map(|name| draft.locate(name)),
            );
            if listed.len() <= MAX_LISTED && listed.iter().any(Result::is_ok) {
                found = listed;
            }
        }
        for path in found {
            let read = path.and_then(|path| {
                self.read(&path, draft).map_err(|error| error.about(path.display()))
            });
            draft.optional("a material library", read)?;
        }
        Ok(())
    }

    fn read(&mut self, path: &Path, draft: &mut Draft) -> Result<()> {
        if !self.files.insert(path.to_owned()) {
            return Ok(());
        }
        let (input, folder) =
            (Input::open(path)?, Rc::new(path.parent().unwrap_or(path).to_owned()));
        let mut current: Option<Rc<str>> = None;
        text::read(input, draft, |statement, draft| {
            // It may be a name, which is kept.
            draft.budget.reserve_for::<u8>(statement.rest.len())?;
            if statement.keyword == "newmtl" {
                let name = current.insert(text::name(statement.rest).into());
                draft.budget.reserve_growth::<[Definition; 2]>(1)?;
                if self.definitions.insert(name.clone(), Definition::default()).is_some() {
                    draft.warn(format!("the material `{name}` is defined twice; the last is used"));
                }
            } else if let Some(definition) =
                current.as_ref().and_then(|n| self.definitions.get_mut(n))
                && let Err(error) = definition.set(statement, &folder, draft)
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
            draft.add_material(name.as_deref(), &material)?;
            self.materials.insert(name.clone(), material);
        }
        Ok(self.materials[&name].clone())
    }

    fn build(&mut self, source: &Definition, draft: &mut Draft) -> Result<Material> {
        let (diffuse, map_mode) = self.surface(source, draft)?.unzip();
        let glow = self.image(source.emissive_map.as_ref(), draft)?.map(|image| self.layer(image));
        // Maya writes a black `Kd` for a colour that a texture replaces.
        let color = source.diffuse.filter(|&c| c != Color::BLACK || source.diffuse_map.is_none());
        let color = color.unwrap_or(Color::WHITE).with_alpha(source.alpha());
        let alpha_mode =
            if color.a < 1.0 { AlphaMode::Blend } else { map_mode.unwrap_or(AlphaMode::Opaque) };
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

    /// The layer of `map_Kd` and `map_d` together, and the mode that its alpha asks for.
    fn surface(
        &mut self,
        source: &Definition,
        draft: &mut Draft,
    ) -> Result<Option<(Layer, AlphaMode)>> {
        let color = self.image(source.diffuse_map.as_ref(), draft)?;
        let Some(mask) = self.image(source.opacity_map.as_ref(), draft)? else {
            return Ok(color.map(|color| (self.layer(color), AlphaMode::Opaque)));
        };
        let Map { transform, wrap, .. } = *color.as_ref().unwrap_or(&mask).map;
        if (transform, wrap) != (mask.map.transform, mask.map.wrap) {
            draft.warn("a `map_d` is placed as its `map_Kd` is, and its own options are ignored");
        }
        let key = ([color.as_ref().map(|color| color.path.clone()), Some(mask.path.clone())], wrap);
        if let Some(color) = color.clone().filter(|color| color.path == mask.path) {
            return Ok(Some((self.layer(color), AlphaMode::Cutout(0.5))));
        }
        if !self.masked.contains_key(&key) {
            let color = color.as_ref().map(|color| &color.texture);
            let (texture, mode) = derived::masked(color, &mask.texture, &mut draft.budget)?;
            self.masked.insert(key.clone(), (texture.with_wrap(wrap, wrap), mode));
        }
        let (texture, mode) = &self.masked[&key];
        Ok(Some((Layer::new(texture).with_transform(transform), *mode)))
    }

    fn image<'a>(&mut self, map: Option<&'a Map>, draft: &mut Draft) -> Result<Option<Image<'a>>> {
        let Some(map) = map else { return Ok(None) };
        let path = draft.locate_in(&map.folder, &map.name);
        let Some(path) = draft.optional("a texture", path)? else { return Ok(None) };
        if !self.images.contains_key(&path) {
            let loaded = images::load(&path, &mut draft.budget);
            self.images.insert(path.clone(), draft.optional("a texture", loaded)?);
        }
        Ok(self.images[&path].clone().map(|texture| Image { map, path, texture }))
    }

    fn layer(&mut self, Image { map, path, mut texture }: Image) -> Layer {
        if map.wrap == Wrap::Clamp {
            let clamped = || texture.with_wrap(Wrap::Clamp, Wrap::Clamp);
            texture = self.clamped.entry(path).or_insert_with(clamped).clone();
        }
        Layer::new(&texture).with_transform(map.transform)
    }
}

impl Definition {
    fn set(
        &mut self,
        statement: Statement<'_>,
        folder: &Rc<PathBuf>,
        draft: &mut Draft,
    ) -> Result<()> {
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
    fn new(mut rest: &str, folder: &Rc<PathBuf>, draft: &mut Draft) -> Self {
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
        Self {
            folder: folder.clone(),
            name: text::name(rest).trim_matches('"').into(),
            transform,
            wrap,
        }
    }
}

/// Takes up to three numbers off the front of `rest`, and keeps those that `kept` has room for.
fn take_numbers(rest: &mut &str, kept: &mut [f32]) {
    for index in 0..3 {
        let (word, after) = text::first_word(rest);
        let Ok(number) = word.parse() else { return };
        if let Some(slot) = kept.get_mut(index) {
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
