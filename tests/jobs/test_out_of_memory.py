"""Lack of memory is called that, never damage, and the same command works once there is more."""

import mmap
from pathlib import Path
from unittest.mock import Mock

import av
import pytest

from mmrgbtdog.cli.main import main

NO_ROOM = OSError(12, "Cannot allocate memory")
FAILURES = {
    "photo": ("predict photos", "PIL.ImageOps.exif_transpose", MemoryError()),
    "model": ("predict photos", "onnxruntime.InferenceSession", RuntimeError("std::bad_alloc")),
    "network": (
        "predict photos",
        "onnxruntime.InferenceSession.run",
        RuntimeError("Failed to allocate memory"),
    ),
    "video": ("report walk.mp4", "av.open", av.error.MemoryError(12, "Cannot allocate memory")),
    "decoder that reports bad data": (
        "report walk.mp4",
        "av.open",
        av.InvalidDataError(1094995529, "Invalid data"),
    ),
}


@pytest.mark.parametrize("where", FAILURES)
def test_lack_of_memory_is_named_and_a_repeat_works(where, user_folder, monkeypatch, capsys):
    line, failing, error = FAILURES[where]
    words = [*line.split(), "--out", "out"]
    with monkeypatch.context() as patch:
        patch.setattr(failing, Mock(side_effect=error))
        if "bad data" in where:
            patch.setattr(mmap, "mmap", Mock(side_effect=NO_ROOM))
        assert main(words) == 1
    (message,) = capsys.readouterr().err.splitlines()
    assert message.startswith("mmrgbtdog: out of memory")
    assert not any(Path("out").glob("[!.]*"))
    assert main(words) == 0
