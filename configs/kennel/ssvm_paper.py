# The paper's own heuristic and features, under one SSVM.
_base_ = ["ssvm.py"]

model = dict(candidates="paper")
