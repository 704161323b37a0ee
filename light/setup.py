"""`pip install ./light`: the same package, without torch and OpenMMLab."""

import os
import runpy
from pathlib import Path

os.chdir(Path(__file__).resolve().parents[1])
runpy.run_path("setup.py", {"LIGHT": True})
