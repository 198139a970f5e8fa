"""Counts a program's instructions, with or without those of the GL driver."""

import re
from dataclasses import dataclass
from pathlib import Path

from .programs import Failure, run

# Mesa and its dispatcher, whose generated stubs are in no file.
DRIVER = re.compile(r"lib(GL|EGL|OpenGL|glapi|gallium)|\w+_dri\.so|\?\?\?")
# Libraries that both call, such as libc, count for their caller.
ENGINE = re.compile(r"side-|libOgre|RenderSystem_")


@dataclass
class Count:
    total: int
    driver: int


def count(command, settings, profile, *options):
    valgrind = ["valgrind", "--quiet", "--tool=callgrind", f"--callgrind-out-file={profile}"]
    run([*valgrind, *options, *command], settings)
    return read(profile)


def read(profile):
    """The driver's share is the inclusive cost of the engine's calls into it."""
    names, total, driver = {}, 0, 0
    caller = callee = None
    lines = iter(profile.read_text().splitlines())
    for line in lines:
        if named := re.fullmatch(r"(c?ob)=\((\d+)\) ?(.*)", line):
            key, number, path = named.groups()
            callee = names.setdefault(number, Path(path).name)
            if key == "ob":
                caller = callee
        elif line.startswith("calls="):
            cost = next(lines).split()[1:]
            if cost and ENGINE.match(caller) and DRIVER.match(callee):
                driver += int(cost[0])
            callee = caller
        elif line.startswith("totals:"):
            total += int(line.split()[1])
    if not total:
        raise Failure(f"{profile} counts no instructions")
    return Count(total, driver)
