//! Gathers the events of the window and of the devices, in the upright picture's pixels.

use super::Input;
use super::recording::FrameInput;
use crate::platform::display::Display;
use crate::platform::input::{Devices, Event};
use crate::render::Panel;
use crate::{MouseMode, Result, Rotation};
use glam::Vec2;

pub(super) struct InputSources {
    pub input: Input,
    /// `None` when headless, where a run has to be repeatable.
    pub devices: Option<Devices>,
    pub mouse_mode: MouseMode,
}

impl InputSources {
    pub fn new(devices: Option<Devices>, dead_zone: f32) -> Self {
        Self { input: Input::new(dead_zone), devices, mouse_mode: MouseMode::Free }
    }

    /// Fills in a frame's events.
    pub fn poll(
        &mut self,
        display: &mut dyn Display,
        rotation: Rotation,
        FrameInput { events, pad_names, .. }: &mut FrameInput,
    ) -> Result<()> {
        events.clear();
        pad_names.clear();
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
        let is_console = !display.is_a_window();
        if let Some(devices) = &mut self.devices {
            for event in events.iter().filter(|_| is_console) {
                if matches!(event, Event::FocusLost | Event::FocusGained) {
                    devices.set_active(*event == Event::FocusGained);
                }
            }
            devices.poll(&mut |event| events.push(event));
        }

        let mut pointer = None;
        for event in events.iter_mut() {
            match event {
                Event::PadConnected(slot) => {
                    let name = self.devices.as_ref().and_then(|devices| devices.pad_name(*slot));
                    pad_names.push(name.unwrap_or_default());
                }
                Event::MouseMoved(by) if is_console && self.mouse_mode == MouseMode::Free => {
                    let at = pointer.unwrap_or(self.input.mouse_position()) + *by;
                    pointer = Some(at.clamp(Vec2::ZERO, panel.upright_size().as_vec2()));
                }
                Event::Touch(_, Some(at)) => *at = panel.upright_point(*at * panel.size.as_vec2()),
                Event::SwitchConsole(number) => display.switch_console(*number),
                _ => {}
            }
        }
        events.extend(pointer.map(Event::MouseAt));
        Ok(())
    }

    pub fn apply(&mut self, frame_input: &FrameInput) {
        self.input.begin_frame();
        let mut names = frame_input.pad_names.iter();
        for &event in &frame_input.events {
            self.input.apply(event);
            if let Event::PadConnected(slot) = event {
                self.input.name_pad(slot, names.next().cloned().unwrap_or_default());
            }
        }
    }
}
