"""Did they answer the question?"""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

# Without this, merely importing ONNX Runtime stores a device id and queues an event for Microsoft.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

if TYPE_CHECKING:
    from nonanswer.api import analyze, evaluate, parse, train
    from nonanswer.classifiers.llm.options import LlmOptions
    from nonanswer.classifiers.loading import load
    from nonanswer.errors import NonanswerError
    from nonanswer.estimation import Comparison, Sample, compare, sample
    from nonanswer.reading.columns import Columns
    from nonanswer.records import Exchange, Review, Verdict
    from nonanswer.results import Results

__version__ = "0.2.0"
__all__ = [
    "Columns",
    "Comparison",
    "Exchange",
    "LlmOptions",
    "NonanswerError",
    "Results",
    "Review",
    "Sample",
    "Verdict",
    "analyze",
    "compare",
    "evaluate",
    "load",
    "parse",
    "sample",
    "train",
]

# Each is imported on first use, so that the command line starts quickly.
_HOMES = {
    "Columns": "reading.columns",
    "Comparison": "estimation",
    "Exchange": "records",
    "LlmOptions": "classifiers.llm.options",
    "NonanswerError": "errors",
    "Results": "results",
    "Review": "records",
    "Sample": "estimation",
    "Verdict": "records",
    "analyze": "api",
    "compare": "estimation",
    "evaluate": "api",
    "load": "classifiers.loading",
    "parse": "api",
    "sample": "estimation",
    "train": "api",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
