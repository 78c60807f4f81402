"""How to reach an LLM and what to ask it."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, Field, ModelWrapValidatorHandler, ValidationError, model_validator

from nonanswer.errors import NonanswerError
from nonanswer.records import Labelled

Strategy = Literal["guide", "staged", "zero-shot", "few-shot", "cascade"]
MOST_ROWS_IN_A_CALL = 50

_ONLY_FOR: dict[str, tuple[Strategy, ...]] = {
    "examples": ("staged", "few-shot"),
    "samples": ("staged", "guide", "cascade"),
    "batch_size": ("zero-shot",),
    "shots": ("few-shot",),
    "share": ("cascade",),
    "sure_from": ("cascade",),
    "local_model": ("cascade",),
}


class LlmOptions(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    """The settings of an LLM judge, for `nonanswer.load("llm:NAME", llm=...)`.

    It holds no key: keys are read from the environment by the process that makes the calls.
    """

    base_url: str | None = Field(default=None, repr=False)
    """Without it, `OPENAI_BASE_URL`, or else OpenAI."""
    strategy: Strategy = "guide"
    """Unless it is named, `examples`, `samples` or `prompts` written for `staged` make it `staged`."""
    examples: tuple[Labelled, ...] = Field(default=(), repr=False)
    """Labelled rows to take examples from, in place of those that ship."""
    prompts: Path | None = None
    """A folder of templates that replace the shipped ones of the same name."""
    workers: int = Field(default=4, ge=1, le=64)
    """The most calls in flight at once."""
    samples: int = Field(default=1, ge=1, le=25)
    """How many times each row is judged. The samples vote."""
    batch_size: int = Field(default=8, ge=1, le=MOST_ROWS_IN_A_CALL)
    """The rows in each `zero-shot` call."""
    shots: int = Field(default=5, ge=1, le=200)
    """The examples in each `few-shot` prompt."""
    share: float = Field(default=1.0, ge=0, le=1)
    """The largest share of the rows that a cascade sends."""
    sure_from: float | None = Field(default=None, ge=0, le=1)
    """A cascade keeps rows with at least this confidence. Without it, those that are not `unsure`."""
    local_model: str | Path | None = None
    """The model that goes first in a cascade. Without it, the default model."""
    reply_tokens: int | None = Field(default=None, ge=1)
    """A fixed limit on each reply. Without it, the limit grows when a reply is cut off."""
    timeout: float = Field(default=300.0, gt=0, le=86_400)
    """Seconds to wait for one reply."""

    @property
    def rows_per_call(self) -> int:
        """How many unrelated rows share a call."""
        return self.batch_size if self.strategy == "zero-shot" else 1

    def _implies_staged(self) -> bool:
        if self.model_fields_set & {"examples", "samples"}:
            return True
        if self.prompts is None:
            return False
        from nonanswer.classifiers.llm.prompts import Prompts  # Jinja is slow to import.

        return Prompts(self.prompts).are_for_staged

    @model_validator(mode="wrap")
    @classmethod
    def _check(cls, fields: Any, validate: ModelWrapValidatorHandler[Self]) -> Self:
        try:
            options = validate(fields)
        except ValidationError as error:
            first = error.errors()[0]
            raise NonanswerError(f"{flag(str(first['loc'][0]))}: {first['msg']}.") from None
        if "strategy" not in options.model_fields_set and options._implies_staged():
            object.__setattr__(options, "strategy", "staged")
        for name, strategies in _ONLY_FOR.items():
            if name in options.model_fields_set and options.strategy not in strategies:
                raise NonanswerError(
                    f"{flag(name)} does nothing with the {options.strategy} strategy. "
                    f"Drop it, or use --strategy {' or '.join(strategies)}."
                )
        return options


def flag(name: str) -> str:
    """Spell an option as the command line does."""
    return f"--{name.replace('_', '-')}"
