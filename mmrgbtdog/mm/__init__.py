"""The MMPose plugin. Importing it registers everything; configs do so with `custom_imports`."""

from mmrgbtdog import mmcv_ops

mmcv_ops.install()

from mmrgbtdog.mm import (  # noqa: E402, F401
    checkpoints,
    codec,
    datasets,
    kennel,
    metrics,
    models,
    photometric,
    synth,
    transforms,
    visualiser,
)
