"""The schema in the form that MMPose's datasets describe themselves in."""

from collections.abc import Sequence
from typing import Any

from mmrgbtdog import schema
from mmrgbtdog.io.labels.naming import keypoint_set_of

# Nobody has published labellers' spread for dogs. These follow COCO's for the like human joints.
OKS_SIGMAS = {"face": 0.035, "ears": 0.05, "body": 0.1, "legs": 0.08, "tail": 0.09}
OWN_DATASET = "dog_own"


def dataset_info(keypoints: str | Sequence[str]) -> dict[str, Any]:
    """Metainfo for one of the schema's keypoint sets, or for a list of a user's own keypoints."""
    chosen = keypoint_set_of(keypoints)
    group = {name: title for title, names in schema.KEYPOINT_GROUPS.items() for name in names}
    hind = {*schema.JOINTS[25:], "root"}
    return {
        "dataset_name": OWN_DATASET if chosen.own else f"dog_{keypoints}",
        "keypoint_info": {
            index: {
                "name": chosen.names[index],
                "id": index,
                "color": list(schema.keypoint_colour(ours)),
                "type": "lower" if ours in hind else "upper",
                "swap": chosen.names[chosen.mirror[index]],
            }
            for index, ours in enumerate(chosen.ours)
        },
        "skeleton_info": {
            index: {
                "link": (chosen.names[start], chosen.names[end]),
                "id": index,
                "color": list(schema.keypoint_colour(chosen.ours[end])),
            }
            for index, (start, end) in enumerate(schema.bones(chosen.ours))
        },
        "joint_weights": [1.0] * len(chosen.ours),
        "sigmas": [OKS_SIGMAS[group.get(ours, "body")] for ours in chosen.ours],
    }
