# The paper's Synth experiment with its own network and recipe: renders alone, new in every epoch.
_base_ = ["paper_pgt.py"]

train_dataloader = dict(dataset=dict(datasets=[_base_.renders]))
