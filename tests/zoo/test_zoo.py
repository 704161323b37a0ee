import json
import shutil

import numpy as np
import pytest
import torch
import yaml
from toy_dogs import REPO

from mmrgbtdog import zoo
from mmrgbtdog.errors import InputError
from mmrgbtdog.io.images import read_photo
from mmrgbtdog.io.labels.dog import corners
from mmrgbtdog.jobs.digest import digest
from mmrgbtdog.predict.network import DogNetwork
from mmrgbtdog.zoo import publish as publishing
from mmrgbtdog.zoo.publish import publish


def entries(root):
    listed = yaml.safe_load((root / "model-index.yml").read_text())["Import"]
    return {m["Name"]: m for path in listed for m in yaml.safe_load((root / path).read_text())["Models"]}


@pytest.mark.parametrize("name", entries(REPO))
def test_each_metafile_entry_is_true_to_its_files(name):
    entry = entries(REPO)[name]
    file = zoo.ZOO / entry["Weights"].removeprefix(zoo.SCHEME)
    assert file == zoo.model_file(name, file.suffix)
    assert file.stem == f"{name}-{digest(file)[:8]}"
    # A wheel holds no links.
    assert (REPO / "mmrgbtdog/zoo" / file.with_stem(name).name).resolve().name == file.name
    assert entry["Metadata"]["File Size"] == file.stat().st_size
    assert entry["Results"][0]["Metrics"]
    assert (REPO / entry["Config"]).is_file()
    assert all(word in (REPO / entry["README"]).read_text() for word in ("Terms", "Known failures"))


def test_a_name_is_looked_up_and_a_path_is_left_alone(tmp_path):
    assert zoo.name_of(zoo.model_file("accurate")) == "accurate"
    assert zoo.model_file(tmp_path / "accurate.pth") == tmp_path / "accurate.pth"
    with pytest.raises(InputError, match=r"no model 'slow'\. Use accurate"):
        zoo.model_file("slow")


def test_a_published_model_and_its_twin_read_as_the_checkpoint_does(toy_run, toy_set, tmp_path):
    slim, twin = publish(toy_run[1], tmp_path / "toy.pth")
    assert (slim.name, twin.name) == (f"toy-{digest(slim)[:8]}.pth", f"{slim.stem}.onnx")
    assert publish(tmp_path / "toy.pth", tmp_path / "toy.pth") == [slim, twin]
    stored = torch.load(tmp_path / "toy.pth")
    assert set(stored) == {"meta", "state_dict"}
    assert {weight.dtype for weight in stored["state_dict"].values() if weight.ndim > 1} == {torch.half}

    rgb, box = read_photo(toy_set[0] / "Images/breed/0.png"), corners(toy_set[1][0]["img_bbox"])
    original, *published = (DogNetwork(path, "cpu")(rgb, box) for path in (toy_run[1], slim, twin))
    for dog in published:
        np.testing.assert_allclose(dog.keypoints, original.keypoints, atol=0.1)
        assert np.mean(dog.silhouette == original.silhouette) > 0.995


def test_a_dated_name_does_not_replace_the_file_without_the_date(tmp_path):
    np.savez(tmp_path / "new.npz", w=1)
    (tmp_path / "dog.npz").write_text("earlier")
    with pytest.raises(InputError, match="reads as a hash"):
        publish(tmp_path / "new.npz", tmp_path / "dog-20260314.npz")
    assert (tmp_path / "dog.npz").read_text() == "earlier"


def test_publishing_in_the_zoo_replaces_the_files_and_keeps_no_stale_figure(tmp_path, monkeypatch):
    folder = tmp_path / "mmrgbtdog" / "zoo"
    folder.mkdir(parents=True)
    shutil.copytree(REPO / "configs", tmp_path / "configs")
    shutil.copy(REPO / "model-index.yml", tmp_path)
    monkeypatch.setattr(publishing, "ZOO", folder)
    for name in ("ssvm-00000000.npz", "ssvm.md", "ssvm_other.npz"):
        (folder / name).touch()
    np.savez(tmp_path / "new.npz", w=1)
    (tmp_path / "figures.json").write_text(json.dumps({"kennel/PCP": 12.34, "time": 1.0}))

    new, _ = publish(tmp_path / "new.npz", folder / "ssvm.npz")
    assert {path.name for path in folder.iterdir()} == {new.name, "ssvm.npz", "ssvm.md", "ssvm_other.npz"}
    entry = entries(tmp_path)["ssvm"]
    assert (entry["Weights"], entry["Results"][0]["Metrics"]) == (zoo.SCHEME + new.name, {})
    publish(folder / "ssvm.npz", folder / "ssvm.npz", tmp_path / "figures.json")
    publish(folder / "ssvm.npz", folder / "ssvm.npz")
    assert entries(tmp_path)["ssvm"]["Results"][0]["Metrics"] == {"PCP": 12.3}
    assert entries(tmp_path)["accurate"] == entries(REPO)["accurate"]


@pytest.mark.parametrize("content", [{"w": 1}, {"state_dict": {"w": torch.full((2, 2), 1e9)}}])
def test_unusable_weights_are_refused_and_nothing_is_written(content, tmp_path):
    torch.save(content, tmp_path / "a.pth")
    with pytest.raises(InputError, match=r"a\.pth: it"):
        publish(tmp_path / "a.pth", tmp_path / "out" / "b.pth")
    assert not (tmp_path / "out").exists()
