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

# What `accurate` makes of photos with no labels, from tools/label_dogs.py: a source to distil it from.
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

# People's keypoints and postures, with silhouettes added by tools/label_silhouettes.py.
stanford_train, stanford_val, stanford_test = (
    dict(
        type="CocoDogDataset",
        ann_file=f"data/model-labelled/stanfordextra-6k-{split}/annotations.json",
        data_prefix=dict(img="data/stanfordextra-6k/images"),
    )
    for split in ("train", "val", "test")
)
# Pseudo ground truth from tools/make_pgt.py: the good fits, with all keypoints and the parts.
pgt_train, pgt_val, pgt_test = (
    dict(
        type="PGTDataset",
        ann_file=f"data/pgt/stanfordextra-6k-{split}/annotations.json",
        data_prefix=dict(img="data/stanfordextra-6k/images"),
    )
    for split in ("train", "val", "test")
)
pgt_train_dogs = 4693
stanford_fitted = dict(stanford_train, type="FittedDogDataset", pgt=pgt_train["ann_file"])

# Boxes and outlines of dogs, people and other animals, from tools/label_boxes.py.
boxed = {
    name: dict(ann_file=f"data/model-labelled/boxes/{name}/annotations.json", photos=f"data/{name}/images")
    for name in (
        *("openimages-dogs", "stanford-several-dogs", "unlabelled-dogs", "oxford-pet-american-bulldog"),
        *("voc-people-and-animals", "cats", "backgrounds"),
    )
}
detector_scenes = dict(
    photos=[
        dict(boxed["openimages-dogs"], share=15),
        dict(boxed["stanford-several-dogs"], share=10),
        dict(boxed["unlabelled-dogs"], share=27, part="train", species=("dog", "person")),
        dict(boxed["oxford-pet-american-bulldog"], share=2, species=("dog", "person")),
        dict(boxed["voc-people-and-animals"], share=28),
        dict(boxed["cats"], share=9, part="train", species=("animal", "person")),
        dict(boxed["backgrounds"], share=9, part="train", species=("person",)),
    ],
    # The blur round these dogs would give their boxes away.
    cut_outs=[dict(ann_file=stanford_train["ann_file"], photos="data/stanfordextra-6k/images")],
    backgrounds="data/backgrounds/images",
)
