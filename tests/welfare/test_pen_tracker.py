"""`report` on toy pens: memory, patterns, visitors, a moving camera, several pens, and the overlay."""

import json

import cv2
import numpy as np
import pytest
from toy_videos import BLUE, GREEN, RED, ToyDetector, ToyPredictor, _blobs, encode, scene

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.video import Video
from mmrgbtdog.predict import predictor
from mmrgbtdog.predict.detector import Detections
from mmrgbtdog.report.compare.make import compare_results
from mmrgbtdog.report.make import make_report
from mmrgbtdog.welfare.floor import Floor
from mmrgbtdog.welfare.settings import Settings
from mmrgbtdog.welfare.tracking import passes
from mmrgbtdog.welfare.tracking.change import changed_pixels, watched_box
from mmrgbtdog.welfare.tracking.overlay import captions
from mmrgbtdog.welfare.tracking.sightings import read_sightings

GROUND = cv2.resize(np.random.default_rng(1).integers(30, 70, (24, 48), np.uint8), (240, 120))
DOG = (250, 120, 120)
WALK = [scene((40 + 8 * step, 80, DOG), ground=GROUND) for step in range(15)]


class PenDetector(ToyDetector):
    """Red is plainly a dog, and green a person. Blue is a doubtful dog, as a curled one or a pattern is."""

    def __call__(self, rgb, pixels=None):
        self.searches += 1
        found = list(_blobs(rgb))
        scores = np.array([(0.9, 0, 0), (0, 0.9, 0), (0.3, 0, 0)])[[channel for channel, *_ in found]]
        return Detections(np.reshape([box for *_, box in found], (-1, 4)), scores)


@pytest.fixture(autouse=True)
def toy(monkeypatch):
    toy = ToyPredictor()
    toy.detector = PenDetector()
    monkeypatch.setattr(predictor, "Predictor", lambda *_: toy)
    return toy


def pen(*things):
    return scene(*things, ground=GROUND)


def film(path, pictures):
    return encode(path, pictures, np.arange(len(pictures)) / 5)


def report(folder, pictures, **options):
    return make_report(film(folder / "pen.mp4", pictures), folder / "out", **options).measures


def test_a_dog_that_curls_up_is_remembered_across_files_at_little_cost(tmp_path, toy):
    pictures = [*WALK, *[pen((160, 80, BLUE))] * 135]
    whole = report(tmp_path, pictures)
    assert (whole.visible_s, whole.rest_s) == pytest.approx((30, 27), abs=0.7)
    assert toy.network.calls < 25
    for number, first in enumerate(range(0, 150, 10)):
        film(tmp_path / f"parts/{number}.mp4", pictures[first : first + 10])
    cut = make_report(tmp_path / "parts", tmp_path / "cut").measures
    totals = [(night.duration_s, night.visible_s, night.rest_s, night.distance) for night in (whole, cut)]
    assert totals[1] == pytest.approx(totals[0], rel=0.02)


def test_a_pattern_is_not_the_dog_nor_a_second_one(tmp_path):
    empty = [pen((200, 25, BLUE))] * 20
    night = report(
        tmp_path, [*empty, *(pen((200, 25, BLUE), (40 + 8 * n, 80, DOG)) for n in range(15)), *empty]
    )
    assert (night.visible_s, night.states_s["second_dog"]) == pytest.approx((3, 0), abs=0.5)


@pytest.mark.parametrize(("colour", "flag"), [(GREEN, "person"), (RED, "second_dog")])
def test_a_visitor_is_flagged_and_never_scored(tmp_path, colour, flag):
    visit = [pen((152, 80, DOG), (30 + 8 * n, 25, colour)) for n in range(15)]
    night = report(tmp_path, [*WALK, *visit, *WALK[-1:] * 15])
    assert (night.states_s[flag], night.visible_s) == pytest.approx((3.5, 5.5), abs=0.9)


def test_a_camera_that_pans_gives_no_distance_and_a_change_of_light_is_no_move(tmp_path):
    panning = report(tmp_path / "a", [np.roll(WALK[5], 3 * step, axis=1) for step in range(20)])
    assert np.isnan(panning.distance) and panning.visible_s > 3
    assert json.loads((tmp_path / "a/out/summary.json").read_text())["distance_body_lengths"] is None
    (row,) = compare_results(tmp_path / "a/out", tmp_path / "c", settings=Settings(shortest_rest_s=2)).rows
    assert row["not_compared_because"] == "camera moved"
    relit = report(tmp_path / "b", [*WALK, *[cv2.convertScaleAbs(WALK[-1], alpha=0.8, beta=15)] * 10])
    assert relit.distance > 1 and not relit.camera_moved


def test_noise_and_exposure_are_no_change():
    rng = np.random.default_rng(0)
    earlier = rng.uniform(40, 200, (60, 80))
    now = 1.2 * earlier + rng.normal(0, 2, earlier.shape)
    now[:10, :10] = earlier[:10, :10] - 35
    changed = changed_pixels(now.round().astype(np.uint8), earlier.round().astype(np.uint8))
    assert changed[:10, :10].all() and changed.sum() == 100


def box(left, top, right, bottom):
    return [[left, top], [right, top], [right, bottom], [left, bottom]]


def test_two_pens_from_one_pass_give_what_each_gives_alone(tmp_path, monkeypatch):
    left, right = [*WALK, *WALK[-1:] * 15], [*WALK[::-1], *WALK]
    alone = [report(tmp_path / name, its) for name, its in (("left", left), ("right", right))]
    pens = [
        {
            "dog": "Rex",
            "outline": box(0, 0, 240, 120),
            "zones": [{"name": "bed", "outline": box(110, 0, 240, 120)}],
        },
        {"name": "B/2", "outline": box(240, 0, 480, 120), "leave_out": [["08:00", "09:00"]]},
    ]
    (tmp_path / "pens.json").write_text(json.dumps({"pens": pens}))
    video = film(tmp_path / "both.mp4", [np.hstack(pair) for pair in zip(left, right, strict=True)])
    with pytest.raises(InputError, match="B/2 has hours to leave out"):
        make_report(video, tmp_path / "out", pens=tmp_path / "pens.json")
    opened, track = [], passes.track_pens
    monkeypatch.setattr(passes, "track_pens", lambda *given: (opened.append(len(given[1])), track(*given)))
    both = make_report(video, tmp_path / "out", pens=tmp_path / "pens.json", start="07:00").by_folder
    assert ([folder.name for folder in both], opened) == (["Pen_1", "B_2"], [2])
    for one, its in zip(alone, both.values(), strict=True):
        assert (its.visible_s, its.distance) == pytest.approx((one.visible_s, one.distance), rel=0.05)
    summary = json.loads((tmp_path / "out/Pen_1/summary.json").read_text())
    assert (summary["name"], summary["zones_s"]["bed"]) == ("Rex", pytest.approx(4.2, abs=0.7))
    later = make_report(tmp_path / "out/B_2", tmp_path / "later", start="07:59:58").measures
    assert (later.duration_s, later.states_s["left_out"], opened) == (pytest.approx(2), pytest.approx(4), [2])


def test_corners_outside_the_picture_are_refused_before_any_work(tmp_path, toy):
    with pytest.raises(InputError, match=r"corner \(900, 120\) is outside the 240 x 120 picture"):
        report(tmp_path, WALK, floor=Floor([(0, 120), (900, 120), (200, 20), (40, 20)], 2, 3))
    assert (toy.detector.searches, (tmp_path / "out").exists()) == (0, False)


def test_an_interrupted_video_resumes_to_the_same_sightings(tmp_path, toy, monkeypatch):
    monkeypatch.setattr(passes, "CHUNK_LOOKS", 4)
    video = film(tmp_path / "pen.mp4", WALK * 2)
    make_report(video, tmp_path / "whole")
    calls, look = toy.network.calls, passes.PenTracker.look
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(passes.PenTracker, "look", lambda *its: look(*its) if its[1].index < 22 else 1 / 0)
        make_report(video, tmp_path / "out")
    make_report(video, tmp_path / "out")
    assert len({(tmp_path / name / "tracks/pen.npz").read_bytes() for name in ("whole", "out")}) == 1
    assert toy.network.calls < 2 * calls + 5


def test_the_overlay_shows_the_reports_own_state_and_follows_the_settings(tmp_path):
    night, overlay = report(tmp_path, [*WALK, *WALK[-1:] * 35]), tmp_path / "out/tracks/pen.overlay.mp4"

    def banner():
        return list(Video(overlay).frames())[-1].rgb[:20] > 128

    assert not captions(night, np.array([8.0]))[0].endswith("rest")
    written = banner().sum()
    night = make_report(
        tmp_path / "out", tmp_path / "out", Settings(shortest_rest_s=5), overwrite=True
    ).measures
    assert captions(night, np.array([8.0]))[0].endswith(", rest") and banner().sum() > written > 0


def test_cutting_a_quick_video_changes_no_look(tmp_path):
    def looks_s(path):
        return np.concatenate([chunk.looks["time_s"] for chunk in read_sightings(path)])

    for number, count in enumerate((10, 11, 9, 1)):
        encode(tmp_path / f"parts/{number}.mp4", WALK[number : number + count], np.arange(count) / 20)
    make_report(tmp_path / "parts", tmp_path / "out")
    times_s = [looks_s(tmp_path / f"out/tracks/{n}.npz") + at_s for n, at_s in enumerate((0, 0.5, 1.05, 1.5))]
    assert np.concatenate(times_s) == pytest.approx(0.15 * np.arange(11), abs=0.002)


def test_no_overlay_or_frame_shows_the_hours_left_out(tmp_path):
    pens = {"outline": box(0, 0, 240, 120), "leave_out": [["08:00", "09:00"]]}
    (tmp_path / "pens.json").write_text(json.dumps({"pens": [pens]}))
    staff = [pen((30 + 8 * n, 25, GREEN)) for n in range(10)]
    report(tmp_path, [*staff, *WALK], pens=tmp_path / "pens.json", start="08:59:58")
    frames = list(Video(tmp_path / "out/tracks/pen.overlay.mp4").frames())
    assert {(frame.time_s > 1.9, frame.rgb[32:].max() > 30) for frame in frames} == {(0, 0), (1, 1)}
    shown = cv2.imread(str(tmp_path / "out/frame.png"))
    assert shown[..., 2].max() > 200 > shown[..., 1].max()


def test_overwriting_removes_our_files_of_a_renamed_pen_and_no_others(tmp_path):
    def folders_after(*names):
        pens = [{"name": name, "outline": box(0, 0, 240, 120)} for name in names]
        (tmp_path / "pens.json").write_text(json.dumps({"pens": pens}))
        make_report(video, out, pens=tmp_path / "pens.json", overwrite=True)
        return sorted(track.parent.name for track in out.rglob("track.npz"))

    video, out = film(tmp_path / "pen.mp4", WALK[:5]), tmp_path / "out"
    make_report(video, out / "monday")
    assert folders_after("A", "B") == ["A", "B", "monday"]
    (out / "B/notes.txt").write_text("mine")
    assert folders_after("A", "Rex") == ["A", "Rex", "monday"]
    assert folders_after("A") == ["monday", "out"]
    assert (out / "B/notes.txt").exists() and not (out / "Rex").exists()


def test_a_pens_margin_stops_at_the_pen_beside_it():
    pen, beside, diagonal = box(0, 0, 100, 100), box(98, 0, 200, 100), box(100, 100, 200, 200)
    assert watched_box(pen, [pen, diagonal]) == [-8, -8, 108, 108]
    assert watched_box(pen, [beside, box(0, -100, 100, -3)]) == [-8, -3, 100, 108]
