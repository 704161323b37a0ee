"""Small video files, saved in the ways that cameras save them, and toy dogs to track in them."""

from fractions import Fraction
from types import SimpleNamespace

import av
import cv2
import numpy as np

from mmrgbtdog import schema
from mmrgbtdog.nets.crop import Crop
from mmrgbtdog.predict.detector import Detections
from mmrgbtdog.predict.dog import Dog
from mmrgbtdog.predict.predictor import Predictor

RED, GREEN, BLUE = (220, 20, 20), (20, 220, 20), (20, 20, 220)
LEFT_PAW, RIGHT_PAW = (schema.KEYPOINT_INDEX[name] for name in ("left_hand", "right_hand"))
_GROUND = cv2.resize(np.random.default_rng(0).integers(40, 130, (4, 8), np.uint8), (240, 120))
_BODY = np.random.default_rng(0).uniform(-1, 1, (48, 2)) * (12, 6)
_BODY[[LEFT_PAW, RIGHT_PAW]] = (-10, 5), (10, 5)


def encode(
    path, pictures, times_s=None, codec="libx264", pix_fmt="yuv420p", prepare=None, **container_options
):
    """Encode RGB pictures, at 30 frames a second unless `times_s` is given. `prepare` may tag the stream."""
    path.parent.mkdir(parents=True, exist_ok=True)
    tick_s = Fraction(1, 30) if times_s is None else Fraction(1, 1000)
    options = {"crf": "12", "preset": "veryfast"} if codec == "libx264" else {}
    with av.open(str(path), "w", container_options=container_options) as container:
        stream = container.add_stream(codec, rate=30, options=options)
        stream.height, stream.width = pictures[0].shape[:2]
        stream.pix_fmt, stream.codec_context.time_base = pix_fmt, tick_s
        if prepare:
            prepare(stream)
        for index, rgb in enumerate(pictures):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(rgb), "rgb24")
            frame.pts, frame.time_base = index if times_s is None else round(times_s[index] * 1000), tick_s
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def scene(*dogs, ground=_GROUND):
    """A 240 x 120 picture of toy dogs, each (x, y, colour): ellipses on grey, the last in front."""
    rgb = cv2.cvtColor(ground, cv2.COLOR_GRAY2RGB)
    for x, y, colour in dogs:
        cv2.ellipse(rgb, (round(x), round(y)), (20, 12), 0, 0, 360, colour, -1)
    return rgb


def _blobs(rgb):
    """Each toy dog's colour channel, mask and box."""
    for channel, plane in enumerate(cv2.split(rgb)):
        _, labels, stats, _ = cv2.connectedComponentsWithStats((plane > 160).view(np.uint8))
        for label, (x, y, width, height, area) in enumerate(stats.tolist()):
            if label and area > 250:
                yield channel, labels == label, np.array([x, y, x + width, y + height], float)


class ToyNetwork:
    """Reads the blob nearest the box's middle. It mixes up the front legs of a dog at x = 100 to 103."""

    fingerprint, mirror, keypoint_set = "toy", schema.KEYPOINT_MIRROR, schema.KEYPOINT_SETS["rgbt"]
    trained_keypoints = frozenset(schema.KEYPOINTS)
    halved = None

    def __init__(self, masks):
        self.recipe, self.calls = SimpleNamespace(trained_silhouette=masks, global_heads=False), 0

    def output_set(self, name=None):
        return schema.keypoint_set(name or "rgbt")

    def __call__(self, rgb, box, detected=None, mirror=None):
        self.calls += 1
        crop, middle = Crop.of_box(box, (32, 32)), (box[:2] + box[2:]) / 2
        blobs = [((found[:2] + found[2:]) / 2, mask) for _, mask, found in _blobs(rgb)]
        centre, mask = min(blobs, key=lambda blob: np.linalg.norm(blob[0] - middle), default=(middle, None))
        labels, score, keypoints = np.zeros((32, 32), int), 0.02, centre - 0.5 + _BODY
        if mask is not None and np.linalg.norm(centre - middle) < 25:
            sides = [schema.PART_INDEX["left_hand"], schema.PART_INDEX["right_hand"]]
            if 100 <= centre[0] < 104:
                keypoints[3:15], sides = keypoints[list(schema.KEYPOINT_MIRROR[3:15])], sides[::-1]
            parts = mask * np.where(np.arange(mask.shape[1]) < centre[0], *sides).astype(np.uint8)
            labels, score = crop.cut_labels(parts) % 255, 0.8
        parts, masks = np.eye(24, dtype=np.float32)[labels].transpose(2, 0, 1), self.recipe.trained_silhouette
        return Dog(
            box, score, keypoints, np.full(48, score), crop, parts, rgb.shape[:2], masks, masks, photo=rgb
        )


class ToyDetector:
    """It knows that green blobs are no dogs, though the network reads them."""

    fingerprint, searches = "toy", 0

    def __call__(self, rgb, pixels=None):
        self.searches += 1
        boxes = np.array([box for channel, _, box in _blobs(rgb) if channel != 1]).reshape(-1, 4)
        return Detections(boxes, np.tile([1.0, 0, 0], (len(boxes), 1)))

    def search_closer(self, rgb):
        return Detections(np.zeros((0, 4)), np.zeros((0, 3)))


class ToyPredictor(Predictor):
    def __init__(self, masks=True):
        self.network, self.detector = ToyNetwork(masks), ToyDetector()
