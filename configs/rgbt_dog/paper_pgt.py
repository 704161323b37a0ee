# The paper's PGT experiment with its own network and recipe, at a size that one core trains in minutes.
# With a GPU, set these two to paper.py's 256. paper_synth.py and paper_mixed.py build on it.
_base_ = ["paper.py", "../_base_/photos.py"]

side, channels = 128, 96
input_size = (side, side)
# A bump is one heatmap cell wide, and its squared error grows with its area.
model = dict(
    backbone=dict(channels=channels),
    head=dict(in_channels=channels, channels=channels, sigma=4 / side, part_weight=0.002 * (256 / side) ** 2),
)

crop = dict(type="CropDog", input_size=input_size)
train_pipeline = [crop if step["type"] == "CropDog" else step for step in _base_.train_pipeline[1:]]
test_pipeline = [crop if step["type"] == "CropDog" else step for step in _base_.test_pipeline]

photos = dict(_base_.pgt_train, pipeline=[dict(type="LoadDog")])
render = dict(type="RenderDogScene", backgrounds="data/backgrounds/images", part="train", size=side * 5 // 4)
renders = dict(
    type="SynthDataset", length=_base_.pgt_train_dogs, pipeline=[dict(type="SampleDogScene"), render]
)
loader = dict(num_workers=0, persistent_workers=False)
train_dataloader = dict(
    loader, dataset=dict(_delete_=True, type="CombinedDogDataset", datasets=[photos], pipeline=train_pipeline)
)
scored = dict(_delete_=True, pipeline=test_pipeline, test_mode=True)
val_dataloader = dict(loader, dataset=dict(_base_.pgt_val, **scored))
test_dataloader = dict(loader, dataset=dict(_base_.pgt_test, **scored))

train_cfg = dict(val_interval=5)
# The paper names no optimiser, and its rate is Adam's default.
optim_wrapper = dict(constructor="BFloat16Constructor", optimizer=dict(type="Adam", fused=True))
