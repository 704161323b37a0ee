# Stock RTMPose-m as a peer of `fast`: the same dogs and processor time, and a schedule shrunk to fit.
_base_ = ["rtmpose.py"]

# It starts from random weights. Delete this line to start from OpenMMLab's, where you can fetch them.
model = dict(backbone=dict(init_cfg=None))

labels = dict(_delete_=True, keypoints="stanfordextra")
loader = dict(num_workers=0, persistent_workers=False)
train_dataloader = dict(
    loader, drop_last=True, dataset=dict(_base_.stanford_train, **labels, pipeline=_base_.train_pipeline)
)
scored = dict(labels, pipeline=_base_.val_pipeline, test_mode=True)
val_dataloader = dict(loader, dataset=dict(_base_.stanford_val, **scored))
test_dataloader = dict(loader, dataset=dict(_base_.stanford_test, **scored))
val_evaluator = dict(_delete_=True, type="BoxPCK")
test_evaluator = val_evaluator

epochs = 14
train_cfg = dict(max_epochs=epochs, val_interval=7)
# The stock rate is for batches of 512.
optim_wrapper = dict(optimizer=dict(lr=1e-3, fused=True))
auto_scale_lr = dict(base_batch_size=16)
param_scheduler = [
    dict(_base_.param_scheduler[0], end=150),
    dict(_base_.param_scheduler[1], eta_min=5e-5, begin=epochs // 2, end=epochs, T_max=epochs // 2),
]
custom_hooks = [dict(type="QuickBackboneHook")]
default_hooks = dict(checkpoint=dict(interval=1, save_best=None))
