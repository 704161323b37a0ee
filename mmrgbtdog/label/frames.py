"""`mmrgbtdog frames`: the frames of videos that are most worth labelling, with the keypoints filled in."""

import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from mmrgbtdog import schema
from mmrgbtdog.errors import InputError
from mmrgbtdog.io.folders import Paths, as_paths
from mmrgbtdog.io.prefilled.deeplabcut import FRAMES_FOLDER
from mmrgbtdog.io.prefilled.frame import PrefilledFrame, write_frame
from mmrgbtdog.io.video import Video
from mmrgbtdog.io.video_samples import frames_at, length_s
from mmrgbtdog.jobs.job import Job
from mmrgbtdog.label import project
from mmrgbtdog.label.selection import descriptor, doubt, select
from mmrgbtdog.predict.inputs import name_files
from mmrgbtdog.predict.predictor import Predictor

MAX_COUNT = 1000
_LEAST_CANDIDATES, _CANDIDATES_PER_PICK = 300, 10
_PER_VIDEO = 3  # candidates, however short it is
_IN_VIEW, _BETWEEN_VIDEOS_S = 0.5, 1e7
_DEFAULT_SET = "stanfordextra"  # Most of the 43 joints lie inside the body, where nobody can correct them.


class PickedFrames(NamedTuple):
    frames: list[Path]
    tool_files: Path  # the folder of this round's files for CVAT and Label Studio
    skipped: list[str]  # a line for each video that was left out, in whole or in part


def pick_frames(
    videos: Paths,
    out: str | Path,
    count: int = 20,
    *,
    model: str | Path | Predictor = "fast",
    keypoints: str | None = None,
    device: str | None = None,
    add: bool = False,
    overwrite: bool = False,
) -> PickedFrames:
    """`mmrgbtdog frames`: pick frames to label, and write them for DeepLabCut, CVAT and Label Studio.

    Args:
        videos: One or more videos or folders.
        out: The folder to write, which is a DeepLabCut project.
        count: How many, from all the videos together. There are fewer if too few different ones show a dog.
        model: What fills in the keypoints: "fast", "accurate", a fine-tuned model, or a `Predictor`.
        keypoints: A set's name. By default a fine-tuned model's own, the earlier frames', or "stanfordextra".
        device: "cpu", "cuda" or "cuda:N". By default, CUDA when it is there.
        add: Add a round of frames that are unlike those in `out`, which stay as they are.
        overwrite: Replace the frames in `out`. It is refused once you have corrected any.

    Returns:
        The new `frames`, the folder of their `tool_files`, and a line for each video that was `skipped`.

    Example:
        `mmrgbtdog.pick_frames("clips", "to-label", count=20)`
    """
    inputs, out = as_paths(videos), Path(out)
    if not 1 <= count <= MAX_COUNT:
        raise InputError(f"`count` is {count}. Give 1 to {MAX_COUNT}.")
    paths = _videos(inputs, out)
    number = project.next_round(out, add, overwrite)
    predictor = model if isinstance(model, Predictor) else Predictor(model, device)
    earlier = project.earlier_frames(out) if add else []
    keypoint_set = _keypoint_set(predictor, keypoints, earlier, out)
    settings = {"weights": predictor.fingerprint, "keypoints": keypoint_set.title, "count": count}
    replaced = () if add else project.PATTERNS
    with Job(
        out, "frames", patterns=replaced, settings=settings, inputs=inputs, overwrite=add or overwrite
    ) as job:
        if overwrite:
            project.refuse_if_corrected(job)
        candidates, skipped = _survey(job, paths, count, predictor, keypoint_set)
        if not (chosen := _chosen(candidates, count, earlier)):
            raise InputError(_why_none(inputs, bool(candidates), skipped))
        used = {path.name for path in out.glob(f"{FRAMES_FOLDER}/*")} if add else set()
        frames = _extract(job.folder, chosen, _folders(paths, used, number), keypoint_set.names)
        project.write_round(job, number, frames, earlier, keypoint_set)
        job.finish()
    return PickedFrames([out / frame.name for frame in frames], out / project.round_folder(number), skipped)


def _videos(inputs: Sequence[Path], out: Path) -> list[Path]:
    """A file that is named is tried as a video, whatever its ending."""
    others, videos = name_files(inputs, out)
    named = {path.resolve() for path in inputs}
    paths = [*videos.values(), *(path for path in others.values() if path.resolve() in named)]
    if not paths:
        raise InputError(
            f"{inputs[0]}: it holds photos, but no video. Give videos, or label the photos as they are."
        )
    return paths


def _keypoint_set(
    predictor: Predictor, name: str | None, earlier: Sequence[PrefilledFrame], out: Path
) -> schema.KeypointSet:
    """A project keeps to one published set, since two of them call one keypoint by different names."""
    network, names = predictor.network, {frame.names for frame in earlier}
    if name is None and network.keypoint_set.own:
        return network.output_set()
    begun = next((title for title, each in schema.KEYPOINT_SETS.items() if each.names in names), None)
    if name and begun and name != begun:
        raise InputError(
            f"{out} has frames with {begun}'s keypoints, not {name}'s. "
            "Leave out `keypoints`, or choose another `out`."
        )
    return network.output_set(name or begun or _DEFAULT_SET)


def _chosen(candidates: Sequence[dict], count: int, earlier: Sequence[PrefilledFrame]) -> list[dict]:
    descriptors, doubts, times_s, videos = (
        np.array([each[key] for each in candidates]) for key in ("descriptor", "doubt", "time_s", "video")
    )
    times_s = times_s + _BETWEEN_VIDEOS_S * np.unique(videos, return_inverse=True)[1]
    taken = [frame.descriptor for frame in earlier if frame.descriptor.shape == descriptors.shape[1:]]
    return [candidates[row] for row in sorted(select(descriptors, doubts, times_s, count, taken))]


def _why_none(inputs: Sequence[Path], any_dog: bool, skipped: Sequence[str]) -> str:
    if any_dog:
        return f"{inputs[0]}: every frame with a dog is like one that was picked before. Give other videos."
    return skipped[0] if skipped else f"{inputs[0]}: no dog was found. Give a video that shows one clearly."


def _survey(
    job: Job, paths: Sequence[Path], count: int, predictor: Predictor, keypoint_set: schema.KeypointSet
) -> tuple[list[dict], list[str]]:
    """The frames with a dog among some that are spread evenly over the footage, and the videos lost."""
    videos, skipped, candidates = {}, [], []
    for path in paths:
        try:
            video = Video(path)
            videos[video] = length_s(video)
        except InputError as error:
            skipped.append(str(error))
    per_s = max(_LEAST_CANDIDATES, _CANDIDATES_PER_PICK * count) / max(sum(videos.values()), 1e-3)
    shares = {video: max(round(per_s * seconds), _PER_VIDEO) for video, seconds in videos.items()}
    with tqdm(total=sum(shares.values()), unit="frame", disable=None) as progress:
        for video, share in shares.items():
            step, done = job.step(str(video.path), video.path, share), progress.n + share
            try:
                if not step.done:
                    found = []
                    for index, time_s, rgb in frames_at(video, np.arange(share) * videos[video] / share):
                        if candidate := _candidate(rgb, predictor, keypoint_set):
                            found.append(
                                candidate | {"video": str(video.path), "index": index, "time_s": time_s}
                            )
                        progress.update()
                    step.finish({"candidates": found, "damage": video.damage})
                value = step.value
                candidates += value["candidates"]
                skipped += [f"part of {value['damage']}"] if value["damage"] else []
            except InputError as error:
                skipped.append(str(error))
            progress.update(done - progress.n)
    return candidates, skipped


def _candidate(rgb: np.ndarray, predictor: Predictor, keypoint_set: schema.KeypointSet) -> dict | None:
    if not (dogs := predictor(rgb)):
        return None
    rows, last = keypoint_set.indices, np.subtract(rgb.shape[1::-1], 1)
    doubts = [doubt(dog, rows) for dog in dogs]
    points = np.array([dog.keypoints[rows] for dog in dogs])
    seen = np.array(
        [(dog.confident | (False if dog.in_view is None else dog.in_view >= _IN_VIEW)) for dog in dogs]
    )
    return {
        "doubt": max(doubts),
        "descriptor": descriptor(dogs[int(np.argmax(doubts))], rgb).round(5).tolist(),
        "boxes_xyxy": np.array([dog.box_xyxy for dog in dogs], float)
        .clip(0, np.tile(last + 1, 2))
        .round(2)
        .tolist(),
        "keypoints": np.nan_to_num(points).clip(0, last).round(2).tolist(),
        "shown": (seen[:, rows] & ((points >= 0) & (points <= last)).all(-1)).tolist(),
    }


def _folders(paths: Sequence[Path], used: Collection[str], number: int) -> dict[Path, str]:
    """A new folder's name for each video: its stem, in characters that an address or a table can hold."""
    taken, folders = {name.casefold() for name in used}, {}
    for path in paths:
        stem = re.sub(r"[^\w.-]+", "_", path.stem).strip(".-") or "video"
        name = stem = f"{stem}-{project.round_folder(number)}" if number > 1 else stem
        copy = 1
        while name.casefold() in taken:
            name = f"{stem}-{(copy := copy + 1)}"
        taken.add(name.casefold())
        folders[path] = name
    return folders


def _extract(
    root: Path, chosen: Sequence[dict], folders: Mapping[Path, str], names: tuple[str, ...]
) -> list[PrefilledFrame]:
    frames = []
    for path, folder in folders.items():
        if not (own := [candidate for candidate in chosen if candidate["video"] == str(path)]):
            continue
        times_s, digits = (
            np.array([candidate["time_s"] for candidate in own]),
            max(len(str(own[-1]["index"])), 4),
        )
        for candidate, (_, time_s, rgb) in zip(own, frames_at(Video(path), times_s), strict=False):
            name = f"{FRAMES_FOLDER}/{folder}/img{candidate['index']:0{digits}}.png"
            arrays = (np.array(candidate[key]) for key in ("boxes_xyxy", "keypoints", "shown", "descriptor"))
            frames.append(PrefilledFrame(name, path.name, time_s, rgb.shape[1::-1], names, *arrays))
            write_frame(root / name, rgb, frames[-1])
    return frames
