"""Readers of keypoint and silhouette labels, one file a publisher's format. Each gives `LabelledDog`s."""
