# People's keypoints alone. This model labels photos that have none.
_base_ = ["../_base_/dino_hourglass.py"]

train_dataloader = dict(
    dataset=dict(
        datasets=[
            dict(photos, part="train", pipeline=_base_.many_views) for photos in _base_.keypoint_photos
        ],
        sample_ratio_factor=[8, 10, 12],
    )
)
train_cfg = dict(max_epochs=8, val_interval=4)
