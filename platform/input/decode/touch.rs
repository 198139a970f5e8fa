//! Tracks a touchscreen's contacts: single-touch, and multi-touch protocols A and B.

use super::{AxisRange, Calibration, Capabilities, Outbox};
use crate::platform::input::{Edge, Event, Finger};
use evdev::{AbsoluteAxisCode as Abs, KeyCode};
use glam::Vec2;

const MAX_CONTACTS: usize = 32;

#[derive(Clone, Copy, PartialEq)]
enum Protocol {
    /// One contact, that is down while this key is or, without a key, while there is pressure.
    Single(Option<KeyCode>),
    /// Each report lists all the contacts.
    TypeA,
    /// Each contact has a slot, and a report has only the changes.
    TypeB,
}

#[derive(Clone, Copy, Default)]
struct Contact {
    /// `None` while nothing touches. A new id in the same slot is a new touch.
    id: Option<i32>,
    raw: [i32; 2],
    reported: Option<(i32, Finger, Vec2)>,
}

pub(super) struct Touches {
    protocol: Protocol,
    axes: [Abs; 2],
    ranges: [AxisRange; 2],
    calibration: Option<Calibration>,
    contacts: [Contact; MAX_CONTACTS],
    current: usize,
}

impl Touches {
    pub fn new(screen: &Capabilities, calibration: Option<Calibration>) -> Self {
        let (single, multi) =
            ([Abs::ABS_X, Abs::ABS_Y], [Abs::ABS_MT_POSITION_X, Abs::ABS_MT_POSITION_Y]);
        let key =
            [KeyCode::BTN_TOUCH, KeyCode::BTN_LEFT].into_iter().find(|&key| screen.has_key(key));
        let (protocol, axes) = if !screen.has_axes(&multi) {
            (Protocol::Single(key), single)
        } else if screen.has_axes(&[Abs::ABS_MT_SLOT]) {
            (Protocol::TypeB, multi)
        } else {
            (Protocol::TypeA, multi)
        };
        let ranges = axes.map(|axis| screen.range(axis).unwrap_or_default());
        Self { protocol, axes, ranges, calibration, contacts: Default::default(), current: 0 }
    }

    pub fn key(&mut self, key: KeyCode, edge: Edge) {
        if self.protocol == Protocol::Single(Some(key)) {
            self.contacts[0].id = (edge == Edge::Down).then_some(0);
        } else if (self.protocol, key, edge) == (Protocol::TypeA, KeyCode::BTN_TOUCH, Edge::Up) {
            self.lift_all();
        }
    }

    pub fn axis(&mut self, axis: Abs, value: i32) {
        if (self.protocol, axis) == (Protocol::TypeB, Abs::ABS_MT_SLOT) {
            self.current = usize::try_from(value).unwrap_or(MAX_CONTACTS);
        }
        let Some(contact) = self.contacts.get_mut(self.current) else { return };
        let coordinate = self.axes.iter().position(|&known| known == axis);
        if let Some(at) = coordinate {
            contact.raw[at] = value;
        }
        match (self.protocol, axis) {
            (Protocol::Single(None), Abs::ABS_PRESSURE) => contact.id = (value > 0).then_some(0),
            (Protocol::TypeB, Abs::ABS_MT_TRACKING_ID) => {
                contact.id = (value >= 0).then_some(value)
            }
            (Protocol::TypeA, _) if coordinate.is_some() => contact.id = Some(0),
            _ => {}
        }
    }

    pub fn next_contact(&mut self) {
        if self.protocol == Protocol::TypeA {
            self.current = MAX_CONTACTS.min(self.current + 1);
        }
    }

    pub fn lift_all(&mut self) {
        self.contacts.iter_mut().for_each(|contact| contact.id = None);
    }

    pub fn report(&mut self, out: &mut Outbox) {
        for contact in &mut self.contacts {
            if let Some((_, finger, _)) =
                contact.reported.take_if(|(id, ..)| Some(*id) != contact.id)
            {
                out.lift(finger);
            }
            let Some(id) = contact.id else { continue };
            let plain =
                || [0, 1].map(|at| self.ranges[at].fraction(contact.raw[at]).unwrap_or(0.5));
            let [x, y] = self.calibration.map_or_else(plain, |it| it.place(contact.raw));
            let position = Vec2::new(x, 1.0 - y);
            let finger = match contact.reported {
                Some((.., before)) if before == position => continue,
                Some((_, finger, _)) => Some(finger),
                None => out.new_finger(),
            };
            contact.reported = finger.map(|finger| (id, finger, position));
            out.events.extend(finger.map(|finger| Event::Touch(finger, Some(position))));
        }
        if self.protocol == Protocol::TypeA {
            self.lift_all();
            self.current = 0;
        }
    }
}
