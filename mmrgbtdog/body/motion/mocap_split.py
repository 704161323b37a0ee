"""The split of the MANN capture by clip, shared by the pose prior and the simulated kennel trials."""

from pathlib import Path

from mmrgbtdog.errors import InputError

SPLITS = ("train", "validation", "test")
# Each held-out split has walking, running, sitting and lying in it.
_HELD_OUT = {
    "validation": "006_KAN01_001 010_KAN01_003 047z_KAN01_005 049_KAN01_001 058_KAN01_001 ex04_KAN02_002",
    "test": "004_KAN01_001 006_KAN01_002 010_KAN01_004 059_KAN01_001 061z_KAN01_002 073_KAN02_002 "
    "ex03_KAN02_012 ex04_KAN02_004",
}
_SPLIT_OF = {f"D1_{clip}": split for split, clips in _HELD_OUT.items() for clip in clips.split()}


def clip_name(path: Path) -> str:
    """The file's name without `.bvh` or `.bvh.gz`."""
    return (path.with_suffix("") if path.suffix.lower() == ".gz" else path).stem


def find_clips(folder: Path, split: str | None = None) -> list[Path]:
    """The BVH files in `folder`: all of them, or those of one of SPLITS."""
    # Hidden files, such as macOS's `._*`, are not clips.
    files = [path for path in sorted(folder.glob("[!.]*")) if not path.is_dir()]
    clips = [path for path in files if path.name.lower().endswith((".bvh", ".bvh.gz"))]
    clips = [path for path in clips if split in (None, _SPLIT_OF.get(clip_name(path), "train"))]
    if not clips:
        kind = f"{split} clips of the MANN capture" if split else "BVH files"
        raise InputError(f"{folder} holds no {kind}. Name the folder that has the .bvh files.")
    return clips
