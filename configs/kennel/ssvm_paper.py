# The paper's own heuristic and features, under one SSVM. docs/methods/papers.md lists the departures.
_base_ = ["ssvm.py"]

model = dict(candidates="paper")
