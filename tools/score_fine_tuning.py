"""Fine-tune with a config, then set the result beside the stock model on labels that it has not seen.

Both read the finder's box, so no label shapes a crop. A dog that is not found counts against both.
"""

import argparse
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

from mmrgbtdog import schema
from mmrgbtdog.bootstrap import mean_interval
from mmrgbtdog.cli.tool import run_tool
from mmrgbtdog.errors import InputError
from mmrgbtdog.io.images import read_photo
from mmrgbtdog.io.labels.any_format import read_labels
from mmrgbtdog.predict.boxes import box_overlaps
from mmrgbtdog.predict.network import DogNetwork
from mmrgbtdog.predict.predictor import Predictor
from mmrgbtdog.scores import PCK_THRESHOLD, dog_area, keypoint_hits, pck_by_dog


def train(config: Path) -> Path:
    work_dir, start = Path("work_dirs", config.stem), time.perf_counter()
    command = [sys.executable, Path(__file__).with_name("train.py"), config, "--work-dir", work_dir]
    if subprocess.run(command, stdout=sys.stderr).returncode:
        raise InputError(f"{config}: training failed. See its message above.")
    print(f"Fine-tuning took {time.perf_counter() - start:.0f} s.")
    return Path((work_dir / "last_checkpoint").read_text().strip())


def with_interval(values: np.ndarray) -> str:
    return "{:.1f} ({:.1f} to {:.1f})".format(values.mean(), *mean_interval(values)) if len(values) else ""


def compare(tuned: DogNetwork, stock: Predictor, labels: Path, photos: Path | None) -> None:
    own = tuned.keypoint_set.only_own
    if not own.names:
        raise InputError("That model has no keypoints of its own. Give one trained from configs/fine_tune.")
    names = [name for name in own.names if not name.endswith("_mirrored")]
    shared = np.isin(own.ours[: len(names)], schema.KEYPOINTS)
    stock_rows = [schema.KEYPOINT_INDEX.get(name, 0) for name in own.ours[: len(names)]]
    frames, missed, drift_px, same_pixels = [], 0, 0.0, []
    for dog in read_labels(labels, photos, names):
        rgb = read_photo(dog.photo)
        boxes, _ = stock.find(rgb)
        points = np.full((2, len(names), 2), np.nan)
        missed += len(boxes) == 0
        if len(boxes):
            box = boxes[box_overlaps(dog.box_xyxy, boxes).argmax()]
            before, after = stock.network(rgb, box), tuned(rgb, box)
            points = np.array([before.keypoints[stock_rows], after.keypoints[own.indices[: len(names)]]])
            drift_px = max(drift_px, np.nanmax(np.abs(after.without_own().keypoints - before.keypoints)))
            same_pixels.append(np.mean(after.part_map == before.part_map))
        frames.append((points, dog.keypoints, dog_area(None, dog.box_xyxy)))

    print(f"{len(frames)} dogs, {missed} not found. Stock's keypoints moved {drift_px:.2f} px at most,")
    print(f"and {100 * np.mean(same_pixels):.2f}% of its part maps' pixels are unchanged.\n")
    print("| | stock | fine-tuned | paired difference |\n|---|---|---|---|")
    for threshold in (PCK_THRESHOLD, PCK_THRESHOLD / 2):
        hits = np.array(
            [[keypoint_hits(p, true, area, threshold) for p in both] for both, true, area in frames]
        )
        before, after = (pck_by_dog(hits[:, model, shared]) for model in (0, 1))
        cells = " | ".join(map(with_interval, (before, after, after - before)))
        print(f"| PCK at {threshold}, the {shared.sum()} keypoints that both have | {cells} |")
        if not shared.all():
            new = ", ".join(np.array(names)[~shared])
            print(f"| PCK at {threshold}, {new} | | {with_interval(pck_by_dog(hits[:, 1, ~shared]))} | |")
    errors = np.array([np.linalg.norm(both - true, axis=-1)[:, shared] for both, true, _ in frames])
    before, after = np.nanmean(errors[np.isfinite(errors).any((1, 2))], axis=2).T
    print(f"| Mean error in pixels | {' | '.join(map(with_interval, (before, after, after - before)))} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "model", type=Path, help="a fine-tuning config (.py) to train, or a model that one made"
    )
    parser.add_argument(
        "labels", type=Path, help="DeepLabCut, YOLO or COCO labels that it was not trained on"
    )
    parser.add_argument("--photos", type=Path, help="if they are not where the format keeps them")
    parser.add_argument("--stock", default="fast", help="the model that fine-tuning starts from")
    args = parser.parse_args()
    stock = Predictor(args.stock)
    model = train(args.model) if args.model.suffix == ".py" else args.model
    compare(DogNetwork(model), stock, args.labels, args.photos)


if __name__ == "__main__":
    run_tool(main)
