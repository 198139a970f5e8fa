//! Gathers the events of the window and of the devices into a frame's input.

use super::Input;
use crate::platform::display::Display;
use crate::platform::input::{Devices, Event};
use crate::render::Panel;
use crate::{DisplayKind, MouseMode, Result, Rotation};
use glam::Vec2;
use std::ops::ControlFlow;

pub(super) struct Controls {
    pub input: Input,
    /// `None` when headless, where a run has to be repeatable.
    pub devices: Option<Devices>,
    pub mouse_mode: MouseMode,
    /// Kept for its memory.
    events: Vec<Event>,
}

impl Controls {
    pub fn new(devices: Option<Devices>, dead_zone: f32) -> Self {
        let events = Vec::with_capacity(64);
        Self { input: Input::new(dead_zone), devices, mouse_mode: MouseMode::Free, events }
    }

    /// Breaks if the user asked to quit.
    pub fn poll(
        &mut self,
        display: &mut dyn Display,
        rotation: Rotation,
    ) -> Result<ControlFlow<()>> {
        let Self { input, devices, mouse_mode, events } = self;
        events.clear();
        display.poll(&mut |event| events.push(event))?;
        let panel = Panel { size: display.size(), rotation };
        // A window's pointer moves across the panel. A mouse on a desk moves as its user sits.
        for event in events.iter_mut() {
            match event {
                Event::MouseAt(at) => *at = panel.upright_point(*at),
                Event::MouseMoved(by) => *by = panel.upright_motion(*by),
                _ => {}
            }
        }
        let is_console = display.kind() != DisplayKind::X11;
        if let Some(devices) = devices {
            for event in events.iter().filter(|_| is_console) {
                if matches!(event, Event::FocusLost | Event::FocusGained) {
                    devices.set_active(*event == Event::FocusGained);
                }
            }
            devices.poll(&mut |event| events.push(event));
        }

        input.begin_frame();
        for &event in events.iter() {
            input.apply(event, panel);
            match event {
                Event::PadConnected(slot) => {
                    let name = devices.as_ref().and_then(|devices| devices.pad_name(slot));
                    input.name_pad(slot, name.unwrap_or_default());
                }
                Event::MouseMoved(by) if is_console && *mouse_mode == MouseMode::Free => {
                    let at = (input.mouse_position() + by)
                        .clamp(Vec2::ZERO, panel.upright_size().as_vec2());
                    input.apply(Event::MouseAt(at), panel);
                }
                Event::SwitchConsole(number) => display.switch_console(number),
                _ => {}
            }
        }
        Ok(if events.contains(&Event::Quit) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        })
    }
}
