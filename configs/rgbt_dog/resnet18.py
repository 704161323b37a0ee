# Our head on a stock MMPose backbone. Its checkpoints run in MMPose, not in `mmrgbtdog predict`.
_base_ = ["teacher.py"]

model = dict(
    backbone=dict(
        _delete_=True,
        type="ResNet",
        depth=18,
        out_indices=(1,),
        num_stages=2,
        strides=(1, 2),
        dilations=(1, 1),
        init_cfg=dict(type="Pretrained", checkpoint="torchvision://resnet18"),
    ),
    head=dict(in_channels=128, dropout=0.0, sharpen=False),
)
