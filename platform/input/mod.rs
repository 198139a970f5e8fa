//! Keyboards, mice, touchscreens and pads. A thread reads the kernel's event nodes (`hub`),
//! `decode` turns what they say into events, and the game takes those from `Devices`.

mod decode;
mod devices;
mod event;
mod hotplug;
mod hub;
mod key;
mod machine;
mod mailbox;
mod node;
mod nubs;
mod open_device;
mod pad;
mod quit;
mod survey;
#[cfg(test)]
mod tests;
#[cfg(test)]
mod uinput_tests;

pub(crate) use devices::{Claim, Devices};
pub use event::MouseButton;
pub(crate) use event::{Edge, Event, Finger, MAX_FINGERS};
pub use key::Key;
pub(crate) use pad::{MAX_PADS, PadSlot};
pub use pad::{PadAxis, PadButton};
pub(crate) use survey::{InputReport, survey};
