"""The words in names that mark a camera, a stream or a copy, and those that mark nothing."""

import re
from functools import lru_cache

from mmrgbtdog.io.named_times import MONTH

_EDGE, _END = r"(?<![^\W\d_])", r"(?![^\W_])"
_CAMERA = re.compile(
    rf"{_EDGE}(ch(?:annel)?|cam(?:era)?|ipc|pen|kennel|cage|room|stall|suite)"
    rf"(\d{{1,3}}[a-z]?|[-_ #]\d\d?[a-z]?|[-_ ][a-z]\d{{0,2}}|(?-i:(?<=[a-z])[A-Z])){_END}",
    re.I,
)
_STREAM = re.compile(
    rf"{_EDGE}(?:(?P<main>main|clear|hi(?:gh)?[-_ ]?res)|sub|extra\d?|fluent|lo(?:w)?[-_ ]?res|proxy)"
    rf"(?:[-_ ]?stream)?{_END}",
    re.I,
)
_COPY = r"(?:copy|copie|copia|cópia|kopie|kopia|kopi|kopio|копия|副本|コピー)"
_COPY_MARK = re.compile(
    rf"^{_COPY}(?: \(\d+\))? (?:of|von|de|di|van) "
    rf"|(?:[-_ .]+{_COPY}(?: ?\d+)?| ?\((?:\d\d?|[^()]*{_COPY}[^()]*)\))+$",
    re.I,
)
# Times, occasions and a recorder's own folders: they tell files apart, but not cameras.
_FILLER = re.compile(
    rf"(?:{MONTH}|(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?|[ap]m|at|to"
    r"|(?:over|to)?nights?|evening|morning|afternoon|midnight|day|today|yesterday|week|early|late|last"
    r"|first|second|part|chapter|segment|seg|chunk|take|session|card|sd|new|old|more|backup|export"
    r"|vid|videos?|clips?|rec|record|recordings?|footage|img|mov|dcim|gopro|apple|media|mp4|dav|depth"
    r"|motion|detection|events?|alarm|alert|continue|continuous|normal|manual|timed?|schedule|person|pet|vehicle)",
    re.I,
)
_FILLED = re.compile(rf"{_EDGE}\d*{_FILLER.pattern}(?:[-_ ]?\d+)?(?![^\W\d_])", re.I)


@lru_cache(4096)
def camera_tags(text: str) -> frozenset[tuple[str, str]]:
    """Such as `ch01` or `Pen 4`, which can only be a camera or its pen."""
    return frozenset(
        (kind.lower(), tag.strip("-_ #").lstrip("0").lower()) for kind, tag in _CAMERA.findall(text)
    )


@lru_cache(4096)
def tag_words(text: str) -> tuple[str, ...]:
    """The `camera_tags` as they are written."""
    return tuple(re.sub(r"[ #]", "_", match[0]) for match in _CAMERA.finditer(text))


@lru_cache(4096)
def plain_words(text: str) -> tuple[str, ...]:
    """Its words and numbers, less the filler. A camera's tag is one word."""
    pieces = re.split(r"(\0[^\0]*\0)", _CAMERA.sub(lambda tag: f"\0{tag[0]}\0", text))
    return tuple(
        word
        for piece in pieces
        for word in (tag_words(piece) or re.findall(r"[^\W_]+", _FILLED.sub(" ", piece)))
    )


@lru_cache(4096)
def take_stream(text: str) -> tuple[str, int | None]:
    """The text without a stream's name, and 0 for the main stream, 1 for a lesser one, or None."""
    match = _STREAM.search(text)
    return (
        (f"{text[: match.start()]}{text[match.end() :]}", int(not match["main"])) if match else (text, None)
    )


def without_copy_mark(stem: str) -> tuple[str, str]:
    """`walk` and ` (1)`, from `walk (1)`."""
    match = _COPY_MARK.search(stem)
    return (stem.replace(match[0], ""), match[0]) if match and match[0] != stem else (stem, "")
