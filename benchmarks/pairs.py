"""Pairs a second, as whole processes: the default model, its encoder in torch, and RoBERTa-large.

    python benchmarks/pairs.py TABLE

Each takes one row at a time, so nothing is padded. The two in torch have their pretrained fp32 weights and
no head, which changes no time. They download 2.4 GB first, untimed.
"""

import os
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from process import NONANSWER, measure
from tokenizers import Tokenizer

from nonanswer.classifiers.encoder.inputs import Tokeniser
from nonanswer.classifiers.encoder.manifest import SELECTOR, TOKENIZER, read_manifest
from nonanswer.classifiers.encoder.selector import Selector
from nonanswer.classifiers.loading import DEFAULT_MODEL
from nonanswer.reading.labelled import read_labelled

LARGE = "FacebookAI/roberta-large"
MANIFEST = read_manifest(DEFAULT_MODEL)


def our_ids(table: str) -> list[np.ndarray]:
    selector = Selector.model_validate_json((DEFAULT_MODEL / SELECTOR).read_bytes())
    tokeniser = Tokeniser(Tokenizer.from_file(str(DEFAULT_MODEL / TOKENIZER)), MANIFEST.input, selector)
    return [tokeniser(row.exchange).ids for row in read_labelled(table)]


def run_in_torch(name: str, table: str | None = None) -> None:
    """Without a table, it only fetches the model."""
    import torch
    from transformers import AutoModelForTextEncoding, AutoTokenizer

    model = AutoModelForTextEncoding.from_pretrained(name)
    if name == LARGE:
        tokenizer = AutoTokenizer.from_pretrained(name)
        exchanges = [row.exchange for row in read_labelled(table)] if table else []
        rows = [[tokenizer(e.question, e.answer, truncation=True)["input_ids"]] for e in exchanges]
    else:
        rows = our_ids(table) if table else []
    with torch.inference_mode():
        for ids in rows:
            model(input_ids=torch.tensor(ids))


def operations_a_token() -> int:
    """In the products with the encoder's weights. Attention's own products are left out."""
    import onnx

    graphs = [onnx.load(DEFAULT_MODEL / name, load_external_data=False).graph for name in MANIFEST.graphs]
    weights = [tensor for graph in graphs for tensor in graph.initializer if tensor.name.endswith(".int8")]
    return 2 * sum(tensor.dims[0] * tensor.dims[1] for tensor in weights)


def int8_peak(size: int = 1024, repeats: int = 20) -> float:
    """The most operations a second that ONNX Runtime reaches here, with a large product on each core."""
    import onnx
    import onnxruntime

    model = onnx.parser.parse_model(
        f"""<ir_version: 9, opset_import: ["" : 20]>
        peak (uint8[{size}, {size}] rows) => (int32[{size}, {size}] result) {{
            result = MatMulInteger(rows, weights)
        }}"""
    )
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.ones((size, size), np.int8), "weights"))
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    feeds = [{"rows": np.ones((size, size), np.uint8)}] * repeats * os.cpu_count()
    seconds = []
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for _ in range(5):
            start = time.perf_counter()
            sum(pool.map(lambda feed: len(session.run(None, feed)), feeds))
            seconds.append(time.perf_counter() - start)
    return len(feeds) * 2 * size**3 / min(seconds)


def main(table: str) -> None:
    in_torch = (sys.executable, __file__, "--torch")
    for name in (MANIFEST.backbone, LARGE):
        measure(*in_torch, name)
    with tempfile.TemporaryDirectory() as folder:
        costs = {
            "nonanswer analyze": measure(NONANSWER, "analyze", table, "-o", Path(folder, "results.csv")),
            f"{MANIFEST.backbone}, the same tokens": measure(*in_torch, MANIFEST.backbone, table),
            f"{LARGE}, up to 512 tokens": measure(*in_torch, LARGE, table),
        }
    rows, (ours, _) = our_ids(table), costs["nonanswer analyze"]
    print(f"{len(rows)} rows on {os.cpu_count()} cores")
    print(f"{'':45}{'seconds':>9}{'pairs/s':>9}{'peak MB':>9}{'x ours':>8}")
    for name, (seconds, megabytes) in costs.items():
        print(f"{name:45}{seconds:9.1f}{len(rows) / seconds:9.2f}{megabytes:9.0f}{seconds / ours:8.1f}")
    speed, peak = sum(ids.size for ids in rows) * operations_a_token() / ours, int8_peak()
    print(
        f"G operations a second: ours {speed / 1e9:.0f}, the int8 peak {peak / 1e9:.0f} ({speed / peak:.0%})"
    )


if __name__ == "__main__":
    if sys.argv[1] == "--torch":
        run_in_torch(*sys.argv[2:])
    else:
        main(sys.argv[1])
