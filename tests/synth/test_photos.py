import json
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from pycocotools.coco import COCO

from mmrgbtdog import schema
from mmrgbtdog.cli.main import main
from mmrgbtdog.errors import InputError
from mmrgbtdog.io.masks import read_part_map
from mmrgbtdog.synth.photos import backdrops, folder
from mmrgbtdog.synth.photos.folder import write_synth_photos
from mmrgbtdog.synth.photos.source import SynthPhotos


@pytest.fixture(scope="module")
def source():
    return SynthPhotos(size=128)


def contents(out):
    return {path.relative_to(out): path.read_bytes() for path in out.rglob("*") if path.is_file()}


def synth(out, *options):
    return main(["synth", "photos", "--count", "3", "--size", "64", "--out", str(out), *map(str, options)])


@given(seed=st.integers(0, 2**63), index=st.integers(0, 10**6))
def test_labels_agree_with_each_other(source, seed, index):
    photo = source.photo(seed, index)
    np.testing.assert_array_equal(sum(dog.silhouette for dog in photo.dogs), photo.part_map > 0)
    assert (photo.depth_m[photo.part_map > 0] > 0).all()
    for dog in photo.dogs:
        x, y = np.floor(dog.keypoints[dog.visible] + 0.5).astype(int).T
        assert dog.silhouette[y, x].all()
        projected = dog.keypoints_3d_m[dog.in_frame] @ photo.camera.matrix.T
        np.testing.assert_allclose(
            projected[:, :2] / projected[:, 2:], dog.keypoints[dog.in_frame], atol=1e-3
        )


def test_a_photo_depends_only_on_its_seed_and_number(source):
    first = source.photo(3, 7).rgb
    others = [source.photo(*key).rgb for key in ((3, 8), (4, 7), (7, 3))]
    np.testing.assert_array_equal(SynthPhotos(size=128).photo(3, 7).rgb, first)
    np.testing.assert_array_equal(source.photo(3, 7).rgb, first)
    assert all((other != first).mean() > 0.9 for other in others)


def test_scenes_vary_as_photos_do(source):
    photos = [source.photo(0, index) for index in range(150)]
    assert set(np.unique([photo.part_map for photo in photos])) == set(range(len(schema.RENDERED_PARTS)))
    assert sum(len(photo.dogs) == 2 and photo.dogs[1].silhouette.any() for photo in photos) >= 3
    assert sum(photo.dogs[0].in_frame.mean() < 0.7 for photo in photos) >= 5, "close-ups"
    assert sum(((photo.depth_m > 0) & (photo.part_map == 0)).mean() > 0.05 for photo in photos) >= 10, "props"
    downward = [-photo.camera.rotation[2, 2] for photo in photos]
    assert min(downward) < 0 < 0.8 < max(downward)


def test_files_hold_every_dog_in_the_frame(tmp_path, source):
    seed = next(s for s in range(999) if sum(d.silhouette.any() for d in source.photo(s, 0).dogs) == 2)
    write_synth_photos(tmp_path, 1, seed, size=128)
    photo, coco = source.photo(seed, 0), COCO(tmp_path / "annotations.json")
    image = coco.imgs[1]
    assert np.abs(np.array(Image.open(tmp_path / image["file_name"])) - photo.rgb.astype(int)).mean() < 6
    assert (read_part_map(tmp_path / image["part_map"]) == np.take(schema.FOLD_EYES, photo.part_map)).all()
    np.testing.assert_allclose(Image.open(tmp_path / image["depth_map"]), 1000 * photo.depth_m, atol=0.51)
    for entry, dog in zip(coco.anns.values(), photo.dogs, strict=True):
        keypoints = np.reshape(entry["keypoints"], (48, 3))
        np.testing.assert_array_equal(coco.annToMask(entry), dog.silhouette)
        np.testing.assert_array_equal(keypoints[:, 2], np.select([dog.visible, dog.in_frame], [2, 1]))
        np.testing.assert_allclose(keypoints[dog.in_frame, :2], dog.keypoints[dog.in_frame], atol=0.01)
        np.testing.assert_allclose(entry["keypoints_3d"], dog.keypoints_3d_m, atol=1e-4)


def test_an_interrupted_run_resumes_to_the_same_files(tmp_path, monkeypatch):
    write, written = folder._write_photo, []

    def stop_once(out, index, photo):
        written.append(index)
        if written == [0, 1]:
            raise KeyboardInterrupt
        return write(out, index, photo)

    assert synth(tmp_path / "whole") == 0
    monkeypatch.setattr(folder, "_write_photo", stop_once)
    assert synth(tmp_path / "resumed") == 130
    assert synth(tmp_path / "resumed", "--seed", 1) == 1
    assert synth(tmp_path / "resumed") == 0
    assert written == [0, 1, 1, 2]
    assert contents(tmp_path / "resumed") == contents(tmp_path / "whole")


def test_shards_that_run_at_once_merge_to_the_same_files(tmp_path):
    assert synth(tmp_path / "whole") == 0
    with ThreadPoolExecutor() as pool:
        assert not any(pool.map(lambda shard: synth(tmp_path / "split", "--shard", shard), ("2/2", "1/2")))
    assert synth(tmp_path / "split") == 0
    assert contents(tmp_path / "split") == contents(tmp_path / "whole")


def test_an_interrupted_overwrite_loses_nothing(tmp_path, monkeypatch):
    synth(tmp_path)
    before = contents(tmp_path)
    monkeypatch.setattr(folder, "write_annotations", Mock(side_effect=OSError("No space left on device")))
    assert synth(tmp_path, "--count", 2, "--seed", 1, "--overwrite") == 1
    assert before.items() <= contents(tmp_path).items()


def test_results_are_replaced_only_on_request(tmp_path, capsys):
    synth(tmp_path)
    before = contents(tmp_path)
    assert synth(tmp_path, "--seed", 1) == 1
    assert "--overwrite" in capsys.readouterr().err
    assert contents(tmp_path) == before
    assert synth(tmp_path, "--seed", 1, "--overwrite") == 0
    assert json.loads((tmp_path / "annotations.json").read_text())["info"]["seed"] == 1


def test_overwriting_leaves_no_earlier_render_and_spares_other_photos(tmp_path):
    synth(tmp_path / "reused")
    own = tmp_path / "reused" / "images" / "000007.jpg"
    own.write_text("a photo of the user's")
    for name in ("reused", "fresh"):
        assert synth(tmp_path / name, "--count", 1, "--seed", 1, "--overwrite") == 0
    own.unlink()
    assert contents(tmp_path / "reused") == contents(tmp_path / "fresh")


def test_renders_never_replace_their_own_backdrops(tmp_path, capsys):
    (tmp_path / "images").mkdir()
    Image.new("RGB", (8, 8)).save(tmp_path / "images" / "000000.jpg")
    before = contents(tmp_path)
    assert synth(tmp_path, "--backgrounds", tmp_path / "images", "--overwrite") == 1
    assert "mix with the backdrops" in capsys.readouterr().err
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--count", 0), "count from 1"),
        (("--count", 10**9), "count from 1"),
        (("--seed", -1), "from 0 up"),
        (("--size", 99999), "from 32 to"),
        (("--backgrounds", "no-such-folder"), "not a folder"),
    ],
)
def test_mistakes_are_named_and_write_nothing(tmp_path, capsys, options, message):
    assert synth(tmp_path / "out", *options) == 1
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_a_broken_backdrop_is_named_and_the_others_are_used(tmp_path, capsys):
    photos = tmp_path / "photos"
    photos.mkdir()
    with pytest.raises(InputError, match="holds no photos"):
        SynthPhotos(photos)
    (photos / "broken.jpg").write_text("no photo")
    with pytest.raises(InputError, match="No backdrop can be read"):
        SynthPhotos(photos)
    Image.new("RGB", (900, 1), "magenta").save(photos / "thin.PNG")
    assert synth(tmp_path / "out", "--backgrounds", photos) == 1
    assert "broken.jpg" in capsys.readouterr().err
    assert (tmp_path / "out" / "annotations.json").exists()
    source = SynthPhotos([photos / "thin.PNG"], size=64)
    pixels = np.array([source.photo(0, index).rgb for index in range(20)]).reshape(-1, 3)
    assert ((pixels[:, 0] > 200) & (pixels[:, 1] < 60) & (pixels[:, 2] > 200)).mean() > 0.1
    assert synth(photos / "out", "--backgrounds", photos) == 1


def test_a_large_folder_of_backdrops_is_thinned_evenly(tmp_path, monkeypatch):
    monkeypatch.setattr(backdrops, "MAX_PHOTOS", 3)
    for name in "abcde":
        Image.new("RGB", (8, 8)).save(tmp_path / f"{name}.png")
    assert [path.stem for path in backdrops.Backdrops(tmp_path).paths] == ["a", "c", "e"]


def test_demo_needs_no_input(tmp_path):
    assert main(["demo", "--out", str(tmp_path)]) == 0
    renders, overlays = (contents(tmp_path / name) for name in ("renders", "overlays"))
    assert len(renders) == 20
    assert all(overlays[name] != picture for name, picture in renders.items())
    assert np.array(Image.open(tmp_path / "gallery.jpg")).std() > 30
    assert json.loads((tmp_path / "dog.gltf").read_text())["skins"]
    assert main(["demo", "--out", str(tmp_path)]) == 1


@pytest.mark.parametrize("scenes", ["pen", "stride"])
def test_pens_are_seen_from_high_up_and_strides_from_the_side(scenes):
    source = SynthPhotos(size=96, scenes=scenes)
    photos = [source.photo(0, index) for index in range(30)]
    downwards = np.median([-photo.camera.rotation[2, 2] for photo in photos])
    postures = {photo.dogs[0].posture for photo in photos}
    if scenes == "pen":
        assert downwards > 0.75 and postures == set(schema.POSTURES)
    else:
        assert downwards < 0.4 and postures == {"standing"}
