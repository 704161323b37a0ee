import ast
import subprocess
import sys
from collections import Counter

from importlinter.cli import lint_imports
from toy_dogs import REPO

OPENMMLAB = {"mmcv", "mmdet", "mmengine", "mmpose", "mmseg"}


def run_python(code, **options):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, **options)


def test_the_import_contracts_hold():
    assert lint_imports(str(REPO / "pyproject.toml"), no_cache=True) == 0


def test_no_two_classes_share_a_name():
    trees = (ast.parse(path.read_text("utf-8")) for path in (REPO / "mmrgbtdog").rglob("*.py"))
    names = Counter(node.name for tree in trees for node in tree.body if isinstance(node, ast.ClassDef))
    assert "Dog" in names
    assert [name for name, count in names.items() if count > 1] == []


def test_help_imports_nothing_heavy():
    code = "import sys, mmrgbtdog.cli.main as m; m.build_parser(); print(*sys.modules)"
    loaded = set(run_python(code, check=True).stdout.split())
    assert "mmrgbtdog.cli.predict" in loaded
    assert not loaded & {"torch", "numba", "cv2", "scipy", *OPENMMLAB}
