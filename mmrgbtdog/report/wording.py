"""The plain words in which states, bouts and amounts are told."""

import math
from datetime import date

STATE_ORDER = (
    *("lying", "sitting", "standing", "moving", "rearing", "unclear"),
    *("person", "second_dog", "not_visible", "left_out", "not_recorded"),
)
LABELS = {
    "rest": "Rest",
    "camera_moved": "Camera moved",
    "lying": "Lying",
    "sitting": "Sitting",
    "standing": "Standing",
    "moving": "Moving",
    "rearing": "On hind legs",
    "unclear": "Posture unclear",
    "left_out": "Left out",
    "not_visible": "Not visible",
    "person": "Person in pen",
    "second_dog": "Second dog",
    "not_recorded": "Not recorded",
    "pacing": "Pacing",
    "circling": "Circling",
    "spinning": "Spinning",
    "wall_bouncing": "Wall bouncing",
    "no_bout": "No bout",
    "not_scored": "Not scored",
    "watched": "Watched",
}
MEANINGS = {
    "pacing": "back and forth along one route",
    "circling": "round and round the pen",
    "spinning": "turning on the spot",
    "wall_bouncing": "jumping up, again and again",
}
REPEATS = {"pacing": "round trips", "circling": "laps", "spinning": "turns", "wall_bouncing": "jumps"}


def duration(seconds: float) -> str:
    """`7 h 58 min`, `4 min 5 s` or `12 s`."""
    whole = round(round(seconds, 3))  # as the files hold it, so that all round alike
    if whole < 1:
        return "under 1 s" if seconds > 1e-3 else "0 s"
    large, small, units = (*divmod(whole, 60), ("min", "s"))
    if whole >= 600:
        large, small, units = (*divmod(round(seconds / 60), 60), ("h", "min"))
    return " ".join(f"{count} {unit}" for count, unit in zip((large, small), units, strict=True) if count)


def percent(value: float | None) -> str:
    """Never rounded to none or all, unless it is. A share of nothing is a dash."""
    if value is None or math.isnan(value):
        return "\N{EN DASH}"
    if 1e-6 < value < 0.5:
        return "<1%"
    return ">99%" if 99.5 <= value < 100 - 1e-6 else f"{abs(value):.0f}%"


def amount(value: float) -> str:
    return f"{value:,.0f}" if value >= 10 or not value else f"{value:.1f}"


def two_decimals(value: float) -> str:
    return "undefined" if math.isnan(value) else f"{round(value, 2) + 0:.2f}"


def signed(value: float) -> str:
    digits = 0 if abs(value) >= 10 else 1 if abs(value) >= 0.1 else 2
    return f"{value:+,.{digits}f}".replace("-", "\N{MINUS SIGN}") if round(value, digits) else "0"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def long_date(day: date) -> str:
    return f"{day.day} {day:%B %Y}"


def short_date(day: date, weekday: bool = True) -> str:
    return f"{day:%a} " * weekday + f"{day.day} {day:%b}"


FILTERS = (duration, percent, amount, two_decimals, signed, counted, long_date, short_date)
