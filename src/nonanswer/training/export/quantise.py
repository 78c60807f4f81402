"""Rewriting a graph's weights as int8.

ONNX Runtime's own dynamic quantisation gives a whole activation tensor one scale. In T5 a few tokens are
far larger than the rest, which then round to nothing. Here each token is scaled by itself.
"""

import numpy as np
import onnx
from onnx import TensorProto, numpy_helper
from onnx.helper import make_node, make_opsetid

from nonanswer.classifiers.encoder.weights import round_rows

_SMALLEST_MATRIX = 4096


def quantise(model: onnx.ModelProto) -> None:
    graph = model.graph
    matrices = {
        tensor.name: tensor
        for tensor in graph.initializer
        if len(tensor.dims) == 2 and min(tensor.dims) >= 32 and np.prod(tensor.dims) >= _SMALLEST_MATRIX
        if tensor.data_type == TensorProto.FLOAT
    }
    added = {"last_axis": np.array([-1]), "tiny": np.array(1e-12, np.float32)}
    nodes = []
    scaled: set[str] = set()
    for node in graph.node:
        if node.op_type == "MatMul" and node.input[1] in matrices:
            rows, name = node.input
            rounded, scale = round_rows(numpy_helper.to_array(matrices[name]).T)
            added[f"{name}.int8"], added[f"{name}.scale"] = rounded.T, scale.ravel()
            nodes += _product(rows, name, node.output[0], scale_rows=rows not in scaled)
            scaled.add(rows)
        elif node.op_type == "Gather" and node.input[0] in matrices and _axis(node) == 0:
            name, ids = node.input
            added[f"{name}.rows"], added[f"{name}.row_scale"] = round_rows(
                numpy_helper.to_array(matrices[name])
            )
            nodes += _lookup(name, ids, node.output[0])
        else:
            nodes.append(node)

    used = {name for node in nodes for name in node.input}
    weights = [*graph.initializer, *(numpy_helper.from_array(value, name) for name, value in added.items())]
    kept = [tensor for tensor in weights if tensor.name in used]
    graph.CopyFrom(onnx.helper.make_graph(nodes, graph.name, list(graph.input), list(graph.output), kept))
    model.opset_import.append(make_opsetid("com.microsoft", 1))


def _axis(node: onnx.NodeProto) -> int:
    return next((attribute.i for attribute in node.attribute if attribute.name == "axis"), 0)


def _product(rows: str, weights: str, result: str, *, scale_rows: bool) -> list[onnx.NodeProto]:
    scaling = [
        make_node("Abs", [rows], [f"{rows}.abs"]),
        make_node("ReduceMax", [f"{rows}.abs", "last_axis"], [f"{rows}.largest"]),
        make_node("Max", [f"{rows}.largest", "tiny"], [f"{rows}.size"]),
        make_node("Div", [rows, f"{rows}.size"], [f"{rows}.unit"]),
    ]
    inputs = [f"{rows}.unit", f"{weights}.int8", f"{weights}.scale"]
    return [
        *(scaling if scale_rows else []),
        make_node("DynamicQuantizeMatMul", inputs, [f"{result}.raw"], domain="com.microsoft"),
        make_node("Mul", [f"{result}.raw", f"{rows}.size"], [result]),
    ]


def _lookup(table: str, ids: str, result: str) -> list[onnx.NodeProto]:
    return [
        make_node("Gather", [f"{table}.rows", ids], [f"{result}.int8"]),
        make_node("Cast", [f"{result}.int8"], [f"{result}.raw"], to=TensorProto.FLOAT),
        make_node("Gather", [f"{table}.row_scale", ids], [f"{result}.scale"]),
        make_node("Mul", [f"{result}.raw", f"{result}.scale"], [result]),
    ]
