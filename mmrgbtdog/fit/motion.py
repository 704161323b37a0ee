"""One dog's fitted motion, its file, and the call that fits a video without writing anything."""

from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from mmrgbtdog.body.model import SHIPPED_MODEL, BodyModel, PosedDog
from mmrgbtdog.camera import Camera
from mmrgbtdog.errors import InputError
from mmrgbtdog.io.arrays import check_shapes, read_arrays, write_arrays
from mmrgbtdog.io.formats import check_format
from mmrgbtdog.io.video_tracks import individual_name
from mmrgbtdog.predict.predictor import Predictor

FORMAT_VERSION = 1
SUFFIX = ".motion.npz"
_SHAPES = {
    **dict.fromkeys(("frames", "time_s", "spans"), "T"),
    **dict.fromkeys(("joints_m", "pose"), "T 43 3"),
    **{"contacts": "T 4", "keypoints": "T 48 2", "keypoint_scores": "T 48"},
    **{"camera_rotations": "T 3 3", "camera_positions_m": "T 3", "shape": "S", "rest_vertices": "V 3"},
    **dict.fromkeys(
        ("column", "focal_px", "width", "height", "slow_motion", "true_scale", "sides_clear"), ""
    ),
}


@dataclass(frozen=True, eq=False, repr=False)
class Motion:
    """One dog in T frames of a video. The floor is z = 0, with +Z up. NaN means that the dog is absent.

    Legs come in the order front left, front right, rear left, rear right. Unless `true_scale` is set, lengths
    are those of a dog of the model's size, about 57 cm at the withers: a video gives no scale.

    Example:
        `mmrgbtdog.fit_motion("walk.mp4")[0].joints_m` is (frames, 43, 3).
    """

    column: int  # its place among the dogs of the video's tracks, from 0
    frames: np.ndarray  # (T,) their numbers in the video
    time_s: np.ndarray  # (T,) in real life: the video's times divided by `slow_motion`
    spans: np.ndarray  # (T,) numbers the runs of frames with no cut or long absence; -1 where it is absent
    joints_m: np.ndarray  # (T, 43, 3)
    pose: np.ndarray  # (T, 43, 3) with the root's rotation in the world in row 0
    contacts: np.ndarray  # (T, 4) the chance that each paw is planted
    keypoints: np.ndarray  # (T, 48, 2) as tracked, in pixels
    keypoint_scores: np.ndarray  # (T, 48)
    camera_rotations: np.ndarray  # (T, 3, 3) from the world to the camera
    camera_positions_m: np.ndarray  # (T, 3)
    focal_px: float
    width: int
    height: int
    shape: np.ndarray  # (S,) in the shape space of the model that was fitted
    rest_vertices: np.ndarray  # (V, 3) that shape, at the size of `joints_m`
    slow_motion: float = 1.0
    true_scale: bool = False
    sides_clear: bool = True  # if not, a left and a right leg may have each other's names throughout

    def __repr__(self) -> str:
        return f"Motion({self.name}, in {self.present.sum()} of {len(self.frames)} frames)"

    @property
    def name(self) -> str:
        """As in the video's tracks: `dog1`, `dog2`."""
        return individual_name(self.column)

    @property
    def present(self) -> np.ndarray:
        """(T,) whether the dog was fitted in each frame."""
        return self.spans >= 0

    @cached_property
    def projected_joints(self) -> np.ndarray:
        """(T, 43, 2) the fitted joints in the video's pixels."""
        seen = (self.joints_m - self.camera_positions_m[:, None]) @ self.camera_rotations.swapaxes(1, 2)
        return self._lens.project(seen)

    @property
    def _lens(self) -> Camera:
        middle = (self.width - 1) / 2, (self.height - 1) / 2
        return Camera(self.width, self.height, self.focal_px, self.focal_px, *middle)

    def camera(self, row: int) -> Camera:
        """The camera of one of the T frames."""
        lens, rotation = self._lens, self.camera_rotations[row].astype(float)
        translation_m = -rotation @ self.camera_positions_m[row]
        return Camera(lens.width, lens.height, lens.fx, lens.fy, lens.cx, lens.cy, rotation, translation_m)

    def posed(self, row: int, model: BodyModel) -> PosedDog:
        """The mesh in one of the T frames."""
        translation_m = self.joints_m[row, 0] - model.rest_joints(self.rest_vertices)[0]
        return model.pose(self.rest_vertices, self.pose[row], translation=translation_m)


def write_motion(path: Path, motion: Motion) -> None:
    arrays = {field.name: getattr(motion, field.name) for field in fields(motion)}
    write_arrays(path, format_version=FORMAT_VERSION, **arrays)


def read_motion(path: str | Path) -> Motion:
    """Read one dog's motion.

    Args:
        path: A `.motion.npz` that `fit_videos` wrote.

    Returns:
        The `Motion`.

    Example:
        `mmrgbtdog.read_motion("fits/walk.dog1.motion.npz").joints_m` is (frames, 43, 3).
    """
    arrays = read_arrays(Path(path), "a motion")
    check_format(path, "a motion", arrays.get("format_version"), FORMAT_VERSION)
    if not {field.name for field in fields(Motion)} <= arrays.keys():
        raise InputError(f"{path}: not a motion. Give a {SUFFIX} that mmrgbtdog fit wrote for a video.")
    check_shapes(path, arrays, _SHAPES)
    values = (arrays[field.name] for field in fields(Motion))
    return Motion(*(value if value.ndim else value.item() for value in values))  # type: ignore[arg-type]


def fit_motion(
    video: str | Path,
    *,
    start_s: float = 0,
    end_s: float | None = None,
    slow_motion: float = 1,
    known_length: str | None = None,
    model: str | Path | Predictor = "fast",
    max_dogs: int | None = None,
    body_model: str | Path = SHIPPED_MODEL,
    device: str | None = None,
) -> list[Motion]:
    """Track a video and fit the 3D dog to it, with no files.

    Args:
        video: The video.
        start_s, end_s, slow_motion, known_length, model, max_dogs, body_model, device: As for `fit_videos`.

    Returns:
        Each dog's `Motion`, the most seen first. It is empty if there is no dog.

    Example:
        `mmrgbtdog.fit_motion("walk.mp4", start_s=2, known_length="57cm")[0].joints_m`
    """
    # Reading a motion need not wait for torch to load.
    from mmrgbtdog.fit.clip.steps import VideoFitting
    from mmrgbtdog.jobs.job import Job

    fitting = VideoFitting.of(start_s, end_s, slow_motion, known_length, model, max_dogs, body_model, device)
    excerpt = fitting.open(Path(video))
    with TemporaryDirectory() as folder, Job(Path(folder), "motion") as job:
        tracks = fitting.track(job, excerpt, "clip.csv")
        return fitting.fit(excerpt, tracks, job.step("motion"))
