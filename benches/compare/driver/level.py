"""Makes a textured level as a glTF, and cooks it."""

import json
import math
import random
import struct
import zlib
from functools import cache

from . import programs
from .programs import OUT

TILES, TILE_METRES, CELLS, SIDE = 3, 8, 24, 1024


def picture(seed):
    """A PNG like stone or wood: waves of one colour, under grain."""
    chance = random.Random(seed)
    rate, color = chance.uniform(0.01, 0.04), [chance.uniform(100, 160) for _ in range(3)]
    waves = bytes(round(own + 55 * math.sin(x * rate)) for x in range(2 * SIDE) for own in color)
    rows = []
    for y in range(SIDE):
        start = 3 * round(SIDE / 2 + 200 * math.sin(y / 90 + seed))
        grain, grey = bytearray(3 * SIDE), chance.randbytes(SIDE).translate(bytes(range(32)) * 8)
        grain[0::3] = grain[1::3] = grain[2::3] = grey
        # No sum passes 255, so whole rows can be added as numbers.
        row = int.from_bytes(waves[start : start + 3 * SIDE], "big") + int.from_bytes(grain, "big")
        rows.append(b"\0" + row.to_bytes(3 * SIDE, "big"))

    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header, pixels = struct.pack(">IIBBBBB", SIDE, SIDE, 8, 2, 0, 0, 0), zlib.compress(b"".join(rows))
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")


def tile(number):
    """Its positions, UVs and indices."""
    steps = range(CELLS + 1)
    uvs = [(u / CELLS, v / CELLS) for v in steps for u in steps]
    left, top = number % TILES - TILES / 2, number // TILES - TILES / 2
    places = [((left + u) * TILE_METRES, (top + v) * TILE_METRES) for u, v in uvs]
    positions = [(x, math.sin(x / 2) * math.cos(z / 3), z) for x, z in places]
    corners = [v * len(steps) + u for v in range(CELLS) for u in range(CELLS)]
    below = len(steps)
    indices = [(corner + step,) for corner in corners for step in (0, below, 1, 1, below, below + 1)]
    return positions, uvs, indices


@cache
def source():
    folder, count = OUT / "level", TILES * TILES
    folder.mkdir(exist_ok=True)
    data, views, accessors = b"", [], []
    for number in range(count):
        (folder / f"{number}.png").write_bytes(picture(number))
        for values, kind, code in zip(tile(number), ["VEC3", "VEC2", "SCALAR"], "ffH"):
            packed = b"".join(struct.pack(f"<{len(value)}{code}", *value) for value in values)
            accessors.append(
                {"bufferView": len(views), "count": len(values), "type": kind}
                | {"componentType": 5126 if code == "f" else 5123}
                | {"min": list(map(min, zip(*values))), "max": list(map(max, zip(*values)))}
            )
            views.append({"buffer": 0, "byteOffset": len(data), "byteLength": len(packed)})
            data += packed

    def each(make):
        return [make(number) for number in range(count)]

    def primitive(n):
        attributes = {"POSITION": 3 * n, "TEXCOORD_0": 3 * n + 1}
        return {"attributes": attributes, "indices": 3 * n + 2, "material": n}

    unlit = {"extensions": {"KHR_materials_unlit": {}}}
    document = {
        "asset": {"version": "2.0"},
        "extensionsUsed": ["KHR_materials_unlit"],
        "scenes": [{"nodes": each(int)}],
        "nodes": each(lambda n: {"mesh": n}),
        "meshes": each(lambda n: {"primitives": [primitive(n)]}),
        "materials": each(lambda n: unlit | {"pbrMetallicRoughness": {"baseColorTexture": {"index": n}}}),
        "textures": each(lambda n: {"source": n}),
        "images": each(lambda n: {"uri": f"{n}.png"}),
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"uri": "level.bin", "byteLength": len(data)}],
    }
    (folder / "level.bin").write_bytes(data)
    (folder / "level.gltf").write_text(json.dumps(document))
    return folder / "level.gltf"


@cache
def cooked():
    output = OUT / "level-cooked"
    programs.run([programs.viewer(), "cook", source().parent, "--output", output])
    return output / source().name
