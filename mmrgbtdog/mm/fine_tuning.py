"""`mmrgbtdog train`: from a user's labels to a model, with its score on frames that it had not seen."""

import json
import shutil
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from mmrgbtdog.errors import InputError
from mmrgbtdog.evaluate.fine_tuning import before_and_after, find_labelled, score_table
from mmrgbtdog.io.folders import Paths, as_paths
from mmrgbtdog.io.labels.naming import describe, own_set
from mmrgbtdog.jobs.job import Job
from mmrgbtdog.mm.fine_tuning_runs import own_config, run_quietly
from mmrgbtdog.predict.network import DogNetwork
from mmrgbtdog.predict.predictor import Predictor
from mmrgbtdog.train.own_labels.held_out import hold_out
from mmrgbtdog.train.own_labels.meanings import with_meanings
from mmrgbtdog.train.own_labels.reading import OwnLabels, read_own_labels
from mmrgbtdog.train.own_labels.writing import write_own_labels
from mmrgbtdog.zoo import TRAINED_STEM
from mmrgbtdog.zoo.publish import publish

FORMAT_VERSION = 1
_STARTS = ("fast", "accurate")
_LABELS, _SCORES, _CONFIG = "labels.json", "scores.json", "config.py"
_RESULTS = (f"{TRAINED_STEM}.pth", f"{TRAINED_STEM}.onnx", _LABELS, _SCORES, _CONFIG)
_STEPS_PER_DOG, _USUAL_STEPS, _MAX_STEPS = 10, (300, 2000), 1_000_000


def train_model(
    labels: Paths,
    out: str | Path,
    *,
    photos: str | Path | None = None,
    model: str = "fast",
    meanings: Mapping[str, str] | None = None,
    steps: int | None = None,
    overwrite: bool = False,
    tell: Callable[[str], None] = print,
) -> dict[str, Any]:
    """`mmrgbtdog train`: fine-tune a shipped model on your own keypoints, under your own names.

    It trains once without some frames, for the score, and then on all of them.

    Args:
        labels: One or more projects or exports that `read_labels` takes.
        out: The folder to write. `Predictor(out)` runs the model in it.
        photos: The photos' folder, if they are not where the format keeps them.
        model: What to start from: "fast" or "accurate".
        meanings: What names stand for, where neither they nor their places tell: `{"ohr_links": "left_ear"}`.
        steps: Batches in each training. By default 10 for each labelled dog, from 300 to 2,000.
        overwrite: Replace an earlier model in `out`, once the new one is complete.
        tell: Gets each message: how the labels were read, and the scores.

    Returns:
        What `scores.json` holds.

    Example:
        `mmrgbtdog.train_model("to-label", "my-model")["scores"]["shared"]["error_px"]`
    """
    paths, out = as_paths(labels), Path(out)
    if model not in _STARTS:
        raise InputError(
            f"`model` is {str(model)!r}. Start from fast or accurate, and give all your labels so far."
        )
    if steps is not None and not 1 <= steps <= _MAX_STEPS:
        raise InputError(f"`steps` is {steps}. Give 1 to {_MAX_STEPS:,}.")
    own, stock = read_own_labels(paths, Path(photos) if photos else None), Predictor(model)
    dogs, split = own.dogs, hold_out(own)
    settings = {"weights": stock.fingerprint, "steps": steps, "meanings": dict(meanings or {})}
    steps = steps or int(np.clip(_STEPS_PER_DOG * len(dogs), *_USUAL_STEPS))

    with Job(out, "train", results=_RESULTS, settings=settings, inputs=paths, overwrite=overwrite) as job:
        finding = job.step("find", own.names, [(str(d.photo.resolve()), d.photo, d.keypoints) for d in dogs])
        if not finding.done:
            finding.finish(find_labelled(stock, dogs))
        found, boxes, predicted = (
            np.array(finding.value[key]) for key in ("found", "boxes_xyxy", "keypoints")
        )
        sizes_px, rows = (boxes[:, 2:] - boxes[:, :2]).max(1), split.train
        keypoints = with_meanings(
            own.names, meanings or {}, own.keypoints[rows], predicted[rows], sizes_px[rows]
        )
        tell(describe(own_set(keypoints), "`meanings`"))
        tell(_about_labels(own, int(found.sum())))

        def trained(chosen: Iterable[int], folder: Path, title: str) -> list[Path]:
            """The checkpoint and its ONNX twin."""
            write_own_labels(folder / _LABELS, own, boxes, chosen)
            checkpoint = run_quietly(own_config(model, keypoints, folder / _LABELS, steps), folder, title)
            return publish(checkpoint, folder / f"{TRAINED_STEM}.pth")

        scores = {}
        if rows := split.held_out:
            if not (scoring := job.step("score", finding.key, split)).done:
                tell(f"Training on {len(split.train)} dogs, to score {len(rows)} others.")
                tuned = DogNetwork(trained(split.train, scoring.scratch, "Training to score")[-1])
                scoring.finish(
                    before_and_after(tuned, [dogs[row] for row in rows], boxes[rows], predicted[rows])
                )
            scores = scoring.value
            tell(f"On {len(rows)} held-out dogs, with 95% intervals:\n{score_table(scores)}")
            if unmoved := int(own.unmoved[rows].sum()):
                tell(f"{unmoved} of their points are still a model's own, which favours 'before'.")
        else:
            tell("There is no score: it needs about ten corrected frames that are unlike each other.")

        tell(f"Training on all {len(dogs)} dogs.")
        final = job.step("train", finding.key, keypoints)
        job.folder.mkdir(parents=True, exist_ok=True)
        for file in trained(range(len(dogs)), final.scratch, "Training on all"):
            shutil.copyfile(file, job.folder / f"{TRAINED_STEM}{file.suffix}")
        shutil.copyfile(final.scratch / _LABELS, job.folder / _LABELS)
        config = own_config(model, keypoints, out.resolve() / _LABELS, steps)
        (job.folder / _CONFIG).write_text(config.pretty_text, "utf-8")
        summary = {"mmrgbtdog_format": FORMAT_VERSION, "model": model, "keypoints": keypoints, "steps": steps}
        summary |= {"dogs": len(dogs), "found": int(found.sum()), "unmoved_points": int(own.unmoved.sum())}
        summary |= {"held_out": [str(dogs[row].photo) for row in split.held_out], "scores": scores}
        (job.folder / _SCORES).write_text(json.dumps(summary, indent=1) + "\n")
        job.finish()
    return summary


def _about_labels(own: OwnLabels, found: int) -> str:
    frames, points = len(own.records), int(np.isfinite(own.keypoints[..., 0]).sum())
    lines = [f"Read {points} points of {len(own.dogs)} dogs in {frames} frames."]
    if own.unmoved.any():
        lines.append(
            f"{own.unmoved.sum()} points are where a model put them, and "
            f"{frames - len(own.corrected_photos)} frames have no other. They are learnt as right."
        )
    if missed := len(own.dogs) - found:
        lines.append(
            f"The detector misses {missed} of these dogs, and training does not change what it finds."
        )
    return "\n".join(lines)
