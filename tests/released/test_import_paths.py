"""Every import that the manual of 0.2.0 shows, in code or in prose."""

from importlib import import_module

import pytest

NAMES = {
    "body.export": "export_dog",
    "body.ground": "settle",
    "body.model": "load_body_model",
    "body.module": "DogModel",
    "body.pose_prior": "PosePrior",
    "body.pose_sampler": "PoseSampler",
    "body.retarget": "retarget",
    "body.rigs": "read_performance",
    "body.sampling": "sample_dog",
    "camera": "Camera",
    "decoding": "decode",
    "depth.annotated": "read_annotated",
    "depth.best.simulated": "make_clouds",
    "depth.checkpoint": "save_detector",
    "depth.night": "analyse_night",
    "depth.scores.comparison": "compare",
    "depth.training": "TrainingSettings train_detector",
    "errors": "InputError",
    "export": "export_checkpoint",
    "fit.evidence": "Evidence",
    "fit.fitter": "Fitter",
    "fit.pgt": "make_pgt",
    "fit.photos": "fit_photos",
    "fit.real_dogs": "collect_real_dogs",
    "fit.result": "read_fit",
    "io.bvh": "read_bvh",
    "io.depth": "open_recording",
    "io.images": "read_photo",
    "io.scoring": "read_scoring",
    "io.segments": "read_segments",
    "io.video": "Video",
    "io.video_masks": "PartMasks",
    "io.video_tracks": "read_tracks",
    "label.photos": "label_keypoints label_silhouettes",
    "mm.export": "export_model",
    "predict.files": "predict_files",
    "predict.photos": "predict_photos",
    "predict.predictor": "Predictor",
    "predict.videos": "track_video",
    "render.preview": "preview",
    "render.pytorch3d_raster": "rasterise",
    "render.raster": "rasterise",
    "render.renderer": "render",
    "report.make": "make_report",
    "report.person": "PersonScoring",
    "report.request": "ReportRequest read_start",
    "report.summary": "in_brief",
    "schema": "KEYPOINT_INDEX KEYPOINT_SETS",
    "shard": "Shard",
    "synth.kennel.nights.night": "sample_night",
    "synth.kennel.nights.standard": "make_nights standard_night",
    "synth.kennel.nights.training_frames": "training_frames",
    "synth.kennel.nights.writer": "synth_night",
    "synth.kennel.recording": "synth_kennel",
    "synth.kennel.trials": "make_trials make_variety",
    "synth.photos.demo": "write_demo",
    "synth.photos.folder": "write_synth_photos",
    "synth.photos.source": "SynthPhotos",
    "welfare.analysis": "measure",
    "welfare.floor": "Floor",
    "welfare.settings": "Settings read_settings",
    "welfare.track": "Track empty_frames read_track",
    "welfare.video": "store_video_track",
    "zoo": "ZOO model_file",
    "zoo.publish": "publish",
}


@pytest.mark.parametrize("path", NAMES)
def test_a_released_path_is_the_home_of_its_names(path):
    if "pytorch3d" in path:
        pytest.importorskip("pytorch3d")
    module = import_module(f"mmrgbtdog.{path}")
    for name in NAMES[path].split():
        value = getattr(module, name)
        assert not callable(value) or value.__module__ == module.__name__, name
