//! Reads shaders from files.

use super::read_asset;
use crate::platform::text;
use crate::{Result, Shader};
use std::path::Path;

impl Shader {
    /// From a file of text, which is looked for as by [`find_asset`](crate::find_asset). It fails as
    /// [`Shader::from_source`] does.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::from_source(&path.to_string_lossy(), &text::decode(&read_asset(path)?))
    }
}
