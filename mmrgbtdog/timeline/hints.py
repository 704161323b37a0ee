"""What a user can say where names and containers leave two readings."""

from dataclasses import dataclass
from datetime import tzinfo
from functools import cached_property
from zoneinfo import ZoneInfo

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.written_times import fixed_zone
from mmrgbtdog.timeline.schemes import Scheme, user_scheme

DATE_ORDERS = ("dmy", "mdy", "ymd")
REPEATED_HOURS = ("first", "second", "omit")
NO_TIMES = "none"


@dataclass(frozen=True)
class TimelineHints:
    """None is needed unless an error asks for it.

    Args:
        name_pattern: how names tell the time, such as `{camera}_%d%m%y_%H%M`; or `none`, if they do not.
        date_order: `dmy`, `mdy` or `ymd`, for dates such as 03-04-2026.
        recorder_zone: the time zone of names that state none, such as `Europe/London` or `UTC-5`.
        repeated_hour: `first`, `second` or `omit`, for files of the hour that repeats when clocks go back.
        one_camera: all files are one camera's, whatever their names and folders.
    """

    name_pattern: str | None = None
    date_order: str | None = None
    recorder_zone: str | None = None
    repeated_hour: str | None = None
    one_camera: bool = False

    def __post_init__(self) -> None:
        for option, choices in ("date_order", DATE_ORDERS), ("repeated_hour", REPEATED_HOURS):
            if (given := getattr(self, option)) not in (None, *choices):
                raise InputError(f"`{option}` is {given!r}. Give one of {', '.join(choices)}.")
        _ = self.scheme, self.zone  # A mistake is refused before any work.

    @cached_property
    def scheme(self) -> Scheme | None:
        return None if self.name_pattern in (None, NO_TIMES) else user_scheme(str(self.name_pattern))

    @cached_property
    def zone(self) -> tzinfo | None:
        """None stands for this computer's."""
        if not self.recorder_zone:
            return None
        try:
            return ZoneInfo(self.recorder_zone)
        except (LookupError, ValueError, OSError) as error:
            if zone := fixed_zone(self.recorder_zone):
                return zone
            raise InputError(
                f"`recorder_zone` {self.recorder_zone!r} is no time zone. Write Europe/London, UTC or UTC-5."
            ) from error
