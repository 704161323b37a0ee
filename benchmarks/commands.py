"""Time every command and Python entry point, on a small input and on ten times as much.

`python -m benchmarks.commands [WORD...]` prints a Markdown table of the rows that hold any of the words.
Each run is a process of its own. Inputs are simulated afresh from --seed.
"""

import argparse
import os
import shutil
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from benchmarks.command import Cost, run_command, run_python
from mmrgbtdog.cli.tool import run_tool

REPO = Path(__file__).parents[1]
_TRAINING = """_base_ = ["{base}"]
load_from = "mmrgbtdog://fast"
photos = dict(_delete_=True, type="CocoDogDataset", data_root="{photos}", ann_file="annotations.json")
steps = _base_.load + _base_.upright + [_base_.crop] + _base_.pack_targets
train_dataloader = dict(batch_size=10, dataset=dict(photos, pipeline=steps))
test_dataloader = dict(dataset=dict(photos, pipeline=_base_.test_pipeline, test_mode=True))
val_dataloader = val_cfg = val_evaluator = None
train_cfg = dict(max_epochs=1)
"""


class Row(NamedTuple):
    name: str
    arguments: str  # Python's; a word in braces is a member of `Inputs`
    count: int = 0  # of the small input; 0 for a job of one size
    unit: str = ""
    first_run: bool = False  # with nothing compiled yet


def command(name: str, arguments: str, count: int = 0, unit: str = "", first_run: bool = False) -> Row:
    return Row(name, f"-m mmrgbtdog {arguments}", count, unit, first_run)


def call(name: str, function: str, count: int, unit: str) -> Row:
    return Row(name, f"-m benchmarks.calls {function} {{count}}", count, unit)


ROWS = (
    command("--help", "--help"),
    command("demo", "demo --out {out} --seed {seed}"),
    command("demo, first run", "demo --out {out} --seed {seed}", first_run=True),
    command("mesh", "mesh --out {out}/dog.gltf --seed {seed}"),
    command("synth photos", "synth photos --count {count} --out {out} --seed {seed}", 60, "photos"),
    command("synth kennel", "synth kennel --seconds {seconds} --out {out} --seed {seed}", 30, "frames"),
    command("synth kennel --night", "synth kennel --night --seconds {seconds} --out {out}", 30, "frames"),
    command("predict photos, fast", "predict {photos}/images --out {out}", 10, "photos"),
    command("predict photos, accurate", "predict {photos}/images --out {out} --model accurate", 2, "photos"),
    command("predict video, fast", "predict {video} --out {out}", 30, "frames"),
    command("predict video, accurate", "predict {video} --out {out} --model accurate", 3, "frames"),
    command("fit --labels", "fit {photos}/images --labels {photos}/labels.json --out {out}", 2, "photos"),
    command("fit, photo alone", "fit {photos}/images --out {out}", 2, "photos"),
    command("frames", "frames {video} --count 5 --out {out}", 30, "frames"),
    command("kennel, best", "kennel {pen} --out {out} --model best", 40, "frames"),
    command("kennel, ssvm", "kennel {pen} --out {out} --model ssvm", 40, "frames"),
    command("kennel, first run", "kennel {short_pen} --out {out}", first_run=True),
    command("report, from results", "report {results} --out {out}", 40, "frames"),
    command("report, from video", "report {video} --out {out}", 30, "frames"),
    command("export", "export {repo}/configs/rgbt_dog/fast.py {fast} --out {out}/fast.onnx"),
    Row("tools/train.py, fast", "{repo}/tools/train.py {config} --work-dir {out}", 10, "photos"),
    Row("tools/test.py, fast", "{repo}/tools/test.py {config} {fast} --work-dir {out}", 10, "photos"),
    call("Python: sample_dog, PoseSampler, pose", "pose_dogs", 100, "dogs"),
    call("Python: DogModel, PosePrior, with gradients", "pose_in_torch", 100, "dogs"),
    call("Python: retarget", "retarget_motion", 1000, "frames"),
    call("Python: SynthPhotos", "render_photos", 40, "photos"),
    Row("Python: Predictor", "-m benchmarks.calls predict_dogs {photos}/images", 10, "photos"),
    Row("Python: Fitter", "-m benchmarks.calls fit_dogs {photos}", 2, "photos"),
    Row("Python: read_labels", "-m benchmarks.calls read_dogs {photos}", 10, "photos"),
    Row("Python: open_recording", "-m benchmarks.calls read_depth {pen}", 40, "frames"),
)


class Inputs:
    """Inputs of `count` photos or frames. Each is made when it is first asked for, and kept in `folder`."""

    def __init__(self, folder: Path, seed: int, count: int) -> None:
        self._folder, self._seed, self._count = folder, seed, count

    def __getitem__(self, name: str) -> object:
        plain = {"count": self._count, "seconds": self._count / 10, "seed": self._seed, "repo": REPO}
        plain |= {"out": self._folder / "out", "fast": REPO / "mmrgbtdog/zoo/fast.pth"}
        if name in plain:
            return plain[name]
        suffix = {"video": ".mp4", "config": ".py"}.get(name, "")
        path = self._folder / f"{name}_{self._seed}_{self._count}{suffix}"
        if not path.exists():
            getattr(self, f"_make_{name}")(path)
        return path

    def _make_photos(self, path: Path) -> None:
        run_command(
            "synth", "photos", "--count", self._count, "--size", 512, "--seed", self._seed, "--out", path
        )
        named_from_above = (path / "annotations.json").read_text()
        (path / "labels.json").write_text(named_from_above.replace('"images/', '"'))

    def _make_video(self, path: Path) -> None:
        run_python("-m", "benchmarks.calls", "write_clip", path, self._count, self._seed)

    def _make_pen(self, path: Path) -> None:
        run_command("synth", "kennel", "--seconds", self["seconds"], "--seed", self._seed, "--out", path)

    def _make_short_pen(self, path: Path) -> None:
        Inputs(self._folder, self._seed, 20)._make_pen(path)

    def _make_results(self, path: Path) -> None:
        run_command("kennel", self["pen"], "--out", path, "--model", "ssvm")

    def _make_config(self, path: Path) -> None:
        path.write_text(_TRAINING.format(base=REPO / "configs/rgbt_dog/fast.py", photos=self["photos"]))


def measure(row: Row, inputs: Inputs, folder: Path) -> Cost:
    arguments = [word.format_map(inputs) for word in row.arguments.split()]
    with (
        tempfile.TemporaryDirectory() as empty,
        patch.dict(os.environ, {"NUMBA_CACHE_DIR": empty} if row.first_run else {}),
    ):
        for _ in range(2):
            shutil.rmtree(folder / "out", ignore_errors=True)
            compiled, cost = _compiled(), run_python(*arguments)
            if row.first_run or compiled == _compiled():  # Else it paid for compiling, and the next will not.
                break
    return cost


def _compiled() -> dict[Path, float]:
    return {path: path.stat().st_mtime for path in (REPO / "mmrgbtdog").rglob("*.nbc")}


def cells(row: Row, costs: list[Cost], clock: str) -> list[str]:
    """Start-up is where the line through the two times meets an input of nothing."""
    seconds = [getattr(cost, clock) for cost in costs]
    peak = " / ".join(f"{cost.peak_mb:.0f}" for cost in costs)
    size = f"{row.count} {row.unit}" if row.count else ""
    if len(costs) == 1:
        return [row.name, size, f"{seconds[0]:.1f}", "", "", "", peak]
    each_s = max(seconds[1] - seconds[0], 0) / (9 * row.count)
    start_s = max(seconds[0] - each_s * row.count, 0)
    return [row.name, size, *(f"{s:.1f}" for s in (*seconds, start_s)), f"{1000 * each_s:.3g}", peak]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", metavar="WORD", help="default: every row")
    parser.add_argument("--seed", type=int, default=2718, help="of the inputs")
    parser.add_argument("--small", action="store_true", help="leave out the larger inputs")
    parser.add_argument("--cpu", action="store_true", help="give processor time, for a busy machine")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the inputs there, for the next run")
    args = parser.parse_args()
    rows = [row for row in ROWS if any(word in row.name for word in args.words or [""])]
    if not rows:
        parser.error(f"no row holds that. The rows are: {'; '.join(row.name for row in ROWS)}")
    print("| Entry point | Small input | Small, s | Ten times, s | Start-up, s | Each more, ms | Peak, MB |")
    print("|---|---|" + "--:|" * 5)
    with tempfile.TemporaryDirectory() as temporary:
        folder = (args.keep or Path(temporary)).resolve()
        failed = []
        for row in rows:
            counts = [row.count] if args.small or not row.count else [row.count, 10 * row.count]
            try:
                costs = [measure(row, Inputs(folder, args.seed, count), folder) for count in counts]
            except SystemExit:  # Its own message is above, and the other rows are still worth having.
                failed.append(row.name)
                continue
            print("|", " | ".join(cells(row, costs, "cpu_s" if args.cpu else "wall_s")), "|", flush=True)
    if failed:
        sys.exit(f"These failed: {'; '.join(failed)}")


if __name__ == "__main__":
    run_tool(main)
