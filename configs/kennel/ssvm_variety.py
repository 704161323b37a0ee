# The shipped model: many simulated dogs, pens and cameras. Its card is mmrgbtdog/zoo/ssvm.md.
_base_ = ["ssvm.py"]

model = dict(max_patterns=2500, cascade=dict(examples=24000, landmarks=700))

variety = "data/kennel-trials/variety"
train_dataloader = dict(dataset=dict(data_root=f"{variety}/train"))
val_dataloader = dict(dataset=dict(data_root=f"{variety}/validation"))
test_dataloader = dict(dataset=dict(data_root=[f"data/kennel-trials/trial{number}" for number in (1, 2, 3)]))
