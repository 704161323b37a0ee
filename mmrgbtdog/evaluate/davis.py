"""Masks and BADJA keypoints on DAVIS's dog clips."""

import json
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from mmrgbtdog import schema
from mmrgbtdog.errors import InputError
from mmrgbtdog.io.images import find_photos, read_photo
from mmrgbtdog.io.video_masks import PartMasks
from mmrgbtdog.io.video_tracks import read_tracks, tracks_files
from mmrgbtdog.io.video_writer import write_video
from mmrgbtdog.metrics.bootstrap import with_interval
from mmrgbtdog.metrics.masks import mask_iou
from mmrgbtdog.metrics.pck import keypoint_hits, pck_by_dog
from mmrgbtdog.predict.predictor import Predictor
from mmrgbtdog.predict.videos import track_video

CLIPS, FPS, RUN = ("dog", "libby"), 24, 10
BADJA_SIZE = (1920, 1080)
# By SMAL joint number. BADJA's notes disagree on which ear is which, so the ears are left out.
BADJA_JOINTS = {
    **{8: "right_forearm", 9: "right_wrist", 10: "right_hand"},
    **{12: "left_forearm", 13: "left_wrist", 14: "left_hand"},
    **{18: "right_lower_leg", 19: "right_ankle", 20: "right_foot"},
    **{22: "left_lower_leg", 23: "left_ankle", 24: "left_foot"},
    **{15: "neck_1", 25: "tail_base", 28: "tail_4", 31: "tail_end", 32: "chin", 33: "nose"},
}


def true_masks(root: Path, clip: str) -> list[np.ndarray]:
    paths = find_photos(root / "DAVIS/Annotations/480p" / clip)
    return [np.asarray(Image.open(path).convert("L")) > 0 for path in paths]


def mask_runs(csv_path: Path, truth: list[np.ndarray]) -> np.ndarray:
    """For each run of frames, the sum of their IoUs and their count. Every dog found counts."""
    with PartMasks(tracks_files(csv_path).parts) as masks:
        found = (masks.frame(index) > 0 for index in range(len(truth)))
        ious = 100 * np.array([mask_iou(*pair) for pair in zip(found, truth, strict=True)])
    runs = np.arange(len(ious)) // RUN
    return np.c_[np.bincount(runs, np.nan_to_num(ious)), np.bincount(runs, np.isfinite(ious))]


def badja_pck(csv_path: Path, labels: Path, truth: list[np.ndarray], threshold: float) -> np.ndarray:
    tracks, hits = read_tracks(csv_path), []
    dog = np.nansum(tracks.scores, (0, 2)).argmax()
    slots, ours = list(BADJA_JOINTS), [schema.KEYPOINT_INDEX[name] for name in BADJA_JOINTS.values()]
    for entry in json.loads(labels.read_text()):
        frame = int(Path(entry["image_path"]).stem)
        true = (np.array(entry["joints"])[slots, ::-1] + 0.5) * (
            tracks.width,
            tracks.height,
        ) / BADJA_SIZE - 0.5
        true[~np.array(entry["visibility"])[slots]] = np.nan
        hits.append(keypoint_hits(tracks.keypoints[frame, dog, ours], true, truth[frame].sum(), threshold))
    return pck_by_dog(np.array(hits))


def score_davis(root: Path, model: str) -> None:
    if not (root / "DAVIS").is_dir():
        raise InputError(f"{root}: it holds no folder DAVIS. Give the folder of the DAVIS and BADJA dogs.")
    predictor, runs = Predictor(model), {}
    with tempfile.TemporaryDirectory() as folder:
        for clip in CLIPS:
            video, csv_path = Path(folder, f"{clip}.mp4"), Path(folder, f"{clip}.csv")
            photos = find_photos(root / "DAVIS/JPEGImages/480p" / clip)
            write_video(video, ((n / FPS, read_photo(path)) for n, path in enumerate(photos)), {"crf": "10"})
            track_video(video, csv_path, predictor, "rgbt", overlay=False)
            runs[clip] = mask_runs(csv_path, true_masks(root, clip))
        for name, sums in (runs | {"both": np.concatenate(list(runs.values()))}).items():
            iou = with_interval(sums, lambda some: np.divide(*some.sum(0)))
            print(f"mask IoU, {name}: {iou}, {sums[:, 1].sum():.0f} frames")
        labels, truth = root / "joint_annotations/dog.json", true_masks(root, "dog")
        for threshold in (0.15, 0.2):
            pck = badja_pck(Path(folder, "dog.csv"), labels, truth, threshold)
            print(f"BADJA PCK at {threshold}: {with_interval(pck)}, {len(pck)} frames")
