"""Anatomical deformers: the template reshaped by the traits that tell breeds apart."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from mmrgbtdog.body.authoring.rig import BONE_ENDS, diffuse
from mmrgbtdog.body.authoring.template import Template
from mmrgbtdog.body.looks import face
from mmrgbtdog.body.looks.falloff import ramp, spot
from mmrgbtdog.body.normals import vertex_normals
from mmrgbtdog.body.skeleton import TEMPLATE_JOINTS
from mmrgbtdog.schema import JOINTS, KEYPOINT_INDEX, PARENTS


@dataclass(frozen=True)
class Anatomy:
    """A trait that defaults to 1 is a factor on the template; one that defaults to 0 is an amount.

    The trunk's length never changes: every other size is relative to it.
    """

    legs: float = 1
    bone: float = 1  # thickness of the legs
    paws: float = 1
    width: float = 1
    depth: float = 1
    belly: float = 0  # -1 tucked up, 1 level with the chest
    rump: float = 1  # height of the hindquarters against the shoulders
    neck: float = 1
    neck_girth: float = 1
    head: float = 1
    skull: float = 1  # width
    dome: float = 0
    muzzle: float = 1
    muzzle_girth: float = 1
    flews: float = 0
    eyes: float = 1
    mouth: float = 0  # 1 is wide open
    tongue: float = 0  # 1 hangs over the chin
    ear: float = 1
    ear_width: float = 1
    ear_round: float = 0
    ear_fold: float = 0  # radians: 0 pricked, 2.6 hanging
    ear_crease: float = 0  # how far up the ear it folds
    ear_spread: float = 0  # radians outwards
    ear_turn: float = 0  # radians that the opening turns from the front to the side
    tail: float = 1
    tail_girth: float = 1
    curl: float = 0  # radians
    plume: float = 0
    coat: float = 0
    ruff: float = 0
    feathering: float = 0
    leg_fur: float = 0
    head_fur: float = 0
    beard: float = 0


def _bend(
    along: np.ndarray, lift: np.ndarray, angle: Callable[[np.ndarray], np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    """Bend a straight part towards +`lift`, keeping its length; `angle` is its heading at each length."""
    lengths = np.linspace(0, along.max(), 60)
    curve = np.r_[0, np.cumsum(np.exp(1j * angle(lengths[1:]))) * lengths[1]]
    bent = np.interp(along, lengths, curve) + np.minimum(along, 0) + 1j * lift * np.exp(1j * angle(along))
    return bent.real, bent.imag


class Deformer:
    """Call it with an `Anatomy` for that dog's vertices (V, 3), standing on z = 0."""

    def __init__(self, template: Template, weights: np.ndarray) -> None:
        self.side = np.sign(template.vertices[:, 1])
        self.points = points = face.left_side(template.vertices)
        x, _, z = points.T
        # Girth must change more gradually than a joint bends, or the neck and legs grow rolls.
        rigid = np.maximum(ramp(x + 0.6 * z, 0.68, 0.76), 0.6 * ramp(z, 0.15, 0.03))
        self.weights = diffuse(template, weights, 0.028 * (1 - rigid))
        self.head = weights[:, 19:25].sum(1)
        self.trunk = weights[:, :3].sum(1)
        self.tail = weights[:, 35:].sum(1)
        above_base = (points - face.EAR_BASE) @ face.EAR_AXES[2]
        self.ear = diffuse(template, template.regions == "ear", 0.003) * ramp(above_base, -0.016, 0.012)
        along, across, above = face.jaw_frame(points).T
        self.jaw = diffuse(template, template.regions == "jaw", 0.007) * ramp(along, -0.02, 0.03)
        self.jaw = np.where(along > 0.07, (above < 0) & (x > 0.39), self.jaw)
        self.tongue = (
            self.jaw * ramp(above, -0.014, -0.009) * ramp(across, 0.024, 0.014) * ramp(along, 0.05, 0.115)
        )

        normals = diffuse(
            template, vertex_normals(template.vertices, template.faces), 0.025 * (1 - rigid) + 0.007
        )
        normals[:, 1] *= self.side
        normals /= np.linalg.norm(normals, axis=1, keepdims=True)
        body = (1 - self.tail) * ramp(x, 0.41, 0.27) * (1 - self.ear)
        # Fur between the legs is pressed flat; otherwise the two sides would pass through each other.
        free = 1 - 0.65 * ramp(normals[:, 1], 0, -0.7)
        facial = ramp(face.eye_radius(points), 1.2, 3.2) * ramp(face.nose_radius(points), 1, 2)
        facial *= self.head * (1 - self.ear) * ramp(face.mouth_inside(points), 0.6, 0)
        under = ramp(normals[:, 2], 0.2, -0.8) * self.trunk
        behind = ramp(normals[:, 0], 0.1, -0.8) * ramp(z, 0.06, 0.26) * ramp(z, 0.52, 0.4)
        hanging = normals - (0, 0, 0.5)
        displacements = {
            "coat": (0.021 * body * free * (0.2 + 0.8 * ramp(z, 0.15, 0.38)), normals),
            "ruff": (0.028 * body * spot(points, (0.27, 0, 0.53), (0.12, 1, 0.15)), normals),
            "feathering": (0.027 * body * free * np.maximum(0.8 * under, 0.6 * behind), hanging),
            "leg_fur": (0.014 * free * ramp(z, 0.4, 0.25) * (1 - self.tail) * ramp(z, -0.02, 0.04), normals),
            "head_fur": (0.017 * facial * (1 - 0.7 * ramp(x, 0.39, 0.44)), normals),
            "beard": (
                0.012 * facial * ramp(x, 0.39, 0.46) * ramp(z, 0.695, 0.655) * (1 - 0.5 * self.jaw),
                hanging - (0.3, 0, 0),
            ),
        }
        self.fur = {
            name: diffuse(template, depth_m, 0.022 * (1 - rigid) + 0.004)[:, None] * direction
            for name, (depth_m, direction) in displacements.items()
        }

    def __call__(self, dog: Anatomy) -> np.ndarray:
        points = self.points + sum(getattr(dog, name) * shift for name, shift in self.fur.items())
        points = self._ears(points, dog)
        points = self._head(points, dog)
        points = self._tail(points, dog)
        belly = self.trunk * spot(self.points, (-0.16, 0, 0.34), (0.09, 1, 0.1))
        points[:, 2] -= 0.04 * dog.belly * belly
        points[:, 1] *= 1 + 0.13 * dog.belly * spot(self.points, (-0.15, 0, 0.42), (0.08, 1, 0.12))
        points[:, 1] *= self.side
        points = self._proportions(points, dog)
        return points - (0, 0, points[self.points[:, 2] < 0.02, 2].min())

    def _ears(self, points: np.ndarray, dog: Anatomy) -> np.ndarray:
        own = self.ear > 1e-3
        across, lift, along = ((self.points[own] - face.EAR_BASE) @ face.EAR_AXES.T).T
        dropped = min(dog.ear_fold / 2.2, 1) * (1 - dog.ear_crease)
        wider = (dog.ear_width - 1) * ramp(along, -0.03, 0.035) + 0.75 * dog.ear_round * ramp(
            along, 0.03, 0.1
        )
        lift = lift * (
            1 - 0.45 * dropped * ramp(along, -0.005, 0.025) + 0.7 * dog.head_fur + 0.3 * dog.feathering
        )
        start_m = dog.ear_crease * 0.1 * dog.ear - 0.012
        along, lift = _bend(along * dog.ear, lift, lambda s: dog.ear_fold * ramp(s, start_m, start_m + 0.056))
        shaped = np.c_[across * (1 + wider), lift, along]
        turn = Rotation.from_euler("z", dog.ear_turn).as_matrix()
        spread = Rotation.from_euler("x", -dog.ear_spread).as_matrix()
        # A thick coat carries the ear outwards with it.
        coat_m = 0.012 * dog.head_fur + 0.007 * dog.coat + 0.005 * dog.ruff
        base = face.EAR_BASE + np.array([0, coat_m, 0.5 * coat_m - 0.006 * dropped])
        shaped = shaped @ turn.T @ face.EAR_AXES @ spread.T + base
        points[own] += self.ear[own, None] * (shaped - points[own])
        return points

    def _head(self, points: np.ndarray, dog: Anatomy) -> np.ndarray:
        x, _, z = self.points.T
        points += dog.tongue * self.tongue[:, None] * (np.array([0.032, 0, -0.003]) @ face.JAW_AXES)
        points = self._open_jaw(points, -1)  # the muzzle is reshaped shut, so that the jaws stay a pair
        points += (dog.eyes - 1) * ramp(face.eye_radius(self.points), 3.2, 1)[:, None] * (points - face.EYE)
        lip = spot(self.points, (0.45, 0.035, 0.628), (0.05, 0.022, 0.02)) * (1 - self.jaw)
        points += dog.flews * lip[:, None] * (0, 0.005, -0.011)
        points[:, 2] += 0.017 * dog.dome * self.head * ramp(z, 0.69, 0.74) * ramp(x, 0.44, 0.4)
        points[:, 0] += 0.008 * dog.dome * self.head * ramp(z, 0.68, 0.73) * ramp(x, 0.33, 0.4)
        snout = ramp(x, 0.39, 0.45)
        points[:, 1] *= 1 + self.head * ((dog.skull - 1) * (1 - snout) + (dog.muzzle_girth - 1) * snout)
        points[:, 2] += 0.55 * (dog.muzzle_girth - 1) * snout * (points[:, 2] - 0.675)
        # Only the stretch between the stop and the nose changes length, so the nose keeps its size.
        reach = np.where(self.jaw > 0.5, face.JAW_HINGE[0] + face.jaw_frame(self.points)[:, 0], x)
        points[:, 0] += (
            0.095 * (dog.muzzle - 1) * np.interp(reach, (0.4, 0.425, 0.49, 0.52), (0, 0.1, 0.9, 1))
        )
        # In a flat face the nose rides up towards the eyes.
        points[:, 2] += 0.04 * max(0.8 - dog.muzzle, 0) * ramp(reach, 0.4, 0.5)
        return self._open_jaw(points, dog.mouth)

    def _open_jaw(self, points: np.ndarray, amount: float) -> np.ndarray:
        # Shut is a little past level, tucked in behind the upper lip.
        turns = np.outer(self.jaw, (0, 1.09 * amount * face.JAW_OPEN_RAD, 0))
        return Rotation.from_rotvec(turns).apply(points - face.JAW_HINGE) + face.JAW_HINGE

    def _tail(self, points: np.ndarray, dog: Anatomy) -> np.ndarray:
        base, tip = TEMPLATE_JOINTS[[35, 42]]
        length_m = np.linalg.norm(tip - base)
        axis = (tip - base) / length_m
        axes = np.array([axis, (0, 1, 0), (axis[2], 0, -axis[0])])
        along, across, lift = ((self.points - base) @ axes.T).T
        own = (self.tail > 0.02) & (along > 0)
        along, across, lift = along[own], across[own], lift[own]
        share = along / length_m
        bush = (
            dog.plume
            * min(dog.tail, 1)
            * np.sin(np.pi * np.clip(0.04 + 0.82 * share, 0, 1))
            * ramp(share, 0, 0.3)
        )
        girth = 1 + (dog.tail_girth - 1) * ramp(share, 0, 0.3)
        # Swelling the tail would swell the mesh's small bumps too, so they are taken off first.
        radius_m = np.hypot(across, lift)
        shaft = ramp(share, 0.08, 0.2) * ramp(share, 0.98, 0.9)
        even = 1 + shaft * (np.polyval(np.polyfit(share, radius_m, 2, w=shaft), share) / radius_m - 1)
        across, lift = across * even, lift * even
        # A plume hangs from the bone.
        lift = lift * (girth + 1.7 * bush) - 0.012 * bush
        along, lift = _bend(
            along * dog.tail,
            lift,
            lambda s: dog.curl * (0.8 * s / (length_m * dog.tail) + 0.2 * ramp(s, -0.01, 0.06)),
        )
        shaped = np.c_[along, across * (girth + 1.1 * bush), lift] @ axes + base
        points[own] += ramp(self.tail[own], 0.02, 0.8)[:, None] * (shaped - self.points[own])
        return points

    def _proportions(self, points: np.ndarray, dog: Anatomy) -> np.ndarray:
        """Stretch each bone with its flesh, the hind legs by just enough to reach the floor."""
        fore, hind = KEYPOINT_INDEX["left_hand"], KEYPOINT_INDEX["left_foot"]
        gaps = [np.diff(_stretch(dog, factor)[1][[fore, hind], 2])[0] for factor in (0, 1)]
        stretches, joints = _stretch(dog, dog.rump * gaps[0] / (gaps[0] - gaps[1]))
        shifts = joints - np.einsum("jab,jb->ja", stretches, TEMPLATE_JOINTS)
        blended = (self.weights @ stretches.reshape(-1, 9)).reshape(-1, 3, 3)
        points = np.einsum("vab,vb->va", blended, points) + self.weights @ shifts
        # Shear, so that all four paws stand level whatever the rump's height.
        x, _, z = self.points.T
        gap_m = points[(z < 0.02) & (x < 0), 2].min() - points[(z < 0.02) & (x > 0), 2].min()
        points[:, 2] -= gap_m * np.interp(x, (-0.31, 0.12), (1, 0))
        return points


def _stretch(dog: Anatomy, hind: float) -> tuple[np.ndarray, np.ndarray]:
    """Each bone's linear map (43, 3, 3) and the joints that result."""
    muscle = (dog.bone * dog.width) ** 0.45
    length_and_girth = {
        "shoulder": (dog.depth**0.8 * dog.legs**0.15, muscle),
        "arm": (dog.depth**0.6 * dog.legs**0.45, muscle),
        "forearm": (dog.legs, dog.bone),
        "wrist": (dog.legs**0.8, dog.bone),
        "leg": (hind * dog.legs**0.6, muscle),
        "lower_leg": (hind * dog.legs**0.85, dog.bone),
        "ankle": (hind * dog.legs**0.85, dog.bone),
        "neck": (dog.neck, dog.neck_girth),
        **dict.fromkeys(("head", "ear"), (dog.head, dog.head)),
        **dict.fromkeys(("hand", "foot"), (dog.paws * dog.bone**0.7,) * 2),
        "tail": (1, 1),
    }
    stretches, joints = np.empty((len(JOINTS), 3, 3)), TEMPLATE_JOINTS.copy()
    for joint, name in enumerate(JOINTS):
        kind = name.removeprefix("left_").removeprefix("right_")
        kind = kind[:4] if kind.startswith(("neck", "tail")) else kind
        if kind in length_and_girth and BONE_ENDS[joint] != joint:
            length, girth = length_and_girth[kind]
            bone = TEMPLATE_JOINTS[BONE_ENDS[joint]] - TEMPLATE_JOINTS[joint]
            stretches[joint] = girth * np.eye(3) + (length - girth) * np.outer(bone, bone) / (bone @ bone)
        else:
            stretches[joint] = np.diag((1, dog.width, dog.depth))
        if joint:
            parent = PARENTS[joint]
            joints[joint] = joints[parent] + stretches[parent] @ (
                TEMPLATE_JOINTS[joint] - TEMPLATE_JOINTS[parent]
            )
    return stretches, joints
