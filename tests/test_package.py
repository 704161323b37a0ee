import ast
import subprocess
import sys

from toy_dogs import REPO

OPENMMLAB = {"mmcv", "mmdet", "mmengine", "mmpose", "mmseg"}
# As in docs/contributing.md. What is not named is at the bottom.
LAYERS = (
    "cli __main__",
    "mm",
    "depth report welfare",
    "fit label teach experiments",
    "predict track nets zoo export",
    "synth body render",
    "io",
)


def run_python(code, **options):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, **options)


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_imports_go_down_the_layers_and_only_the_plugin_knows_openmmlab():
    def layer(name):
        return next((row for row, names in enumerate(LAYERS) if name in names.split()), len(LAYERS))

    sources = list((REPO / "mmrgbtdog").rglob("*.py"))
    assert len(sources) > 30
    for path in sources:
        package = path.relative_to(REPO / "mmrgbtdog").parts[0].removesuffix(".py")
        for name in set(imports(path)) - {"mmrgbtdog.zoo.ZOO"}:  # Any layer may read the shipped files.
            top, below, *_ = f"{name}.".split(".")
            assert package == "mm" or top not in OPENMMLAB, path
            assert top != "mmrgbtdog" or layer(below) >= layer(package), f"{path} imports {below}"


def test_help_imports_nothing_heavy():
    code = "import sys, mmrgbtdog.cli.main as m; m.build_parser(); print(*sys.modules)"
    loaded = set(run_python(code, check=True).stdout.split())
    assert "mmrgbtdog.cli.predict" in loaded
    assert not loaded & {"torch", "numba", "cv2", "scipy", *OPENMMLAB}
