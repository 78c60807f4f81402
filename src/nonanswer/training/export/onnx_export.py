"""Torch modules as ONNX files."""

import logging
import shutil
import warnings
from pathlib import Path
from typing import Any

import onnx
import torch
from onnx.external_data_helper import set_external_data
from torch import Tensor, nn
from transformers import PreTrainedModel

from nonanswer._util.files import whole_file
from nonanswer.classifiers.encoder.inputs import Part
from nonanswer.classifiers.encoder.weights import LARGEST_FILE
from nonanswer.training.export.quantise import quantise


def export_graph(
    module: nn.Module, inputs: dict[str, Tensor], outputs: list[str], path: Path, *, int8: bool
) -> None:
    """Write `path` and its weights beside it. Inputs are (windows, tokens, ...); one window stays one."""
    free = torch.export.Dim.DYNAMIC
    shapes = [{0: free, 1: free} if len(value) > 1 else {1: free} for value in inputs.values()]
    for part in module.modules():
        if isinstance(part, PreTrainedModel):
            # Fused attention lays out its result in one way when traced and in another when decomposed,
            # which can break the reshape after it. ONNX gets the same products either way.
            part.set_attn_implementation("eager")
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            module.cpu().eval(),
            tuple(inputs.values()),
            input_names=list(inputs),
            output_names=outputs,
            dynamic_shapes=shapes,
            opset_version=20,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    _strip_notes(model)
    if int8:
        quantise(model)
    _save(model, path)


def _strip_notes(model: onnx.ModelProto) -> None:
    """The exporter leaves stack traces in the graph, with the paths of the machine that trained it."""
    graph = model.graph
    del graph.value_info[:]
    items: list[Any] = [model, graph, *graph.node, *graph.input, *graph.output, *graph.initializer]
    for item in items:
        item.ClearField("doc_string")
        item.ClearField("metadata_props")


def _save(model: onnx.ModelProto, path: Path) -> None:
    for stale in path.parent.glob(f"{path.stem}-*.bin"):  # onnx would append to them.
        stale.unlink()
    shard, filled = 1, 0
    for tensor in model.graph.initializer:
        size = len(tensor.raw_data)
        if size >= 1024:
            if filled and filled + size > LARGEST_FILE:
                shard, filled = shard + 1, 0
            set_external_data(tensor, f"{path.stem}-{shard}.bin")
            filled += size
    with whole_file(path) as scratch:
        onnx.save(model, scratch)
        for weights in path.parent.glob(f"{path.stem}-*.bin"):  # onnx lets only their owner read them.
            shutil.copymode(scratch, weights)


def example_inputs(windows: bool) -> dict[str, Tensor]:
    """Token inputs to trace a graph with. The exporter would fix a size of one for good."""
    shape = (2 if windows else 1, 24)
    return {
        "ids": torch.full(shape, 5),
        "type_ids": torch.zeros(shape, dtype=torch.long),
        "parts": torch.full(shape, int(Part.ANSWER)),
    }
