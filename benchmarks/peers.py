"""Time `fast` beside RTMPose-m and RTMDet-tiny: `python -m benchmarks.peers`.

All run in ONNX Runtime, in fp32, with the same threads. Random weights take the same time as trained ones.
"""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from benchmarks.command import run_command
from mmrgbtdog.cli.tool import run_tool
from mmrgbtdog.io.images import write_photo
from mmrgbtdog.io.video import Video
from mmrgbtdog.io.video_tracks import read_info
from mmrgbtdog.jobs.prefetch import prefetch
from mmrgbtdog.nets.crop import Crop
from mmrgbtdog.nets.runtime import OnnxNetwork
from mmrgbtdog.predict.predictor import Predictor
from mmrgbtdog.predict.videos import track_video
from mmrgbtdog.zoo import model_file

_PEER_FRAMES = 30


def median_ms(calls: dict[str, Callable[[], object]], rounds: int) -> dict[str, float]:
    """The calls take turns, so that a busy moment costs them all alike."""
    taken_ms: dict[str, list[float]] = {name: [] for name in calls}
    for _ in range(rounds + 1):
        for name, call in calls.items():
            started_s = time.perf_counter()
            call()
            taken_ms[name].append(1000 * (time.perf_counter() - started_s))
    return {name: statistics.median(values[1:]) for name, values in taken_ms.items()}


def time_commands(clips: Path, clip: Path, folder: Path) -> None:
    write_photo(folder / "dog.jpg", next(Video(clip).frames()).rgb)
    waits_s = [run_command("predict", folder / "dog.jpg", "--out", folder / str(n)).wall_s for n in range(3)]
    print(f"the first photo's result: {statistics.median(waits_s):.2f} s (at most 3)")
    cost = run_command("predict", clips, "--out", folder / "clips", "--no-overlays")
    frames = sum(read_info(path)["frames"] for path in (folder / "clips").rglob("*.info.json"))
    print(
        f"{clips}, overlay off, start-up included: {frames / cost.wall_s:.0f} frames a second (at least 60), "
        f"{1000 * cost.cpu_s / frames:.1f} CPU ms each, {cost.cpu_s / cost.wall_s:.1f} cores busy"
    )


def peers_frame_ms(clip: Path, detector: OnnxNetwork, pose: OnnxNetwork, sides_px: tuple[int, int]) -> float:
    """Decoding in a thread, as ours does. The peers are spared box decoding, suppression and all writing."""
    video = Video(clip)
    crop = Crop.of_box(
        np.array([0.25, 0.25, 0.75, 0.75]) * np.tile((video.width, video.height), 2), (sides_px[1],) * 2
    )
    started_s, count = time.perf_counter(), 0
    with prefetch(frame.rgb for frame in video.frames()) as pictures:
        for rgb in islice(pictures, _PEER_FRAMES):
            detector(cv2.resize(rgb, (sides_px[0],) * 2)[None])
            pose(crop.cut_image(rgb)[None])
            count += 1
    return 1000 * (time.perf_counter() - started_s) / count


def time_networks(clip: Path, threads: int, folder: Path) -> None:
    predictor = Predictor("fast", "cpu", threads)
    started_s = time.perf_counter()
    track_video(clip, folder / "ours.csv", predictor, overlay=False)
    ours_ms = 1000 * (time.perf_counter() - started_s) / read_info(folder / "ours.info.json")["frames"]

    import torch

    from benchmarks import peer_models
    from mmrgbtdog.nets.onnx_export import export_onnx

    torch.set_num_threads(threads)
    peers, exported = {"RTMPose-m": peer_models.rtmpose(), "RTMDet-tiny": peer_models.rtmdet()}, {}
    for name, peer in peers.items():
        outputs = [f"maps{n}" for n in range(len(peer(peer.example)))]
        export_onnx(peer, peer.example, folder / f"{name}.onnx", {}, outputs)
        exported[name] = OnnxNetwork(folder / f"{name}.onnx", threads)
    ours, rgb = OnnxNetwork(model_file("fast", ".onnx"), threads), next(Video(clip).frames()).rgb
    our_crop = cv2.resize(rgb, tuple(predictor.network.recipe.crop_size))[None]
    crops = {
        "fast": lambda: ours(our_crop),
        "RTMPose-m": lambda: exported["RTMPose-m"](peers["RTMPose-m"].example.numpy()),
    }
    crop_ms = median_ms(crops, 30)
    peers_ms = peers_frame_ms(
        clip,
        exported["RTMDet-tiny"],
        exported["RTMPose-m"],
        (peer_models.DETECTOR_SIDE_PX, peer_models.POSE_SIDE_PX),
    )
    with torch.inference_mode():
        eager_ms = median_ms({name: lambda peer=peer: peer(peer.example) for name, peer in peers.items()}, 3)
    print(
        f"a crop, {threads} threads: fast {crop_ms['fast']:.1f} ms, RTMPose-m {crop_ms['RTMPose-m']:.1f} ms: "
        f"{crop_ms['fast'] / crop_ms['RTMPose-m']:.2f} of its time (at most 0.5)\n"
        f"a frame of {clip.name}: ours {ours_ms:.1f} ms, RTMDet-tiny and RTMPose-m {peers_ms:.1f} ms: "
        f"{peers_ms / ours_ms:.1f} times faster (at least 4)\n"
        "the peers as they come, in eager torch: "
        + ", ".join(f"{name} {ms:.0f} ms" for name, ms in eager_ms.items())
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clips", type=Path, default=Path("data/dog-videos"))
    parser.add_argument("--clip", default="10.mp4", help="one of them with a dog in every frame")
    parser.add_argument("--threads", type=int, default=2, help="for the networks that are compared")
    parser.add_argument("--only", choices=("commands", "networks"))
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if args.only != "networks":
            time_commands(args.clips, args.clips / args.clip, Path(folder))
        if args.only != "commands":
            time_networks(args.clips / args.clip, args.threads, Path(folder))


if __name__ == "__main__":
    run_tool(main)
