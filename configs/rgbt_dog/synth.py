# The paper's Synth experiment: renders alone.
_base_ = ["../_base_/dino_hourglass.py"]

train_dataloader = dict(dataset=dict(datasets=[_base_.renders]))
train_cfg = dict(max_epochs=4, val_interval=4)
