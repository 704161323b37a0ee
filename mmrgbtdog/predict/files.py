"""The whole of `mmrgbtdog predict`: photos and videos, mixed."""

from pathlib import Path
from typing import Any

from mmrgbtdog.io.folders import Paths, as_paths
from mmrgbtdog.jobs.job import Job
from mmrgbtdog.jobs.photo_job import ANNOTATIONS_JOB, annotations_job
from mmrgbtdog.predict.inputs import name_files
from mmrgbtdog.predict.photos import PREDICTED_FOLDERS, PhotoPrediction, predict_photos
from mmrgbtdog.predict.predictor import Predictor
from mmrgbtdog.shard import Shard


def predict_files(
    inputs: Paths,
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
    """`mmrgbtdog predict`: write the keypoints, masks and overlays of photos and videos.

    Args:
        inputs: One or more photos, videos or folders, which are searched recursively.
        out: The folder for `annotations.json`, each video's CSV, and the rest.
        model: "fast", "accurate", a folder from `train`, a `.pth` or `.onnx` file, or a `Predictor`.
        keypoints: "rgbt", "stanfordextra", "animalpose" or "ap10k". By default, the model's own.
        boxes: A COCO file whose boxes are used in place of the detector's. Videos are then skipped.
        device: "cpu", "cuda" or "cuda:N". By default, CUDA when it is there.
        overlays: Draw pictures and videos.
        overwrite: Replace earlier results, once the new ones are complete.
        shard: Do only this share. A last call with none merges the shares.
        max_dogs: The most individuals that a video may have.

    Returns:
        A line for each file that was skipped, in whole or in part, with the reason.

    Example:
        `mmrgbtdog.predict_files("photos", "results")`
    """
    paths, out = as_paths(inputs), Path(out)
    photos, videos = name_files(paths, out)
    if boxes or not videos:
        return predict_photos(paths, out, model, keypoints, boxes, device, overlays, overwrite, shard)
    # Photos alone need not wait for FFmpeg to load.
    from mmrgbtdog.predict.videos import VideoTracking, by_csv_name, result_names

    prediction = PhotoPrediction(paths, photos, out, model, keypoints, None, device, overlays)
    tracking, named = VideoTracking(prediction.predictor, keypoints, overlays, max_dogs), by_csv_name(videos)
    options: dict[str, Any] = {"results": result_names(named), "settings": tracking.settings, "inputs": paths}
    if photos:
        job = annotations_job(out, PREDICTED_FOLDERS, overwrite=overwrite, shard=shard, **options)
    else:
        # One video named alone is a job of its own, so that many can be tracked into one folder at once.
        alone = len(paths) == 1 and paths[0].is_file()
        job = Job(
            out, next(iter(named)) if alone else ANNOTATIONS_JOB, overwrite=overwrite, shard=shard, **options
        )
    with job:
        skipped = prediction.run(job) if photos else []
        steps, lost = tracking.track_all(job, named)
        job.keep(result_names(step.name for step in steps if not step.done))
        job.finish()
    return skipped + lost
