"""The crop round a dog that the network sees, for both MMPose's pipeline and `predict`.

Pixel centres are at whole coordinates. Boxes run along pixel edges, as COCO's do: a whole photo is
(0, 0, width, height). A mirrored photo and box therefore give exactly the mirrored crop.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from mmrgbtdog import schema

BOX_PADDING = 1.25


@dataclass(frozen=True)
class Crop:
    """`matrix` (2, 3) takes the photo's coordinates to those of a crop of `size` (width, height)."""

    matrix: np.ndarray
    size: tuple[int, int]

    @classmethod
    def around(
        cls, box_centre: np.ndarray, extent: np.ndarray, size: tuple[int, int], degrees: float = 0.0
    ) -> "Crop":
        """The smallest crop of this shape that holds `extent` (width, height) round a box's centre."""
        zoom = float(np.min(np.divide(size, extent)))
        matrix = cv2.getRotationMatrix2D((0, 0), degrees, zoom)
        matrix[:, 2] = (np.array(size) - 1) / 2 - matrix[:, :2] @ (box_centre - 0.5)
        return cls(matrix, size)

    @classmethod
    def of_box(cls, box_xyxy: np.ndarray, size: tuple[int, int], padding: float = BOX_PADDING) -> "Crop":
        return cls.around((box_xyxy[:2] + box_xyxy[2:]) / 2, (box_xyxy[2:] - box_xyxy[:2]) * padding, size)

    @property
    def zoom(self) -> float:
        return float(np.hypot(*self.matrix[0, :2]))

    def to_crop(self, points: np.ndarray) -> np.ndarray:
        return points @ self.matrix[:, :2].T + self.matrix[:, 2]

    def to_photo(self, points: np.ndarray) -> np.ndarray:
        return (points - self.matrix[:, 2]) @ cv2.invertAffineTransform(self.matrix)[:, :2].T

    def cut_image(self, image: np.ndarray) -> np.ndarray:
        """The crop's pixels, black outside the photo."""
        matrix = self.matrix
        if self.zoom < 0.5:
            # A plain warp would skip most of a large photo's pixels and alias the fur.
            low, high = self._window(image.shape[1::-1])
            image = image[low[1] : high[1], low[0] : high[0]]
            for _ in range(int(-np.log2(self.zoom))):  # Halving is far quicker than one area resize.
                image = cv2.resize(image, [(side + 1) // 2 for side in image.shape[1::-1]])
            from_window = np.c_[matrix[:, :2], self.to_crop(low)]
            matrix = from_window @ _resampling(np.array(image.shape[1::-1]), high - low)
        return cv2.warpAffine(image, matrix, self.size, flags=cv2.INTER_LINEAR)

    def _window(self, photo_size: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
        """The start and stop, as (x, y), of the photo's pixels under the crop and a margin."""
        width, height = self.size
        corners = self.to_photo(np.array([(x, y) for x in (-2, width + 1) for y in (-2, height + 1)]))
        ends = np.array([np.floor(corners.min(0)), np.ceil(corners.max(0))])
        first, last = ends.clip(0, np.subtract(photo_size, 1)).astype(int)
        return first, last + 1

    def cut_labels(self, part_map: np.ndarray) -> np.ndarray:
        """The crop's part labels, unlabelled outside the photo."""
        return cv2.warpAffine(
            part_map, self.matrix, self.size, flags=cv2.INTER_NEAREST, borderValue=(schema.UNLABELLED,)
        )

    def paste_labels(self, probabilities: np.ndarray, height: int, width: int) -> np.ndarray:
        """The photo's (height, width) part map from (parts, h, w) probabilities that span the crop."""
        grid_size = np.array(probabilities.shape[:0:-1])
        to_grid = _resampling(np.array(self.size), grid_size)[:2] @ np.vstack([self.matrix, [0, 0, 1]])
        backwards = cv2.WARP_INVERSE_MAP
        dog = cv2.warpAffine(
            1 - probabilities[0], to_grid, (width, height), flags=cv2.INTER_LINEAR | backwards
        )
        # Choosing the part at the crop's resolution keeps memory to one plane however large the photo.
        fine = cv2.resize(probabilities[1:].transpose(1, 2, 0), self.size).reshape(*self.size[::-1], -1)
        parts = cv2.warpAffine(
            (fine.argmax(-1) + 1).astype(np.uint8),
            self.matrix,
            (width, height),
            flags=cv2.INTER_NEAREST | backwards,
            borderMode=cv2.BORDER_REPLICATE,
        )
        return parts * (dog > 0.5)


def _resampling(source_size: np.ndarray, target_size: np.ndarray) -> np.ndarray:
    """The (3, 3) map between the pixel coordinates of two sizes of one picture."""
    x, y = target_size / source_size
    return np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]])
