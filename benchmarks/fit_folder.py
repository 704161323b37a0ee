"""Wall-clock seconds a photo of `mmrgbtdog fit` over a folder, start-up and every output included.

Arguments are passed on to the command, as in: fit_folder.py PHOTOS --labels FILE
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as out:
        start = time.perf_counter()
        subprocess.run([sys.executable, "-m", "mmrgbtdog", "fit", *sys.argv[1:], "--out", out], check=True)
        seconds = time.perf_counter() - start
        result = json.loads(Path(out, "annotations.json").read_bytes())
    photos = len(result["images"])
    print(f"{photos} photos, {len(result['annotations'])} dogs: {seconds / photos:.2f} s a photo")
