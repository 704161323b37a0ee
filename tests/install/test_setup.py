import runpy
import shutil
import subprocess
import sys
import zipfile

import pytest
import setuptools
from packaging.requirements import Requirement
from toy_dogs import REPO


@pytest.fixture
def required(monkeypatch):
    """What `setup.py` asks for on a Python version and platform, by name."""

    def read(python, mmcv="lite", extra=None, script="setup.py", **platform):
        given = {}
        monkeypatch.chdir(REPO)
        monkeypatch.setenv("MMRGBTDOG_MMCV", mmcv)
        monkeypatch.setattr(setuptools, "setup", lambda **options: given.update(options))
        runpy.run_path(str(REPO / script))
        versions = {}
        for wanted in map(Requirement, given["install_requires"] + given["extras_require"].get(extra, [])):
            if wanted.marker is None or wanted.marker.evaluate({"python_version": python, **platform}):
                versions[wanted.name] = wanted.specifier & versions.get(wanted.name, "")
        return versions

    return read


def test_python_3_11_gets_the_releases_that_need_no_compiler(required):
    versions = required("3.11")
    assert "mmpose" in versions and "mmcv" not in versions
    assert list(versions["chumpy"].filter(["0.66", "0.69", "0.70"])) == ["0.66"]
    assert list(versions["numpy"].filter(["1.26.4", "2.0.0"])) == ["1.26.4"]
    assert list(versions["mmcv-lite"].filter(["2.1.0", "2.2.0"])) == ["2.1.0"]


def test_python_3_12_gets_numpy_2_and_nothing_that_requires_xtcocotools(required):
    versions = required("3.12")
    assert not versions.keys() & {"mmpose", "xtcocotools", "chumpy"}
    assert "2.2.0" in versions["numpy"]


def test_the_light_line_gets_a_part_of_the_plain_one_with_no_torch_or_openmmlab(required):
    light = required("3.11", script="light/setup.py")
    assert {"onnxruntime", "numba"} < light.keys() < required("3.11").keys()
    assert not [name for name in light if name.startswith(("torch", "mm", "timm", "transformers"))]


def test_the_line_for_a_full_mmcv_accepts_any_that_is_there(required):
    versions = required("3.11", mmcv="full")
    assert "mmcv-lite" not in versions
    assert all(version in versions["mmcv"] for version in ("2.0.1", "2.1.0", "2.2.0"))


@pytest.mark.parametrize("extra", ["open3d", "dev"])
def test_each_platform_gets_an_open3d_that_is_built_for_it(required, extra):
    for system, machine, wanted in (
        ("linux", "x86_64", "open3d-cpu"),
        ("darwin", "arm64", "open3d"),
        ("win32", "AMD64", "open3d"),
    ):
        versions = required("3.11", extra=extra, sys_platform=system, platform_machine=machine)
        assert versions.keys() & {"open3d", "open3d-cpu"} == {wanted}


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """What a build reads, with the large files emptied."""
    folder = tmp_path_factory.mktemp("source")

    def copy(origin, target):
        shutil.copy(REPO / "mmrgbtdog.pth" if origin.endswith((".npz", ".pth", ".onnx")) else origin, target)

    for name in ("mmrgbtdog", "configs", "tools"):
        shutil.copytree(REPO / name, folder / name, True, lambda *_: ["__pycache__"], copy)
    for path in filter(lambda path: path.is_file(), REPO.iterdir()):
        shutil.copy(path, folder)
    return folder


def build(source, hook, out):
    code = f"from setuptools import build_meta; build_meta.{hook}({str(out)!r})"
    subprocess.run([sys.executable, "-c", code], cwd=source, check=True, capture_output=True)
    [wheel] = out.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        return set(archive.namelist())


def test_the_wheel_holds_every_file_of_the_package_and_what_mim_looks_for(source, tmp_path):
    def files(folder):
        found = (path for path in (source / folder).rglob("*.*") if not path.is_symlink())
        return {path.relative_to(source).as_posix() for path in found}

    shipped = {"mmrgbtdog.pth", "mmrgbtdog/zoo/ssvm.npz", *files("mmrgbtdog")}
    shipped |= {f"mmrgbtdog/.mim/{name}" for name in (*files("configs"), "tools/train.py", "model-index.yml")}
    (source / "mmrgbtdog/zoo/link.npz").symlink_to("pose_prior.npz")
    held = build(source, "build_wheel", tmp_path)
    assert shipped - held == set()
    assert "mmrgbtdog/zoo/link.npz" not in held


def test_an_editable_install_holds_the_startup_hook(source, tmp_path):
    path_file, hook = sorted(name for name in build(source, "build_editable", tmp_path) if ".pth" in name)
    # Python reads them in this order, and the hook imports the package.
    assert path_file.startswith("__editable__") and hook == "mmrgbtdog.pth"
