# The first stage of `fast`: small crops, which cost half as much.
_base_ = ["fast.py"]

load_from = None
crop = dict(type="CropDog", input_size=(128, 128))
sources = _base_.sources[: -len(_base_.portraits)]
train_dataloader = dict(
    dataset=dict(
        datasets=[source for source, _ in sources],
        sample_ratio_factor=[times for _, times in sources],
        pipeline=[crop, *_base_.roughen, *_base_.pack_targets],
    )
)
val_dataloader = dict(dataset=dict(pipeline=[*_base_.test_pipeline[:2], crop, _base_.pack_for_scoring]))
test_dataloader = val_dataloader

train_cfg = dict(max_epochs=14)
optim_wrapper = dict(optimizer=dict(lr=3e-3))
param_scheduler = [_base_.param_scheduler[0], dict(_base_.param_scheduler[1], eta_min=3e-4, end=24)]
