"""Scorings as BORIS, spreadsheets and people write them."""

import zipfile
from contextlib import suppress
from datetime import datetime, time, timedelta

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mmrgbtdog.errors import InputError
from mmrgbtdog.io import workbooks
from mmrgbtdog.io.scoring import read_scoring
from mmrgbtdog.io.written_times import clock_time, elapsed_s
from mmrgbtdog.report.clock import Clock
from mmrgbtdog.report.footage import Reel
from mmrgbtdog.report.person import PersonScoring
from mmrgbtdog.report.request import read_start

NIGHT_S = 8 * 3600
EVENING = Clock(0, datetime(2026, 3, 4, 22).astimezone())
EXPECTED = [(0, 90.5, "lying"), (90.5, 7500, "moving"), (100, 130, "pacing")]
EDGES = [
    *[(0, "Lying", "START"), (90.5, "Lying", "STOP"), (90.5, "Walk", "START")],
    *[(100, "Pacing", "START"), (130, "Pacing", "STOP"), (7500, "Walk", "STOP")],
]
SPANS = [(0, 90.5, "Lying"), (90.5, 7500, "Walk"), (100, 130, "Pacing")]

FILES = {
    "plain": "start,stop,behaviour\n0,90.5,lying\n90.5,7500,moving\n100,130,pacing\n",
    "german excel": "\ufeffRex, pen 4;;\r\n\r\nBehavior;Start (s);End (s)\r\n"
    "SLEEPING ;0;90,5\r\n;;\r\nPace;100;130\r\nWalking;90,5;7500\r\n",
    "elapsed": "From\tTo\tBehaviour\n0:00\t1:30.5\tlie down\n01:30.5\t2:05:00\trun\n1:40\t2:10\tpacing\n",
    "clock": "Start time,End time,Behaviour\n22:00,22:01:30.5,rest\n22:01:30.5,00:05,trot\n"
    "22:01:40,22:02:10,pace\n",
    "am and pm": "start,stop,behaviour\n10pm,10:01:30.5 PM,lying\n10:01:30.5 PM,12:05 AM,moving\n"
    "10:01:40 pm,10:02:10 pm,pacing\n",
    "day first": "start,stop,behaviour\n04/03/2026 22:00,04/03/2026 22:01:30.5,lying\n"
    "04/03/2026 22:01:30.5,05/03/2026 00:05,moving\n04/03/2026 22:01:40,04/03/2026 22:02:10,pacing\n",
    "old tabular": "Observation id,night 1\n\nMedia file(s)\n\nPlayer #1,pen.mp4\n\nTime offset (s),5.0\n"
    + "variable,value\n" * 20
    + "Time,Media file path,Total length,FPS,Subject,Behavior,Behavioral category,Comment,Status\n"
    + "".join(f"{t + 5:.3f},pen.mp4,28800,10.0,Rex,{name},,,{edge}\n" for t, name, edge in EDGES),
    "new tabular": "Observation id,Observation date,Source,Time offset (s),Subject,Behavior,Modifier #1,"
    "Behavior type,Time,Media file name,Comment\n"
    + "".join(
        f"n1,2026-03-05 09:00:00,player #1:a.mp4,79200,Rex,{b},,{e},{t + 79200},a.mp4,\n" for t, b, e in EDGES
    ),
    "old aggregated": "Observation id\tMedia file\tStart time\tStop time\tSubject\tBehavior\tModifiers\t"
    "Behavior type\tStart (s)\tStop (s)\tDuration (s)\n"
    + "".join(
        f"n1\ta.mp4\tdusk\tdawn\tNo focal subject\t{b}\t\tSTATE\t{s}\t{e}\t{e - s}\n" for s, e, b in SPANS
    ),
    "new aggregated": "Observation id,Source,Time offset (s),Coding duration,Subject,Behavior,Behavior type,"
    "Start (s),Stop (s),Duration (s),Image index start,Comment start\n"
    + "".join(f'n1,player #1:a.mp4,0,7500,Rex,{b},STATE,{s},{e},{e - s},NA,"a, b"\n' for s, e, b in SPANS),
}


def placed(path, text=None, clock=EVENING, footage=(), **how):
    if text is not None:
        path = path / "scoring.csv"
        path.write_bytes(text.encode())
    events, _ = PersonScoring(read_scoring(path), **how).place(clock, NIGHT_S, footage)
    return [event[:3] for event in events]


@pytest.mark.parametrize("layout", FILES)
def test_every_layout_gives_the_same_events(tmp_path, layout):
    assert placed(tmp_path, FILES[layout]) == EXPECTED


@pytest.mark.parametrize(
    "cell",
    [
        float,
        lambda s: timedelta(seconds=s),
        lambda s: datetime(2026, 3, 4, 22) + timedelta(seconds=s),
        lambda s: (datetime(2026, 3, 4, 22) + timedelta(seconds=s)).time(),
    ],
)
def test_a_workbook_with_its_table_on_the_second_sheet(tmp_path, cell):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet()
    for row in [["Rex"], [], ["Start", "Stop", "Behaviour"], *([cell(s), cell(e), b] for s, e, b in SPANS)]:
        sheet.append(row)
    book.save(tmp_path / "scoring.XLSX")
    assert placed(tmp_path / "scoring.XLSX") == EXPECTED


@pytest.mark.parametrize("heading", ["Time offset", "TIME OFFSET (sec)", "Time offset \uff08s\uff09"])
def test_the_offset_is_taken_off_however_its_column_is_spelt(tmp_path, heading):
    assert placed(tmp_path, FILES["new tabular"].replace("Time offset (s)", heading)) == EXPECTED


@pytest.mark.parametrize("midnight", ["24:00", "24:00:00"])
def test_midnight_as_24_does_not_turn_the_hours_into_minutes(tmp_path, midnight):
    assert placed(tmp_path, f"start,stop,behaviour\n22:00,{midnight},lying\n") == [(0, 7200, "lying")]


def test_a_heading_can_say_hours_and_minutes(tmp_path):
    text = "Start (h:mm),Stop (HH:MM),Behaviour\n0:00,1:30,lying\n"
    assert placed(tmp_path, text) == [(0, 5400, "lying")]


def test_minutes_and_seconds_that_a_spreadsheet_took_for_hours_and_minutes(tmp_path):
    expected = [(0, 90, "lying"), (90, 1450, "moving")]
    assert placed(tmp_path, "start,stop,behaviour\n0:00,1:30,lying\n1:30,24:10:00,walk\n") == expected
    book = openpyxl.Workbook()
    book.active.append(["start", "stop", "behaviour"])
    book.active.append([time(0), time(1, 30), "lying"])
    book.active.append([time(1, 30), timedelta(hours=24, minutes=10), "walk"])
    for name in "A2", "B2", "A3":
        book.active[name].number_format = "h:mm"
    book.save(tmp_path / "typed.xlsx")
    assert placed(tmp_path / "typed.xlsx") == expected


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_excels_plain_csv_and_unicode_text_are_read(tmp_path, encoding):
    text = "start\tstop\tbehaviour\tdog\tnotes\r\n0\t5\tcouché\tZoë\tdidn\u2019t eat, 18 °C\r\n"
    (path := tmp_path / "s.txt").write_bytes(text.encode(encoding))
    assert placed(path, names={"couché": "lying"}, subject="Zoë") == [(0, 5, "lying")]


def test_a_damaged_or_huge_workbook_is_refused(tmp_path, monkeypatch):
    (path := tmp_path / "a.xlsx").write_text("start,stop,behaviour")
    with pytest.raises(InputError, match="not a readable"):
        read_scoring(path)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sheet.xml", " " * 2000)
    monkeypatch.setattr(workbooks, "MAX_WORKBOOK_BYTES", 1000)
    with pytest.raises(InputError, match="unpacks to over"):
        read_scoring(path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("start,stop\n0,1\n", "no header"),
        ("start,stop,behaviour\n", "no rows"),
        ("time,behaviour\n0,lying\n", "no start and stop"),
        ("start,stop,behaviour\n0,5,lying\n5,soon,sitting\n", "line 3: 'soon' is not a time"),
        ("start,stop,behaviour\n0,,lying\n", "line 2: an empty cell"),
        ("start,stop,behaviour\n0,5,\n", "behaviour is empty"),
        ("start,stop,behaviour\n9,5,lying\n", "line 2: it stops"),
        ("start,stop,behaviour\n0,5,z\n", "scoring_names.*'z=lying'"),
        ("start,stop,behaviour\n90000,90005,lying\n", "outside the recording"),
        ("start,stop,behaviour\n2026-03-09 22:00,2026-03-09 23:00,lying\n", "outside the recording"),
        ("start,stop,behaviour\n01:00:00,02:00:00,lying\n", "scoring_times"),
        ("start,stop,behaviour\n00:15,00:45,lying\n", "scoring_times"),
        ("start,stop,behaviour,observer\n0,5,lying,Al\n0,5,lying,Bo\n", "2 scorers"),
        ("Observation id,start,stop,behavior\na,0,5,lying\nb,0,5,lying\n", "2 observations"),
        ("subject,start,stop,behavior\nRex,0,5,lying\nBo,0,5,lying\n", "scoring_subject"),
        ("time,behavior,status\n0,lying,START\n", "line 2: 'lying' starts but never stops"),
        ("time,behavior,status\n0,lying,STOP\n", "never started"),
        ("time,behavior,status\n0,lying,START\n1,lying,START\n", "starts again"),
    ],
)
def test_mistakes_are_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        placed(tmp_path, text)


def test_the_options_settle_what_the_file_cannot(tmp_path):
    text = "subject,start,stop,behaviour\nRex,1:00:00,2:00:00,z\nBo,1:00:00,3:00:00,z\n"
    text += "Al,1:00:00,1:00:09,staff\n"
    how = {"names": {"Z": "Sleeping"}, "subject": "rex"}
    assert placed(tmp_path, text, times="elapsed", **how) == [(3600, 7200, "lying"), (3600, 3609, "person")]
    assert placed(tmp_path, text, times="clock", shift_s=-2, **how)[0] == (10798, 14398, "lying")


def test_times_of_day_need_a_start(tmp_path):
    with pytest.raises(InputError, match="Add `start`"):
        placed(tmp_path, FILES["clock"], Clock(0, None))
    assert placed(tmp_path, FILES["day first"], Clock(0, time(22))) == EXPECTED


def test_times_taken_from_the_overlay_get_its_cut_pauses_back(tmp_path):
    overlay = [Reel(tmp_path / "overlay.mp4", 0, 100), Reel(tmp_path / "overlay.mp4", 1000, 2000, 160)]
    text = "Source,Behavior,Start (s),Stop (s)\n{},lying,50,200\n"
    assert placed(tmp_path, text.format("C:/n/overlay.mp4"), footage=overlay) == [(50, 1040, "lying")]
    assert placed(tmp_path, text.format("phone.mp4"), footage=overlay) == [(50, 200, "lying")]


@pytest.mark.parametrize("ending", [".mp4", ".overlay.mp4"])
def test_times_taken_from_a_later_video_count_from_its_start(tmp_path, ending):
    footage = [
        Reel(tmp_path / f"{name}{ending}", start_s, start_s + 3599, 0, tmp_path / f"{name}.csv")
        for name, start_s in (("1", 0), ("11", 3600), ("12", 7200))
    ]
    for media, start_s in (r"C:\pen\11.mp4", 3600), ("11.mp4|12.mp4", 3600), ("1.mp4", 0), ("111.mp4", 0):
        text = f"Source,Behavior,Start (s),Stop (s)\nplayer #1:{media},lying,50,200\n"
        assert placed(tmp_path, text, footage=footage) == [(start_s + 50, start_s + 200, "lying")]
    old = "Player #1,11.mp4\nPlayer #1,12.mp4\nTime,Media file path,Behavior,Status\n"
    old += "4000,12.mp4,sit,START\n4100,12.mp4,sit,STOP\n"
    assert placed(tmp_path, old, footage=footage) == [(7600, 7700, "sitting")]


def test_start():
    assert read_start("10pm") == read_start("22:00") == time(22)
    assert (
        read_start("14/03/2026 22:00")
        == read_start("2026-03-14T22:00")
        == datetime(2026, 3, 14, 22).astimezone()
    )
    for text in "2200", "25:00", "04/03/2026 22:00":
        with pytest.raises(InputError, match="Write 22:00"):
            read_start(text)


@given(st.text("0123456789:-+/., TZapme", max_size=30))
def test_any_text_is_a_time_or_a_value_error(text):
    with suppress(ValueError):
        assert 0 <= elapsed_s(text) < 1e9
    with suppress(ValueError):
        assert clock_time(text).hour < 24
