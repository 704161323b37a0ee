"""Frames with a model's keypoints filled in, written as each labelling tool opens them."""
