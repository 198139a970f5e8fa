//! Reads a game's ELF file, and refuses one that the device cannot run.

use super::Target;
use crate::Failure;
use object::elf::{self, FileHeader32, FileHeader64};
use object::read::elf::{AttributesSection, FileHeader, ProgramHeader, SectionHeader};
use object::{Endianness, FileKind};
use std::collections::BTreeMap;
use std::path::Path;
use std::time::SystemTime;
use std::{fs, io};

/// The variable that makes a game put the console back, as the library holds it.
const RESTORE_VARIABLE: &[u8] = b"PALMLIGHT_RESTORE\0";

const CPU_ARCH: u64 = 6;
const ARMV7: u64 = 10;

/// The ARM build attributes that say what a CPU needs: the tag, its highest value on a Cortex-A8,
/// and what a higher one means.
const CORTEX_A8: [(u64, u64, &str); 4] = [
    (CPU_ARCH, ARMV7, "a CPU newer than ARMv7"),
    (10, 4, "an FPU newer than VFPv3"),
    (12, 1, "a newer NEON"),
    (44, 1, "a CPU that divides integers"),
];

pub struct Binary {
    pub bytes: Vec<u8>,
    pub modified: SystemTime,
    pub abi: Abi,
    pub can_restore: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Abi {
    SoftFloat,
    /// It runs on a Pi Zero too.
    Armv6,
    Armv7,
    Arm64,
}

impl Abi {
    /// As PortMaster's `DEVICE_ARCH` gives it.
    pub fn architecture(self) -> &'static str {
        if self == Self::Arm64 { "aarch64" } else { "armhf" }
    }

    /// That of glibc.
    pub fn loader(self) -> &'static str {
        match self {
            Self::SoftFloat => "/lib/ld-linux.so.3",
            Self::Armv6 | Self::Armv7 => "/lib/ld-linux-armhf.so.3",
            Self::Arm64 => "/lib/ld-linux-aarch64.so.1",
        }
    }
}

/// Why a device cannot run a file.
struct Incompatible(String);

impl From<object::Error> for Incompatible {
    fn from(error: object::Error) -> Self {
        Self(format!("it is damaged or cut short ({error})"))
    }
}

fn incompatible<T>(why: impl Into<String>) -> Result<T, Incompatible> {
    Err(Incompatible(why.into()))
}

impl Binary {
    pub fn read(path: &Path, target: Target) -> Result<Self, Failure> {
        let read = || match path.metadata()? {
            about if about.is_file() => Ok((fs::read(path)?, about.modified()?)),
            _ => Err(io::Error::other("it is not a plain file")),
        };
        let (bytes, modified) = read().map_err(|error| {
            Failure::new(&format!("cannot read {path:?}: {error}"), &target.how_to_build())
        })?;
        let abi = match FileKind::parse(&*bytes) {
            Ok(FileKind::Elf32) => check::<FileHeader32<Endianness>>(&bytes, target),
            Ok(FileKind::Elf64) => check::<FileHeader64<Endianness>>(&bytes, target),
            _ => incompatible("it is not an ELF program"),
        };
        let abi = abi.map_err(|Incompatible(why)| {
            let cause = format!("{} cannot run {path:?}: {why}", target.device());
            Failure::new(&cause, &target.how_to_build())
        })?;
        let can_restore = can_restore(&bytes);
        Ok(Self { bytes, modified, abi, can_restore })
    }
}

/// Without the library in it, asking a program to restore the console would start it again.
pub fn can_restore(program: &[u8]) -> bool {
    memchr::memmem::find(program, RESTORE_VARIABLE).is_some()
}

fn check<Elf: FileHeader<Endian = Endianness>>(
    bytes: &[u8],
    target: Target,
) -> Result<Abi, Incompatible> {
    let header = Elf::parse(bytes)?;
    let endian = header.endian()?;
    let abi = match header.e_machine(endian) {
        elf::EM_X86_64 | elf::EM_386 => {
            return incompatible("it is built for an x86 PC, not for ARM");
        }
        _ if endian == Endianness::Big => return incompatible("it is built for a big-endian CPU"),
        elf::EM_AARCH64 => Abi::Arm64,
        elf::EM_ARM if header.e_flags(endian).0 & elf::EF_ARM_ABI_FLOAT_HARD != 0 => Abi::Armv6,
        elf::EM_ARM => Abi::SoftFloat,
        _ => return incompatible("it is not built for an ARM CPU"),
    };
    let glibc_loader = match (abi, target) {
        (Abi::Arm64, Target::Pandora) => return incompatible("it is built for a 64-bit CPU"),
        (Abi::Armv6 | Abi::Armv7, Target::Pandora) => {
            return incompatible("it is hard-float, and the device's libraries are soft-float");
        }
        (Abi::SoftFloat, Target::Pandora) => abi.loader(),
        (Abi::SoftFloat, _) => {
            return incompatible("it is soft-float, and the device's libraries are hard-float");
        }
        _ => abi.loader(),
    };
    let segments = header.program_headers(endian, bytes)?;
    let loader = segments.iter().find_map(|segment| segment.interpreter(endian, bytes).transpose());
    match loader.transpose()?.map(String::from_utf8_lossy) {
        Some(loader) if loader == glibc_loader => {}
        Some(loader) => {
            return incompatible(format!("its loader is {loader:?}, not {glibc_loader}"));
        }
        None => {
            return incompatible(
                "it is a library, or a static program such as a musl build, which cannot open the \
                 GPU's libraries",
            );
        }
    }

    let sections = header.sections(endian, bytes)?;
    if sections.is_empty() {
        return incompatible(
            "its section headers were removed, so what it needs cannot be checked",
        );
    }
    let attributes = sections.iter().find(|s| s.sh_type(endian) == elf::SHT_ARM_ATTRIBUTES);
    let found = attributes
        .map(|section| arm_attributes(section.attributes(endian, bytes)?))
        .transpose()?
        .unwrap_or_default();
    for (tag, most, need) in CORTEX_A8.into_iter().filter(|_| target == Target::Pandora) {
        if found.get(&tag).is_some_and(|&value| value > most) {
            return incompatible(format!("it needs {need}, and the device has a Cortex-A8"));
        }
    }
    let abi = if abi == Abi::Armv6 && found.get(&CPU_ARCH).is_some_and(|&arch| arch >= ARMV7) {
        Abi::Armv7
    } else {
        abi
    };
    let mut needed = None;
    if let Some((mut libraries, names)) = sections.gnu_verneed(endian, bytes)? {
        let names = sections.strings(endian, bytes, names)?;
        while let Some((_, mut versions)) = libraries.next()? {
            while let Some(version) = versions.next()? {
                needed = needed.max(glibc_minor(version.name(endian, names)?));
            }
        }
    }
    let (system, has) = target.oldest_system();
    match needed.filter(|&needed| needed > has) {
        Some(needed) => {
            incompatible(format!("it needs glibc 2.{needed}, and {system} has 2.{has}"))
        }
        None => Ok(abi),
    }
}

/// The N of the first glibc 2.N that has a symbol version.
fn glibc_minor(version: &[u8]) -> Option<u32> {
    match str::from_utf8(version).ok()? {
        "GLIBC_ABI_DT_RELR" => Some(36),
        version => version.strip_prefix("GLIBC_2.")?.split('.').next()?.parse().ok(),
    }
}

/// Those that are numbers. The ARM ABI tells a value's type from its tag.
fn arm_attributes<Elf: FileHeader>(
    section: AttributesSection<Elf>,
) -> object::Result<BTreeMap<u64, u64>> {
    const COMPATIBILITY: u64 = 32;
    let mut found = BTreeMap::new();
    let mut vendors = section.subsections()?;
    while let Some(vendor) = vendors.next()? {
        let mut scopes = vendor.subsubsections();
        while vendor.vendor() == b"aeabi"
            && let Some(scope) = scopes.next()?
        {
            let mut reader = scope.attributes();
            while let Some(tag) = reader.read_tag()? {
                let is_text = matches!(tag, 4 | 5) || (tag > COMPATIBILITY && tag % 2 == 1);
                if !is_text {
                    found.insert(tag, reader.read_integer()?);
                }
                if is_text || tag == COMPATIBILITY {
                    reader.read_string()?;
                }
            }
        }
    }
    Ok(found)
}
