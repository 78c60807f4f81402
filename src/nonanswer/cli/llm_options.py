"""The options that commands share for `--model llm:NAME`, and what they print about its use."""

import inspect
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from nonanswer.errors import NonanswerError

if TYPE_CHECKING:
    from nonanswer.classifiers.base import Classifier
    from nonanswer.classifiers.llm.options import LlmOptions
    from nonanswer.records import Exchange

Model = Annotated[
    str | None,
    typer.Option(
        "--model",
        metavar="MODEL",
        help="large, a model folder, a Hugging Face id, or llm:NAME. [default: built in]",
    ),
]

DryRun = Annotated[
    bool, typer.Option("--dry-run", help="LLM: estimate the calls and tokens, and send and write nothing.")
]

_OPTIONS = {
    "base_url": (str, "URL", "the address of an OpenAI-compatible server. [default: OpenAI]"),
    "strategy": (str, "NAME", "one of guide, staged, zero-shot, few-shot or cascade. [default: guide]"),
    "examples": (Path, "FILE", "a labelled table to take examples from (staged, few-shot)."),
    "prompts": (Path, "DIR", "your own templates; see `nonanswer prompts`."),
    "workers": (int, "N", "the most calls in flight at once. [default: 4]"),
    "samples": (int, "N", "judge each row N times and vote (staged, guide, cascade). [default: 1]"),
    "batch_size": (int, "N", "rows in each call (zero-shot). [default: 8]"),
    "shots": (int, "N", "examples in each prompt (few-shot). [default: 5]"),
    "share": (float, "S", "send at most this share of all rows, 0 to 1 (cascade). [default: 1]"),
    "sure_from": (
        float,
        "P",
        "keep rows with this confidence or more (cascade). [default: those not unsure]",
    ),
    "local_model": (str, "MODEL", "the model that goes first (cascade). [default: built in]"),
    "reply_tokens": (int, "N", "a fixed limit on the length of each reply."),
    "timeout": (float, "SECONDS", "how long to wait for one reply. [default: 300]"),
}


def with_llm_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options above, which it receives together as its `llm` parameter."""

    @wraps(command)
    def wrapper(**values: Any) -> None:
        given = {name: value for name in _OPTIONS if (value := values.pop(name)) is not None}
        command(**values, llm=_llm_options(given))

    own = [each for each in inspect.signature(command).parameters.values() if each.name != "llm"]
    added = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=None,
            annotation=Annotated[
                kind | None, typer.Option(f"--{name.replace('_', '-')}", metavar=metavar, help=f"LLM: {text}")
            ],
        )
        for name, (kind, metavar, text) in _OPTIONS.items()
    ]
    vars(wrapper)["__signature__"] = inspect.Signature(own + added)
    wrapper.__annotations__ = {each.name: each.annotation for each in own + added}
    return wrapper


def _llm_options(given: dict[str, Any]) -> "LlmOptions":
    from nonanswer.classifiers.llm.options import LlmOptions

    if "examples" in given:
        from nonanswer.reading.labelled import read_labelled

        given["examples"] = read_labelled(given["examples"])
    return LlmOptions(**given)


def show_estimate(classifier: "Classifier", exchanges: Iterable["Exchange"]) -> None:
    from nonanswer.classifiers.llm.usage import Metered

    if not isinstance(classifier, Metered):
        raise NonanswerError("--dry-run is for an LLM. Name one with --model llm:NAME, or drop it.")
    typer.echo(f"Dry run, nothing sent. Estimate for {classifier.server}: {classifier.estimate(exchanges)}")


@contextmanager
def reporting_usage(classifier: "Classifier") -> Iterator[None]:
    """Say what an LLM used, however the block ends."""
    from nonanswer.classifiers.llm.usage import Metered

    try:
        yield
    finally:
        if isinstance(classifier, Metered):
            typer.echo(f"Used at {classifier.server}: {classifier.usage}", err=True)
