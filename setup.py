"""Package metadata. Set MMRGBTDOG_MMCV=full to keep a full mmcv, which mmcv-lite would overwrite."""

import os
from pathlib import Path

from setuptools import find_packages, setup
from setuptools.command.build_py import build_py

MMCVS = {"lite": "mmcv-lite==2.1.0", "full": "mmcv>=2.0.1,<2.2"}
MMCV = MMCVS.get(os.environ.get("MMRGBTDOG_MMCV", "lite").lower())
if MMCV is None:
    raise SystemExit("MMRGBTDOG_MMCV must be lite or full.")

OPENMMLAB = [
    MMCV,  # mmdet and mmsegmentation refuse 2.2
    "mmengine==0.10.7",
    "mmpose==1.3.2",
    "mmdet==3.3.0",  # mmpose imports it without declaring it
    "mmsegmentation==1.2.2",
    "ftfy",  # mmsegmentation imports these two without declaring them
    "regex",
    "chumpy==0.66",  # mmpose requires it, and later releases fail to build
    "numpy<2",  # the xtcocotools wheel is built against numpy 1
    "setuptools<80",  # mmengine and mmpose import pkg_resources
]


class BuildWithExtraFiles(build_py):
    """Put `mmrgbtdog.pth` beside the package (see `mmrgbtdog/mmcv_ops.py`), and `.mim` inside it."""

    def run(self) -> None:
        super().run()
        self.mkpath(self.build_lib)
        self.copy_file("mmrgbtdog.pth", self.build_lib)
        # `mim` looks for a package's configs and tools here.
        for source in (*Path("configs").rglob("*.py"), *Path("tools").glob("*.py")):
            target = Path(self.build_lib, "mmrgbtdog", ".mim", source)
            self.mkpath(str(target.parent))
            self.copy_file(str(source), str(target))


setup(
    name="mmrgbtdog",
    version="0.1.0",
    description="An MMPose plugin that reads a dog's body from a camera",
    long_description=Path("README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    license="Apache-2.0",
    # xtcocotools, which mmpose requires, has no wheel past 3.11.
    python_requires=">=3.10,<3.12",
    packages=find_packages(include=["mmrgbtdog*"]),
    package_data={"mmrgbtdog.zoo": ["*.md", "*.npz", "*.pth"], "mmrgbtdog.experiments": ["*.csv"]},
    install_requires=[
        *OPENMMLAB,
        "av",
        "numba",
        "opencv-python",
        "pillow>=11.3",
        "pillow-heif",
        "pycocotools",
        "roma",
        "rosbags",
        "rtree",
        "scikit-image",
        "scipy",
        "threadpoolctl",
        "timm",
        "torch>=2.6",
        "torchvision",
        "tqdm",
        "transformers>=5,<6",
        "trimesh",
    ],
    extras_require={
        "open3d": ["open3d-cpu"],
        "dev": ["hypothesis", "mypy", "open3d-cpu", "pytest", "ruff"],
    },
    entry_points={"console_scripts": ["mmrgbtdog = mmrgbtdog.cli.main:main"]},
    cmdclass={"build_py": BuildWithExtraFiles},
)
