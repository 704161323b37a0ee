"""A person's scoring in our words and on the night's own time."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, time
from typing import NamedTuple

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.boris import Span
from mmrgbtdog.io.scoring import ScoredRow, Scoring
from mmrgbtdog.io.scoring_times import TimeReading
from mmrgbtdog.io.written_times import Moment
from mmrgbtdog.report.clock import DAY_S, Clock, day_seconds, local_time
from mmrgbtdog.report.footage import Reel
from mmrgbtdog.report.playlist import Playlist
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
_HOUR_S = 3600
_ASK = "Add `scoring_times='clock'`, or `scoring_times='elapsed'`."


class ScoredEvent(NamedTuple):
    """`behaviour` is a key of `SYNONYMS`, or None for a name that we do not know."""

    start_s: float
    end_s: float
    behaviour: str | None
    written: str


class _Placed(NamedTuple):
    """A reading that fits the recording, and the parts of the night that each row covers."""

    reading: TimeReading
    spans: tuple[tuple[Span, ...], ...]

    @property
    def first_s(self) -> float:
        return min(spans[0][0] for spans in self.spans if spans)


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
            raise InputError(f"`scoring_shift` is {self.shift_s}. Give a number of seconds.")
        if self.scoring.hours_hidden and self.times == "clock":
            raise InputError(f"{path}: its times have lost their hours. Save them again as h:mm:ss.0.")
        if not any(self.times in (None, reading.kind) for reading in self.scoring.readings):
            raise InputError(f"{path}: its times cannot be {self.times} times. Leave out `scoring_times`.")
        if not any(self._behaviour(row) for row in rows):
            written = ", ".join(map(repr, list(dict.fromkeys(row.behaviour for row in rows))[:6]))
            raise InputError(
                f"{path}: none of its behaviours is known ({written}). "
                f"Say what they mean with `scoring_names`, as in {rows[0].behaviour + '=lying'!r}."
            )
        subjects = {row.subject.lower() for row in rows if row.subject and self._behaviour(row) not in FLAGS}
        if self.subject.lower() not in subjects if self.subject else len(subjects) > 1:
            named = ", ".join(map(repr, sorted(subjects)[:6])) or "no one by name"
            raise InputError(f"{path} scores {named}. Give one of its subjects as `scoring_subject`.")

    def place(
        self, clock: Clock, end_s: float, footage: Sequence[Reel] = ()
    ) -> tuple[list[ScoredEvent], str]:
        """The events in `time_s`, and which reading of their times fits the recording."""
        playlist = Playlist(self.scoring.observation, footage)
        readings = [reading for reading in self.scoring.readings if self.times in (None, reading.kind)]
        if playlist and not self.times:  # What was played leaves no doubt.
            readings = [reading for reading in readings if not reading.rival]
        fitting, faults = [], dict[str, InputError]()
        for reading in readings:
            try:
                fitting.append(_Placed(reading, self._spans(reading, clock, end_s, playlist)))
            except InputError as error:
                faults.setdefault(reading.kind, error)
        if not fitting:
            if len(set(map(str, faults.values()))) == 1:
                raise next(iter(faults.values()))
            raise InputError("\n".join(f"Read as {name} times, {fault}" for name, fault in faults.items()))
        chosen = self._choose(fitting, clock.start_s)
        if chosen.reading.kind == "elapsed" and not self.times:
            self._check_elapsed(chosen, readings, clock, end_s)
        events = [
            ScoredEvent(*span, self._behaviour(row), row.behaviour)
            for row, spans in zip(self.scoring.rows, chosen.spans, strict=True)
            for span in spans
            if not self.subject
            or row.subject.lower() in ("", self.subject.lower())
            or self._behaviour(row) in FLAGS
        ]
        return sorted(events, key=lambda event: (event.start_s, -event.end_s)), chosen.reading.kind

    def _behaviour(self, row: ScoredRow) -> str | None:
        # BORIS's codes can differ in case alone.
        meanings = {code.lower(): meaning for code, meaning in self.names.items()}
        return _known(self.names.get(row.behaviour) or meanings.get(row.behaviour.lower(), row.behaviour))

    def _spans(
        self, reading: TimeReading, clock: Clock, end_s: float, playlist: Playlist
    ) -> tuple[tuple[Span, ...], ...]:
        placed = []
        for row, (start, stop) in zip(self.scoring.rows, reading.moments, strict=True):
            start_s, stop_s = (self._time_s(moment, clock, end_s) for moment in (start, stop))
            if stop_s < start_s:
                raise InputError(
                    f"{row.place}: it stops ({row.stop}) before it starts ({row.start}). Correct it."
                )
            spans = [(start_s, stop_s)]
            if playlist and isinstance(start, float) and isinstance(stop, float):
                spans = playlist.spans(start, stop)
            placed.append(tuple((first_s + self.shift_s, last_s + self.shift_s) for first_s, last_s in spans))
        inside = sum(any(a < end_s and b >= clock.start_s for a, b in spans) for spans in placed)
        if not inside or 2 * inside < sum(map(bool, placed)):
            raise InputError(
                f"{self.scoring.path}: most of its rows lie outside the recording "
                f"({clock.label(clock.start_s)} to {clock.label(end_s)}). "
                "Check that it scores this night, and check `start` and `scoring_shift`."
            )
        return tuple(placed)

    def _time_s(self, moment: Moment, clock: Clock, end_s: float) -> float:
        if not isinstance(moment, time | datetime):
            return clock.start_s + moment
        if clock.start is None:
            raise InputError(
                f"{self.scoring.path} gives times of day, and the recording does not. Add `start`."
            )
        if isinstance(moment, datetime) and clock.dated:
            return clock.start_s + (moment - clock.at(clock.start_s)).total_seconds()
        if end_s - clock.start_s > DAY_S:
            raise InputError(
                f"{self.scoring.path}: the recording spans over a day, so times of day are not enough. "
                "Give both it and `start` dates, or use seconds."
            )
        if isinstance(moment, time):
            moment = local_time(moment, clock.at(clock.start_s).timestamp() if clock.dated else None)
        # The day is the one that puts it nearest to the night's middle.
        wanted_s = day_seconds(moment.astimezone().time() if isinstance(moment, datetime) else moment)
        time_s = (clock.start_s + end_s) / 2
        for _ in range(2):  # The second step allows for a change to or from summer time.
            time_s += (wanted_s - day_seconds(clock.at(time_s).time()) + DAY_S / 2) % DAY_S - DAY_S / 2
        return round(time_s, 3)

    def _choose(self, fitting: Sequence[_Placed], start_s: float) -> _Placed:
        distinct = list({_rounded(placed): placed for placed in reversed(fitting)}.values())
        prompt = [
            placed
            for placed in distinct
            if abs(placed.first_s - start_s) < self._start_margin_s(placed.reading, distinct)
        ]
        for candidates in distinct, prompt:
            if len(candidates) == 1:
                return candidates[0]
        row = self.scoring.rows[0]
        if all(placed.reading.kind == "clock" for placed in fitting):
            raise InputError(f"{row.place}: {row.start} could be either of two days. Write it year first.")
        raise InputError(
            f"{row.place}: {row.start} could be a time of day or the time since the start. {_ASK}"
        )

    def _start_margin_s(self, reading: TimeReading, fitting: Sequence[_Placed]) -> float:
        """A reading that begins this near to the first frame is the one that was meant."""
        if reading.kind == "clock":
            return _AT_THE_START_S
        if any(placed.reading.rival for placed in fitting):
            # Any 22.15 is under a minute as seconds, and an offset was set on purpose.
            unsure = self.scoring.observation.offset_s or _latest_s(reading) < 25
            return 0 if unsure else _AT_THE_START_S if self.scoring.observation.live else 1
        # Read as m:ss, the whole hour after midnight would begin within a minute.
        return 1 if all(row.start.count(":") == 1 for row in self.scoring.rows) else _AT_THE_START_S

    def _check_elapsed(
        self, chosen: _Placed, readings: Sequence[TimeReading], clock: Clock, end_s: float
    ) -> None:
        """Ask about the readings that the recording can neither place nor rule out."""
        row, length_s = self.scoring.rows[0], end_s - clock.start_s
        if self.scoring.hours_hidden:
            past_hour_s = day_seconds(clock.at(clock.start_s).time()) % _HOUR_S
            as_clock_s = (chosen.first_s - clock.start_s - past_hour_s) % _HOUR_S
            if length_s > _HOUR_S or (past_hour_s >= 1 and as_clock_s < length_s):
                raise InputError(
                    f"{row.place}: {row.start} could be minutes since the start, or a time whose hours Excel "
                    "has dropped. Add `scoring_times='elapsed'`, or save the times again as h:mm:ss.0."
                )
        at_the_start = chosen.first_s == clock.start_s and _latest_s(chosen.reading) >= 25
        if clock.start is None and not at_the_start and not self.scoring.observation.live:
            for reading in readings:
                if reading.rival and 0 < _clock_span_s(reading) <= length_s:
                    raise InputError(
                        f"{row.place}: {row.start} could be a time of day or the time since the start. "
                        "Add `start` and `scoring_times='clock'`, or `scoring_times='elapsed'`."
                    )


def _rounded(placed: _Placed) -> tuple[float, ...]:
    return tuple(round(time_s, 2) for spans in placed.spans for span in spans for time_s in span)


def _latest_s(reading: TimeReading) -> float:
    return max((stop for _, stop in reading.moments if isinstance(stop, float)), default=0)


def _clock_span_s(reading: TimeReading) -> float:
    """From the first row's time of day to the latest after it; 0 for dates."""
    times_s = [day_seconds(moment) for pair in reading.moments for moment in pair if isinstance(moment, time)]
    return max(((time_s - times_s[0]) % DAY_S for time_s in times_s), default=0)


def _known(name: str) -> str | None:
    words = " ".join(re.findall(r"[^\W_]+", name.lower()))
    return next((ours for ours, pattern in SYNONYMS.items() if re.fullmatch(pattern, words)), None)
