//! Fingers on a touchscreen.

use glam::Vec2;

/// A finger that is on the screen, or that lifted since the last frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Touch {
    finger: usize,
    position: Vec2,
    pressed: bool,
    released: bool,
}

impl Touch {
    /// Tells fingers apart. It stays the same until this one lifts.
    pub fn finger(&self) -> usize {
        self.finger
    }

    /// Where it is, or last was, in pixels.
    pub fn position(&self) -> Vec2 {
        self.position
    }

    /// Whether it came down since the last frame.
    pub fn pressed(&self) -> bool {
        self.pressed
    }

    /// Whether it lifted since the last frame.
    pub fn released(&self) -> bool {
        self.released
    }
}

/// Two quick taps can fall within one slow frame, so a finger may be listed twice.
#[derive(Clone, Debug, Default)]
pub(super) struct Touches(smallvec::SmallVec<[Touch; 16]>);

impl Touches {
    pub fn all(&self) -> &[Touch] {
        &self.0
    }

    pub fn begin_frame(&mut self) {
        self.0.retain(|touch| !touch.released);
        self.0.iter_mut().for_each(|touch| touch.pressed = false);
    }

    /// `None` lifts the finger.
    pub fn place(&mut self, finger: usize, position: Option<Vec2>) {
        match (self.0.iter_mut().find(|touch| touch.finger == finger && !touch.released), position)
        {
            (Some(touch), Some(position)) => touch.position = position,
            (Some(touch), None) => touch.released = true,
            (None, Some(position)) => {
                self.0.push(Touch { finger, position, pressed: true, released: false })
            }
            (None, None) => {}
        }
    }

    pub fn release_all(&mut self) {
        self.0.iter_mut().for_each(|touch| touch.released = true);
    }
}
