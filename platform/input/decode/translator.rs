//! Translates one node's evdev events, and tracks what is held so that it can be released.

use super::capabilities::is_console_key;
use super::pad_state::PadState;
use super::touch::Touches;
use super::{AxisRange, Calibration, Capabilities, Database, InputKind, Outbox};
use crate::platform::input::{Edge, Event, PadSlot};
use evdev::{AbsoluteAxisCode as Abs, AttributeSet, EventSummary, InputEvent, KeyCode};
use evdev::{RelativeAxisCode as Rel, SynchronizationCode as Syn};
use glam::Vec2;

/// The state of a device, as the kernel has it now.
#[derive(Clone, Default)]
pub(crate) struct Snapshot {
    pub keys: AttributeSet<KeyCode>,
    /// In the order to apply them, since some choose a touch slot.
    pub axes: Vec<(Abs, i32)>,
}

enum Role {
    KeysAndMouse,
    Pad(PadState),
    Touchscreen(Box<Touches>),
}

#[derive(Clone, Copy, PartialEq)]
enum SyncState {
    InSync,
    /// From SYN_DROPPED to the next SYN_REPORT.
    Discarding,
    NeedsSnapshot,
}

pub(crate) struct Translator {
    role: Role,
    sync: SyncState,
    /// Each axis, and whether it has ever given a reading.
    axes: Vec<(Abs, AxisRange, bool)>,
    down: Vec<KeyCode>,
    /// Those of `down` that were held before the game had the device, such as a launcher's Enter.
    unreported: Vec<KeyCode>,
    is_mouse: bool,
    motion: Vec2,
}

impl Translator {
    pub fn for_pad(pad: &Capabilities, slot: PadSlot, database: &Database) -> Self {
        Self { role: Role::Pad(PadState::new(slot, database.mapping(pad))), ..Self::new(pad, None) }
    }

    pub fn new(device: &Capabilities, calibration: Option<Calibration>) -> Self {
        Self {
            role: match device.kind() {
                InputKind::Touchscreen => {
                    Role::Touchscreen(Box::new(Touches::new(device, calibration)))
                }
                _ => Role::KeysAndMouse,
            },
            sync: SyncState::InSync,
            axes: device.axes.iter().map(|&(axis, range)| (axis, range, false)).collect(),
            down: Vec::new(),
            unreported: Vec::new(),
            is_mouse: device.is_mouse(),
            motion: Vec2::ZERO,
        }
    }

    pub fn is_typing(&self) -> bool {
        self.down.iter().copied().any(is_console_key)
    }

    /// Whether events were lost, so that `resync` is due.
    pub fn needs_snapshot(&self) -> bool {
        self.sync == SyncState::NeedsSnapshot
    }

    pub fn feed(&mut self, event: InputEvent, out: &mut Outbox) {
        use EventSummary::{AbsoluteAxis, Key, RelativeAxis, Synchronization};
        match (event.destructure(), self.sync) {
            (Synchronization(_, Syn::SYN_DROPPED, _), _) => self.sync = SyncState::Discarding,
            (Synchronization(_, Syn::SYN_REPORT, _), SyncState::Discarding) => {
                self.sync = SyncState::NeedsSnapshot
            }
            (_, SyncState::Discarding) => {}
            (Synchronization(_, Syn::SYN_REPORT, _), _) => self.report(out),
            (Synchronization(_, Syn::SYN_MT_REPORT, _), _) => {
                if let Role::Touchscreen(touches) = &mut self.role {
                    touches.next_contact();
                }
            }
            (Key(_, key, 0), _) => self.key(key, Edge::Up, out),
            (Key(_, key, 1), _) => self.key(key, Edge::Down, out),
            // A lost event may have chosen another slot.
            (AbsoluteAxis(_, axis, _), SyncState::NeedsSnapshot)
                if axis.0 >= Abs::ABS_MT_SLOT.0 => {}
            (AbsoluteAxis(_, axis, value), _) => self.axis(axis, value),
            (RelativeAxis(_, Rel::REL_X, step), _) if self.is_mouse => self.motion.x += step as f32,
            (RelativeAxis(_, Rel::REL_Y, step), _) if self.is_mouse => self.motion.y -= step as f32,
            (RelativeAxis(_, Rel::REL_WHEEL, notches), _) => {
                out.events.push(Event::Wheel(notches as f32))
            }
            _ => {}
        }
    }

    /// Starts from a device's present state, with nothing held so far.
    pub fn begin(&mut self, state: &Snapshot, out: &mut Outbox) {
        self.unreported = state.keys.iter().collect();
        self.resync(state, out);
    }

    pub fn resync(&mut self, state: &Snapshot, out: &mut Outbox) {
        self.sync = SyncState::InSync;
        while let Some(&key) = self.down.iter().find(|&&key| !state.keys.contains(key)) {
            self.key(key, Edge::Up, out);
        }
        for key in state.keys.iter() {
            self.key(key, Edge::Down, out);
        }
        for &(axis, value) in &state.axes {
            // Until a device's first report the kernel says zero, which may be a stick's far end.
            let has_reported = self.axes.iter().any(|&(known, _, has)| known == axis && has);
            if value != 0 || has_reported || !matches!(self.role, Role::Pad(_)) {
                self.axis(axis, value);
            }
        }
        self.report(out);
    }

    pub fn release_all(&mut self, out: &mut Outbox) {
        match &mut self.role {
            Role::KeysAndMouse => {}
            Role::Pad(pad) => pad.rest(),
            Role::Touchscreen(touches) => touches.lift_all(),
        }
        self.resync(&Snapshot::default(), out);
    }

    fn key(&mut self, key: KeyCode, edge: Edge, out: &mut Outbox) {
        match (edge, self.down.contains(&key)) {
            (Edge::Down, false) => self.down.push(key),
            (Edge::Up, true) => self.down.retain(|&other| other != key),
            _ => return,
        }
        let is_reported = !self.unreported.contains(&key);
        if edge == Edge::Up {
            self.unreported.retain(|&other| other != key);
        }
        match &mut self.role {
            Role::Pad(pad) if pad.uses(key) => {
                pad.key(key, edge);
                pad.report(&mut out.events);
                // The Pandora's Select and Start are its Ctrl and Alt. R is just a shoulder button.
                if key != KeyCode::KEY_RIGHTCTRL {
                    out.modifier(key, edge);
                }
            }
            Role::Touchscreen(touches) if key >= KeyCode::BTN_0 => touches.key(key, edge),
            _ => {
                out.modifier(key, edge);
                if is_reported {
                    out.key(key, edge);
                }
            }
        }
    }

    fn axis(&mut self, axis: Abs, value: i32) {
        let known = self.axes.iter_mut().find(|(known, ..)| *known == axis);
        let Some((_, range, has_reported)) = known else { return };
        *has_reported = true;
        match (&mut self.role, range.fraction(value)) {
            (Role::Pad(pad), Some(fraction)) => pad.axis(axis, fraction),
            (Role::Touchscreen(touches), _) => touches.axis(axis, value),
            _ => {}
        }
    }

    fn report(&mut self, out: &mut Outbox) {
        if self.motion != Vec2::ZERO {
            out.events.push(Event::MouseMoved(std::mem::take(&mut self.motion)));
        }
        match &mut self.role {
            Role::KeysAndMouse => {}
            Role::Pad(pad) => pad.report(&mut out.events),
            Role::Touchscreen(touches) => touches.report(out),
        }
    }
}
