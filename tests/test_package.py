import ast
import os
import shutil
import subprocess
import sys

import pytest
from toy_dogs import REPO

OPENMMLAB = {"mmcv", "mmdet", "mmengine", "mmpose", "mmseg"}


def run_python(code, **options):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, **options)


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_imports_go_from_cli_to_mm_to_the_rest():
    sources = list((REPO / "mmrgbtdog").rglob("*.py"))
    assert len(sources) > 30
    for path in sources:
        layer = path.relative_to(REPO / "mmrgbtdog").parts[0]
        for name in imports(path):
            assert layer == "mm" or name.partition(".")[0] not in OPENMMLAB, path
            assert layer in ("mm", "cli") or not name.startswith("mmrgbtdog.mm."), path
            assert layer in ("cli", "__main__.py") or not name.startswith("mmrgbtdog.cli"), path


def test_help_imports_nothing_heavy():
    code = "import sys, mmrgbtdog.cli.main as m; m.build_parser(); print(*sys.modules)"
    loaded = set(run_python(code, check=True).stdout.split())
    assert "mmrgbtdog.cli.predict" in loaded
    assert not loaded & {"torch", "numba", "cv2", "scipy", *OPENMMLAB}


def test_startup_hook_stands_in_for_missing_operators_and_yields_to_real_ones(tmp_path):
    shutil.copy(REPO / "mmrgbtdog.pth", tmp_path)
    (tmp_path / "mmcv").mkdir()
    (tmp_path / "mmcv" / "__init__.py").touch()
    code = f"import site; site.addsitedir({str(tmp_path)!r}); import mmcv._ext as ext; print(ext.nms())"
    assert "mim install" in run_python(code, cwd=tmp_path).stderr
    (tmp_path / "mmcv" / "_ext.py").write_text("def nms(): return 'compiled'")
    assert run_python(code, cwd=tmp_path).stdout.strip() == "compiled"


@pytest.mark.parametrize(("choice", "wanted"), [({}, "mmcv-lite=="), ({"MMRGBTDOG_MMCV": "full"}, "mmcv>=")])
def test_each_install_line_asks_for_one_mmcv(choice, wanted):
    code = (
        "import setuptools, runpy; setuptools.setup = lambda **k: print(*k['install_requires']);"
        "runpy.run_path('setup.py')"
    )
    environment = {key: value for key, value in os.environ.items() if key != "MMRGBTDOG_MMCV"} | choice
    (mmcv,) = [name for name in run_python(code, cwd=REPO, env=environment).stdout.split() if "mmcv" in name]
    assert mmcv.startswith(wanted)


def test_the_build_holds_the_startup_hook_and_what_mim_looks_for(tmp_path):
    command = ["setup.py", "-q", "egg_info", "--egg-base", tmp_path, "build_py", "--build-lib", tmp_path]
    subprocess.run([sys.executable, *command], cwd=REPO, check=True, capture_output=True)
    mim = tmp_path / "mmrgbtdog" / ".mim"
    for path in (tmp_path / "mmrgbtdog.pth", mim / "tools/train.py", mim / "configs/_base_/runtime.py"):
        assert path.is_file()
