import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
from toy_dogs import REPO

from mmrgbtdog.stand_ins.xtcocotools.coco import COCO
from mmrgbtdog.stand_ins.xtcocotools.cocoeval import COCOeval


def start_with_the_hook(folder, code):
    """Run `code` with no package but ours and those in `folder`."""
    shutil.copy(REPO / "mmrgbtdog.pth", folder)
    start = f"import site, sys; sys.path.append({str(REPO)!r}); site.addsitedir({str(folder)!r}); "
    return subprocess.run([sys.executable, "-S", "-c", start + code], capture_output=True, text=True)


def write_modules(folder, **sources):
    for name, source in sources.items():
        path = folder.joinpath(*name.split("__"), "__init__.py")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(source)


def test_the_hook_stands_in_for_missing_operators_and_yields_to_real_ones(tmp_path):
    write_modules(tmp_path, mmcv="", mmcv__ops="from mmcv._ext import nms", mmpose="from mmcv.ops import nms")
    code = "import mmpose; print(mmpose.nms())"
    assert "pip uninstall mmcv-lite" in start_with_the_hook(tmp_path, code).stderr
    assert "No module named 'mmcv._ext'" in start_with_the_hook(tmp_path, "import mmcv.ops").stderr
    (tmp_path / "mmcv" / "_ext.py").write_text("def nms(): return 'compiled'")
    assert start_with_the_hook(tmp_path, code).stdout.strip() == "compiled"


def test_the_hook_stands_in_for_a_missing_xtcocotools_and_yields_to_the_real_one(tmp_path):
    borrowed = "decode = frPyObjects = merge = 'borrowed'"
    write_modules(tmp_path, pycocotools__mask=borrowed, mmpose="from xtcocotools.mask import decode")
    code = "import mmpose; print(mmpose.decode)"
    assert start_with_the_hook(tmp_path, code).stdout.strip() == "borrowed"
    assert "No module named 'xtcocotools'" in start_with_the_hook(tmp_path, "import xtcocotools").stderr
    write_modules(tmp_path, xtcocotools="", xtcocotools__mask="decode = 'real'")
    assert start_with_the_hook(tmp_path, code).stdout.strip() == "real"


def test_without_mmpose_the_plugin_says_how_to_add_it(tmp_path):
    assert "run: pip install ." in start_with_the_hook(tmp_path, "import mmrgbtdog.mm").stderr
    write_modules(tmp_path, mmengine="")
    assert "pip install --no-deps mmpose" in start_with_the_hook(tmp_path, "import mmrgbtdog.mm").stderr


def write_scene(folder, seed):
    """Dogs of all sizes, some unlabelled or crowded, and answers that are near, far or empty."""
    rng, dogs, answers = np.random.default_rng(seed), [], []
    for number in range(1, 41):
        side = rng.uniform(20, 200)
        points = np.c_[rng.uniform(0, side, (6, 2)), rng.integers(0, 3, 6) * (number % 9 > 0)]
        place = {"image_id": number % 15, "category_id": 1}
        dog = {
            "id": number,
            "bbox": [0, 0, side, side],
            "area": side**2,
            "keypoints": points.ravel().tolist(),
        }
        dogs.append(place | dog | ({"iscrowd": 1} if number % 13 == 0 else {}))
        found = np.c_[points[:, :2] + rng.normal(0, 0.06 * side, (6, 2)), np.full(6, number % 7 > 0)]
        answers.append(place | {"keypoints": found.ravel().tolist(), "score": rng.random()})
    truth = {"images": [{"id": n} for n in range(15)], "annotations": dogs, "categories": [{"id": 1}]}
    (folder / "truth.json").write_text(json.dumps(truth))
    (folder / "found.json").write_text(json.dumps(answers))


def scores(folder, labels_class, scorer_class):
    truth = labels_class(str(folder / "truth.json"))
    found = truth.loadRes(str(folder / "found.json"))
    scorer = scorer_class(truth, found, "keypoints", np.linspace(0.03, 0.1, 6), True)
    scorer.evaluate()
    scorer.accumulate()
    scorer.summarize()
    return scorer.stats


@pytest.mark.parametrize("seed", range(3))
def test_the_stand_in_scores_as_xtcocotools_does(tmp_path, seed):
    pytest.importorskip("xtcocotools._mask", reason="the real xtcocotools is not installed")
    from xtcocotools import coco, cocoeval

    write_scene(tmp_path, seed)
    expected = scores(tmp_path, coco.COCO, cocoeval.COCOeval)
    assert 0.05 < expected[0] < 0.95
    np.testing.assert_allclose(scores(tmp_path, COCO, COCOeval), expected, atol=1e-12)


def test_what_only_the_fork_can_score_is_refused():
    with pytest.raises(RuntimeError, match="needs the real xtcocotools"):
        COCOeval(COCO(), COCO(), "keypoints_crowd", np.ones(6), True)
