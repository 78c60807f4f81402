"""How to reach an LLM and what to ask it."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, Field, ModelWrapValidatorHandler, ValidationError, model_validator

from nonanswer.errors import NonanswerError
from nonanswer.records import Labelled

Strategy = Literal["staged", "zero-shot", "few-shot", "cascade"]

_ONLY_FOR: dict[str, tuple[Strategy, ...]] = {
    "examples": ("staged", "few-shot"),
    "samples": ("staged", "cascade"),
    "batch_size": ("zero-shot",),
    "shots": ("few-shot",),
    "share": ("cascade",),
    "sure_from": ("cascade",),
    "local_model": ("cascade",),
}


class LlmOptions(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    """Holds no key: keys are read from the environment by the process that makes the calls."""

    base_url: str | None = Field(default=None, repr=False)
    """Without it, `OPENAI_BASE_URL`, or else OpenAI."""
    strategy: Strategy = "staged"
    examples: tuple[Labelled, ...] = Field(default=(), repr=False)
    """Labelled rows to take examples from, in place of those that ship."""
    prompts: Path | None = None
    """A folder of templates that replace the shipped ones of the same name."""
    workers: int = Field(default=4, ge=1, le=64)
    """The most calls in flight at once."""
    samples: int = Field(default=1, ge=1, le=25)
    batch_size: int = Field(default=8, ge=1, le=50)
    shots: int = Field(default=5, ge=1, le=200)
    share: float = Field(default=1.0, ge=0, le=1)
    """The largest share of the rows that a cascade sends."""
    sure_from: float | None = Field(default=None, ge=0, le=1)
    """A cascade keeps rows with at least this confidence. Without it, those that are not `unsure`."""
    local_model: str | Path | None = None
    reply_tokens: int | None = Field(default=None, ge=1)
    """A fixed limit on each reply. Without it, the limit grows when a reply is cut off."""
    timeout: float = Field(default=300.0, gt=0, le=86_400)
    """Seconds to wait for one reply."""

    @property
    def rows_per_call(self) -> int:
        return self.batch_size if self.strategy == "zero-shot" else 1

    @model_validator(mode="wrap")
    @classmethod
    def _check(cls, fields: Any, validate: ModelWrapValidatorHandler[Self]) -> Self:
        try:
            options = validate(fields)
        except ValidationError as error:
            first = error.errors()[0]
            raise NonanswerError(f"{flag(str(first['loc'][0]))}: {first['msg']}.") from None
        for name, strategies in _ONLY_FOR.items():
            if name in options.model_fields_set and options.strategy not in strategies:
                raise NonanswerError(
                    f"{flag(name)} does nothing with the {options.strategy} strategy. "
                    f"Drop it, or use --strategy {' or '.join(strategies)}."
                )
        return options


def flag(name: str) -> str:
    """An option as the command line spells it."""
    return f"--{name.replace('_', '-')}"
