"""Silhouettes from SAM 2, prompted with a dog's box and any keypoints that it has."""

from typing import Any

import cv2
import numpy as np
import torch

from mmrgbtdog.nets.device import mixed_precision
from mmrgbtdog.nets.pretrained import fetch, load_pretrained, normalise

SEGMENTER = "facebook/sam2.1-hiera-tiny"
# A seventh of SAM's native pixels is enough because it sees a crop round the dog.
_SIDE = 384
_MARGIN = 0.12
_SPECK = 0.004  # of the dog's area


class Segmenter:
    def __init__(self, device: torch.device) -> None:
        from transformers import Sam2Config, Sam2Model

        config: Any = fetch(Sam2Config, SEGMENTER)
        config.prompt_encoder_config.image_size = _SIDE
        config.vision_config.backbone_feature_sizes = [[_SIDE // stride] * 2 for stride in (4, 8, 16)]
        self._sam = load_pretrained(Sam2Model, SEGMENTER, config=config).to(device)
        self._device = device

    @torch.inference_mode()
    def __call__(self, rgb: np.ndarray, box_xyxy: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, float]:
        """The (H, W) boolean silhouette, and SAM's own estimate of its IoU. `points` is (N, 2)."""
        corners = box_xyxy.reshape(2, 2)
        margin = round(_MARGIN * np.ptp(corners, axis=0).max())
        # A box that fills the picture tells SAM nothing, so a tight photo is given a margin too.
        rgb = cv2.copyMakeBorder(rgb, margin, margin, margin, margin, cv2.BORDER_REPLICATE)
        (x0, y0), (x1, y1) = np.clip(corners + np.array([[0], [2 * margin]]), 0, rgb.shape[1::-1]).astype(int)
        crop = cv2.resize(rgb[y0:y1, x0:x1], (_SIDE, _SIDE), interpolation=cv2.INTER_CUBIC)

        def in_crop(xy: np.ndarray) -> torch.Tensor:
            scaled = (xy + margin - (x0, y0)) * _SIDE / (x1 - x0, y1 - y0)
            return torch.tensor(scaled, dtype=torch.float32, device=self._device)

        with mixed_precision(self._device):
            output = self._sam(
                pixel_values=normalise(torch.from_numpy(crop[None]).to(self._device)),
                input_boxes=in_crop(corners).reshape(1, 1, 4),
                input_points=in_crop(points)[None, None] if len(points) else None,
                multimask_output=False,
            )
        silhouette = np.zeros(rgb.shape[:2], bool)
        silhouette[y0:y1, x0:x1] = (
            cv2.resize(output.pred_masks[0, 0, 0].float().cpu().numpy(), (x1 - x0, y1 - y0)) > 0
        )
        height, width = silhouette.shape
        in_photo = silhouette[margin : height - margin, margin : width - margin]
        return ~_without_specks(~_without_specks(in_photo)), output.iou_scores.item()


def _without_specks(mask: np.ndarray) -> np.ndarray:
    _, regions, statistics, _ = cv2.connectedComponentsWithStats(mask.astype(np.uint8), connectivity=4)
    least_px = _SPECK * min(np.count_nonzero(mask), np.count_nonzero(~mask))
    return mask & (statistics[:, cv2.CC_STAT_AREA] > least_px)[regions]
