"""Set a fine-tuned model beside the stock one, in the detector's boxes, on labels that it has not seen."""

import argparse
import subprocess
import sys
from pathlib import Path

from mmrgbtdog.cli.tool import run_tool
from mmrgbtdog.errors import InputError
from mmrgbtdog.evaluate.fine_tuning import compare
from mmrgbtdog.predict.network import DogNetwork
from mmrgbtdog.predict.predictor import Predictor


def train(config: Path) -> Path:
    work_dir = Path("work_dirs", config.stem)
    command = [sys.executable, Path(__file__).with_name("train.py"), config, "--work-dir", work_dir]
    if subprocess.run(command, stdout=sys.stderr).returncode:
        raise InputError(f"{config}: training failed. See its message above.")
    return Path((work_dir / "last_checkpoint").read_text().strip())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="a fine-tuned model, or a fine-tuning config (.py) to train")
    parser.add_argument("labels", type=Path, help="labels that it was not trained on")
    parser.add_argument("--photos", type=Path, help="if they are not where the format keeps them")
    parser.add_argument("--stock", default="fast", help="the model that fine-tuning starts from")
    args = parser.parse_args()
    stock = Predictor(args.stock)
    model = train(args.model) if args.model.suffix == ".py" else args.model
    print(compare(DogNetwork(model), stock, args.labels, args.photos))


if __name__ == "__main__":
    run_tool(main)
