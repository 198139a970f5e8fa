//! Turns a finger or the mouse into pointing, taps and scrolling.

use super::layout::{HitRegion, Layout};
use crate::overlay::place::ScreenMetrics;
use crate::{Input, MouseButton, Vec2};

#[derive(Clone, Copy, Debug)]
pub(super) enum Gesture {
    Point(HitRegion),
    /// Down and up again over one spot.
    Tap(HitRegion),
    /// By this many rows towards the end of the list.
    Scroll(isize),
    /// A row's slider is held this far along.
    Slide(usize, f32),
}

/// A finger, or the left button, that came down on the menu.
#[derive(Clone, Copy, Debug)]
struct PointerCapture {
    /// `None` for the mouse.
    finger: Option<usize>,
    /// Where it came down, until it drags.
    region: Option<HitRegion>,
    /// The height in pixels that dragging counts from.
    height: f32,
    /// The row of the slider that it holds.
    slider: Option<usize>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Pointer {
    mouse: Vec2,
    /// What a smooth wheel has turned short of a notch.
    wheel: f32,
    capture: Option<PointerCapture>,
}

impl Pointer {
    /// A mouse that merely lies over the menu takes no focus.
    pub fn starting(input: &Input) -> Self {
        Self { mouse: input.mouse_position(), ..Self::default() }
    }

    pub fn gesture(
        &mut self,
        input: &Input,
        layout: &Layout,
        screen: ScreenMetrics,
        is_slider: &dyn Fn(usize) -> bool,
    ) -> Option<Gesture> {
        let (mouse, region_at) = (input.mouse_position(), |pixel| layout.hit_test(pixel, screen));
        let has_moved = std::mem::replace(&mut self.mouse, mouse) != mouse;
        let touches = input.touches().iter().filter(|touch| touch.pressed());
        let press = (touches.map(|touch| (Some(touch.finger()), touch.position())))
            .chain(input.pressed(MouseButton::Left).then_some((None, mouse)))
            .find_map(|(finger, at)| {
                let region = region_at(at)?;
                let slider = match region {
                    HitRegion::Row(row) | HitRegion::Previous(row) if is_slider(row) => {
                        (layout.slider_share(at, screen) > -0.1).then_some(row)
                    }
                    _ => None,
                };
                Some(PointerCapture { finger, region: Some(region), height: at.y, slider })
            });
        self.capture = press.or(self.capture);
        let Some(mut capture) = self.capture.take() else {
            let turned = self.wheel - input.wheel();
            self.wheel = turned.fract();
            return match turned as isize {
                0 => region_at(mouse).filter(|_| has_moved).map(Gesture::Point),
                rows => Some(Gesture::Scroll(rows)),
            };
        };
        let (at, is_down) = match capture.finger {
            None => (mouse, input.held(MouseButton::Left)),
            Some(finger) => {
                let touch = input.touches().iter().rfind(|touch| touch.finger() == finger)?;
                (touch.position(), !touch.released())
            }
        };
        if let Some(row) = capture.slider {
            self.capture = Some(capture).filter(|_| is_down);
            return Some(Gesture::Slide(row, layout.slider_share(at, screen)));
        }
        if !is_down {
            let row = |region| {
                if let HitRegion::Previous(row) = region { HitRegion::Row(row) } else { region }
            };
            return capture
                .region
                .filter(|&region| region_at(at).map(row) == Some(row(region)))
                .map(Gesture::Tap);
        }
        let rows = ((at.y - capture.height) / (layout.row_height * screen.unit)) as isize;
        if rows != 0 {
            (capture.region, capture.height) =
                (None, capture.height + rows as f32 * layout.row_height * screen.unit);
        }
        self.capture = Some(capture);
        if rows != 0 { Some(Gesture::Scroll(rows)) } else { press?.region.map(Gesture::Point) }
    }
}
