//! Where a camera's picture goes.

use super::pass::PassKind;
use crate::{Color, Layers, NodeId, Plane, Scene, Texture, Viewport};

/// What is wiped from the viewport before drawing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Clear {
    /// Depth, and colour to the scene's background or skybox. A [`Texture::transparent_target`] is left clear.
    Background,
    /// Depth, and colour to this.
    Color(Color),
    /// Depth alone, so that the new picture lies over the old.
    Depth,
    /// Nothing, so that the new picture and the old hide each other by depth. That depth is only
    /// kept on the screen, and only until something is drawn to a texture.
    Nothing,
}

/// Where a picture goes: the screen or a texture, whole or in part.
///
/// ```
/// use palmlight::{Texture, View, Viewport};
///
/// let left_half = View::screen().with_viewport(Viewport::new(0, 0, 400, 480));
/// let monitor = View::texture(&Texture::target(256, 128)?);
/// # Ok::<(), palmlight::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct View {
    pub(super) target: Option<Texture>,
    pub(super) viewport: Option<Viewport>,
    pub(super) clear: Clear,
    pub(super) kind: PassKind,
    pub(super) mask: Option<Layers>,
}

impl View {
    /// The whole screen, cleared to the background.
    pub fn screen() -> Self {
        Self {
            target: None,
            viewport: None,
            clear: Clear::Background,
            kind: PassKind::Camera,
            mask: None,
        }
    }

    /// The whole of a texture from [`Texture::target`], cleared to the background.
    /// Meshes that show that same texture are left out of the picture.
    pub fn texture(target: &Texture) -> Self {
        Self { target: Some(target.clone()), ..Self::screen() }
    }

    /// Draws to this part alone.
    #[must_use]
    pub fn with_viewport(self, viewport: Viewport) -> Self {
        Self { viewport: Some(viewport), ..self }
    }

    /// Sets what is wiped first.
    #[must_use]
    pub fn with_clear(self, clear: Clear) -> Self {
        Self { clear, ..self }
    }

    /// Draws these [layers](crate::NodeMut::set_layers), in place of the camera's own mask.
    #[must_use]
    pub fn with_mask(self, mask: Layers) -> Self {
        Self { mask: Some(mask), ..self }
    }

    /// Draws what the camera would see in a mirror that lies in this plane of the world. Draw it
    /// to a texture, and show that on the mirror with [`UvSource::Screen`](crate::UvSource::Screen).
    /// The picture has the screen's proportions, unless the view has a viewport.
    #[must_use]
    pub fn with_mirror(self, mirror: Plane) -> Self {
        Self { kind: PassKind::Mirror(mirror), ..self }
    }

    pub(super) fn shows_background(&self) -> bool {
        self.clear == Clear::Background
            && !self.target.as_ref().is_some_and(|it| it.image().is_transparent_target())
    }

    /// Whether it shows the player what the camera itself sees.
    #[cfg(feature = "audio")]
    pub(crate) fn is_of_screen(&self) -> bool {
        self.target.is_none()
    }

    /// The layers that a camera draws to it.
    pub(crate) fn mask_for(&self, scene: &Scene, camera: NodeId) -> Layers {
        self.mask.or_else(|| Some(scene.get(camera)?.camera()?.mask())).unwrap_or(Layers::ALL)
    }
}
