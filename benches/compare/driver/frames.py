"""Counts each frame's modelled Cortex-A8 cycles, with the Raspberry Pi's driver."""

from functools import cache

from . import programs
from .programs import BUILD, OUT, PI_TARGET, ROOT, Failure

LAP, SITUATION, SETTLING = 2660, 270, 30


@cache
def situations():
    build = ["build", "--locked", "--release", "--manifest-path", ROOT / "benches/frames/Cargo.toml"]
    programs.run([ROOT / "tools/device-cargo", "pi", *build, "--target-dir", BUILD])
    return BUILD / PI_TARGET / "release/palmlight-frames"


def emulate(tool, backend, command, **options):
    options |= {"DISPLAY": "headless", "BACKEND": backend}
    settings = {f"PALMLIGHT_{name}": value for name, value in options.items()}
    rig = [ROOT / "tools/fake-gpu", "vc4", ROOT / "tools" / tool]
    return programs.run([*rig, *command], settings | {"ARM_TARGET": PI_TARGET}).stdout


def cycles(name, backend, frames, *command):
    """The first is the start, up to the first picture."""
    # Mesa would fall back to its software driver without a word.
    if "VC4" not in (report := emulate("arm-run", backend, [programs.pi_build(), "doctor"])):
        raise Failure(f"{name}: the driver is not vc4:\n{report}")
    printed = emulate("arm-frames", backend, command, FRAMES=frames)
    (OUT / f"{name}.frames").write_text(printed)
    counts = [int(line.split()[1]) for line in printed.splitlines()]
    if len(counts) != frames:
        raise Failure(f"{name}: {len(counts)} frames were shown, and not {frames}")
    return counts


def of_game(name, backend):
    return cycles(name, backend, LAP, programs.pi_build(), "demo", "--autopilot", "--audio-out", f"{name}.wav")


def worst_of_situation(name, backend, size, *arguments):
    return max(cycles(name, backend, SITUATION, situations(), size, *arguments)[SETTLING:])
