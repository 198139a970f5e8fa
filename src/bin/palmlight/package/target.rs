//! The kinds of package, and the builds that each one's devices run.

use crate::device::Device;
use clap::{ValueEnum, builder::PossibleValue};
use palmlight::FileKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Pi,
    PortMaster,
    Pandora,
}

impl Target {
    pub fn device(self) -> &'static str {
        match self {
            Self::Pi => "a Raspberry Pi",
            Self::PortMaster => "a PortMaster handheld",
            Self::Pandora => "the Pandora",
        }
    }

    /// The usual one is first.
    pub fn devices(self) -> &'static [Device] {
        match self {
            Self::Pi => &[Device::Pi, Device::Pi64, Device::PiZero],
            Self::PortMaster => &[Device::Pi64, Device::Pi, Device::PiZero],
            Self::Pandora => &[Device::Pandora],
        }
    }

    /// The oldest system that a package is meant for, and the N of its glibc 2.N.
    pub fn oldest_system(self) -> (&'static str, u32) {
        match self {
            Self::Pi => ("Raspberry Pi OS 12", 36),
            Self::PortMaster => ("ArkOS", 30),
            Self::Pandora => ("its stock system", 9),
        }
    }

    pub fn how_to_build(self) -> String {
        let ways = self.devices().iter().map(|device| {
            let (name, description, triple) =
                (device.name(), device.description(), device.triple());
            format!("run `palmlight build --target {name}`, for {description} ({triple})")
        });
        Vec::from_iter(ways).join("\n  or ")
    }

    pub fn file_kind(self) -> FileKind {
        match self {
            Self::Pi => FileKind::new("a gzip archive", |start| start.starts_with(b"\x1f\x8b")),
            Self::PortMaster => {
                FileKind::new("a zip archive", |start| start.starts_with(b"PK\x03\x04"))
            }
            Self::Pandora => FileKind::new("a PND", |start| start.starts_with(b"hsqs")),
        }
    }

    pub fn file_name(self, name: &str) -> String {
        match self {
            Self::Pi => format!("{name}.tar.gz"),
            Self::PortMaster => format!("{}.zip", super::portmaster::port_name(name)),
            Self::Pandora => format!("{name}.pnd"),
        }
    }
}

impl ValueEnum for Target {
    fn value_variants<'a>() -> &'a [Self] {
        &[Self::Pi, Self::PortMaster, Self::Pandora]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(match self {
            Self::Pi => "pi",
            Self::PortMaster => "portmaster",
            Self::Pandora => "pandora",
        }))
    }
}
