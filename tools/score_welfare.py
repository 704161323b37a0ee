"""Score postures, distance and bouts against the scripts of simulated nights."""

import argparse
from pathlib import Path

from mmrgbtdog.cli.tool import run_tool
from mmrgbtdog.evaluate.photo_postures import score_photos
from mmrgbtdog.evaluate.welfare_nights import filmed, print_scores, recorded, scripted


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    sources = parser.add_subparsers(required=True, dest="source")
    files = sources.add_parser("recorded", help="rendered nights that `kennel` has been run on")
    files.add_argument("nights", type=Path, help="holds a folder for each night")
    files.add_argument("results", type=Path, help="holds the results of each, under the same name")
    scripts = sources.add_parser(
        "scripted", help="unrendered nights, with made-up errors in place of a detector"
    )
    scripts.add_argument("--fps", type=float, default=10)
    films = sources.add_parser("filmed", help="nights rendered as colour or infrared video, through `report`")
    films.add_argument("films", type=Path, help="for the videos; those that are there are reused")
    films.add_argument("results", type=Path, help="for their reports, likewise")
    films.add_argument("--corners", action="store_true", help="give the floor's corners")
    for source, count in (scripts, 16), (films, 6):
        source.add_argument("--split", choices=("validation", "test"), default="validation")
        source.add_argument("--count", type=int, default=count)
        source.add_argument("--mocap", type=Path, default=Path("data/mocap-mann-dog"), metavar="DIR")
    pictures = sources.add_parser("photos", help="the posture network on `fast`'s keypoints of real dogs")
    pictures.add_argument("--photos", type=Path, default=Path("data/unlabelled-dogs"), metavar="DIR")
    options = vars(parser.parse_args())
    if (kind := options.pop("source")) == "photos":
        score_photos(options["photos"])
    else:
        print_scores(list({"recorded": recorded, "scripted": scripted, "filmed": filmed}[kind](**options)))


if __name__ == "__main__":
    run_tool(main)
