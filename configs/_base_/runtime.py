default_scope = "mmpose"
custom_imports = dict(imports=["mmrgbtdog.mm"])
# MMPoseInferencer reads these two.
data_mode = "topdown"
dataset_type = "CombinedDogDataset"

default_hooks = dict(
    timer=dict(type="IterTimerHook"),
    logger=dict(type="LoggerHook", interval=50),
    param_scheduler=dict(type="ParamSchedulerHook"),
    checkpoint=dict(type="CheckpointHook", interval=1, max_keep_ckpts=2),
    sampler_seed=dict(type="DistSamplerSeedHook"),
    visualization=dict(type="PoseVisualizationHook", enable=False),
)
custom_hooks = [dict(type="NetworkCardHook")]
visualizer = dict(type="DogVisualizer", vis_backends=[dict(type="LocalVisBackend")], name="visualizer")
log_processor = dict(window_size=50, num_digits=4)
env_cfg = dict(dist_cfg=dict(backend="gloo"))
model_wrapper_cfg = dict(type="AnyDeviceDataParallel", broadcast_buffers=False, find_unused_parameters=True)
randomness = dict(seed=0, diff_rank_seed=True)
load_from = None
resume = False
val_cfg = dict()
test_cfg = dict()

model = dict(
    type="TopdownPoseEstimator",
    data_preprocessor=dict(
        type="PoseDataPreprocessor",
        mean=[123.675, 116.28, 103.53],
        std=[58.395, 57.12, 57.375],
        bgr_to_rgb=True,
    ),
)

# The metrics take the true silhouette from `part_map`.
pack_for_scoring = dict(
    type="PackPoseInputs",
    meta_keys=(
        *("id", "img_id", "img_path", "category_id", "ori_shape", "img_shape", "raw_ann_info", "part_map"),
        *("input_size", "input_center", "input_scale", "flip_indices", "posture"),
    ),
)
val_evaluator = [dict(type="DogPCK"), dict(type="SilhouetteIoU"), dict(type="PartIoU")]
test_evaluator = [*val_evaluator, dict(type="CocoMetric", nms_mode="none")]
