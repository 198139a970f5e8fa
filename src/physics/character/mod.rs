//! Characters: capsules that are swept through the scenery, and are rigid bodies to all that is loose.
//!
//! In each step a character first walks or flies against the world as it stands. Rapier then gets
//! that motion as a dynamic body that meets only dynamic ones, which settles who pushes whom. Last,
//! it is carried by its ground and shoved by whatever has moved into it.

mod description;
mod gait;
mod ground;
mod load;
mod locomotion;
mod part;
mod slide;
mod surroundings;

use super::convert::Pose;
use super::events::Change;
use super::sync::{BodySync, Pilot};
use super::{Body, Physics, Skin, node_of, sync_of};
use crate::{NodeId, Result, Scene};
pub use description::Character;
pub use gait::Gait;
use glam::Vec3;
use load::Load;
use part::ConvexPart;
use rapier3d::prelude::ActiveHooks;
use surroundings::Surroundings;

#[derive(Default)]
pub(super) struct Characters {
    pub nodes: Vec<NodeId>,
    /// Room for one character's surroundings at a time.
    parts: Vec<ConvexPart>,
    /// Those that dynamic bodies bear for the length of a step.
    loads: Vec<Load>,
}

impl Physics {
    /// Makes a node a character, in place of any body that it had. It slides along walls, climbs
    /// stairs and slopes, rides platforms, pushes what is light and weighs on what it stands on.
    pub fn add_character(
        &mut self,
        scene: &Scene,
        node: NodeId,
        character: &Character,
    ) -> Result<()> {
        character.check()?;
        let height = character.height.max(character.radius * 2.0);
        let skin = Skin::capsule(character.radius, height).with_position(Vec3::Y * height / 2.0);
        let body = Body::dynamic(skin).with_mass(character.mass).with_friction(0.0);
        let body =
            body.with_layers(character.layers).with_mask(character.mask).with_locked_rotation();
        let sync = self.insert(scene, node, &body, Some(Vec3::ONE), |body, skins| {
            skins[0].set_active_hooks(ActiveHooks::FILTER_CONTACT_PAIRS);
            body.gravity_scale(0.0).can_sleep(false)
        })?;
        sync.pilot = Some(Pilot::Gait(Box::new(Gait::new(character, sync.handle))));
        self.characters.nodes.push(node);
        Ok(())
    }

    /// The state of a node's character, if it is one.
    pub fn gait(&self, node: NodeId) -> Option<&Gait> {
        self.sync(node)?.gait()
    }

    /// The same, to control.
    pub fn gait_mut(&mut self, node: NodeId) -> Option<&mut Gait> {
        let Some(Pilot::Gait(gait)) = &mut self.sync_mut(node)?.pilot else { return None };
        Some(gait)
    }

    /// Lends out each gait in turn, with the rest of the simulation.
    fn each_gait(&mut self, mut visit: impl FnMut(&mut Self, &mut Gait)) {
        for number in 0..self.characters.nodes.len() {
            let place = self.places[&self.characters.nodes[number]];
            let mut pilot = self.syncs[place].pilot.take();
            if let Some(Pilot::Gait(gait)) = &mut pilot {
                visit(self, gait);
            }
            self.syncs[place].pilot = pilot;
        }
    }

    pub(super) fn move_characters(&mut self) {
        self.each_gait(|Self { world, characters, syncs, .. }, gait| {
            gait.advance(&mut Surroundings::new(world, &mut characters.parts, gait));
            // A character is a body that no load can tip, and its own ground bears it alone.
            let bearer = gait.ground_body().map(|body| &world.bodies[body]);
            if bearer.is_some_and(|body| body.is_dynamic() && sync_of(syncs, body).gait().is_none())
            {
                characters.loads.extend(Load::put(world, gait));
            }
        });
        // Only now, so that each has seen the others where they stood.
        self.each_gait(|physics, gait| gait.launch_body(&mut physics.world));
    }

    pub(super) fn carry_characters(&mut self) {
        while let Some(load) = self.characters.loads.pop() {
            load.lift(&mut self.world);
        }
        self.each_gait(|Self { world, characters, syncs, movers, events, .. }, gait| {
            let moves =
                |sync: &BodySync| (sync.before, Pose::from(world.bodies[sync.handle].position()));
            let ground = gait.ground_body().map(|body| moves(sync_of(syncs, &world.bodies[body])));
            let ground = ground
                .filter(|_| gait.ground_body().is_some_and(|it| !world.bodies[it].is_fixed()));
            let mut around = Surroundings::new(world, &mut characters.parts, gait);
            gait.follow_solver(&mut around, ground);
            for mover in movers.iter().map(|&place| &syncs[place]) {
                gait.yield_to(&mut around, mover.handle, moves(mover), mover.reach());
            }
            gait.report(
                world,
                |body| node_of(syncs, world, body),
                |pair, change: Change| events.report(pair, change),
            );
            gait.place_body(world);
        });
        self.characters.parts.clear();
    }
}
