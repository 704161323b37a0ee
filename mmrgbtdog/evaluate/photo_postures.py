"""The posture network on the keypoints that `fast` predicts for real dogs."""

from pathlib import Path

import numpy as np

from mmrgbtdog.evaluate.markdown import markdown_table
from mmrgbtdog.io.images import read_photo
from mmrgbtdog.io.tables import read_table
from mmrgbtdog.metrics.bootstrap import with_interval
from mmrgbtdog.predict.predictor import Predictor
from mmrgbtdog.schema import JOINTS, POSTURES
from mmrgbtdog.welfare.keypoint_net import confident_keypoints, predict_from_joints


def score_photos(folder: Path) -> None:
    predictor, pairs = Predictor(), []
    for row in read_table(Path(__file__).with_suffix(".csv"), ("file", "posture")):
        for dog in predictor(read_photo(folder / row.cells["file"]))[:1]:
            shapes = predict_from_joints(
                confident_keypoints(dog.keypoints, dog.keypoint_scores)[None, : len(JOINTS)]
            )["shapes"][0]
            pairs.append(
                (row.cells["posture"], POSTURES[shapes.argmax()] if np.isfinite(shapes).all() else "")
            )
    print(
        f"Right in {with_interval([100 * (true == said) for true, said in pairs])}% of {len(pairs)} photos."
    )
    counts = [[true, *(str(pairs.count((true, said))) for said in POSTURES)] for true in POSTURES[:3]]
    print(markdown_table(("true by measured", *POSTURES), counts))
