"""A dog that trots past a camera over a speckled floor: its video, its true joints, and perfect tracks."""

from dataclasses import dataclass

import cv2
import numpy as np
from toy_videos import encode

from mmrgbtdog import schema
from mmrgbtdog.body.model import load_body_model
from mmrgbtdog.body.motion.performance import FPS, Performance
from mmrgbtdog.body.retarget import leg_height_m, retarget
from mmrgbtdog.camera import Camera
from mmrgbtdog.io.video_masks import Patch, write_part_masks
from mmrgbtdog.io.video_tracks import tracks_files, write_info, write_keypoints, write_times
from mmrgbtdog.render.raster import rasterise

LENS = Camera.centred(320, 200, 55)
STRIDE_S, SPEED_LEGS_S = 0.6, 2.2
_FLOOR = cv2.resize(np.random.default_rng(0).integers(60, 200, (150, 150), np.uint8), (1200, 1200))
_FROM_FLOOR = np.array([[0.01, 0, -6], [0, 0.01, -6], [0, 0, 0], [0, 0, 1]])


def trot(frames, duty_factors):
    time_s, duty = np.arange(frames) / FPS, np.array(duty_factors)
    phases = (time_s[:, None] / STRIDE_S + (0, 0.5, 0.5, 0)) % 1
    swing = np.clip((phases - duty) / (1 - duty), 0, 1)
    ahead = STRIDE_S * SPEED_LEGS_S * (duty / 2 - phases + (1 - np.cos(np.pi * swing)) / 2)

    def held(*values):
        return np.tile(np.array(values, float), (frames, *[1] * np.ndim(values)))

    return Performance(
        position=np.outer(time_s - time_s.mean(), (SPEED_LEGS_S, 0)),
        heading=np.zeros(frames),
        heights=held(0.94, 0.94),
        segments=held(*[((1, 0, 0), (0, 1, 0))] * 5),
        tail=held((-1, 0, 0.2), (-1, 0, 0.4)),
        paws=np.dstack([ahead, 0 * ahead, 0.14 * np.sin(np.pi * swing)]),
        pasterns=np.dstack([ahead - 0.8 * np.sin(np.pi * swing) + 0.2, 0 * ahead, 0 * ahead - 1]),
        hinges=held(*[(0, 1, 0)] * 4),
        planted=1.0 * (swing == 0),
    )


@dataclass
class FilmedTrot:
    pictures: np.ndarray
    keypoints: np.ndarray  # (T, 48, 2)
    masks: np.ndarray
    joints_m: np.ndarray
    planted: np.ndarray

    @classmethod
    def filmed(cls, camera="fixed", frames=36, duty_factors=(0.55,) * 4):
        """`camera` is `fixed`, `panning`, `following`, or `treadmill`, where the room follows too."""
        model, performance = load_body_model(), trot(frames, duty_factors)
        rest = model.rest_vertices()
        played, rows = retarget(performance, model.rest_joints(rest)), []
        for frame, x in enumerate(performance.position[:, 0] * leg_height_m(model.rest_joints(rest))):
            dog = model.pose(
                rest, played.pose[frame], played.root_rotation[frame], played.translation_m[frame]
            )
            aim, stand = {"fixed": (0, 0), "panning": (x, 0)}.get(camera, (x, x))
            view = LENS.looking_at((aim, 0, 0.2), (stand, 2.6, 1.1))
            room = LENS.looking_at((0, 0, 0.2), (0, 2.6, 1.1)) if camera == "treadmill" else view
            rgb = np.dstack([cv2.warpPerspective(_FLOOR, room.projection @ _FROM_FLOOR, (320, 200))] * 3)
            mask = rasterise(dog.vertices, model.faces, view).face >= 0
            rgb[mask] = (170, 90, 30)
            rows.append((rgb, view.project(dog.keypoints), mask, dog.keypoints[:43]))
        return cls(*map(np.array, zip(*rows, strict=True)), performance.planted > 0.5)

    def mirrored(self):
        keypoints = self.keypoints[:, schema.KEYPOINT_MIRROR] * (-1, 1) + (LENS.width - 1, 0)
        joints_m = self.joints_m[:, schema.JOINT_MIRROR] * (1, -1, 1)
        pictures, masks = self.pictures[:, :, ::-1], self.masks[:, :, ::-1]
        return FilmedTrot(pictures, keypoints, masks, joints_m, self.planted[:, [1, 0, 3, 2]])

    def write_video(self, path):
        return encode(path, self.pictures)

    def write_tracks(self, csv_path, time_s=None, first=0, dogs=None):
        """Of the frames from `first` on. `dogs` are keypoints to write in place of the walk's own."""
        time_s = np.arange(len(self.masks)) / FPS if time_s is None else time_s
        files, rows = tracks_files(csv_path), slice(first, first + len(time_s))
        points = np.stack(dogs or [self.keypoints], 1)[rows]
        write_times(files.times, time_s)
        values = np.concatenate([points, 0.9 + 0 * points[..., :1]], 3)
        write_keypoints(csv_path, schema.KEYPOINTS, points.shape[1], [values])
        patches = ((row, 0, Patch.of(mask.astype(np.uint8))) for row, mask in enumerate(self.masks[rows]))
        write_part_masks(files.parts, len(time_s), LENS.width, LENS.height, patches)
        write_info(
            files.info, {"video": "", "width": LENS.width, "height": LENS.height, "frames": len(time_s)}
        )
        return csv_path
