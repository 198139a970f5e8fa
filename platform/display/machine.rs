//! Finds the machine's display devices, behind a trait so that tests can bring their own.

use super::device::card::{Card, CardFile};
use super::device::file::{DeviceNode, open_numbered};
use super::device::framebuffer::{Framebuffer, FramebufferFile};
use super::device::vt::{Terminal, Vt};
use std::{env, fs, io, sync::Arc};

pub(super) trait Machine {
    fn cards(&self) -> Vec<DeviceNode<dyn Card>>;
    fn framebuffers(&self) -> Vec<DeviceNode<dyn Framebuffer>>;
    /// The virtual console that is on the screen, wherever the program was started from.
    fn terminal(&self) -> io::Result<Box<dyn Terminal>>;
    /// The quarter turns, clockwise, that the kernel gives the console's text.
    fn fbcon_rotation(&self) -> Option<u8>;
    /// The quarter turns, anticlockwise, that the firmware asks of its own SDL.
    fn sdl_rotation(&self) -> Option<u8>;
}

pub(super) struct Linux;

impl Machine for Linux {
    fn cards(&self) -> Vec<DeviceNode<dyn Card>> {
        open_numbered("/dev/dri".as_ref(), "card", |file| Arc::new(CardFile(file)) as _)
    }

    fn framebuffers(&self) -> Vec<DeviceNode<dyn Framebuffer>> {
        open_numbered("/dev".as_ref(), "fb", |file| Arc::new(FramebufferFile(file)) as _)
    }

    fn terminal(&self) -> io::Result<Box<dyn Terminal>> {
        Ok(Box::new(Vt::on_the_screen()?))
    }

    fn fbcon_rotation(&self) -> Option<u8> {
        let now = fs::read_to_string("/sys/class/graphics/fbcon/rotate")
            .ok()
            .and_then(|it| it.trim().parse().ok());
        // A kernel that was built without the means to turn its text still has the wish.
        let asked = || {
            fs::read_to_string("/proc/cmdline")
                .ok()?
                .split_once("fbcon=rotate:")?
                .1
                .get(..1)?
                .parse()
                .ok()
        };
        now.filter(|&it| it > 0).or_else(asked)
    }

    fn sdl_rotation(&self) -> Option<u8> {
        let is_off = env::var_os("SDL_BLITTER_DISABLED").is_some_and(|it| it == "1");
        env::var("SDL_ROTATION")
            .ok()?
            .trim()
            .parse()
            .ok()
            .map(|quarters| if is_off { 0 } else { quarters })
    }
}
