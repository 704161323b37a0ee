"""What differs on Windows, as far as it can be staged elsewhere."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path, PureWindowsPath

import numpy as np
import pytest
import torch
from mmengine.runner import CheckpointLoader

import mmrgbtdog.mm  # noqa: F401
from mmrgbtdog import zoo
from mmrgbtdog.depth.checkpoint import load_detector
from mmrgbtdog.io.checkpoints import read_checkpoint
from mmrgbtdog.io.links import link_target
from mmrgbtdog.io.sqlite_files import sqlite_uri
from mmrgbtdog.zoo.publish import publish


def test_sqlite_gets_no_host_from_a_network_share(tmp_path):
    assert sqlite_uri(PureWindowsPath(r"\\nas\pen 4\a#1.sqlite")) == "file:////nas/pen%204/a%231.sqlite"
    assert sqlite_uri(PureWindowsPath(r"C:\pen\a.sqlite")) == "file:///C:/pen/a.sqlite"
    if tmp_path.anchor == "/":  # Here two slashes lead to the root, so SQLite can try a share's form.
        with closing(sqlite3.connect(tmp_path / "a.db")) as database:
            database.execute("PRAGMA user_version = 7")
        share = PureWindowsPath(f"/{tmp_path}/a.db")
        with closing(sqlite3.connect(sqlite_uri(share), uri=True)) as database:
            assert database.execute("PRAGMA user_version").fetchone() == (7,)


def checked_out_without_links(folder, name):
    weights = Path(shutil.copy(zoo.model_file(Path(name).stem, Path(name).suffix), folder))
    (folder / name).write_text(weights.name)
    return folder / name, weights


def test_the_zoos_plain_names_work_in_a_clone_without_links(tmp_path):
    link, weights = checked_out_without_links(tmp_path, "fast.pth")
    assert zoo.model_file(link) == weights
    tensors = read_checkpoint(weights)["state_dict"].keys()
    assert read_checkpoint(link)["state_dict"].keys() == tensors
    assert CheckpointLoader.load_checkpoint(str(link), "cpu")["state_dict"].keys() == tensors
    link, weights = checked_out_without_links(tmp_path, "ssvm.npz")
    assert load_detector(link).rankers.keys() == load_detector(weights).rankers.keys()


@pytest.mark.parametrize("text", ["../b.pth", "gone.pth", "a.txt", "", "\0"])
def test_only_a_neighbour_of_its_kind_is_a_links_target(tmp_path, text):
    (path := tmp_path / "zoo/a.pth").parent.mkdir()
    for file in path, tmp_path / "b.pth", path.with_suffix(".txt"):
        file.write_text(text)
    assert link_target(path) == path


def test_publishing_needs_no_right_to_make_links(tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(22, "A required privilege is not held by the client")

    monkeypatch.setattr(Path, "symlink_to", refuse)
    np.savez(tmp_path / "trained.npz", weights=np.ones(3))
    publish(tmp_path / "trained.npz", tmp_path / "mine.npz")
    assert np.load(tmp_path / "mine.npz")["weights"].tolist() == [1, 1, 1]


def test_indices_reach_torch_as_int64_where_numpy_1_makes_int32(monkeypatch):
    from mmrgbtdog.body.model import load_body_model
    from mmrgbtdog.fit import outline

    triangles = outline._surrounding_triangles
    monkeypatch.setattr(outline, "_surrounding_triangles", lambda faces: triangles(faces).astype(np.int32))
    assert outline.OutlineTerm(load_body_model()).neighbours.dtype == torch.int64
