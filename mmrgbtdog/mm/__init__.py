"""The MMPose plugin. Importing it registers everything; configs do so with `custom_imports`."""

from importlib.util import find_spec

from mmrgbtdog import stand_ins

if find_spec("mmengine") is None:
    raise ModuleNotFoundError("This needs OpenMMLab. In the clone, run: pip install .", name="mmengine")
if find_spec("mmpose") is None:
    raise ModuleNotFoundError("This needs MMPose. Run: pip install --no-deps mmpose==1.3.2", name="mmpose")
stand_ins.install()

from mmrgbtdog.mm import (  # noqa: E402, F401
    checkpoints,
    codec,
    datasets,
    detector,
    distributed,
    kennel,
    kennel_best,
    kennel_scene,
    metrics,
    models,
    optimisers,
    patches,
    photometric,
    quick_backbone,
    species,
    student,
    synth,
    transforms,
    visualiser,
)
