"""One frame as a coloured point cloud, written by Open3D."""

from pathlib import Path
from types import ModuleType

import numpy as np

from mmrgbtdog.camera import Camera
from mmrgbtdog.errors import InputError
from mmrgbtdog.io.atomic import atomic_path


def import_open3d() -> ModuleType:
    try:
        import open3d
    except (ImportError, OSError) as error:
        raise InputError(
            f"Point clouds need Open3D ({error}). Run `pip install open3d-cpu`, with libusb-1.0-0."
        ) from error
    return open3d


def write_point_cloud(path: Path, depth_m: np.ndarray, colours: np.ndarray, camera: Camera) -> None:
    """Every reading, in metres in the camera's world, with its pixel of the (H, W, 3) uint8 `colours`."""
    open3d = import_open3d()
    read = depth_m > 0
    points_m = camera.unproject(camera.pixel_grid()[read], depth_m[read])
    cloud = open3d.geometry.PointCloud(open3d.utility.Vector3dVector(points_m))
    cloud.colors = open3d.utility.Vector3dVector(colours[read] / 255)
    with atomic_path(path) as partial:
        if not open3d.io.write_point_cloud(str(partial), cloud):
            raise OSError(f"{path} could not be written.")
