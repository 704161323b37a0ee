"""Whatever the damage, a reader gives something sound or a short `InputError`."""

import gzip
import json
import random
import shutil

import cv2
import numpy as np
import pytest
from bvh_samples import standing_bvh
from damage import ROUNDS, check_reader, damaged_arrays, damaged_bytes, damaged_json, damaged_text
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image
from toy_dogs import REPO

from mmrgbtdog.body.model import load_body_model
from mmrgbtdog.body.rigs import read_performance
from mmrgbtdog.depth.checkpoint import load_detector
from mmrgbtdog.fit.result import read_fit
from mmrgbtdog.io.depth import open_recording
from mmrgbtdog.io.gltf import Skeleton, write_gltf
from mmrgbtdog.io.images import read_photo, write_photo
from mmrgbtdog.io.labels.any_format import read_labels
from mmrgbtdog.io.masks import decode_silhouette, encode_silhouette
from mmrgbtdog.io.meshes import Mesh, read_vertices, write_obj
from mmrgbtdog.io.named_times import time_in_name
from mmrgbtdog.io.rigged_meshes import read_rigged_mesh
from mmrgbtdog.io.scoring import read_scoring
from mmrgbtdog.io.segments import read_segments
from mmrgbtdog.io.video_masks import PartMasks, Patch, write_part_masks
from mmrgbtdog.io.video_tracks import read_tracks, tracks_files, write_info, write_keypoints, write_times
from mmrgbtdog.jobs.journal import Journal
from mmrgbtdog.welfare.settings import Settings, read_settings, write_settings
from mmrgbtdog.welfare.track import Track, empty_frames, read_track, write_track

RELEASED = REPO / "tests" / "released" / "0.1.0"
TETRAHEDRON = Mesh(np.eye(4, 3), np.array([[0, 1, 2], [0, 3, 1], [1, 3, 2], [2, 3, 0]]), np.full((4, 3), 0.5))


def saved(path, content):
    path.parent.mkdir(exist_ok=True, parents=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))
    return path


def finite(*values):
    assert all(np.isfinite(np.asarray(value, float)).all() for value in values)


def test_motion_capture(tmp_path):
    def read(path):
        performance = read_performance(path)
        finite(performance.position, performance.heights, performance.paws, performance.segments)

    check_reader(saved(tmp_path / "a.bvh", standing_bvh(frames=8, fps=10)), read, damaged_text)


@pytest.mark.parametrize("name", ["a.gltf", "a.gltf.gz", "a.skn"])
def test_rigged_meshes(tmp_path, name):
    def read(path):
        mesh = read_rigged_mesh(path)
        finite(mesh.vertices[mesh.faces], *mesh.bones.values())

    bones = Skeleton(["a", "b"], [-1, 0], np.eye(2, 3), np.zeros((4, 4), int), np.eye(4), np.zeros((2, 3)))
    write_gltf(tmp_path / "a.gltf", TETRAHEDRON, bones)
    (tmp_path / "a.gltf.gz").write_bytes(gzip.compress((tmp_path / "a.gltf").read_bytes()))
    counts, bone = np.array([4, 0, 4, 1], "<u4"), b"root".ljust(72, b"\0")
    skin = counts, TETRAHEDRON.vertices.astype("<f4"), TETRAHEDRON.faces.astype("<i4")
    (tmp_path / "a.skn").write_bytes(b"".join(part.tobytes() for part in skin) + bone)
    check_reader(tmp_path / name, read, damaged_json if name == "a.gltf" else damaged_bytes)


def test_plain_meshes(tmp_path):
    write_obj(tmp_path / "a.obj", TETRAHEDRON)
    check_reader(tmp_path / "a.obj", lambda path: finite(read_vertices(path, 4)), damaged_text)


@pytest.mark.parametrize("suffix", ["jpg", "png", "tiff", "webp", "gif"])
def test_photos(tmp_path, suffix):
    def read(path):
        assert read_photo(path).shape[2:] == (3,)

    Image.effect_mandelbrot((8, 8), (-2, -1, 1, 1), 9).convert("RGB").save(tmp_path / f"a.{suffix}")
    check_reader(tmp_path / f"a.{suffix}", read, damaged_bytes)


@pytest.mark.parametrize(
    ("name", "damage"),
    [("camera.json", damaged_json), ("camera.json", damaged_text), ("timestamps.csv", damaged_text)],
)
def test_a_folder_of_depth(tmp_path, name, damage):
    def read(_):
        recording = open_recording(tmp_path)
        times_s = [frame.time_s for frame in recording.frames()]
        finite(times_s, recording.camera.matrix)
        assert len(times_s) == 3 and (np.diff(times_s) > 0).all()

    for number in range(3):
        cv2.imwrite(str(tmp_path / f"{number}.png"), np.full((6, 8), 2000, np.uint16))
    saved(tmp_path / "camera.json", {"fx": 9, "fy": 9, "cx": 4, "cy": 3, "metres_per_unit": 0.001, "fps": 5})
    if name == "timestamps.csv":
        saved(tmp_path / name, "file,time_s\n0.png,0.5\n1.png,0.75\n2.png,1.5\n")
    check_reader(tmp_path / name, read, damage)


@given(st.text("0123456789-_T.Z²٣", max_size=40))
def test_any_name_gives_a_plausible_time_or_none(name):
    assert not time_in_name(name) < 9e8 and not time_in_name(name) > 4.1e9


def test_segments(tmp_path):
    def read(path):
        for row in read_segments(path):
            assert 0 <= row.frame < 2**62 and not np.isinf(row.segments.astype(np.float32)).any()

    check_reader(shutil.copyfile(RELEASED / "pen/labels.csv", tmp_path / "a.csv"), read, damaged_text)


@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=70)))
def test_silhouettes_come_back_as_they_were_written(mask):
    np.testing.assert_array_equal(decode_silhouette(encode_silhouette(mask), *mask.shape), mask)


@pytest.mark.parametrize(
    "segmentation",
    [
        {"size": [4, 4], "counts": [2, 3]},
        {"size": [4, 4], "counts": [2, 300]},
        {"size": [4, 4], "counts": [20, -4]},
        {"size": [4, 4], "counts": "23"},
        {"size": [10**5, 10**5], "counts": [10**10]},
        [[0, 0, 3, 0, 1e9, 3]],
        [[0, 0, 3, 0, np.nan, 3]],
    ],
)
def test_a_silhouette_that_pycocotools_would_trust_is_refused(segmentation):
    with pytest.raises(ValueError):
        decode_silhouette(segmentation, 4, 4)


def label_files(folder):
    """One dog in each format: what to read, the file to damage, and how."""
    write_photo(folder / "a.png", np.zeros((20, 20, 3), np.uint8))
    rle, points = encode_silhouette(np.tri(20, dtype=bool)), [[3, 4, 1], [9, 8, 1]]
    dog = {"image_id": 1, "category_id": 1, "bbox": [1, 2, 9, 9]}
    kinds = {"categories": [{"id": 1, "name": "dog", "keypoints": ["nose", "tail_base"]}]}
    coco = kinds | {
        "images": [{"id": 1, "file_name": "a.png"}],
        "annotations": [dog | {"keypoints": [3, 4, 2, 9, 8, 2], "segmentation": rle}],
    }
    animal_pose = kinds | {"images": {"1": "a.png"}, "annotations": [dog | {"keypoints": 10 * points}]}
    stanford = {"img_path": "a.png", "img_width": 20, "img_height": 20, "img_bbox": [1, 2, 9, 9]}
    stanford |= {"is_multiple_dogs": False, "joints": 12 * points, "seg": rle["counts"]}
    table = "scorer,me,me,me,me\nbodyparts,nose,nose,chin,chin\ncoords,x,y,x,y\nclip/a.png,3,4,9.5,8\n"
    return {
        "coco": (saved(folder / "coco.json", coco), damaged_json),
        "animal pose": (saved(folder / "keypoints.json", animal_pose), damaged_json),
        "stanford extra": (saved(folder / "stanford.json", [stanford]), damaged_json),
        "deeplabcut": (saved(folder / "me.csv", table), damaged_text),
        "yolo": (saved(folder / "labels/a.txt", "0 0.5 0.5 0.4 0.4" + " 0.5 0.4 2" * 24), damaged_text),
    }


@pytest.mark.parametrize("kind", ["coco", "animal pose", "stanford extra", "deeplabcut", "yolo"])
def test_labels(tmp_path, kind):
    def read(path):
        for dog in read_labels(path.parent if kind == "yolo" else path, tmp_path):
            finite(dog.box_xyxy.astype(np.float32), np.nan_to_num(dog.keypoints).astype(np.float32))
            dog.photo.resolve()
            dog.pixel_labels(20, 20)

    path, damage = label_files(tmp_path)[kind]
    check_reader(path, read, damage, 3 * ROUNDS)


@pytest.mark.parametrize("damage", [damaged_bytes, damaged_arrays])
@pytest.mark.parametrize("name", ["body_model.npz", "ssvm.npz", "fit/fits/images/000000.jpg.1.npz"])
def test_stored_arrays(tmp_path, name, damage):
    def read(path):
        if name == "body_model.npz":
            model = load_body_model.__wrapped__(path)
            finite(model.pose(model.rest_vertices([1]), np.zeros((43, 3))).vertices[model.faces])
        elif name == "ssvm.npz":
            finite(*(ranker.scores(ranker.mean[None]) for ranker in load_detector(path).rankers.values()))
        else:
            read_fit(path)[0].camera.project(read_fit(path)[0].posed(load_body_model()).keypoints)

    check_reader(shutil.copyfile(RELEASED / name, tmp_path / "a.npz"), read, damage, ROUNDS // 2)


def test_a_damaged_journal_keeps_the_items_before_the_damage(tmp_path):
    items = [{"file_name": f"{number}.jpg"} for number in range(5)]
    journal = Journal(tmp_path / "journal")
    for item in items:
        journal.append(item)
    lines = (tmp_path / "journal").read_bytes()
    for seed in range(ROUNDS):
        at = random.Random(seed).randrange(len(lines))
        (tmp_path / "journal").write_bytes(lines[:at] + bytes(9) + lines[at + 9 :])
        assert list(Journal(tmp_path / "journal")) == items[: lines[:at].count(b"\n")]


@pytest.mark.parametrize(
    ("part", "damage"), [("keypoints", damaged_text), ("times", damaged_text), ("info", damaged_json)]
)
def test_video_tracks(tmp_path, part, damage):
    def read(_):
        tracks = read_tracks(files.keypoints)
        assert not np.isinf(tracks.keypoints).any() and (np.diff(tracks.times_s) > 0).all()
        assert 0 < tracks.width < 10**5 and isinstance(tracks.created, str | None)

    files = tracks_files(tmp_path / "a.csv")
    write_keypoints(files.keypoints, ["nose", "chin"], 2, [np.full((3, 2, 2, 3), 0.5)])
    write_times(files.times, [0, 0.1, 0.2])
    write_info(files.info, {"video": "a.mp4", "width": 8, "height": 6, "frames": 3, "created": None})
    check_reader(getattr(files, part), read, damage)


def test_video_masks(tmp_path):
    def read(path):
        with PartMasks(path) as masks:
            assert masks.frames < 1 or masks.frame(0).dtype == np.uint8

    def damage(data, rng):
        # Each page of SQLite is empty but for its start and its end.
        at = max(4096 * rng.randrange(len(data) // 4096 + 1) - rng.choice((0, 20, 100)), 0) % len(data)
        return data[:at] + damaged_bytes(data[at:], rng, 20)

    write_part_masks(tmp_path / "a.sqlite", 1, 8, 6, [(0, 0, Patch.of(np.ones((2, 2), np.uint8), 1, 1))])
    check_reader(tmp_path / "a.sqlite", read, damage)


def test_welfare_settings(tmp_path):
    write_settings(tmp_path / "a.csv", Settings())
    check_reader(tmp_path / "a.csv", read_settings, damaged_text)


@pytest.mark.parametrize("damage", [damaged_bytes, damaged_arrays])
def test_welfare_tracks(tmp_path, damage):
    write_track(tmp_path / "a.npz", Track(lambda: [empty_frames(np.arange(3.0))], "m", 0.8))
    check_reader(tmp_path / "a.npz", lambda path: finite(read_track(path).times_s()), damage)


@pytest.mark.parametrize(
    "table",
    [
        "start,stop,behaviour\n0,1.5,lying\n0:02,0:00:04,pacing\n",
        "start,stop,behaviour\n2024-01-05 22:15:00,2024-01-05 22:16:00,lying\n",
        "Time offset (s),1.5\nTime,Subject,Behavior,Status\n1.0,Rex,lying,START\n2.5,Rex,lying,STOP\n",
    ],
)
def test_scorings(tmp_path, table):
    check_reader(saved(tmp_path / "a.csv", table), read_scoring, damaged_text)
