"""A chain of ONNX graphs, run so that a row's result depends on that row alone."""

import os
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import onnxruntime
from numpy.typing import NDArray

Arrays = dict[str, NDArray[Any]]


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Graphs:
    """Each row runs alone, unpadded, on one thread; threads take different rows.

    A batch would let its other rows move the quantisation ranges, and threads that shared a row could add up
    in another order. Either would change a label now and then.
    """

    def __init__(self, paths: Sequence[Path], threads: int | None = None) -> None:
        self.threads = threads or usable_cores()
        with ThreadPoolExecutor(self.threads) as pool:
            self._sessions = list(pool.map(open_graph, paths))

    def run(self, inputs: Mapping[str, NDArray[Any]]) -> Arrays:
        arrays = dict(inputs)
        for session in self._sessions:
            outputs = session.run(None, {entry.name: arrays[entry.name] for entry in session.get_inputs()})
            arrays |= {entry.name: value for entry, value in zip(session.get_outputs(), outputs, strict=True)}
        return arrays


def open_graph(path: Path) -> onnxruntime.InferenceSession:
    """Open an ONNX file, to run on one thread."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # It would keep a plan for each input length.
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
