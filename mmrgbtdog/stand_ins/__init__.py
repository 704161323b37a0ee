"""Stand-ins for two compiled modules that MMPose imports and that pip often cannot install.

`mmrgbtdog.pth` calls `install` as Python starts, so MMPose can be imported before this package.
Keep this file's imports light for that reason. A program that needs no stand-in finds none.
"""

import os
import sys
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location

_FILES = {"mmcv._ext": "mmcv_operators.py", "xtcocotools": "xtcocotools/__init__.py"}


def _is_needed(name: str) -> bool:
    if name == "mmcv._ext":  # The models of these three cannot be imported without `mmcv.ops`.
        return "mmcv.ops" in sys.modules and any(user in sys.modules for user in ("mmpose", "mmdet", "mmseg"))
    return name == "xtcocotools" and "mmpose" in sys.modules


class _Finder:
    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if not _is_needed(name):
            return None
        return spec_from_file_location(name, os.path.join(os.path.dirname(__file__), _FILES[name]))


def install() -> None:
    """Answer after every other finder, so that a real module always wins."""
    if _Finder not in sys.meta_path:
        sys.meta_path.append(_Finder)
