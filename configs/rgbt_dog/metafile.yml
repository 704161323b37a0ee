Collections:
- Name: RGBT-Dog
  README: docs/reference/zoo.md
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
    - StanfordExtra
    - Open Images
    - PASCAL VOC
    - Dogs vs. Cats
    - renders
    File Size: 8830171
  Results:
  - Task: Animal 2D Keypoint
    Dataset: StanfordExtra-6k test
    Metrics:
      PCK@0.05: 81.6
      Posture accuracy: 95.2
      Silhouette IoU: 91.5
  Weights: mmrgbtdog://fast-a592c8f2.pth
- Name: accurate
  In Collection: RGBT-Dog
  Config: configs/rgbt_dog/accurate.py
  README: mmrgbtdog/zoo/accurate.md
  Metadata:
    Architecture:
    - DINOv2
    - Hourglass
    Training Data:
    - StanfordExtra
    - Open Images
    - PASCAL VOC
    - Dogs vs. Cats
    - renders
    File Size: 6034107
  Results:
  - Task: Animal 2D Keypoint
    Dataset: StanfordExtra-6k test
    Metrics:
      PCK@0.05: 87.0
      Posture accuracy: 98.2
      Silhouette IoU: 93.8
  Weights: mmrgbtdog://accurate-63a08117.pth
