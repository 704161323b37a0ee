# The second stage of `accurate`: its outline refiner alone, over everything else frozen.
_base_ = ["accurate.py"]

load_from = "work_dirs/accurate/epoch_8.pth"
model = dict(backbone=dict(frozen=True, cache_dir="work_dirs/feature_cache"), head=dict(refiner_only=True))

# One fixed crop of each dog, so that the encoder runs only in the first epoch.
rough = dict(_base_.roughen[-1], occlusion=0.12, infrared=0.08, leg_blur=0.05)
box = dict(_base_.box_jitter, shift_factor=0.05, scale_factor=(0.85, 1.15), rotate_factor=30, rotate_prob=0.3)
view = [*_base_.frame, box, _base_.crop, rough]
once = dict(type="RepeatViews", views=1)
photos = [*_base_.load, dict(once, transforms=view)]
train_dataloader = dict(
    dataset=dict(
        datasets=[
            dict(_base_.stanford_fitted, pipeline=photos),
            dict(_base_.crops["stanford-several-dogs"], species="dog", indices=150, pipeline=photos),
            dict(
                type="SynthDataset",
                length=400,
                pipeline=[dict(once, transforms=[_base_.scene, dict(_base_.render, scenes="pen"), *view])],
            ),
        ],
        sample_ratio_factor=None,
        pipeline=_base_.pack_targets,
    )
)
train_cfg = dict(max_epochs=6, val_interval=6)
optim_wrapper = dict(optimizer=dict(lr=6e-3, weight_decay=0.02))
param_scheduler = [dict(_base_.param_scheduler[0], end=30), _base_.param_scheduler[1]]
