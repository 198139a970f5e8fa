//! Components: what higher layers attach to a node, such as a terrain or a sky. Each is a
//! [`Renderable`], and may also be [`Simulated`], [`Pickable`] or an [`EnvironmentSource`].

use super::{NodeId, NodeMut, Renderable, Scene, Slot, Wind, transform};
use crate::{Bounds, Color, Fog, Light, Mesh, Ray};
use glam::{Affine3, Mat3, Vec3};
use std::any::Any;
use std::fmt::Debug;

pub(crate) trait Component: Renderable + BoxedClone + Any + Debug + Send + Sync {
    /// What a message calls it.
    fn noun(&self) -> &'static str;

    /// Whether it has nothing to show yet, or any more.
    fn is_idle(&self) -> bool {
        false
    }

    /// Learns of a decal that lies on its surface, within a box of the node's space.
    fn take_decal(&mut self, _bounds: Bounds, _decal: &Mesh) {}

    fn as_simulated(&mut self) -> Option<&mut dyn Simulated> {
        None
    }

    fn as_pickable(&self) -> Option<&dyn Pickable> {
        None
    }

    fn as_environment_source(&self) -> Option<&dyn EnvironmentSource> {
        None
    }
}

/// What [`Scene::animate`] moves on.
pub(crate) trait Simulated {
    fn advance(&mut self, step: &TimeStep);
}

/// What has a solid surface. All is in the node's space.
pub(crate) trait Pickable {
    /// How far along a ray the surface is, and its normal there.
    fn cast(&self, ray: Ray) -> Option<(f32, Vec3)>;

    fn bounds(&self) -> Bounds;

    /// At least those that reach into a box, as each corner's position and normal.
    fn triangles_in(&self, bounds: &Bounds, found: &mut dyn FnMut([(Vec3, Vec3); 3]));
}

/// What lights the whole scene while it is visible.
pub(crate) trait EnvironmentSource {
    fn environment(&self) -> Environment;
}

pub(crate) trait BoxedClone {
    fn boxed_clone(&self) -> Box<dyn Component>;
}

impl<T: Component + Clone> BoxedClone for T {
    fn boxed_clone(&self) -> Box<dyn Component> {
        Box::new(self.clone())
    }
}

impl Clone for Box<dyn Component> {
    fn clone(&self) -> Self {
        self.as_ref().boxed_clone()
    }
}

pub(crate) struct TimeStep {
    pub seconds: f64,
    pub to_world: Affine3,
    /// Turns a vector of the world into the node's axes.
    pub to_node: Mat3,
    pub wind: Wind,
}

#[derive(Clone, Debug)]
pub(crate) struct Environment {
    pub background: Color,
    pub ambient: Color,
    pub fog: Option<Fog>,
    pub light: Light,
}

impl Scene {
    pub(crate) fn add_component(&mut self, component: impl Component) -> NodeMut<'_> {
        let slot = self.graph.insert();
        self.components.insert(slot, Box::new(component));
        NodeMut::new(self, slot)
    }

    pub(crate) fn component<T: Component>(&self, id: NodeId) -> Option<&T> {
        (self.component_at(self.graph.slot(id)?)? as &dyn Any).downcast_ref()
    }

    pub(crate) fn component_mut<T: Component>(&mut self, id: NodeId) -> Option<&mut T> {
        (self.components.get_mut(self.graph.slot(id)?)?.as_mut() as &mut dyn Any).downcast_mut()
    }

    pub(crate) fn component_at(&self, slot: Slot) -> Option<&dyn Component> {
        self.components.get(slot).map(Box::as_ref)
    }

    pub(crate) fn components(&self) -> impl Iterator<Item = (Slot, &dyn Component)> {
        self.components.all().iter().map(|(slot, component)| (*slot, component.as_ref()))
    }

    pub(super) fn advance_components(&mut self, seconds: f64) {
        self.wind.advance(seconds);
        for (slot, component) in self.components.all_mut() {
            let Some(simulated) = component.as_simulated() else { continue };
            let to_world = self.graph.world(slot);
            let to_node =
                transform::inverse(&to_world).map_or(Mat3::ZERO, |inverse| inverse.matrix3);
            simulated.advance(&TimeStep { seconds, to_world, to_node, wind: self.wind });
        }
    }

    /// Follows an update of the transforms.
    pub(super) fn update_environment(&mut self) {
        self.environment = None;
        for (slot, component) in self.components.all() {
            if let Some(source) = component.as_environment_source()
                && self.graph.shown_world(*slot).is_some()
            {
                let environment = self.environment.insert(source.environment());
                self.lights.insert(*slot, environment.light);
            }
        }
    }
}
