# The paper's Mixed experiment: fitted photos and renders, half and half.
_base_ = ["../_base_/dino_hourglass.py"]

train_dataloader = dict(
    dataset=dict(
        type="MixedDataset", datasets=[*_base_.pgt, _base_.renders], sample_ratio_factor=[5, 5, 7, 2, 0.5]
    )
)
train_cfg = dict(max_epochs=4, val_interval=4)
