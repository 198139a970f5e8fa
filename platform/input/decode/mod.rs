//! What a device is and what its codes mean. Nothing here calls the kernel.

mod calibration;
mod capabilities;
mod conventions;
mod database;
mod handhelds;
mod mapping;
mod outbox;
mod pad_state;
mod pandora;
mod sdl_line;
mod touch;
mod translator;

pub(crate) use calibration::Calibration;
pub(crate) use capabilities::{AxisRange, Capabilities, Identity, InputKind};
pub(crate) use database::Database;
pub(crate) use outbox::Outbox;
pub(crate) use pandora::PandoraPart;
pub(crate) use translator::{Snapshot, Translator};
