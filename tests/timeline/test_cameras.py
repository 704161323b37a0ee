"""Which files are one camera's, and which hold the same time twice."""

import shutil
from datetime import datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st
from toy_timelines import LONDON, names_of, settled, source, starts_of
from toy_videos import RED, encode, scene

from mmrgbtdog.errors import InputError
from mmrgbtdog.timeline.settle import settle_timeline
from mmrgbtdog.timeline.sources import video_sources

A, B, C, D = (f"20260314_22{minute:02}00" for minute in (0, 1, 2, 3))


@pytest.mark.parametrize(
    "cameras",
    [
        {"ch01": [f"ch01_{A}"], "ch02": [f"ch02_{A}"]},
        {"ch01": [f"ch01_{A}"], "ch02": [f"ch02_{B}"]},
        {"cam1": [f"{A}_cam1"], "cam2": [f"{B}_cam2"]},
        {"Bella": [f"Bella_{B}"], "Rex": [f"Rex_{A}"]},
        {"left": [f"{A}_left"], "right": [f"{B}_right"]},
        {"D01": [f"D01_{A}", f"D01_{C}"], "D02": [f"D02_{B}"]},
        {"D01": [f"D01_{A}"], "D02": [f"D02_{A}"]},
        {"1": [f"1/{A}", f"1/{C}"], "2": [f"2/{B}", f"2/{D}"]},
        {"1": [f"{A}_1", f"{B}_1"], "2": [f"{A}_2", f"{B}_2"]},
        {"NVR_01": ["NVR_01_20260314220000"], "NVR_02": ["NVR_02_20260314230000"]},
        {"a": ["2026-03-14/22/a/00.00"], "b": ["2026-03-14/23/b/00.00"]},
        {"Bella": ["Bella/IMG_0002"], "Rex": ["Rex/IMG_0001"]},
        {"pen1": ["pen1_001", "pen1_002"], "pen2": ["pen2_001"]},
        {"Pen_A": ["Pen A/23-59-00", "Pen A/00-00-00"], "Pen_B": ["Pen B/00-00-00"]},
        {"camera_CON": [f"CON_{A}"], "camera_tables": [f"tables_{A}"]},
        {"": [f"evening_{A}", f"night_{B}"]},
        {"pen4": [f"Monday/pen4_{A}", f"card 2/Pen 04_{B}", f"14/pen4_{C}_person", f"pen4/pen4_{D}_x81k"]},
        {"": [f"0001_{A}", f"0002_{B}", f"0003_{C}"]},
        {"": ["walk", "sleep", "more/run1"]},
        {"": [f"{A}_001", f"{A}_002", f"{C}_001"]},
        {"pen4": [f"pen4_{A}_1", f"pen4_{A}_2"]},
    ],
    ids=lambda cameras: next(iter(cameras.values()))[0],
)
def test_cameras_are_told_apart(cameras):
    timeline = settled(*(name for names in cameras.values() for name in names))
    assert {camera.name: names_of(camera) for camera in timeline.cameras} == cameras
    assert all(len(set(starts_of(camera))) == len(camera.recordings) for camera in timeline.cameras)


def test_serial_numbers_and_clocks_tell_depth_cameras_apart():
    def bag(name, start_s, serial=None):
        return source(f"{name}.bag", None if serial else 60, None, start_s=1.77e9 + start_s, serial=serial)

    def cameras(*bags):
        return {camera.name: names_of(camera) for camera in settled(*bags).cameras}

    assert cameras(bag("b", 99, "71"), bag("a", 0, "71"), bag("c", 500, "82")) == {
        "71": ["a", "b"],
        "82": ["c"],
    }
    assert cameras(bag("rex", 99), bag("bo", 0)) == {"": ["bo", "rex"]}
    assert cameras(bag("rex", 9), bag("bo", 0)) == {"bo": ["bo"], "rex": ["rex"]}


def test_pictures_of_another_size_are_another_camera():
    timeline = settled(source("a.mp4"), source("b.mp4", size=(480, 640)), source("c.mp4"))
    assert {one.name: names_of(one) for one in timeline.cameras} == {"480x640": ["b"], "640x480": ["a", "c"]}


@pytest.mark.parametrize(
    ("main", "lesser"),
    [
        ("RecM02_{}_220100_6D28808_1A", "RecS02_{}_220100_2B14808_32"),
        ("NVR_ch1_main_{}", "NVR_ch1_extra1_{}"),
        ("pen_{}", "pen_{}_sub"),
        ("main/{}", "substream/{}"),
    ],
)
def test_the_main_stream_is_used_unless_it_has_less(main, lesser):
    small = [source(f"{lesser.format(at)}.mp4", size=(320, 240)) for at in (A, B)]
    [camera] = settled(*small, main.format(A), main.format(B)).cameras
    assert (names_of(camera), "sub-stream" in camera.notes[-1]) == ([main.format(A), main.format(B)], True)
    [camera] = settled(*small, main.format(A)).cameras
    assert (camera.size, len(camera.recordings)) == ((320, 240), 2)


@pytest.mark.parametrize(
    ("names", "cause", "starts_s"),
    [
        ([f"{A}_1", f"{A}_2"], "parts of one recording, or two cameras", [0, 60]),
        ([A, "20260314_220020", B], "cover the same time", [0, 20, 60]),
        ([f"pen4_20260314_220{at}" for at in ("000", "030", "100", "130")], "recorder_zone", [0, 30, 60, 90]),
    ],
)
def test_the_same_time_twice_is_asked_about(names, cause, starts_s):
    with pytest.raises(InputError, match=cause):
        settled(*names)
    assert starts_of(settled(*names, one_camera=True).cameras[0]) == starts_s


def test_the_suggested_pattern_names_the_cameras():
    assert [one.name for one in settled(f"{A}_1", f"{A}_2", name_pattern="*_{camera}").cameras] == ["1", "2"]


def test_a_named_cameras_overlaps_are_no_gaps_and_no_question():
    again = source(f"pen4_{A} (1).mp4", 30)
    [camera] = settled(source(f"pen4_{A}.mp4", 600), again, f"pen4_{B}", "pen4_20260314_220950").cameras
    assert (starts_of(camera), camera.gaps_s) == ([0, 60, 590], [])
    assert "overlap by 0:01:10" in camera.notes[-2] and "(1).mp4" in camera.notes[-1]


def test_a_stray_is_named_and_the_rest_keep_their_clock():
    for names in [f"pen4_{A}", f"pen4_{C}", "highlights"], [A, C, "highlights"]:
        timeline = settled(*names)
        assert (starts_of(timeline.cameras[0]), len(timeline.cameras)) == ([0, 120], 1)
        assert "highlights.mp4: its name does not tell" in timeline.skipped[0]
    assert [len(camera.recordings) for camera in settled(A, "a", "b", "c").cameras] == [1, 3]


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return encode(tmp_path_factory.mktemp("clip") / "a.mp4", [scene((60, 60, RED))] * 3)


def kept(folder):
    [camera] = settle_timeline(video_sources(sorted(folder.rglob("*.*")))[0]).cameras
    return [place.path.relative_to(folder).as_posix() for place in camera.recordings], camera.notes


@pytest.mark.parametrize("stem", [f"pen4_{A}", "walk", "GH010041"])
@pytest.mark.parametrize(
    "copy",
    ["{} (1).mp4", "{} - Copy.mp4", "{} copy 2.mp4", "Copy of {}.mp4", "usb/{}.mp4", "{}.mov", "best.mp4"],
)
def test_a_copy_counts_once(clip, tmp_path, stem, copy):
    (tmp_path / "usb").mkdir()
    for name in f"{stem}.mp4", copy.format(stem):
        shutil.copy(clip, tmp_path / name)
    files, notes = kept(tmp_path)
    assert len(files) == 1 and "as a copy" in notes[-1]
    assert files == [f"{stem}.mp4"] or copy in ("{}.mov", "best.mp4")


def test_a_conversion_is_a_copy_and_a_numbered_series_is_none(tmp_path):
    for x, name in enumerate(["walk.mp4", "walk.mkv", "pen (1).mp4", "pen (2).mp4"]):
        encode(tmp_path / name, [scene((60 + 9 * x, 60, RED))] * 3)
    assert [name[:5] for name in kept(tmp_path)[0]] == ["pen (", "pen (", "walk."]


def test_an_iphones_own_tag_gives_the_clock(tmp_path):
    for name, minute in ("IMG_9999.mov", 0), ("IMG_0001.mov", 5):
        tag = {"com.apple.quicktime.creationdate": f"2026-03-14T22:0{minute}:00+0100"}
        pictures = [scene((60 + minute, 60, RED))] * 3
        encode(
            tmp_path / name,
            pictures,
            prepare=lambda s, tag=tag: s.container.metadata.update(tag),
            movflags="use_metadata_tags",
        )
    [camera] = settle_timeline(video_sources(sorted(tmp_path.iterdir()))[0]).cameras
    assert (camera.start, starts_of(camera)) == (datetime(2026, 3, 14, 21, tzinfo=timezone.utc), [0, 300])


def clocks_go_back(name, minutes=range(0, 180, 20), duration_s=30, written=False):
    """Files from 00:40 summer time in London, whose names run through 01:00 to 02:00 twice."""
    first = datetime(2026, 10, 24, 23, 40, tzinfo=timezone.utc)
    moments = [(first + timedelta(minutes=minute)).astimezone() for minute in minutes]
    return [
        source(
            name.format(at, n, "DST" * (at.tzname() == "BST")),
            duration_s,
            written_s=(None, at.timestamp() + 30 if written else 2e9),
        )
        for n, at in enumerate(moments)
    ]


@pytest.mark.parametrize(
    ("name", "options", "evidence"),
    [
        ("RecM02_{2}{0:%Y%m%d_%H%M%S}_000000_A_{1}F.mp4", {}, "by the DST"),
        (
            "pen4_{0:%Y%m%d_%H%M%S}.mp4",
            {"minutes": range(0, 180, 17), "written": True},
            "when they were written",
        ),
        ("pen4_{0:%Y%m%d_%H%M%S}_{1:04}.mp4", {}, "by the numbers"),
        ("{0:%Y%m%d_%H%M%S}.mp4", {"minutes": range(0, 180, 17), "duration_s": 1020}, "how they join up"),
        ("{0:%Y%m%d_%H%M%S%z}.mp4", {}, "read in +0"),
    ],
)
def test_the_repeated_hour_is_ordered_by_other_evidence(set_zone, name, options, evidence):
    set_zone(LONDON)
    files = clocks_go_back(name, **options)
    [camera] = settled(*sorted(files, key=lambda file: file.path)).cameras
    assert starts_of(camera) == [60 * minute for minute in options.get("minutes", range(0, 180, 20))]
    assert [place.path for place in camera.recordings] == [file.path for file in files]
    assert evidence in " ".join(camera.notes)


def test_a_name_that_was_taken_is_the_second_hours(set_zone):
    set_zone(LONDON)
    names = [f"pen4_20261025_{hour}" for hour in ("000000", "010000", "010000 (1)", "020000")]
    [camera] = settled(*reversed(names), duration_s=3600).cameras
    assert (names_of(camera), starts_of(camera)) == (names, [0, 3600, 7200, 10800])


def test_the_repeated_hour_is_asked_about_without_evidence(set_zone):
    set_zone(LONDON)
    files = clocks_go_back("pen4_{0:%Y%m%d_%H%M%S}.mp4", [0, 30, 150])
    with pytest.raises(InputError, match="01:10 BST or an hour later, at 01:10 GMT"):
        settled(*files)
    for answer, starts_s in ("first", [0, 1800, 9000]), ("second", [0, 5400, 9000]), ("omit", [0, 9000]):
        assert starts_of(settled(*files, repeated_hour=answer).cameras[0]) == starts_s


@given(st.lists(st.sets(st.integers(0, 3000), min_size=1, max_size=8), min_size=1, max_size=3), st.randoms())
def test_any_cameras_come_back_as_they_recorded(schedules, random):
    first = datetime(2026, 6, 1, 20)
    names = [
        f"ch{n}_{first + timedelta(minutes=m):%Y%m%d_%H%M%S}" for n, its in enumerate(schedules) for m in its
    ]
    random.shuffle(names)
    expected = [[60 * (minute - min(its)) for minute in sorted(its)] for its in schedules]
    assert [starts_of(camera) for camera in settled(*names).cameras] == expected
