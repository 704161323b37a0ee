"""A full disk, a read-only folder or an interrupt costs no earlier result, even with --overwrite."""

import ctypes
import os
import resource
import shutil
import sys
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import pytest

from mmrgbtdog.cli.main import COMMANDS, SYNTH_COMMANDS, main

LINES = {
    "demo": "demo --out out",
    "mesh": "mesh --out out/dog.obj",
    "mesh through Open3D": "mesh --out out/dog.stl",
    "synth photos": "synth photos --count 2 --size 64 --out out",
    "synth kennel": "synth kennel --seconds 0.4 --out out",
    "predict": "predict photos --out out",
    "predict a video": "predict walk.mp4 --out out",
    "fit": "fit photos --labels labels.json --out out",
    "gait": "gait walk.mp4 --end-s 0.5 --out out",
    "frames": "frames walk.mp4 --count 1 --out out",
    "train": "train labels.json --photos photos --steps 1 --out out",
    "kennel": "kennel pen --out out",
    "report": "report walk.mp4 --out out",
    "pens": "pens walk.mp4 --out out",
    "compare": "compare configs/../tests/released/0.2.0/night --out out",
    "export": "export configs/rgbt_dog/fast.py fast --out out/fast.onnx",
}


@contextmanager
def full_disk(free_bytes):
    """The kernel refuses to grow any file past this size, whichever library writes it."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (free_bytes, before[1]))
    try:
        with mock.patch.object(sys, "dont_write_bytecode", True):  # Python would keep half a file.
            yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@contextmanager
def read_only(folder):
    folders = [folder, *filter(Path.is_dir, folder.rglob("*"))]
    for path in folders:
        path.chmod(0o555)
    if os.geteuid() == 0:
        _let_root_write_anywhere(False)
    try:
        yield
    finally:
        if os.geteuid() == 0:
            _let_root_write_anywhere(True)
        for path in folders:
            path.chmod(0o755)


def _let_root_write_anywhere(allowed):
    """Linux's CAP_DAC_OVERRIDE, for this thread and those that it starts."""
    libc, header, sets = ctypes.CDLL(None), (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
    assert libc.capget(header, sets) == 0
    sets[0] = sets[0] & ~2 | (sets[1] & 2 if allowed else 0)
    assert libc.capset(header, sets) == 0


@contextmanager
def interrupt_at(write):
    """Ctrl-C, just before that file is complete. Yields the files written until then."""
    written, replace = [], Path.replace

    def counted(partial, path):
        written.append(path)
        if len(written) == write:
            raise KeyboardInterrupt
        return replace(partial, path)

    with mock.patch.object(Path, "replace", counted):
        yield written


def results():
    shown = (path for path in Path("out").rglob("*") if path.is_file() and "/." not in path.as_posix())
    return {path: (path.stat().st_mtime_ns, path.stat().st_size) for path in shown}


def test_every_command_is_tried():
    assert LINES.keys() >= {*COMMANDS, *(f"synth {kind}" for kind in SYNTH_COMMANDS)}


@pytest.mark.parametrize("command", LINES)
def test_earlier_results_outlive_a_failed_overwrite(command, user_folder, capsys):
    words = LINES[command].split()
    assert main(words) == 0
    first = results()
    with interrupt_at(None) as written:
        assert main([*words, "--overwrite"]) == 0
    earlier = results()
    largest = max(its[1] for path, its in earlier.items() if its != first[path])  # Tracks are reused.

    for failure, status, cause in (
        (interrupt_at(len(written)), 130, "interrupted"),
        (read_only(Path("out")), 1, "Permission denied"),
        (full_disk(largest - 16), 1, "Free some space"),
    ):
        capsys.readouterr()
        with failure:
            assert main([*words, "--overwrite"]) == status, cause
        assert cause in capsys.readouterr().err.splitlines()[-1]
        assert results() == earlier, cause
        for unfinished in Path("out").glob(".mmrgbtdog-*"):
            shutil.rmtree(unfinished)
