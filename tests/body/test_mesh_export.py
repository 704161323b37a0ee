import base64
import json
import sys

import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

from mmrgbtdog.body.export import coloured_mesh, export_dog
from mmrgbtdog.body.model import load_body_model
from mmrgbtdog.cli.main import main
from mmrgbtdog.errors import InputError
from mmrgbtdog.io.gltf import BODY_TO_GLTF
from mmrgbtdog.io.meshes import read_vertices
from mmrgbtdog.io.rigged_meshes import read_rigged_mesh
from mmrgbtdog.schema import JOINTS

MODEL = load_body_model()
REST, TEXELS = MODEL.rest_vertices([1, -1]), MODEL.texels([1])
POSE = np.random.default_rng(0).normal(0, 0.3, (43, 3))


@pytest.mark.parametrize("name", ["dog.obj", "DOG.PLY"])
def test_a_posed_mesh_reads_back_in_order_with_its_colours(tmp_path, name):
    if name != "dog.obj":
        pytest.importorskip("open3d", exc_type=ImportError)
    export_dog(tmp_path / name, MODEL, REST, TEXELS, POSE)
    assert np.allclose(read_vertices(tmp_path / name, 2426), MODEL.pose(REST, POSE).vertices, atol=1e-6)
    colours = trimesh.load_mesh(tmp_path / name, process=False).visual.vertex_colors[:, :3] / 255
    assert np.allclose(colours, TEXELS[:2426], atol=0.01)


def test_a_gltf_viewer_would_skin_the_same_dog(tmp_path):
    path = tmp_path / "dog.gltf"
    export_dog(path, MODEL, REST, TEXELS, POSE)
    assert np.allclose(trimesh.load_mesh(path, process=False).vertices, REST @ BODY_TO_GLTF.T, atol=1e-6)
    document = json.loads(path.read_text())
    buffer = base64.b64decode(document["buffers"][0]["uri"].split(",")[1])

    def array(index, dtype):
        accessor = document["accessors"][index]
        view = document["bufferViews"][accessor["bufferView"]]
        data = buffer[view["byteOffset"] :][: view["byteLength"]]
        return np.frombuffer(data, dtype).reshape(accessor["count"], -1)

    world = np.tile(np.eye(4), (43, 1, 1))
    for index, node in enumerate(document["nodes"][:43]):
        local = np.eye(4)
        local[:3] = np.c_[Rotation.from_quat(node["rotation"]).as_matrix(), node["translation"]]
        world[index] = world[index] @ local
        world[node.get("children", [])] = world[index]
    unbind = array(document["skins"][0]["inverseBindMatrices"], "f4").reshape(-1, 4, 4).transpose(0, 2, 1)
    attributes = document["meshes"][0]["primitives"][0]["attributes"]
    matrices = (world @ unbind)[array(attributes["JOINTS_0"], "u2")]
    points = np.c_[array(attributes["POSITION"], "f4"), np.ones(2426)]
    skinned = np.einsum("vk,vkab,vb->va", array(attributes["WEIGHTS_0"], "f4"), matrices, points)
    assert np.allclose(skinned[:, :3] @ BODY_TO_GLTF, MODEL.pose(REST, POSE).vertices, atol=1e-5)
    bones = read_rigged_mesh(path).bones
    assert np.allclose([bones[name] for name in JOINTS], MODEL.rest_joints(REST), atol=1e-6)


def test_the_fine_mesh_is_the_same_closed_surface():
    meshes = (coloured_mesh(MODEL, REST, TEXELS, fine) for fine in (False, True))
    coarse, fine = (trimesh.Trimesh(mesh.vertices, mesh.faces, process=False) for mesh in meshes)
    assert fine.is_volume and len(fine.faces) == 9 * len(coarse.faces)
    assert fine.volume == pytest.approx(coarse.volume)


def test_the_command_writes_once_and_names_mistakes(tmp_path, capsys, monkeypatch):
    command = ["mesh", "--breed", "beagle", "--fine", "--out"]
    assert main([*command, str(tmp_path / "dog.gltf")]) == 0
    monkeypatch.setitem(sys.modules, "open3d", None)
    for name, cause in (("dog.gltf", "--overwrite"), ("dog.fbx", "unknown mesh"), ("dog.ply", "pip install")):
        assert main([*command, str(tmp_path / name)]) == 1
        assert cause in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["dog.gltf"]


@pytest.mark.parametrize("name", ["bad.obj", "bad.ply", "bad.skn", "bad.gltf", "bad.gltf.gz"])
@pytest.mark.parametrize("content", [b"", b"not a mesh at all, only words"])
def test_a_broken_mesh_is_named(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    for read in (read_rigged_mesh, lambda path: read_vertices(path, 2426)):
        with pytest.raises(InputError, match=name):
            read(tmp_path / name)
