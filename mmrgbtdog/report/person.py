"""A person's scoring in our words and on the night's own time."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, time
from pathlib import PurePath
from typing import NamedTuple

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.scoring import ScoredRow, Scoring
from mmrgbtdog.io.written_times import Moment
from mmrgbtdog.report.clock import DAY_S, Clock, day_seconds
from mmrgbtdog.report.footage import Reel
from mmrgbtdog.welfare.measures import FLAGS

SYNONYMS = {
    "standing": r"stand(s|ing)?( still)?",
    "moving": r"mov(es?|ing|ement)|walk(s|ing)?|run(s|ning)?|trot(s|ting)?|locomotion",
    "sitting": r"sit(s|ting)?( down)?",
    "lying": r"(lies?|lying|lay(s|ing)?)( down| awake| asleep)?|rest(s|ing)?|a?sleep(s|ing)?"
    r"|curled( up)?|recumbent",
    "rearing": r"rear(s|ing)?( up)?|(stand(s|ing)? )?on hind ?legs",
    "pacing": r"pac(es?|ing)",
    "circling": r"circl(es?|ing)",
    "spinning": r"spin(s|ning)?|whirl(s|ing)?|tail ?chas(e|ing)",
    "wall_bouncing": r"(wall ?)?bounc(es?|ing)|wall ?jump(s|ing)?|rebound(s|ing)?",
    "person": r"person( in( the)? pen| present)?|human|visitor|staff",
    "second_dog": r"(second|other|another) dog( in( the)? pen)?",
    "not_visible": r"not (visible|seen|in view)|out of (sight|view)|oos|hidden|away|absent",
    "watched": r"watched|observed|other",
}
_AT_THE_START_S = 60

Span = tuple[float, float]


class ScoredEvent(NamedTuple):
    """`behaviour` is a key of `SYNONYMS`, or None for a name that we do not know."""

    start_s: float
    end_s: float
    behaviour: str | None
    written: str


@dataclass(frozen=True)
class PersonScoring:
    """A scoring, and how to read it.

    `names` gives the meaning of the person's own codes. `times` is `elapsed` or `clock`, where both fit.
    `shift_s` is added to every time. `subject` picks one dog of several.
    """

    scoring: Scoring
    names: Mapping[str, str] = field(default_factory=dict)
    times: str | None = None
    shift_s: float = 0.0
    subject: str | None = None

    def __post_init__(self) -> None:
        path, rows = self.scoring.path, self.scoring.rows
        for code, meaning in self.names.items():
            if not _known(meaning):
                raise InputError(f"{code!r} cannot mean {meaning!r}. Use one of {', '.join(SYNONYMS)}.")
        if not math.isfinite(self.shift_s):
            raise InputError(f"--scoring-shift is {self.shift_s}. Give a number of seconds.")
        if not any(name.startswith(self.times or "") for name in self.scoring.readings):
            raise InputError(f"{path}: its times cannot be {self.times} times. Leave out --scoring-times.")
        if not any(self._behaviour(row) for row in rows):
            written = ", ".join(map(repr, list(dict.fromkeys(row.behaviour for row in rows))[:6]))
            raise InputError(
                f"{path}: none of its behaviours is known ({written}). "
                f"Say what they mean, as in --scoring-name {rows[0].behaviour + '=lying'!r}."
            )
        subjects = {row.subject.lower() for row in rows if row.subject and self._behaviour(row) not in FLAGS}
        if self.subject.lower() not in subjects if self.subject else len(subjects) > 1:
            named = ", ".join(map(repr, sorted(subjects)[:6])) or "no one by name"
            raise InputError(f"{path} scores {named}. Give one of its subjects as --scoring-subject.")

    def place(
        self, clock: Clock, end_s: float, footage: Sequence[Reel] = ()
    ) -> tuple[list[ScoredEvent], str]:
        """The events in `time_s`, and which reading of their times fits the recording."""
        fitting, faults = {}, dict[str, InputError]()
        for name, moments in self.scoring.readings.items():
            if name.startswith(self.times or ""):
                try:
                    spans = self._spans(moments, clock, end_s, footage)
                except InputError as error:
                    faults.setdefault(name.partition(",")[0], error)
                else:
                    fitting[name] = spans
        if not fitting:
            if len(set(map(str, faults.values()))) == 1:
                raise next(iter(faults.values()))
            raise InputError("\n".join(f"Read as {name} times, {fault}" for name, fault in faults.items()))
        name = self._choose(fitting, clock.start_s)
        events = [
            ScoredEvent(*span, self._behaviour(row), row.behaviour)
            for row, span in zip(self.scoring.rows, fitting[name], strict=True)
            if not self.subject
            or row.subject.lower() in ("", self.subject.lower())
            or self._behaviour(row) in FLAGS
        ]
        return sorted(events, key=lambda event: (event.start_s, -event.end_s)), name.partition(",")[0]

    def _behaviour(self, row: ScoredRow) -> str | None:
        # BORIS's codes can differ in case alone.
        meanings = {code.lower(): meaning for code, meaning in self.names.items()}
        return _known(self.names.get(row.behaviour) or meanings.get(row.behaviour.lower(), row.behaviour))

    def _spans(
        self, moments: Sequence[tuple[Moment, Moment]], clock: Clock, end_s: float, footage: Sequence[Reel]
    ) -> list[Span]:
        reels, spans = self._played(footage), []
        for row, pair in zip(self.scoring.rows, moments, strict=True):
            start_s, stop_s = (self._time_s(moment, clock, end_s, reels) + self.shift_s for moment in pair)
            if stop_s < start_s:
                raise InputError(
                    f"{row.place}: it stops ({row.stop}) before it starts ({row.start}). Correct it."
                )
            spans.append((start_s, stop_s))
        if 2 * sum(start_s < end_s and stop_s >= clock.start_s for start_s, stop_s in spans) < len(spans):
            raise InputError(
                f"{self.scoring.path}: most of its rows lie outside the recording "
                f"({clock.label(clock.start_s)} to {clock.label(end_s)}). "
                "Check that it scores this night, and check --start and --scoring-shift."
            )
        return spans

    def _played(self, footage: Sequence[Reel]) -> list[Reel]:
        """The first of the night's videos that BORIS played. It may start late, and cut pauses short."""
        stems = {PurePath(name).stem for name in self.scoring.media}
        for first in footage:
            if first.path.name in self.scoring.media:
                return [reel for reel in footage if reel.path == first.path]
            # The original of one of `predict`'s overlays has no cuts.
            if first.tracks and first.tracks.stem in stems:
                return [first]
        return []

    def _time_s(self, moment: Moment, clock: Clock, end_s: float, reels: Sequence[Reel]) -> float:
        if not isinstance(moment, time | datetime):
            played_s = moment - self.scoring.offset_s
            cuts_s = (reel.start_s - reel.played_s for reel in reels if reel.played_s <= played_s)
            return played_s + max(cuts_s, default=clock.start_s)
        if clock.start is None:
            raise InputError(
                f"{self.scoring.path} gives times of day, and the recording does not. Add --start."
            )
        if isinstance(moment, datetime) and clock.dated:
            return clock.start_s + (moment - clock.at(clock.start_s)).total_seconds()
        if end_s - clock.start_s > DAY_S:
            raise InputError(
                f"{self.scoring.path}: the recording spans over a day, so times of day are not enough. "
                "Give both it and --start dates, or use seconds."
            )
        # The day is the one that puts it nearest to the night's middle.
        wanted_s = day_seconds(moment.astimezone().time() if isinstance(moment, datetime) else moment)
        time_s = (clock.start_s + end_s) / 2
        for _ in range(2):  # The second step allows for a change to or from summer time.
            time_s += (wanted_s - day_seconds(clock.at(time_s).time()) + DAY_S / 2) % DAY_S - DAY_S / 2
        return round(time_s, 3)

    def _choose(self, fitting: Mapping[str, list[Span]], start_s: float) -> str:
        distinct = {tuple(spans): name for name, spans in reversed(list(fitting.items()))}
        # Read as m:ss, the whole hour after midnight would begin within a minute.
        in_minutes = all(row.start.count(":") == 1 for row in self.scoring.rows)
        prompt = [
            name
            for spans, name in distinct.items()
            if abs(min(spans)[0] - start_s) < (1 if in_minutes and name == "elapsed" else _AT_THE_START_S)
        ]
        for names in list(distinct.values()), prompt:
            if len(names) == 1:
                return names[0]
        row = self.scoring.rows[0]
        if "elapsed" not in fitting:
            raise InputError(f"{row.place}: {row.start} could be either of two days. Write it year first.")
        raise InputError(
            f"{row.place}: {row.start} could be a time of day or the time since the start. "
            "Add --scoring-times clock, or --scoring-times elapsed."
        )


def _known(name: str) -> str | None:
    words = " ".join(re.findall(r"[^\W_]+", name.lower()))
    return next((ours for ours, pattern in SYNONYMS.items() if re.fullmatch(pattern, words)), None)
