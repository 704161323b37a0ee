# The kennel SSVM with our candidates, trained and scored on one simulated trial.
# For other recordings, set each loader's dataset.data_root: see docs/guides/kennel.md.
default_scope = "mmpose"
custom_imports = dict(imports=["mmrgbtdog.mm"])

model = dict(type="KennelSSVM", candidates="skeleton")

trial = dict(type="KennelTrialsDataset", data_root="data/kennel-trials/trial1")
in_order = dict(type="DefaultSampler", shuffle=False)
train_dataloader = dict(batch_size=512, sampler=in_order, dataset=dict(**trial, split="train"))
val_dataloader = dict(batch_size=64, sampler=in_order, dataset=dict(**trial, split="validation"))
test_dataloader = dict(batch_size=64, sampler=in_order, dataset=dict(**trial, split="test"))
val_evaluator = dict(type="PCPMetric")
test_evaluator = dict(type="PCPMetric")

# LaRank sees every frame once. The Runner wants an optimiser, which is never stepped.
train_cfg = dict(by_epoch=True, max_epochs=1)
optim_wrapper = dict(optimizer=dict(type="SGD", lr=0.0))
val_cfg = dict()
test_cfg = dict()

custom_hooks = [dict(type="SaveDetectorHook")]
randomness = dict(seed=0)
load_from = None
resume = False
