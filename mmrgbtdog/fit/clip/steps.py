"""How videos are tracked and fitted, as steps of a job."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from mmrgbtdog.body.model import SHIPPED_MODEL, load_body_model
from mmrgbtdog.body.motion.motion_prior import SHIPPED_MOTION_PRIOR
from mmrgbtdog.fit.clip.excerpt import Excerpt, check_range
from mmrgbtdog.fit.clip.tracks import fit_tracks
from mmrgbtdog.fit.measurements import KnownLength
from mmrgbtdog.fit.motion import Motion
from mmrgbtdog.jobs.digest import digest
from mmrgbtdog.jobs.job import Job
from mmrgbtdog.jobs.step import Step
from mmrgbtdog.predict.predictor import Predictor
from mmrgbtdog.predict.videos import VideoTracking


@dataclass(frozen=True)
class VideoFitting:
    tracking: VideoTracking
    body_model: Path
    known: KnownLength | None
    time_range: tuple[float, float | None, float]  # the arguments of `Excerpt`

    @classmethod
    def of(
        cls,
        start_s: float = 0,
        end_s: float | None = None,
        slow_motion: float = 1,
        known_length: str | None = None,
        model: str | Path | Predictor = "fast",
        max_dogs: int | None = None,
        body_model: str | Path = SHIPPED_MODEL,
        device: str | None = None,
    ) -> "VideoFitting":
        """From the options of `fit_videos`, which are checked here."""
        check_range(start_s, end_s, slow_motion)
        known = (
            None
            if known_length is None
            else KnownLength.parse(known_length, load_body_model(Path(body_model)))
        )
        predictor = model if isinstance(model, Predictor) else Predictor(model, device)
        tracking = VideoTracking(predictor, "rgbt", max_dogs=max_dogs)
        return cls(tracking, Path(body_model), known, (start_s, end_s, slow_motion))

    @property
    def settings(self) -> dict[str, Any]:
        return self.tracking.settings | {
            "time range": self.time_range,
            "known length": self.known,
            "body model": digest(self.body_model) + digest(SHIPPED_MOTION_PRIOR),
        }

    def open(self, path: Path) -> Excerpt:
        return Excerpt(path, *self.time_range)

    def track(self, job: Job, video: Excerpt, csv_name: str) -> Step:
        """The finished step whose files are the tracks. Its value is the video's `damage`."""
        if not (step := job.step(csv_name, video.path, str(video.path.resolve()))).done:
            self.tracking.track(video, step)
        return step

    def fit(self, video: Excerpt, tracks: Step, step: Step) -> list[Motion]:
        """Each dog's motion. `step` lends its scratch folder, and is not finished."""
        model = load_body_model(self.body_model)
        return fit_tracks(video, tracks.folder / tracks.name, model, step.scratch, self.known)

    def sized(self, motion: Motion) -> Motion:
        """At the known length, if there is one. `fit` gives that only to the dog that is seen most."""
        if self.known is None or motion.true_scale:
            return motion
        size = self.known.scale(load_body_model(self.body_model), motion.rest_vertices)
        return replace(
            motion,
            joints_m=size * motion.joints_m,
            camera_positions_m=size * motion.camera_positions_m,
            rest_vertices=size * motion.rest_vertices,
            true_scale=True,
        )
