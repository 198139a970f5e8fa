//! libasound, opened at run time. It needs nothing newer than version 1.0.20.

use crate::platform::functions::{self, functions};
use crate::{Error, ErrorKind, Result};
use libc::{c_char, c_int, c_long, c_uint, c_ulong, c_void};
use std::ffi::CStr;
use std::ptr;
use std::sync::OnceLock;
use std::time::Duration;

const PLAYBACK: c_int = 0;
const NONBLOCK: c_int = 1;
const S16_LE: c_int = 2;
const RW_INTERLEAVED: c_int = 3;
const PREPARED: c_int = 2;
const BUFFER: Duration = Duration::from_millis(40);

type Handle = *mut c_void;

functions!(Essentials, "snd_" {
    pcm_open(&mut Handle, *const c_char, c_int, c_int) -> c_int;
    pcm_set_params(Handle, c_int, c_int, c_uint, c_uint, c_int, c_uint) -> c_int;
    pcm_get_params(Handle, &mut c_ulong, &mut c_ulong) -> c_int;
    pcm_writei(Handle, *const [i16; 2], c_ulong) -> c_long;
    pcm_recover(Handle, c_int, c_int) -> c_int;
    pcm_close(Handle) -> c_int;
    strerror(c_int) -> *const c_char;
});

// Libraries that imitate libasound may lack these, and sound can do without.
functions!(Comforts, "snd_" {
    pcm_nonblock(Handle, c_int) -> c_int;
    pcm_avail(Handle) -> c_long;
    pcm_state(Handle) -> c_int;
    pcm_start(Handle) -> c_int;
    config_update_free_global() -> c_int;
    lib_error_set_handler(extern "C" fn()) -> c_int;
});

struct Alsa(Essentials, Option<Comforts>);

impl Alsa {
    fn get() -> Result<&'static Self> {
        static LOADED: OnceLock<Result<Alsa>> = OnceLock::new();
        extern "C" fn say_nothing() {}
        let load = || {
            let library = functions::open("libasound.so.2".as_ref())?;
            // SAFETY: the signatures are those of ALSA's headers.
            let (essentials, comforts) =
                unsafe { (Essentials::find(&library)?, Comforts::find(&library).ok()) };
            // Each try at an absent card would print eight lines.
            // SAFETY: in C's calling conventions, a function may ignore its arguments.
            comforts.iter().for_each(|it| _ = unsafe { (it.lib_error_set_handler)(say_nothing) });
            Ok(Self(essentials, comforts))
        };
        let loaded = LOADED.get_or_init(|| {
            load().map_err(|error: libloading::Error| {
                let cause = format!("ALSA could not be loaded: {error}");
                Error::new(
                    ErrorKind::Unsupported,
                    cause,
                    "install it (on Debian, the package libasound2)",
                )
            })
        });
        loaded.as_ref().map_err(Error::clone)
    }

    fn error(&self, act: &str, code: c_int) -> Error {
        // SAFETY: it gives a C string that lasts, for any number.
        let text = unsafe { CStr::from_ptr((self.0.strerror)(code)) }.to_string_lossy();
        let remedy = match -code {
            libc::EBUSY => "stop the program that has it, such as the firmware's menu",
            libc::EACCES | libc::EPERM => "add this user to the group `audio`",
            _ => "plug one in, and check that `aplay` plays a file",
        };
        Error::new(ErrorKind::Io, format!("cannot {act} the sound card: {text}"), remedy)
    }
}

/// ALSA's `default`, taking 16-bit stereo. Sizes are in frames.
pub(super) struct Pcm {
    alsa: &'static Alsa,
    handle: Handle,
    pub rate: u32,
    pub period: u32,
    buffer: u32,
}

// SAFETY: ALSA lets any one thread at a time use a handle.
unsafe impl Send for Pcm {}

/// Why a card has stopped taking sound, as ALSA's number.
pub(super) struct Fault(c_int);

impl Pcm {
    /// It may take any time.
    pub fn open() -> Result<Self> {
        let (alsa @ Alsa(essentials, comforts), mut handle) = (Alsa::get()?, ptr::null_mut());
        // A busy card would block the call. Writes do block, since the Pandora takes no others.
        let mode = if comforts.is_some() { NONBLOCK } else { 0 };
        // SAFETY: the name is a C string, and the handle is used only once it has been opened.
        unsafe {
            let code = (essentials.pcm_open)(&mut handle, c"default".as_ptr(), PLAYBACK, mode);
            if code < 0 {
                // The configuration lists the cards that were there when it was read.
                comforts.iter().for_each(|it| _ = (it.config_update_free_global)());
                return Err(alsa.error("open", code));
            }
            let mut pcm = Self { alsa, handle, rate: 0, period: 0, buffer: 0 };
            comforts.iter().for_each(|it| _ = (it.pcm_nonblock)(handle, 0));
            // The mixer resamples anyway, and better than ALSA, so the card's own rates come first.
            let mut code = 0;
            for (rate, may_resample) in [(44_100, 0), (48_000, 0), (44_100, 1)] {
                let latency = BUFFER.as_micros() as c_uint;
                code = (essentials.pcm_set_params)(
                    handle,
                    S16_LE,
                    RW_INTERLEAVED,
                    2,
                    rate,
                    may_resample,
                    latency,
                );
                let (mut buffer, mut period) = (0, 0);
                if code >= 0 && (essentials.pcm_get_params)(handle, &mut buffer, &mut period) >= 0 {
                    (pcm.rate, pcm.period, pcm.buffer) = (rate, period as u32, buffer as u32);
                    return Ok(pcm);
                }
            }
            Err(alsa.error("set up", code))
        }
    }

    fn frames_in(&self, time: Duration) -> u32 {
        (time.as_micros() as u64 * u64::from(self.rate) / 1_000_000) as u32
    }

    /// The most that is ever queued. A firmware's dmix may fix a buffer that is far longer.
    pub fn latency(&self) -> u32 {
        let needed = self.frames_in(BUFFER).max(2 * self.period);
        if self.alsa.1.is_some() && self.buffer > needed + needed / 8 {
            needed
        } else {
            self.buffer
        }
    }

    /// Whether so many more frames keep within the latency.
    pub fn has_room_for(&self, frames: usize) -> bool {
        let Some(comforts) = self.alsa.1.as_ref().filter(|_| self.latency() < self.buffer) else {
            return true;
        };
        // SAFETY: the handle is open.
        unsafe {
            // The next write meets the same error.
            let Ok(free) = u32::try_from((comforts.pcm_avail)(self.handle)) else { return true };
            let has_room = self.buffer.saturating_sub(free) + frames as u32 <= self.latency();
            // By itself it starts only once it is full.
            if !has_room && (comforts.pcm_state)(self.handle) == PREPARED {
                (comforts.pcm_start)(self.handle);
            }
            has_room
        }
    }

    /// Waits for room, and recovers from an underrun or a suspend.
    pub fn write(&mut self, mut frames: &[[i16; 2]]) -> Result<(), Fault> {
        let mut tries = 0;
        while !frames.is_empty() {
            // SAFETY: the handle is open, and the slice has that many frames.
            let written = unsafe {
                (self.alsa.0.pcm_writei)(self.handle, frames.as_ptr(), frames.len() as c_ulong)
            };
            tries += u32::from(written <= 0);
            match usize::try_from(written) {
                _ if tries > 4 => return Err(Fault(-libc::EIO)),
                Ok(written) => frames = frames.get(written..).unwrap_or_default(),
                Err(_) => {
                    // SAFETY: the handle is open.
                    match unsafe { (self.alsa.0.pcm_recover)(self.handle, written as c_int, 1) } {
                        0.. => {}
                        code => return Err(Fault(code)),
                    }
                }
            }
        }
        Ok(())
    }

    pub fn explain(&self, Fault(code): Fault) -> Error {
        self.alsa.error("write to", code)
    }
}

impl Drop for Pcm {
    fn drop(&mut self) {
        // SAFETY: the handle is open, and is not used again.
        unsafe { (self.alsa.0.pcm_close)(self.handle) };
    }
}
