import ast
import inspect
import pkgutil
import re
import subprocess
import sys

import pytest
from toy_dogs import REPO

import mmrgbtdog
from mmrgbtdog.cli.messages import with_flags

NAMES = mmrgbtdog.__all__


def test_importing_and_listing_it_loads_nothing():
    code = "import sys, mmrgbtdog; print(*dir(mmrgbtdog), *sys.modules)"
    words = set(subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.split())
    assert "predict_files" in words and not words & {"numpy", "mmrgbtdog.errors"}


def test_no_name_is_also_a_subpackage():
    assert not {module.name for module in pkgutil.iter_modules(mmrgbtdog.__path__)} & set(NAMES)
    with pytest.raises(AttributeError, match="no attribute 'predicts'"):
        _ = mmrgbtdog.predicts


@pytest.mark.parametrize("name", NAMES)
def test_each_name_is_documented(name):
    value = getattr(mmrgbtdog, name)
    assert f"`{name}`" in (REPO / "docs/api.md").read_text("utf-8")
    if inspect.isfunction(value):
        arguments = inspect.signature(value).parameters.values()
        named = {argument.name for argument in arguments if argument.kind != argument.VAR_KEYWORD}
        explained = re.findall(r"^    (\w[\w, ]*):", inspect.getdoc(value), re.MULTILINE)
        assert named <= set(", ".join(explained).split(", "))
        assert "Example:" in value.__doc__


def test_calls_take_strings(user_folder):
    assert mmrgbtdog.write_mesh("dog.obj", breed="beagle") == "beagle"
    mmrgbtdog.write_synth_photos("renders", 1, backgrounds="photos", size=32)
    mmrgbtdog.synth_kennel("empty", 0.1, empty=True)
    options = {"camera": "pen/camera.json", "scoring": "scoring.csv", "start": "10pm"}
    assert mmrgbtdog.analyse_night("pen", "night", overlay=False, **options).frames == 20
    assert len(mmrgbtdog.read_segments("night/segments.csv")) == 20
    mmrgbtdog.make_report("night", "again", settings="night/settings.csv", name="Rex")
    assert [mmrgbtdog.read_summary("again")[key] for key in ("name", "start")] == ["Rex", "22:00:00"]
    with pytest.raises(TypeError, match="'nam'"):
        mmrgbtdog.make_report("night", "again", nam="Rex")
    with pytest.raises(mmrgbtdog.InputError, match="add `overwrite=True`"):
        mmrgbtdog.make_report("night", "again")


def test_a_command_prints_options_as_flags():
    message = "Add `overwrite=True`, `max_dogs` or `scoring_times='clock'`, or set a config's `rename`."
    assert (
        with_flags(message)
        == "Add --overwrite, --max-dogs or --scoring-times clock, or set a config's `rename`."
    )


def test_no_message_outside_the_commands_speaks_of_a_flag():
    """MMPose's scripts, and `tools/publish.py`, have no Python call. The last two quote whole commands."""
    scripts = ("cli/*", "mm/scripts.py", "mm/kennel.py", "zoo/*", "derived_files.py", "label/project.py")
    found = [
        f"{path.name}: {text.value}"
        for path in (REPO / "mmrgbtdog").rglob("*.py")
        if not any(map(path.match, scripts))
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Raise | ast.Assign | ast.Return)
        for text in ast.walk(node)
        if isinstance(text, ast.Constant) and re.search(r"(?<!pip install )(?<!\S)--[a-z]", str(text.value))
    ]
    assert found == []
