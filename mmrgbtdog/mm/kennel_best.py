"""Training `best` with MMEngine's Runner: its clouds, its hourglass, and the hook that completes it."""

from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
from mmengine.dist import master_only
from mmengine.hooks import Hook
from mmengine.model import BaseModel, is_model_wrapper
from mmengine.runner import Runner
from mmpose.registry import DATASETS, HOOKS, MODELS

from mmrgbtdog.depth.best.grid import DOG, INPUT_LENGTH
from mmrgbtdog.depth.best.hourglass import predict_clouds
from mmrgbtdog.depth.best.model import onnx_metadata
from mmrgbtdog.depth.best.proposals import flip_test, propose_bodies
from mmrgbtdog.depth.checkpoint import model_path
from mmrgbtdog.depth.training import TrainingSettings
from mmrgbtdog.nets.device import mixed_precision
from mmrgbtdog.nets.onnx_export import export_onnx, read_onnx_weights
from mmrgbtdog.nets.runtime import OnnxNetwork
from mmrgbtdog.schema import POSTURES
from mmrgbtdog.train.kennel.augmentation import make_sample
from mmrgbtdog.train.kennel.body_ranker import train_body_ranker, true_segments
from mmrgbtdog.train.kennel.examples import Example, read_examples
from mmrgbtdog.train.kennel.hourglass import DepthHourglass, HourglassOutput, depth_losses


@DATASETS.register_module()
class KennelCloudsDataset(torch.utils.data.Dataset):
    """The clouds in `data_root`, freshly varied at each draw; a `guest_share` of them get a distractor.

    With `test_mode`, the dogs alone, as they are, and at most `frames` of them, evenly spread.
    """

    def __init__(
        self,
        data_root: str | Path,
        guest_share: float = 0.03,
        test_mode: bool = False,
        frames: int | None = None,
    ) -> None:
        examples = read_examples(Path(data_root))
        if test_mode:
            examples = [one for one in examples if one.kind == DOG and one.seen.any()]
            examples = examples[:: -(-len(examples) // (frames or len(examples)))]
        self._examples, self._guest_share, self._test_mode = examples, guest_share, test_mode
        self.metainfo = {"dataset_name": "kennel_clouds"}

    def __len__(self) -> int:
        return len(self._examples)

    def __getitem__(self, index: int) -> dict[str, Any]:
        if self._test_mode:
            return {"index": index, "example": self._examples[index]}
        # The Runner seeds numpy's global generator, in each worker too.
        rng = np.random.default_rng(np.random.randint(2**31))
        distractor = self._examples[rng.integers(len(self))] if rng.random() < self._guest_share else None
        example = self._examples[index]
        if example.kind != DOG and rng.random() < 0.6:  # what is no dog is soon learnt
            example = self._examples[rng.integers(len(self))]
        return make_sample(example, distractor, rng)


@MODELS.register_module()
class KennelHourglass(BaseModel):
    """Takes `DepthHourglass`'s widths. It predicts with the likeliest heading alone: no SSVM, and no time.

    `start_from` is `best`, or another such ONNX file, whose weights training begins with.
    """

    def __init__(self, data_preprocessor: Any = None, start_from: str | None = None, **widths: int) -> None:
        super().__init__(data_preprocessor)
        self.hourglass = DepthHourglass(**widths)
        if start_from:
            self.hourglass.load_state_dict(read_onnx_weights(model_path(start_from)))

    def forward(self, mode: str = "loss", **batch: Any) -> Any:
        if mode == "loss":
            with mixed_precision(batch["grid"].device):
                prediction = self.hourglass(batch["grid"])
            prediction = HourglassOutput(*(output.float() for output in prediction))
            return depth_losses(prediction, batch, self.hourglass.cells)
        return self._predict(batch["example"], batch["index"])

    @torch.no_grad()
    def network(self, grids: np.ndarray) -> list[np.ndarray]:
        prediction = self.hourglass(torch.from_numpy(grids).to(self.hourglass.cells.device))
        return [output.cpu().numpy() for output in prediction]

    def _predict(self, examples: Sequence[Example], indices: Sequence[int]) -> list[dict]:
        clouds = [example.cloud for example in examples]
        unaligned = predict_clouds(self.network, clouds)
        first = propose_bodies(self.network, clouds, unaligned, unaligned.sizes_m).chosen(
            np.zeros(len(clouds), int)
        )
        found = flip_test(self.network, clouds, first)
        return [
            {
                "segments": example.cloud.project(skeleton_m),
                "truth": true_segments(example),
                "block": str(index // 10),
                "tags": {"view": example.view, "posture": POSTURES[example.posture]},
            }
            for example, skeleton_m, index in zip(examples, found.ends_m, indices, strict=True)
        ]


def export_best(hourglass: DepthHourglass, examples: Sequence[Example], path: Path, **settings: Any) -> None:
    """Write the hourglass, with an SSVM trained on `examples` under `TrainingSettings`, as one ONNX file."""
    halved, grids = deepcopy(hourglass).cpu().half().float(), torch.zeros(2, INPUT_LENGTH)
    with TemporaryDirectory() as folder:
        export_onnx(halved, grids, Path(folder, path.name), {}, HourglassOutput._fields, "grids")
        network = OnnxNetwork(Path(folder, path.name))
    ranker = train_body_ranker(network, examples, TrainingSettings(**settings))
    export_onnx(halved, grids, path, onnx_metadata(ranker), HourglassOutput._fields, "grids")


@HOOKS.register_module()
class ExportBestHook(Hook):
    """After training, trains the SSVM on the clouds in `data_root` and writes `best.onnx`."""

    def __init__(self, data_root: str | Path, **settings: Any) -> None:
        self._examples, self._settings = read_examples(Path(data_root)), settings

    @master_only
    def after_train(self, runner: Runner) -> None:
        model = runner.model.module if is_model_wrapper(runner.model) else runner.model
        export_best(model.hourglass, self._examples, Path(runner.work_dir) / "best.onnx", **self._settings)
