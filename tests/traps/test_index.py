"""The faults that users of other tools report most, each with the tests that hold it off here."""

import re

import pytest
from toy_dogs import REPO

# Each test is named by its folder and enough of its name.
TRAPS = {
    "chumpy or mmcv fails to build": ["install/releases_that_need_no_compiler", "install/missing_operators"],
    "numpy 2 breaks xtcocotools": ["install/gets_numpy_2", "install/scores_as_xtcocotools"],
    "weights_only breaks checkpoints": ["mm/resume_continues", "predict/tensors_and_plain_values"],
    "a module is not in the registry": ["traps/is_registered", "traps/every_module_that_registers"],
    "a wrong flip table": ["traps/swaps_each_point_with_its_twin", "mm/keypoints_and_parts_move_together"],
    "StanfordExtra's flag 1 and unlabelled slots": ["traps/flag_1_is_visible"],
    "StanfordExtra's flag 0, NaN, boxes, bare RLE and several dogs": ["io/stanford_extras_traps"],
    "an empty frame gets a dog": ["predict/no_dog_gives_no_dog", "video/no_dog_has_empty_rows"],
    "ONNX disagrees with torch": ["predict/onnx_agree_with_torch"],
    "a batch gives NaN": ["predict/what_its_crops_give_alone", "fit/does_not_depend_on_its_batch"],
    "jitter": ["video/halves_jitter"],
    "legs swap": ["video/left_and_right_are_held"],
    "identities reorder": ["video/cross_keep_their_names", "video/known_by_their_coats"],
    "a rotation tag is ignored": ["video/rotation_tag_turns"],
    "the header's frame count is wrong": ["video/frame_count_in_the_header"],
    "a variable frame rate": ["video/variable_frame_rate"],
    "inexact seeking": ["video/resumes_to_the_same_bytes"],
    "long clips exhaust memory": ["video/memory_does_not_grow"],
    "EXIF rotation": ["io/exif_rotation"],
    "grey, alpha, CMYK, 16-bit, HEIC, upper-case suffixes, non-ASCII paths": ["io/every_kind_of_photo"],
    "equal names in two folders": ["traps/one_name_in_two_folders", "video/equal_names_stay_apart"],
    "8-bit or colourised depth": ["io/pictures_of_depth_are_refused", "io/ordinary_video_is_refused"],
    "depth units differ": ["traps/any_depth_unit", "io/its_own_depth_unit", "io/bad_camera_files"],
    "depth 0 means missing": ["traps/0_stays_missing", "depth/no_readings_have_no_dog"],
    "black fur returns no depth": ["traps/black_coat_that_returns_no_depth"],
    "Kinect depth is a big-endian second track": ["io/big_endian", "io/real_recordings"],
    "bouts have no standard thresholds": ["welfare/only_if_the_settings_say_so", "traps/no_verdict"],
}


@pytest.mark.parametrize("trap", TRAPS)
def test_the_trap_still_has_its_tests(trap):
    for folder, name in (test.split("/") for test in TRAPS[trap]):
        sources = "".join(path.read_text("utf-8") for path in (REPO / "tests" / folder).glob("test_*.py"))
        assert re.search(rf"^def test_\w*{name}", sources, re.M), f"{folder}/{name}"
