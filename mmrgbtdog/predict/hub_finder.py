"""Finding the dogs in a photo with DETR, a pretrained COCO detector."""

import numpy as np
import torch
from PIL import Image

from mmrgbtdog.nets.pretrained import load_pretrained, normalise
from mmrgbtdog.predict.boxes import non_max_suppression

DETECTOR = "facebook/detr-resnet-50"
QUICK_PIXELS = 320 * 400  # half the time, where tiny dogs do not matter


class HubFinder:
    """`pixels` is the area that photos are scaled to; more finds smaller dogs, more slowly."""

    def __init__(self, device: torch.device, threshold: float = 0.5, pixels: int = 384 * 512) -> None:
        from transformers import DetrForObjectDetection

        self._device, self._threshold, self._pixels = device, threshold, pixels
        self._detector = load_pretrained(DetrForObjectDetection, DETECTOR)
        self._detector.to(device, memory_format=torch.channels_last)

    @torch.inference_mode()
    def __call__(self, rgb: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Boxes (N, 4) as x0, y0, x1, y1 and their scores (N,), surest first."""
        from torchvision.ops import box_convert

        height, width = rgb.shape[:2]
        zoom = (self._pixels / (height * width)) ** 0.5
        size = [int(np.clip(side * zoom, 32, 2048)) for side in (width, height)]
        scaled = np.array(Image.fromarray(rgb).resize((size[0], size[1]), Image.Resampling.BILINEAR))
        output = self._detector(normalise(torch.from_numpy(scaled[None]).to(self._device)))
        scores = output.logits[0].softmax(-1)[:, self._detector.config.label2id["dog"]].cpu()
        boxes = box_convert(output.pred_boxes[0].cpu(), "cxcywh", "xyxy").clamp(0, 1)
        boxes *= torch.tensor([width, height, width, height])
        kept = non_max_suppression(boxes.numpy(), scores.numpy(), self._threshold)
        return boxes.numpy()[kept], scores.numpy()[kept]
