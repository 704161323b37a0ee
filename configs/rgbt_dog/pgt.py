# The paper's PGT experiment with our encoder: fitted photos alone. synth.py and mixed.py change the data.
_base_ = ["../_base_/dino_hourglass.py"]

input_size = (196, 196)
model = dict(head=dict(overlap_weight=1.0), test_cfg=dict(flip_test=False))

crop = dict(type="CropDog", input_size=input_size)
view = [crop if step["type"] == "CropDog" else step for step in _base_.augment]
# One fixed crop of each dog, so that the encoder sees it once. With a GPU, see docs/guides/mmpose.md.
once = dict(type="RepeatViews", views=1)
photos = dict(_base_.pgt_train, pipeline=[dict(type="LoadDog"), dict(once, transforms=view)])
render = [
    dict(type="SampleDogScene"),
    dict(type="RenderDogScene", backgrounds="data/backgrounds/images", part="train", size=196),
]
renders = dict(
    type="SynthDataset", length=_base_.pgt_train_dogs, pipeline=[dict(once, transforms=render + view)]
)
train_dataloader = dict(dataset=dict(datasets=[photos]))

test_pipeline = [crop if step["type"] == "CropDog" else step for step in _base_.test_pipeline]
scored = dict(_delete_=True, pipeline=test_pipeline, test_mode=True)
val_dataloader = dict(dataset=dict(_base_.pgt_val, **scored))
test_dataloader = dict(dataset=dict(_base_.pgt_test, **scored))

train_cfg = dict(max_epochs=3, val_interval=3)
optim_wrapper = dict(
    _delete_=True,
    constructor="BFloat16Constructor",
    optimizer=dict(type="ConvMuon", lr=3e-3, weight_decay=0.05),
)
