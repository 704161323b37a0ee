"""A small capture on the MANN joint names, made here so that tests need no outside data."""

import numpy as np

# name: (parent, offset in cm). +Y is up, the dog faces +X, and its left is -Z.
_SKELETON = {
    "Hips": (None, (0, 0, 0)),
    "Spine": ("Hips", (0, 0, 0)),
    "Spine1": ("Spine", (20, 0, 0)),
    "Neck": ("Spine1", (22, 0, 0)),
    "Head": ("Neck", (14, 0, 0)),
    "Tail": ("Hips", (7, 0, 0)),
    "Tail1": ("Tail", (12, 0, 0)),
}
for _side, _z in (("Left", 6), ("Right", -6)):
    _SKELETON |= {
        f"{_side}Arm": ("Spine1", (22, 9, _z)),
        f"{_side}ForeArm": (f"{_side}Arm", (-8, 13, 0)),
        f"{_side}Hand": (f"{_side}ForeArm", (5, 17, 0)),
        f"{_side}UpLeg": ("Hips", (5, -8, _z)),
        f"{_side}Leg": (f"{_side}UpLeg", (-9, -13, 0)),
        f"{_side}Foot": (f"{_side}Leg", (11, -14, 0)),
    }
_ENDS = {"Head": (17, 0, 0), "Tail1": (12, 0, 0), "Hand": (3, 6, 0), "Foot": (0, -10, 0)}
# Z, X and Y rotations that lay the bones' axes as the MANN skeleton has them.
_STANCE = {"Hips": (0, 0, 180), "Spine": (180, 0, 0), "Neck": (-20, 0, 0), "Head": (20, 90, 0)}


def standing_bvh(frames=150, fps=60, scale=1.0):
    """The text of a BVH file in which a dog stands and sways fore and aft."""
    order = []

    def offset(values):
        return "OFFSET " + " ".join(f"{scale * value:g}" for value in values)

    def block(name):
        order.append(name)
        parent, position = _SKELETON[name]
        moves = "3" if parent else "6 Xposition Yposition Zposition"
        lines = [f"{'JOINT' if parent else 'ROOT'} {name}", "{", offset(position)]
        lines.append(f"CHANNELS {moves} Zrotation Xrotation Yrotation")
        for child in (child for child, (above, _) in _SKELETON.items() if above == name):
            lines += block(child)
        if end := _ENDS.get(name.removeprefix("Left").removeprefix("Right")):
            lines += ["End Site", "{", offset(end), "}"]
        return [*lines, "}"]

    lines = ["HIERARCHY", *block("Hips"), "MOTION", f"Frames: {frames}", f"Frame Time: {1 / fps:.7f}"]
    angles = [angle for name in order for angle in _STANCE.get(name, (0, 0, 0))]
    for frame in range(frames):
        root = scale * np.array([0.5 * np.sin(3 * frame / fps), 46, 0])
        lines.append(" ".join(f"{value:g}" for value in (*root, *angles)))
    return "\n".join(lines) + "\n"
