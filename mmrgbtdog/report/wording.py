"""The plain words in which states, bouts and amounts are told."""

import math

LABELS = {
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


def percent(value: float) -> str:
    """Never rounded to none or all, unless it is."""
    if 0 < value < 0.5:
        return "<1%"
    return ">99%" if 99.5 <= value < 100 - 1e-6 else f"{value:.0f}%"


def amount(value: float) -> str:
    return f"{value:,.0f}" if value >= 10 or not value else f"{value:.1f}"


def two_decimals(value: float) -> str:
    return "undefined" if math.isnan(value) else f"{round(value, 2) + 0:.2f}"
