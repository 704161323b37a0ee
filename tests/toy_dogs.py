"""A tiny labelled set drawn on the spot, and configs small enough to train on it in seconds."""

import json
from pathlib import Path

import cv2
import numpy as np

from mmrgbtdog import schema
from mmrgbtdog.io.images import write_photo
from mmrgbtdog.io.masks import encode_silhouette

REPO = Path(__file__).parents[1]
# StanfordExtra's slots, and the colour of the dot that marks each in the photos.
DOTS = {0: (255, 0, 0), 6: (0, 255, 0), 16: (0, 0, 255)}


def write_stanford_extra(folder, count=8):
    """Grey ellipses with coloured dots, laid out as StanfordExtra is. Returns its entries."""
    rng = np.random.default_rng(0)
    entries = []
    for number in range(count):
        width, height = 120 + 3 * number, 90 + number
        x, y = int(rng.integers(45, 70)), int(rng.integers(35, 55))
        silhouette = cv2.ellipse(np.zeros((height, width), np.uint8), (x, y), (34, 22), 0, 0, 360, 1, -1)
        photo = np.repeat(40 + 150 * silhouette[..., None], 3, axis=2)
        joints = np.zeros((24, 3))
        for (slot, colour), dx in zip(DOTS.items(), (-20, 0, 20), strict=True):
            joints[slot] = x + dx, y + int(rng.integers(-10, 10)), 1
            cv2.circle(photo, joints[slot, :2].astype(int).tolist(), 4, colour, -1)
        write_photo(folder / "Images" / "breed" / f"{number}.png", photo)
        entries.append(
            {
                "img_path": f"breed/{number}.png",
                "img_width": width,
                "img_height": height,
                "img_bbox": [x - 34, y - 22, 69, 45],
                "is_multiple_dogs": False,
                "joints": joints.tolist(),
                "seg": encode_silhouette(silhouette)["counts"],
            }
        )
    (folder / "labels.json").write_text(json.dumps(entries))
    return entries


def write_boxes(path, entries):
    images = [{"id": n, "file_name": entry["img_path"]} for n, entry in enumerate(entries)]
    boxes = [{"image_id": n, "bbox": entry["img_bbox"]} for n, entry in enumerate(entries)]
    path.write_text(json.dumps({"images": images, "annotations": boxes}))
    return path


def toy_config(name, folder, work_dir):
    """One of the repository's configs, pointed at the toy set for one short epoch."""
    from mmengine import Config

    config = Config.fromfile(REPO / "configs" / "rgbt_dog" / f"{name}.py")
    for split in ("train", "val", "test"):
        loader = config[f"{split}_dataloader"]
        old = loader.dataset
        steps = [*(old.datasets[0].get("pipeline", []) if "datasets" in old else []), *old.pipeline]
        loader.update(batch_size=4, num_workers=0, persistent_workers=False)
        loader.dataset = {
            "type": "StanfordExtraDataset",
            "data_root": str(folder),
            "ann_file": "labels.json",
            "data_prefix": {"img": "Images"},
            "keypoints": old.get("keypoints", "rgbt"),
            "pipeline": steps,
            "test_mode": split != "train",
        }
    config.train_cfg.update(max_epochs=1, val_interval=1)
    config.update(work_dir=str(work_dir), log_level="ERROR", param_scheduler=None)
    return config


def slots(*names):
    return [schema.KEYPOINT_INDEX[name] for name in names]
