"""What each row measures, against which peers, and its goal."""

import json
import math
import sys
from dataclasses import dataclass, replace
from enum import Enum
from functools import partial

from . import callgrind, crowd, frames, level, programs, sound, viewer
from .programs import OUT, Failure

ON_MESA = {"LIBGL_ALWAYS_SOFTWARE": 1, "GALLIUM_THREAD": 0}
NO_RASTERISING = ON_MESA | {"GALLIUM_NOOP": 1}
# Mesa's no-op driver never frees a vertex buffer, and llvmpipe keeps the frames that it has queued.
FOR_THE_HEAP = ON_MESA | {"GALLIUM_DRIVER": "softpipe", "SOFTPIPE_DEBUG": "no_rast"}
SHORT_RUN, LONG_RUN, TIMED_RUN = 2, 10, 30
# The share of drawn pixels that may differ from a peer's. Rounding moves a few edges, and our
# terrain has less detail far away.
PICTURE_TOLERANCES = {"color": 0.002, "outline": 0.03}
CHECKSUM_TOLERANCE = 1e-5
PEERS_FILE = OUT / "peers.json"


@dataclass
class Figure:
    name: str
    cost: float
    ms: float | None = None


@dataclass
class Row:
    ours: Figure
    peers: list[Figure]
    # How many times less than the best peer ours should be.
    goal: float = 1

    @property
    def best_first(self):
        return sorted(self.peers, key=lambda peer: peer.cost)

    @property
    def met(self):
        return all(self.ours.cost * self.goal <= peer.cost for peer in self.peers)


class Cost(Enum):
    PER_NODE = "instructions a node"
    WITH_DRIVER = "instructions"
    ENGINE_ONLY = "instructions outside the driver"
    HEAP = "bytes"


@dataclass(frozen=True)
class Work:
    name: str
    scene: str
    count: int
    cost: Cost
    # A side, and after a slash one of its ways of doing the work.
    peers: tuple[str, ...]
    goal: float
    triangles_each: int = 0
    # Our frames before the count, at this size and at ten times it.
    warm_up: tuple[int, int] = (3, 3)
    backend: str = "gles2"

    def tenfold(self):
        count = round(self.count * (math.sqrt(10) if self.scene == "terrain" else 10))
        return replace(self, name=f"{self.name}_x10", count=count, warm_up=self.warm_up[1:])


GRAPH_PEERS = ("bevy/static", "bevy/dynamic", "ogre")
CUBE_PEERS = ("raylib/batch", "raylib/mesh", "ogre/entities", "ogre/instanced")
GRASS_PEERS = ("raylib", "ogre/billboards", "ogre/static")
GRASS = Work("grass_es2", "grass", 20_000, Cost.WITH_DRIVER, GRASS_PEERS, 20, 2)
WORKS = [
    Work("graph_all", "graph_all", 100_000, Cost.PER_NODE, GRAPH_PEERS, 2),
    Work("graph_few", "graph_few", 100_000, Cost.PER_NODE, GRAPH_PEERS, 5),
    Work("cubes_moving", "cubes_moving", 2000, Cost.WITH_DRIVER, CUBE_PEERS, 2, 12, (40, 40)),
    Work("cubes_static", "cubes_static", 2000, Cost.ENGINE_ONLY, ("ogre",), 1, 12, (40, 150)),
    GRASS,
    replace(GRASS, name="grass_es1", backend="gles1", goal=3),
    Work("skinned", "skinned", 12, Cost.WITH_DRIVER, ("raylib", "ogre"), 3, crowd.TRIANGLES),
    Work("terrain_bytes", "terrain", 1025, Cost.HEAP, ("raylib",), 10, warm_up=(630, 630)),
]
LEVEL = Work("level_memory", "level", level.TILES**2, Cost.HEAP, ("raylib",), 5, 2 * level.CELLS**2)
BACKENDS = {"": "gles2", "_es1": "gles1"}
WORST_FRAME = 6_000_000
# Commands that print rows, one a line, as `name ours peer peer_name`. Each has its rows' goal.
OTHER_COMMANDS = {"neon": ("tools/bench-arm", 2)}


def note(text):
    print(text, file=sys.stderr, flush=True)


class Trial:
    """One side doing one work."""

    def __init__(self, work, who):
        side, _, way = who.partition("/")
        self.work, self.who, self.command = work, who, [programs.side(side)]
        self.files = OUT / f"{work.name}.{who.replace('/', '-')}"
        self.settings = {"BENCH_WORK": work.scene, "BENCH_COUNT": work.count, "BENCH_WAY": way}
        self.settings["DISPLAY"] = programs.x_display()
        if work.scene == "skinned":
            self.settings["BENCH_CHARACTER"] = crowd.source()
        if work.scene == "level":
            self.settings["BENCH_LEVEL"] = level.cooked() if side == "ours" else level.source()
        if side == "ours":
            self.settings |= {"BENCH_WARM_UP": work.warm_up[0], "PALMLIGHT_BACKEND": work.backend}
        else:
            self.settings["BENCH_WARM_UP"] = 3

    def run(self, settings):
        return programs.figures(programs.run(self.command, self.settings | settings))

    def count(self, length, frames):
        settings = self.settings | NO_RASTERISING | {"BENCH_FRAMES": frames}
        profile = self.files.with_name(f"{self.files.name}.{length}")
        count = callgrind.count(self.command, settings, profile, "--instr-atstart=no")
        return count.total - (count.driver if self.work.cost == Cost.ENGINE_ONLY else 0)

    def measure(self):
        work = self.work
        if work.cost == Cost.HEAP:
            printed = self.run(FOR_THE_HEAP | {"BENCH_FRAMES": 1})
            cost, ms = printed["heap_bytes"], None
        else:
            printed = self.run(NO_RASTERISING | {"BENCH_FRAMES": TIMED_RUN})
            cost = programs.per_frame(self.count, SHORT_RUN, LONG_RUN)
            cost /= work.count if work.cost == Cost.PER_NODE else 1
            ms = printed["seconds"] * 1000
        if self.who == "ours" and printed.get("triangles", 0) < work.count * work.triangles_each:
            raise Failure(f"{work.name}: ours drew only {printed['triangles']:.0f} triangles")
        draws = f", draws: {printed['draws']:.0f}" if "draws" in printed else ""
        note(f"{work.name}, {self.who}: {cost:,.1f} {work.cost.value}{draws}")
        return {"cost": cost, "ms": ms}

    def result(self):
        """A graph's checksum or a scene's picture, after the same frame on every side."""
        settings = ON_MESA | {"BENCH_WARM_UP": self.work.warm_up[0], "BENCH_FRAMES": 1}
        if self.work.cost == Cost.PER_NODE:
            return self.run(settings)["checksum"]
        if self.work.cost == Cost.HEAP:
            settings["BENCH_WARM_UP"] = 0
        picture = f"{self.files.name}.png"
        (OUT / picture).unlink(missing_ok=True)
        self.run(settings | {"BENCH_PICTURE": picture})
        return picture


def check_alike(work, who, ours, theirs):
    if work.cost == Cost.PER_NODE:
        apart, tolerance = abs(ours / theirs - 1), CHECKSUM_TOLERANCE
    else:
        done = programs.run([programs.rust("side-ours", "difference"), ours, theirs])
        # Each engine colours a terrain in its own way.
        aspect = "outline" if work.scene == "terrain" else "color"
        apart, tolerance = programs.figures(done)[aspect], PICTURE_TOLERANCES[aspect]
    note(f"{work.name}, {who}: differs from ours by {apart:.4%}")
    if not apart <= tolerance:
        raise Failure(f"{work.name}: {who} does not do the same work. Compare {ours} with {theirs}")


class Session:
    """Measures nothing twice."""

    def __init__(self, with_peers, reuse_peers):
        self.with_peers = with_peers
        self.saved = json.loads(PEERS_FILE.read_text()) if PEERS_FILE.exists() else {}
        self.peers = dict(self.saved) if reuse_peers else {}
        self.own = {}

    def ours(self, work):
        if work not in self.own:
            self.own[work] = Trial(work, "ours").measure()
        return self.own[work]

    def remember(self, key, measure):
        if key not in self.peers:
            self.saved[key] = self.peers[key] = measure()
            PEERS_FILE.write_text(json.dumps(self.saved, indent=2, sort_keys=True))
        return self.peers[key]

    def peer(self, work, who):
        def measure():
            trial = Trial(work, who)
            return {"result": trial.result()} | trial.measure()

        return self.remember(f"{work.scene} {who}", measure)


def beside_peers(work, session):
    ours, peers = session.ours(work), []
    if session.with_peers:
        result = Trial(work, "ours").result()
        for who in work.peers:
            theirs = session.peer(work, who)
            check_alike(work, who, result, theirs["result"])
            peers.append(Figure(who, theirs["cost"], theirs["ms"]))
    yield Row(Figure(work.name, ours["cost"], ours["ms"]), peers, work.goal)


def within(limit, name, cost):
    note(f"{name}: {cost:,.1f}")
    return Row(Figure(name, cost), [Figure("limit", limit)])


def growth(work, session):
    larger = work.tenfold()
    ratio = session.ours(larger)["cost"] / session.ours(work)["cost"]
    yield within(12, larger.name, ratio * (10 if work.cost == Cost.PER_NODE else 1))


def stripped_size(program):
    stripped = OUT / f"stripped-{program.name}"
    programs.run(["strip", "-o", stripped, program])
    return stripped.stat().st_size


def hello_bytes(session):
    def measure():
        return {"cost": stripped_size(programs.rust("side-raylib", "hello"))}

    peers = []
    if session.with_peers:
        peers.append(Figure("raylib", session.remember("hello raylib", measure)["cost"]))
    yield Row(Figure("hello_bytes", stripped_size(programs.first_example())), peers)


def cubes_palette(session):
    """Our two ways of drawing moving cubes on ES 2.0. Cubes with a mesh each cannot have a palette."""
    work = next(work for work in WORKS if work.name == "cubes_moving")
    palette, streamed = session.ours(work), Trial(work, "ours/streamed").measure()
    other = Figure("our CPU transforms", streamed["cost"], streamed["ms"])
    yield Row(Figure("cubes_palette", palette["cost"], palette["ms"]), [other])


def view_static(_):
    yield within(750_000, "view_static", viewer.instructions(2000, 40, 60, NO_RASTERISING))


def view_batched_by(_):
    yield within(300, "view_batched_by", viewer.batched_by(20_000, 600, NO_RASTERISING))


def game(name, backend, _):
    start, *lap = frames.of_game(name, backend)
    yield within(WORST_FRAME, f"{name}_worst", max(lap))
    yield within(3_500_000, f"{name}_mean", sum(lap) / len(lap))
    yield within(900_000_000, f"{name}_start", start)


def situation_rows(limit, name, backend, *arguments):
    worst = frames.worst_of_situation(name, backend, 1, *arguments)
    yield within(limit, name, worst)
    if backend == "gles2":
        yield within(12, f"{name}_x10", frames.worst_of_situation(f"{name}_x10", backend, 10, *arguments) / worst)


def worst_frame(name, backend, situation, _):
    yield from situation_rows(WORST_FRAME, name, backend, situation)


def crowd_frames(_):
    for name, limit in [("crowd", 1_000_000), ("crowd_behind", 400_000)]:
        yield from situation_rows(limit, name, "gles2", name, crowd.source())


def mixer(session):
    for name, is_arm in [("mixer", True), ("mixer_x86", False)]:
        ours = Figure(name, sound.cost("ours", is_arm))
        peers = [Figure(who, sound.cost(who, is_arm)) for who in sound.PEERS if session.with_peers]
        yield Row(ours, peers, 2)
        if is_arm:
            yield within(30_000_000, "mixer_share", ours.cost)
    yield Row(Figure("vorbis_stream", sound.cost("ours", True, sound.music())), [])


def printed_by(command, goal, _):
    for line in programs.run([programs.ROOT / command]).stdout.splitlines():
        name, ours, peer, peer_name = line.split(maxsplit=3)
        yield Row(Figure(name, float(ours)), [Figure(peer_name, float(peer))], goal)


# What `--only` chooses from. Each takes the session, and yields rows.
MEASURES = (
    {work.name: partial(beside_peers, work) for work in [*WORKS, LEVEL]}
    | {measure.__name__: measure for measure in (cubes_palette, hello_bytes)}
    | {measure.__name__: measure for measure in (view_static, view_batched_by, mixer, crowd_frames)}
    | {work.tenfold().name: partial(growth, work) for work in WORKS}
    | {f"game{end}": partial(game, f"game{end}", backend) for end, backend in BACKENDS.items()}
    | {
        situation + end: partial(worst_frame, situation + end, backend, situation)
        for situation in ("turn", "warp", "lamps")
        for end, backend in BACKENDS.items()
    }
    | {name: partial(printed_by, *entry) for name, entry in OTHER_COMMANDS.items()}
)
