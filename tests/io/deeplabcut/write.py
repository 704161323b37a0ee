"""Write the tables in this folder with pandas, as DeepLabCut does.

pip install pandas tables && python tests/io/deeplabcut/write.py
"""

from pathlib import Path

import numpy as np
import pandas as pd

FOLDER = Path(__file__).parent
VALUES = [[10.125, 20.5, 30, 40, 50, 60, 70, 80], [1, 2, 3, 4, np.nan, np.nan, np.nan, np.nan]]
FRAMES = [("labeled-data", "walk", "img7.png"), ("labeled-data", "walk", "img2.png")]

levels = {
    "scorer": ["zoë"],
    "individuals": ["rex", "bo"],
    "bodyparts": ["nose", "chin"],
    "coords": ["x", "y"],
}
columns = pd.MultiIndex.from_product(list(levels.values()), names=list(levels))
table = pd.DataFrame(VALUES, pd.MultiIndex.from_tuples(FRAMES), columns)
table.astype({columns[2]: int}).to_hdf(FOLDER / "fixed.h5", key="df_with_missing", mode="w")
# Before 2.2, a frame's path was one text.
table.index = ["\\".join(frame) for frame in FRAMES]
table.to_hdf(FOLDER / "table.h5", key="df_with_missing", mode="w", format="table", index=False)
