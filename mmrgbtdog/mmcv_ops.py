"""A stand-in for mmcv's compiled operators, which MMPose imports and this project never calls.

`mmrgbtdog.pth` calls `install` as Python starts, so MMPose can be imported before this package.
Keep this file's imports light for that reason.
"""

import sys
from importlib.machinery import ModuleSpec
from types import ModuleType

_NAME = "mmcv._ext"


class _MissingOperators(ModuleType):
    def __getattr__(self, name: str) -> object:
        if name.startswith("__"):
            raise AttributeError(name)

        def missing(*args: object, **kwargs: object) -> None:
            raise RuntimeError(
                f"{name} is a compiled operator, which mmcv-lite lacks. To get it: pip uninstall mmcv-lite, "
                "then pip install openmim and mim install 'mmcv>=2.0.1,<2.2'."
            )

        return missing


class _Importer:
    @classmethod
    def find_spec(cls, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, cls) if name == _NAME else None  # type: ignore[arg-type]

    @staticmethod
    def create_module(spec: ModuleSpec) -> ModuleType:
        return _MissingOperators(spec.name)

    @staticmethod
    def exec_module(module: ModuleType) -> None:
        """The stand-in has no code to run."""


def install() -> None:
    """Answer for `mmcv._ext` after every other importer, so that a real one always wins."""
    if _Importer not in sys.meta_path:
        sys.meta_path.append(_Importer)
