"""What the terminal, the tables, the plots and the page say about a comparison."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from nonanswer import __version__
from nonanswer._util.text import count
from nonanswer.rates.adjustment import SampleFacts
from nonanswer.rates.coding import CoderAgreement, LevelAgreement
from nonanswer.rates.comparison import Difference, RateTable
from nonanswer.rates.sampling import FEWEST_CODED
from nonanswer.rates.tallies import METHODS, Rates, Share
from nonanswer.records import Measurement
from nonanswer.reporting.wording import DO_BETTER, MAY_DIFFER, error_rate, interval, percent

_ROUGH = 30
"""A rate from fewer coded rows gets a warning."""
_NAMED = 8
"""How many groups a warning names."""


class Caveat(NamedTuple):
    fact: str
    fix: str = ""
    """For whoever made the comparison. A published page leaves it out."""


def title(table: RateTable) -> str:
    subject = "Clarity of replies" if table.level == "clarity" else "Kinds of reply"
    by = f" by {' and '.join(table.columns)}" if table.columns else ""
    where = f", where {' and '.join(table.where)}" if table.where else ""
    return f"{subject}{by}{where}{', counting threads' if table.count == 'threads' else ''}"


def with_interval(share: Share) -> str:
    return f"{percent(share.rate)} ({interval(share.low, share.high)})"


def in_points(difference: Difference) -> str:
    gap, low, high = (
        f"{round(100 * value):+d}".replace("+0", "0")
        for value in (difference.difference, difference.low, difference.high)
    )
    return f"{gap} points ({low} to {high})"


def describe_size(table: RateTable, rates: Rates) -> str:
    """For example: 212 questions, 4 events, 50 coded."""
    sizes = [count(rates.n, table.count[:-1]), count(rates.events, "event")]
    return ", ".join([*sizes, f"{rates.coded:,} coded"] if table.adjusted else sizes)


def explain_no_rate(rates: Rates) -> str:
    return "Too few coded rows for a rate." if rates.n else "No classified question, so no rate."


def table_header(table: RateTable) -> list[str]:
    return [table.by, "n", "Events", *["Coded"] * table.adjusted, *table.labels]


def table_rows(table: RateTable) -> Iterator[list[str]]:
    for group, rates in table.groups.items():
        sizes = [rates.n, rates.events, *[rates.coded] * table.adjusted]
        shares = [with_interval(rates.shares[label]) if rates.shares else "-" for label in table.labels]
        yield [group, *(f"{size:,}" for size in sizes), *shares]


def list_notes(table: RateTable, measurements: Sequence[Measurement]) -> list[str]:
    """List what a reader needs in order to quote the rates. The first says whose rates they are."""
    found = [_adjusted_note(table, table.sample) if table.sample else _model_note(table, measurements)]
    if table.agreement:
        found.append(_describe_agreement(table.agreement))
    counts = "classified questions"
    if table.count == "threads":
        counts = (
            "threads of questions that press one point. An explicit answer at any attempt answers a thread; "
            "otherwise it has the label of its last attempt"
        )
    found.append(f"n counts {counts}." + (f" Left out: {_left_out(table)}." if table.left_out else ""))
    if table.cluster == "replies":
        found.append(
            "The 95% intervals allow for questions that share a reply, and say nothing of other events."
        )
    else:
        used = {rates.method for rates in table.groups.values()}
        found += [text for method, text in METHODS.items() if method in used]
    if table.corrections and table.adjusted:
        found.append(
            f"The labels that a person gave {count(table.corrections, 'chosen row')} are not used, "
            "because chosen rows are not a random sample."
        )
    elif table.corrections:
        corrected = sum(rates.corrected for rates in table.groups.values())
        checked = corrected + sum(rates.checked for rates in table.groups.values())
        found.append(f"A person checked {count(checked, table.count[:-1])}, and corrected {corrected:,}.")
    return found


def find_caveats(table: RateTable) -> Iterator[Caveat]:
    """Find what to check before relying on the rates."""
    if table.sample:
        yield from _sheet_caveats(table.sample)
        yield from _group_caveats(table, table.sample)
    elif len(table.models) > 1:
        models = ", ".join(f"{name} ({count(rows, 'row')})" for name, rows in table.models.items())
        yield Caveat(f"Mixed models: {models}. A difference in rates may come from the models.")
    if table.repeats:
        yield Caveat(f"{count(table.repeats, 'repeated row')} counted once.")
    if table.overruled:
        yield Caveat(f"{count(table.overruled, 'correction')} replaced by a later, different one.")
    if table.namesake:
        column = table.namesake.removeprefix("input_")
        yield Caveat(f"The input's own {column} column is called {table.namesake} in the results.")
    for sources in table.copies:
        yield Caveat(f"{' and '.join(sources)} have the same exchanges, which count once.")


def write_methods(table: RateTable, measurements: Sequence[Measurement]) -> str:
    """Write a paragraph on the data, model, sample, agreement and estimator, to publish as it is."""
    total = count(sum(rates.n for rates in table.groups.values()), table.count[:-1])
    where = f", keeping those whose {' and whose '.join(table.where)}" if table.where else ""
    kinds = "three levels of clarity" if table.level == "clarity" else "nine kinds of reply"
    models = f", model {' and '.join(table.models)}" if table.models else ""
    sentences = [f"We analysed {total} from {count(len(table.events), 'event')}{where}."]
    if table.left_out:
        sentences.append(f"Others had no label and were left out ({_left_out(table)}).")
    sentences.append(
        f"Each reply was classified by nonanswer {__version__}{models}, into the {kinds} of "
        "Thomas et al. (2024)."
    )
    if table.count == "threads":
        sentences.append(
            "Questions that press one point at one event form a thread, which counts as answered if any "
            "attempt drew an explicit answer, and otherwise takes the label of its last attempt."
        )
    clusters = (
        "reply and event" if any(each.method == "events" for each in table.groups.values()) else "reply"
    )
    if table.sample:
        sentences += _sample_methods(table, table.sample)
        sentences.append(
            "Rates were estimated by prediction-powered inference with power tuning (Angelopoulos et al., "
            "2023; Angelopoulos, Duchi and Zrnic, 2023), which uses the coded rows to remove the model's "
            "bias in each group. The 95% intervals are Wilson intervals for the effective sample size, "
            f"which allows for {'the sampling weights and for ' * bool(table.sample.strata)}clustering by "
            f"{clusters}."
        )
    else:
        if table.corrections:
            sentences.append(f"A person's label was used for {count(table.corrections, 'chosen row')}.")
        sentences += [
            "No random sample was coded, so the rates are the model's and do not allow for its mistakes.",
            _describe_errors(table, measurements),
            "The 95% intervals are Wilson intervals for the effective sample size (Korn and Graubard, 1998), "
            f"which allows for clustering by {clusters}.",
        ]
    if table.differences:
        sentences.append("Intervals for differences combine those of the two groups (Newcombe, 1998).")
    return " ".join(sentences)


def _model_note(table: RateTable, measurements: Sequence[Measurement]) -> str:
    models = f" ({', '.join(table.models)})" if table.models else ""
    return (
        f"These rates are the model's{models}, and the intervals leave out its mistakes. "
        f"{_describe_errors(table, measurements)} {DO_BETTER}"
    )


def _describe_errors(table: RateTable, measurements: Sequence[Measurement]) -> str:
    """Each measurement stands apart, under the name of its own test set and of whoever labelled that."""
    if table.level == "evasion":
        measurements = [
            Measurement(each.measured_on, each.rows, each.evasion_accuracy, None)
            for each in measurements
            if each.evasion_accuracy is not None
        ]
    if not measurements:
        return (
            "How often this model is wrong is not recorded, and it may be wrong more often for some speakers."
        )
    return f"Its {table.level} label was wrong on {'; '.join(map(error_rate, measurements))}. {MAY_DIFFER}"


def _adjusted_note(table: RateTable, sample: SampleFacts) -> str:
    return (
        "These rates estimate what the coders would find in all the rows. They are the model's, adjusted "
        f"for its mistakes with a random sample of {count(sample.used, 'coded row')}. "
        f"{_describe_accuracy(table, sample)}"
    ).strip()


def _describe_accuracy(table: RateTable, sample: SampleFacts) -> str:
    if sample.model_accuracy is None:
        return ""
    share = percent(sample.model_accuracy)
    weighted = ", weighted by stratum" if sample.strata else ""
    return f"The model gave the coders' {table.level} label on {share} of the coded rows{weighted}."


def _describe_agreement(agreement: CoderAgreement) -> str:
    kind = "Cohen's" if len(agreement.coders) == 2 else "Fleiss'"

    def describe(level: str, found: LevelAgreement) -> str:
        figures = (
            f" ({kind} kappa {found.kappa:.2f}, Krippendorff's alpha {found.alpha:.2f})"
            if found.kappa is not None
            else ""
        )
        return f"{percent(found.observed)} of {level} labels{figures}"

    levels = {"clarity": agreement.clarity, "evasion": agreement.evasion}
    agreed = " and ".join(describe(level, found) for level, found in levels.items() if found)
    return f"On the {count(agreement.rows, 'row')} coded more than once, the coders agreed on {agreed}."


def _sample_methods(table: RateTable, sample: SampleFacts) -> Iterator[str]:
    kind = (
        f"random sample, stratified by {' and '.join(sample.strata)},"
        if sample.strata
        else "simple random sample"
    )
    seeds = " and ".join(map(str, sample.seeds))
    coders = sum(rows > 0 for rows, _ in sample.coders.values())
    yield (
        f"We drew a {kind} of {sample.drawn:,} from {count(sample.population, 'classified question')} (seed "
        f"{seeds})."
    )
    done = [f"{rows:,}" for rows, _ in sample.coders.values() if rows]
    who = "one coder" if coders == 1 else f"{coders} coders ({', '.join(done[:-1])} and {done[-1]} rows)"
    yield (
        f"{'All' if sample.coded == sample.drawn else f'Of these, {sample.coded:,}'} were labelled by {who}, "
        "on a sheet that hid the model's labels and the speaker labels."
    )
    if sample.used < sample.coded:
        yield f"Of the coded rows, {sample.used:,} are among those analysed."
    yield (
        _describe_agreement(table.agreement)
        if table.agreement
        else ("No row was coded twice, so agreement between coders was not measured.")
    )
    if sample.settled:
        yield f"Adjudication settled {count(sample.settled, 'row')}."
    if table.agreement and coders > 2:
        yield "A row that was not adjudicated has its commonest label."
    if sample.tied:
        yield f"On {count(sample.tied, 'row')} the coders were evenly split, and each label counts in part."
    if sample.ruled_out:
        yield (
            f"The coders ruled out {count(sample.ruled_out, 'row')} as no question or the wrong reply, and "
            "the rates are among rows that they would not rule out."
        )
    if accuracy := _describe_accuracy(table, sample):
        yield accuracy


def _sheet_caveats(sample: SampleFacts) -> Iterator[Caveat]:
    for copy, original in sample.copies.items():
        yield Caveat(
            f"{copy} agrees with {original} on every row, so it is taken for a copy and not a second coder.",
            "Give each coder a blank sheet.",
        )
    for coder, (rows, drawn) in sample.coders.items():
        if rows < drawn:
            yield Caveat(f"{coder}: only {rows:,} of the {drawn:,} drawn rows are coded.")
    if sample.coded < sample.drawn:
        yield Caveat(
            f"The sample is incomplete: {count(sample.drawn - sample.coded, 'row')} with no label. The "
            "rates hold if the coders worked in the order of the draw, but not if they sorted, picked or "
            "skipped rows.",
            "Code the rest before you publish.",
        )
    if sample.missing or sample.added:
        yield Caveat(
            f"The results have changed since the draw: they lack {count(sample.missing, 'drawn row')}, and "
            f"have {count(sample.added, 'more row')}. The sample is taken to stand for them all."
        )
    if sample.tied:
        yield Caveat(
            f"The coders are evenly split on {count(sample.tied, 'row')}, where each label counts in part.",
            "Settle those (--disagreements FILE, then --coded FILE).",
        )


def _group_caveats(table: RateTable, sample: SampleFacts) -> Iterator[Caveat]:
    few, rough = [], []
    for name, rates in table.groups.items():
        if rates.n and not rates.shares and name not in sample.unreached:
            few.append(f"{name} ({rates.coded})")
        elif rates.shares and rates.coded < min(_ROUGH, rates.n):
            rough.append(f"{name} ({rates.coded})")
    if few:
        yield Caveat(
            f"Too few coded rows, so no rate: {_list(few)}. A group needs {FEWEST_CODED}.",
            "Code more rows, or draw the sample by the same column.",
        )
    if rough:
        yield Caveat(
            f"Few coded rows, so the rates are rough: {_list(rough)}.", f"Aim for {_ROUGH} in each group."
        )
    if sample.unreached:
        yield Caveat(
            f"Too few coded rows, so no rate: {_list(sample.unreached)}. Nothing is coded for some value of "
            f"{' and '.join(sample.strata)} there.",
            "Code the rest of the sheet.",
        )


def _left_out(table: RateTable) -> str:
    return ", ".join(f"{rows:,} {status.replace('_', ' ')}" for status, rows in table.left_out.items())


def _list(names: Sequence[str]) -> str:
    return ", ".join(names[:_NAMED]) + (f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else "")
