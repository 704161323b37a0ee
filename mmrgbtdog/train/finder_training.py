"""Training the finder's two heads. The encoder is frozen, so it sees each picture once."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from tqdm import trange

from mmrgbtdog.io.atomic import atomic_path
from mmrgbtdog.nets.finder import FinderNet, cell_centres, proposal_loss
from mmrgbtdog.nets.onnx_export import export_onnx
from mmrgbtdog.nets.recipe import CARD_KEY
from mmrgbtdog.predict.boxes import close_up, fuse_boxes
from mmrgbtdog.train.finder_scenes import SIZE, FinderScenes
from mmrgbtdog.train.muon import Muon

FORMAT = '{"format": 1, "kind": "finder"}'
_BATCH, _CHUNK = 32, 512
_LEARNING_RATE = 4e-3
# The judge stays close to ImageNet's verdict, which alone knows of horses, sheep and foxes.
_JUDGE_DECAY = 2e-2


def train_finder(scenes: FinderScenes, work_dir: Path, out: Path, chunks: int, epochs: int) -> None:
    """Write the ONNX file `out`. Each chunk is 512 scenes (90 MB in `work_dir`); a repeated call resumes."""
    torch.manual_seed(0)
    network = FinderNet(pretrained=True)

    def kept(
        name: str, count: int, make: Callable[[FinderNet, FinderScenes, np.random.Generator], Any]
    ) -> list:
        paths = [work_dir / f"{name}-{index}.pth" for index in range(count)]
        for index in trange(count, desc=name, disable=None):
            if not paths[index].exists():
                _save(make(network, scenes, np.random.default_rng([len(name), index])), paths[index])
        return [row for path in paths for row in torch.load(path, weights_only=True)]

    _fit_proposer(
        network, kept("scenes", chunks, _scenes), epochs, work_dir / f"proposer-{chunks}x{epochs}.pth"
    )
    network.eval()
    alarms = kept(f"false-alarms-{chunks}x{epochs}", (chunks + 7) // 8, _false_alarms)
    _fit_judge(network, kept("close-ups", (chunks + 1) // 2, _close_ups) + alarms)
    example = torch.zeros(1, SIZE, SIZE, 3, dtype=torch.uint8)
    axes = {0: "batch", 1: "height", 2: "width"}
    export_onnx(
        network.half().float(), example, out, {CARD_KEY: FORMAT}, ["boxes", "scores", "dog"], "rgb", axes
    )


def _save(content: Any, path: Path) -> None:
    with atomic_path(path) as partial:
        torch.save(content, partial)


def _scenes(network: FinderNet, scenes: FinderScenes, rng: np.random.Generator) -> list[tuple[Tensor, ...]]:
    rows: list[tuple[Tensor, ...]] = []
    for _ in range(_CHUNK // 4):
        pictures, boxes = zip(*(scenes.scene(rng) for _ in range(4)), strict=True)
        fine, coarse = (maps.half() for maps in network.features(torch.from_numpy(np.stack(pictures))))
        rows += zip(fine, coarse, (torch.tensor(each).float() for each in boxes), strict=True)
    return rows


def _evidence(network: FinderNet, rgb: np.ndarray) -> Tensor:
    return network.evidence(network.features(torch.from_numpy(rgb)[None])[-1])[0]


def _close_ups(
    network: FinderNet, scenes: FinderScenes, rng: np.random.Generator
) -> list[tuple[Tensor, bool]]:
    return [
        (_evidence(network, rgb), is_dog) for rgb, is_dog in (scenes.close_up(rng) for _ in range(_CHUNK))
    ]


@torch.no_grad()
def _false_alarms(
    network: FinderNet, scenes: FinderScenes, rng: np.random.Generator
) -> list[tuple[Tensor, bool]]:
    """What the proposer takes for dogs where there are none."""
    rows = []
    for _ in range(_CHUNK // 2):
        rgb = scenes.background(rng)
        boxes, scores, _ = (each[0].numpy() for each in network(torch.from_numpy(rgb)[None]))
        rows += [
            (_evidence(network, close_up(rgb, box)), False) for box in fuse_boxes(boxes, scores, 0.2, 3)[0]
        ]
    return rows


def _fit_judge(network: FinderNet, rows: list[tuple[Tensor, bool]]) -> None:
    evidence, is_dog = torch.stack([row[0] for row in rows]), torch.tensor([float(row[1]) for row in rows])
    optimiser = torch.optim.LBFGS(network.judge.parameters(), max_iter=200, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimiser.zero_grad()
        misfit = functional.binary_cross_entropy_with_logits(network.judge(evidence)[:, 0], is_dog)
        total = misfit + _JUDGE_DECAY * network.judge.weight[0, 1:].square().sum()
        total.backward()
        return total

    optimiser.step(loss)


def _fit_proposer(network: FinderNet, rows: list[tuple[Tensor, ...]], epochs: int, state_path: Path) -> None:
    proposer, steps = network.proposer.train(), len(rows) // _BATCH
    optimiser, done = Muon(proposer.parameters(), _LEARNING_RATE, weight_decay=0.1), 0
    if state_path.exists():
        done, weights, moments = torch.load(state_path, weights_only=True)
        proposer.load_state_dict(weights)
        optimiser.load_state_dict(moments)
    centres = cell_centres(*rows[0][0].shape[-2:])
    for epoch in trange(done, epochs, desc="proposer", disable=None):
        order = np.random.default_rng(epoch).permutation(steps * _BATCH).reshape(steps, _BATCH)
        for step, batch in enumerate(order, epoch * steps):
            optimiser.param_groups[0]["lr"] = _LEARNING_RATE * min(
                (step + 1) / 20, 1 - step / (epochs * steps)
            )
            fine, coarse, true_boxes = zip(*(rows[index] for index in batch), strict=True)
            maps = (
                torch.stack(each).to(torch.float32, memory_format=torch.channels_last)
                for each in (fine, coarse)
            )
            optimiser.zero_grad()
            boxes, logits = proposer(*maps)
            proposal_loss(boxes, logits, centres, true_boxes).backward()
            optimiser.step()
        _save((epoch + 1, proposer.state_dict(), optimiser.state_dict()), state_path)
