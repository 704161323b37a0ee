"""Boxes of dogs, people and other animals from DETR, a pretrained COCO detector."""

import numpy as np
import torch
from PIL import Image

from mmrgbtdog.io.labels.boxes import DOUBTFUL, species_of
from mmrgbtdog.nets.device import mixed_precision
from mmrgbtdog.nets.pretrained import load_pretrained, normalise
from mmrgbtdog.schema import SPECIES

DETECTOR = "facebook/detr-resnet-50"
_PIXELS = 384 * 480
_CONFIDENT, _POSSIBLE = 0.85, 0.35


class BoxLabeller:
    def __init__(self, device: torch.device) -> None:
        from transformers import DetrForObjectDetection

        self._device, self._detector = device, load_pretrained(DetrForObjectDetection, DETECTOR)
        self._detector.to(device, memory_format=torch.channels_last)
        # From COCO's classes, and the last one for no object, to our species.
        self._pooling = np.zeros((self._detector.config.num_labels + 1, len(SPECIES)))
        for label, name in self._detector.config.id2label.items():
            if (species := species_of(name)) is not None:
                self._pooling[label, species] = 1

    @torch.inference_mode()
    def __call__(self, rgb: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Boxes (N, 4) as x0, y0, x1, y1, most confident first, and each one's species or `DOUBTFUL`."""
        height, width = rgb.shape[:2]
        zoom = (_PIXELS / (height * width)) ** 0.5
        size = [int(np.clip(side * zoom, 32, 2048)) for side in (width, height)]
        scaled = np.array(Image.fromarray(rgb).resize((size[0], size[1]), Image.Resampling.BILINEAR))
        with mixed_precision(self._device):
            output = self._detector(normalise(torch.from_numpy(scaled[None]).to(self._device)))
        chances = output.logits[0].float().softmax(-1).cpu().numpy() @ self._pooling
        centres, extents = np.split(output.pred_boxes[0].float().cpu().numpy(), 2, axis=1)
        boxes = np.c_[centres - extents / 2, centres + extents / 2].clip(0, 1) * (
            width,
            height,
            width,
            height,
        )
        kept = [index for index in np.argsort(-chances.max(1)) if chances[index].sum() >= _POSSIBLE]
        return boxes[kept], np.where(chances.max(1) >= _CONFIDENT, chances.argmax(1), DOUBTFUL)[kept]
