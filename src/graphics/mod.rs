//! What things look like, as plain data that needs no GL context.

mod color;
mod fog;
mod geometry;
mod identity;
mod image;
mod light;
mod material;
mod mesh;
mod opacity;
mod shapes;
mod sprite_batch;
mod texture;

pub(crate) use self::image::{Content, Image, Pixels, Region};
pub(crate) use crate::kernels::{Sway, Thinning, Tiling};
pub use color::Color;
pub(crate) use fog::Falloff;
pub use fog::Fog;
pub(crate) use geometry::Normals;
pub use geometry::{Geometry, Topology};
pub(crate) use identity::{Identity, Watcher};
pub use light::Light;
pub(crate) use light::LightKind;
pub use material::{AlphaMode, Combine, Layer, LayerSlot, Material, Sides, UvSource};
pub(crate) use material::{Shading, Surface};
pub use mesh::Mesh;
pub(crate) use mesh::Revision;
pub(crate) use opacity::Opacity;
pub(crate) use sprite_batch::{BillboardExpander, BillboardMode, MAX_SPRITES, Sprite, SpriteBatch};
pub use texture::{Filter, Mipmaps, Texture, Wrap};
pub(crate) use texture::{Sampler, check_size};
