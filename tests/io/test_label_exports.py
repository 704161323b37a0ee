"""Labels as DeepLabCut, CVAT, Label Studio and Ultralytics lay them out."""

import json
import pickle
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
from damage import check_reader, damaged_json, damaged_text

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.images import write_photo
from mmrgbtdog.io.labels.any_format import keypoint_names, read_labels
from mmrgbtdog.io.labels.photo_search import match_photos
from mmrgbtdog.predict.inputs import match_boxes

TABLES = Path(__file__).parent / "deeplabcut"
OWN = ["nose", "chin"]
CSV = (
    "scorer,{0},{0},{0},{0}\nbodyparts,nose,nose,chin,chin\ncoords,x,y,x,y\nlabeled-data/walk/{1},{2},2,3,4\n"
)


def saved(path, content=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    if content is None:
        write_photo(path, np.zeros((100, 200, 3), np.uint8))
    else:
        path.write_text(content if isinstance(content, str) else json.dumps(content))
    return path


def points(path, photos=None):
    return [np.nan_to_num(dog.keypoints, nan=-1).ravel().tolist() for dog in read_labels(path, photos, OWN)]


def test_a_trained_deeplabcut_project_counts_each_frame_once(tmp_path):
    walk, merged = (
        tmp_path / "labeled-data/walk",
        tmp_path / "training-datasets/iteration-0/set/CollectedData_zed.csv",
    )
    frame = saved(walk / "a.png")
    saved(tmp_path / "config.yaml", "Task: dog\nscorer: zed\n")
    saved(walk / "CollectedData_zed.csv", CSV.format("zed", "a.png", 1))
    saved(walk / "CollectedData_zed.h5", "not read, since the CSV is")
    saved(walk / "CollectedData_zedwindows.csv", CSV.format("zed", "deleted.png", 7))
    saved(walk / "CollectedData_al.csv", CSV.format("al", "a.png", 8) + "b.png,9,2,3,4")
    saved(merged, CSV.format("zed", "a.png", 1))
    for path in tmp_path, tmp_path / "config.yaml", walk:
        assert points(path) == [[1, 2, 3, 4], [9, 2, 3, 4]]
    assert [dog.photo for dog in read_labels(merged)] == [frame]


@pytest.mark.parametrize("name", ["fixed.h5", "table.h5"])
def test_deeplabcuts_h5_alone(tmp_path, name):
    shutil.copy(TABLES / name, tmp_path / "CollectedData_zoe.h5")
    assert points(tmp_path) == [[10.125, 20.5, 30, 40], [50, 60, 70, 80], [1, 2, 3, 4]]
    assert [dog.photo.name for dog in read_labels(tmp_path)] == ["img7.png", "img7.png", "img2.png"]
    assert keypoint_names(tmp_path) == OWN


def test_an_h5_that_stores_a_python_object_is_refused(tmp_path):
    path = shutil.copy(TABLES / "table.h5", tmp_path / "a.h5")
    with h5py.File(path, "r+") as file:
        file["df_with_missing/table"].attrs["values_block_0_kind"] = np.bytes_(pickle.dumps(range(3), 0))
    with pytest.raises(InputError, match="stores a Python object"):
        read_labels(path)


CVAT = """<?xml version="1.0" encoding="utf-8"?><annotations><version>1.1</version>
<image id="0" name="a.png" width="200" height="100">
<box label="bed" xtl="0" ytl="0" xbr="99" ybr="99"/><box label="dog" xtl="5" ytl="10" xbr="60" ybr="70"/>
<mask label="dog_mask" rle="1, 2, 3" left="120" top="30" width="3" height="2" group_id="1"/>
<skeleton label="quadruped"><points label="nose" outside="0" occluded="1" points="10.25,20.50"/>
<points label="chin" outside="0" occluded="0" points="30.00,40.00"/></skeleton>
<skeleton label="quadruped" group_id="1"><points label="chin" outside="1" points="5.00,5.00"/>
<points label="nose" outside="0" points="110.00,20.00"/></skeleton>
</image><image id="1" name="empty.png" width="200" height="100"/></annotations>"""


def test_cvat_for_images(tmp_path):
    photo = saved(tmp_path / "images/default/a.png")
    saved(tmp_path / "annotations.xml", CVAT)
    assert points(tmp_path) == [[10.25, 20.5, 30, 40], [110, 20, -1, -1]]
    boxed, masked = read_labels(tmp_path)
    assert (boxed.photo, boxed.box_xyxy.tolist()) == (photo, [5, 10, 60, 70])
    assert np.argwhere(masked.pixel_labels(100, 200)).tolist() == [[30, 121], [30, 122]]


def test_cvat_points_outside_a_skeleton_and_its_video_format(tmp_path):
    loose = '<points label="nose" points="1,2"/><points label="chin" points="3,4"/>'
    path = saved(tmp_path / "a.xml", f'<annotations><image name="a.png">{loose}</image></annotations>')
    assert points(path) == [[1, 2, 3, 4]]
    with pytest.raises(InputError, match="CVAT for images"):
        read_labels(saved(path, "<annotations><track/></annotations>"))


@pytest.mark.parametrize(("skeleton", "mask"), [("dog", "body"), ("canine", "dog"), ("Rex", "outline")])
def test_cvats_coco_keypoints(tmp_path, skeleton, mask):
    """A skeleton that is grouped with a mask gets the mask's category, and `iscrowd`."""
    dog = {"image_id": 1, "bbox": [0, 0, 9, 9], "keypoints": [1.5, 2, 1, 3, 4, 0]}
    masked = dog | {
        "category_id": 4,
        "iscrowd": 1,
        "segmentation": {"counts": [5, 3, 19992], "size": [100, 200]},
    }
    content = {
        "categories": [
            {"id": 1, "name": skeleton, "keypoints": OWN},
            {"id": 4, "name": mask, "keypoints": []},
        ],
        "images": [{"id": 1, "file_name": "a.png"}],
        "annotations": [dog | {"category_id": 1, "iscrowd": 0, "segmentation": []}, masked],
    }
    for subset in "train", "val":
        saved(tmp_path / f"images/{subset}/a.png")
        saved(tmp_path / f"annotations/person_keypoints_{subset}.json", content)
    assert points(tmp_path) == [[1.5, 2, -1, -1]] * 4
    dogs = read_labels(tmp_path)
    assert [dog.photo.parent.name for dog in dogs] == ["train", "train", "val", "val"]
    assert (dogs[1].pixel_labels(100, 200) > 0).sum() == 3


def region(label, x, y, size=None, **more):
    kind = "rectanglelabels" if size else "keypointlabels"
    value = {"x": x, "y": y, "width": size or 0.3, kind: [label]} | ({"height": size} if size else {})
    return {
        "id": f"{label}{x}",
        "type": kind,
        "original_width": 200,
        "original_height": 100,
        "value": value,
    } | more


def tasks(*regions):
    older = {"result": [region("nose", 99, 99)], "updated_at": "2026-01-01"}
    latest = {"result": list(regions), "updated_at": "2026-01-02"}
    skipped = {"result": [], "was_cancelled": True, "updated_at": "2026-01-03"}
    return [
        {
            "data": {"note": "x", "img": "/data/upload/3/9f8e7d6c-my_dog.png"},
            "annotations": [latest, older, skipped],
        },
        {"data": {"img": "/data/upload/3/00000000-b.png"}, "annotations": [], "predictions": [older]},
    ]


LEFT, RIGHT = (
    [region("nose", 5.125, 20.5), region("chin", 15, 40)],
    [region("chin", 60, 10), region("nose", 70, 30)],
)
BOXES = [region("Dog", 0, 0, 45), region("Dog", 55, 0, 45)]
TWO_DOGS = [[10.25, 20.5, 30, 40], [140, 30, 120, 10]]


def test_label_studios_json(tmp_path):
    photo = saved(tmp_path / "photos/My dog.png")
    path = saved(tmp_path / "project-3-at-2026.json", tasks(*LEFT))
    assert points(tmp_path) == TWO_DOGS[:1] and read_labels(path)[0].photo == photo
    assert points(saved(path, tasks(*BOXES, *LEFT, *RIGHT))) == TWO_DOGS
    assert read_labels(path)[1].box_xyxy == pytest.approx([110, 0, 200, 45])
    flat = [one["value"] | {"original_width": 200, "original_height": 100} for one in LEFT]
    assert points(saved(path, [{"img": "a.png", "annotation_id": 1, "kp": flat}])) == TWO_DOGS[:1]


def test_label_studios_overlapping_dogs_need_their_points_parents(tmp_path):
    boxes = [region("Dog", 0, 0, 90), region("Dog", 1, 0, 90)]
    with pytest.raises(InputError, match="drag each dog's points onto its box"):
        read_labels(saved(tmp_path / "a.json", tasks(*boxes, *LEFT, *RIGHT)))
    nested = [
        one | {"parentID": box["id"]} for dog, box in zip((LEFT, RIGHT), boxes, strict=True) for one in dog
    ]
    assert points(saved(tmp_path / "a.json", tasks(*boxes, *nested))) == TWO_DOGS


def label_studio_coco(name, boxes, keypoints):
    return {
        "info": {"contributor": "Label Studio"},
        "images": [{"id": 0, "file_name": "..\\..\\media\\upload\\3\\9f8e7d6c-a.png"}],
        "categories": [{"id": 0, "name": name}, {"id": 1, "name": "default", "keypoints": OWN}],
        "annotations": [
            *({"image_id": 0, "category_id": 0, "bbox": box, "segmentation": []} for box in boxes),
            {"image_id": 0, "category_id": 1, "bbox": [10, 20, 20, 20], "keypoints": keypoints},
        ],
    }


@pytest.mark.parametrize("name", ["dog", "Rex", "box"])
def test_label_studios_coco(tmp_path, name):
    photo, path, rows = (
        saved(tmp_path / "images/9f8e7d6c-a.png"),
        tmp_path / "result.json",
        [10, 20, 2, 30, 40, 2],
    )
    assert points(saved(path, label_studio_coco(name, [], rows))) == [[10, 20, 30, 40]]
    assert list(match_boxes(path, {"a": photo})[0]["a"]) == [0]
    boxes = [[100, 0, 50, 50], [5, 5, 50, 50]]
    assert points(saved(path, label_studio_coco(name, boxes, rows))) == [[10, 20, 30, 40], [-1] * 4]
    dog = read_labels(tmp_path)[0]
    assert (dog.photo, dog.box_xywh.tolist()) == (photo, boxes[1])
    with pytest.raises(InputError, match="Export as JSON"):
        read_labels(saved(path, label_studio_coco(name, boxes, [10, 20, 2, 120, 40, 2])))


def test_a_persons_skeleton_is_not_given_to_a_dogs_box(tmp_path):
    content = label_studio_coco("dog", [[5, 5, 50, 50]], [10, 20, 2, 30, 40, 2])
    content["categories"][1]["name"] = "person"
    (dog,) = read_labels(saved(tmp_path / "a.json", content))
    assert np.isnan(dog.keypoints).all()


def test_photos_of_one_name_are_told_apart_by_their_folders_or_left_out():
    listed = [Path(name) for name in ("C:/x/day/1.jpg", "C:/x/night/1.jpg", "C:/x/2.jpg", "frame_3")]
    photos = [Path(name) for name in ("p/night/1.jpg", "p/a/2.jpg", "p/b/2.jpg", "p/frame_3.PNG")]
    assert match_photos(listed, photos) == {listed[1]: photos[0], listed[3]: photos[3]}


@pytest.mark.parametrize(
    ("images", "labels", "train"),
    [("images/train", "labels/train", "images/train"), ("train/images", "train/labels", "../train/images")],
)
@pytest.mark.parametrize("names", ["[person, Dog]", "{0: person, 1: beagle}"])
def test_yolo_reads_its_data_yaml(tmp_path, images, labels, train, names):
    root = tmp_path / "set"
    saved(root / images / "a.png")
    saved(root / "README.roboflow.txt", "About this data set")
    saved(root / labels / "a.txt", "0 .5 .5 1 1\n1 .5 .5 1 1 .25 .5 .125 .75\n")
    text = (
        f"path: /elsewhere\ntrain: {train}\nkpt_shape: [2, 2]\nnames: {names}\nkpt_names: {{1: [chin, nose]}}"
    )
    for path in saved(root / "data.yaml", text), root, root / labels:
        assert points(path) == [[25, 75, 50, 50]] and keypoint_names(path) == ["chin", "nose"]


@pytest.mark.parametrize("name", ["a.xml", "a.json", "b.json"])
def test_damaged_exports_are_read_soundly_or_refused(tmp_path, name):
    def read(path):
        for dog in read_labels(path):
            assert np.isfinite(dog.box_xyxy).all() and not np.isinf(dog.keypoints).any()

    content = {"a.xml": CVAT, "a.json": tasks(*BOXES, *LEFT, *RIGHT)}
    content["b.json"] = label_studio_coco("dog", [[5, 5, 50, 50]], [10, 20, 2, 30, 40, 2])
    check_reader(saved(tmp_path / name, content[name]), read, damaged_text if "xml" in name else damaged_json)


def test_a_cut_h5_is_refused(tmp_path):
    path = Path(shutil.copy(TABLES / "fixed.h5", tmp_path))
    path.write_bytes(path.read_bytes()[:5000])
    with pytest.raises(InputError, match="Give its CSV"):
        read_labels(path)
