"""The whole of `mmrgbtdog predict`: photos and videos, mixed."""

from collections.abc import Sequence
from pathlib import Path

from mmrgbtdog.predict.inputs import as_paths, name_files
from mmrgbtdog.predict.photos import PhotoPrediction, predict_photos
from mmrgbtdog.predict.predictor import Predictor
from mmrgbtdog.shard import Shard


def predict_files(
    inputs: Sequence[str | Path] | str | Path,
    out: str | Path,
    model: str | Path | Predictor = "fast",
    keypoints: str | None = None,
    boxes: str | Path | None = None,
    device: str | None = None,
    overlays: bool = True,
    overwrite: bool = False,
    shard: Shard | None = None,
    max_dogs: int | None = None,
) -> list[str]:
    """Write the results for photos, videos and folders into `out`, continuing an interrupted run.

    `overwrite` starts again, and replaces earlier results once the new ones are complete. A `shard` does
    its share of the files; a last call with none merges them. `max_dogs` bounds each video's individuals.

    Returns a line for each file that was skipped, in whole or in part, with the reason.
    """
    paths, out = as_paths(inputs), Path(out)
    photos, videos = name_files(paths, out)
    if boxes or not videos:
        return predict_photos(paths, out, model, keypoints, boxes, device, overlays, overwrite, shard)
    from mmrgbtdog.predict.video_job import VideoJob  # Photos alone need not wait for FFmpeg to load.

    # Both jobs open before either starts, so that a refusal comes at once, and end after both have run,
    # so that the same command continues an interrupted run.
    jobs: list[PhotoPrediction | VideoJob] = []
    if photos:
        job = PhotoPrediction(paths, photos, out, model, keypoints, None, device, overlays, overwrite, shard)
        jobs, model = [job], job.predictor
    predictor = model if isinstance(model, Predictor) else Predictor(model, device)
    jobs.append(VideoJob(paths, videos, out, predictor, keypoints, overlays, max_dogs, overwrite, shard))
    skipped = [line for each in jobs for line in each.run()]
    for each in reversed(jobs):
        each.finish()
    return skipped
