"""Counts what a second of sound costs: modelled Cortex-A8 cycles, or x86_64 instructions."""

import array
import re
from functools import cache

from . import callgrind, programs
from .programs import BUILD, OUT, PI_TARGET, ROOT, Failure

PEERS = ("oddio/mixer", "oddio/spatial", "kira")
CRATE = ROOT / "benches/mixers"


@cache
def program(is_arm):
    if not is_arm:
        return programs.cargo(CRATE, BUILD, "--locked") / "palmlight-mixers"
    build = ["build", "--locked", "--release", "--manifest-path", CRATE / "Cargo.toml"]
    programs.run([ROOT / "tools/device-cargo", "pi", *build, "--target-dir", BUILD])
    return BUILD / PI_TARGET / "release/palmlight-mixers"


def music():
    """Chords and noise in stereo, at about 130 kbit/s."""
    notes = "pluck C3 pluck E4 pluck G4 sawtooth A2 pinknoise pinknoise".split()
    mix = "remix 1,3,4,5 2,3,6 repeat 9".split()
    programs.run(["sox", "-R", "-n", "-r", "44100", "-C", "4", "music.ogg", "synth", "0.5", *notes, *mix])
    return OUT / "music.ogg"


def cost(who, is_arm, *file):
    built = program(is_arm)

    def count(length, seconds):
        name = f"mixer.{who.replace('/', '-')}.{length}"
        command = [built, who, seconds, OUT / f"{name}.pcm", *file]
        if is_arm:
            done = programs.run([ROOT / "tools/arm-count", *command], {"ARM_TARGET": PI_TARGET})
            total = int(re.search(r"^cycles: (\d+)$", done.stderr, re.MULTILINE)[1])
        else:
            total = callgrind.count(command, {}, OUT / name).total
        if max(array.array("h", (OUT / f"{name}.pcm").read_bytes()[-4000:])) < 500:
            raise Failure(f"mixer: {who} fell silent")
        return total

    return programs.per_frame(count, 1, 3)
