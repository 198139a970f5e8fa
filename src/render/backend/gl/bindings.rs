//! The generated GL bindings. `build.rs` lists the functions in each.

macro_rules! binding {
    ($name:ident, $file:literal) => {
        #[allow(clippy::all, clippy::undocumented_unsafe_blocks, unsafe_op_in_unsafe_fn, unused)]
        pub(crate) mod $name {
            include!(concat!(env!("OUT_DIR"), "/", $file));
        }
    };
}

binding!(shared, "gl_shared.rs");
binding!(framebuffer, "gl_framebuffer.rs");
#[cfg(feature = "gles1")]
binding!(gles1, "gles1.rs");
#[cfg(feature = "gles2")]
binding!(gles2, "gles2.rs");
