//! Why a node cannot be seen.

mod shape;
mod sight;
#[cfg(test)]
mod tests;

use crate::scene::Slot;
use crate::{Layers, NodeId, Result, Scene, View, Viewport};
use sight::Sight;
use std::fmt::{self, Write};

/// A reason why a node is not in a picture. Printed, it names its remedy too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Unseen {
    /// The node is no longer in the scene.
    Removed,
    /// Neither it nor anything beneath it has something to draw.
    NothingToDraw,
    /// It is hidden.
    Hidden,
    /// This ancestor is hidden.
    HiddenAncestor(NodeId),
    /// The transform of this node, itself or an ancestor, is NaN, infinite or vast.
    NotFinite(NodeId),
    /// The scale of this node, itself or an ancestor, leaves it no area.
    ZeroScale(NodeId),
    /// It is behind the camera.
    BehindCamera,
    /// It is past an edge of the picture.
    OutsideView,
    /// It is nearer than the near plane.
    TooNear,
    /// It is past the far plane.
    TooFar,
    /// It is smaller than a pixel.
    TooSmall,
    /// Only sides that its material does not draw face the camera.
    FacingAway,
    /// Its alpha lets nothing of it show.
    Transparent,
    /// Its material is lit, and no light falls on it. The ambient light counts only if it has been
    /// raised: what a scene starts with leaves a dim, flat shape.
    NoLight,
    /// The fog is opaque where it is.
    LostInFog,
    /// It is on no layer of the camera's mask.
    OtherLayer,
    /// The camera is outside its visibility range.
    OutOfRange,
}

impl Unseen {
    fn words(self) -> [&'static str; 2] {
        match self {
            Self::Removed => ["it was removed from the scene", "add it again, and use the new id"],
            Self::NothingToDraw => [
                "it has nothing to draw, and nor has any node beneath it",
                "give it a mesh that has vertices, with `set_mesh`",
            ],
            Self::Hidden => ["it is hidden", "call `set_visible(true)` on it"],
            Self::HiddenAncestor(_) => {
                ["a node above it is hidden", "call `set_visible(true)` on that node"]
            }
            Self::NotFinite(_) => [
                "its transform, or one above it, is NaN, infinite or vast",
                "look for a division by zero, or a zero vector that was normalised",
            ],
            Self::ZeroScale(_) => {
                ["it, or a node above it, is scaled to zero", "give that node a scale such as 1"]
            }
            Self::BehindCamera => [
                "it is behind the camera",
                "a camera looks down its own -Z: move it back, or aim it with `look_at`",
            ],
            Self::OutsideView => [
                "it is outside the camera's view",
                "aim the camera with `look_at`, or widen its field of view",
            ],
            Self::TooNear => [
                "it is nearer than the camera's near plane",
                "move the camera back, or bring the near plane closer",
            ],
            Self::TooFar => [
                "it is past the camera's far plane",
                "move the camera closer, or put the far plane farther",
            ],
            Self::TooSmall => [
                "it is smaller than a pixel",
                "scale it up, since units are metres, or move closer",
            ],
            Self::FacingAway => [
                "it faces away from the camera, or the camera is inside it",
                "turn it, wind its triangles counter-clockwise, or give its material `Sides::Both`",
            ],
            Self::Transparent => [
                "it is wholly transparent",
                "raise its opacity, or the alpha of its colour, vertices or texture, or use `AlphaMode::Opaque`",
            ],
            Self::NoLight => [
                "its material is lit, and no light falls on it",
                "call `scene.add_default_lights()`, or use `Material::unlit`",
            ],
            Self::OtherLayer => [
                "it is on no layer that the camera draws",
                "change its layers with `set_layers`, or the camera's with `with_mask`",
            ],
            Self::OutOfRange => [
                "the camera is outside its visibility range",
                "move the camera, or change the range with `set_visibility_range`",
            ],
            Self::LostInFog => ["it is lost in the fog", "thin the fog, or move closer"],
        }
    }

    /// The cause alone.
    pub fn reason(&self) -> &'static str {
        self.words()[0]
    }

    /// What to do about it.
    pub fn remedy(&self) -> &'static str {
        self.words()[1]
    }
}

impl fmt::Display for Unseen {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n  remedy: {}", self.reason(), self.remedy())
    }
}

impl Scene {
    /// Answers "why can't I see this node?", with every reason that holds. There is none if some
    /// part of it, or of a node beneath it, can be seen. It does not look for what stands in front.
    ///
    /// It walks every triangle, so it is for debugging and not for each frame.
    ///
    /// ```
    /// use palmlight::{Camera, Color, Material, Mesh, Scene, Unseen, Vec3, Viewport};
    ///
    /// let mut scene = Scene::new();
    /// let camera = scene.add_camera(Camera::perspective(1.0, 0.1, 100.0)).id();
    /// let mut cube = scene.add_mesh(&Mesh::cube(1.0), &Material::unlit(Color::RED));
    /// let cube = cube.set_position(Vec3::Z * 5.0).id();
    /// let reasons = scene.explain(cube, camera, Viewport::new(0, 0, 800, 480))?;
    /// assert_eq!(reasons, [Unseen::BehindCamera]);
    /// # Ok::<(), palmlight::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the camera cannot draw at all.
    pub fn explain(
        &mut self,
        node: NodeId,
        camera: NodeId,
        viewport: Viewport,
    ) -> Result<Vec<Unseen>> {
        self.update_transforms();
        let sight = Sight::new(self, camera, viewport, View::screen().mask_for(self, camera))?;
        let Some(top) = self.graph().slot(node) else { return Ok(vec![Unseen::Removed]) };
        let mut all = Vec::new();
        for slot in self.graph().subtree(top).filter(|&slot| self.has_content(slot)) {
            let reasons = sight.reasons(slot);
            if reasons.is_empty() {
                return Ok(reasons);
            }
            for reason in reasons {
                let is_own = reason == Unseen::HiddenAncestor(node);
                let reason = if is_own { Unseen::Hidden } else { reason };
                if all.iter().all(|known: &Unseen| known.reason() != reason.reason()) {
                    all.push(reason);
                }
            }
        }
        Ok(if all.is_empty() { vec![Unseen::NothingToDraw] } else { all })
    }

    fn has_content(&self, slot: Slot) -> bool {
        self.mesh_at(slot).is_some() || self.component_at(slot).is_some()
    }

    /// Lines that give each reason once, with a node that it holds for. `None` if any node shows.
    pub(super) fn explain_all(
        &self,
        camera: NodeId,
        viewport: Viewport,
        mask: Layers,
    ) -> Option<String> {
        let sight = Sight::new(self, camera, viewport, mask).ok()?;
        let (mut words, mut given) = (String::new(), Vec::new());
        for slot in self.graph().subtree(Slot::ROOT).filter(|&slot| self.has_content(slot)) {
            if self.component_at(slot).is_some_and(|it| it.is_idle()) {
                return None;
            }
            for reason in Some(sight.reasons(slot)).filter(|reasons| !reasons.is_empty())? {
                if !given.contains(&reason.reason()) {
                    given.push(reason.reason());
                    words.push_str("\n  ");
                    self.describe(slot, &mut words);
                    let _ = write!(words, ": {}\n    remedy: {}", reason.reason(), reason.remedy());
                }
            }
        }
        Some(words)
    }
}
