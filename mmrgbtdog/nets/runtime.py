"""Running an ONNX file on the CPU, without importing torch."""

import os
import re
from pathlib import Path

import cv2
import numpy as np

from mmrgbtdog.errors import InputError, check_memory
from mmrgbtdog.nets.hub import LEFT_OUT, REVISIONS, hub_weights

# ONNX Runtime reports its use to Microsoft unless this is set before it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import onnxruntime

# Our networks are too small to gain from more.
_MAX_THREADS = 4


class OnnxNetwork:
    """Call it with the graph's inputs, in order, for its outputs. Several threads may call it at once."""

    def __init__(self, path: Path, threads: int | None = None) -> None:
        if not path.is_file():
            raise InputError(f"{path}: no such model. Check its name and folder.")
        options = onnxruntime.SessionOptions()
        self.threads = options.intra_op_num_threads = threads or min(cv2.getNumberOfCPUs(), _MAX_THREADS)
        options.log_severity_level = 4
        # Between calls the other cores decode and write, so idle threads must not spin.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        try:
            if weights := _left_out_weights(path):
                options.add_external_initializers(list(weights), list(weights.values()))
            self._session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
        except InputError:
            raise
        except Exception as error:  # The runtime's errors share no narrower base.
            check_memory(error, path)
            raise InputError(f"{path}: damaged, or not an ONNX model. Copy or export it again.") from error
        self._inputs = [entry.name for entry in self._session.get_inputs()]
        self.metadata: dict[str, str] = self._session.get_modelmeta().custom_metadata_map

    def __call__(self, *inputs: np.ndarray) -> list[np.ndarray]:
        return self._session.run(None, dict(zip(self._inputs, inputs, strict=True)))


def _left_out_weights(path: Path) -> dict[str, onnxruntime.OrtValue]:
    """Those that `onnx_export.leave_out` left to the hub. The light install has no `onnx` to parse with."""
    if not (listed := re.search(rf"{LEFT_OUT}\((.*?)\)".encode(), path.read_bytes())):
        return {}
    name, *keys = listed[1].decode().split()
    if name not in REVISIONS:  # A file's author must not choose what we fetch.
        raise ValueError(name)
    weights = hub_weights(name)
    return {key: onnxruntime.OrtValue.ortvalue_from_numpy(weights[key]) for key in keys}
