"""Builds each program, once and only when a row asks for it, and runs it."""

import atexit
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path

HERE = Path(__file__).resolve().parents[1]
ROOT = HERE.parents[1]
BUILD = ROOT / "target/compare"
OUT = BUILD / "out"
PI_TARGET = "armv7-unknown-linux-gnueabihf"


class Failure(Exception):
    """Ends the run with a message."""


def run(command, settings=None):
    """Returns the ended process. The user's own run options are kept from it."""
    inherited = {key: value for key, value in os.environ.items() if not key.startswith("PALMLIGHT")}
    environment = inherited | {key: str(value) for key, value in (settings or {}).items()}
    command = [str(word) for word in command]
    done = subprocess.run(command, cwd=OUT, env=environment, capture_output=True, text=True)
    if done.returncode:
        raise Failure(f"{' '.join(command)} ended with {done.returncode}:\n{done.stderr}")
    return done


def figures(done):
    """The lines of a side's output, each a name and a number."""
    return {name: float(value) for name, value in map(str.split, done.stdout.splitlines())}


def per_frame(count, short, long):
    """What each frame adds to `count(length, frames)`. Load does not alter a count, so the two
    runs go at once."""
    with ThreadPoolExecutor() as pool:
        fewer, more = pool.map(count, ["short", "long"], [short, long])
    return (more - fewer) / (long - short)


def cargo(folder, target, *arguments):
    command = ["cargo", "build", "--release", "--target-dir", target, *arguments]
    if subprocess.run(command, cwd=folder).returncode:
        raise Failure(f"cannot build {' '.join(arguments)}")
    return target / "release"


@cache
def rust(package, program):
    # One package at a time, or cargo would give one side the features that another asks for.
    return cargo(HERE, BUILD, "--package", package, "--bin", program) / program


@cache
def side(name):
    if name != "ogre":
        return rust(f"side-{name}", f"side-{name}")
    run(["make", "--directory", HERE / "ogre", f"OUT={BUILD}"])
    return BUILD / "side-ogre"


def unless_named_by(variable):
    """Has a build run once at most, and not at all if the variable names what it would make."""

    def choose(build):
        if not (path := os.environ.get(variable)):
            return build()
        if not Path(path).is_file():
            raise Failure(f"{variable} names {path}, which is not a file")
        return Path(path).resolve()

    return lambda build: cache(partial(choose, build))


@unless_named_by("BENCH_HELLO")
def first_example():
    features = ["--no-default-features", "--features", "gles2"]
    built = cargo(ROOT, ROOT / "target", "--locked", "--example", "cube", *features)
    return built / "examples/cube"


@unless_named_by("BENCH_PALMLIGHT")
def viewer():
    return cargo(ROOT, ROOT / "target", "--locked", "--bin", "palmlight") / "palmlight"


@unless_named_by("BENCH_PALMLIGHT_ARM")
def pi_build():
    target = ROOT / "target"
    if subprocess.run(["make", "pi", "BACKEND=", f"CARGO_TARGET_DIR={target}"], cwd=ROOT).returncode:
        raise Failure("make pi failed")
    return target / PI_TARGET / "release/palmlight"


@cache
def x_display():
    """A private X server, which every side presents to."""
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1024x768x24", "-nolisten", "tcp"]
    # Without -noreset it restarts when a program ends, and refuses the next.
    server = subprocess.Popen([*command, "-noreset"], stdout=subprocess.PIPE, text=True)
    atexit.register(server.terminate)
    number = server.stdout.readline().strip()
    if not number:
        raise Failure("Xvfb did not start")
    return f":{number}"
