# The shipped model: Mixed, with the photos that could not be fitted and a longer schedule.
_base_ = ["../_base_/dino_hourglass.py"]

model = dict(head=dict(overlap_weight=4.0))

one_view = [dict(type="LoadDog"), dict(type="RepeatViews", views=1, transforms=_base_.augment)]
train_dataloader = dict(
    dataset=dict(
        type="MixedDataset",
        datasets=[
            *_base_.pgt,
            _base_.renders,
            *(dict(photos, part="train", pipeline=_base_.many_views) for photos in _base_.keypoint_photos),
            dict(_base_.bulldog_trimaps, pipeline=one_view),
        ],
        sample_ratio_factor=[6, 8, 10, 3, 0.75, 4, 2, 3, 0.5],
    )
)
train_cfg = dict(max_epochs=6, val_interval=3)
