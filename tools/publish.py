"""Cut a training checkpoint down to weights and plain values, as the shipped ones are."""

import argparse
from pathlib import Path

import torch

from mmrgbtdog.io.atomic import atomic_path
from mmrgbtdog.io.checkpoints import read_checkpoint
from mmrgbtdog.nets.recipe import CARD_KEY

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("out", type=Path)
    args = parser.parse_args()

    checkpoint = read_checkpoint(args.checkpoint)
    with atomic_path(args.out) as partial, partial.open("wb") as file:
        # With no `dataset_meta`, whose arrays a plain torch.load refuses, MMPose takes the config's.
        torch.save(
            {"meta": {CARD_KEY: checkpoint["meta"][CARD_KEY]}, "state_dict": checkpoint["state_dict"]}, file
        )
