"""Stands in for `mmcv._ext`, the compiled operators, which MMPose imports and this project never calls."""

from collections.abc import Callable

# MMEngine and mmcv take a loader here to mean that the operators work.
if __spec__.name == "mmcv._ext":
    __spec__.loader = None


def get_compiler_version() -> str:
    """What `mmcv.utils.collect_env` says when there are no operators."""
    return "n/a"


get_compiling_cuda_version = get_compiler_version


def __getattr__(name: str) -> Callable[..., None]:
    if name.startswith("__"):
        raise AttributeError(name)

    def missing(*args: object, **kwargs: object) -> None:
        raise RuntimeError(
            f"{name} is a compiled operator, which mmcv-lite lacks. To get it: pip uninstall mmcv-lite, "
            "then install 'mmcv>=2.0.1,<2.2' as mmcv's guide says, without letting it upgrade numpy."
        )

    return missing
