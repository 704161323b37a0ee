# The default model: a small hourglass over MobileNetV3. Train fast_warm_up.py first.
_base_ = ["../_base_/real_and_rendered.py"]

load_from = "work_dirs/fast_warm_up/epoch_14.pth"
input_size = (192, 192)
model = dict(
    backbone=dict(type="MobileEncoder", frozen_stages=2),
    head=dict(
        type="DogHourglassHead",
        in_channels=(24, 40, 112, 960),
        attention=True,
        sigma=0.023,
        part_weight=2.0,
        overlap_weight=1.0,
        global_weight=0.5,
    ),
    test_cfg=dict(flip_test=True),
)

crop = dict(type="CropDog", input_size=input_size)
train_dataloader = dict(batch_size=32, dataset=dict(pipeline=[crop, *_base_.roughen, *_base_.pack_targets]))
test_pipeline = [dict(type="LoadDog"), dict(type="GetBBoxCenterScale"), crop, _base_.pack_for_scoring]
val_dataloader = dict(dataset=dict(pipeline=test_pipeline))
test_dataloader = val_dataloader

train_cfg = dict(by_epoch=True, max_epochs=18, val_interval=3)
optim_wrapper = dict(
    constructor="BFloat16Constructor",
    optimizer=dict(type="ConvMuon", lr=1.5e-3, weight_decay=0.05),
    paramwise_cfg=dict(
        custom_keys={"backbone": dict(lr_mult=0.5), ".se.conv_": dict(lr_mult=0.2, orthogonalise=False)}
    ),
)
auto_scale_lr = dict(base_batch_size=32)
