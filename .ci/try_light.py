"""What the light install must do. `try-install light` runs it beside gallery.jpg and a depth recording."""

import json
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np

import mmrgbtdog
from mmrgbtdog.io.images import read_photo, write_photo
from mmrgbtdog.io.video_writer import write_video


def run(line: str, status: int = 0) -> str:
    print("mmrgbtdog", line, flush=True)
    done = subprocess.run(["mmrgbtdog", *line.split()], capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return done.stderr


assert Path(mmrgbtdog.__file__).is_relative_to(sys.prefix)
assert not any(map(find_spec, ("torch", "mmcv", "mmengine", "mmpose")))
size_mb = sum(path.lstat().st_size for path in Path(sys.prefix).rglob("*") if path.suffix != ".pyc") / 1e6
assert size_mb < 900, size_mb  # With pip's bytecode, that is 1 GB.

dog = read_photo(Path("gallery.jpg"))[:280, :280]
write_photo(Path("photos/rex.jpg"), dog)
wide = np.pad(dog, ((0, 0), (40, 40), (0, 0)), "edge")
write_video(Path("walk.mp4"), ((step / 10, wide[:, step : step + 320].copy()) for step in range(20)))

run("predict photos walk.mp4 --out found")
assert json.loads(Path("found/annotations.json").read_text())["annotations"]
assert np.isfinite(mmrgbtdog.read_tracks("found/walk.csv").keypoints).any()
run("predict photos --model accurate --out found-accurately")
assert json.loads(Path("found-accurately/annotations.json").read_text())["annotations"]
run("report walk.mp4 --out video-night")
assert mmrgbtdog.read_summary("video-night")["visible_s"] > 1
run("kennel pen --out night")
assert np.isfinite(mmrgbtdog.read_segments("night/segments.csv")[0].segments).any()
run("compare night video-night --out week")
assert len(Path("week/compare.csv").read_text().splitlines()) == 3
run("pens walk.mp4 --out drawing")
assert "data:image" in Path("drawing/pens.html").read_text("utf-8")

for needs_more in ("fit photos --out fits", "demo --out demo", "export a.py fast --out a.onnx"):
    (message,) = run(needs_more, status=1).splitlines()
    assert message.endswith("pip install ."), message
print(f"The light install works on Python {sys.version.split()[0]}, in {size_mb:.0f} MB without bytecode.")
