"""Whatever happens to a job, it ends in the unbroken run's result or a refusal, and spares users' files.

Each round draws a history of kills, repeats, second runs, shards, changed inputs and users' own files.
Set MMRGBTDOG_JOB_ROUNDS to try more than the quick default.
"""

import json
import os
import random
import re
import shutil
import threading
from collections.abc import Callable
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import cv2
import pytest
from toy_dogs import REPO
from toy_pen import write_walk
from toy_videos import RED, ToyPredictor, encode, scene

from mmrgbtdog import schema
from mmrgbtdog.depth import night
from mmrgbtdog.depth.models import load_model
from mmrgbtdog.errors import InputError
from mmrgbtdog.fit import photos as fit
from mmrgbtdog.fit.pgt import make_pgt
from mmrgbtdog.fit.real_dogs import collect_real_dogs
from mmrgbtdog.fit.result import read_fit
from mmrgbtdog.io.annotations import dog_annotation, write_annotations
from mmrgbtdog.io.images import read_photo, write_photo
from mmrgbtdog.io.masks import box_of
from mmrgbtdog.jobs.journal import Journal
from mmrgbtdog.jobs.record import RECORD_NAME, Record
from mmrgbtdog.label.photos import label_keypoints
from mmrgbtdog.predict.files import predict_files
from mmrgbtdog.predict.videos import track_video
from mmrgbtdog.report.make import make_report
from mmrgbtdog.shard import Shard
from mmrgbtdog.synth.kennel.nights.writer import synth_night
from mmrgbtdog.synth.kennel.recording import synth_kennel
from mmrgbtdog.synth.photos.folder import write_synth_photos

ROUNDS = int(os.environ.get("MMRGBTDOG_JOB_ROUNDS", 4))
IN, OUT, LABELS = Path("in"), Path("out"), Path("labels.json")
RELEASED = REPO / "tests/released/0.1.0"
PHOTOS, VIDEOS = ("a.jpg", "b.jpg", "sub/c.jpg"), ("v.mp4", "w.mp4", "sub/x.mp4")


@dataclass(frozen=True)
class Case:
    """`run` takes whether to use other settings, and the job's options. Its first input is never deleted."""

    run: Callable
    inputs: tuple = ()
    out: Path = OUT
    shards: bool = False


def predicting(out):
    return lambda other, **options: predict_files(
        IN, out, ToyPredictor(), "ap10k" if other else None, **options
    )


def reporting(out):
    # Among its videos, a report that names no model would keep the other model's tracks.
    return lambda other, **how: make_report(IN, out, model="other" if other and out != IN else None, **how)


def fitting(other, **options):
    fit.fit_photos(
        IN, OUT, LABELS, "ap10k" if other else "rgbt", batch=2, meshes=False, overlays=False, **options
    )


def from_fits(make):
    def run(other, **options):
        make(fits_of(tuple(path.read_bytes() for path in sorted(IN.rglob("*.jpg")))), other, **options)

    def fits_of(photos):
        if made.get("photos") != photos or not Path("fits").exists():
            with unwatched():
                fit.fit_photos(IN, "fits", LABELS, meshes=False, overlays=False, overwrite=True)
        made["photos"] = photos
        return Path("fits")

    made = {}
    return run


CASES = {
    "predict": Case(predicting(OUT), (*PHOTOS, *VIDEOS), shards=True),
    "predict into its input": Case(predicting(IN), (*PHOTOS, *VIDEOS), IN),
    "track_video": Case(
        lambda other, **how: track_video(IN / "v.mp4", OUT / "v.csv", ToyPredictor(), None, not other, **how),
        VIDEOS[:1],
    ),
    "report": Case(reporting(OUT), VIDEOS),
    "report into its input": Case(reporting(IN), VIDEOS, IN),
    "kennel": Case(
        lambda other, **how: night.analyse_night([IN], OUT, "ssvm", overlay=not other, **how),
        ("0.png", "1.png", "2.png"),
    ),
    "fit": Case(fitting, PHOTOS, shards=True),
    "label": Case(lambda other, **how: label_keypoints(IN, OUT, LABELS, "other" * other, **how), PHOTOS),
    "pgt": Case(from_fits(lambda fits, other, **how: make_pgt(fits, OUT, 0.01 * other, **how)), PHOTOS),
    "real dogs": Case(from_fits(lambda fits, other, **how: collect_real_dogs([fits], OUT, 0, **how)), PHOTOS),
    "synth photos": Case(
        lambda other, **how: write_synth_photos(OUT, 3 + other, 0, IN, 32, **how), PHOTOS, shards=True
    ),
    "synth kennel": Case(
        lambda other, **how: synth_kennel(OUT, 0.3 + other / 10, empty=True, **how), shards=True
    ),
    "synth night": Case(lambda other, **how: synth_night(OUT, 2 + other, fps=1, **how), shards=True),
}


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    """Three versions of each kind of input."""
    folder, photo = tmp_path_factory.mktemp("originals"), read_photo(RELEASED / "synth/images/000000.jpg")
    write_walk(folder / "pen", 3)
    for version in range(3):
        pixels = cv2.ellipse(photo // (2 + version), (40 + version, 50), (20, 12), 0, 0, 360, RED, -1)
        write_photo(folder / f"{version}.jpg", pixels)
        encode(folder / f"{version}.mp4", [scene((60 + 9 * version + 2 * n, 60, RED)) for n in range(5)])
        shutil.copy(folder / f"pen/{version}.png", folder)
    given = stored_fit().evidence
    dog = dog_annotation(box_of(given.silhouette), given.keypoints, 2 * given.confident, given.silhouette)
    entries = [{"file_name": name, "width": 96, "height": 96, "dogs": [dog]} for name in PHOTOS]
    write_annotations(folder / LABELS, entries, schema.KEYPOINT_SETS["rgbt"], {})
    return folder


@cache
def stored_fit():
    return read_fit(RELEASED / "fit/fits/images/000000.jpg.1.npz")[0]


class QuickFitter:
    def __init__(self, model, device=None):
        self.model = model

    def __call__(self, dogs, batch=None):
        return [replace(stored_fit(), evidence=dog) for dog in dogs]


@pytest.fixture(autouse=True)
def quick_models(monkeypatch):
    def predictor(model, device=None):
        toy = ToyPredictor()
        toy.network.fingerprint = model
        return toy

    for module in ("photos", "real_dogs"):
        monkeypatch.setattr(f"mmrgbtdog.fit.{module}.Fitter", QuickFitter)
    monkeypatch.setattr("mmrgbtdog.fit.real_dogs.widened", lambda model: model)
    monkeypatch.setattr("mmrgbtdog.predict.predictor.Predictor", predictor)
    monkeypatch.setattr("mmrgbtdog.label.photos.DogNetwork", lambda model: predictor(model).network)
    monkeypatch.setattr(night, "load_model", cache(load_model))
    for module in ("predict.tracking.passes", "predict.tracking.chunk_store", "depth.scene.detections"):
        monkeypatch.setattr(f"mmrgbtdog.{module}.CHUNK_FRAMES", 2)
    monkeypatch.setattr("mmrgbtdog.welfare.tracking.passes.CHUNK_LOOKS", 1)


WATCH = SimpleNamespace(count=0, at=None, event=None, lock=threading.RLock())


@pytest.fixture(autouse=True)
def watched_disk(monkeypatch):
    """Counts the changes to the disk, and lets something happen just before one of them."""

    def watched(change):
        def call(*arguments, **options):
            with WATCH.lock:
                WATCH.count += 1
                if WATCH.count == WATCH.at:
                    WATCH.event()
                return change(*arguments, **options)

        return call

    for owner, name in (os, "replace"), (os, "unlink"), (os, "rmdir"), (Journal, "append"):
        monkeypatch.setattr(owner, name, watched(getattr(owner, name)))


@contextmanager
def watching(at=None, event=None):
    before, WATCH.count, WATCH.at, WATCH.event = vars(WATCH).copy(), 0, at, event
    try:
        yield
    finally:
        vars(WATCH).update(before)


unwatched = watching


class Killed(BaseException):
    pass


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


class History:
    """One user's folder, in the working directory."""

    def __init__(self, case, originals, seed):
        self.case, self.originals, self.random = case, originals, random.Random(seed)
        self.versions, self.own, self.log = {}, {}, []
        for path in Path().iterdir():
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        shutil.copy(originals / LABELS, LABELS)
        if "0.png" in case.inputs:
            self.write_own(IN / "camera.json", (originals / "pen/camera.json").read_bytes())

    def write_own(self, path, content):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        self.own[path] = content

    def set_inputs(self, versions):
        for name, version in versions.items():
            if version is None:
                self.own.pop(IN / name, None)
                (IN / name).unlink(missing_ok=True)
            else:
                self.write_own(IN / name, (self.originals / f"{version}{Path(name).suffix}").read_bytes())
        self.versions |= versions

    def run(self, other=False, **options):
        """None, or the refusal."""
        self.log.append((other, options))
        try:
            self.case.run(other, **options)
        except InputError as refusal:
            self.log.append(str(refusal))
            return str(refusal)
        finally:
            assert {path: path.read_bytes() for path in self.own if path.is_file()} == self.own, str(self.log)

    def any_options(self):
        options = {"overwrite": self.random.random() < 0.5, "other": self.random.random() < 0.15}
        if self.case.shards and self.random.random() < 0.25:
            options["shard"] = Shard(self.random.randint(1, 2), 2)
        return options

    def repeat(self, changes):
        self.run(**self.any_options())

    def kill(self, changes):
        """The folder is put back as it was at that moment, so no tidying up counts."""

        def die():
            with unwatched():
                shutil.copytree(self.case.out, "moment")
            raise Killed

        with watching(self.random.randint(1, changes), die), suppress(Killed):
            self.log.append(f"killed at {WATCH.at}")
            self.run(**self.any_options())
        if Path("moment").exists():
            shutil.rmtree(self.case.out)
            Path("moment").rename(self.case.out)

    def double(self, changes):
        def second_run():
            if (self.case.out / ".mmrgbtdog.lock").exists():  # It would wait for that moment to pass.
                WATCH.at += 1
            elif any(self.case.out.glob(".mmrgbtdog-*")):
                with unwatched():
                    before = contents(self.case.out).keys()
                    assert "another run" in self.run(**options), str(self.log)
                    assert {
                        name for name in contents(self.case.out).keys() - before if "/" not in name
                    } == set()

        options = self.any_options()
        with watching(self.random.randint(1, changes), second_run):
            self.run(**options)

    def change_an_input(self, changes):
        if self.case.inputs:
            name = self.random.choice(self.case.inputs)
            version = self.random.choice([0, 1, 2, *[None] * (name != self.case.inputs[0]) * 2])
            self.log.append(f"{name} becomes {version}")
            self.set_inputs({name: version})

    def save_a_file(self, results):
        """Over a result, under a result's name, or beside one."""
        name = Path(self.random.choice(results))
        if name.name != "settings.csv" and not (
            self.case.out == IN and name.suffix in (".mp4", ".jpg", ".png")
        ):
            beside = name.with_name(f"my-{name.name}" + ".txt" * name.match("0*.png"))
            path = self.case.out / self.random.choice([name, beside])
            self.log.append(f"the user saves {path}")
            self.write_own(path, b"the user's own")

    def follow_the_refusals(self):
        overwrite = self.random.random() < 0.5
        for _ in range(12):
            recorded = Record(self.case.out).files
            if (refusal := self.run(overwrite=overwrite)) is None:
                return recorded
            if named := re.match(r"(\S+) (is not|was changed)", refusal):
                assert self.own.pop(Path(named[1]), None), str(self.log)
                os.unlink(named[1])
            elif "shard" in refusal:
                for number in (1, 2):
                    self.run(overwrite=True, shard=Shard(number, 2))
                for path in [path for path in self.own if str(path) in str(self.log[-1])]:
                    del self.own[path]
                    path.unlink()
            else:
                assert "`overwrite=True`" in refusal and not overwrite, str(self.log)
                overwrite = True
        raise AssertionError(self.log)

    def results(self):
        found = contents(self.case.out)
        return {
            name: found[name]
            for name in found
            if self.case.out / name not in self.own and name != RECORD_NAME
        }


@pytest.mark.parametrize("name", CASES)
def test_any_history_ends_in_the_unbroken_result(name, originals, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    case = CASES[name]

    @cache
    def unbroken(versions):
        fresh = History(case, originals, 0)
        fresh.set_inputs(dict(versions))
        with watching():
            assert fresh.run() is None
            return fresh.results(), WATCH.count

    first = tuple((name, place % 3) for place, name in enumerate(case.inputs))
    usual, changes = unbroken(first)
    assert usual
    for seed in range(ROUNDS):
        history = History(case, originals, f"{name} {seed}")
        history.set_inputs(dict(first))
        events = [*[history.kill] * 4, history.double, history.repeat, *[history.change_an_input] * 3, None]
        for event in history.random.choices(events, k=history.random.randint(2, 6)):
            event(changes) if event else history.save_a_file(sorted(usual))
        recorded, found = history.follow_the_refusals(), history.results()
        expected, _ = unbroken(tuple(history.versions.items()))
        if name.startswith("predict"):  # A video's finished results outlive it.
            gone = [video.removesuffix("mp4") for video in VIDEOS if history.versions[video] is None]
            found = {
                file: found[file] for file in found if not (file.startswith(tuple(gone)) and file in recorded)
            }
        if name == "report into its input":  # With the same videos, it does not write the tracks again.
            expected = {file: expected[file] for file in expected if IN / file not in history.own}
        assert found.keys() == expected.keys(), str(history.log)
        for file, content in found.items():
            read = json.loads if file == "summary.json" else bytes  # A setting of 3 is read back as 3.0.
            assert read(content) == read(expected[file]), f"{file}: {history.log}"
