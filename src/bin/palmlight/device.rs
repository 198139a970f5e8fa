//! The devices that a game is built for.

use clap::{ValueEnum, builder::PossibleValue};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Device {
    Pi,
    PiZero,
    Pi64,
    Pandora,
}

impl Device {
    pub const ALL: [Self; 4] = [Self::Pi, Self::PiZero, Self::Pi64, Self::Pandora];

    pub fn name(self) -> &'static str {
        match self {
            Self::Pi => "pi",
            Self::PiZero => "pi-zero",
            Self::Pi64 => "pi64",
            Self::Pandora => "pandora",
        }
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::Pi => "a Pi 2 or later, or a 32-bit handheld",
            Self::PiZero => "a Pi Zero or Pi 1",
            Self::Pi64 => "a 64-bit Pi or handheld",
            Self::Pandora => "the Pandora",
        }
    }

    pub fn triple(self) -> &'static str {
        match self {
            Self::Pi => "armv7-unknown-linux-gnueabihf",
            Self::PiZero => "arm-unknown-linux-gnueabihf",
            Self::Pi64 => "aarch64-unknown-linux-gnu",
            Self::Pandora => "arm-unknown-linux-gnueabi",
        }
    }

    /// They name the oldest glibc, and keep zig's own start-up code to what the CPU has.
    pub fn rustflags(self) -> &'static [&'static str] {
        match self {
            Self::Pi => &[
                "-Clink-args=-target arm-linux-gnueabihf.2.17 -mcpu=generic+v7a+vfp3-d32+thumb2-neon",
            ],
            Self::PiZero => &[
                "-Clink-args=-target arm-linux-gnueabihf.2.17 -mcpu=generic+v6+strict_align+vfp2-d32",
            ],
            Self::Pi64 => &["-Clink-args=-target aarch64-linux-gnu.2.17"],
            // Its libraries take floats in integer registers, but the arithmetic may use the FPU.
            Self::Pandora => &[
                "-Clink-args=-target arm-linux-gnueabi.2.9 -mcpu=cortex_a8",
                "-Ctarget-cpu=cortex-a8",
                "-Ctarget-feature=-soft-float,+vfp3",
            ],
        }
    }

    /// Whether this machine has the same triple, so that its settings would apply to desktop runs too.
    pub fn is_like_the_host(self) -> bool {
        match self {
            Self::Pi64 => cfg!(target_arch = "aarch64"),
            Self::Pi => cfg!(all(target_arch = "arm", target_abi = "eabihf")),
            Self::PiZero | Self::Pandora => false,
        }
    }
}

impl ValueEnum for Device {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.name()).help(format!("For {}", self.description())))
    }
}
