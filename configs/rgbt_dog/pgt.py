# The paper's PGT experiment: fitted photos alone.
_base_ = ["../_base_/dino_hourglass.py"]

train_dataloader = dict(dataset=dict(datasets=_base_.pgt, sample_ratio_factor=[10, 10, 14, 4]))
train_cfg = dict(max_epochs=4, val_interval=4)
