//! Binaries, folders and options that cannot make a right package.

use crate::bench::{Bench, TARGETS};
use crate::elf::{Elf, PANDORA, PI, PI_64};
use std::ffi::OsStr;
use std::fs;
use std::os::unix::{ffi::OsStrExt, fs::symlink};
use std::process::Command;

#[test]
fn a_binary_that_the_device_cannot_run_is_refused_with_the_build_to_use() {
    for (target, binary, why) in [
        ("pandora", PI, "it is hard-float"),
        ("pandora", PI_64, "64-bit"),
        ("pandora", Elf { glibc: "GLIBC_2.17", ..PANDORA }, "needs glibc 2.17"),
        ("pandora", Elf { attributes: b"\x05a53\0\x06\x0e", ..PANDORA }, "newer than ARMv7"),
        ("pandora", Elf { attributes: b"\x20\x01x\0\x0a\x05", ..PANDORA }, "newer than VFPv3"),
        ("pandora", Elf { attributes: b"\x2c\x02", ..PANDORA }, "divides"),
        ("pi", PANDORA, "it is soft-float"),
        ("pi", Elf { machine: 62, ..PI }, "x86"),
        ("pi", Elf { machine: 243, ..PI }, "not built for an ARM CPU"),
        ("pi", Elf { loader: None, ..PI }, "static"),
        ("pi", Elf { loader: Some("/lib/ld-musl-armhf.so.1"), ..PI }, "musl"),
        ("pi", Elf { glibc: "GLIBC_2.38", ..PI_64 }, "needs glibc 2.38"),
        ("portmaster", Elf { glibc: "GLIBC_2.34", ..PI }, "needs glibc 2.34"),
        ("portmaster", Elf { glibc: "GLIBC_ABI_DT_RELR", ..PI_64 }, "needs glibc 2.36"),
    ] {
        let [make, triple] = match target {
            "pi" => ["`palmlight build", "armv7-unknown-linux-gnueabihf"],
            "portmaster" => ["`palmlight build", "aarch64-unknown-linux-gnu"],
            _ => ["`palmlight build", "arm-unknown-linux-gnueabi)"],
        };
        Bench::with(target, binary).assert_refused(&["my-game"], &[why, make, triple]);
    }
    Bench::with("pi", Elf { glibc: "GLIBC_2.36", ..PI }).package(&["my-game"]);
}

#[test]
fn a_file_that_is_no_whole_program_is_refused() {
    let (bench, whole) = (Bench::new("pi"), PI.bytes());
    for length in (0..whole.len()).step_by(23) {
        bench.write("cut", &whole[..length]);
        bench.assert_refused(&["cut"], &[if length < 16 { "not an ELF" } else { "cut short" }]);
    }
    bench.write("script", "#!/bin/sh\necho a game\n");
    bench.assert_refused(&["script"], &["not an ELF"]);
    bench.assert_refused(&["absent"], &["cannot read \"absent\""]);
    bench.assert_refused(&["."], &["not a plain file"]);
    bench.assert_refused(&[], &["name the BINARY"]);
}

#[test]
fn a_failure_leaves_the_old_package_and_nothing_else() {
    for target in TARGETS {
        let bench = Bench::new(target);
        let package = bench.package(&["my-game"]);
        let before = fs::read(&package).unwrap();
        bench.assert_refused(&["my-game", "--icon", "my-game"], &["icon", "PNG"]);
        bench.assert_refused(&["my-game", "--title", "a\x1b[0m"], &["title", "\\u{1b}"]);
        bench.assert_refused(&["my-game", "--game-version", "1 0"], &["not a version"]);

        // The disk fills up halfway.
        let mut random = fastrand::Rng::with_seed(1);
        bench.write("assets/noise", (0..200_000).map(|_| random.u8(..)).collect::<Vec<_>>());
        let palmlight = bench.command(&["my-game"]);
        let mut limited = Command::new("sh");
        limited.args(["-c", r#"trap '' XFSZ; ulimit -f 64; exec "$@""#, "sh"]);
        limited.arg(palmlight.get_program()).args(palmlight.get_args()).current_dir(&bench.folder);
        let output = limited.output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(message.starts_with("palmlight: cannot write"), "{message}");
        assert_eq!(output.status.code(), Some(1));

        assert_eq!(fs::read(&package).unwrap(), before);
        assert_eq!(package.parent().unwrap().read_dir().unwrap().count(), 1);
    }
}

#[test]
fn an_asset_that_cannot_be_packaged_is_named() {
    for (link, to, why) in [("loop", "..", "holds it"), ("lost", "nowhere", "No such file")] {
        let bench = Bench::new("pi");
        bench.write("assets/inner/file", "");
        symlink(to, bench.path("assets/inner").join(link)).unwrap();
        bench.assert_refused(&["my-game"], &[link, why]);
    }
    let bench = Bench::new("portmaster");
    bench.assert_refused(&["my-game", "--assets", "absent"], &["absent", "not a folder"]);
    bench.write("colon/a:b", "");
    bench.assert_refused(&["my-game", "--assets", "colon"], &["a:b", "FAT"]);
    bench.write("case/Map", "");
    bench.write("case/map", "");
    bench.assert_refused(&["my-game", "--assets", "case"], &["map", "ignores case"]);
    bench.write(OsStr::from_bytes(b"latin/caf\xe9"), "");
    bench.assert_refused(&["my-game", "--assets", "latin"], &["caf", "UTF-8"]);
    fs::create_dir(bench.path("pipe")).unwrap();
    assert!(Command::new("mkfifo").arg(bench.path("pipe/fifo")).status().unwrap().success());
    bench.assert_refused(&["my-game", "--assets", "pipe"], &["fifo", "neither"]);
}

#[test]
fn the_output_is_never_one_of_the_inputs() {
    let bench = Bench::new("pi");
    bench.write("assets/level", "one");
    symlink("assets", bench.path("alias")).unwrap();
    for output in ["assets/level", "assets/new/game.tar.gz", "alias/game.tar.gz"] {
        bench.assert_refused(&["my-game", "--output", output], &["hold itself"]);
    }
    bench.assert_refused(&["my-game", "--assets", "."], &["hold itself"]);
    bench.assert_refused(&["my-game", "--output", "./my-game"], &["would replace"]);
    bench.write("notes", "mine");
    let output = bench.command(&["my-game", "--output", "notes"]).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("other than a gzip archive"));
    assert_eq!(fs::read(bench.path("notes")).unwrap(), b"mine");
    bench.assert_refused(&["my-game", "--output", "alias"], &["not a plain file"]);
    assert_eq!(bench.path("assets").read_dir().unwrap().count(), 1);
    bench.write("other/assets", PI.bytes());
    bench.assert_refused(&["other/assets"], &["rename the binary"]);
}

#[test]
fn the_pandora_takes_neither_a_unit_nor_more_text_than_it_reads() {
    let bench = Bench::new("pandora");
    assert_eq!(bench.command(&["my-game", "--systemd"]).output().unwrap().status.code(), Some(2));
    bench.assert_refused(&["my-game", "--description", &"&".repeat(3000)], &["32 KiB"]);
}
