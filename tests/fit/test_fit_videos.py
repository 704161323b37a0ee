import json
import struct

import numpy as np
import pytest
from filmed_trots import FilmedTrot
from scipy.spatial.transform import Rotation
from toy_videos import ToyPredictor, encode, scene

import mmrgbtdog
from mmrgbtdog.cli.main import main
from mmrgbtdog.fit.clip import steps
from mmrgbtdog.io.bvh import read_bvh
from mmrgbtdog.io.gltf import BODY_TO_GLTF, GLTF_COMPONENTS, GLTF_WIDTHS
from mmrgbtdog.io.video import Video
from mmrgbtdog.schema import JOINTS, PARENTS


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    """The command's folder and motion, for part of a slow-motion clip that lacks its dog in one frame."""
    folder, walk = tmp_path_factory.mktemp("fit"), FilmedTrot.filmed()
    walk.keypoints[10] = np.nan

    def track(self, video, step):
        time_s = [frame.time_s for frame in video.frames()]
        walk.write_tracks(step.folder / step.name, time_s, video.first_frame)
        step.finish()

    video = encode(folder / "clips/my [walk].mp4", walk.pictures, np.arange(36) / 10)
    (folder / "clips/broken.mp4").write_text("not a video")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(steps.VideoTracking, "track", track)
        options = "--start-s 0.5 --end-s 0:03 --slow-motion 3 --known-length 40cm"
        assert main(["fit", str(video.parent), "--out", str(folder / "out"), *options.split()]) == 1
    return folder / "out", mmrgbtdog.read_motion(folder / "out/my [walk].dog1.motion.npz")


def test_the_time_range_the_slow_motion_and_the_known_length_apply(fitted):
    out, motion = fitted
    assert motion.frames.tolist() == list(range(5, 31)) and motion.frames[~motion.present].tolist() == [10]
    assert motion.time_s == pytest.approx(motion.frames / 30, abs=1e-5)
    assert motion.true_scale and 0.3 < np.nanmean(motion.joints_m[:, 2, 2]) < 0.4
    assert np.nanmean(np.abs(motion.projected_joints - motion.keypoints[:, :43])) < 1.5
    assert "withers_height,0.4\n" in (out / "my [walk].dog1.measurements.csv").read_text()


def test_the_bvh_reads_back_to_the_same_joints(fitted):
    out, motion = fitted
    capture = read_bvh(out / "my [walk].dog1.bvh")
    joints_m = capture.world()[0][:, [capture.names.index(name) for name in JOINTS]] @ BODY_TO_GLTF
    assert np.abs(joints_m - motion.joints_m)[motion.present].max() < 1e-4
    assert capture.frame_time_s == pytest.approx(1 / 30, abs=1e-6)


def test_the_glb_plays_the_same_joints_in_the_filmed_coat_and_hides_an_absent_dog(fitted):
    out, motion = fitted
    content = (out / "my [walk].dog1.glb").read_bytes()
    *header, length = struct.unpack_from("<4sIII", content)
    assert header == [b"glTF", 2, len(content)]
    document = json.loads(content[20 : 20 + length])

    def array(index):
        accessor = document["accessors"][index]
        start = 28 + length + document["bufferViews"][accessor["bufferView"]]["byteOffset"]
        shape = accessor["count"], GLTF_WIDTHS[accessor["type"]]
        return np.ndarray(shape, GLTF_COMPONENTS[accessor["componentType"]], content, start).copy()

    (animation,) = document["animations"]
    played = {
        tuple(channel["target"].values()): array(animation["samplers"][channel["sampler"]]["output"])
        for channel in animation["channels"]
    }
    places, turns = [played[0, "translation"]], [Rotation.from_quat(played[0, "rotation"])]
    for joint, parent in enumerate(PARENTS[1:], 1):
        places.append(places[parent] + turns[parent].apply(document["nodes"][joint]["translation"]))
        turns.append(turns[parent] * Rotation.from_quat(played[joint, "rotation"]))
    assert np.allclose(np.stack(places, 1) @ BODY_TO_GLTF, motion.joints_m[motion.present], atol=1e-4)
    assert played[0, "scale"][:, 0].tolist() == [1, 0, 1]
    colours = array(document["meshes"][0]["primitives"][0]["attributes"]["COLOR_0"])
    assert 255 * np.median(colours, 0) ** (1 / 2.2) == pytest.approx((170, 90, 30), abs=15)


def test_the_overlay_has_every_frame_and_a_second_view(fitted):
    pictures = [frame.rgb for frame in Video(fitted[0] / "my [walk].fit.overlay.mp4").frames()]
    assert len(pictures) == 26 and pictures[0].shape == (200, 520, 3)
    brown = [np.mean(rgb[:, 320:, 0] > rgb[:, 320:, 2] + 40.0) for rgb in pictures]
    assert brown[5] == 0 and min(brown[:5]) > 0.03


def test_no_dog_gives_no_motion_and_results_are_not_replaced_unasked(tmp_path):
    video = encode(tmp_path / "empty.mp4", [scene()] * 6)
    assert mmrgbtdog.fit_motion(video, model=ToyPredictor()) == []
    outcome = mmrgbtdog.fit_videos(video, tmp_path / "out", model=ToyPredictor())
    assert "no dog" in outcome.unfittable[0] and not outcome.skipped
    with pytest.raises(mmrgbtdog.InputError, match="overwrite"):
        mmrgbtdog.fit_videos(video, tmp_path / "out", model=ToyPredictor())


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"start_s": 2, "end_s": 1}, "range is empty"),
        ({"start_s": 9}, "no frame"),
        ({"slow_motion": 0.25}, "times slower"),
        ({"slow_motion": np.nan}, "times slower"),
    ],
)
def test_a_bad_option_is_named(options, cause, tmp_path):
    with pytest.raises(mmrgbtdog.InputError, match=cause):
        mmrgbtdog.fit_motion(encode(tmp_path / "a.mp4", [scene()] * 3), model=ToyPredictor(), **options)


def test_other_files_are_not_read_as_motions(fitted, tmp_path):
    arrays = dict(np.load(fitted[0] / "my [walk].dog1.motion.npz"))
    changes = {"format 9": {"format_version": 9}, "joints_m": {"joints_m": arrays["joints_m"][1:]}}
    for cause, change in changes.items():
        np.savez(tmp_path / "a.npz", **arrays | change)
        with pytest.raises(mmrgbtdog.InputError, match=cause):
            mmrgbtdog.read_motion(tmp_path / "a.npz")
