import numpy as np

from mmrgbtdog.predict.boxes import distinct_dogs


def test_a_second_box_on_one_dog_goes_and_other_dogs_stay():
    boxes = {
        "dog": ([0, 0, 100, 100], 0.99),
        "its front half": ([0, 2, 55, 100], 0.95),
        "puppy before it": ([40, 60, 70, 100], 0.97),
        "neighbour": ([70, 0, 170, 100], 0.9),
        "doubtful": ([200, 0, 250, 50], 0.6),
    }
    corners, scores = (np.array(column) for column in zip(*boxes.values(), strict=True))
    assert [list(boxes)[i] for i in distinct_dogs(corners, scores, 0.5)] == [
        "dog",
        "puppy before it",
        "neighbour",
    ]
    assert distinct_dogs(corners[-1:], scores[-1:], 0.5) == [0]
    assert distinct_dogs(corners, scores / 4, 0.5) == []
