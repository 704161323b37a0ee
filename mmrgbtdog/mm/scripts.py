"""Running MMPose's own tools with the plugin loaded, so that their flags stay MMPose's."""

import runpy
import sys
from pathlib import Path

import mmpose
from mmengine.device import get_device

from mmrgbtdog.errors import InputError
from mmrgbtdog.mm.distributed import launching_on_any_device
from mmrgbtdog.train.derived_files import how_to_make


def run_mmpose_tool(name: str) -> None:
    """Run `train` or `test` on `sys.argv`. A user's mistake ends in one line, not a traceback."""
    if "--amp" in sys.argv and get_device() in ("cpu", "mps"):
        sys.exit("error: --amp needs a CUDA GPU, and none is available here. Leave it out.")
    try:
        with launching_on_any_device():
            runpy.run_path(
                str(Path(mmpose.__file__).parent / ".mim/tools" / f"{name}.py"), run_name="__main__"
            )
    except (InputError, FileNotFoundError) as error:
        # A loader's worker sends its whole traceback as the message.
        message = str(error).strip().rpartition("InputError: ")[2]
        sys.exit(f"error: {how_to_make(message) or message}")
