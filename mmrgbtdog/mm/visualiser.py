"""MMPose's visualiser, with silhouettes and parts under the skeleton."""

from typing import Any

import numpy as np
from mmengine.structures import InstanceData
from mmpose.registry import VISUALIZERS
from mmpose.visualization import PoseLocalVisualizer

from mmrgbtdog.render.drawing import tint_parts


@VISUALIZERS.register_module()
class DogVisualizer(PoseLocalVisualizer):
    def _draw_instances_kpts(
        self, image: np.ndarray, instances: InstanceData, *args: Any, **options: Any
    ) -> Any:
        for labels in instances.get("part_maps", instances.get("masks", ())):
            image = tint_parts(image, labels)
        return super()._draw_instances_kpts(image, instances, *args, **options)
