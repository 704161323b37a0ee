"""The sentences that the page and the command say of the measures. None of them is a diagnosis."""

from collections.abc import Sequence
from typing import Any

_SAME_SPEED = 0.1
_UNCLEAR_SIDES = (
    "Left and right may be exchanged in these figures, and a trot and a pace mistaken for each other: "
    "the near and the far legs look alike. Film with the light behind the camera."
)


def leg_words(leg: str) -> str:
    """ "left front" for `front_left`."""
    return " ".join(reversed(leg.split("_"))).replace("rear", "hind")


def findings(clip: dict[str, Any]) -> list[str]:
    """A line if the sides are in doubt, one for each leg with no figures, and one for each pair's stance."""
    lines = [] if clip["sides_clear"] else [_UNCLEAR_SIDES]
    lines += [
        f"{leg_words(name).capitalize()} leg: no figures. {leg['reason']}"
        for name, leg in clip["legs"].items()
        if leg["reason"]
    ]
    for pair, compared in clip["left_against_right"].items():
        legs = f"{leg_words(pair).capitalize()} legs"
        if compared["reason"]:
            lines.append(f"{legs}: not compared. {compared['reason']}")
            continue
        low, high = sorted(map(abs, compared["intervals"]["stance_percent"]))
        if leg := compared["shorter_stance"]:
            less = f"{abs(compared['stance_percent']):.0f}% less time ({low:.0f} to {high:.0f}%)"
            lines.append(f"{legs}: the {leg_words(leg)} paw is on the ground for {less}.")
        else:
            lines.append(
                f"{legs}: no clear difference in stance, though one of up to {high:.0f}% is possible."
            )
    return lines


def unlike_clips(clips: Sequence[dict[str, Any]]) -> list[str]:
    """Why differences between the measured clips may not be the dog's own."""
    speeds = [clip["speed_withers_s"] for clip in clips]
    cautions = []
    if len({clip["gait"] for clip in clips} - {None}) > 1:
        cautions.append("The clips show different gaits, so their figures cannot be compared.")
    elif speeds and max(speeds) > (1 + _SAME_SPEED) * min(speeds):
        faster = f"{100 * (max(speeds) / min(speeds) - 1):.0f}%"
        cautions.append(
            f"The dog is up to {faster} faster in one clip than in another, which changes every measure."
        )
    if len({clip["near_side"] for clip in clips}) > 1:
        cautions.append(
            "The clips show different sides of the dog. Compare joint angles only between near legs."
        )
    return cautions
