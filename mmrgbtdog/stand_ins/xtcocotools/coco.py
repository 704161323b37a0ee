"""A label file, in which the fork lets `iscrowd` be left out."""

from pycocotools import coco


class COCO(coco.COCO):
    def __init__(self, annotation_file: str | None = None) -> None:
        super().__init__(annotation_file)
        for annotation in self.anns.values():
            annotation.setdefault("iscrowd", False)
