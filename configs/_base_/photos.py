# Where each set of photos lies: see data/README.md.

# These two are also in the PASCAL-Part sample, which is for testing.
pascal_part_photos = ["2008_003497.jpg", "2008_005643.jpg"]

# People's keypoints, with silhouettes added by tools/label_silhouettes.py.
animal_pose = dict(
    type="CocoDogDataset",
    ann_file="data/model-labelled/animalpose-dogs/annotations.json",
    data_prefix=dict(img="data/animalpose-dogs/images"),
    exclude=pascal_part_photos,
)
dog_pose_whole = dict(
    type="CocoDogDataset",
    ann_file="data/model-labelled/dog-pose-whole/annotations.json",
    data_prefix=dict(img="data/dog-pose-yolo/whole/images"),
)
dog_pose_cropped = dict(
    type="CocoDogDataset",
    ann_file="data/model-labelled/dog-pose-cropped/annotations.json",
    data_prefix=dict(img="data/dog-pose-yolo/cropped/images"),
)
keypoint_photos = [animal_pose, dog_pose_whole, dog_pose_cropped]

# Pseudo ground truth from tools/make_pgt.py: the good fits, with all keypoints and the parts.
fitted_photos = [
    dict(animal_pose, type="PGTDataset", ann_file="data/pgt/animalpose-dogs/annotations.json"),
    dict(dog_pose_whole, type="PGTDataset", ann_file="data/pgt/dog-pose-whole/annotations.json"),
    dict(dog_pose_cropped, type="PGTDataset", ann_file="data/pgt/dog-pose-cropped/annotations.json"),
]
fitted_unlabelled = dict(
    type="PGTDataset",
    ann_file="data/pgt/unlabelled-dogs/annotations.json",
    data_prefix=dict(img="data/unlabelled-dogs/images"),
)

# What DETR and `accurate` make of photos, from tools/label_dogs.py.
taught_photos = dict(
    type="TaughtDogDataset",
    ann_file="data/taught/unlabelled-dogs/annotations.json",
    data_prefix=dict(img="data/unlabelled-dogs/images"),
)

bulldog_trimaps = dict(
    type="OxfordPetDataset",
    data_root="data/oxford-pet-american-bulldog",
    ann_file="annotations/trimaps",
    data_prefix=dict(img="images"),
)
stanford_extra_sample = dict(
    type="StanfordExtraDataset",
    data_root="data/stanfordextra-sample",
    ann_file="StanfordExtra_sample.json",
    data_prefix=dict(img="sample_imgs"),
)
