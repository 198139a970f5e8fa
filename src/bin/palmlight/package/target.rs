//! The kinds of package, and the builds that each one's devices run.

use clap::{ValueEnum, builder::PossibleValue};
use palmlight::FileKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Pi,
    PortMaster,
    Pandora,
}

pub struct Build {
    pub device: &'static str,
    pub triple: &'static str,
}

const PI: Build = Build { device: "ARMv7", triple: "armv7-unknown-linux-gnueabihf" };
const PI_ZERO: Build = Build { device: "a Pi Zero or Pi 1", triple: "arm-unknown-linux-gnueabihf" };
const PI_64: Build = Build { device: "a 64-bit system", triple: "aarch64-unknown-linux-gnu" };
const PANDORA: Build = Build { device: "the Pandora", triple: "arm-unknown-linux-gnueabi" };

impl Target {
    pub fn device(self) -> &'static str {
        match self {
            Self::Pi => "a Raspberry Pi",
            Self::PortMaster => "a PortMaster handheld",
            Self::Pandora => "the Pandora",
        }
    }

    /// The usual one is first.
    pub fn builds(self) -> &'static [Build] {
        match self {
            Self::Pi => &[PI, PI_64, PI_ZERO],
            Self::PortMaster => &[PI_64, PI, PI_ZERO],
            Self::Pandora => &[PANDORA],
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
        let [Build { device, triple }, others @ ..] = self.builds() else { unreachable!() };
        let mut advice = format!(
            "set up the linker as the guide shows, and run `cargo build --release --target {triple}`, for {device}"
        );
        for Build { device, triple } in others {
            advice += &format!("\n  or, for {device}, with {triple}");
        }
        advice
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
