"""A user's folder in small, rendered here, under the names that the manual uses."""

import shutil

import numpy as np

from mmrgbtdog import schema
from mmrgbtdog.cli.main import main
from mmrgbtdog.io.annotations import dog_annotation, write_annotations
from mmrgbtdog.io.images import write_photo
from mmrgbtdog.io.video_writer import write_video
from mmrgbtdog.synth.photos.source import SynthPhotos


def write_user_files(folder):
    photo = SynthPhotos(size=256, plain=True).photo(0, 0)
    dog = photo.dogs[0]
    for name in ("rex.jpg", "photos/rex.jpg"):
        write_photo(folder / name, photo.rgb)
    label = dog_annotation(
        dog.box_xywh, dog.keypoints, dog.in_frame.astype(int) + dog.visible, dog.silhouette
    )
    entry = {"file_name": "rex.jpg", "width": 256, "height": 256, "dogs": [label]}
    write_annotations(folder / "labels.json", [entry], schema.KEYPOINT_SETS["rgbt"], {})

    wide = np.pad(photo.rgb, ((0, 0), (40, 40), (0, 0)), "edge")
    write_video(folder / "clips/walk.mp4", ((n / 10, wide[:, n : n + 300].copy()) for n in range(20)))
    for name in ("walk.mp4", "before.mp4", "after.mp4"):
        shutil.copy(folder / "clips/walk.mp4", folder / name)

    assert main(["synth", "kennel", "--seconds", "2", "--out", str(folder / "pen")]) == 0
    (folder / "scoring.csv").write_text("start,stop,behaviour\n0,1,standing\n1,2,moving\n")
