import json

import numpy as np
import pytest
from toy_dogs import slots

from mmrgbtdog import schema
from mmrgbtdog.errors import InputError
from mmrgbtdog.io.annotations import dog_annotation, write_annotations
from mmrgbtdog.io.images import write_photo
from mmrgbtdog.io.labels.animal_pose import read_animal_pose
from mmrgbtdog.io.labels.any_format import read_labels
from mmrgbtdog.io.labels.coco import read_coco
from mmrgbtdog.io.labels.deeplabcut import read_deeplabcut
from mmrgbtdog.io.labels.names import match_names
from mmrgbtdog.io.labels.stanford_extra import read_stanford_extra
from mmrgbtdog.io.labels.trimaps import read_trimaps
from mmrgbtdog.io.labels.yolo import read_yolo
from mmrgbtdog.io.masks import write_part_map

DLC = """scorer,a,a,a,a,a,a
bodyparts,nose,nose,LeftFrontPaw,LeftFrontPaw,tail tip,tail tip
coords,x,y,x,y,x,y
labeled-data/clip/img1.png,10.5,20.25,30.0,40.0,,
"""


def labelled(dog):
    return {
        name: tuple(xy) for name, xy in zip(schema.KEYPOINTS, dog.keypoints, strict=True) if xy[0] == xy[0]
    }


def saved(path, content):
    path.write_text(
        content if isinstance(content, str) else json.dumps(content), encoding="utf-8", newline=""
    )
    return path


def test_stanford_extras_traps(toy_set, tmp_path):
    first, second, third = json.loads(json.dumps(toy_set[1][:3]))
    first["joints"] = [[0, 0, 0]] * 24
    first["joints"][:3] = [[5, 6, 1], [7, 8, 0], [float("nan"), float("nan"), 1]]
    second["is_multiple_dogs"] = True
    path = saved(tmp_path / "se.json", [first, second, third])
    dog, _ = read_stanford_extra(path, tmp_path)
    assert labelled(dog) == {"left_hand": (5, 6)}
    assert list(dog.box_xywh) == first["img_bbox"]
    assert set(np.unique(dog.pixel_labels(90, 120))) == {schema.BACKGROUND, schema.UNKNOWN_PART}
    with pytest.raises(InputError, match="its mask is 120 x 90"):
        dog.pixel_labels(120, 90)

    np.save(tmp_path / "split.npy", [1, 2])
    assert [d.photo.name for d in read_stanford_extra(path, tmp_path, tmp_path / "split.npy")] == ["2.png"]
    np.save(tmp_path / "split.npy", [3])
    with pytest.raises(InputError, match=r"split\.npy: not a StanfordExtra split"):
        read_stanford_extra(path, tmp_path, tmp_path / "split.npy")


def test_animal_pose_has_corner_boxes_and_other_species(tmp_path):
    rows = [[0, 0, 0]] * 19 + [[3, 4, 1]]
    content = {
        "images": {"7": "a.jpg"},
        "categories": [{"id": 1, "name": "dog"}, {"id": 2, "name": "cat"}],
        "annotations": [
            {"image_id": 7, "category_id": c, "bbox": [1, 2, 9, 8], "keypoints": rows} for c in (1, 2)
        ],
    }
    (dog,) = read_animal_pose(saved(tmp_path / "k.json", content), tmp_path)
    assert (list(dog.box_xyxy), labelled(dog)) == ([1, 2, 9, 8], {"tail_base": (3, 4)})


@pytest.mark.parametrize("name", schema.KEYPOINT_SETS)
def test_our_annotations_read_back_in_every_set(tmp_path, name):
    chosen = schema.KEYPOINT_SETS[name]
    points = np.arange(2.0 * len(chosen.names)).reshape(-1, 2)
    parts = np.zeros((6, 8), np.uint8)
    parts[1:3, 2:5], parts[5, 0] = schema.PART_INDEX["left_eye"], schema.PART_INDEX["tail"]
    silhouette = parts == schema.PART_INDEX["left_eye"]
    write_part_map(tmp_path / "p.png", parts)
    entry = dog_annotation(np.array([2, 1, 3, 2]), points, np.ones(len(points), int), silhouette)
    photo = {"file_name": "a.jpg", "part_map": "p.png", "dogs": [entry]}
    write_annotations(tmp_path / "a.json", [photo], chosen, {})
    (dog,) = read_labels(tmp_path / "a.json", tmp_path)
    assert np.array_equal(dog.keypoints[chosen.indices], points)
    assert np.array_equal(dog.pixel_labels(6, 8), silhouette * schema.PART_INDEX["head"])


def test_a_newer_annotation_format_is_refused(tmp_path):
    path = saved(tmp_path / "a.json", {"info": {"mmrgbtdog_format": 2}, "images": []})
    with pytest.raises(InputError, match="newer"):
        read_coco(path, tmp_path)


def test_yolo_finds_photos_and_scales(tmp_path):
    write_photo(tmp_path / "images" / "val" / "a.JPG", np.zeros((50, 200, 3), np.uint8))
    (tmp_path / "labels" / "val").mkdir(parents=True)
    line = "0 0.5 0.5 0.5 0.2 0.1 0.2 2 0.3 0.3 0" + " 0 0 0" * 22
    saved(tmp_path / "labels" / "val" / "a.txt", f"\ufeff{line}\r\n\r\n")
    (dog,) = read_yolo(tmp_path / "labels" / "val")
    assert (list(dog.box_xyxy), labelled(dog)) == ([50, 20, 150, 30], {"left_hand": (20, 10)})
    saved(tmp_path / "labels" / "val" / "b.txt", line)
    with pytest.raises(InputError, match=r"b\.txt: no image"):
        read_yolo(tmp_path / "labels" / "val")


@pytest.mark.parametrize(
    "text",
    [
        DLC,
        "\ufeff" + DLC.replace("\n", "\r\n").replace("/", "\\"),
        DLC.replace(",", ";").replace("10.5", "10,5").replace("20.25", "20,25"),
        DLC.replace(",", "\t"),
        DLC.replace("\n", "\r"),
        "\n".join(",".join(line.split(",")[::-1]) for line in DLC.splitlines()),
        "My labels\n\n" + DLC.replace("coords,x,y", "Coords, X, Y") + ",,,,,,\n",
        DLC.replace("scorer", "scorer,,")
        .replace("parts", "parts,,")
        .replace("coords", "coords,,")
        .replace("/", ","),
        DLC.replace("40.0,,", "40.0,NaN,NaN"),
    ],
)
def test_deeplabcut_as_people_save_it(tmp_path, text):
    (dog,) = read_deeplabcut(saved(tmp_path / "CollectedData_a.csv", text).parent)
    assert dog.photo == tmp_path / "img1.png"
    assert labelled(dog) == {"nose": (10.5, 20.25), "left_hand": (30, 40)}


def test_deeplabcut_with_two_animals(tmp_path):
    text = "individuals,a,a,a,a,b,b,b,b\nbodyparts" + ",nose,nose,chin,chin" * 2 + "\ncoords" + ",x,y" * 4
    dogs = read_deeplabcut(saved(tmp_path / "c.csv", text + "\n1.png,1,2,3,4,5,6,7,8"))
    assert [labelled(dog)["chin"] for dog in dogs] == [(3, 4), (7, 8)]


def test_names_that_do_not_match_are_reported_not_guessed(tmp_path):
    with pytest.warns(UserWarning, match="collar, left_hip"):
        assert match_names(["rightear", "collar", "left_hip"], tmp_path) == ["right_ear", None, None]
    assert match_names(["nose", "collar"], tmp_path, {"collar": "neck_2"}) == ["nose", "neck_2"]
    with pytest.raises(InputError, match="same keypoint"):
        match_names(["nose", "snout"], tmp_path)
    with pytest.raises(InputError, match="none of its keypoints"):
        match_names(["a", "b"], tmp_path)


@pytest.mark.parametrize("reader", [read_stanford_extra, read_animal_pose, read_coco, read_yolo])
@pytest.mark.parametrize("content", [DLC, "", "[1]", '{"images": 3}', "[" * 10**5], ids=range(5))
def test_a_file_of_the_wrong_kind_is_named(tmp_path, reader, content):
    with pytest.raises(InputError, match=r"wrong\.json: not "):
        reader(saved(tmp_path / "wrong.json", content), tmp_path)


def test_the_public_sets_read_whole(shared_data):
    for labels, photos, count in [
        ("stanfordextra-sample/StanfordExtra_sample.json", "stanfordextra-sample/sample_imgs", 25),
        ("animalpose-dogs/keypoints.json", "animalpose-dogs/images", 111),
        ("dog-pose-yolo/cropped/labels", "dog-pose-yolo/cropped/images", 54),
    ]:
        dogs = read_labels(shared_data / labels, shared_data / photos)
        assert len(dogs) == count
        assert all(dog.photo.is_file() for dog in dogs)
    assert len(read_deeplabcut(shared_data / "deeplabcut-coco-the-dog", {"collar": None})) == 60
    pets = shared_data / "oxford-pet-american-bulldog"
    assert len(read_trimaps(pets / "annotations" / "trimaps", pets / "images")) == 170
    ap10k = shared_data / "ap10k-format-sample"
    (jaguar,) = read_coco(ap10k / "test_ap10k.json", ap10k, ["jaguar"])
    assert jaguar.keypoints[slots("nose", "left_hand")].tolist() == [[94, 475], [396, 624]]


def test_two_publishers_labels_of_one_dog_agree(shared_data):
    folder = shared_data / "animalpose-dogs"
    original = read_animal_pose(folder / "keypoints.json", folder)
    gaps = [
        min(
            np.nansum(np.abs(other.keypoints - dog.keypoints).max(1) > 1)
            for other in original
            if other.photo == dog.photo
        )
        for dog in read_stanford_extra(folder / "animal_pose_data.json", folder)
    ]
    # The second publisher moved two points of one dog.
    assert sorted(gaps) == [0] * 26 + [2]


def coco_file(path, categories, used):
    dogs = [{"image_id": 1, "category_id": c, "bbox": [0, 0, 9, 9], "keypoints": [3, 4, 2]} for c in used]
    listed = [{"id": n, "name": name, "keypoints": ["nose"]} for n, name in enumerate(categories)]
    return saved(
        path, {"images": [{"id": 1, "file_name": "a.jpg"}], "categories": listed, "annotations": dogs}
    )


@pytest.mark.parametrize(
    ("categories", "used", "count"),
    [(["dog", "Dog", "cat"], [0, 1, 2], 2), (["animals", "beagle"], [1, 1], 2), (["dog", "cat"], [1], 0)],
)
def test_coco_categories_as_exporters_write_them(tmp_path, categories, used, count):
    assert len(read_coco(coco_file(tmp_path / "a.json", categories, used), tmp_path)) == count


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"dog"', '"pug"', "no category 'dog' among pug, cat"),
        (', "keypoints": ["nose"]', "", "does not name the keypoints"),
        ('"image_id": 1', '"image_id": 5', "image_id 5, which no image has"),
        ("[0, 0, 9, 9]", "[0, NaN, 9, 9]", "a.jpg has the box"),
    ],
)
def test_a_faulty_coco_file_has_its_cause_named(tmp_path, old, new, cause):
    path = coco_file(tmp_path / "a.json", ["dog", "cat"], [0, 1])
    with pytest.raises(InputError, match=cause):
        read_coco(saved(path, path.read_text().replace(old, new)), tmp_path)


def test_an_editors_hidden_copy_of_deeplabcut_labels_is_not_read(tmp_path):
    (tmp_path / ".ipynb_checkpoints").mkdir()
    for name in ("CollectedData_a.csv", ".ipynb_checkpoints/CollectedData_a-checkpoint.csv"):
        saved(tmp_path / name, DLC)
    assert len(read_labels(tmp_path, tmp_path)) == 1


@pytest.mark.parametrize(("crowd", "count"), [("0", 1), ('"0"', 1), ("null", 1), ("1", 0), ("true", 0)])
def test_only_real_crowds_are_left_out(tmp_path, crowd, count):
    path = coco_file(tmp_path / "a.json", ["dog"], [0])
    saved(path, path.read_text().replace('"bbox"', f'"iscrowd": {crowd}, "bbox"'))
    assert len(read_coco(path, tmp_path)) == count
