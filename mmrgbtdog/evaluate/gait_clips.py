"""Which capture and which backdrops go into each set of rendered walks."""

from pathlib import Path

from mmrgbtdog.body.motion.mocap_split import SPLITS, find_clips
from mmrgbtdog.body.rigs import read_performance
from mmrgbtdog.io.images import find_photos
from mmrgbtdog.synth.photos.backdrops import Backdrops
from mmrgbtdog.synth.walks.clips import write_walks
from mmrgbtdog.synth.walks.cycles import find_cycles
from mmrgbtdog.train.splits import is_validation


def make_gait_clips(out: Path, data: Path, split: str, count: int, overwrite: bool = False) -> None:
    """Each split has its own dogs, clips of the MANN capture and backdrops. `test` adds the Labrador."""
    captures = find_clips(data / "mocap-mann-dog", split)
    if split == "test":
        captures += find_clips(data / "mocap-tencent-labrador")
    held_out = split != "train"
    photos = [path for path in find_photos(data / "backgrounds") if is_validation(path) == held_out]
    backdrops = Backdrops(photos[split == "test" :: 2])
    cycles = find_cycles(read_performance(path) for path in captures)
    write_walks(out, cycles, backdrops, count=count, seed=(16, SPLITS.index(split)), overwrite=overwrite)
