"""A random dog, posed, furred and standing on the floor."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from mmrgbtdog.body.ground import settle
from mmrgbtdog.body.kinematics import forward_kinematics, skin
from mmrgbtdog.body.model import load_body_model
from mmrgbtdog.body.motion.axes import about
from mmrgbtdog.body.pose_sampler import ASLEEP, SEEN_AS, UNSUPPORTED, PoseSample, PoseSampler
from mmrgbtdog.body.sampling import SampledDog, sample_dog
from mmrgbtdog.render.raster import transform
from mmrgbtdog.render.scene import DogKeypoints, Fur, Surface
from mmrgbtdog.render.visibility import keypoint_reach_m
from mmrgbtdog.schema import KEYPOINT_INDEX, PARENTS, PART_INDEX
from mmrgbtdog.synth.photos.draws import direction, dyed_colour
from mmrgbtdog.synth.photos.shapes import tube

_HEAD = KEYPOINT_INDEX["head"]
_NECK_SHARES = dict(enumerate((0.18, 0.16, 0.16, 0.2, 0.3), start=KEYPOINT_INDEX["neck_1"]))
_WRISTS = np.array([KEYPOINT_INDEX["left_wrist"], KEYPOINT_INDEX["right_wrist"]])
_MAX_YAW_RAD, _MAX_FOLD_RAD = 1.5, 2.0
_COLLAR_SPOKES = np.array([direction(turn)[:2] for turn in np.linspace(0, 2 * np.pi, 15)])


@dataclass(frozen=True)
class StagedDog:
    """In the world, centred on the origin and heading along +X until it is `moved`."""

    surfaces: list[Surface]  # the body, then the collar if it has one
    skeleton: DogKeypoints
    size_m: float  # the diagonal of its bounding box

    def moved(self, heading: float, position_m: np.ndarray) -> "StagedDog":
        turn, shift = about(2, heading).T.astype(np.float32), position_m.astype(np.float32)
        surfaces = [
            replace(
                old,
                vertices_m=old.vertices_m @ turn + shift,
                fur=old.fur and replace(old.fur, flow=old.fur.flow @ turn),
            )
            for old in self.surfaces
        ]
        return StagedDog(
            surfaces,
            replace(self.skeleton, keypoints_m=self.skeleton.keypoints_m @ turn + shift),
            self.size_m,
        )


class DogSampler:
    def __init__(self, poses: PoseSampler | None = None) -> None:
        self._model, self._poses = load_body_model(), poses or PoseSampler()
        model = self._model
        self._main_joints = model.skin_joints[
            np.arange(len(model.skin_joints)), model.skin_weights.argmax(axis=1)
        ]
        self._neck_vertices = np.unique(model.faces[model.face_parts == PART_INDEX["neck"]])
        self._wetness = np.zeros(len(model.vertex_fur), np.float32)
        for part, wetness in (("nose", 0.45), ("left_eye", 1), ("right_eye", 1)):
            self._wetness[model.faces[model.face_parts == PART_INDEX[part]]] = wetness
        self._wetness *= model.vertex_fur < 0.02

    def sample(
        self,
        rng: np.random.Generator,
        number: int,
        gaze: tuple[float, float] | None = None,
        posture: str | None = None,
    ) -> StagedDog:
        """Dog `number` of its scene. It turns its head towards `gaze`: azimuth and elevation in radians."""
        model, looks = self._model, sample_dog(self._model, rng)
        rest = model.rest_vertices(looks.shape) * np.float32(looks.scale)
        stance = self._poses.sample(rng, posture, head_turns=gaze is None)
        pose = stance.pose
        if gaze is not None and stance.posture not in ASLEEP:
            pose = _turn_head(stance, model.rest_joints(rest), *gaze, rng.normal(0, 0.1))
        if stance.posture in ("walk", "run"):
            pose = _fold_wrist(rng, pose, stance.root_rotation, model.rest_joints(rest))
        posed = model.pose(rest, pose, stance.root_rotation, np.zeros(3))

        if stance.posture in UNSUPPORTED:
            leap_m = rng.uniform(-0.1, 0.12) * looks.scale * (stance.posture in ("run", "jump"))
            tilt, shift = np.eye(3), np.array([0, 0, max(leap_m, 0) - posed.vertices[:, 2].min()])
        else:
            tilt, shift = settle(posed.vertices, self._main_joints)
        columns = tilt @ posed.vertices[::4].T
        low, high = columns.min(axis=1), columns.max(axis=1)
        shift[:2] = -(low + high)[:2] / 2
        vertices_m = transform(posed.vertices, np.column_stack([tilt, shift])).astype(np.float32)
        keypoints_m, rotations = posed.keypoints @ tilt.T + shift, tilt @ posed.rotations

        surfaces = [self.body(rng, looks, vertices_m, rotations, number)]
        if rng.random() < 0.45 - 4 * looks.fur_length_m:
            joint = KEYPOINT_INDEX["neck_2"] + (rng.random() < 0.6)
            collar = _collar(rng, vertices_m[self._neck_vertices], keypoints_m, joint, rotations[joint][:, 1])
            surfaces.append(
                replace(
                    collar, dog=number, face_parts=np.full(len(collar.faces), PART_INDEX["neck"], np.uint8)
                )
            )
        skeleton = DogKeypoints(
            keypoints_m, keypoint_reach_m(keypoints_m, vertices_m), SEEN_AS[stance.posture]
        )
        return StagedDog(surfaces, skeleton, float(np.linalg.norm(high - low)))

    def body(
        self,
        rng: np.random.Generator,
        looks: SampledDog,
        vertices_m: np.ndarray,
        rotations: np.ndarray,
        number: int,
    ) -> Surface:
        """The furred skin of dog `number`, posed as `vertices_m` by its joints' world `rotations`."""
        model = self._model
        origins = np.zeros((len(rotations), 3))
        flow = skin(model.vertex_flow, origins, origins, rotations, model.skin_joints, model.skin_weights)
        standoff = rng.uniform(0.1, 0.4) + 0.4 * looks.fur_curl
        length_m = model.vertex_fur * np.float32(looks.fur_length_m * looks.scale)
        contrast = rng.uniform(0.1, 0.2) + 1.5 * looks.fur_length_m
        return Surface(
            vertices_m,
            model.faces,
            looks.texels,
            model.face_texels,
            sheen=rng.uniform(0.06, 0.24),
            wetness=self._wetness,
            fur=Fur(length_m, flow, standoff, float(looks.fur_curl), contrast),
            dog=number,
            face_parts=model.face_parts,
        )


def _turn_head(
    stance: PoseSample, rest_joints: np.ndarray, azimuth: float, elevation: float, roll: float
) -> np.ndarray:
    """The pose with the head aimed, as far as a neck allows, and the turn shared along the neck."""
    _, rotations = forward_kinematics(rest_joints, stance.pose, stance.root_rotation)
    wanted = about(2, min(max(azimuth, -_MAX_YAW_RAD), _MAX_YAW_RAD)) @ about(1, -elevation) @ about(0, roll)
    turn = cv2.Rodrigues(wanted @ rotations[_HEAD].T)[0][:, 0]
    pose = stance.pose.copy()
    for joint, share in _NECK_SHARES.items():
        local_turn = cv2.Rodrigues(share * turn @ rotations[PARENTS[joint]])[0]
        pose[joint] = cv2.Rodrigues(local_turn @ cv2.Rodrigues(pose[joint])[0])[0][:, 0]
    return pose


def _fold_wrist(
    rng: np.random.Generator, pose: np.ndarray, root_rotation: np.ndarray, rest_joints: np.ndarray
) -> np.ndarray:
    """The pose with a lifted forepaw folded further back: many dogs fold it more than the captured one."""
    heights_m = forward_kinematics(rest_joints, pose, root_rotation)[0][_WRISTS + 1, 2]
    wrist, folded = _WRISTS[heights_m.argmax()], pose.copy()
    if np.ptp(heights_m) > 0.02 * rest_joints[0, 2] and rng.random() < 0.6:
        folded[wrist, 1] += rng.random() * max(_MAX_FOLD_RAD - pose[wrist, 1], 0)
    return folded


def _collar(
    rng: np.random.Generator, neck_m: np.ndarray, keypoints_m: np.ndarray, joint: int, left: np.ndarray
) -> Surface:
    """A band that hugs the neck's skin where it crosses `joint`."""
    axis = keypoints_m[joint + 1] - keypoints_m[joint - 1]
    axis /= np.linalg.norm(axis)
    offsets = neck_m - keypoints_m[joint]
    near = offsets[np.argsort(np.abs(offsets @ axis))[: len(offsets) // 4]]
    nape = axis[[1, 2, 0]] * left[[2, 0, 1]] - axis[[2, 0, 1]] * left[[1, 2, 0]]
    flat = near @ np.array([left, nape]).T
    middle = (flat.min(axis=0) + flat.max(axis=0)) / 2
    radii = ((flat - middle) @ _COLLAR_SPOKES.T).max(axis=0)
    ring = keypoints_m[joint] + (middle + 1.03 * radii[:, None] * _COLLAR_SPOKES) @ np.array([left, nape])
    cord = tube(ring, 0.08 * radii.mean(), dyed_colour(rng, 0.95), sides=6)
    widened = cord.vertices_m + np.outer(
        (cord.vertices_m - keypoints_m[joint]) @ axis, axis * rng.uniform(0.3, 1.8)
    )
    return replace(cord, vertices_m=widened.astype(np.float32), sheen=0.1)
