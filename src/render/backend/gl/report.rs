//! What a GL driver says of itself.

use super::{FunctionLoader, call, gl, load, text};
use crate::{Backend, Result};
use std::collections::BTreeMap;
use std::fmt;

#[derive(Debug, serde::Serialize)]
pub(crate) struct DriverReport {
    pub backend: String,
    version: String,
    vendor: String,
    renderer: String,
    limits: BTreeMap<&'static str, i32>,
    extensions: Vec<String>,
}

const ES1_LIMITS: &[(&str, u32)] =
    &[("texture_size", gl::MAX_TEXTURE_SIZE), ("texture_units", 0x84E2), ("lights", 0x0D31)];
const ES2_LIMITS: &[(&str, u32)] = &[
    ("texture_size", gl::MAX_TEXTURE_SIZE),
    ("texture_units", gl::MAX_TEXTURE_IMAGE_UNITS),
    ("attributes", gl::MAX_VERTEX_ATTRIBS),
    ("varyings", gl::MAX_VARYING_VECTORS),
    ("vertex_uniforms", gl::MAX_VERTEX_UNIFORM_VECTORS),
    ("fragment_uniforms", gl::MAX_FRAGMENT_UNIFORM_VECTORS),
];

impl DriverReport {
    pub fn of_current(backend: Backend, loader: FunctionLoader) -> Result<Self> {
        let gl = load(loader, |find| gl::Gles2::load_with(find))?;
        let limit = |&(name, code): &(&'static str, u32)| {
            let mut value = 0;
            call!(gl.GetIntegerv(code, &mut value));
            (name, value)
        };
        let limits = if backend == Backend::Gles1 { ES1_LIMITS } else { ES2_LIMITS };
        Ok(Self {
            backend: backend.to_string(),
            version: text(&gl, gl::VERSION),
            vendor: text(&gl, gl::VENDOR),
            renderer: text(&gl, gl::RENDERER),
            limits: limits.iter().map(limit).collect(),
            extensions: text(&gl, gl::EXTENSIONS).split_whitespace().map(Into::into).collect(),
        })
    }
}

impl fmt::Display for DriverReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}: {}\n{}, {}", self.backend, self.version, self.renderer, self.vendor)?;
        for (name, value) in &self.limits {
            write!(f, "{} {value}, ", name.replace('_', " "))?;
        }
        write!(f, "{} extensions", self.extensions.len())
    }
}
