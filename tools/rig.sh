# Sourced by the tools that build for ARM and emulate it. They need Debian 12 on x86_64.
set -euo pipefail

tools=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
cache=${XDG_CACHE_HOME:-$HOME/.cache}/handheld-rig
mkdir -p "$cache"

die() {
    echo "${0##*/}: $*" >&2
    exit 125
}

need() { "$tools/install-packages" "$@" >&2; }

# cached NAME FUNCTION: unless $cache/NAME is complete, has FUNCTION fill it. Parallel callers and
# interrupted runs are safe. Delete the folder to redo it.
cached() {
    local dir=$cache/$1
    [[ -e $dir/.complete ]] && return
    (
        flock 9
        [[ -e $dir/.complete ]] && exit
        echo "${0##*/}: preparing $dir" >&2
        rm -rf "$dir"
        mkdir "$dir"
        cd "$dir"
        "$2" >&2
        touch "$dir/.complete"
    ) 9>"$dir.lock"
}

# select_device NAME: exports the settings with which arm-cargo builds for a device. Naming a
# glibc also avoids Debian's armhf start-up files, whose ARMv7 code a Pi Zero cannot run.
select_device() {
    export ARM_TARGET ARM_GLIBC=2.17 ARM_RUSTFLAGS=
    case $1 in
        pi) ARM_TARGET=armv7-unknown-linux-gnueabihf ;;
        pi-zero) ARM_TARGET=arm-unknown-linux-gnueabihf ;;
        pi64) ARM_TARGET=aarch64-unknown-linux-gnu ;;
        # Its libraries take floats in integer registers, but the arithmetic may use the FPU.
        pandora)
            ARM_TARGET=arm-unknown-linux-gnueabi ARM_GLIBC=2.9
            ARM_RUSTFLAGS="-Ctarget-cpu=cortex-a8 -Ctarget-feature=-soft-float,+vfp3"
            ;;
        *) die "there is no device $1: choose pi, pi-zero, pi64 or pandora" ;;
    esac
}

# Sets, from ARM_TARGET, the Rust target, gcc's prefix, Debian's architecture and the emulator.
select_target() {
    target=${ARM_TARGET:-armv7-unknown-linux-gnueabihf}
    qemu=qemu-arm cpu=cortex-a8
    case $target in
        # Debian's armhf libraries are ARMv7, so an ARMv6 program needs this CPU too.
        *-linux-gnueabihf) gnu=arm-linux-gnueabihf deb=armhf ;;
        *-linux-gnueabi) gnu=arm-linux-gnueabi deb=armel ;;
        aarch64-*-linux-gnu) gnu=aarch64-linux-gnu deb=arm64 qemu=qemu-aarch64 cpu=cortex-a53 ;;
        *) die "$target is not an ARM Linux target with glibc" ;;
    esac
}

# arm_apt apt-get|apt-cache ARGS: the host's apt sources, as an empty system of architecture $deb
# sees them. Its state is in ./apt, so the host's is left alone.
arm_apt() {
    mkdir -p apt/{lists,archives}/partial
    touch apt/status
    "$1" -qq -o APT::Architecture="$deb" -o APT::Architectures="$deb" \
        -o Dir::State="$PWD/apt" -o Dir::State::status="$PWD/apt/status" \
        -o Dir::Cache="$PWD/apt" -o APT::Sandbox::User="$(id -un)" "${@:2}"
}

# use_sysroot ARCHITECTURE: sets $deb, and $sysroot to a folder with its glibc, Mesa and busybox.
# Programs run with these libraries but are never linked against them.
use_sysroot() {
    deb=$1 sysroot=$cache/$1
    cached "$deb" unpack_sysroot
}

unpack_sysroot() {
    local package
    arm_apt apt-get update
    arm_apt apt-get install -y --download-only --no-install-recommends \
        libegl1 libegl-mesa0 libgles1 libgles2 libgbm1 libgl1-mesa-dri busybox-static
    for package in apt/archives/*.deb; do dpkg -x "$package" .; done
    rm -rf apt usr/share/{doc,man}
}

# Follows select_target. Adds that target, or where rustup cannot fetch it, sets $std to a sysroot built here.
find_std() {
    local version name
    version=$(rustc -V | cut -d' ' -f2) name=rust-std-$version-$target std=
    [[ ! -d $(rustc --print target-libdir --target "$target") ]] || return 0
    if [[ -e $cache/$name/.complete ]] || ! rustup target add "$target" >&2; then
        cached "$name" build_std
        std=$cache/$name
    fi
}

fetch_std_source() {
    micromamba create -qy -p "$PWD/env" -c conda-forge --no-deps "rust-src=$version"
}

# Builds std into a sysroot of its own, so the project still builds as stable Rust.
build_std() {
    local library=lib/rustlib/src/rust/library built=lib/rustlib/$target/lib source
    source=$(rustc --print sysroot)/$library
    if [[ ! -d $source ]]; then
        command -v micromamba >/dev/null || die "Rust has no standard library for $target," \
            "and rustup could not add it: install that, or rust-src, or micromamba"
        cached "rust-src-$version" fetch_std_source
        source=$cache/rust-src-$version/env/$library
    fi
    mkdir -p stub/src "$built"
    touch stub/src/lib.rs
    # Without the last two lines, no program with `panic = "abort"` would link.
    printf '%s\n' 'cargo-features=["profile-rustflags"]' '[package]' 'name="stub"' 'edition="2021"' \
        '[workspace]' '[profile.release.package.panic_abort]' 'rustflags=["-Cpanic=abort"]' >stub/Cargo.toml
    # Only this variable can name a source outside the toolchain.
    RUSTC_BOOTSTRAP=1 __CARGO_TESTS_ONLY_SRC_ROOT=$source RUSTFLAGS=-Cembed-bitcode=yes \
        cargo build -q --release --manifest-path stub/Cargo.toml --target-dir stub/target \
        --target "$target" -Zbuild-std=std,panic_unwind,panic_abort,test
    rm stub/target/"$target"/release/deps/libstub-*
    cp stub/target/"$target"/release/deps/*.{rlib,rmeta} "$built"
    rm -rf stub
}
