import ast
import subprocess
import sys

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
