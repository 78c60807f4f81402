"""What `nonanswer.analyze` returns."""

import time
import warnings as python_warnings
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from itertools import islice
from pathlib import Path
from typing import Literal, Self, SupportsIndex, overload

from nonanswer._util.arguments import PathName, check_destinations, check_type, is_one_of
from nonanswer._util.files import refuse_overwrite
from nonanswer._util.text import count
from nonanswer.errors import NonanswerError
from nonanswer.matching import RowKey
from nonanswer.pipeline.analysis import Analysis, describe_omissions
from nonanswer.pipeline.corrections import Correction, RowId
from nonanswer.pipeline.protection import refuse_loss
from nonanswer.rates.tallies import Rates, rates_by_speaker
from nonanswer.reading.transcripts import Transcript
from nonanswer.records import Measurement, Missed, Omitted, Verdict, Verdicts
from nonanswer.reporting import wording
from nonanswer.reporting.html.notebook import render_notebook
from nonanswer.reporting.outputs import check_outputs, check_room, write_outputs

_LINES_SHOWN = 10


class Results(Verdicts):
    """A list of verdicts in the order of their exchanges, with all else that the run has to say.

    Attributes:
        warnings: What to check before relying on the rows.
        failures: Each input that could not be read, and the rows that the model failed on.
        missed: The likely questions that got no row.
        unread: The parts of a file that may hold speech, and are in no exchange.
        transcripts: How each transcript was read, by its name.
        measurements: How often the model was wrong on rows that it was not trained on.
    """

    def __init__(
        self,
        verdicts: Iterable[Verdict] = (),
        *,
        measurements: Sequence[Measurement] = (),
        warnings: Iterable[str] = (),
        failures: Iterable[str] = (),
        missed: Iterable[Missed] = (),
        unread: Iterable[Omitted] = (),
        transcripts: Mapping[str, Transcript] | None = None,
    ) -> None:
        check_type(verdicts, Iterable, "verdicts", "a list of verdicts")
        super().__init__(verdicts)
        for verdict in self:
            check_type(verdict, Verdict, "verdicts", "only verdicts")
        self.measurements = tuple(measurements)
        self.warnings, self.failures = list(warnings), list(failures)
        self.missed, self.unread = list(missed), list(unread)
        self.transcripts = dict(transcripts or {})
        shown_apart = describe_omissions(self.missed, self.unread)
        self._notices = self.failures + [each for each in self.warnings if each not in shown_apart]
        self._inputs: Sequence[Path] = ()
        self._given: Mapping[RowId, Correction] = {}
        self._unmatched: Sequence[Correction] = ()
        self._aliases: Mapping[str, str] = {}

    @classmethod
    def of(cls, run: Analysis, transcripts: Mapping[str, Transcript]) -> "Results":
        """Take what a finished run holds."""
        results = cls(
            run.verdicts,
            measurements=run.classifier.measurements,
            warnings=run.warnings,
            failures=run.failures,
            missed=run.missed,
            unread=run.unread,
            transcripts=transcripts,
        )
        results._notices, results._inputs, results._aliases = (
            run.notices,
            run.paths,
            run.settings.reader.aliases,
        )
        results._given, results._unmatched = run.corrections.matched, run.corrections.unmatched
        return results

    @overload
    def __getitem__(self, index: SupportsIndex) -> Verdict: ...
    @overload
    def __getitem__(self, index: slice) -> Self: ...
    def __getitem__(self, index: SupportsIndex | slice) -> Verdict | Self:
        """Give a verdict, or a slice that keeps what the run has to say."""
        if not isinstance(index, slice):
            return super().__getitem__(index)
        part = copy(self)
        part[:] = super().__getitem__(index)
        return part

    @property
    def skipped(self) -> list[Omitted]:
        """The parts of the transcripts that are known not to be speech, such as headings."""
        return [Omitted(name, *part) for name, read in self.transcripts.items() for part in read.skipped]

    def rates(self, level: Literal["clarity", "evasion"] = "clarity") -> dict[str, Rates]:
        """Give each answerer's share of each label, with its 95% interval.

        Args:
            level: "clarity" for the three labels, or "evasion" for the nine.
        """
        if not is_one_of(level, ("clarity", "evasion")):
            raise NonanswerError(f"level: give 'clarity' or 'evasion', not {level!r}.")
        return rates_by_speaker(self, level)

    def save(self, *paths: PathName, overwrite: bool = False) -> None:
        """Write the results to one or more files, all or none.

        Args:
            paths: Names that end in .csv, .xlsx, .jsonl, .parquet or, for the report, .html.
            overwrite: Replace a file even if that loses corrections or notes that a person put in it.
        """
        outputs = check_destinations(paths)
        check_outputs(outputs)
        check_room(outputs, len(self))
        refuse_overwrite(outputs, self._inputs)
        messages = []
        if not overwrite:
            exchanges = [verdict.exchange for verdict in self]
            messages = refuse_loss(outputs, exchanges, self._reviews(), self._unmatched, self._aliases)
        try:
            write_outputs(
                self, outputs, self.measurements, self._notices, messages.append, self.missed, self.unread
            )
        except OSError as error:
            raise NonanswerError(f"{error.filename or outputs[0]}: {error.strerror or error}.") from error
        for message in messages:
            python_warnings.warn(message, stacklevel=2)

    def _reviews(self) -> dict[RowId, Correction]:
        """The reviews that the verdicts now have, which a caller may have changed since the run."""
        reviews = {}
        for verdict in self:
            row, review = (verdict.exchange.source, verdict.exchange.id), verdict.review
            given = self._given.get(row)
            if given and given.review == review:
                reviews[row] = given
            elif any(review.content) or review.at:
                reviews[row] = Correction(RowKey.of(verdict.exchange), review, "these results", time.time())
        return reviews

    def __repr__(self) -> str:
        lines = [f"Results: {count(len(self), 'question')}"]
        for speaker, rates in islice(self.rates().items(), _LINES_SHOWN):
            shares = [f"{label} {wording.percent(share.rate)}" for label, share in rates.shares.items()]
            lines.append(f"  {wording.name(speaker)}: {', '.join([f'{rates.n:,} labelled', *shares])}")
        lines += [f"  Failure: {wording.name(each)}" for each in self.failures[:_LINES_SHOWN]]
        lines += [f"  Warning: {wording.name(each)}" for each in self.warnings[:_LINES_SHOWN]]
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        return render_notebook(self, self.rates(), self.measurements, self.failures, self.warnings)
