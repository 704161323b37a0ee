"""Score `mmrgbtdog gait` on rendered clips, which have their truth beside them, or on real ones."""

import argparse
from pathlib import Path

from mmrgbtdog.cli.tool import run_tool
from mmrgbtdog.evaluate.gait import measured, score_real, score_rendered, write_mirrored
from mmrgbtdog.predict.inputs import find_videos
from mmrgbtdog.synth.walks.truth import SUFFIX


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", nargs="+", type=Path, metavar="VIDEO", help="a video, or a folder of them")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="results, which are reused")
    parser.add_argument("--model", default="fast")
    parser.add_argument("--mirror", action="store_true", help="also measure real clips' mirror images")
    args = parser.parse_args()
    clips = measured(args.videos, args.out, args.model)
    videos = find_videos(args.videos)
    if all(video.with_suffix(SUFFIX).exists() for video in videos):
        print(*score_rendered(clips), sep="\n")
        return
    folder = args.out / "mirrored"
    mirrored = measured(write_mirrored(videos, folder / "videos"), folder, args.model) if args.mirror else []
    print(*score_real(clips, mirrored), sep="\n")


if __name__ == "__main__":
    run_tool(main)
