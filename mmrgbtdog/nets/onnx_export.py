"""Writing a torch module as one ONNX file."""

import logging
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn

from mmrgbtdog.io.atomic import atomic_path
from mmrgbtdog.nets.hub import LEFT_OUT, hub_weights

_OPSET = 18
_MIN_HALVED_SIZE = 1024


def export_onnx(
    module: nn.Module,
    example: Tensor,
    path: Path,
    metadata: Mapping[str, str],
    output_names: Sequence[str],
    input_name: str = "crops",
    free_axes: Mapping[int, str] | None = None,
) -> None:
    """Write `module`, which takes one tensor like `example`; its `free_axes` (the batch) take any size.

    Weights that half precision holds exactly are stored so. Pass `module.half().float()` for half the size.
    """
    axes = {0: "batch"} if free_axes is None else dict(free_axes)
    with atomic_path(path) as partial, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        logging.getLogger("torch.onnx").setLevel(logging.ERROR)
        with torch.no_grad():
            module.eval()(example)  # An encoder that is loaded on first use cannot be loaded while tracing.
        # Tracing takes a tenth of the newer exporter's time. Folding would make the weights inexact.
        torch.onnx.export(
            module,
            (example,),
            str(partial),
            input_names=[input_name],
            output_names=list(output_names),
            dynamic_axes={input_name: axes} | {name: {0: "batch"} for name in output_names},
            opset_version=_OPSET,
            do_constant_folding=False,
            dynamo=False,
        )
        model = onnx.load(partial)
        _halve_weights(model.graph)
        helper.set_model_props(model, dict(metadata))
        onnx.save(model, partial)


def leave_out(path: Path, hub_name: str) -> None:
    """Empty the weights that a hub model holds, and give them its names, for `OnnxNetwork` to fill."""
    keys = {weights.tobytes(): key for key, weights in hub_weights(hub_name).items()}
    model, names = onnx.load(path), dict[str, str]()
    # The encoder is no submodule, so tracing makes constants of its weights.
    for node in [node for node in model.graph.node if node.op_type == "Constant"]:
        stored = node.attribute[0].t
        if key := keys.get(stored.raw_data):
            repeated = key in names.values()
            stored.name = names[node.output[0]] = key
            stored.ClearField("raw_data")
            stored.data_location = onnx.TensorProto.EXTERNAL
            stored.external_data.add(key="location", value="hub")
            if not repeated:
                model.graph.initializer.append(stored)
            model.graph.node.remove(node)
    for node in model.graph.node:
        node.input[:] = [names.get(name, name) for name in node.input]
    model.doc_string = f"{LEFT_OUT}({' '.join([hub_name, *sorted(set(names.values()))])})"
    with atomic_path(path) as partial:
        partial.write_bytes(model.SerializeToString())


def read_onnx_weights(path: Path) -> dict[str, Tensor]:
    """The weights in a file from `export_onnx`, by their names in the module's `state_dict`."""
    return {
        stored.name.removesuffix(".half"): torch.tensor(numpy_helper.to_array(stored)).float()
        for stored in onnx.load(path).graph.initializer
    }


def _halve_weights(graph: onnx.GraphProto) -> None:
    """Runtimes undo the casts once, on loading."""
    for stored in graph.initializer:
        weights = numpy_helper.to_array(stored)
        if weights.dtype == np.float32 and weights.size >= _MIN_HALVED_SIZE:
            halved, name = weights.astype(np.float16), stored.name
            if np.array_equal(halved, weights):
                stored.CopyFrom(numpy_helper.from_array(halved, f"{name}.half"))
                graph.node.insert(
                    0, helper.make_node("Cast", [stored.name], [name], to=onnx.TensorProto.FLOAT)
                )
