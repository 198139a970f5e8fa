//! An open evdev node, behind a trait so that tests can fake it.

use super::decode::{AxisRange, Capabilities, Identity, Snapshot};
use evdev::raw_stream::RawDevice;
use evdev::{AbsoluteAxisCode as Abs, EventType, FFEffect, FFEffectCode, FFEffectData};
use evdev::{FFEffectKind, FFReplay, FFTrigger, InputEvent};
use std::fs::OpenOptions;
use std::io;
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::time::Duration;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Rumble {
    pub strong: u16,
    pub weak: u16,
    /// Zero stops the motors.
    pub milliseconds: u16,
}

impl Rumble {
    pub fn new(strong: f32, weak: f32, length: Duration) -> Self {
        let [strong, weak] = [strong, weak].map(|level| (level * f32::from(u16::MAX)) as u16);
        // The kernel leaves longer times unspecified.
        Self { strong, weak, milliseconds: length.as_millis().min(0x7fff) as u16 }
    }
}

pub(super) trait EventNode: AsRawFd + Send {
    fn capabilities(&self) -> io::Result<Capabilities>;
    /// Reads once, without waiting.
    fn read(&mut self, each: &mut dyn FnMut(InputEvent)) -> io::Result<()>;
    /// The kernel also drops the key events that are yet to be read.
    fn snapshot(&self) -> io::Result<Snapshot>;
    fn grab(&mut self) -> io::Result<()>;
    fn ungrab(&mut self) -> io::Result<()>;
    fn rumble(&mut self, rumble: Rumble) -> io::Result<()>;
}

/// It uses the raw device, since the crate's own recovery from SYN_DROPPED knows no touch slots.
struct EvdevNode {
    effect: Option<FFEffect>,
    device: RawDevice,
}

pub(super) fn open(path: &Path) -> io::Result<Box<dyn EventNode>> {
    let mut options = OpenOptions::new();
    options.read(true).custom_flags(libc::O_NONBLOCK);
    // Reading is enough for all but rumble.
    let file = options.clone().write(true).open(path).or_else(|_| options.open(path))?;
    Ok(Box::new(EvdevNode { effect: None, device: file.try_into()? }))
}

impl EvdevNode {
    /// One axis in each of the first touch slots, or -1, which is no contact, before Linux 3.4.
    fn slots(&self, axis: Abs) -> [i32; 32] {
        #[repr(C)]
        struct Request(u32, [i32; 32]);
        const EVIOCGMTSLOTS: libc::Ioctl = libc::_IOR::<Request>(b'E' as u32, 0x0a);
        let mut request = Request(axis.0.into(), [-1; 32]);
        // SAFETY: the request's number carries its size, and the kernel writes no more than that.
        unsafe { libc::ioctl(self.as_raw_fd(), EVIOCGMTSLOTS, &raw mut request) };
        request.1
    }
}

impl AsRawFd for EvdevNode {
    fn as_raw_fd(&self) -> RawFd {
        self.device.as_raw_fd()
    }
}

impl EventNode for EvdevNode {
    fn capabilities(&self) -> io::Result<Capabilities> {
        let (device, id) = (&self.device, self.device.input_id());
        let axes = device.get_absinfo()?.map(|(axis, info)| {
            let is_filtered = [info.fuzz(), info.flat(), info.resolution()] != [0; 3];
            (axis, AxisRange { min: info.minimum(), max: info.maximum(), is_filtered })
        });
        Ok(Capabilities {
            name: device.name().unwrap_or_default().into(),
            identity: Identity {
                bus: id.bus_type().0,
                vendor: id.vendor(),
                product: id.product(),
                version: id.version(),
            },
            properties: device.properties().iter().collect(),
            keys: device.supported_keys().into_iter().flatten().collect(),
            motions: device.supported_relative_axes().into_iter().flatten().collect(),
            has_switches: device
                .supported_switches()
                .is_some_and(|all| all.iter().next().is_some()),
            axes: axes.collect(),
        })
    }

    fn read(&mut self, each: &mut dyn FnMut(InputEvent)) -> io::Result<()> {
        self.device.fetch_events().map(|events| events.for_each(each))
    }

    fn snapshot(&self) -> io::Result<Snapshot> {
        let values = self.device.get_absinfo()?.map(|(axis, info)| (axis, info.value()));
        let mut axes: Vec<_> = values.filter(|(axis, _)| axis.0 <= Abs::ABS_MT_SLOT.0).collect();
        if let Some(&current @ (Abs::ABS_MT_SLOT, _)) = axes.last() {
            for axis in [Abs::ABS_MT_TRACKING_ID, Abs::ABS_MT_POSITION_X, Abs::ABS_MT_POSITION_Y] {
                for (slot, value) in (0..).zip(self.slots(axis)) {
                    axes.extend([(Abs::ABS_MT_SLOT, slot), (axis, value)]);
                }
            }
            axes.push(current);
        }
        Ok(Snapshot { keys: self.device.get_key_state()?, axes })
    }

    fn grab(&mut self) -> io::Result<()> {
        self.device.grab()
    }

    fn ungrab(&mut self) -> io::Result<()> {
        // A key that is still down, as C is after Ctrl+C, would go on to repeat into the shell.
        let held = self.device.get_key_state()?;
        let releases = held.iter().map(|key| InputEvent::new(EventType::KEY.0, key.0, 0));
        let report = InputEvent::new(EventType::SYNCHRONIZATION.0, 0, 0);
        let sent = self.device.send_events(&releases.chain([report]).collect::<Vec<_>>());
        self.device.ungrab().and(sent)
    }

    fn rumble(&mut self, rumble: Rumble) -> io::Result<()> {
        let has_motors =
            self.device.supported_ff().is_some_and(|ff| ff.contains(FFEffectCode::FF_RUMBLE));
        // To the kernel a length of zero means for ever.
        if !has_motors || rumble.milliseconds == 0 {
            return self.effect.as_mut().map_or(Ok(()), FFEffect::stop);
        }
        let data = FFEffectData {
            direction: 0,
            trigger: FFTrigger::default(),
            replay: FFReplay { length: rumble.milliseconds, delay: 0 },
            kind: FFEffectKind::Rumble {
                strong_magnitude: rumble.strong,
                weak_magnitude: rumble.weak,
            },
        };
        match &mut self.effect {
            Some(effect) => effect.update(data).and_then(|()| effect.play(1)),
            None => self.effect.insert(self.device.upload_ff_effect(data)?).play(1),
        }
    }
}
