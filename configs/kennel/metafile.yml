Collections:
- Name: Kennel
  README: docs/reference/zoo.md
  Metadata:
    License: non-commercial
Models:
- Name: ssvm
  In Collection: Kennel
  Config: configs/kennel/ssvm.py
  README: mmrgbtdog/zoo/ssvm.md
  Metadata:
    Architecture:
    - Structural SVM
    Training Data: simulated depth
    File Size: 3048603
  Results:
  - Task: Animal Body Segments from Depth
    Dataset: simulated-trial-1
    Metrics:
      PCP: 86.0
  Weights: mmrgbtdog://ssvm-bcc232ef.npz
- Name: best
  In Collection: Kennel
  Config: configs/kennel/best.py
  README: mmrgbtdog/zoo/best.md
  Metadata:
    Architecture:
    - Hourglass
    - Structural SVM
    Training Data: simulated depth
    File Size: 1513886
  Results:
  - Task: Animal Body Segments from Depth
    Dataset: simulated-test-nights
    Metrics:
      PCP: 93.9
  Weights: mmrgbtdog://best-b034acab.onnx
