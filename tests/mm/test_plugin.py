import json
import re

import numpy as np
import pytest
from mmengine import Config
from mmengine import registry as shared
from mmengine.registry import Registry, init_default_scope
from mmpose import registry
from mmpose.datasets.datasets.utils import parse_pose_metainfo
from mmpose.datasets.transforms import RandomFlip
from toy_dogs import REPO

import mmrgbtdog.mm
from mmrgbtdog import schema
from mmrgbtdog.mm.datasets import StanfordExtraDataset
from mmrgbtdog.mm.metainfo import dataset_info

CONFIGS = sorted(path for path in (REPO / "configs").glob("*/*.py") if path.parent.name != "_base_")


def types_in(entry):
    if isinstance(entry, dict):
        if isinstance(entry.get("type"), str):
            yield entry["type"]
        if entry.get("type") == "Albumentation":  # It names that library's own transforms.
            return
        entry = [value for key, value in entry.items() if key not in ("init_cfg", "metainfo")]
    if isinstance(entry, list | tuple):
        for part in entry:
            yield from types_in(part)


@pytest.mark.parametrize("path", CONFIGS, ids=lambda path: path.stem)
def test_every_type_in_a_config_is_registered(path):
    config = Config.fromfile(path).to_dict()
    assert "mmrgbtdog.mm" in config["custom_imports"]["imports"]

    registries = [one for one in (vars(shared) | vars(registry)).values() if isinstance(one, Registry)]
    for one in registries:
        one.import_from_location()
    known = {name for one in registries for name in {*one.module_dict, *one.root.module_dict}}
    names = {name.removeprefix("mmpose.") for name in types_in(config) if not name.startswith("mmdet.")}
    assert len(names) > 3 and names - known == set()


def test_importing_the_plugin_imports_every_module_that_registers():
    folder = REPO / "mmrgbtdog" / "mm"
    registers = re.compile(r"\.register_(?!hook)")  # A hook joins one run, not a registry.
    registering = {path.stem for path in folder.glob("*.py") if registers.search(path.read_text("utf-8"))}
    listed = set(re.findall(r"\w+", (folder / "__init__.py").read_text("utf-8")))
    assert len(registering) > 5 and registering <= listed & vars(mmrgbtdog.mm).keys()


def side(name):
    words = set(name.lower().split("_"))
    return bool(words & {"left", "l"}) - bool(words & {"right", "r"})


@pytest.mark.parametrize("name", schema.KEYPOINT_SETS)
def test_mmposes_own_flip_swaps_each_point_with_its_twin(name):
    names = schema.KEYPOINT_SETS[name].names
    sides = np.array([side(one) for one in names])
    heights = np.unique(
        [re.sub("left|right|^l_|^r_", "", one.lower()) for one in names], return_inverse=True
    )[1]
    # A symmetric dog that faces the camera looks the same in a mirror.
    keypoints = np.c_[50 + 20 * sides, heights][None].astype(float)
    flipped = RandomFlip(prob=1.0)(
        {
            "img": np.zeros((60, 101, 3), np.uint8),
            "img_shape": (60, 101),
            "keypoints": keypoints.copy(),
            "keypoints_visible": np.ones((1, len(names))),
            "flip_indices": parse_pose_metainfo(dataset_info(name))["flip_indices"],
        }
    )
    assert flipped["flip"] and np.count_nonzero(sides) >= 14
    np.testing.assert_array_equal(flipped["keypoints"], keypoints)


def test_stanford_extras_flag_1_is_visible_and_its_last_slots_carry_no_weight(toy_set, tmp_path):
    init_default_scope("mmpose")
    entry = toy_set[1][0] | {"joints": [[30, 40, 1]] * 20 + [[0, 0, 0]] * 4}
    (tmp_path / "labels.json").write_text(json.dumps([entry]))
    dog = StanfordExtraDataset(
        ann_file=str(tmp_path / "labels.json"),
        data_prefix={"img": str(toy_set[0] / "Images")},
        keypoints="stanfordextra",
    ).get_data_info(0)
    assert dog["keypoints_visible"][0].tolist() == [1] * 20 + [0] * 4
    assert dog["raw_ann_info"]["keypoints"][2::3] == [2] * 20 + [0] * 4
