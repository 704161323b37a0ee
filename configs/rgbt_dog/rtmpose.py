# MMPose's stock RTMPose-m, with its own pipeline and schedule, on our datasets.
_base_ = [
    "mmpose::animal_2d_keypoint/rtmpose/ap10k/rtmpose-m_8xb64-210e_ap10k-256x256.py",
    "../_base_/photos.py",
]
custom_imports = dict(imports=["mmrgbtdog.mm"])

model = dict(head=dict(out_channels=24))
# The stock recipe's Albumentation steps need another package, and its hook swaps in more of them.
train_pipeline = [step for step in _base_.train_pipeline if step["type"] != "Albumentation"]
custom_hooks = []

photos = dict(_base_.animal_pose, _delete_=True, keypoints="stanfordextra")
train_dataloader = dict(
    batch_size=16, num_workers=2, dataset=dict(photos, part="train", pipeline=train_pipeline)
)
val_dataloader = dict(
    num_workers=2, dataset=dict(photos, part="val", pipeline=_base_.val_pipeline, test_mode=True)
)
test_dataloader = val_dataloader
val_evaluator = dict(_delete_=True, type="CocoMetric", nms_mode="none")
test_evaluator = val_evaluator
