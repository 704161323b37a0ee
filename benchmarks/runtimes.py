"""`fast` in each CPU runtime: its time a crop, and how far its results lie from torch's.

OpenVINO is timed if it is installed.
"""

import argparse
import timeit
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import torch

from mmrgbtdog.cli.tool import run_tool
from mmrgbtdog.io.images import read_photo
from mmrgbtdog.io.labels.any_format import read_labels
from mmrgbtdog.nets.crop_model import load_crop_model
from mmrgbtdog.nets.runtime import OnnxNetwork
from mmrgbtdog.predict.network import DogNetwork
from mmrgbtdog.zoo import model_file


def runtimes(threads: int) -> dict[str, Callable[[np.ndarray], object]]:
    torch.set_num_threads(threads)
    onnx_path = model_file("fast", ".onnx")
    found = {
        "torch": load_crop_model(model_file("fast")).read,
        "ONNX Runtime": OnnxNetwork(onnx_path, threads),
    }
    if find_spec("openvino"):
        import openvino

        options = {"INFERENCE_NUM_THREADS": threads, "INFERENCE_PRECISION_HINT": "f32"}
        found["OpenVINO"] = openvino.Core().compile_model(onnx_path, "CPU", options)
    return found


def print_agreement(labels: Path, photos: Path) -> None:
    networks = [DogNetwork(model_file("fast", suffix), "cpu") for suffix in (".pth", ".onnx")]
    distances_px, shares = [], []
    for dog in read_labels(labels, photos):
        rgb = read_photo(dog.photo)
        one, other = (network(rgb, dog.box_xyxy) for network in networks)
        distances_px.append(np.linalg.norm(one.keypoints - other.keypoints, axis=1).max())
        shares.append((one.part_map == other.part_map)[one.silhouette | other.silhouette].mean())
    print(
        f"{len(shares)} dogs. Worst keypoint: {max(distances_px):.4f} px. Worst mask: {min(shares):.2%} agree"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path, help="boxed dogs to compare the runtimes on")
    parser.add_argument("photos", type=Path)
    args = parser.parse_args()
    crop = np.random.default_rng(0).integers(0, 256, (1, 192, 192, 3), np.uint8)
    for threads in (1, 2):
        for name, run in runtimes(threads).items():
            seconds = np.median(timeit.repeat(partial(run, crop), number=1, repeat=100))
            print(f"{name}, {threads} threads: {1000 * seconds:.1f} ms")
    print_agreement(args.labels, args.photos)


if __name__ == "__main__":
    run_tool(main)
