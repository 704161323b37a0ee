"""The kennel SSVM for MMEngine's Runner: its dataset, its model and the PCP metric."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from mmengine.dist import get_world_size
from mmengine.evaluator import BaseMetric
from mmengine.hooks import Hook
from mmengine.model import BaseModel
from mmengine.runner import Runner
from mmpose.registry import DATASETS, HOOKS, METRICS, MODELS

from mmrgbtdog.depth.annotated import AnnotatedFrame, choose_frames, read_annotated
from mmrgbtdog.depth.checkpoint import detector_from_arrays, save_detector
from mmrgbtdog.depth.ssvm.detector import SegmentDetector
from mmrgbtdog.depth.training import TrainingSettings, train_detector
from mmrgbtdog.errors import InputError
from mmrgbtdog.evaluate.kennel.scoring import PartScores, block_of
from mmrgbtdog.io.segments import SEGMENT_PARTS
from mmrgbtdog.metrics.pcp import GRADES, PAWS, UPPER_BODY, grades, part_hits, pcp
from mmrgbtdog.mm.checkpoints import detector_tensors
from mmrgbtdog.train.kennel.cascade import CascadeSettings


@DATASETS.register_module()
class KennelTrialsDataset(torch.utils.data.Dataset):
    """The annotated frames of every recording at or under `data_root`, which may be a list of folders.

    `split` keeps the frames with that value in their `split` column, and `frames` that many of them,
    drawn with `seed`.
    """

    def __init__(
        self,
        data_root: str | Path | Sequence[str | Path],
        split: str | None = None,
        frames: int | None = None,
        seed: int = 0,
    ) -> None:
        roots = [data_root] if isinstance(data_root, str | Path) else data_root
        annotated = [frame for root in roots for frame in read_annotated(Path(root), split)]
        self._frames = annotated if frames is None else choose_frames(annotated, frames, seed)
        self.metainfo = {"dataset_name": "kennel_trials", "parts": SEGMENT_PARTS}

    def __len__(self) -> int:
        return len(self._frames)

    def __getitem__(self, index: int) -> dict[str, Any]:
        return {"frame": self._frames[index], "index": index, "total": len(self)}


@MODELS.register_module()
class KennelSSVM(BaseModel):
    """Takes the fields of `TrainingSettings`, with `cascade` as a dict.

    Steps only gather frames; the step that completes the dataset trains on all of them. The state
    dict holds the detector's arrays, whatever their sizes.
    """

    def __init__(
        self, cascade: Mapping[str, Any] | None = None, data_preprocessor: Any = None, **settings: Any
    ) -> None:
        super().__init__(data_preprocessor)
        if get_world_size() > 1:
            raise InputError("LaRank is sequential and cannot be distributed. Run it without --launcher.")
        self._settings = TrainingSettings(cascade=CascadeSettings(**(cascade or {})), **settings)
        self._gathered: dict[int, AnnotatedFrame] = {}
        self.detector: SegmentDetector | None = None
        # The Runner builds an optimiser, which needs a parameter.
        self.inert = torch.nn.Parameter(torch.zeros(1))

    def train_step(self, data: dict, optim_wrapper: Any) -> dict[str, torch.Tensor]:
        self._gathered.update(zip(data["index"], data["frame"], strict=True))
        count = len(self._gathered)
        if count == data["total"][0]:
            self.detector = train_detector([self._gathered.pop(i) for i in range(count)], self._settings)
        return {"frames": torch.tensor(float(count))}

    def forward(self, frame: Sequence[AnnotatedFrame], mode: str = "predict", **_: Any) -> list[dict]:
        if self.detector is None:
            raise InputError("The SSVM is not trained. Give a checkpoint, or train for one whole epoch.")
        return [
            {
                "segments": self.detector.detect(one.detection),
                "truth": one.truth,
                "block": block_of(one),
                "tags": dict(one.tags),
            }
            for one in frame
        ]

    def _save_to_state_dict(self, destination: dict, prefix: str, keep_vars: bool) -> None:
        if self.detector:
            destination.update(
                {prefix + key: tensor for key, tensor in detector_tensors(self.detector).items()}
            )

    def _load_from_state_dict(self, state_dict: Mapping[str, torch.Tensor], prefix: str, *_: Any) -> None:
        arrays = {key.removeprefix(prefix): tensor.cpu().numpy() for key, tensor in state_dict.items()}
        self.detector = detector_from_arrays(arrays, "The checkpoint")


@HOOKS.register_module()
class SaveDetectorHook(Hook):
    """Writes `ssvm.npz` into the work folder, for `mmrgbtdog kennel --model` to load without torch."""

    def after_train(self, runner: Runner) -> None:
        save_detector(Path(runner.work_dir) / "ssvm.npz", runner.model.detector)


@METRICS.register_module()
class PCPMetric(BaseMetric):
    """PCP in percent: overall with its 95% interval, by part, and by each of the label columns `tags`.

    A part is right when both ends lie within half its true length of their places. Hidden parts do not
    count. The share of frames in each of the paper's three grades is given too.
    """

    default_prefix = "kennel"

    def __init__(self, tags: Sequence[str] = ("view", "posture"), **options: Any) -> None:
        super().__init__(**options)
        self._tags = tags

    def process(self, data_batch: Any, data_samples: Sequence[dict]) -> None:
        self.results += [(part_hits(s["segments"], s["truth"]), s["block"], s["tags"]) for s in data_samples]

    def compute_metrics(self, results: list) -> dict[str, float]:
        hits, blocks, tags = (np.array(column) for column in zip(*results, strict=True))
        scores = PartScores(hits, blocks, list(tags))
        figures = dict(zip(("PCP", "PCP_low", "PCP_high"), scores.percent(), strict=True))
        subsets = {"upper_body": hits[:, UPPER_BODY], "paws": hits[:, PAWS]}
        subsets |= {part: hits[:, index] for index, part in enumerate(SEGMENT_PARTS)}
        for tag in self._tags:
            subsets |= {f"{tag}_{value}": hits[chosen] for value, chosen in scores.groups(tag).items()}
        figures |= {f"PCP_{name}": 100 * float(pcp(subset)) for name, subset in subsets.items()}
        for index, grade in enumerate(GRADES):
            figures[grade.replace(" ", "_")] = 100 * float(np.mean(grades(hits) == index))
        return figures
