import numpy as np
import pytest
from filmed_trots import FilmedTrot
from scipy.spatial import procrustes

from mmrgbtdog.body.model import load_body_model
from mmrgbtdog.body.retarget import LEGS
from mmrgbtdog.errors import InputError
from mmrgbtdog.fit.clip import windows
from mmrgbtdog.fit.clip.excerpt import Excerpt
from mmrgbtdog.fit.clip.tracks import fit_tracks
from mmrgbtdog.fit.measurements import KnownLength, measure
from mmrgbtdog.schema import JOINT_MIRROR


def fit(walk, folder, **tracks):
    video = Excerpt(walk.write_video(folder / "walk.mp4"))
    return fit_tracks(video, walk.write_tracks(folder / "walk.csv", **tracks), load_body_model(), folder)


def travel_m(points):
    return np.linalg.norm(points[-1] - points[0])


def assert_follows(motion, walk):
    assert procrustes(motion.joints_m.reshape(-1, 3), walk.joints_m.reshape(-1, 3))[2] < 0.01
    assert travel_m(motion.joints_m[:, 0]) == pytest.approx(travel_m(walk.joints_m[:, 0]), rel=0.15)
    assert np.linalg.norm(motion.projected_joints - walk.keypoints[:, :43], axis=2).mean() < 1.5
    paws = motion.joints_m[:, LEGS[:, 3]]
    assert np.linalg.norm(np.diff(paws, axis=0), axis=2)[walk.planted[1:] & walk.planted[:-1]].mean() < 0.004
    assert np.abs(paws[walk.planted, 2] - 0.026).mean() < 0.01


@pytest.mark.parametrize(
    ("camera", "travels"), [("panning", False), ("following", True), ("treadmill", True)]
)
def test_the_dog_travels_on_planted_paws_however_the_camera_moves(camera, travels, tmp_path):
    walk = FilmedTrot.filmed(camera)
    (motion,) = fit(walk, tmp_path)
    assert_follows(motion, walk)
    assert travel_m(motion.camera_positions_m) == pytest.approx(
        travels * travel_m(walk.joints_m[:, 0]), abs=0.3
    )


def test_a_short_stance_is_kept_on_its_own_leg_and_a_mirrored_clip_gives_the_mirrored_motion(tmp_path):
    walk = FilmedTrot.filmed(duty_factors=(0.55, 0.43, 0.55, 0.55))
    (motion,), (other,) = fit(walk, tmp_path / "a"), fit(walk.mirrored(), tmp_path / "b")
    assert_follows(motion, walk)
    assert np.ptp(motion.camera_positions_m, axis=0).max() < 0.002
    down, true = (np.mean(contacts > 0.5, 0) for contacts in (motion.contacts, walk.planted))
    assert down[::2] - down[1::2] == pytest.approx(true[::2] - true[1::2], abs=0.06)
    assert np.abs(other.joints_m[:, JOINT_MIRROR] * (1, -1, 1) - motion.joints_m).mean() < 0.01
    assert np.abs(other.contacts[:, [1, 0, 3, 2]] - motion.contacts).mean() < 0.02


def test_windows_join_without_a_seam_and_finished_ones_are_not_fitted_again(tmp_path, monkeypatch):
    for name, frames in (("_WINDOW_FRAMES", 24), ("_OVERLAP_FRAMES", 10), ("_SHAPE_FRAMES", 24)):
        monkeypatch.setattr(windows, name, frames)
    walk = FilmedTrot.filmed()
    (motion,) = fit(walk, tmp_path)
    assert_follows(motion, walk)
    monkeypatch.setattr(windows.ClipFitter, "__call__", None)
    assert np.array_equal(fit(walk, tmp_path)[0].joints_m, motion.joints_m)


def test_absences_are_nan_and_dogs_share_one_floor_and_camera(tmp_path):
    walk = FilmedTrot.filmed()
    first, second = walk.keypoints.copy(), walk.keypoints.copy()
    first[[3, *range(12, 24)]] = second[14:] = np.nan
    paws = second[0, LEGS[:, 3]].mean(0)
    big, small = fit(walk, tmp_path, dogs=[first, paws + 0.6 * (second - paws)])
    assert big.spans[[0, 3, 4, 12, 24]].tolist() == [0, -1, 0, -1, 1]
    assert np.array_equal(np.isnan(big.joints_m).all((1, 2)), ~big.present)
    assert travel_m(big.joints_m[:, 0]) == pytest.approx(travel_m(walk.joints_m[:, 0]), rel=0.25)
    assert np.nanmax(np.abs(big.camera_positions_m - big.camera_positions_m[0])) < 0.01
    assert small.camera_positions_m[6] == pytest.approx(big.camera_positions_m[6], abs=0.05)
    assert 0.4 < small.rest_vertices[:, 2].max() / big.rest_vertices[:, 2].max() < 0.85


@pytest.mark.parametrize(
    ("text", "name", "length_m"),
    [
        ("57cm", "withers_height", 0.57),
        (" 0,57 M ", "withers_height", 0.57),
        ('withers = 22"', "withers_height", 0.5588),
        ("Back length: 480 mm", "back_length", 0.48),
        ("chest_girth=30in", "chest_girth", 0.762),
    ],
)
def test_a_known_length_is_read_as_people_type_it(text, name, length_m):
    model = load_body_model()
    rest = model.rest_vertices([1, -1])
    scaled = rest * KnownLength.parse(text, model).scale(model, rest)
    assert measure(model, scaled)[name] == pytest.approx(length_m, rel=1e-4)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("57", "its unit"),
        ("-3cm", "a number"),
        ("1.2.3m", "a number"),
        ("57m", "57.00 m tall"),
        ("leg=9cm", "one of"),
    ],
)
def test_a_doubtful_length_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        KnownLength.parse(text, load_body_model())
