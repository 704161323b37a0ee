auto_scale_lr = dict(base_batch_size=10)
custom_hooks = [
    dict(type='NetworkCardHook'),
]
custom_imports = dict(imports=[
    'mmrgbtdog.mm',
])
default_hooks = dict(
    checkpoint=dict(interval=6, max_keep_ckpts=2, type='CheckpointHook'),
    logger=dict(interval=50, type='LoggerHook'),
    param_scheduler=dict(type='ParamSchedulerHook'),
    sampler_seed=dict(type='DistSamplerSeedHook'),
    timer=dict(type='IterTimerHook'),
    visualization=dict(enable=False, type='PoseVisualizationHook'))
default_scope = 'mmpose'
env_cfg = dict(dist_cfg=dict(backend='gloo'))
input_size = (
    256,
    256,
)
load_from = None
log_level = 'ERROR'
log_processor = dict(num_digits=4, window_size=50)
model = dict(
    backbone=dict(channels=8, type='HourglassStem'),
    data_preprocessor=dict(
        bgr_to_rgb=True,
        mean=[
            123.675,
            116.28,
            103.53,
        ],
        std=[
            58.395,
            57.12,
            57.375,
        ],
        type='PoseDataPreprocessor'),
    head=dict(
        channels=8,
        depth=1,
        in_channels=8,
        keypoint_loss='cross_entropy',
        part_weight=3.0,
        sigma=0.015625,
        stacks=1,
        type='DogHourglassHead',
        unknown_weight=1.0),
    type='TopdownPoseEstimator')
optim_wrapper = dict(optimizer=dict(lr=0.01, type='RMSprop'))
pack_for_scoring = dict(
    meta_keys=(
        'id',
        'img_id',
        'img_path',
        'category_id',
        'ori_shape',
        'img_shape',
        'raw_ann_info',
        'part_map',
        'input_size',
        'input_center',
        'input_scale',
        'flip_indices',
    ),
    type='PackPoseInputs')
param_scheduler = None
randomness = dict(diff_rank_seed=True, seed=0)
resume = False
stanford_extra = dict(
    ann_file='StanfordExtra_v12.json',
    data_prefix=dict(img='Images'),
    data_root='data/StanfordExtra_V12',
    type='StanfordExtraDataset')
test_cfg = dict()
test_dataloader = dict(
    batch_size=4,
    dataset=dict(
        ann_file='labels.json',
        data_prefix=dict(img='Images'),
        data_root='dogs',
        keypoints='rgbt',
        pipeline=[
            dict(type='LoadDog'),
            dict(type='GetBBoxCenterScale'),
            dict(input_size=(
                64,
                64,
            ), type='CropDog'),
            dict(
                meta_keys=(
                    'id',
                    'img_id',
                    'img_path',
                    'category_id',
                    'ori_shape',
                    'img_shape',
                    'raw_ann_info',
                    'part_map',
                    'input_size',
                    'input_center',
                    'input_scale',
                    'flip_indices',
                ),
                type='PackPoseInputs'),
        ],
        test_mode=True,
        type='StanfordExtraDataset'),
    num_workers=0,
    persistent_workers=False,
    sampler=dict(round_up=False, shuffle=False, type='DefaultSampler'))
test_evaluator = [
    dict(type='DogPCK'),
    dict(type='SilhouetteIoU'),
    dict(type='PartIoU'),
    dict(nms_mode='none', type='CocoMetric'),
]
test_pipeline = [
    dict(type='LoadDog'),
    dict(type='GetBBoxCenterScale'),
    dict(input_size=(
        256,
        256,
    ), type='CropDog'),
    dict(
        meta_keys=(
            'id',
            'img_id',
            'img_path',
            'category_id',
            'ori_shape',
            'img_shape',
            'raw_ann_info',
            'part_map',
            'input_size',
            'input_center',
            'input_scale',
            'flip_indices',
        ),
        type='PackPoseInputs'),
]
train_cfg = dict(by_epoch=True, max_epochs=6, val_interval=99)
train_dataloader = dict(
    batch_size=4,
    dataset=dict(
        ann_file='labels.json',
        data_prefix=dict(img='Images'),
        data_root='dogs',
        keypoints='rgbt',
        pipeline=[
            dict(type='LoadDog'),
            dict(type='GetBBoxCenterScale'),
            dict(input_size=(
                64,
                64,
            ), type='CropDog'),
            dict(encoder=dict(type='DogTargets'), type='GenerateTarget'),
            dict(type='PackPoseInputs'),
        ],
        test_mode=False,
        type='StanfordExtraDataset'),
    num_workers=0,
    persistent_workers=False,
    sampler=dict(shuffle=True, type='DefaultSampler'))
train_pipeline = [
    dict(type='LoadDog'),
    dict(horizontal=0.5, type='FlipDog', vertical=0.5),
    dict(type='GetBBoxCenterScale'),
    dict(input_size=(
        256,
        256,
    ), type='CropDog'),
    dict(type='BlurHueNoise'),
    dict(encoder=dict(type='DogTargets'), type='GenerateTarget'),
    dict(type='PackPoseInputs'),
]
val_cfg = dict()
val_dataloader = dict(
    batch_size=4,
    dataset=dict(
        ann_file='labels.json',
        data_prefix=dict(img='Images'),
        data_root='dogs',
        keypoints='rgbt',
        pipeline=[
            dict(type='LoadDog'),
            dict(type='GetBBoxCenterScale'),
            dict(input_size=(
                64,
                64,
            ), type='CropDog'),
            dict(
                meta_keys=(
                    'id',
                    'img_id',
                    'img_path',
                    'category_id',
                    'ori_shape',
                    'img_shape',
                    'raw_ann_info',
                    'part_map',
                    'input_size',
                    'input_center',
                    'input_scale',
                    'flip_indices',
                ),
                type='PackPoseInputs'),
        ],
        test_mode=True,
        type='StanfordExtraDataset'),
    num_workers=0,
    persistent_workers=False,
    sampler=dict(round_up=False, shuffle=False, type='DefaultSampler'))
val_evaluator = [
    dict(type='DogPCK'),
    dict(type='SilhouetteIoU'),
    dict(type='PartIoU'),
]
visualizer = dict(
    name='visualizer',
    type='DogVisualizer',
    vis_backends=[
        dict(type='LocalVisBackend'),
    ])
work_dir = 'run'
