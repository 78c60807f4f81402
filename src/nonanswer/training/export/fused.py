"""T5's encoder and ModernBERT, with the `spans` head, as int8 ONNX graphs that are written by hand.

A traced graph spends most of its time outside the products with the weights. Here attention is one operator,
what depends only on positions is computed once, and an input is rounded once for all its products.
"""

import json
import math
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from nonanswer.classifiers.encoder.inputs import OPENING_TOKENS, Part
from nonanswer.classifiers.encoder.weights import (
    BACKBONE_CONFIG,
    EMBEDDINGS,
    SCALE,
    WEIGHT_FILES,
    write_weights,
)

GRAPH = "model.onnx"

Config = Mapping[str, Any]

_MICROSOFT = ("FastGelu", "MatMulIntegerToFloat", "MultiHeadAttention", "RotaryEmbedding")
_MASKED = -1e4
_OUTPUTS = ("logits", "focus", "pooled")


def can_fuse(config: Config) -> bool:
    """Whether `write_fused` knows the backbone that this Hugging Face configuration describes."""
    if config["model_type"] == "t5":
        return bool(config["feed_forward_proj"] == "gated-gelu")
    has_bias = any(config.get(name) for name in ("attention_bias", "mlp_bias", "norm_bias"))
    return config["model_type"] == "modernbert" and config["hidden_activation"] == "gelu" and not has_bias


def write_fused(config: Config, weights: Iterable[tuple[str, NDArray[Any]]], folder: Path) -> tuple[str, ...]:
    """Write a model's graph, weights and `config.json` into `folder`, and return the graphs' names.

    `config` is the backbone's configuration. `weights` are its state dict, with tied embeddings once, and the
    head's `pool.*` and `classify.*`. The graph takes one window of `ids` and `parts`.
    """
    write_weights(weights, folder)
    public = {name: value for name, value in config.items() if not name.startswith("_")}
    (folder / BACKBONE_CONFIG).write_text(json.dumps(public, indent=2) + "\n", encoding="utf-8")
    graph = _Graph()
    states = (_t5 if config["model_type"] == "t5" else _modernbert)(graph, config)
    _head(graph, states)
    graph.save(folder / GRAPH)
    return (GRAPH,)


class _Graph:
    """Nodes in the order of their calls. A string names a value or a weight; anything else is a constant."""

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: dict[bytes, onnx.TensorProto] = {}

    def __call__(self, operator: str, *inputs: Any, output: str = "", **attributes: Any) -> str:
        return self.add(operator, inputs, [output or f"v{len(self.nodes)}"], attributes)[0]

    def add(self, operator: str, inputs: Iterable[Any], outputs: list[str], attributes: Config) -> list[str]:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        domain = "com.microsoft" if operator in _MICROSOFT else ""
        self.nodes.append(helper.make_node(operator, names, outputs, domain=domain, **attributes))
        return outputs

    def linear_split(self, rows: str, matrix: str, parts: int) -> list[str]:
        """A product with a matrix that holds several side by side."""
        joined = self.linear(rows, matrix)
        outputs = [f"v{len(self.nodes)}.{i}" for i in range(parts)]
        return self.add("Split", joined, outputs, {"axis": -1, "num_outputs": parts})

    def embed(self, table: str) -> str:
        rows = self("Cast", self("Gather", table, "ids"), to=TensorProto.FLOAT)
        return self("Mul", rows, self("Gather", table + SCALE, "ids"))

    def positions(self) -> str:
        return self("Range", 0, self("Size", "ids"), 1)

    def linear(self, rows: str, *matrices: str) -> list[str]:
        """Each token has its own scale: a few are far larger than the rest, which would round to nothing."""
        largest = self("Max", self("ReduceMax", rows, [-1]), self("Neg", self("ReduceMin", rows, [-1])))
        scale = self("Max", self("Div", largest, 127.0), 1e-12)
        zeros = self("Expand", np.uint8(128), self("Shape", "ids", start=1))
        rounded = self("QuantizeLinear", rows, self("Reshape", scale, [-1]), zeros, axis=1)
        return [
            self(
                "MatMulIntegerToFloat",
                rounded,
                f"{name}.weight",
                scale,
                f"{name}.weight{SCALE}",
                np.uint8(128),
            )
            for name in matrices
        ]

    def save(self, path: Path) -> None:
        used = {name for node in self.nodes for name in node.input}
        weights = [tensor for tensor in _external_tensors(path.parent) if tensor.name in used]
        graph = helper.make_graph(
            self.nodes,
            path.stem,
            [
                helper.make_tensor_value_info(name, TensorProto.INT64, [1, "tokens"])
                for name in ("ids", "parts")
            ],
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in _OUTPUTS],
            [*self.constants.values(), *weights],
        )
        opsets = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
        path.write_bytes(helper.make_model(graph, opset_imports=opsets, ir_version=9).SerializeToString())

    def _constant(self, value: Any) -> str:
        array = np.asarray(value)
        tensor = numpy_helper.from_array(array.astype(np.float32) if array.dtype == np.float64 else array)
        tensor = self.constants.setdefault(tensor.SerializeToString(), tensor)
        tensor.name = tensor.name or f"c{len(self.constants)}"
        return str(tensor.name)


def _external_tensors(folder: Path) -> Iterable[onnx.TensorProto]:
    """Each weight as a pointer into its safetensors file, which ONNX Runtime then maps into memory."""
    for path in sorted(folder.glob(WEIGHT_FILES)):
        with path.open("rb") as file:
            header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
            base = file.tell()
        for name, entry in header.items():
            start, end = entry["data_offsets"]
            kind = TensorProto.INT8 if entry["dtype"] == "I8" else TensorProto.FLOAT
            tensor = TensorProto(name=name, data_type=kind, dims=entry["shape"], data_location="EXTERNAL")
            for key, value in {"location": path.name, "offset": base + start, "length": end - start}.items():
                tensor.external_data.add(key=key, value=str(value))
            yield tensor


def _t5(graph: _Graph, config: Config) -> str:
    def norm(states: str, name: str) -> str:
        epsilon = config["layer_norm_epsilon"]
        return graph("SimplifiedLayerNormalization", states, f"{name}.weight", epsilon=epsilon)

    reach = config["relative_attention_max_distance"]
    buckets = [_t5_bucket(distance, config) for distance in range(-reach, reach + 1)]
    table = graph("Gather", "encoder.block.0.layer.0.SelfAttention.relative_attention_bias.weight", buckets)
    positions = graph.positions()
    distances = graph("Sub", graph("Unsqueeze", positions, [0]), graph("Unsqueeze", positions, [1]))
    offsets = graph("Add", graph("Clip", distances, -reach, reach), reach)
    bias = graph("Unsqueeze", graph("Transpose", graph("Gather", table, offsets), perm=[2, 0, 1]), [0])

    states = graph.embed(EMBEDDINGS[0])
    for block in range(config["num_layers"]):
        layer = f"encoder.block.{block}.layer.0"
        qkv = graph.linear(
            norm(states, f"{layer}.layer_norm"), *(f"{layer}.SelfAttention.{m}" for m in "qkv")
        )
        mixed = graph("MultiHeadAttention", *qkv, "", "", bias, num_heads=config["num_heads"], scale=1.0)
        states = graph("Add", states, *graph.linear(mixed, f"{layer}.SelfAttention.o"))
        layer = f"encoder.block.{block}.layer.1"
        dense = f"{layer}.DenseReluDense"
        gate, value = graph.linear(norm(states, f"{layer}.layer_norm"), f"{dense}.wi_0", f"{dense}.wi_1")
        gated = graph("Mul", graph("FastGelu", gate), value)
        states = graph("Add", states, *graph.linear(gated, f"{dense}.wo"))
    return norm(states, "encoder.final_layer_norm")


def _t5_bucket(distance: int, config: Config) -> int:
    """Half the buckets are for each direction: first one for each distance, then on a logarithmic scale."""
    half = config["relative_attention_num_buckets"] // 2
    exact, size = half // 2, abs(distance)
    if size >= exact:
        share = math.log2(size / exact) / math.log2(config["relative_attention_max_distance"] / exact)
        size = min(exact + int(share * (half - exact)), half - 1)
    return int(size + half * (distance > 0))


def _modernbert(graph: _Graph, config: Config) -> str:
    def norm(states: str, name: str) -> str:
        return graph("LayerNormalization", states, f"{name}.weight", epsilon=config["norm_eps"])

    heads = config["num_attention_heads"]
    size = config["hidden_size"] // heads
    positions = graph.positions()
    column = graph("Unsqueeze", graph("Cast", positions, to=TensorProto.FLOAT), [1])
    rotations = {}
    for kind, rope in config["rope_parameters"].items():
        angles = graph("Mul", column, rope["rope_theta"] ** -(np.arange(0, size, 2) / size))
        rotations[kind] = (graph("Unsqueeze", positions, [0]), graph("Cos", angles), graph("Sin", angles))
    attend_nearby = _banded_attention(graph, config["local_attention"] // 2, heads)

    states = norm(graph.embed(EMBEDDINGS[1]), "embeddings.norm")
    for block, kind in enumerate(config["layer_types"]):
        layer = f"layers.{block}"
        normed = norm(states, f"{layer}.attn_norm") if block else states
        query, key, value = graph.linear_split(normed, f"{layer}.attn.Wqkv", 3)
        query, key = (graph("RotaryEmbedding", each, *rotations[kind]) for each in (query, key))
        if kind == "sliding_attention":
            mixed = attend_nearby(query, key, value)
        else:
            mixed = graph("MultiHeadAttention", query, key, value, num_heads=heads)
        states = graph("Add", states, *graph.linear(mixed, f"{layer}.attn.Wo"))
        gate, value = graph.linear_split(norm(states, f"{layer}.mlp_norm"), f"{layer}.mlp.Wi", 2)
        gated = graph("Mul", graph("Gelu", gate), value)
        states = graph("Add", states, *graph.linear(gated, f"{layer}.mlp.Wo"))
    return norm(states, "final_norm")


def _banded_attention(graph: _Graph, reach: int, heads: int) -> Callable[[str, str, str], str]:
    """Attention to `reach` tokens each way, for each run of queries against only the keys near it."""
    count = graph("Size", "ids")
    run, span = graph("Min", count, reach), graph("Min", count, 3 * reach)
    starts = graph("Unsqueeze", graph("Range", 0, count, run), [1])
    queries = graph("Min", graph("Add", starts, graph("Range", 0, run, 1)), graph("Sub", count, 1))
    first_keys = graph("Clip", graph("Sub", starts, reach), 0, graph("Sub", count, span))
    keys = graph("Add", first_keys, graph("Range", 0, span, 1))
    distances = graph("Sub", graph("Unsqueeze", keys, [1, 2]), graph("Unsqueeze", queries, [1, 3]))
    mask = graph("Where", graph("Greater", graph("Abs", distances), reach), _MASKED, 0.0)

    def attend(query: str, key: str, value: str) -> str:
        pairs = [(query, queries), (key, keys), (value, keys)]
        runs = [graph("Gather", graph("Squeeze", rows, [0]), places) for rows, places in pairs]
        mixed = graph("Flatten", graph("MultiHeadAttention", *runs, "", "", mask, num_heads=heads), axis=2)
        return graph("Unsqueeze", graph("Slice", mixed, [0], graph("Unsqueeze", count, [0])), [0])

    return attend


def _head(graph: _Graph, states: str) -> None:
    """What `Spans` and the linear layer of a `Network` compute."""

    def norm(rows: str, name: str) -> str:
        return graph("LayerNormalization", rows, f"{name}.weight", f"{name}.bias")

    def linear(rows: str, name: str) -> str:
        return graph("Gemm", rows, f"{name}.weight", f"{name}.bias", transB=1)

    states = graph("Squeeze", states, [0])
    template, question, answer = (
        graph("Cast", graph("Equal", "parts", int(part)), to=TensorProto.FLOAT)
        for part in (Part.TEMPLATE, Part.QUESTION, Part.ANSWER)
    )
    early = graph("LessOrEqual", graph("CumSum", answer, 1), float(OPENING_TOKENS))
    spans = graph("Concat", template, question, answer, graph("Where", early, answer, 0.0), axis=0)
    means = graph("Div", spans, graph("Max", graph("ReduceSum", spans, [1]), 1.0))
    scores = graph("Transpose", linear(norm(states, "pool.token_norm"), "pool.attend"))
    focus = graph("Softmax", graph("Where", graph("Greater", answer, 0.0), scores, _MASKED), output="focus")
    pooled = graph("MatMul", graph("Concat", means, focus, axis=0), states, output="pooled")
    normed = norm(graph("Flatten", pooled, axis=0), "pool.norm")
    graph("Squeeze", linear(normed, "classify"), [0], output="logits")
