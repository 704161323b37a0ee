"""Times that look like seconds and are not, on a night from 18:00 to 08:00."""

from datetime import datetime, time

import pytest

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.scoring import read_scoring
from mmrgbtdog.io.written_times import clock_time
from mmrgbtdog.report.clock import Clock
from mmrgbtdog.report.person import PersonScoring

NIGHT = Clock(0, datetime(2026, 1, 20, 18).astimezone())
AROUND_MIDNIGHT = [(19800, 21000), (21000, 22800)]  # 23:30, 23:50 and 00:20


def spans(tmp_path, times, /, clock=NIGHT, heading="start;stop", **how):
    first, second, third = times.split("|")
    (path := tmp_path / "s.csv").write_text(
        f"{heading};behaviour\n{first};{second};sit\n{second};{third};lie"
    )
    return [event[:2] for event in PersonScoring(read_scoring(path), **how).place(clock, 14 * 3600)[0]]


@pytest.mark.parametrize(
    "times",
    [
        "2330|2350|0020",
        "2330|2350|20",
        "23.30|23.50|00.20",
        "23,3|23,5|0,2",
        "23h30|23h50|0h20",
        "23.30.00|23.50.00|00.20.00",
        "11.30pm|11.50 pm|12.20 am",
        "20.01.2026 23.30|20.01.2026 23.50|21.01.2026 00.20",
        "0.979167|0.993056|0.013889",
        "0,979166667|0,993055556|1,013888889",
        "46042.97917|46042.99306|46043.01389",
    ],
)
def test_times_of_day_in_other_dress(tmp_path, times):
    assert spans(tmp_path, times) == AROUND_MIDNIGHT


@pytest.mark.parametrize("times", ["2130|2140|2155", "21.30|21.40|21.55"])
def test_times_that_fit_as_seconds_too_are_asked_about(tmp_path, times):
    with pytest.raises(InputError, match="time of day or the time since the start"):
        spans(tmp_path, times)
    with pytest.raises(InputError, match="Add `start` and"):
        spans(tmp_path, times, Clock(0, None))
    assert spans(tmp_path, times, times="clock") == [(12600, 13200), (13200, 14100)]
    seconds = float(times.partition("|")[0])
    assert spans(tmp_path, times, heading="start (s);stop (s)")[0][0] == seconds
    assert spans(tmp_path, times, Clock(0, time(21, 30))) == [(0, 600), (600, 1500)]


@pytest.mark.parametrize("times", ["0|600|1200", "0|1900|2000", "12.5|95.25|140", "1000|1075|1190"])
def test_plain_seconds_stay_seconds(tmp_path, times):
    first, second, third = map(float, times.split("|"))
    for clock in NIGHT, Clock(0, None):
        assert spans(tmp_path, times, clock) == [(first, second), (second, third)]


def test_hours_that_excel_dropped_are_asked_about(tmp_path):
    with pytest.raises(InputError, match="minutes since the start, or a time whose hours"):
        spans(tmp_path, "05:00.2|15:00.2|25:00.2")
    assert spans(tmp_path, "05:00.2|15:00.2|25:00.2", times="elapsed")[0] == (300.2, 900.2)


@pytest.mark.parametrize(
    ("times", "expected"),
    [("0.5|1,200|2,400.5", 1200), ("0,5|1.200|2.400,5", 1200), ("0|1 200|2 400", 1200), ("0|1,200|2,5", 1.2)],
)
def test_the_tables_decimal_mark_tells_thousands_from_thousandths(tmp_path, times, expected):
    assert spans(tmp_path, times, heading="start (s);stop (s)")[0][1] == expected


def test_a_comma_that_could_be_either_is_asked_about(tmp_path):
    (path := tmp_path / "s.csv").write_text('start,stop,behaviour\n0,"1,200",lying\n')
    with pytest.raises(InputError, match=r"1200 or 1\.200"):
        read_scoring(path)


def test_a_dotted_date_is_no_time():
    assert clock_time("14.03.26 22:05", day_first=True) == datetime(2026, 3, 14, 22, 5).astimezone()
