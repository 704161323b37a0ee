# The paper's Mixed experiment with our encoder: fitted photos and renders, half and half, for as many steps.
_base_ = ["pgt.py"]

train_dataloader = dict(
    dataset=dict(datasets=[_base_.photos, _base_.renders], sample_ratio_factor=[0.5, 0.5])
)
