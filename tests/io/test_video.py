import struct
from fractions import Fraction

import av
import numpy as np
import pytest
from toy_videos import encode

from mmrgbtdog.errors import InputError
from mmrgbtdog.io import video as video_module
from mmrgbtdog.io.video import Video, read_header
from mmrgbtdog.io.video_writer import join_videos, write_video


def ramp(count=12):
    """Pictures whose brightness tells their place."""
    return [np.full((48, 64, 3), 20 + 15 * index, np.uint8) for index in range(count)]


def places(frames):
    return [round((frame.rgb.mean() - 20) / 15) for frame in frames]


def noise(count=60):
    return list(np.random.default_rng(0).integers(0, 255, (count, 48, 64, 3), np.uint8))


@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
def test_a_variable_frame_rate_keeps_its_times(tmp_path, suffix):
    times_s = 3 + np.cumsum([0, 0.033, 0.033, 0.1, 0.01, 0.5, 0.033, 0.016, 0.2, 0.033, 0.033, 0.04])
    video = Video(encode(tmp_path / f"a.{suffix}", ramp(), times_s))
    frames = list(video.frames())
    np.testing.assert_allclose([frame.time_s for frame in frames], times_s - 3, atol=1e-6)
    assert places(frames) == list(range(12))
    assert video.damage is None
    assert [(f.index, f.time_s) for f in video.frames(7)] == [(f.index, f.time_s) for f in frames[7:]]


@pytest.mark.parametrize(
    ("name", "codec", "pix_fmt"),
    [
        ("reordered.avi", "libx264", "yuv420p"),
        ("old.avi", "mpeg4", "yuv420p"),
        ("full range.avi", "mjpeg", "yuvj420p"),
        ("late start.mts", "libx264", "yuv420p"),
        ("no times.h264", "libx264", "yuv420p"),
        ("tape.mpg", "mpeg2video", "yuv420p"),
        ("ten bits.mov", "libx264", "yuv420p10le"),
        ("infrared é:1.mkv", "ffv1", "gray"),
        ("infrared 16.mkv", "ffv1", "gray16le"),
    ],
)
def test_every_kind_of_file_gives_the_same_frames(tmp_path, name, codec, pix_fmt):
    video = Video(encode(tmp_path / name, ramp(), codec=codec, pix_fmt=pix_fmt))
    frames = list(video.frames())
    assert places(frames) == list(range(12))
    np.testing.assert_allclose([frame.time_s for frame in frames], np.arange(12) / 30, atol=2e-3)
    assert (frames[0].rgb.shape, frames[0].rgb.dtype, video.damage) == ((48, 64, 3), np.uint8, None)


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("turns", range(4))
def test_a_rotation_tag_turns_the_picture(tmp_path, turns, mirrored):
    stored = np.zeros((48, 64, 3), np.uint8)
    stored[:16, :16] = 255
    path = encode(
        tmp_path / "a.mp4", [stored], prepare=lambda s: s.set_display_rotation(90 * turns, mirrored)
    )
    video, shown = Video(path), np.rot90(stored, turns)[:, :: -1 if mirrored else 1]
    assert (video.height, video.width) == shown.shape[:2]
    assert np.abs(next(video.frames()).rgb - shown.astype(int)).mean() < 3


@pytest.mark.parametrize(("stretch", "size"), [(Fraction(3, 2), (96, 48)), (Fraction(1, 2), (64, 96))])
def test_pixels_are_made_square(tmp_path, stretch, size):
    def tag(stream):
        stream.codec_context.sample_aspect_ratio = stretch

    video = Video(encode(tmp_path / "a.mp4", ramp(2), prepare=tag))
    assert (video.width, video.height) == next(video.frames()).rgb.shape[1::-1] == size


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "avi", "ts", "h264"])
def test_a_header_is_the_same_without_decoding(tmp_path, suffix):
    path = encode(tmp_path / f"a.{suffix}", ramp() * 5)
    quick, full = read_header(path, decode=False), read_header(path)
    assert quick.size == full.size == (64, 48)
    assert quick.duration_s == full.duration_s == (None if suffix == "h264" else pytest.approx(2, abs=0.1))


def test_joined_recordings_keep_one_size_and_a_rising_clock(tmp_path):
    small = [picture[:32, :32] for picture in ramp()[6:]]
    halves = [encode(tmp_path / "a.ts", ramp(6)), encode(tmp_path / "b.ts", small)]
    (tmp_path / "both.ts").write_bytes(b"".join(half.read_bytes() for half in halves))
    frames = list(Video(tmp_path / "both.ts").frames())
    np.testing.assert_allclose([frame.time_s for frame in frames], np.arange(12) / 30, atol=1e-3)
    assert {frame.rgb.shape for frame in frames} == {(48, 64, 3)}


@pytest.mark.parametrize("claimed", [3, 500])
def test_the_frame_count_in_the_header_is_not_trusted(tmp_path, claimed):
    path = encode(tmp_path / "a.avi", ramp(), codec="mpeg4")
    data = bytearray(path.read_bytes())
    struct.pack_into("<I", data, data.index(b"avih") + 24, claimed)
    struct.pack_into("<I", data, data.index(b"strh") + 40, claimed)
    path.write_bytes(data)
    video = Video(path)
    assert (video.expected_frames, len(list(video.frames())), video.damage) == (claimed, 12, None)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi"])
def test_a_truncated_file_is_read_as_far_as_it_goes_and_named(tmp_path, name):
    path = encode(tmp_path / name, noise(), **({"movflags": "faststart"} if name == "a.mp4" else {}))
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    video = Video(path)
    count = len(list(video.frames()))
    assert 20 < count < 35
    assert name in video.damage
    assert f"the {count} frames" in video.damage


def test_a_sound_file_of_one_frame_a_second_is_not_cut_short(tmp_path):
    with av.open(str(tmp_path / "a.wmv"), "w") as container:
        stream = container.add_stream("wmv2", rate=1, width=64, height=48)
        for rgb in ramp(4):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(rgb, "rgb24")))
    video = Video(tmp_path / "a.wmv")
    assert ([frame.time_s for frame in video.frames()], video.damage) == ([0, 1, 2, 3], None)


def test_decoding_goes_on_after_damage(tmp_path):
    path = encode(tmp_path / "a.mp4", noise())
    data = bytearray(path.read_bytes())
    data[len(data) // 2 : len(data) // 2 + 9000] = bytes(9000)
    path.write_bytes(data)
    video = Video(path)
    assert list(video.frames())[-1].time_s == pytest.approx(59 / 30)
    assert "damaged" in video.damage


def test_what_is_no_video_is_refused(tmp_path, monkeypatch):
    whole = encode(tmp_path / "whole.mp4", noise(5))
    (tmp_path / "no index.mp4").write_bytes(whole.read_bytes()[:5000])
    (tmp_path / "empty.mov").touch()
    (tmp_path / "text.avi").write_text("not a video")
    with av.open(str(tmp_path / "sound.mkv"), "w") as container:
        stream = container.add_stream("pcm_s16le", rate=8000, layout="mono")
        sound = av.AudioFrame.from_ndarray(np.zeros((1, 800), np.int16), "s16", "mono")
        sound.sample_rate = 8000
        container.mux(stream.encode(sound))
    monkeypatch.setattr(video_module, "MAX_FRAME_PIXELS", 1000)
    for name in ("no index.mp4", "empty.mov", "text.avi", "sound.mkv", "absent.mp4", "whole.mp4"):
        with pytest.raises(InputError, match=name):
            Video(tmp_path / name)


def test_colours_that_cannot_be_converted_are_refused(tmp_path):
    def ycgco(stream):
        stream.options = {"x264-params": "colormatrix=YCgCo"}

    with pytest.raises(InputError, match="colours"):
        Video(encode(tmp_path / "a.mp4", ramp(2), prepare=ycgco))


def test_written_and_joined_videos_keep_times_and_colours(tmp_path):
    times_s = 5 + np.cumsum([0, 0.04, 0.04, 0.3, 0.01, 0.1, 0.04, 1e6])
    pictures = [np.full((45, 63, 3), (200, 30 * index, 40), np.uint8) for index in range(8)]
    clips = [(tmp_path / "a.mp4", times_s[:5]), (tmp_path / "b.mp4", times_s[5:])]
    write_video(clips[0][0], zip(times_s[:5], pictures[:5], strict=True))
    write_video(clips[1][0], zip(times_s[5:], pictures[5:], strict=True))
    join_videos(tmp_path / "joined.mp4", clips)
    expected_s = np.minimum(times_s, times_s[-2] + 60) - 5
    for name, count in (("a.mp4", 5), ("joined.mp4", 8)):
        frames = list(Video(tmp_path / name).frames())
        np.testing.assert_allclose([frame.time_s for frame in frames], expected_s[:count], atol=1e-4)
        np.testing.assert_allclose([f.rgb[9, 9] for f in frames], [p[9, 9] for p in pictures[:count]], atol=6)
    with av.open(str(tmp_path / "joined.mp4")) as container:
        assert (container.streams[0].name, container.streams[0].pix_fmt) == ("h264", "yuv420p")


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts", "avi"])
def test_an_excerpt_holds_the_frames_of_its_span(tmp_path, suffix):
    def short_groups(stream):
        stream.gop_size = 20

    video = Video(encode(tmp_path / f"a.{suffix}", ramp() * 15, prepare=short_groups))
    excerpt = [(frame.time_s, frame.rgb) for frame in video.at(np.arange(135.5, 142) / 30)]
    np.testing.assert_allclose([time_s for time_s, _ in excerpt], np.arange(135, 142) / 30, atol=1e-3)
    assert [round((rgb.mean() - 20) / 15) for _, rgb in excerpt] == list(range(3, 10))
