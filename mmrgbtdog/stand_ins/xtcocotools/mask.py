"""The functions that MMPose calls, which the fork left as they were."""

from pycocotools.mask import decode, frPyObjects, merge

__all__ = ["decode", "frPyObjects", "merge"]
