"""`mmrgbtdog fit` for videos: each dog's motion, an animated mesh, and an overlay."""

import shutil
from glob import escape
from pathlib import Path

from mmrgbtdog.body.model import SHIPPED_MODEL, load_body_model
from mmrgbtdog.errors import InputError
from mmrgbtdog.fit.clip.steps import VideoFitting
from mmrgbtdog.fit.clip.writer import DOG_ENDINGS, OVERLAY_ENDING, write_results
from mmrgbtdog.fit.photos import Outcome
from mmrgbtdog.io.folders import Paths, as_paths
from mmrgbtdog.io.video import UnreadableVideoError
from mmrgbtdog.io.video_tracks import tracks_files
from mmrgbtdog.jobs.job import Job
from mmrgbtdog.predict.inputs import name_files
from mmrgbtdog.predict.predictor import Predictor
from mmrgbtdog.predict.videos import by_csv_name, result_names
from mmrgbtdog.shard import Shard, share

_TRACKS = "fitted_tracks"


def fit_videos(
    videos: Paths,
    out: str | Path,
    *,
    start_s: float = 0,
    end_s: float | None = None,
    slow_motion: float = 1,
    known_length: str | None = None,
    model: str | Path | Predictor = "fast",
    max_dogs: int | None = None,
    body_model: str | Path = SHIPPED_MODEL,
    device: str | None = None,
    meshes: bool = True,
    overlays: bool = True,
    overwrite: bool = False,
    shard: Shard | None = None,
) -> Outcome:
    """`mmrgbtdog fit`: fit one moving 3D dog to each dog of some videos.

    Args:
        videos: One or more videos or folders, which are searched recursively.
        out: The folder for each dog's `.motion.npz`, `.glb` and `.bvh`, and each video's overlay.
        start_s, end_s: The part to fit, in seconds as the file plays. By default, all of it.
        slow_motion: How many times slower than life the video plays.
        known_length: The height at the withers with its unit, such as "57cm", or another measure, such as
            "back_length=19in", of the dog that is seen most. It gives true metres and the measurements.
        model: It tracks the dogs: "fast", "accurate", a `.pth` or `.onnx` file, or a `Predictor`.
        max_dogs: The most individuals that a video may have.
        body_model: The model to fit. By default, the shipped one.
        device: Where to track: "cpu", "cuda" or "cuda:N". By default, CUDA when it is there.
        meshes: Write GLB and BVH files.
        overlays: Draw videos.
        overwrite: Replace earlier results, once the new ones are complete.
        shard: Do only this share. A last call with none merges the shares.

    Returns:
        A line for each video that is `unfittable`, and for each that was `skipped`, in whole or in part.

    Example:
        `mmrgbtdog.fit_videos("walk.mp4", "fits", known_length="57cm")`
    """
    paths, out, outcome = as_paths(videos), Path(out), Outcome()
    if not (named := by_csv_name(name_files(paths, out)[1])):
        raise InputError(f"{paths[0]}: no video there. For photos, call `mmrgbtdog.fit_photos`.")
    fitting = VideoFitting.of(start_s, end_s, slow_motion, known_length, model, max_dogs, body_model, device)
    stems = {name: name.removesuffix(".csv") for name in named}
    alone = len(paths) == 1 and paths[0].is_file()  # Many can then be fitted into one folder at once.
    with Job(
        out,
        f"{next(iter(stems.values()))}.fit" if alone else "motions",
        results=[file for stem in stems.values() for file in _results(stem)],
        patterns=[pattern for stem in stems.values() for pattern in _patterns(stem)],
        settings=fitting.settings | {"meshes": meshes, "overlays": overlays},
        inputs=paths,
        overwrite=overwrite,
        shard=shard,
    ) as job:
        for name in share(list(named), shard):
            stem, video = stems[name], None
            try:
                video = fitting.open(named[name])
                tracks = fitting.track(job, video, f"{_TRACKS}/{name}")
            except InputError as error:
                if video and not isinstance(error, UnreadableVideoError):
                    raise
                outcome.skipped.append(str(error))
                earlier = (path for pattern in _patterns(stem) for path in out.glob(pattern))
                job.keep([*_results(stem), *(path.relative_to(out).as_posix() for path in earlier)])
                continue
            if not (step := job.step(stem, tracks.key)).done:
                if motions := fitting.fit(video, tracks, step):
                    parts, body = (
                        tracks_files(tracks.folder / tracks.name).parts,
                        load_body_model(Path(body_model)),
                    )
                    write_results(step.folder / stem, video, parts, motions, body, meshes, overlays)
                step.finish(len(motions))
                shutil.rmtree(step.scratch)
            outcome.skipped += [f"part of {tracks.value}"] if tracks.value else []
            outcome.unfittable += (
                [] if step.value else [f"{named[name]}: no dog is in clear view for long enough"]
            )
        job.finish()
    return outcome


def _results(stem: str) -> list[str]:
    return [f"{stem}{OVERLAY_ENDING}", *result_names([f"{_TRACKS}/{stem}.csv"])]


def _patterns(stem: str) -> list[str]:
    return [f"{escape(stem)}.dog{'[0-9]' * digits}{ending}" for ending in DOG_ENDINGS for digits in (1, 2)]
