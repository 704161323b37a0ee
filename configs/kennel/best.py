# The default kennel model: the depth hourglass, then its SSVM. Its card is mmrgbtdog/zoo/best.md.
default_scope = "mmpose"
custom_imports = dict(imports=["mmrgbtdog.mm"])

model = dict(type="KennelHourglass")

clouds = "data/kennel-clouds"
train_dataloader = dict(
    batch_size=96,
    drop_last=True,
    sampler=dict(type="DefaultSampler", shuffle=True),
    collate_fn=dict(type="default_collate"),
    dataset=dict(type="KennelCloudsDataset", data_root=f"{clouds}/train"),
)
val_dataloader = dict(
    batch_size=64,
    sampler=dict(type="DefaultSampler", shuffle=False, round_up=False),
    dataset=dict(type="KennelCloudsDataset", data_root=f"{clouds}/validation", test_mode=True, frames=800),
)
test_dataloader = dict(val_dataloader, dataset=dict(val_dataloader["dataset"], frames=None))
val_evaluator = dict(type="PCPMetric")
test_evaluator = dict(type="PCPMetric")

train_cfg = dict(by_epoch=True, max_epochs=20, val_interval=2)
optim_wrapper = dict(optimizer=dict(type="ConvMuon", lr=4e-3, weight_decay=0.05))
param_scheduler = [
    dict(type="LinearLR", start_factor=0.05, end=100, by_epoch=False),
    dict(type="PolyLR", power=1.0, eta_min=2e-5, convert_to_iter_based=True),
]
val_cfg = dict()
test_cfg = dict()

default_hooks = dict(
    logger=dict(type="LoggerHook", interval=100),
    checkpoint=dict(type="CheckpointHook", interval=1, max_keep_ckpts=2),
)
custom_hooks = [
    dict(type="ExportBestHook", data_root=f"{clouds}/ranking", c_grid=(0.1, 0.5, 2.0), max_patterns=1200)
]
log_processor = dict(window_size=100, num_digits=3)
env_cfg = dict(dist_cfg=dict(backend="gloo"))
randomness = dict(seed=0, diff_rank_seed=True)
load_from = None
resume = False
