"""Which labels are one person."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from difflib import SequenceMatcher, get_close_matches
from itertools import filterfalse, pairwise

from nonanswer._util.names import TITLES, name_words, names_nobody
from nonanswer.reading.transcripts.records import Notes, Speech
from nonanswer.reading.transcripts.speakers.names import Name, is_shared, parse_name
from nonanswer.reading.transcripts.turns.names import is_name, without_description

_OFFICE_HOLDER = re.compile(r"(The [^()]+|(?:Mr|Madam) Deputy Speaker) \(([^()]+ [^()]+)\)(?: \([^()]+\))?")
_SAME_TITLE = {"chairman": "chair", "chairwoman": "chair", "sen": "senator", "rep": "representative"}
_SAME_TITLE |= {"gov": "governor", "doctor": "dr", "gen": "general", "mrs": "ms", "miss": "ms"}
_SAME_TITLE |= {"sec": "secretary", "pres": "president", "adm": "admiral", "amb": "ambassador"}
_SAME_TITLE |= {"lt": "lieutenant", "col": "colonel", "maj": "major", "prof": "professor"}
_COURTESY_TITLES, _OFFICES = {"mr", "ms", "dr"}, TITLES | {"host"}
_MAX_NAMESAKES = 30
"""A label is compared with at most this many others, so that time stays linear."""


def name_speakers(
    speeches: Sequence[Speech], aliases: Mapping[str, str], notes: Notes
) -> tuple[list[Speech], dict[str, str]]:
    """Give each person one label. Return the speeches with it, and that label for each spelling."""
    labels = _short_labels([speech.speaker for speech in speeches])
    # In court, the witness is "A" when answering counsel's question and "THE WITNESS" after an objection.
    renamed = {"THE WITNESS": "A"} if {"A", "THE WITNESS"} <= set(labels) else {}
    person = _merge([renamed.get(label, label) for label in labels], set(), Notes("")) if aliases else {}
    spellings: dict[str, set[str]] = defaultdict(set)
    for written, label in {(speech.speaker, label) for speech, label in zip(speeches, labels, strict=True)}:
        # An alias for the name that is shown renames every spelling of it.
        for form in (written, label, person.get(renamed.get(label, label), label)):
            spellings[_letters(form)].add(label)
    for old, new in aliases.items():
        if not spellings[_letters(old)]:
            notes.warn(f"no speaker is labelled {old!r}, so that alias was not used.")
        renamed |= dict.fromkeys(spellings[_letters(old)], new)
    person = _merge([renamed.get(label, label) for label in labels], set(renamed.values()), notes)
    person |= {old: person[new] for old, new in renamed.items()}
    named = [replace(speech, speaker=person[label]) for speech, label in zip(speeches, labels, strict=True)]
    return named, person | {old.speaker: new.speaker for old, new in zip(speeches, named, strict=True)}


def find_people(wanted: Iterable[str], person: Mapping[str, str], notes: Notes) -> set[str]:
    """Find the people whom the user named, in full or in part."""
    people, missing = set(), []
    for name in wanted:
        words = name_words(name)
        fitting = [label for label in person if words and set(words) <= set(name_words(label))]
        found = {person[label] for label in [x for x in fitting if name_words(x) == words] or fitting}
        if len(found) > 1:
            raise notes.refusal(
                f"the answerer {name!r} could be {' or '.join(sorted(found))}. Give the full label."
            )
        people |= found
        missing += [] if found else [repr(name)]
    if missing:
        speakers = ", ".join(list(dict.fromkeys(person.values()))[:12])
        message = f"no speaker is called {' or '.join(missing)}. The speakers include: {speakers}."
        if not people:
            raise notes.refusal(message)
        notes.warn(message)
    return people


def _short_labels(labels: Sequence[str]) -> list[str]:
    """Labels without their descriptions. After `The Minister (Ann Ross)`, `The Minister` is Ann Ross."""
    seats: dict[str, set[str]] = defaultdict(set)
    short = []
    described: dict[str, set[str]] = defaultdict(set)
    for label in set(labels):
        described[label.partition(", ")[2]].add(without_description(label))
    # Likewise after `ANN ROSS, PREMIER`, if nobody else is described so.
    offices = (job for job in described if job.isupper() and _OFFICES.issuperset(name_words(job)))
    holders = {job: min(described[job]) for job in offices if len(described[job]) == 1 and not is_shared(job)}
    for label in labels:
        if (match := _OFFICE_HOLDER.fullmatch(label)) and is_name(match[2]):
            holders[match[1]] = match[2]
        short.append(holders.get(match[1] if match else label) or without_description(label))
        if "(" in label and not match and is_name(aside := label.partition("(")[2].partition(")")[0]):
            seats[short[-1]].add(aside)
    # `Mr Ross (Leeds)` and `Mr Ross (York)` differ only in their descriptions, as do a trial's witnesses.
    kept = {"Q", "A", *(name for name in seats if len(seats[name]) > 1)}
    return [label if name in kept else name for label, name in zip(labels, short, strict=True)]


def _merge(labels: Sequence[str], chosen: set[str], notes: Notes) -> dict[str, str]:
    """The name to show for each label: one that was `chosen` by an alias, or else the most frequent."""
    counts, neighbours = Counter(labels), {frozenset(pair) for pair in pairwise(labels)}
    run_together = {label.replace(" ", "") for label in counts if " " in label}
    shown: dict[str, str] = {}
    for group in _group_labels(counts, neighbours, notes):
        shown |= dict.fromkeys(
            group, max(group, key=lambda x: (x in chosen, x not in run_together, counts[x]))
        )
    for label, other in _find_typos(list(dict.fromkeys(shown.values())), counts):
        if counts[other] > 1 and _is_slip(label, other) and frozenset((label, other)) not in neighbours:
            notes.warn(f"{label} was read as a misspelling of {other}.")
            shown[label] = other
        else:
            notes.warn(f"{label} may be a misspelling of {other}. If so, add --alias '{label}={other}'.")
    return shown


def _group_labels(counts: Counter[str], neighbours: set[frozenset[str]], notes: Notes) -> list[list[str]]:
    surnames = Counter(parse_name(label).surname for label in counts)
    by_word: dict[str, list[list[str]]] = defaultdict(list)
    by_letters: dict[str, list[str]] = {}
    groups: list[list[str]] = []
    # The fullest names come first, so that a shorter one finds everybody whom it might be.
    for label in sorted(counts, key=lambda label: [-len(part) for part in _detail(parse_name(label))]):
        name = parse_name(label)
        # Among very many namesakes, one that fits is not shown to be the only one.
        common = max(surnames[name.surname], len(by_word[name.surname])) > _MAX_NAMESAKES
        namesakes = [] if common or name.surname in ("q", "a") else by_word[name.surname]
        fits = [group for group in namesakes if all(_may_be(label, o, neighbours, counts[o]) for o in group)]
        fits = [by_letters[_letters(label)]] if _letters(label) in by_letters else fits
        if len(fits) > 1:
            options = " or ".join(group[0] for group in fits)
            notes.warn(
                f"{label} is ambiguous: it could be {options}. It is kept apart; settle it with --alias."
            )
        group = by_letters[_letters(label)] = fits[0] if len(fits) == 1 else []
        if not group:
            groups.append(group)
            # Broadcasters label "ANN ROSS" once and "AR" from then on.
            monogram = "".join(word[0] for word in (*name.given, name.surname) if word)
            for word in {name.surname, *name.given[:1], *([monogram] if name.given else [])}:
                by_word[word].append(group)
        group.append(label)
    return groups


def _letters(label: str) -> str:
    return "".join(name_words(label)) or label


def _detail(name: Name) -> tuple[Sequence[str], ...]:
    return name.given, name.seat, name.initials, name.titles


def _may_be(label: str, fuller: str, neighbours: set[frozenset[str]], fuller_uses: int) -> bool:
    a, b = parse_name(label), parse_name(fuller)
    if ("(" in label and "(" in fuller) or (a.seat and b.seat and a.seat != b.seat):
        return False
    initials = (*b.initials, *(given[0] for given in b.given))
    if a.initials and initials and a.initials[0] not in initials:
        return False
    in_conversation = frozenset((label, fuller)) in neighbours
    if a.surname != b.surname:
        return not any(_detail(a)) and not in_conversation  # A first name alone, or initials.
    if a.given and b.given:
        return a.given == b.given or (_alike(a.given[0], b.given[0]) and not in_conversation)
    titles = [{_SAME_TITLE.get(title, title) for title in name.titles} for name in (a, b)]
    if all(titles) and titles[0] != titles[1] and not (b.given and titles[0] <= titles[1]):
        # "PRESS SECRETARY ANN ROSS" is introduced once, and is "MS. ROSS" from then on.
        introduced = bool(b.given) and fuller_uses == 1 and not in_conversation
        return introduced and titles[0] <= _COURTESY_TITLES and _COURTESY_TITLES.isdisjoint(titles[1])
    return not (in_conversation and a.titles and not b.titles)


def _alike(a: str, b: str) -> bool:
    """`Tim` and `Timothy`, or `Colette` and `Collette`."""
    return a.startswith(b) or b.startswith(a) or (a[0] == b[0] and SequenceMatcher(None, a, b).ratio() > 0.82)


def _find_typos(people: Sequence[str], counts: Counter[str]) -> Iterator[tuple[str, str]]:
    """Each label that is used once and, titles aside, is spelt almost like another, with that other."""
    usual: dict[str, str] = {}
    for label in sorted(filterfalse(names_nobody, people), key=counts.__getitem__, reverse=True):
        name = " ".join([*parse_name(label).given, parse_name(label).surname])
        if counts[label] == 1 and name not in usual and not name[-1:].isdigit():
            yield from ((label, usual[other]) for other in get_close_matches(name, usual, n=1, cutoff=0.82))
        if len(usual) < _MAX_NAMESAKES:
            usual[name] = label


def _is_slip(label: str, other: str) -> bool:
    """Whether only the surname differs, and in swapped or doubled letters or after the same given name."""
    a, b = parse_name(label), parse_name(other)
    alike = set(a.surname) == set(b.surname) or (bool(a.given) and _alike(a.surname, b.surname))
    return alike and _detail(a) == _detail(b)
