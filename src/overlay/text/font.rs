//! Fonts from files, and their fallbacks.

use super::mask::Mask;
use crate::{Loader, Result};
use std::fmt;
use std::path::Path;
use std::sync::Arc;

/// A TrueType or OpenType font, for [`FontStyle::with_font`](super::FontStyle::with_font) and a
/// menu's [`Theme`](crate::overlay::Theme). Cloning one is cheap.
///
/// ```no_run
/// use palmlight::overlay::Font;
///
/// let font = Font::load("title.ttf")?.with_fallback(&Font::load("japanese.otf")?);
/// # Ok::<(), palmlight::Error>(())
/// ```
#[derive(Clone)]
pub struct Font {
    /// Its own, and then its fallbacks'.
    pub(super) faces: Arc<[Arc<dyn Face>]>,
}

/// One file. Sizes are in ems. As a trait, it keeps the parser out of a game that loads no font.
pub(super) trait Face: Send + Sync {
    /// Never zero, and never that of another face.
    fn id(&self) -> u32;
    /// From the top of a line to its baseline, and to the top of the next.
    fn line_metrics(&self) -> [f32; 2];
    /// A character's glyph, and its advance.
    fn glyph(&self, character: char) -> Option<(u16, f32)>;
    fn kerning(&self, left: u16, right: u16) -> f32;
    /// `em` is in texels. A glyph that is blank, damaged or larger than `largest` gives an empty mask.
    fn rasterize(&self, glyph: u16, em: f32, largest: u32, mask: &mut Mask);
}

impl Font {
    /// Reads a TTF or OTF file, or the first font of a TTC. A relative path is looked for where
    /// [`find_asset`](crate::find_asset) looks.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::parse(Loader::new().bytes(path)?).map_err(|error| error.about(path.display()))
    }

    /// Reads the bytes of such a file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::parse(bytes.into())
    }

    #[cfg(feature = "fonts")]
    fn parse(bytes: Vec<u8>) -> Result<Self> {
        Ok(Self { faces: [Arc::new(super::truetype::TrueType::parse(bytes)?) as _].into() })
    }

    #[cfg(not(feature = "fonts"))]
    fn parse(_: Vec<u8>) -> Result<Self> {
        Err(crate::import::switched_off("fonts"))
    }

    /// Adds a font for the characters that this one lacks. The built-in font comes after them all.
    #[must_use]
    pub fn with_fallback(self, fallback: &Self) -> Self {
        Self { faces: self.faces.iter().chain(&*fallback.faces).cloned().collect() }
    }

    /// Whether it or a fallback has a character.
    pub fn has(&self, character: char) -> bool {
        self.faces.iter().any(|face| face.glyph(character).is_some())
    }
}

/// A font is equal to its clones.
impl PartialEq for Font {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.faces, &other.faces)
    }
}

impl fmt::Debug for Font {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Font").field("faces", &self.faces.len()).finish()
    }
}
