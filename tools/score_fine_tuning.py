"""Fine-tune with a config, then set the result beside the stock model on labels that it has not seen.

Both read the detector's box, so no label shapes a crop. A dog that is not found counts against both.
"""

import argparse
import subprocess
import sys
import time
from pathlib import Path

from mmrgbtdog.cli.tool import run_tool
from mmrgbtdog.errors import InputError
from mmrgbtdog.evaluate.fine_tuning import compare
from mmrgbtdog.predict.network import DogNetwork
from mmrgbtdog.predict.predictor import Predictor


def train(config: Path) -> Path:
    work_dir, start = Path("work_dirs", config.stem), time.perf_counter()
    command = [sys.executable, Path(__file__).with_name("train.py"), config, "--work-dir", work_dir]
    if subprocess.run(command, stdout=sys.stderr).returncode:
        raise InputError(f"{config}: training failed. See its message above.")
    print(f"Fine-tuning took {time.perf_counter() - start:.0f} s.")
    return Path((work_dir / "last_checkpoint").read_text().strip())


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
