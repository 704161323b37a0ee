# The paper's Mixed experiment with its own network and recipe: fitted photos and renders, half and half.
_base_ = ["paper_pgt.py"]

train_dataloader = dict(
    dataset=dict(datasets=[_base_.photos, _base_.renders], sample_ratio_factor=[0.5, 0.5])
)
# Epoch 10 ends the paper's five passes over both sets. Epoch 5 has had as many steps as the other two get.
train_cfg = dict(max_epochs=10)
default_hooks = dict(checkpoint=dict(max_keep_ckpts=6))
