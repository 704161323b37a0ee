"""Why a figure is not given, and what to do about it."""

from collections import Counter
from collections.abc import Sequence

from mmrgbtdog.gait.strides import BADLY_TRACKED, HIDDEN, NOT_SIDE_ON, TURNING, UNEVEN, Stride

ALONE = "too few others"  # a sound stride, which is left out all the same
NO_DOG = "No dog was found. Check the time range, and that the whole dog is in the picture."
LEGS_DISAGREE = (
    "The legs disagree on the stride's time, so none is trusted. Choose a stretch at one steady speed."
)
UNPAIRED = "Too few strides of the two legs were seen together."
GALLOP = "A gallop is uneven in every dog."
UNCLEAR_GAIT = "That needs a clear walk, trot or pace on all four legs."
UNCLEAR_SIDES = "It is unclear which leg is left and which right."
_NO_STRIDES = "No strides were found. Film the dog from the side as it walks or trots past."
_NOT_STEPPING = "It was hardly seen to step: it may be carried, or the tracker lost it. Watch the clip."
_REMEDIES = {
    HIDDEN: "Keep all four paws in the picture, with the handler on the far side.",
    NOT_SIDE_ON: "Film from the side, and from further away.",
    TURNING: "Lead the dog in a straight line.",
    BADLY_TRACKED: "Film closer, in good light, against a ground that differs from the coat.",
    UNEVEN: "Keep to one speed, and give the factor if the clip is in slow motion.",
}


def too_few_frames(fps: float) -> str:
    return (
        f"Too few strides could be followed at {fps:.3g} frames a second. "
        "Film at 30 or more, and give the factor if the clip is in slow motion."
    )


def too_few_of_leg(strides: Sequence[Stride], leg: int) -> str:
    """For a leg with no figures in a clip that has some."""
    own, counts = [each for each in strides if each.leg == leg], Counter(each.leg for each in strides)
    return _NOT_STEPPING if 3 * len(own) <= max(counts.values()) else too_few(own)


def too_few(strides: Sequence[Stride]) -> str:
    faults = Counter(stride.left_out for stride in strides if stride.left_out)
    if not strides:
        return _NO_STRIDES
    if 2 * faults.total() < len(strides):
        return "Too few strides were seen. Film a longer stretch, or several passes in one clip."
    fault, count = faults.most_common(1)[0]
    return f"Too few good strides: {count} of the {len(strides)} found were {fault}. {_REMEDIES[fault]}"
