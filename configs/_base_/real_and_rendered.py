# What both shipped pose models learn from, and how they are scored. Each adds its network and crop.
_base_ = ["runtime.py", "photos.py"]

box_jitter = dict(type="RandomBBoxTransform", shift_factor=0.08, shift_prob=1.0, scale_factor=(0.75, 1.25))
frame = [dict(type="FlipDog"), dict(type="GetBBoxCenterScale")]
upright = [*frame, dict(box_jitter, rotate_factor=35, rotate_prob=0.6)]
turned = [*frame, dict(box_jitter, rotate_factor=180, rotate_prob=1.0)]

load = [dict(type="LoadDog")]
backgrounds = "data/backgrounds/images"
render = dict(type="RenderDogScene", backgrounds=backgrounds, part="train", size=224, weight=0.4)
scene = dict(type="SampleDogScene")
crops = {
    name: dict(type="BoxedCropsDataset", ann_file=files["ann_file"], data_prefix=dict(img=files["photos"]))
    for name, files in _base_.boxed.items()
}
any_angle = [*load, *frame, dict(box_jitter, rotate_factor=180, rotate_prob=0.3)]

# Each source, with how many times an epoch goes through it.
sources = [
    (dict(_base_.stanford_fitted, pipeline=load + upright), 1),
    (dict(_base_.stanford_fitted, pipeline=load + turned), 0.08),
    (dict(type="SynthDataset", length=350, pipeline=[scene, render, *upright]), 1),
    (dict(type="SynthDataset", length=550, pipeline=[scene, dict(render, scenes="stride"), *upright]), 1),
    (dict(type="SynthDataset", length=800, pipeline=[scene, dict(render, scenes="pen"), *upright]), 1),
    # What a detector's box may hold in place of a dog.
    (
        dict(
            type="SynthDataset",
            length=600,
            pipeline=[scene, dict(_base_.detector_scenes, type="BoxInDetectorScene"), *upright],
        ),
        1,
    ),
    (dict(crops["voc-people-and-animals"], species="animal", pipeline=any_angle), 0.7),
    (dict(crops["cats"], species="animal", part="train", pipeline=any_angle), 0.8),
    (dict(crops["voc-people-and-animals"], species="person", pipeline=any_angle), 0.2),
    (
        dict(
            crops["backgrounds"],
            species="nothing",
            part="train",
            pipeline=[*load, dict(type="RandomBox"), *any_angle],
        ),
        0.6,
    ),
    (
        dict(
            type="SynthDataset",
            length=120,
            pipeline=[scene, dict(type="RenderEmptyPen", backgrounds=backgrounds, size=224), *upright],
        ),
        1,
    ),
]
# Portraits and crowds, which the labelled dogs lack, teach the species and the silhouette.
portraits = [
    (dict(crops["openimages-dogs"], species="dog", pipeline=any_angle), 0.3),
    (dict(crops["stanford-several-dogs"], species="dog", pipeline=any_angle), 0.15),
    (dict(crops["unlabelled-dogs"], species="dog", part="train", pipeline=any_angle), 0.1),
]
sources = [*sources, *portraits]
neighbours = [
    *_base_.detector_scenes["cut_outs"],
    _base_.boxed["voc-people-and-animals"],
    dict(_base_.boxed["cats"], part="train"),
]
roughen = [
    dict(type="PasteNeighbour", cut_outs=neighbours),
    dict(type="BlurHueNoise", prob=0.15),
    dict(type="RoughFootage", occlusion=0.25, scenery=backgrounds, infrared=0.14),
]
pack_targets = [
    dict(type="GenerateTarget", encoder=dict(type="DogTargets")),
    dict(type="PackPoseInputs", meta_keys=()),
]

train_dataloader = dict(
    drop_last=True,
    sampler=dict(type="DefaultSampler", shuffle=True),
    dataset=dict(
        type="MixedDataset",
        datasets=[source for source, _ in sources],
        sample_ratio_factor=[times for _, times in sources],
    ),
)
val_dataloader = dict(
    batch_size=8,
    sampler=dict(type="DefaultSampler", shuffle=False, round_up=False),
    dataset=dict(_base_.stanford_val, test_mode=True),
)
test_dataloader = dict(val_dataloader, dataset=dict(_base_.stanford_test, test_mode=True))
val_evaluator = [dict(type="BoxPCK"), dict(type="SilhouetteIoU")]
test_evaluator = val_evaluator

param_scheduler = [
    dict(type="LinearLR", start_factor=0.02, end=100, by_epoch=False),
    dict(type="PolyLR", power=1.0, eta_min=1e-6, convert_to_iter_based=True),
]
