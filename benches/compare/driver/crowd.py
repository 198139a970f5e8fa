"""Makes a skinned character as a glTF: a tube that sways. Ogre's side reads the same buffer."""

import json
import math
import struct
from functools import cache

from .programs import OUT

# work.h has these too.
RINGS, AROUND, JOINTS, KEYS, BONE = 60, 25, 24, 31, 0.125
TRIANGLES = 2 * (RINGS - 1) * (AROUND - 1)


def vertices():
    """Positions, normals, UVs, joints and weights."""
    for ring in range(RINGS):
        up = ring / (RINGS - 1)
        joint = min(int(up * (JOINTS - 1)), JOINTS - 2)
        share = up * (JOINTS - 1) - joint
        for step in range(AROUND):
            u = step / (AROUND - 1)
            x, z = math.sin(u * math.tau), math.cos(u * math.tau)
            position = (0.3 * x, up * (JOINTS - 1) * BONE, 0.3 * z)
            yield position, (x, 0, z), (u, up), (joint, joint + 1, 0, 0), (1 - share, share, 0, 0)


def turns(joint):
    for key in range(KEYS):
        half = 0.05 * math.sin(key / (KEYS - 1) * math.tau + joint / 3)
        yield 0.6 * math.sin(half), 0, 0.8 * math.sin(half), math.cos(half)


@cache
def source():
    data, views, accessors = bytearray(), [], []

    def add(values, code):
        values = list(values)
        packed = b"".join(struct.pack(f"<{len(value)}{code}", *value) for value in values)
        kind = {1: "SCALAR", 16: "MAT4"}.get(len(values[0]), f"VEC{len(values[0])}")
        accessors.append(
            {"bufferView": len(views), "count": len(values), "type": kind}
            | {"componentType": {"f": 5126, "H": 5123, "B": 5121}[code]}
            | {"min": list(map(min, zip(*values))), "max": list(map(max, zip(*values)))}
        )
        views.append({"buffer": 0, "byteOffset": len(data), "byteLength": len(packed)})
        data.extend(packed)
        return len(accessors) - 1

    names = ["POSITION", "NORMAL", "TEXCOORD_0", "JOINTS_0", "WEIGHTS_0"]
    attributes = dict(zip(names, map(add, zip(*vertices()), "fffBf")))
    corners = [ring * AROUND + step for ring in range(RINGS - 1) for step in range(AROUND - 1)]
    steps = (0, 1, AROUND, 1, AROUND + 1, AROUND)
    indices = add(((corner + step,) for corner in corners for step in steps), "H")
    outputs = [add(turns(joint), "f") for joint in range(JOINTS)]
    times = add(((key / (KEYS - 1),) for key in range(KEYS)), "f")
    binds = ((1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -joint * BONE, 0, 1) for joint in range(JOINTS))
    skin = {"joints": list(range(JOINTS)), "inverseBindMatrices": add(binds, "f")}
    bones = [
        {"translation": [0, BONE if joint else 0, 0]} | ({"children": [joint + 1]} if joint + 1 < JOINTS else {})
        for joint in range(JOINTS)
    ]
    sway = {
        "name": "sway",
        "samplers": [{"input": times, "output": output} for output in outputs],
        "channels": [{"sampler": n, "target": {"node": n, "path": "rotation"}} for n in range(JOINTS)],
    }
    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [JOINTS + 1]}],
        "nodes": [*bones, {"name": "body", "mesh": 0, "skin": 0}, {"children": [0, JOINTS]}],
        "meshes": [{"primitives": [{"attributes": attributes, "indices": indices, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"metallicFactor": 0}}],
        "skins": [skin],
        "animations": [sway],
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"uri": "character.bin", "byteLength": len(data)}],
    }
    (OUT / "character.bin").write_bytes(data)
    (OUT / "character.gltf").write_text(json.dumps(document))
    return OUT / "character.gltf"
