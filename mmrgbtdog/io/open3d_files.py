"""What needs the optional Open3D: more mesh formats, point clouds and a viewer."""

from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

import numpy as np

from mmrgbtdog.camera import Camera
from mmrgbtdog.errors import InputError
from mmrgbtdog.io.atomic import atomic_path

if TYPE_CHECKING:
    from mmrgbtdog.io.meshes import Mesh


def import_open3d() -> ModuleType:
    try:
        import open3d
    except (ImportError, OSError) as error:
        raise InputError(
            f"This needs Open3D ({error}). Run `pip install open3d`; "
            "on x86-64 Linux, `open3d-cpu` is smaller, and either needs libusb-1.0-0."
        ) from error
    return open3d


def to_open3d(mesh: "Mesh") -> Any:
    """An `open3d.geometry.TriangleMesh` with colours and normals."""
    open3d = import_open3d()
    points, triangles = open3d.utility.Vector3dVector, open3d.utility.Vector3iVector
    result = open3d.geometry.TriangleMesh(points(mesh.vertices.astype(float)), triangles(mesh.faces.copy()))
    result.vertex_colors = points(mesh.colours.astype(float))
    return result.compute_vertex_normals()


def write_with_open3d(path: Path, mesh: "Mesh") -> None:
    """In the format of the suffix: PLY, STL or OFF, with no rig."""
    with atomic_path(path) as partial:
        partial.touch()  # Open3D would not say why it cannot.
        if not import_open3d().io.write_triangle_mesh(str(partial), to_open3d(mesh)):
            raise InputError(f"{path}: Open3D cannot write it. Use a writable .ply, .stl or .off path.")


def show(mesh: "Mesh") -> None:
    """Open Open3D's viewer, which needs a display."""
    import_open3d().visualization.draw_geometries([to_open3d(mesh)], window_name="mmrgbtdog")


def write_point_cloud(path: Path, depth_m: np.ndarray, colours: np.ndarray, camera: Camera) -> None:
    """Every reading, in metres in the camera's world, with its pixel of the (H, W, 3) uint8 `colours`."""
    open3d = import_open3d()
    read = depth_m > 0
    points_m = camera.unproject(camera.pixel_grid()[read], depth_m[read])
    cloud = open3d.geometry.PointCloud(open3d.utility.Vector3dVector(points_m))
    cloud.colors = open3d.utility.Vector3dVector(colours[read] / 255)
    with atomic_path(path) as partial:
        partial.touch()  # Open3D would not say why it cannot.
        if not open3d.io.write_point_cloud(str(partial), cloud):
            raise OSError(f"{path} could not be written.")
