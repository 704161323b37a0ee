# Ten keypoints of a user's own, from two DeepLabCut videos. Copy this, and change the names and paths.
_base_ = ["../_base_/fine_tune.py"]

names = ["nose", "leftear", "rightear", "tailstart", "tailend", "collar"]
names += ["leftfrontpaw", "rightfrontpaw", "leftrearpaw", "rightrearpaw"]
videos = "data/deeplabcut-coco-the-dog/labeled-data"
own = dict(keypoints=names, labels=[f"{videos}/IMG_7576", f"{videos}/IMG_7577"])

model = dict(head=dict(own_keypoints=names))
train_dataloader = val_dataloader = test_dataloader = dict(dataset=own)
