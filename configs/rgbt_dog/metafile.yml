Collections:
- Name: RGBT-Dog
  README: docs/zoo.md
  Metadata:
    License: non-commercial research and education
Models:
- Name: fast
  Alias: dog
  In Collection: RGBT-Dog
  Config: configs/rgbt_dog/fast.py
  README: mmrgbtdog/zoo/fast.md
  Metadata:
    Architecture:
    - MobileNetV3
    - Hourglass
    Training Data:
    - Animal-Pose
    - Dog-Pose
    - Stanford Dogs
    - renders
    File Size: 8429057
  Results:
  - Task: Animal 2D Keypoint
    Dataset: StanfordExtra-sample
    Metrics:
      PCK: 92.0
      Silhouette IoU: 88.2
      AP: 0.678
  Weights: mmrgbtdog://fast-df515a0b.pth
- Name: accurate
  In Collection: RGBT-Dog
  Config: configs/rgbt_dog/accurate.py
  README: mmrgbtdog/zoo/accurate.md
  Metadata:
    Architecture:
    - DINOv2
    - Hourglass
    Training Data:
    - Animal-Pose
    - Dog-Pose
    - Stanford Dogs
    - Oxford-IIIT Pet
    - renders
    File Size: 5810425
  Results:
  - Task: Animal 2D Keypoint
    Dataset: StanfordExtra-sample
    Metrics:
      PCK: 94.4
      Silhouette IoU: 89.9
      AP: 0.77
  Weights: mmrgbtdog://accurate-392101e5.pth
