//! A machine of fake cards, framebuffers and a console, which refuse what the kernel would.

use super::device::card::{Card, Connector, CrtcState};
use super::device::file::{DeviceNode, cannot_open};
use super::device::framebuffer::{Bitfield, FixScreenInfo, Framebuffer, VarScreenInfo};
use super::device::vt::{Mode as ConsoleMode, SwitchMode, SwitchReply, Terminal};
use super::machine::Machine;
use super::{Backend, Display, DisplayKind, Request, open_on, testing};
use crate::Result;
use drm::buffer::{Buffer, DrmFourcc};
use drm::control::{Mode, connector, crtc, framebuffer, from_u32};
use std::fs::{self, File};
use std::io::{self, ErrorKind::PermissionDenied};
use std::os::{fd::AsFd, fd::BorrowedFd, unix::fs::FileExt};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};
use std::{mem, num::NonZeroU32};

pub(super) fn whole_screen() -> Request<'static> {
    Request { size: None, ..testing::request(&[Backend::Gles2]) }
}

#[derive(Default)]
pub(super) struct FakeMachine {
    pub cards: Vec<Arc<FakeCard>>,
    pub framebuffer: Option<Arc<FakeFramebuffer>>,
    /// The file that holds the console's state. Without one the console cannot be opened.
    pub console: Option<PathBuf>,
    pub fbcon_rotation: Option<u8>,
    pub sdl_rotation: Option<u8>,
    pub denies_access: bool,
    pub _folder: Option<tempfile::TempDir>,
}

impl FakeMachine {
    pub fn with_console() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let console = folder.path().join("tty1");
        fs::write(&console, [0; 5]).unwrap();
        Self { console: Some(console), _folder: Some(folder), ..Self::default() }
    }

    pub fn open(&self, kind: Option<DisplayKind>, request: &Request) -> Result<Box<dyn Display>> {
        open_on(self, kind, request, &mut |_| Ok(()))
    }

    pub fn console_state(&self) -> (ConsoleMode, SwitchMode) {
        self.terminal().unwrap().state().unwrap()
    }

    /// Does what the kernel does on a switch away, and gives the answer if there is one yet.
    pub fn switch_away(&self) -> Option<SwitchReply> {
        let SwitchMode::Process { release, .. } = self.console_state().1 else {
            panic!("no owner")
        };
        self.signal(release);
        self.take_answer()
    }

    pub fn switch_back(&self) {
        let SwitchMode::Process { acquire, .. } = self.console_state().1 else {
            panic!("no owner")
        };
        self.signal(acquire);
    }

    fn signal(&self, signal: i16) {
        // SAFETY: it takes no pointer.
        unsafe { libc::raise(signal.into()) };
    }

    pub fn take_answer(&self) -> Option<SwitchReply> {
        let terminal = FakeTerminal::open(self.console.as_ref().unwrap());
        let answer = terminal.bytes()[ANSWER];
        terminal.set(ANSWER, &[0]).unwrap();
        [None, Some(SwitchReply::Refuse), Some(SwitchReply::Allow)][usize::from(answer)]
    }

    pub fn console_asked_for(&self) -> u8 {
        FakeTerminal::open(self.console.as_ref().unwrap()).bytes()[ASKED_FOR]
    }

    fn node<T: ?Sized>(&self, path: String, device: Arc<T>) -> DeviceNode<T> {
        let denied = cannot_open(path.as_ref(), &PermissionDenied.into());
        DeviceNode {
            path: path.into(),
            device: if self.denies_access { Err(denied) } else { Ok(device) },
        }
    }
}

impl Machine for FakeMachine {
    fn cards(&self) -> Vec<DeviceNode<dyn Card>> {
        let cards = self.cards.iter().enumerate();
        cards.map(|(at, card)| self.node(format!("/fake/card{at}"), card.clone() as _)).collect()
    }

    fn framebuffers(&self) -> Vec<DeviceNode<dyn Framebuffer>> {
        self.framebuffer.iter().map(|it| self.node("/fake/fb0".into(), it.clone() as _)).collect()
    }

    fn terminal(&self) -> io::Result<Box<dyn Terminal>> {
        Ok(Box::new(FakeTerminal::open(self.console.as_ref().ok_or(PermissionDenied)?)))
    }

    fn fbcon_rotation(&self) -> Option<u8> {
        self.fbcon_rotation
    }

    fn sdl_rotation(&self) -> Option<u8> {
        self.sdl_rotation
    }
}

const MODE: usize = 0;
const SIGNALS: usize = 1;
const ANSWER: usize = 3;
const ASKED_FOR: usize = 4;

/// Keeps its state in a file, where it outlives the process.
struct FakeTerminal(PathBuf, File);

impl FakeTerminal {
    fn open(path: &Path) -> Self {
        Self(path.into(), File::options().read(true).write(true).open(path).unwrap())
    }

    fn bytes(&self) -> [u8; 5] {
        let mut bytes = [0; 5];
        self.1.read_exact_at(&mut bytes, 0).unwrap();
        bytes
    }

    fn set(&self, at: usize, bytes: &[u8]) -> io::Result<()> {
        self.1.write_all_at(bytes, at as u64)
    }
}

// SAFETY: each is a field access or a `pwrite` from the stack.
unsafe impl Terminal for FakeTerminal {
    fn path(&self) -> &Path {
        &self.0
    }

    fn file(&self) -> &File {
        &self.1
    }

    fn state(&self) -> io::Result<(ConsoleMode, SwitchMode)> {
        let [mode, release, acquire, ..] = self.bytes().map(i16::from);
        let switch_mode = if release == 0 {
            SwitchMode::Kernel
        } else {
            SwitchMode::Process { release, acquire }
        };
        Ok(([ConsoleMode::Text, ConsoleMode::Graphics][mode as usize], switch_mode))
    }

    fn set_mode(&self, mode: ConsoleMode) -> io::Result<()> {
        self.set(MODE, &[mode as u8])
    }

    fn set_switch_mode(&self, switch_mode: SwitchMode) -> io::Result<()> {
        match switch_mode {
            SwitchMode::Kernel => self.set(SIGNALS, &[0, 0]),
            SwitchMode::Process { release, acquire } => {
                self.set(SIGNALS, &[release as u8, acquire as u8])
            }
        }
    }

    fn answer(&self, answer: SwitchReply) -> io::Result<()> {
        self.set(ANSWER, &[answer as u8 + 1])
    }

    fn activate(&self, number: u8) -> io::Result<()> {
        self.set(ASKED_FOR, &[number])
    }
}

pub(super) fn handle<T: From<NonZeroU32>>(number: u32) -> T {
    from_u32(number).unwrap()
}

pub(super) fn mode(width: u16, height: u16, hertz: u32, is_preferred: bool) -> Mode {
    // SAFETY: a mode is the kernel's `drm_mode_modeinfo`: seventeen words, of any value.
    unsafe {
        let mut words = [0_u32; 17];
        (words[1], words[3], words[6]) = (width.into(), u32::from(height) << 16, hertz);
        words[8] = u32::from(is_preferred) << 3;
        mem::transmute::<[u32; 17], Mode>(words)
    }
}

/// A connector that prefers 64x48, on a CRTC that is on.
pub(super) fn connector(state: connector::State) -> Connector {
    Connector {
        handle: handle(1),
        name: "HDMI-A-1".into(),
        state,
        modes: vec![mode(80, 60, 75, false), mode(80, 60, 60, false), mode(64, 48, 60, true)],
        current_crtc: Some(handle(2)),
        possible_crtcs: vec![handle(2), handle(3)],
        orientation: None,
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Master {
    #[default]
    Nobody,
    Game,
    /// The game, on a kernel that lets only root give that up.
    GameForGood,
    Desktop,
}

#[derive(Default)]
pub(super) struct CardState {
    pub master: Master,
    pub crtc_state: Option<CrtcState>,
    pub flipping_to: Option<framebuffer::Handle>,
    pub added: Vec<DrmFourcc>,
    pub removed: usize,
    pub mode_sets: usize,
    pub flips: usize,
    pub lacks_rgb565: bool,
    pub refuses_next_flip: bool,
}

pub(super) struct FakeCard {
    connectors: Vec<Connector>,
    state: Mutex<CardState>,
    file: File,
}

impl FakeCard {
    pub fn new(connectors: impl Into<Vec<Connector>>) -> Arc<Self> {
        let file = tempfile::tempfile().unwrap();
        Arc::new(Self { connectors: connectors.into(), state: Mutex::default(), file })
    }

    pub fn connected() -> Arc<Self> {
        Self::new([connector(connector::State::Connected)])
    }

    pub fn state(&self) -> MutexGuard<'_, CardState> {
        self.state.lock().unwrap()
    }

    fn as_master(&self) -> io::Result<MutexGuard<'_, CardState>> {
        let is_master = matches!(self.state().master, Master::Game | Master::GameForGood);
        if is_master { Ok(self.state()) } else { Err(PermissionDenied.into()) }
    }
}

impl AsFd for FakeCard {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.file.as_fd()
    }
}

// SAFETY: neither allocates. Both lock, which the contract forbids, but tests send the signal with
// `raise` while they hold no guard, so the handler runs as a plain call would.
unsafe impl Card for FakeCard {
    fn driver(&self) -> String {
        "unheard-of".into()
    }

    fn connectors(&self) -> Vec<Connector> {
        self.connectors.clone()
    }

    fn set_master(&self) -> io::Result<()> {
        if self.state().master == Master::Nobody {
            self.state().master = Master::Game;
        }
        self.as_master().map(drop)
    }

    fn drop_master(&self) -> io::Result<()> {
        let mut state = self.state();
        match state.master {
            Master::Game => state.master = Master::Nobody,
            Master::GameForGood => return Err(PermissionDenied.into()),
            _ => return Err(io::ErrorKind::InvalidInput.into()),
        }
        Ok(())
    }

    fn crtc_state(&self, _: crtc::Handle) -> Option<CrtcState> {
        self.state().crtc_state
    }

    fn set_crtc(
        &self,
        _: crtc::Handle,
        crtc_state: Option<CrtcState>,
        connectors: &[connector::Handle],
    ) -> io::Result<()> {
        assert!(crtc_state.is_none() || !connectors.is_empty());
        let mut state = self.as_master()?;
        (state.crtc_state, state.mode_sets) = (crtc_state, state.mode_sets + 1);
        Ok(())
    }

    fn add_framebuffer(&self, buffer: &dyn Buffer) -> io::Result<framebuffer::Handle> {
        let mut state = self.state();
        if state.lacks_rgb565 && buffer.format() == DrmFourcc::Rgb565 {
            return Err(io::ErrorKind::InvalidInput.into());
        }
        state.added.push(buffer.format());
        Ok(handle(buffer.handle().into()))
    }

    fn remove_framebuffer(&self, _: framebuffer::Handle) {
        self.state().removed += 1;
    }

    fn flip(&self, _: crtc::Handle, framebuffer: framebuffer::Handle) -> io::Result<()> {
        let mut state = self.as_master()?;
        if mem::take(&mut state.refuses_next_flip) {
            return Err(io::ErrorKind::InvalidInput.into());
        }
        assert_ne!(state.crtc_state.unwrap().framebuffer, framebuffer, "drawn on while shown");
        assert_eq!(state.flipping_to.replace(framebuffer), None, "two flips at once");
        state.flips += 1;
        Ok(())
    }

    fn wait_for_flip(&self) -> io::Result<()> {
        let mut state = self.state();
        state.crtc_state.as_mut().unwrap().framebuffer = state.flipping_to.take().unwrap();
        Ok(())
    }
}

pub(super) const FAKE_STRIDE: usize = 48;
pub(super) const UNTOUCHED: u8 = 0x55;

/// A screen of 8x6 that lies one pixel right and two down in its memory.
pub(super) struct FakeFramebuffer {
    pub mode: Mutex<VarScreenInfo>,
    pub id: Mutex<[u8; 16]>,
    pub vsyncs: Mutex<usize>,
    file: File,
}

impl FakeFramebuffer {
    /// The offset and the length of red, green, blue and alpha.
    pub fn new(bits_per_pixel: u32, fields: [(u32, u32); 4]) -> Arc<Self> {
        let [rgb @ .., alpha] =
            fields.map(|(offset, length)| Bitfield { offset, length, msb_right: 0 });
        let (size, offset) = ([8, 6], [1, 2]);
        let mode =
            VarScreenInfo { size, offset, bits_per_pixel, rgb, alpha, ..VarScreenInfo::default() };
        let this = Self {
            mode: mode.into(),
            id: Mutex::default(),
            vsyncs: 0.into(),
            file: tempfile::tempfile().unwrap(),
        };
        this.wipe();
        Arc::new(this)
    }

    pub fn rgb565() -> Arc<Self> {
        Self::new(16, [(11, 5), (5, 6), (0, 5), (0, 0)])
    }

    pub fn wipe(&self) {
        self.file.write_all_at(&[UNTOUCHED; FAKE_STRIDE * 9], 0).unwrap();
    }

    pub fn memory(&self) -> [u8; FAKE_STRIDE * 9] {
        let mut bytes = [0; _];
        self.file.read_exact_at(&mut bytes, 0).unwrap();
        bytes
    }

    pub fn is_untouched(&self) -> bool {
        self.memory().iter().all(|&byte| byte == UNTOUCHED)
    }
}

// SAFETY: neither allocates. Both lock, which the contract forbids, but only a fatal signal calls
// them from a handler, and no test sends one to a display on this fake.
unsafe impl Framebuffer for FakeFramebuffer {
    fn file(&self) -> &File {
        &self.file
    }

    fn info(&self) -> io::Result<(VarScreenInfo, FixScreenInfo)> {
        let stride = FAKE_STRIDE as u32;
        let fixed = FixScreenInfo {
            id: *self.id.lock().unwrap(),
            stride,
            memory_bytes: stride * 9,
            ..FixScreenInfo::default()
        };
        Ok((*self.mode.lock().unwrap(), fixed))
    }

    fn activate(&self, mode: VarScreenInfo) {
        *self.mode.lock().unwrap() = mode;
    }

    fn wait_for_vsync(&self) {
        *self.vsyncs.lock().unwrap() += 1;
    }
}
