import json
import shutil
import tracemalloc

import numpy as np
import pytest
from toy_videos import BLUE, LEFT_PAW, RED, RIGHT_PAW, ToyNetwork, ToyPredictor, encode, scene

from mmrgbtdog import schema
from mmrgbtdog.cli.main import main
from mmrgbtdog.errors import InputError
from mmrgbtdog.io.images import write_photo
from mmrgbtdog.io.video import Video
from mmrgbtdog.io.video_masks import PartMasks
from mmrgbtdog.io.video_tracks import read_tracks
from mmrgbtdog.jobs.record import Record
from mmrgbtdog.predict.files import predict_files
from mmrgbtdog.predict.tracking import chunk_store, passes
from mmrgbtdog.predict.videos import by_csv_name, track_video
from mmrgbtdog.shard import Shard

PATH = 60 + 2 * np.arange(36)
TIMES_S = np.r_[np.arange(36) / 30, 1.3, 1.32, 1.5, 1.9]


@pytest.fixture(autouse=True)
def short_chunks(monkeypatch):
    for module in (passes, chunk_store):
        monkeypatch.setattr(module, "CHUNK_FRAMES", 10)


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    """A photo, a dog that walks until the picture goes black, and two dogs in a video of the same name."""
    folder = tmp_path_factory.mktemp("clips")
    write_photo(folder / "rex.png", scene((100, 60, RED)))
    encode(folder / "a" / "rex.mp4", [scene((x, 60, RED)) for x in PATH] + [0 * scene()] * 4, TIMES_S)
    encode(folder / "b" / "rex.MOV", [scene((50, 60, RED), (190, 60, BLUE))] * 7)
    return folder


@pytest.fixture
def clips(originals, tmp_path):
    return shutil.copytree(originals, tmp_path / "clips")


@pytest.fixture(scope="module")
def done(originals, tmp_path_factory):
    out = tmp_path_factory.mktemp("out")
    with pytest.MonkeyPatch.context() as patch:
        for module in (passes, chunk_store):
            patch.setattr(module, "CHUNK_FRAMES", 10)
        assert predict_files(originals, out, ToyPredictor()) == []
    return out


def contents(folder):
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("[!.]*") if p.is_file()}


def test_photos_and_videos_mix_and_equal_names_stay_apart(done):
    endings = ("csv", "times.csv", "parts.sqlite", "overlay.mp4", "skeleton.overlay.mp4", "info.json")
    photo = {"annotations.json", "overlays/rex.png.jpg", "part_maps/rex.png.png"}
    assert set(contents(done)) == photo | {f"{folder}/rex.{end}" for folder in "ab" for end in endings}
    assert read_tracks(done / "b" / "rex.csv").individuals == ("dog1", "dog2")


def test_every_frame_has_a_row_its_time_and_an_overlay(done):
    tracks = read_tracks(done / "a" / "rex.csv")
    assert (tracks.names, tracks.width, tracks.height) == (schema.KEYPOINTS, 240, 120)
    np.testing.assert_allclose(tracks.times_s, TIMES_S, atol=1e-3)
    np.testing.assert_allclose(tracks.keypoints[:36, 0, LEFT_PAW, 0], PATH - 10, atol=1)
    assert np.isnan(tracks.keypoints[36:]).all()
    overlay = list(Video(done / "a" / "rex.overlay.mp4").frames())
    np.testing.assert_allclose([frame.time_s for frame in overlay], TIMES_S, atol=1e-3)
    changed = np.abs(overlay[25].rgb - scene((PATH[25], 60, RED)).astype(int)).max(2) > 60
    assert np.nonzero(changed)[1].mean() == pytest.approx(PATH[25], abs=4)
    skeleton = list(Video(done / "a" / "rex.skeleton.overlay.mp4").frames())
    assert len(skeleton) == len(overlay)
    plain, tinted = (np.abs(each[25].rgb[60, PATH[25] - 18] - RED).max() for each in (skeleton, overlay))
    assert plain < 25 < tinted


def test_left_and_right_are_held_in_keypoints_and_masks(done):
    paws = read_tracks(done / "a" / "rex.csv").keypoints[:36, 0, [LEFT_PAW, RIGHT_PAW]].round().astype(int)
    with PartMasks(done / "a" / "rex.parts.sqlite") as masks:
        under = {tuple(masks.frame(frame)[y, x]) for frame, (x, y) in enumerate(paws.swapaxes(1, 2))}
        assert not masks.frame(39).any()
        inside, true = masks.frame(20) > 0, scene((PATH[20], 60, RED))[..., 0] > 160
    assert under == {(schema.PART_INDEX["left_hand"], schema.PART_INDEX["right_hand"])}
    assert (inside & true).sum() / (inside | true).sum() > 0.85


@pytest.mark.parametrize(
    ("stage", "call"), [("predict", 28), ("postprocess", 3), ("draw_frame", 25), ("masks", 2)]
)
def test_an_interrupted_run_resumes_to_the_same_bytes(originals, done, tmp_path, monkeypatch, stage, call):
    owner, name = (ToyNetwork, "__call__") if stage == "predict" else (passes, stage)
    calls, work = [], getattr(owner, name)

    def interrupted_once(*arguments, **options):
        calls.append(1)
        if len(calls) == call:
            raise KeyboardInterrupt
        return work(*arguments, **options)

    monkeypatch.setattr(owner, name, interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        predict_files(originals, tmp_path, ToyPredictor())
    with pytest.raises(InputError, match="unfinished"):
        predict_files(originals, tmp_path, ToyPredictor(), max_dogs=1)
    predictor = ToyPredictor()
    predict_files(originals, tmp_path, predictor)
    assert contents(tmp_path) == contents(done)
    assert predictor.network.calls == {"predict": 30, "masks": 0}.get(stage, 14)


def test_a_resumed_job_keeps_results_made_meanwhile(originals, tmp_path, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(ToyNetwork, "__call__", interrupt)
        predict_files(originals, tmp_path, ToyPredictor())
    track_video(originals / "b" / "rex.MOV", tmp_path / "b" / "rex.csv", ToyPredictor(), max_dogs=1)
    with pytest.raises(InputError, match=r"rex\..* exists"):
        predict_files(originals, tmp_path, ToyPredictor())
    assert read_tracks(tmp_path / "b" / "rex.csv").individuals == ("dog1",)


def test_merged_shards_equal_the_unsplit_job(originals, done, tmp_path):
    for number in (3, 1):
        predict_files(originals, tmp_path, ToyPredictor(), shard=Shard(number, 3))
    with pytest.raises(InputError, match="shard 2 of 3"):
        predict_files(originals, tmp_path, ToyPredictor())
    predict_files(originals, tmp_path, ToyPredictor(), shard=Shard(2, 3))
    predictor = ToyPredictor()
    predict_files(originals, tmp_path, predictor)
    assert (contents(tmp_path), predictor.network.calls) == (contents(done), 0)


def test_photos_with_boxes_shard_too_and_videos_are_then_named(clips, tmp_path):
    for name in ("a/1.png", "b/2.png"):
        write_photo(clips / name, scene((100, 60, BLUE)))
    images = [{"id": n, "file_name": name} for n, name in enumerate(("rex.png", "a/1.png", "b/2.png"))]
    boxes = [{"id": n, "image_id": n % 3, "bbox": [80 - n, 48, 41, 25]} for n in (2, 0, 1, 3)]
    (tmp_path / "boxes.json").write_text(json.dumps({"images": images, "annotations": boxes}))
    for out, shard in (("whole", None), ("split", Shard(2, 2)), ("split", Shard(1, 2)), ("split", None)):
        skipped = predict_files(
            clips, tmp_path / out, ToyPredictor(), boxes=tmp_path / "boxes.json", shard=shard
        )
        assert ["`boxes`" in line for line in skipped] == [True, True]
    assert contents(tmp_path / "split") == contents(tmp_path / "whole")
    found = json.loads((tmp_path / "split" / "annotations.json").read_text())["annotations"]
    assert [dog["bbox"] for dog in found] == [box["bbox"] for box in boxes]


def test_results_are_kept_unless_overwritten_and_never_read_as_input(clips):
    out = clips / "b"
    predict_files(out, out, ToyPredictor())
    first = contents(out)
    with pytest.raises(InputError, match="overwrite=True"):
        predict_files(out, out, ToyPredictor(), max_dogs=1)
    with pytest.raises(InputError, match="overwrite=True"):
        track_video(out / "rex.MOV", out / "rex.csv", ToyPredictor())
    assert contents(out) == first
    predict_files(out, out, ToyPredictor(masks=False), "ap10k", overlays=False, overwrite=True, max_dogs=1)
    assert set(contents(out)) == {"rex.MOV", "rex.csv", "rex.times.csv", "rex.info.json"}
    assert read_tracks(out / "rex.csv").keypoints.shape == (7, 1, 17, 2)


def test_videos_named_one_by_one_may_be_tracked_into_one_folder_at_once(clips, tmp_path, monkeypatch):
    def and_another(*arguments):
        monkeypatch.undo()
        predict_files(shutil.copy(clips / "b/rex.MOV", clips / "b/two.mov"), tmp_path, ToyPredictor())
        passes.predict_pass(*arguments)

    monkeypatch.setattr(passes, "predict_pass", and_another)
    predict_files(clips / "b/rex.MOV", tmp_path, ToyPredictor())
    assert {"rex.csv", "two.csv"} <= Record(tmp_path).files.keys()


def test_the_results_of_a_video_that_no_longer_opens_stay(clips, tmp_path):
    predict_files(clips / "b", tmp_path / "out", ToyPredictor())
    earlier = contents(tmp_path / "out")
    (clips / "b/rex.MOV").write_text("damaged")
    assert len(predict_files(clips / "b", tmp_path / "out", ToyPredictor(), overwrite=True)) == 1
    assert contents(tmp_path / "out") == earlier


def test_memory_does_not_grow_with_the_video(tmp_path):
    peaks = []
    for frames in (40, 160):
        video = encode(tmp_path / f"{frames}.mp4", [scene((60 + n % 9, 60, RED)) for n in range(frames)])
        tracemalloc.start()
        track_video(video, video.with_suffix(".csv"), ToyPredictor())
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] - peaks[0] < 12 * scene().nbytes  # A tenth of the extra frames.


def test_a_video_with_no_dog_has_empty_rows(tmp_path):
    assert track_video(encode(tmp_path / "a.mp4", [scene()] * 10), tmp_path / "a.csv", ToyPredictor()) is None
    assert np.isnan(read_tracks(tmp_path / "a.csv").keypoints).sum() == 10 * 48 * 2
    assert json.loads((tmp_path / "a.info.json").read_text())["dogs"] == 0


def test_bad_videos_are_named_and_the_rest_is_done(clips, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("mmrgbtdog.predict.predictor.DogNetwork", lambda *_: ToyNetwork(True))
    monkeypatch.setattr("mmrgbtdog.predict.predictor.Predictor.detector", ToyPredictor().detector)
    (clips / "b" / "bad.avi").write_text("no video")
    noise = np.random.default_rng(0).integers(0, 150, (60, 48, 64, 3), np.uint8)
    cut = encode(clips / "b" / "cut.mkv", list(noise))
    cut.write_bytes(cut.read_bytes()[: cut.stat().st_size // 3])
    assert main(["predict", str(clips / "b"), "--out", str(tmp_path / "out"), "--no-overlays"]) == 1
    bad, short = capsys.readouterr().err.splitlines()
    assert "bad.avi: not a video" in bad
    assert "cut.mkv: cut short" in short
    assert {path.name for path in (tmp_path / "out").glob("*.info.json")} == {
        "cut.info.json",
        "rex.info.json",
    }
    assert main(["predict", str(clips / "a"), "--out", str(tmp_path / "other"), "--max-dogs", "0"]) == 1


def test_inputs_with_no_common_folder_are_refused(tmp_path):
    """As on two of Windows's drives."""
    with pytest.raises(InputError, match="one drive"):
        predict_files([], tmp_path, ToyPredictor())


def test_results_never_collide():
    videos = ["a.mp4", "a.MOV", "a.mp4.avi", "b.mp4", "b.times.mp4", "C.mp4", "c.mp4", "d/a.v2.mp4"]
    assert list(by_csv_name(dict.fromkeys(videos))) == [
        *("a.mp4.1.csv", "a.MOV.csv", "a.mp4.avi.3.csv", "b.mp4.csv", "b.times.mp4.csv"),
        *("C.mp4.6.csv", "c.mp4.7.csv", "d/a.v2.csv"),
    ]
