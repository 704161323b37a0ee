import json
import shutil
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest
from posed_dogs import true_dog

from mmrgbtdog import schema
from mmrgbtdog.cli.main import main
from mmrgbtdog.errors import InputError
from mmrgbtdog.fit import photos as job
from mmrgbtdog.fit import real_dogs, sources
from mmrgbtdog.fit.pgt import make_pgt
from mmrgbtdog.fit.real_dogs import collect_real_dogs
from mmrgbtdog.fit.result import read_fit
from mmrgbtdog.io.annotations import dog_annotation, write_annotations
from mmrgbtdog.io.images import write_photo
from mmrgbtdog.io.labels.any_format import read_labels
from mmrgbtdog.io.labels.dog import LabelledDog
from mmrgbtdog.io.masks import box_of, decode_silhouette
from mmrgbtdog.io.meshes import read_vertices
from mmrgbtdog.jobs import photo_job
from mmrgbtdog.label import photos as label

TAIL_END = schema.KEYPOINT_INDEX["tail_end"]


@pytest.fixture(scope="module", autouse=True)
def one_fitter(fitter):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(job, "Fitter", lambda *_: fitter)
        yield


@pytest.fixture(scope="module")
def labelled(tmp_path_factory):
    """a and b are dogs, a without its tail's end; c has two keypoints; d has no labels."""
    root, entries = tmp_path_factory.mktemp("labelled"), []
    for name, azimuth_deg in (("a.png", 80), ("sub/b.png", -60), ("c.png", 80), ("d.png", 80)):
        dog = true_dog("stand", azimuth_deg).evidence
        write_photo(
            root / "photos" / name, np.where(dog.silhouette[..., None], (200, 120, 40), 0).astype(np.uint8)
        )
        flags = 2 * dog.confident
        flags[{"a.png": TAIL_END, "c.png": slice(7, None)}.get(name, slice(0))] = 0
        dogs = [dog_annotation(box_of(dog.silhouette), dog.keypoints, flags, dog.silhouette)]
        entries.append({"file_name": name, "width": 200, "height": 160, "dogs": dogs})
    write_annotations(root / "labels.json", entries[:3], schema.KEYPOINT_SETS["rgbt"], {})
    return root / "photos", root / "labels.json"


@pytest.fixture(scope="module")
def finished(labelled, tmp_path_factory):
    out = tmp_path_factory.mktemp("fits")
    return out, job.fit_photos(labelled[0], out, labelled[1], batch=1)


def result(out):
    return json.loads((out / "annotations.json").read_text())


def test_the_files_agree_with_the_stored_fit(finished, fitter):
    out, _ = finished
    image, dog = result(out)["images"][0], result(out)["annotations"][0]
    fit, extras = read_fit(out / dog["fit"])
    seen = fit.project(fitter.model)
    assert np.allclose(np.reshape(dog["keypoints"], (48, 3))[:, :2], seen.keypoints, atol=0.01)
    assert {1, 2} == set(dog["keypoints"][2::3])
    assert np.array_equal(decode_silhouette(dog["segmentation"], 160, 200), seen.part_map > 0)
    assert np.allclose(read_vertices(out / dog["mesh"], len(fit.rest_vertices)), seen.dog.vertices, atol=1e-5)
    assert np.median(extras["texels"], axis=0) == pytest.approx((200, 120, 40), abs=3)
    assert dog["score"] > 0.7
    assert (out / image["part_map"]).is_file() and (out / "overlays/a.png.jpg").is_file()


def test_photos_without_a_fit_are_listed_with_the_reason(finished):
    out, outcome = finished
    assert outcome.unfittable == [
        "c.png: dog 1: 2 keypoints are known, and a fit needs 4",
        "d.png: it has no labelled dog",
    ]
    assert not outcome.skipped
    assert ["not_fitted" in image for image in result(out)["images"]] == [False, True, True, False]


def test_an_interrupted_job_loses_and_repeats_nothing(labelled, finished, tmp_path, monkeypatch):
    read, real = [], photo_job.read_photo

    def read_photo(path):
        read.append(path.name)
        if len(read) == 2:
            raise KeyboardInterrupt
        return real(path)

    monkeypatch.setattr(photo_job, "read_photo", read_photo)
    command = ["fit", str(labelled[0]), "--labels", str(labelled[1]), "--out", str(tmp_path), "--batch", "1"]
    assert main(command) == 130
    assert main([*command, "--keypoints", "ap10k"]) == 1
    assert main(command) == 0
    assert read.count("a.png") == 1
    assert result(tmp_path) == result(finished[0])


def test_results_are_not_overwritten(labelled, finished):
    with pytest.raises(InputError, match="overwrite=True"):
        job.fit_photos(labelled[0], finished[0], labelled[1])


def files(folder):
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("[!.]*") if p.is_file()}


def test_merged_shards_are_the_unsplit_result_byte_for_byte(labelled, tmp_path):
    photos = shutil.copytree(labelled[0], tmp_path / "photos")
    (photos / "c.png").write_text("not a photo")
    command = ["fit", str(photos), "--labels", str(labelled[1]), "--batch", "2", "--out"]
    assert main([*command, str(tmp_path / "whole")]) == 1
    options = (["--shard", "2/2"], ["--shard", "1/2"], [])
    assert [main([*command, str(tmp_path / "split"), *option]) for option in options] == [0, 1, 1]
    assert "fits/sub/b.png.1.npz" in files(tmp_path / "split")
    assert files(tmp_path / "split") == files(tmp_path / "whole")


def test_overwriting_keeps_earlier_results_until_the_end_and_then_none(
    labelled, finished, tmp_path, monkeypatch
):
    photos = shutil.copytree(labelled[0], tmp_path / "photos")
    out = shutil.copytree(finished[0], photos / "out")
    (out / "meshes/mine.1.obj").touch()
    earlier, real = files(out), photo_job.read_photo
    write_photo(photos / "a.png", 255 - real(photos / "a.png"))
    (photos / "sub/b.png").unlink()

    def read_photo(path):
        if path.name == "c.png":
            raise KeyboardInterrupt
        return real(path)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(photo_job, "read_photo", read_photo)
        job.fit_photos(photos, out, labelled[1], batch=1, meshes=False, overwrite=True)
    assert earlier.items() <= files(out).items()
    job.fit_photos(photos, out, labelled[1], batch=1, meshes=False)
    assert set(files(out)) == {
        *("annotations.json", "fits/a.png.1.npz", "meshes/mine.1.obj", "part_maps/a.png.png"),
        *(f"overlays/{name}.png.jpg" for name in "acd"),
    }
    assert files(out)["fits/a.png.1.npz"] != earlier["fits/a.png.1.npz"]


def test_a_job_that_reads_nothing_names_why_and_replaces_nothing(labelled, finished, tmp_path):
    out = shutil.copytree(finished[0], tmp_path / "out")
    for name in ("a.png", "clip.MOV"):
        (tmp_path / name).touch()
    for images in (tmp_path, tmp_path / "clip.MOV"):
        assert "clip.MOV: videos" in job.fit_photos(images, out, labelled[1], overwrite=True).skipped[0]
    assert files(out) == files(finished[0])


@pytest.mark.parametrize("run", [job.fit_photos, label.label_silhouettes, label.label_keypoints])
def test_results_never_replace_the_labels(run, labelled, tmp_path):
    shutil.copy(labelled[1], tmp_path / "annotations.json")
    with pytest.raises(InputError, match="would replace these labels"):
        run(labelled[0], tmp_path, tmp_path / "annotations.json", overwrite=True)


def test_labelling_passes_a_damaged_photo_and_keeps_scores(labelled, finished, tmp_path, monkeypatch):
    monkeypatch.setattr(label, "Segmenter", lambda _: None)
    photos = shutil.copytree(labelled[0], tmp_path / "photos")
    (photos / "a.png").write_text("not a photo")
    (skipped,) = label.label_silhouettes(photos, tmp_path, finished[0] / "annotations.json")
    assert "a.png: not an image" in skipped
    (dog,) = result(tmp_path)["annotations"]
    assert dog["keypoint_scores"] == result(finished[0])["annotations"][1]["keypoint_scores"]


def test_labelling_needs_photos(tmp_path, monkeypatch):
    for model in ("Segmenter", "Predictor"):
        monkeypatch.setattr(label, model, lambda *_, **__: None)
    with pytest.raises(InputError, match="no such photo or folder"):
        label.label_silhouettes(tmp_path / "typo", tmp_path)


def test_names_may_start_from_the_label_files_folder(labelled):
    beside = shutil.copy(labelled[1], labelled[0] / "beside.json")
    found, missing = job.labels_by_photo(beside, labelled[0] / "sub", {"b.png": labelled[0] / "sub/b.png"})
    assert (list(found), missing) == (["b.png"], [])


def test_labels_of_other_photos_are_refused(labelled, tmp_path):
    shutil.copy(labelled[0] / "a.png", tmp_path / "other.png")
    with pytest.raises(InputError, match="labels none of the photos"):
        job.fit_photos(tmp_path, tmp_path / "out", labelled[1])


def test_damaged_and_missing_photos_are_named(labelled, tmp_path, capsys):
    photos = shutil.copytree(labelled[0], tmp_path / "photos")
    (photos / "a.png").write_text("not a photo")
    (photos / "sub/b.png").unlink()
    assert main(["fit", str(photos), "--labels", str(labelled[1]), "--out", str(tmp_path / "out")]) == 1
    message = capsys.readouterr().err
    assert "a.png: not an image" in message and "b.png: labelled in" in message
    assert len(result(tmp_path / "out")["images"]) == 2


def test_without_labels_the_predictions_are_fitted(labelled, tmp_path, monkeypatch):
    true = true_dog("stand", 80).evidence
    read = SimpleNamespace(keypoints=true.keypoints, keypoint_scores=true.scores, silhouette=true.silhouette)
    found = iter([[SimpleNamespace(without_own=lambda: read)]])
    monkeypatch.setattr(
        sources,
        "Predictor",
        lambda *_: SimpleNamespace(fingerprint="", dogs=lambda *_: next(found, [])),
    )
    outcome = job.fit_photos(labelled[0], tmp_path, keypoints="stanfordextra", meshes=False, overlays=False)
    (dog,) = result(tmp_path)["annotations"]
    assert np.linalg.norm(np.reshape(dog["keypoints"], (24, 3))[16, :2] - true.keypoints[20]) < 3
    assert outcome.unfittable[0] == "c.png: no dog was found"
    assert not (tmp_path / "meshes").exists()


@pytest.mark.parametrize("has_keypoints", [True, False])
def test_the_network_gives_only_what_the_labels_lack(has_keypoints):
    true, box = true_dog().evidence, np.array([0.0, 0, 200, 160])
    predicted = SimpleNamespace(
        box_xyxy=box,
        keypoints=true.keypoints + 5,
        keypoint_scores=0.7 * true.scores,
        silhouette=np.roll(true.silhouette, 5),
        part_map=None,
    )
    source = sources.EvidenceSource("accurate", None)
    source.predictor = lambda rgb, box: [SimpleNamespace(without_own=lambda: predicted)]
    labels = LabelledDog(None, box, true.keypoints if has_keypoints else np.full((48, 2), np.nan))
    found = source.labelled(None, labels, None if has_keypoints else true.silhouette.astype(np.uint8))
    assert found.keypoints is (true if has_keypoints else predicted).keypoints
    assert np.array_equal(found.silhouette, (predicted if has_keypoints else true).silhouette)


def test_pgt_reads_back_as_labels(labelled, finished, tmp_path):
    assert make_pgt(finished[0], tmp_path) == (2, 2)
    pgt, given = (read_labels(path, labelled[0]) for path in (tmp_path / "annotations.json", labelled[1]))
    tailless, whole = (dog.pixel_labels(160, 200) for dog in pgt)
    assert np.array_equal(whole > 0, given[1].pixel_labels(160, 200) > 0)
    assert schema.UNKNOWN_PART in tailless and schema.PART_INDEX["tail"] not in tailless
    assert schema.UNKNOWN_PART not in whole and schema.PART_INDEX["tail"] in whole
    assert np.isfinite(pgt[1].keypoints).all()
    assert make_pgt(finished[0], tmp_path, min_quality=1, overwrite=True) == (0, 2)
    assert set(files(tmp_path)) == {"annotations.json"}


def test_pgt_needs_a_folder_of_fits(labelled, tmp_path):
    shutil.copy(labelled[1], tmp_path / "annotations.json")
    with pytest.raises(InputError, match="not the result of mmrgbtdog fit"):
        make_pgt(tmp_path, tmp_path / "pgt")


def test_good_fits_become_shapes_and_coats(finished, fitter, tmp_path):
    assert collect_real_dogs([finished[0]], tmp_path) == 2
    rest = read_vertices(tmp_path / "shapes/00000.obj", len(fitter.model.mean_vertices))
    assert np.linalg.norm(rest - true_dog().rest_vertices, axis=1).mean() < 0.04
    assert np.load(tmp_path / "coats/00000.npy").shape == fitter.model.mean_texels.shape


def test_collected_dogs_stay_until_the_new_ones_are_complete(finished, fitter, tmp_path, monkeypatch):
    (tmp_path / "shapes").mkdir()
    for name in ("00000.obj", "00001.obj", "00002.obj"):
        (tmp_path / "shapes" / name).write_text(f"v{' 0.00000000' * 6}\n# earlier")
    earlier = files(tmp_path)
    monkeypatch.setattr(real_dogs, "widened", lambda model: model)
    monkeypatch.setattr(real_dogs, "Fitter", Mock(side_effect=[KeyboardInterrupt, fitter]))
    with pytest.raises(KeyboardInterrupt):
        collect_real_dogs([finished[0]], tmp_path, overwrite=True)
    assert earlier.items() <= files(tmp_path).items()
    collect_real_dogs([finished[0]], tmp_path)
    assert sorted(path.name for path in tmp_path.glob("shapes/*")) == ["00000.obj", "00001.obj"]
    assert not any(b"earlier" in content for content in files(tmp_path).values())
