//! A DRM card, reduced to what showing frames on one connector takes.

use crate::platform::display::Rotation;
use drm::Device as _;
use drm::buffer::Buffer;
use drm::control::{self, Device as _, Mode, PageFlipFlags, connector, crtc, framebuffer};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::{fs::File, io};

#[derive(Clone, Debug)]
pub(crate) struct Connector {
    pub handle: connector::Handle,
    pub name: String,
    pub state: connector::State,
    pub modes: Vec<Mode>,
    pub current_crtc: Option<crtc::Handle>,
    pub possible_crtcs: Vec<crtc::Handle>,
    /// The value of its "panel orientation" property.
    pub orientation: Option<String>,
}

impl Connector {
    /// The rotation that the kernel gives its own console on such a panel.
    pub fn rotation(&self) -> Rotation {
        match self.orientation.as_deref() {
            Some("Right Side Up") => Rotation::Quarter,
            Some("Upside Down") => Rotation::Half,
            Some("Left Side Up") => Rotation::ThreeQuarters,
            _ => Rotation::None,
        }
    }
}

/// What a CRTC shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct CrtcState {
    pub framebuffer: framebuffer::Handle,
    pub origin: (u32, u32),
    pub mode: Mode,
}

/// # Safety
/// `drop_master` and `set_crtc` run in signal handlers, so they must be async-signal-safe: they
/// may make system calls, but not allocate, lock or panic.
pub(crate) unsafe trait Card: AsFd + Send + Sync {
    fn driver(&self) -> String;
    /// Empty for a card that only renders.
    fn connectors(&self) -> Vec<Connector>;
    fn set_master(&self) -> io::Result<()>;
    fn drop_master(&self) -> io::Result<()>;
    /// `None` if the CRTC is off.
    fn crtc_state(&self, crtc: crtc::Handle) -> Option<CrtcState>;
    fn set_crtc(
        &self,
        crtc: crtc::Handle,
        crtc_state: Option<CrtcState>,
        connectors: &[connector::Handle],
    ) -> io::Result<()>;
    fn add_framebuffer(&self, buffer: &dyn Buffer) -> io::Result<framebuffer::Handle>;
    fn remove_framebuffer(&self, framebuffer: framebuffer::Handle);
    /// Shows the framebuffer from the next vsync on.
    fn flip(&self, crtc: crtc::Handle, framebuffer: framebuffer::Handle) -> io::Result<()>;
    fn wait_for_flip(&self) -> io::Result<()>;
}

pub(crate) struct CardFile(pub File);

impl AsFd for CardFile {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

impl drm::Device for CardFile {}
impl control::Device for CardFile {}

impl CardFile {
    fn connector(
        &self,
        handle: connector::Handle,
        resources: &control::ResourceHandles,
    ) -> io::Result<Connector> {
        // Probing is slow and can flicker, so it is kept for what the kernel has not looked at.
        let mut info = self.get_connector(handle, false)?;
        if info.modes().is_empty() && info.state() != connector::State::Disconnected {
            info = self.get_connector(handle, true)?;
        }
        let encoder = |&handle| self.get_encoder(handle).ok();
        let encoders = info.encoders().iter().filter_map(encoder);
        Ok(Connector {
            handle,
            name: info.to_string(),
            state: info.state(),
            modes: info.modes().into(),
            current_crtc: info.current_encoder().and_then(|it| self.get_encoder(it).ok()?.crtc()),
            possible_crtcs: encoders
                .flat_map(|encoder| resources.filter_crtcs(encoder.possible_crtcs()))
                .collect(),
            orientation: self.orientation(handle),
        })
    }

    fn read_events(&self, timeout_ms: i32) -> io::Result<()> {
        let mut wanted = libc::pollfd { fd: self.0.as_raw_fd(), events: libc::POLLIN, revents: 0 };
        loop {
            // SAFETY: the pointer is to one `pollfd`.
            match unsafe { libc::poll(&mut wanted, 1, timeout_ms) } {
                0 => return Err(io::ErrorKind::TimedOut.into()),
                // Flips are the only events that were asked for.
                1 => return self.receive_events().map(drop),
                _ => match io::Error::last_os_error() {
                    error if error.kind() == io::ErrorKind::Interrupted => {}
                    error => return Err(error),
                },
            }
        }
    }

    fn orientation(&self, connector: connector::Handle) -> Option<String> {
        self.get_properties(connector).ok()?.into_iter().find_map(|(property, value)| {
            let info = self.get_property(property).ok()?;
            let value = (info.name() == c"panel orientation").then_some(value)?;
            Some(info.value_type().convert_value(value).as_enum()?.name().to_string_lossy().into())
        })
    }
}

/// Only the DRM master may authenticate a token. Its file's one token gives EINVAL once it is used.
fn proves_master(answer: io::Result<()>) -> bool {
    answer.err().is_none_or(|error| error.raw_os_error() == Some(libc::EINVAL))
}

// SAFETY: in the `drm` crate each of the two is one ioctl, with its argument on the stack.
unsafe impl Card for CardFile {
    fn driver(&self) -> String {
        self.get_driver().map_or("unknown".into(), |driver| driver.name().to_string_lossy().into())
    }

    fn connectors(&self) -> Vec<Connector> {
        let Ok(resources) = self.resource_handles() else { return Vec::new() };
        let handles = resources.connectors().iter();
        handles.filter_map(|&handle| self.connector(handle, &resources).ok()).collect()
    }

    #[expect(deprecated, reason = "the token only shows who is master")]
    fn set_master(&self) -> io::Result<()> {
        // Opening a free card grants DRM master, but older kernels let only root `SET_MASTER`.
        self.acquire_master_lock().or_else(|refusal| {
            let answer = self.generate_auth_token().map(|it| self.authenticate_auth_token(it));
            if answer.is_ok_and(proves_master) { Ok(()) } else { Err(refusal) }
        })
    }

    fn drop_master(&self) -> io::Result<()> {
        self.release_master_lock()
    }

    fn crtc_state(&self, crtc: crtc::Handle) -> Option<CrtcState> {
        let info = self.get_crtc(crtc).ok()?;
        Some(CrtcState {
            framebuffer: info.framebuffer()?,
            origin: info.position(),
            mode: info.mode()?,
        })
    }

    fn set_crtc(
        &self,
        crtc: crtc::Handle,
        crtc_state: Option<CrtcState>,
        connectors: &[connector::Handle],
    ) -> io::Result<()> {
        let set = control::Device::set_crtc;
        match crtc_state {
            Some(it) => set(self, crtc, Some(it.framebuffer), it.origin, connectors, Some(it.mode)),
            None => set(self, crtc, None, (0, 0), &[], None),
        }
    }

    fn add_framebuffer(&self, buffer: &dyn Buffer) -> io::Result<framebuffer::Handle> {
        // A depth of 24 has the display ignore any alpha channel.
        let (depth, bits) = match buffer.format() {
            drm::buffer::DrmFourcc::Rgb565 => (16, 16),
            _ => (24, 32),
        };
        control::Device::add_framebuffer(self, buffer, depth, bits)
    }

    fn remove_framebuffer(&self, framebuffer: framebuffer::Handle) {
        let _ = self.destroy_framebuffer(framebuffer);
    }

    fn flip(&self, crtc: crtc::Handle, framebuffer: framebuffer::Handle) -> io::Result<()> {
        // The late event of a flip that timed out would be mistaken for this one's, and so on.
        let _ = self.read_events(0);
        self.page_flip(crtc, framebuffer, PageFlipFlags::EVENT, None)
    }

    fn wait_for_flip(&self) -> io::Result<()> {
        const TIMEOUT_MS: i32 = 3000;
        self.read_events(TIMEOUT_MS)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_master_is_still_one_when_its_token_is_spent() {
        let refused = |code| Err(io::Error::from_raw_os_error(code));
        let answers = [Ok(()), refused(libc::EINVAL), refused(libc::EACCES)];
        assert_eq!(answers.map(proves_master), [true, true, false]);
    }

    #[test]
    fn a_late_event_does_not_pass_for_the_next_flips() {
        let (events, mut kernel) = io::pipe().unwrap();
        let card = CardFile(std::os::fd::OwnedFd::from(events).into());
        io::Write::write_all(&mut kernel, &[0; 32]).unwrap();
        let number = std::num::NonZeroU32::MIN;
        card.flip(number.into(), number.into()).expect_err("a pipe cannot flip");
        assert_eq!(card.read_events(0).unwrap_err().kind(), io::ErrorKind::TimedOut);
    }
}
