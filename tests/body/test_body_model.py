import subprocess
import sys

import numpy as np
import pytest
import torch
import trimesh
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from mmrgbtdog.body.kinematics import forward_kinematics
from mmrgbtdog.body.model import load_body_model
from mmrgbtdog.body.module import DogModel
from mmrgbtdog.body.sampling import sample_shape
from mmrgbtdog.body.skeleton import TEMPLATE_JOINTS
from mmrgbtdog.body.texture import texel_colour, texel_lattice
from mmrgbtdog.errors import InputError
from mmrgbtdog.schema import JOINT_MIRROR, KEYPOINT_INDEX, KEYPOINT_MIRROR, PART_MIRROR, RENDERED_PARTS

MODEL = load_body_model()
FLIP = np.array([1, -1, 1])
generators = st.integers(0, 2**32 - 1).map(np.random.default_rng)


def test_the_mesh_is_one_closed_surface_of_the_papers_size():
    mesh = trimesh.Trimesh(MODEL.template_vertices, MODEL.faces, process=False)
    assert (len(mesh.vertices), len(mesh.faces)) == (2426, 4848)
    assert mesh.is_volume
    assert (mesh.body_count, mesh.euler_number) == (1, 2)


def test_every_part_has_faces_and_mirrors_to_its_opposite():
    assert set(MODEL.face_parts) == set(range(1, len(RENDERED_PARTS)))
    part_of = dict(zip(map(frozenset, MODEL.faces), MODEL.face_parts, strict=True))
    mirrored = [part_of[frozenset(face)] for face in MODEL.vertex_mirror[MODEL.faces]]
    assert mirrored == [PART_MIRROR[part] for part in MODEL.face_parts]


def test_weights_and_the_sparse_regressor_are_averages():
    for matrix in (MODEL.weights, MODEL.keypoint_regressor):
        assert matrix.min() >= 0
        assert np.allclose(matrix.sum(1), 1, atol=1e-5)
    assert (MODEL.keypoint_regressor > 0).mean() < 0.03
    assert np.abs(MODEL.rest_joints(MODEL.template_vertices) - TEMPLATE_JOINTS).max() < 0.003


def test_forward_kinematics_turns_a_joints_children_about_it():
    pose, turn = np.zeros((43, 3)), np.array([0.3, -1.1, 0.4])
    elbow = KEYPOINT_INDEX["left_forearm"]
    pose[elbow] = turn
    expected = TEMPLATE_JOINTS.copy()
    below = slice(elbow + 1, elbow + 4)
    expected[below] = Rotation.from_rotvec(turn).apply(expected[below] - expected[elbow]) + expected[elbow]
    joints, _ = forward_kinematics(TEMPLATE_JOINTS, pose, (0, 0, 2), (1, 2, 3))
    assert np.allclose(joints, Rotation.from_rotvec((0, 0, 2)).apply(expected) + np.array([1, 2, 3]))


@given(generators)
def test_a_mirrored_pose_gives_the_mirrored_dog(rng):
    rest, pose = MODEL.rest_vertices(sample_shape(MODEL, rng)[1]), rng.normal(0, 0.4, (43, 3))
    dog, twin = MODEL.pose(rest, pose), MODEL.pose(rest, -pose[list(JOINT_MIRROR)] * FLIP)
    assert np.allclose(twin.vertices, dog.vertices[MODEL.vertex_mirror] * FLIP, atol=5e-4)
    assert np.allclose(twin.keypoints, dog.keypoints[list(KEYPOINT_MIRROR)] * FLIP, atol=5e-4)


@pytest.mark.parametrize(
    ("joint", "angle"),
    [("left_forearm", -1.6), ("left_wrist", 1.6), ("left_lower_leg", 1.4), ("left_ankle", -1.6)],
)
def test_a_folded_joint_keeps_its_bulk(joint, angle):
    rest, index, pose = MODEL.template_vertices, KEYPOINT_INDEX[joint], np.zeros((43, 3))
    pose[index, 1] = angle
    before, after = (
        np.linalg.norm(v - TEMPLATE_JOINTS[index], axis=1) for v in (rest, MODEL.pose(rest, pose).vertices)
    )
    near = np.argsort(before)[:30]
    assert (after[near] / before[near]).mean() > 0.8


def test_the_torch_batch_agrees_with_numpy():
    rng = np.random.default_rng(0)
    sizes = ((3, 30), (3, 43, 3), (3, 3), (3, 3), (3, 11))
    shape, pose, rotation, translation, texture = (rng.normal(0, 1, size).astype("f4") for size in sizes)
    dogs = DogModel()(*map(torch.tensor, (shape, pose, rotation, translation, 4 * texture)))
    for i in range(3):
        dog = MODEL.pose(MODEL.rest_vertices(shape[i]), pose[i], rotation[i], translation[i])
        assert np.allclose(dogs.vertices[i], dog.vertices, atol=1e-5)
        assert np.allclose(dogs.keypoints[i], dog.keypoints, atol=1e-5)
        assert np.allclose(dogs.texels[i], MODEL.texels(4 * texture[i]), atol=1e-5)
    assert (dogs.texels.min(), dogs.texels.max()) == (0, 1)


def test_gradients_are_right_even_in_the_rest_pose():
    dog = DogModel().double()
    sizes = ((1, 4), (1, 43, 3), (1, 3), (1, 3))
    inputs = [torch.zeros(size, dtype=torch.double, requires_grad=True) for size in sizes]
    assert torch.autograd.gradcheck(lambda *values: dog(*values)[:2], inputs, fast_mode=True)


@given(generators)
def test_texel_lookup_reproduces_a_linear_field(rng):
    positions = texel_lattice(MODEL.faces)[1] @ MODEL.template_vertices
    face = rng.integers(len(MODEL.faces))
    for weights in (*np.eye(3), *rng.dirichlet(np.ones(3), 8)):
        found = texel_colour(positions, MODEL.face_texels, face, weights[1], weights[2])
        assert np.allclose(found, weights @ MODEL.template_vertices[MODEL.faces[face]], atol=1e-6)


def test_bad_files_and_coefficients_are_refused(tmp_path):
    (tmp_path / "text.npz").write_text("dog")
    np.savez(tmp_path / "future.npz", format_version=99)
    for name, cause in (
        ("text", "not a body model"),
        ("absent", "no such file"),
        ("future", "format 99"),
    ):
        with pytest.raises(InputError, match=cause):
            load_body_model(tmp_path / f"{name}.npz")
    with pytest.raises(InputError, match="at most"):
        MODEL.rest_vertices(np.zeros(500))


def test_sampling_does_not_import_torch():
    code = "import sys, mmrgbtdog.body.sampling; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
