# The paper's Synth experiment with our encoder: renders alone.
_base_ = ["pgt.py"]

train_dataloader = dict(dataset=dict(datasets=[_base_.renders]))
