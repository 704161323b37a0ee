"""Package metadata. Set MMRGBTDOG_MMCV=full to keep a full mmcv, which mmcv-lite would overwrite."""

import os
import runpy
from pathlib import Path

from setuptools import find_packages, setup
from setuptools.command.build_py import build_py

LIGHT = globals().get("LIGHT", False)  # light/setup.py sets it

# mmdet and mmsegmentation refuse mmcv 2.2, but a cap on a full mmcv would make pip replace it.
MMCVS = {"lite": "mmcv-lite==2.1.0", "full": "mmcv>=2.0.1"}
MMCV = MMCVS.get(os.environ.get("MMRGBTDOG_MMCV", "lite").lower())
if MMCV is None:
    raise SystemExit("MMRGBTDOG_MMCV must be lite or full.")

# All that the light install gets: enough for predict, report and kennel with the shipped models.
INFERENCE = [
    "av>=17,<19",  # 19 drops the option that lets damaged metadata pass
    "backports.zstd; python_version < '3.14'",
    "charset-normalizer",
    "filelock>=3.24",  # from here on, a lock's file may be removed
    "huggingface-hub",
    "jinja2",
    "lz4",
    "numba",
    "numpy>=1.26",
    "onnxruntime",
    "opencv-python<5",  # 5 changes the shapes of the arrays that it returns
    "openpyxl",
    "pillow-heif",
    "pillow>=11.3",
    "pycocotools>=2.0.11",
    "python-dateutil",
    "pyyaml",
    "rosbags",
    "safetensors",
    "scipy",
    "threadpoolctl",
    "tqdm",
    "tzdata; sys_platform == 'win32'",  # zoneinfo has no zones of its own
]
# Later releases are 30 MB larger each, and the light install must stay under 1 GB.
SMALLER = ["av<18", "onnxruntime<1.27", "opencv-python<4.12"]
REST = [
    "h5py",
    "onnx",
    "roma",
    "rtree",
    "scikit-image",
    "timm",
    "torch>=2.6",
    "torchvision",
    "transformers>=5,<6",
    "trimesh",
]
# mmpose requires xtcocotools, which has no wheel for later Pythons. There users add it with --no-deps.
WITH_XTCOCOTOOLS = "; python_version < '3.12'"
OPENMMLAB = [
    MMCV,
    "mmengine==0.10.7",
    "mmdet==3.3.0",  # mmpose imports it without declaring it
    "mmsegmentation==1.2.2",
    "ftfy",  # mmsegmentation imports these two without declaring them
    "regex",
    "json-tricks",  # mmpose's own, for when it comes with --no-deps
    "munkres",
    "setuptools<80",  # mmengine and mmpose import pkg_resources
    "mmpose==1.3.2" + WITH_XTCOCOTOOLS,
    "chumpy==0.66" + WITH_XTCOCOTOOLS,  # mmpose requires it, and later releases fail to build
    "numpy<2" + WITH_XTCOCOTOOLS,  # the xtcocotools wheel is built against numpy 1
]
OPEN3D = [
    "open3d-cpu; sys_platform == 'linux' and platform_machine == 'x86_64'",  # built for nothing else
    "open3d; sys_platform != 'linux' or platform_machine != 'x86_64'",
]
DOCUMENTED_LINKS = ("accurate.pth", "ssvm.npz")
MIM_FILES = ("model-index.yml", "configs/**/*.py", "configs/**/*.yml", "configs/**/*.md", "tools/*.py")


class BuildWithExtraFiles(build_py):
    """Put `mmrgbtdog.pth` beside the package (see `mmrgbtdog/stand_ins`), and `.mim` inside it."""

    def find_data_files(self, package: str, src_dir: str) -> list[str]:
        """A wheel would hold each link in the zoo as a second copy of its model."""
        files = map(Path, super().find_data_files(package, src_dir))
        return [str(path) for path in files if not path.is_symlink() or path.name in DOCUMENTED_LINKS]

    def run(self) -> None:
        super().run()
        if self.editable_mode:
            # An editable wheel holds only what is written straight to its root.
            self.copy_file("mmrgbtdog.pth", self.get_finalized_command("install").install_lib)
            return
        self.mkpath(self.build_lib)
        self.copy_file("mmrgbtdog.pth", self.build_lib)
        # `mim` looks for a package's models, configs and tools here.
        for source in (path for pattern in MIM_FILES for path in Path().glob(pattern)):
            target = Path(self.build_lib, "mmrgbtdog", ".mim", source)
            self.mkpath(str(target.parent))
            self.copy_file(str(source), str(target))


setup(
    name="mmrgbtdog",
    version=runpy.run_path("mmrgbtdog/__init__.py")["__version__"] + "+light" * LIGHT,
    description="An MMPose plugin that reads a dog's body from a camera",
    long_description=Path("README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    license="Apache-2.0",
    python_requires=">=3.10",
    packages=find_packages(include=["mmrgbtdog*"]),
    package_data={"": ["*", "templates/*"]},
    install_requires=[*INFERENCE, *SMALLER] if LIGHT else [*INFERENCE, *REST, *OPENMMLAB],
    extras_require={
        "open3d": OPEN3D,
        "dev": [
            *OPEN3D,
            "hypothesis",
            "import-linter>=2.18",
            "mypy",
            "pypdfium2",
            "pytest",
            "pytest-xdist",
            "ruff",
            "selenium",
        ],
    },
    entry_points={"console_scripts": ["mmrgbtdog = mmrgbtdog.cli.main:main"]},
    cmdclass={"build_py": BuildWithExtraFiles},
)
