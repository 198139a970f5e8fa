//! Turns rapier's events, which are between skins, into events between bodies.

use crate::NodeId;
use rapier3d::prelude::{
    ColliderSet, CollisionEvent, ContactPair, EventHandler, RigidBodyHandle, RigidBodySet,
    SoftBodySet, SoftBodyTearEvent,
};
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Pair<T> {
    Solids([T; 2]),
    InTrigger { trigger: T, body: T },
}

impl Pair<NodeId> {
    fn began(self, speed: f32) -> Event {
        match self {
            Self::Solids(bodies) => Event::Touched { bodies, speed },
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

#[derive(Clone, Copy, Debug)]
enum Change {
    Began { speed: f32 },
    Ended,
}

/// Collects a step's events. Rapier asks for something that threads could share.
#[derive(Debug, Default)]
pub(super) struct Inbox(Mutex<Vec<(Pair<RigidBodyHandle>, Change)>>);

impl EventHandler for Inbox {
    fn handle_collision_event(
        &self,
        bodies: &RigidBodySet,
        colliders: &ColliderSet,
        event: CollisionEvent,
        contact: Option<&ContactPair>,
    ) {
        let skins = [event.collider1(), event.collider2()].map(|skin| colliders.get(skin));
        let [Some(first), Some(second)] = skins else { return };
        let (Some(a), Some(b)) = (first.parent(), second.parent()) else { return };
        let pair = match (first.is_sensor(), second.is_sensor()) {
            (true, _) => Pair::InTrigger { trigger: a, body: b },
            (_, true) => Pair::InTrigger { trigger: b, body: a },
            _ => Pair::Solids([a, b]),
        };
        let normal = contact.and_then(ContactPair::find_deepest_contact).map(|c| c.0.data.normal);
        let speed = normal.map_or(0.0, |n| n.dot(bodies[a].linvel() - bodies[b].linvel()).abs());
        let change = if event.started() { Change::Began { speed } } else { Change::Ended };
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push((pair, change));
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
    /// Sorted. Each pair of bodies, with the number of pairs of their skins that meet.
    meeting: Vec<(Pair<NodeId>, u32)>,
    pending: Vec<Event>,
    pub published: Vec<Event>,
}

impl Events {
    pub fn sort_inbox(&mut self, node: impl Fn(RigidBodyHandle) -> NodeId) {
        let inbox = self.inbox.0.get_mut().unwrap_or_else(PoisonError::into_inner);
        // Beginnings go first, so that sliding from one skin to the next is one contact.
        let began = inbox.iter().filter(|(_, change)| matches!(change, Change::Began { .. }));
        let ended = inbox.iter().filter(|(_, change)| matches!(change, Change::Ended));
        for &(pair, change) in began.chain(ended) {
            let pair = match pair {
                Pair::Solids([a, b]) => Pair::Solids([node(a).min(node(b)), node(a).max(node(b))]),
                Pair::InTrigger { trigger, body } => {
                    Pair::InTrigger { trigger: node(trigger), body: node(body) }
                }
            };
            match (self.meeting.binary_search_by_key(&pair, |entry| entry.0), change) {
                (Ok(at), Change::Began { .. }) => self.meeting[at].1 += 1,
                (Err(at), Change::Began { speed }) => {
                    self.meeting.insert(at, (pair, 1));
                    self.pending.push(pair.began(speed));
                }
                (Ok(at), Change::Ended) if self.meeting[at].1 > 1 => self.meeting[at].1 -= 1,
                (Ok(at), Change::Ended) => self.pending.push(self.meeting.remove(at).0.ended()),
                (Err(_), Change::Ended) => {}
            }
        }
        inbox.clear();
    }

    /// Ends all that a body was part of.
    pub fn forget(&mut self, node: NodeId) {
        let ended = self.meeting.extract_if(.., |(pair, _)| match *pair {
            Pair::Solids([a, b]) | Pair::InTrigger { trigger: a, body: b } => {
                a == node || b == node
            }
        });
        self.pending.extend(ended.map(|(pair, _)| pair.ended()));
    }

    pub fn publish(&mut self) {
        self.published.clear();
        self.published.append(&mut self.pending);
    }
}
