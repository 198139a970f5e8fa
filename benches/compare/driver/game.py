"""Counts the ARM instructions of the driving game, with the Raspberry Pi's driver."""

import json
import re

from . import programs
from .programs import OUT, ROOT, Failure

# The difference is a lap.
SHORT_RUN, LONG_RUN = 60, 2660


def emulate(backend, *arguments):
    rig = [ROOT / "tools/fake-gpu", "vc4", ROOT / "tools/arm-count", programs.pi_build()]
    options = ["--display", "headless", "--backend", backend]
    return programs.run([*rig, *arguments, *options], {"ARM_TARGET": programs.PI_TARGET})


def instructions(name, backend):
    def count(length, frames):
        stats = OUT / f"{name}.{length}.json"
        done = emulate(backend, "demo", "--autopilot", "--frames", frames, "--stats", stats)
        if json.loads(stats.read_text())["frames"] != frames:
            raise Failure(f"{name}: the game ended before frame {frames}")
        return int(re.search(r"^instructions: (\d+)$", done.stderr, re.MULTILINE)[1])

    # Mesa would fall back to its software driver without a word.
    if "VC4" not in (report := emulate(backend, "doctor").stdout):
        raise Failure(f"{name}: the driver is not vc4:\n{report}")
    return programs.per_frame(count, SHORT_RUN, LONG_RUN)
