//! Turns rapier's events, which are between skins, into events between bodies.

use super::convert::vec3;
use crate::NodeId;
use glam::Vec3;
use rapier3d::prelude::{
    ColliderHandle, ColliderSet, CollisionEvent, ContactPair, EventHandler, RigidBodyHandle,
    RigidBodySet, SoftBodySet, SoftBodyTearEvent,
};
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;
use std::sync::{Mutex, PoisonError};

/// Something that happened between two bodies, however many skins they have.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// Two bodies began to touch. At least one is dynamic.
    #[non_exhaustive]
    Touched {
        /// Their nodes, in no particular order.
        bodies: [NodeId; 2],
        /// How fast they were closing, in metres a second.
        speed: f32,
        /// Where they met, in the world.
        point: Vec3,
        /// The unit normal there, which points from the first body to the second.
        normal: Vec3,
    },
    /// They stopped touching, or one was removed.
    #[non_exhaustive]
    Parted {
        /// Their nodes, in the order that `Touched` gave.
        bodies: [NodeId; 2],
    },
    /// A body came into a trigger.
    #[non_exhaustive]
    Entered {
        /// The trigger's node.
        trigger: NodeId,
        /// The body's node.
        body: NodeId,
    },
    /// It left the trigger, or one of the two was removed.
    #[non_exhaustive]
    Left {
        /// The trigger's node.
        trigger: NodeId,
        /// The body's node.
        body: NodeId,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Pair<T> {
    Solids([T; 2]),
    InTrigger { trigger: T, body: T },
}

impl Pair<NodeId> {
    fn began(self, Impact { speed, point, normal }: Impact) -> Event {
        match self {
            Self::Solids(bodies) => Event::Touched { bodies, speed, point, normal },
            Self::InTrigger { trigger, body } => Event::Entered { trigger, body },
        }
    }

    fn ended(self) -> Event {
        match self {
            Self::Solids(bodies) => Event::Parted { bodies },
            Self::InTrigger { trigger, body } => Event::Left { trigger, body },
        }
    }
}

/// The normal points from the first of a pair to the second.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Impact {
    pub speed: f32,
    pub point: Vec3,
    pub normal: Vec3,
}

/// The deepest point of a contact, and the normal from its first skin to its second.
pub(super) fn deepest(pair: &ContactPair, colliders: &ColliderSet) -> Option<(Vec3, Vec3)> {
    let (manifold, contact) = pair.find_deepest_contact()?;
    let local = manifold.subshape_pos1().map_or(contact.local_p1, |part| part * contact.local_p1);
    Some((vec3(colliders.get(pair.collider1)?.position() * local), vec3(manifold.data.normal)))
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Change {
    Began(Impact),
    Ended,
}

/// Collects a step's events. Rapier asks for something that threads could share.
#[derive(Debug, Default)]
pub(super) struct Inbox {
    changes: Mutex<Vec<(Pair<RigidBodyHandle>, Change)>>,
    /// Skins that have been replaced since the last step: their bodies, and whether they were triggers.
    retired: FxHashMap<ColliderHandle, (RigidBodyHandle, bool)>,
}

impl Inbox {
    pub fn retire(&mut self, skin: ColliderHandle, body: RigidBodyHandle, is_trigger: bool) {
        self.retired.insert(skin, (body, is_trigger));
    }
}

impl EventHandler for Inbox {
    fn handle_collision_event(
        &self,
        bodies: &RigidBodySet,
        colliders: &ColliderSet,
        event: CollisionEvent,
        contact: Option<&ContactPair>,
    ) {
        let owner = |skin| match colliders.get(skin) {
            Some(skin) => Some((skin.parent()?, skin.is_sensor())),
            None => self.retired.get(&skin).copied().filter(|&(body, _)| bodies.contains(body)),
        };
        let [Some((a, first)), Some((b, second))] =
            [event.collider1(), event.collider2()].map(owner)
        else {
            return;
        };
        let pair = match (first, second) {
            (true, _) => Pair::InTrigger { trigger: a, body: b },
            (_, true) => Pair::InTrigger { trigger: b, body: a },
            _ => Pair::Solids([a, b]),
        };
        let impact = contact.and_then(|contact| {
            let (point, normal) = deepest(contact, colliders)?;
            let normal = if contact.collider1 == event.collider1() { normal } else { -normal };
            let speed = normal.dot(vec3(bodies[a].linvel() - bodies[b].linvel())).abs();
            Some(Impact { speed, point, normal })
        });
        let change =
            if event.started() { Change::Began(impact.unwrap_or_default()) } else { Change::Ended };
        self.changes.lock().unwrap_or_else(PoisonError::into_inner).push((pair, change));
    }

    fn handle_contact_force_event(
        &self,
        _: f32,
        _: &RigidBodySet,
        _: &ColliderSet,
        _: &ContactPair,
        _: f32,
    ) {
    }

    fn handle_soft_body_tear_event(&self, _: &SoftBodySet, _: &SoftBodyTearEvent) {}
}

#[derive(Debug, Default)]
pub(super) struct Events {
    pub inbox: Inbox,
    /// Each pair of bodies, with the number of pairs of their skins that meet.
    meeting: FxHashMap<Pair<NodeId>, u32>,
    /// Those whose pairs are yet to be ended, all in one pass.
    removed: Vec<NodeId>,
    ended: Vec<Pair<NodeId>>,
    pending: Vec<Event>,
    pub published: Vec<Event>,
}

impl Events {
    /// For a character's contacts, which rapier does not see.
    pub fn report(&mut self, bodies: [RigidBodyHandle; 2], change: Change) {
        let inbox = self.inbox.changes.get_mut().unwrap_or_else(PoisonError::into_inner);
        inbox.push((Pair::Solids(bodies), change));
    }

    pub fn sort_inbox(&mut self, node: impl Fn(RigidBodyHandle) -> NodeId) {
        let inbox = self.inbox.changes.get_mut().unwrap_or_else(PoisonError::into_inner);
        // Beginnings go first, so that sliding from one skin to the next is one contact.
        let began = inbox.iter().filter(|(_, change)| matches!(change, Change::Began(_)));
        let ended = inbox.iter().filter(|(_, change)| matches!(change, Change::Ended));
        for &(pair, change) in began.chain(ended) {
            let (pair, sign) = match pair {
                Pair::Solids([a, b]) if node(a) < node(b) => {
                    (Pair::Solids([node(a), node(b)]), 1.0)
                }
                Pair::Solids([a, b]) => (Pair::Solids([node(b), node(a)]), -1.0),
                Pair::InTrigger { trigger, body } => {
                    (Pair::InTrigger { trigger: node(trigger), body: node(body) }, 1.0)
                }
            };
            match (self.meeting.entry(pair), change) {
                (Entry::Occupied(count), Change::Began(_)) => *count.into_mut() += 1,
                (Entry::Vacant(count), Change::Began(impact)) => {
                    count.insert(1);
                    self.pending
                        .push(pair.began(Impact { normal: impact.normal * sign, ..impact }));
                }
                (Entry::Occupied(count), Change::Ended) if *count.get() > 1 => {
                    *count.into_mut() -= 1
                }
                (Entry::Occupied(count), Change::Ended) => {
                    self.pending.push(count.remove_entry().0.ended());
                }
                (Entry::Vacant(_), Change::Ended) => {}
            }
        }
        inbox.clear();
        self.inbox.retired.clear();
    }

    pub fn forget(&mut self, node: NodeId) {
        self.removed.push(node);
    }

    /// Ends all that removed bodies were part of.
    pub fn end_forgotten(&mut self) {
        if self.removed.is_empty() {
            return;
        }
        self.removed.sort_unstable();
        let ended = self.meeting.extract_if(|pair, _| {
            let (Pair::Solids([a, b]) | Pair::InTrigger { trigger: a, body: b }) = pair;
            [a, b].into_iter().any(|node| self.removed.binary_search(node).is_ok())
        });
        self.ended.extend(ended.map(|(pair, _)| pair));
        // A map's order differs between CPUs.
        self.ended.sort_unstable();
        self.pending.extend(self.ended.drain(..).map(Pair::ended));
        self.removed.clear();
    }

    pub fn publish(&mut self) {
        self.published.clear();
        self.published.append(&mut self.pending);
    }
}
