//! What a node does to the look of all beneath it: shadows, a tint, a flash and a fade.

use super::{Attached, Inherited, Node, NodeMut, Scene, Slot};
use crate::graphics::Modulation;
use crate::{Color, Material, Shadows, Skybox};

#[derive(Clone, Debug, Default)]
pub(super) struct Appearances {
    casts_shadow: Inherited<bool>,
    /// Each node's own.
    modulations: Attached<Modulation>,
    /// The radius of each.
    blob_shadows: Attached<f32>,
}

impl Appearances {
    pub fn remove(&mut self, slot: Slot) {
        self.casts_shadow.remove(slot);
        self.modulations.remove(slot);
        self.blob_shadows.remove(slot);
    }
}

impl NodeMut<'_> {
    /// Makes the node cast a shadow in the brightest sun, with all beneath it that have no setting of their own.
    /// Meshes, terrain, vegetation and billboards can.
    pub fn set_casts_shadow(&mut self, casts: bool) -> &mut Self {
        let Scene { graph, meshes, appearances, .. } = &mut *self.scene;
        appearances.casts_shadow.set(graph, self.slot, Some(casts), |slot| _ = meshes.touch(slot));
        self
    }

    /// Lays a round shadow of this radius on whatever is straight below the node. It needs no sun, and fades
    /// with height. Zero takes it away.
    pub fn set_blob_shadow(&mut self, radius: f32) -> &mut Self {
        match radius {
            1e-6.. => self.scene.appearances.blob_shadows.insert(self.slot, radius.min(1e6)),
            _ => self.scene.appearances.blob_shadows.remove(self.slot),
        }
        self
    }

    /// Multiplies the colours of the node and of all beneath it. White changes nothing, and alpha is not read.
    pub fn set_tint(&mut self, tint: Color) -> &mut Self {
        let [red, green, blue, _] = tint.bytes();
        self.modulate(|own| own.tint = [red, green, blue])
    }

    /// Covers the node and all beneath it with a colour, whatever the light: not at all at 0, and wholly at 1.
    pub fn set_flash(&mut self, color: Color, amount: f32) -> &mut Self {
        let flash = color.with_alpha(amount).bytes();
        self.modulate(|own| own.flash = if flash[3] == 0 { [0; 4] } else { flash })
    }

    /// Fades the node and all beneath it as one thing, whose insides stay hidden. It is gone at 0, and solid at 1.
    pub fn set_opacity(&mut self, opacity: f32) -> &mut Self {
        self.modulate(|own| own.opacity = Color::gray(opacity).bytes()[0])
    }

    /// Changes the material of each mesh in the node and beneath it, such as to give a whole model a shader.
    ///
    /// ```
    /// # use palmlight::*;
    /// # let mut scene = Scene::new();
    /// # let statue = scene.add_mesh(&Mesh::cube(1.0), &Material::lit(Color::WHITE)).id();
    /// scene.node_mut(statue).map_materials(|material| material.with_reflection(1.0));
    /// ```
    pub fn map_materials(&mut self, mut change: impl FnMut(Material) -> Material) -> &mut Self {
        let graph = &self.scene.graph;
        for node in Vec::from_iter(graph.subtree(self.slot).map(|slot| graph.id(slot))) {
            if let Some(material) = self.scene.node_mut(node).material_mut() {
                *material = change(material.clone());
            }
        }
        self
    }

    fn modulate(&mut self, change: impl FnOnce(&mut Modulation)) -> &mut Self {
        let modulations = &mut self.scene.appearances.modulations;
        let before = modulations.get(self.slot).copied().unwrap_or_default();
        let mut after = before;
        change(&mut after);
        modulations.insert(self.slot, after);
        if after != before {
            self.scene.touch_subtree(self.slot);
        }
        self
    }
}

impl Node<'_> {
    /// Whether it casts a shadow in the sun: its own setting, or else its nearest ancestor's.
    pub fn casts_shadow(self) -> bool {
        self.scene.casts_shadow_at(self.slot)
    }

    /// The product of its opacity and its ancestors'.
    pub fn opacity(self) -> f32 {
        self.scene.modulation_at(self.slot).opacity()
    }
}

impl Scene {
    /// Sets the reach and the fineness of the sun's shadows, or switches them off with `None`.
    pub fn set_shadows(&mut self, shadows: impl Into<Option<Shadows>>) {
        self.shadows = shadows.into();
    }

    /// The settings of the sun's shadows, unless they are off.
    pub fn shadows(&self) -> Option<Shadows> {
        self.shadows
    }

    /// Puts a [`Skybox`], or a panorama's `&Texture`, in place of the background's colour. `None` brings that back.
    pub fn set_skybox(&mut self, skybox: impl Into<Option<Skybox>>) {
        self.skybox = skybox.into();
    }

    /// The skybox, if there is one.
    pub fn skybox(&self) -> Option<&Skybox> {
        self.skybox.as_ref()
    }

    fn touch_subtree(&mut self, top: Slot) {
        self.graph.subtree(top).for_each(|slot| _ = self.meshes.touch(slot));
    }

    /// For a node that has a new parent.
    pub(super) fn inherit_appearance(&mut self, slot: Slot) {
        let Self { graph, meshes, appearances, .. } = self;
        appearances.casts_shadow.follow_parent(graph, slot, |slot| _ = meshes.touch(slot));
        if !appearances.modulations.is_empty() {
            self.touch_subtree(slot);
        }
    }

    /// The settings of the sun's shadows, if any node may cast one.
    pub(crate) fn shadows_in_use(&self) -> Option<Shadows> {
        self.shadows.filter(|_| !self.appearances.casts_shadow.is_empty())
    }

    pub(crate) fn casts_shadow_at(&self, slot: Slot) -> bool {
        self.appearances.casts_shadow.get(slot).unwrap_or(false)
    }

    pub(crate) fn blob_shadows(&self) -> &[(Slot, f32)] {
        self.appearances.blob_shadows.all()
    }

    /// From the node itself upwards.
    fn modulations_over(&self, slot: Slot) -> impl Iterator<Item = (Slot, Modulation)> {
        let own = |slot| Some((slot, *self.appearances.modulations.get(slot)?));
        self.graph.lineage(slot).filter_map(own)
    }

    #[inline]
    pub(crate) fn modulation_at(&self, slot: Slot) -> Modulation {
        if self.appearances.modulations.is_empty() {
            return Modulation::NONE;
        }
        self.modulations_over(slot).fold(Modulation::NONE, |inner, (_, outer)| inner.within(outer))
    }

    /// Whether it or an ancestor has ever been given a tint, a flash or an opacity.
    pub(crate) fn is_modulated(&self, slot: Slot) -> bool {
        self.modulations_over(slot).next().is_some()
    }

    /// The highest node that fades this one.
    pub(crate) fn fade_root(&self, slot: Slot) -> Slot {
        self.modulations_over(slot).filter(|it| it.1.is_faded()).last().map_or(slot, |it| it.0)
    }
}
