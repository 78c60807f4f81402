"""The papers' LLM experiments, for the LLMs that the user names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from nonanswer.classifiers.llm.options import LlmOptions, flag
from nonanswer.classifiers.llm.usage import Metered
from nonanswer.classifiers.loading import LLM_PREFIX, load, names_llm
from nonanswer.errors import NonanswerError
from nonanswer.experiments.data import Dataset, label_shares
from nonanswer.experiments.paper import Llm
from nonanswer.experiments.scores import Scores, collect_scores, compute_scores
from nonanswer.records import Labelled
from nonanswer.taxonomy import slug

SOURCE_PREFIX = "llm-"


@dataclass(frozen=True)
class Judge:
    name: str
    classifier: Metered
    split: str
    gold: list[Labelled]

    @property
    def source(self) -> str:
        """Its name among the scores, which is a published row's if the model is the same."""
        return SOURCE_PREFIX + slug(self.name.rsplit("/", 1)[-1])

    def estimate(self) -> str:
        usage = self.classifier.estimate(row.exchange for row in self.gold)
        return f"{self.name} at {self.classifier.server}: {usage}"

    def scores(self) -> tuple[Scores, list[str]]:
        """The scores, and the reason for each row that failed."""
        verdicts = self.classifier.classify(row.exchange for row in self.gold)
        predicted = [Labelled(verdict.exchange, verdict.clarity, verdict.evasion) for verdict in verdicts]
        failures = [verdict.reason for verdict in verdicts if verdict.status != "classified"]
        found = label_shares(self.split, predicted) | {"failed": len(failures)}
        if len(failures) < len(verdicts):
            found |= {
                f"{self.split}/{name}": value for name, value in compute_scores(predicted, self.gold).items()
            }
        return collect_scores(self.source, [found]), failures


def check_models(models: Sequence[str], options: Mapping[str, Any]) -> None:
    for model in models:
        if not names_llm(model):
            raise NonanswerError(
                f"--model {model}: here it is default, large or an LLM, as in --model {LLM_PREFIX}{model}."
            )
    if options and not models:
        raise NonanswerError(
            f"{flag(min(options))} is for an LLM. Name one with --model llm:NAME, or drop it."
        )


def open_judges(
    models: Sequence[str], options: Mapping[str, Any], settings: Llm, data: Dataset
) -> list[Judge]:
    """Sends nothing yet."""
    examples: dict[str, Any] = {"examples": data.train} if settings.strategy == "few-shot" else {}
    judges: dict[str, Judge] = {}
    for model in dict.fromkeys(models):
        classifier = load(model, llm=LlmOptions(strategy=settings.strategy, **examples, **options))
        assert isinstance(classifier, Metered)
        judge = Judge(model.removeprefix(LLM_PREFIX), classifier, settings.rows, getattr(data, settings.rows))
        if judges.setdefault(judge.source, judge) is not judge:
            raise NonanswerError(f"{model}: an earlier --model has the same last name. Give them two runs.")
    return list(judges.values())
