# The paper's recipe as written, on StanfordExtra. It needs a GPU.
# The paper leaves the number of stacks, the optimiser and the strength of each augmentation open;
# the first two follow Newell et al., whose network it uses.
_base_ = ["../_base_/runtime.py"]

input_size = (256, 256)
model = dict(
    backbone=dict(type="HourglassStem", channels=256),
    head=dict(
        type="DogHourglassHead",
        in_channels=256,
        channels=256,
        stacks=2,
        depth=4,
        keypoint_loss="mse",
        sigma=1 / 64,
        # The paper trains a network for each task. In one network, this brings the losses to one scale.
        part_weight=0.002,
        unknown_weight=0.0,
    ),
)

train_pipeline = [
    dict(type="LoadDog"),
    dict(type="FlipDog", horizontal=0.5, vertical=0.5),
    dict(type="GetBBoxCenterScale"),
    dict(type="CropDog", input_size=input_size),
    dict(type="BlurHueNoise"),
    dict(type="GenerateTarget", encoder=dict(type="DogTargets")),
    dict(type="PackPoseInputs"),
]
test_pipeline = [
    dict(type="LoadDog"),
    dict(type="GetBBoxCenterScale"),
    dict(type="CropDog", input_size=input_size),
    _base_.pack_for_scoring,
]

stanford_extra = dict(
    type="StanfordExtraDataset",
    data_root="data/StanfordExtra_V12",
    ann_file="StanfordExtra_v12.json",
    data_prefix=dict(img="Images"),
)
train_dataloader = dict(
    batch_size=10,
    num_workers=2,
    persistent_workers=True,  # MMEngine would seed restarted workers alike in every epoch.
    sampler=dict(type="DefaultSampler", shuffle=True),
    dataset=dict(stanford_extra, split_file="train_stanford_StanfordExtra_v12.npy", pipeline=train_pipeline),
)
val_dataloader = dict(
    batch_size=10,
    num_workers=2,
    sampler=dict(type="DefaultSampler", shuffle=False, round_up=False),
    dataset=dict(
        stanford_extra,
        split_file="val_stanford_StanfordExtra_v12.npy",
        pipeline=test_pipeline,
        test_mode=True,
    ),
)
test_dataloader = dict(
    val_dataloader, dataset=dict(val_dataloader["dataset"], split_file="test_stanford_StanfordExtra_v12.npy")
)

train_cfg = dict(by_epoch=True, max_epochs=5, val_interval=1)
optim_wrapper = dict(optimizer=dict(type="RMSprop", lr=1e-3))
auto_scale_lr = dict(base_batch_size=10)
