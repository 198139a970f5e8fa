//! The sound card. One thread feeds it, and never waits for anything else. Another opens it, again
//! and again if need be, since that allocates and can block.

mod alsa;

use crate::{Error, ErrorKind, Result};
use alsa::{Fault, Pcm};
use rtrb::{Consumer, Producer, RingBuffer};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread::{self, JoinHandle, Thread};
use std::time::{Duration, Instant};

/// The frames that are asked for at a time.
pub(crate) const BLOCK: usize = 256;
/// The rate while there is no card.
pub(crate) const USUAL_RATE: u32 = 44_100;
const RETRY: Duration = Duration::from_secs(1);
/// How long the start of the first sound is kept for a card that is being opened.
const GRACE: Duration = Duration::from_millis(250);
/// An exit allows this long for the last sound to fade and the card to close.
const PARTING: Duration = Duration::from_millis(200);
/// The blocks that may lie beyond ALSA's own queue, as on the way to a USB card. Closing drops these too.
const IN_FLIGHT: usize = 8;
/// ALSA's `null` and `file` take sound at any speed. It is never made further ahead than this.
const LEAD: Duration = Duration::from_millis(200);

#[derive(Default)]
struct Shared {
    is_closing: AtomicBool,
    /// Whether a thread holds an open card.
    is_open: AtomicBool,
    has_tried: AtomicBool,
}

pub(crate) struct SoundCard {
    shared: Arc<Shared>,
    opener: Thread,
}

type Returned = (Pcm, Option<Fault>);

impl SoundCard {
    /// `fill` is given the rate and a block. `complain` hears of the first thing that goes wrong.
    pub fn start(
        fill: impl FnMut(u32, &mut [[i16; 2]]) + Send + 'static,
        complain: impl FnOnce(Error) + Send + 'static,
    ) -> Result<Self> {
        let shared = Arc::<Shared>::default();
        let ((lend, lent), (give_back, given_back)) = (RingBuffer::new(1), RingBuffer::new(1));
        let own = shared.clone();
        let opener = spawn("sound card", move || keep_open(&own, lend, given_back, complain))?
            .thread()
            .clone();
        let card = Self { shared: shared.clone(), opener: opener.clone() };
        spawn("mixer", move || feed(&shared, lent, give_back, &opener, fill))?;
        Ok(card)
    }

    /// Waits a little while for the first try at opening it. Says whether it is open.
    pub fn wait_until_open(&self) -> bool {
        wait_for(Duration::from_secs(3), || self.shared.has_tried.load(SeqCst));
        self.shared.is_open.load(SeqCst)
    }
}

impl Drop for SoundCard {
    fn drop(&mut self) {
        self.shared.is_closing.store(true, SeqCst);
        self.opener.unpark();
        wait_for(PARTING, || !self.shared.is_open.load(SeqCst));
    }
}

fn wait_for(most: Duration, is_done: impl Fn() -> bool) {
    let start = Instant::now();
    while !is_done() && start.elapsed() < most {
        thread::sleep(Duration::from_millis(2));
    }
}

pub(crate) fn spawn<T: Send + 'static>(
    name: &str,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<JoinHandle<T>> {
    thread::Builder::new().name(name.into()).spawn(work).map_err(|error| {
        Error::new(
            ErrorKind::Io,
            format!("cannot start a thread for sound: {error}"),
            "free some memory",
        )
    })
}

fn keep_open(
    shared: &Shared,
    mut lend: Producer<Pcm>,
    mut given_back: Consumer<Returned>,
    complain: impl FnOnce(Error),
) {
    let mut complain = Some(complain);
    while !shared.is_closing.load(SeqCst) {
        let error = Pcm::open().map_or_else(Some, |pcm| {
            shared.is_open.store(lend.push(pcm).is_ok(), SeqCst);
            shared.has_tried.store(true, SeqCst);
            while given_back.is_empty() && !given_back.is_abandoned() {
                thread::park_timeout(RETRY);
            }
            let (pcm, fault) = given_back.pop().ok()?;
            Some(pcm.explain(fault?))
        });
        if let Some((error, complain)) = error.and_then(|error| Some((error, complain.take()?))) {
            complain(error);
        }
        shared.is_open.store(false, SeqCst);
        shared.has_tried.store(true, SeqCst);
        if !shared.is_closing.load(SeqCst) {
            thread::park_timeout(RETRY);
        }
    }
}

fn feed(
    shared: &Shared,
    mut lent: Consumer<Pcm>,
    mut give_back: Producer<Returned>,
    opener: &Thread,
    mut fill: impl FnMut(u32, &mut [[i16; 2]]),
) {
    // With one core, a long frame would starve it. Only root, or a user with a limit for it, may.
    // SAFETY: zeros are valid parameters, and the pointer is to a local.
    unsafe {
        let mut parameters: libc::sched_param = std::mem::zeroed();
        parameters.sched_priority = 1;
        libc::sched_setscheduler(0, libc::SCHED_FIFO, &parameters);
    }
    wait_for(GRACE, || shared.has_tried.load(SeqCst));
    let (mut card, mut block, mut made_until) = (None::<Pcm>, [[0; 2]; BLOCK], Instant::now());
    let mut hand_back = |pcm, fault| {
        give_back.push((pcm, fault)).ok();
        opener.unpark();
    };
    while !shared.is_closing.load(SeqCst) {
        card = card.or_else(|| lent.pop().ok());
        let rate = card.as_ref().map_or(USUAL_RATE, |card| card.rate);
        let length = Duration::from_secs(BLOCK as u64) / rate;
        if card.as_ref().is_some_and(|card| !card.has_room_for(BLOCK)) {
            thread::sleep(length / 2);
            continue;
        }
        fill(rate, &mut block);
        // A card's clock may be a little faster than ours.
        let (lead, length) =
            if card.is_some() { (LEAD, length - length / 64) } else { (Duration::ZERO, length) };
        if let Some(Err(fault)) = card.as_mut().map(|card| card.write(&block)) {
            hand_back(card.take().expect("it was written to"), Some(fault));
        }
        let now = Instant::now();
        made_until = made_until.max(now - length) + length;
        thread::sleep(made_until.saturating_duration_since(now + lead));
    }
    if let Some(mut pcm) = card.or_else(|| lent.pop().ok()) {
        // Closing drops what is queued, so the sound fades, and silence pushes it out.
        fill(pcm.rate, &mut block);
        for (frame, left) in block.iter_mut().zip((0..BLOCK as i32).rev()) {
            *frame = frame.map(|sample| (i32::from(sample) * left / BLOCK as i32) as i16);
        }
        let silence = std::iter::repeat_n(
            &[[0; 2]; BLOCK],
            (pcm.latency() as usize).div_ceil(BLOCK) + IN_FLIGHT,
        );
        [&block].into_iter().chain(silence).all(|block| {
            wait_for(PARTING, || pcm.has_room_for(BLOCK));
            pcm.write(block).is_ok()
        });
        hand_back(pcm, None);
    }
}

/// A line on the card that a game would get.
pub(crate) fn survey() -> Result<String> {
    let opening = spawn("sound card", || {
        let pcm = Pcm::open()?;
        Ok(format!(
            "ALSA default: {} Hz, {} ms of delay",
            pcm.rate,
            pcm.latency() * 1000 / pcm.rate
        ))
    })?;
    wait_for(Duration::from_secs(2), || opening.is_finished());
    opening.is_finished().then(|| opening.join().ok()).flatten().unwrap_or_else(|| {
        Err(Error::new(
            ErrorKind::Io,
            "the sound card does not answer",
            "stop the program that has it",
        ))
    })
}
