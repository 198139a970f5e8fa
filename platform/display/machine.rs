//! Finds the machine's display devices, behind a trait so that tests can bring their own.

use super::device::card::{Card, CardFile};
use super::device::file::{DeviceNode, open_numbered};
use super::device::framebuffer::{Framebuffer, FramebufferFile};
use super::device::vt::{Terminal, Vt};
use std::{fs, io, path::Path, sync::Arc};

pub(super) trait Machine {
    fn cards(&self) -> Vec<DeviceNode<dyn Card>>;
    fn framebuffers(&self) -> Vec<DeviceNode<dyn Framebuffer>>;
    /// The virtual console that is on the screen, wherever the program was started from.
    fn terminal(&self) -> io::Result<Box<dyn Terminal>>;
    /// The quarter turns, clockwise, that the kernel gives the console's text.
    fn fbcon_rotation(&self) -> Option<u8>;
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
        // tty0 is the same console, but only its own name is open to the user who logged in there.
        let name = fs::read_to_string("/sys/class/tty/tty0/active").unwrap_or("tty0".into());
        Ok(Box::new(Vt::open(&Path::new("/dev").join(name.trim()))?))
    }

    fn fbcon_rotation(&self) -> Option<u8> {
        fs::read_to_string("/sys/class/graphics/fbcon/rotate").ok()?.trim().parse().ok()
    }
}
