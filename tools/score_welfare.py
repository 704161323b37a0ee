"""Score rest, postures, distance and bouts on simulated nights, and the pen tracker on real pens."""

import argparse
from pathlib import Path

from mmrgbtdog.cli.tool import run_tool
from mmrgbtdog.evaluate.welfare_films import FIRST_SEED, compare_cut, compare_paired, film
from mmrgbtdog.evaluate.welfare_nights import filmed, print_scores, recorded, scripted
from mmrgbtdog.evaluate.welfare_real import score_dog_free, score_pen_cameras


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
    films.add_argument("--corners", action="store_true", help="give the floor's corners")
    cut = sources.add_parser("cut", help="the first of those nights, whole and cut into files")
    cut.add_argument("--files", type=int, default=13)
    paired = sources.add_parser("paired", help="the first two, alone and side by side in one video")
    for source in films, cut, paired:
        source.add_argument("films", type=Path, help="for the videos; those that are there are reused")
        source.add_argument("results", type=Path, help="for their reports, likewise")
    for source in scripts, films, cut, paired:
        source.add_argument("--split", choices=("validation", "test"), default="validation")
        source.add_argument("--mocap", type=Path, default=Path("data/mocap-mann-dog"), metavar="DIR")
    for source, count in (scripts, 16), (films, 6):
        source.add_argument("--count", type=int, default=count)
    pens = sources.add_parser("pens", help="the clips of `pen-cameras`, and its stills held as video")
    photos = sources.add_parser("dog-free", help="photos with no dog, held as video")
    photos.add_argument("--split", choices=("val", "test"), default="val")
    for source in pens, photos:
        source.add_argument("--data", type=Path, default=Path("data"), metavar="DIR")
    args = parser.parse_args()
    options = {name: value for name, value in vars(args).items() if name != "source"}
    if args.source == "cut":
        compare_cut(film(args.films, args.mocap, args.split, FIRST_SEED), args.results, args.files)
    elif args.source == "paired":
        left, right = (film(args.films, args.mocap, args.split, FIRST_SEED + n) for n in range(2))
        compare_paired(left, right, args.results)
    elif args.source == "pens":
        score_pen_cameras(args.data)
    elif args.source == "dog-free":
        score_dog_free(args.data, args.split)
    else:
        nights = {"recorded": recorded, "scripted": scripted, "filmed": filmed}[args.source](**options)
        print_scores(list(nights))


if __name__ == "__main__":
    run_tool(main)
