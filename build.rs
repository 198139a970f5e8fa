//! Generates the GL bindings: one for each API, and one for the calls that the two share.
//! Each holds only the functions listed here, so a build carries no name that it never calls.

use gl_generator::{Api, Fallbacks, Profile, Registry, StructGenerator};
use std::{env, fs, io, path::PathBuf};

/// Alike in ES 1.1 and ES 2.0.
const SHARED: &str = "ActiveTexture BindBuffer BindTexture BlendFunc BufferData Clear ClearColor \
    ColorMask CompressedTexImage2D CopyTexSubImage2D CullFace DeleteBuffers DeleteTextures DepthFunc \
    DepthMask Disable DrawArrays DrawElements Enable Finish FrontFace GenBuffers GenTextures GetError \
    GetIntegerv GetString PixelStorei PolygonOffset ReadPixels Scissor TexImage2D TexParameteri \
    TexSubImage2D Viewport";

/// Core in ES 2.0. ES 1.1 has them with an `OES` suffix and the same constants, or not at all.
const FRAMEBUFFER: &str = "BindFramebuffer BindRenderbuffer CheckFramebufferStatus \
    DeleteFramebuffers DeleteRenderbuffers FramebufferRenderbuffer FramebufferTexture2D \
    GenFramebuffers GenRenderbuffers RenderbufferStorage";

const GLES1: &str = "AlphaFunc ClientActiveTexture Color4f ColorPointer DisableClientState \
    EnableClientState Fogf Fogfv LightModelf LightModelfv Lightf Lightfv LoadIdentity LoadMatrixf \
    Materialf Materialfv MatrixMode NormalPointer PointSize TexCoordPointer TexEnvf TexEnvfv TexEnvi \
    VertexPointer";

const GLES2: &str = "AttachShader BindAttribLocation CompileShader CreateProgram CreateShader \
    DeleteProgram DeleteShader DisableVertexAttribArray EnableVertexAttribArray GetProgramInfoLog \
    GetProgramiv GetShaderInfoLog GetShaderiv GetUniformLocation LinkProgram ShaderSource \
    Uniform1i Uniform4fv UseProgram VertexAttribPointer";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    generate("gl_shared.rs", Api::Gles2, (2, 0), SHARED)?;
    generate("gl_framebuffer.rs", Api::Gles2, (2, 0), FRAMEBUFFER)?;
    generate("gles1.rs", Api::Gles1, (1, 1), GLES1)?;
    generate("gles2.rs", Api::Gles2, (2, 0), GLES2)
}

fn generate(file: &str, api: Api, version: (u8, u8), functions: &str) -> io::Result<()> {
    let wanted: Vec<&str> = functions.split_whitespace().collect();
    let mut registry = Registry::new(api, version, Profile::Core, Fallbacks::None, []);
    registry.cmds.retain(|command| wanted.contains(&command.proto.ident.as_str()));
    assert_eq!(registry.cmds.len(), wanted.len(), "{file} lists a function that its API lacks");
    let mut code = Vec::new();
    registry.write_bindings(StructGenerator, &mut code)?;
    // Its doc comment has an example that `--include-ignored` would try to compile.
    let code = String::from_utf8_lossy(&code).replace("/// ", "// ");
    let folder = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(folder.join(file), code)
}
