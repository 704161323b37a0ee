"""The clock that names and folders give."""

from datetime import datetime, time, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from toy_timelines import LONDON, LOS_ANGELES, names_of, settled, source, starts_of

from mmrgbtdog.errors import InputError
from mmrgbtdog.report.request import read_start

NIGHT = datetime(2026, 3, 14, 23, 58)
# {0} is the local time, {1} UTC, {2} Unix time, {3} the end, {4} a counter and {5} the hour of twelve.
SCHEMES = {
    "Hikvision recorder": "D01_{0:%Y%m%d%H%M%S}",
    "Hikvision camera": "192.168.1.64_01_{0:%Y%m%d%H%M%S}000",
    "Hikvision export": "IP Camera1_NVR_NVR_{0:%Y%m%d%H%M%S}_{3:%Y%m%d%H%M%S}_88{4}123",
    "Dahua recorder": "NVR_ch1_main_{0:%Y%m%d%H%M%S}_{3:%Y%m%d%H%M%S}",
    "Amcrest card": "AMC0028V/{0:%Y-%m-%d}/001/dav/{0:%H}/{0:%H.%M.%S}-{3:%H.%M.%S}[M][0@0][0]",
    "Amcrest, gathered": "{0:%Y-%m-%d}/{0:%H.%M.%S}-{3:%H.%M.%S}[R][0@0][0]",
    "Reolink card": "Mp4Record/{0:%Y-%m-%d}/RecM02_DST{0:%Y%m%d_%H%M%S}_{3:%H%M%S}_6D28808_1A46{4}F",
    "Reolink FTP": "{0:%Y/%m/%d}/Pen_00_{0:%Y%m%d%H%M%S}",
    "Wyze": "record/{0:%Y%m%d/%H/%M}",
    "Tapo card": "{0:%Y%m%d_%H%M%S}_tp0000{4}",
    "Tapo": "{2}-17735999{4}0",
    "Eufy": "Camera00/continue/{0:%Y%m}/{0:%Y%m%d}/{0:%Y%m%d%H%M%S}",
    "UniFi": "Pen 4 - {0.month}-{0.day}-{0.year}, {5}.{0:%M.%S%p}",
    "UniFi with a zone": "G4 {1.month}-{1.day}-{1.year}, {1:%H.%M.%S} GMT+0 - 3-15-2026, 09.00.00 GMT+0",
    "UniFi with a zone's name": "G4 {0.month}-{0.day}-{0.year}, {0:%H.%M.%S} PDT - 3-15-2026, 09.00.00 PDT",
    "Synology": "Pen/{0:%Y%m%d%p}/Pen-{0:%Y%m%d-%H%M%S}-{2}000-1",
    "Frigate": "{1:%Y-%m-%d/%H}/pen4/{1:%M.%S}",
    "Frigate's old layout": "{0:%Y-%m/%d/%H}/pen4/{0:%M.%S}",
    "Frigate clip": "front-{2}.000000-ab{4}xyz",
    "Blue Iris": "Cam1.{1:%Y%m%d_%H%M%S}Z",
    "Blink": "{1:%Y-%m-%dT%H_%M_%S}+00_00",
    "Blink's app": "Roof_{0:%Y-%m-%dT%H_%M_%S}-0700",
    "motion": "0{4}-{0:%Y%m%d%H%M%S}",
    "motionEye": "Camera1/{0:%Y-%m-%d/%H-%M-%S}",
    "Xiaomi": "{0:%Y%m%d%H}/{0:%MM%SS}_{2}",
    "Xiaomi's new names": "00_{0:%Y%m%d%H%M%S}_{3:%Y%m%d%H%M%S}",
    "Yi": "{0:%YY%mM%dD%HH}/E1{0:%MM%SS}60",
    "Pixel": "PXL_{1:%Y%m%d_%H%M%S}000.TS",
    "Samsung": "{0:%Y%m%d_%H%M%S}",
    "Android": "VID_{0:%Y%m%d_%H%M%S}_{4}37",
    "OBS": "{0:%Y-%m-%d %H-%M-%S}",
    "macOS": "Screen Recording {0:%Y-%m-%d} at {5}.{0:%M.%S\u202f%p}",
    "a dashboard camera": "{0:%Y_%m%d_%H%M%S}_00{4}",
    "Unix seconds": "{2}",
    "Unix milliseconds": "pen_{2}000",
    "day first": "pen {0:%d.%m.%Y %H.%M.%S}",
    "month first": "pen_{0:%m-%d-%Y_%H%M%S}",
    "day first, unbroken": "{0:%d%m%Y_%H%M%S}",
    "two-digit year": "{0:%m-%d-%y_%H-%M-%S}",
    "a month's name": "{0:%d %b %Y %Hh%Mm%Ss}",
    "a month's name first": "{0:%B %d, %Y %H.%M.%S}",
    "no seconds": "pen_{0:%Y%m%d_%H%M}",
    "time before date": "{0:%H-%M-%S_%Y-%m-%d}",
    "camera between": "{0:%Y-%m-%d}_cam_1_{0:%H%M%S}",
    "nested folders": "{0:%Y/%m/%d/%H}/pen_4_{0:%H_%M_%S}",
    "a folder a file": "{0:%Y-%m-%d_%H-%M-%S}/video",
    "an offset with a colon": "{0:%Y-%m-%dT%H:%M:%S}-07:00",
    "an offset set apart": "pen {1:%Y-%m-%d %H.%M.%S} +0000",
    "a word that is no zone": "{0:%Y%m%d_%H%M%S}_WEST",
    "hours and minutes in dated folders": "{0:%Y-%m-%d/%H-%M}",
    "four digits in dated folders": "{0:%Y%m%d/%H%M}",
    "camera above the hour": "{0:%Y-%m-%d}/pen4/{0:%H/%M.%S}",
    "UTC spelt out": "pen_{1:%Y%m%d_%H%M%S}_UTC",
}


@pytest.fixture(autouse=True)
def pacific(set_zone):
    set_zone(LOS_ANGELES)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_night_over_midnight_is_one_camera_on_the_right_clock(scheme):
    moments = [NIGHT + timedelta(minutes=minutes) for minutes in (0, 1, 2, 75)]
    names = [
        SCHEMES[scheme].format(
            at, at + timedelta(hours=7), int(at.timestamp()), at + timedelta(minutes=1), n, at.hour % 12 or 12
        )
        for n, at in enumerate(moments, 1)
    ]
    timeline = settled(*reversed(names))
    [camera] = timeline.cameras
    assert (camera.start, names_of(camera), timeline.skipped) == (NIGHT.astimezone(), names, ())
    assert (starts_of(camera), camera.gaps_s) == ([0, 60, 120, 4500], [(180, 4500)])


@pytest.mark.parametrize(
    "names",
    [
        ["1000012345"],
        ["1773525612"],
        ["948987989", "949210455", "949533120"],
        ["1712345678", "1712345679", "1712345681"],
        ["1612345678", "1612945671", "1614345600"],
        ["000001", "000002", "000003"],
        ["2026-03-14/000001", "2026-03-14/000002"],
        ["20260314_0001", "20260314_0002", "20260314_0003"],
        ["0007", "0008"],
        ["1201", "1305"],
        ["12-03", "14-03"],
        ["take_01_01", "take_01_02"],
        ["dog_103512", "dog_987654"],
        ["IMG_2200", "IMG_2201"],
        ["VID-20260314-WA0001", "VID-20260314-WA0002"],
        ["WhatsApp Video 2026-03-14 at 22.00.00", "WhatsApp Video 2026-03-14 at 22.00.01"],
        ["drive-download-20260320T101500Z-001/walk"],
        ["pen_2026-03-14", "pen_2026-03-15"],
        ["ff1773525612ab", "walk_1920x1080"],
    ],
    ids=lambda names: names[0],
)
def test_a_number_is_no_time(names):
    [camera] = settled(*names).cameras
    assert (camera.start, names_of(camera), camera.gaps_s) == (None, names, [])
    assert bool(camera.cautions) == (len(names) > 1)


@pytest.mark.parametrize(
    ("names", "readings", "answer", "starts_s"),
    [
        (["1773525612", "1773526001"], "Unix time, or no time", {"name_pattern": "%s"}, [0, 389]),
        (["1773525612", "1773526001"], "name_pattern='none'", {"name_pattern": "none"}, [0, 60]),
        (["p_221507", "p_223412"], "22:15:07, or no time", {"name_pattern": "%H%M%S"}, [0, 1145]),
        (["14-03-26", "15-03-26"], "14:03:26, or no time", {"name_pattern": "none"}, [0, 60]),
        (
            ["03-04-2026 22.00.00", "03-05-2026 22.00.00"],
            "3 April.* or 4 March",
            {"date_order": "mdy"},
            [0, 86400],
        ),
        (["260317_220000"], "26 March 2017.* or 17 March 2026", {"date_order": "ymd"}, [0]),
        (["08-00-00", "20-00-00"], "could begin with", {"start": time(20)}, [0, 43200]),
        (
            ["2026-03-14/00-00-00", "2026-03-14/23-59-00"],
            "could begin with",
            {"start": time(23, 59)},
            [0, 60],
        ),
        (["2026-03-14/00-00-00", "2026-03-14/23-59-00"], "T00:00:00", {"start": time(0)}, [0, 86340]),
        (["20260308_015900", "20260308_020000"], "UTC-08:00", {"recorder_zone": "UTC-8"}, [0, 60]),
        (["p 2026-03-14 22.00.00 CST"], "several time zones", {"recorder_zone": "America/Chicago"}, [0]),
    ],
)
def test_two_readings_are_asked_about(names, readings, answer, starts_s):
    with pytest.raises(InputError, match=readings):
        settled(*names)
    assert starts_of(settled(*names, **answer).cameras[0]) == starts_s


def test_other_evidence_settles_a_date_or_a_number():
    march_s = datetime(2026, 3, 4, 22).timestamp()
    for name in "03-04-2026 22.00.00.mp4", f"{march_s:.0f}.mp4":
        assert settled(source(name, written_s=(None, march_s + 61))).cameras[0].clock_s == march_s
    for later in "03-05-2026 00.10.00", "03-14-2026 22.00.00":
        [camera] = settled("03-04-2026 22.00.00", later).cameras
        assert (camera.clock_s, camera.notes[-1]) == (march_s, "Dates were read month first.")
    night = [
        source("08-00-00.mp4", written_s=(march_s + 43260, None)),
        source("20-00-00.mp4", written_s=(march_s + 60, None)),
    ]
    assert settled(*night).cameras[0].start == time(20)


@pytest.mark.parametrize(
    "names", [["23-59-54", "00-00-00"], ["pen_235954", "pen_000000"], ["11.59.54 pm", "12.00.00 am"]]
)
def test_times_of_day_run_over_midnight(names):
    [camera] = settled(*sorted(names), duration_s=6).cameras
    assert (camera.start, names_of(camera), starts_of(camera)) == (time(23, 59, 54), names, [0, 6])


@pytest.mark.parametrize(
    "names",
    [
        ["GH010041", "GH020041", "GH010042"],
        ["GOPR0041", "GP010041", "GOPR0042"],
        ["GX019999", "GX029999"],
        ["p_12-30-2025", "p_12-31-2025", "p_01-01-2026"],
    ],
)
def test_chapters_and_dates_give_the_order(names):
    [camera] = settled(*sorted(names)).cameras
    assert (names_of(camera), bool(camera.cautions)) == (names, len(names) > 2)


def test_a_pattern_reads_an_unknown_scheme():
    names = ["x/Rex@14.03-26 at 2200", "x/Rex@14.03-26 at 2310", "x/Bo@14.03-26 at 2205"]
    bo, rex = settled(*names, name_pattern="{camera}@%d.%m-%y at %H%M.mp4").cameras
    assert (bo.name, rex.start, starts_of(rex)) == ("Bo", datetime(2026, 3, 14, 22).astimezone(), [0, 4200])
    for pattern, cause in (
        ("%Q", "has %Q"),
        ("%d%H", "whole date"),
        ("%H%H", "twice"),
        ("=%s", "fits no name"),
    ):
        with pytest.raises(InputError, match=cause):
            settled(*names, name_pattern=pattern)


def test_a_recorder_in_another_zone():
    [camera] = settled("pen_20260314_220000", recorder_zone="Europe/Paris").cameras
    assert camera.start.isoformat() == "2026-03-14T14:00:00-07:00"
    with pytest.raises(InputError, match="no time zone"):
        settled("a", recorder_zone="../Paris")


def test_a_counter_is_no_offset():
    [camera] = settled("p_20260314_220000-0100", "p_20260314_220100-0101").cameras
    assert (camera.start.hour, starts_of(camera)) == (22, [0, 60])


def test_a_clock_that_was_never_set():
    [camera] = settled("20000101_000010", "20000101_001010").cameras
    assert (camera.start, starts_of(camera), "not set" in camera.cautions[0]) == (None, [0, 600], True)
    timeline = settled("20260314_220000", "20260314_220100", "19700101_000010")
    assert (starts_of(timeline.cameras[0]), "19700101" in timeline.skipped[0]) == ([0, 60], True)


@pytest.mark.parametrize("zone", ["+05:00", " +0500", " UTC+5", " GMT+05:00"])
def test_a_typed_start_keeps_its_zone(zone):
    assert read_start(f"2026-03-14 22:00{zone}").isoformat() == "2026-03-14T10:00:00-07:00"
    assert read_start(f"22:00{zone}").isoformat() == "22:00:00+05:00"


def test_a_typed_start_with_capitals_that_are_no_zone():
    assert read_start("10:15 P.M.") == read_start("22:15 HRS") == time(22, 15)


def test_a_typed_start_that_is_unclear(set_zone):
    set_zone(LONDON)
    for text, cause in ("2026-10-25 01:30", r"01:30\+0100' or '.*01:30\+0000"), ("22:00 XYZ", "not a time"):
        with pytest.raises(InputError, match=cause):
            read_start(text)


PIECES = [
    "2026",
    "03",
    "14",
    "1970",
    "01",
    "23",
    "59",
    "1773525600",
    "cam",
    "1",
    "pm",
    "sub",
    " (1)",
    *"-_./ TZ+²٣",
]


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=14).map("".join), min_size=1, max_size=4))
def test_any_names_are_placed_in_order_or_asked_about(names):
    try:
        timeline = settled(*(f"a{name}" for name in names))
    except InputError:
        return
    assert all(
        starts_of(one) == sorted(starts_of(one)) and starts_of(one)[0] == 0 for one in timeline.cameras
    )
