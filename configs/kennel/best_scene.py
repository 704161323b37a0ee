# best's scene network, then its classifier. Its card is mmrgbtdog/zoo/best_scene.md.
_base_ = ["best.py"]

model = dict(type="KennelSceneNetwork")

rooms = "data/kennel-rooms"
train_dataloader = dict(batch_size=32, dataset=dict(type="KennelRoomsDataset", data_root=f"{rooms}/train"))
val_dataloader = dict(
    batch_size=32,
    collate_fn=dict(type="default_collate"),
    dataset=dict(_delete_=True, type="KennelRoomsDataset", data_root=f"{rooms}/validation", test_mode=True),
)
test_dataloader = dict(val_dataloader)
val_evaluator = dict(type="SceneIoUMetric")
test_evaluator = dict(type="SceneIoUMetric")

train_cfg = dict(max_epochs=10, val_interval=2)
custom_hooks = [dict(type="ExportSceneHook", mocap="data/mocap-mann-dog")]
