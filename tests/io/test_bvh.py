import gzip

import numpy as np
import pytest
from bvh_samples import standing_bvh
from hypothesis import given
from hypothesis import strategies as st

from mmrgbtdog.errors import InputError
from mmrgbtdog.io import bvh
from mmrgbtdog.io.bvh import read_bvh

ARM = """HIERARCHY
ROOT upper arm
{
  OFFSET 9 9 9
  CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
  JOINT hand
  {
    OFFSET 2 0 0
    CHANNELS 2 Yrotation Zrotation
    End Site
    {
      OFFSET 1 0 0
    }
  }
}
MOTION
Frames: 2
Frame Time: 0.5
0 0 0 0 0 0 0 0
1 2 3 90 90 0 90 0
"""


def read(tmp_path, content, name="clip.bvh"):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_bvh(tmp_path / name)


def test_channels_apply_in_their_written_order_and_positions_replace_the_offset(tmp_path):
    capture = read(tmp_path, ARM)
    assert capture.names == ("upper arm", "hand", "hand/end")
    assert (capture.parents, capture.frame_time_s) == ((-1, 0, 1), 0.5)
    expected = [[(0, 0, 0), (2, 0, 0), (3, 0, 0)], [(1, 2, 3), (1, 4, 3), (0, 4, 3)]]
    np.testing.assert_allclose(capture.world()[0], expected, atol=1e-9)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("CLIP.BVH.GZ", gzip.compress(ARM.encode())),
        ("clip.bvh", "\ufeff" + ARM.replace("\n", "\r\n\r\n")),
        ("clip.bvh", ARM.replace("\n", "\r")),
        ("clip.bvh", "exported by hand\n" + ARM.lower().replace("  ", "\t")),
        ("clip.bvh", ARM.replace("hand\n  {", "hand {").rstrip()),
    ],
)
def test_the_way_a_file_was_saved_changes_nothing(tmp_path, name, content):
    np.testing.assert_array_equal(read(tmp_path, content, name).world()[0], read(tmp_path, ARM).world()[0])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no HIERARCHY"),
        (ARM.encode("utf-16"), "UTF-8"),
        (ARM.partition("MOTION")[0], "no MOTION"),
        (ARM.replace("Frames: 2", "Frames: 3"), "announces 3 frames and holds 2"),
        (ARM[:-6], "frame 2 has 6 values for 8 channels"),
        (ARM.replace("1 2 3", "1 nan 3"), "NaN"),
        (ARM.replace("1 2 3", "1,5 2 3"), "1,5"),
        (ARM.replace("0.5", "0"), "Frame Time is 0"),
        (ARM.replace("2 Yrotation", "2 Wrotation"), "hand has unknown"),
        (ARM.replace("}\nMOTION", "MOTION"), "braces"),
        (ARM.replace("OFFSET 2 0 0", ""), "hand has no OFFSET"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, content, cause):
    with pytest.raises(InputError, match=f"clip.bvh.*{cause}"):
        read(tmp_path, content)


def test_a_cut_archive_and_an_oversized_one_are_refused(tmp_path, monkeypatch):
    packed = gzip.compress(standing_bvh().encode())
    with pytest.raises(InputError, match="not a whole gzip file"):
        read(tmp_path, packed[:-40], "clip.bvh.gz")
    monkeypatch.setattr(bvh, "MAX_BVH_BYTES", 1000)
    with pytest.raises(InputError, match="Cut it into clips"):
        read(tmp_path, packed, "clip.bvh.gz")


@given(start=st.integers(0, len(ARM)), length=st.integers(1, 30), filler=st.text("{} \n1x", max_size=3))
def test_damage_gives_a_capture_or_a_clear_error(tmp_path_factory, start, length, filler):
    try:
        capture = read(tmp_path_factory.mktemp("bvh"), ARM[:start] + filler + ARM[start + length :])
    except InputError as error:
        assert "\n" not in str(error)
    else:
        assert np.isfinite(capture.world()[0]).all()
