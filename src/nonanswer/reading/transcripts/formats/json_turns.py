"""JSON from a speech recogniser, or with turns nested anywhere in it.

Every object that holds words is a segment. Those at one path in the document are one view of the event. A
recogniser gives several views of the same speech (words, sentences, utterances), of which the best is read.
An archive gives several parts (remarks, questions), which are all read.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise
from typing import Any

from nonanswer._util.cells import as_text
from nonanswer._util.text import squeeze
from nonanswer.reading.columns import SPEAKER_COLUMNS, TEXT_COLUMNS
from nonanswer.reading.transcripts.formats.captions import format_time, parse_time, without_tags
from nonanswer.reading.transcripts.records import CLOCK, SENTENCE_END, UNKNOWN, Line, Notes

Path = tuple[str, ...]

_SPEAKER_KEYS = (
    *("speakername", "speakerdisplayname", "speakerinfo"),
    *(name.replace("_", "") for name in SPEAKER_COLUMNS if name != "name"),
    *("speakertag", "participantrole", "participantdetails"),
)
_WEAK_SPEAKER_KEYS = ("name", "author", "from", "user", "role")
"""These give a speaker only beside the words, and only if nothing surer does."""
_TEXT_KEYS = (
    *("punctuatedword", "display", *TEXT_COLUMNS),
    *("word", "value", "paragraphs", "sentences", "message", "body"),
)
_START_KEYS = ("start", "starttime", "startoffset", "ts", "timestamp", "time", "beginaudiotime")
_MILLISECOND_KEYS = ("beginoffsetmillis", "startms", "offsetmilliseconds")
_WORD_LISTS = ("words", "items", "elements", "wordsegments", "tokens")
_READINGS = ("alternatives", "nbest")
"""Lists of rival readings, of which only the first counts."""
_LABELLED_ROW = re.compile(r"^[^:\n]{1,80}:\s", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class _Segment:
    text: str = ""
    speaker: str = ""
    channel: str = ""
    start: float | None = None
    """In seconds, or a whole number whose unit is not known."""
    number: int = 0
    """Its place in the document."""


def read_json(text: str, notes: Notes) -> list[Line]:
    try:
        document = json.loads(text, strict=False)
        views: dict[Path, list[_Segment]] = defaultdict(list)
        for number, (path, segment) in enumerate(
            _walk(_as_rows(_with_amazon_speakers(document)), (), _Segment())
        ):
            views[path].append(replace(segment, number=number))
        labelled = any(segment.speaker or segment.channel for view in views.values() for segment in view)
        script = [] if labelled else list(_find_script(document))
    except (ValueError, RecursionError) as error:
        raise notes.refusal(f"this JSON cannot be read ({error}). Export it again.") from None
    if script:
        return [Line(squeeze(row), f"segment {n}") for n, row in enumerate(filter(str.strip, script), 1)]
    segments = _choose_segments(views, notes)
    if not segments:
        raise notes.refusal(
            "this JSON has no `segments` or other list of objects with `speaker` and `text`. "
            "Export it as JSON with speaker labels, as captions or as text."
        )
    names = _list_names(document)
    whole = all(not isinstance(segment.start, float) for segment in segments)
    # AssemblyAI's times are milliseconds.
    unit = 0.001 if whole and "audio_duration" in document else 0 if whole else 1
    labelled = any(segment.speaker for segment in segments)
    return [
        Line(
            segment.text,
            format_time(segment.start * unit) if unit and segment.start is not None else f"segment {number}",
            opens=labelled,
            speaker=names.get(segment.speaker) or segment.speaker or (UNKNOWN if labelled else ""),
        )
        for number, segment in enumerate(segments, 1)
    ]


def _as_rows(document: Any) -> Any:
    """pandas writes a table column by column."""
    columns = list(document.values()) if isinstance(document, dict) else []
    if len(columns) < 2 or set(_SPEAKER_KEYS).isdisjoint(map(_plain_key, document)):
        return document
    if not all(isinstance(column, list | dict) and len(column) == len(columns[0]) for column in columns):
        return document
    cells = (column.values() if isinstance(column, dict) else column for column in columns)
    return [dict(zip(document, row, strict=True)) for row in zip(*cells, strict=True)]


def _find_script(value: Any) -> Iterator[str]:
    """The rows of a transcript that is kept as one string, a list of them, or pairs of name and words."""
    if isinstance(value, str):
        yield from _as_words(value).splitlines() if len(_LABELLED_ROW.findall(value)) > 1 else ()
    elif isinstance(value, list) and all(rows := list(map(_as_row, value))):
        yield from _find_script("\n".join(rows))
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _find_script(item)


def _as_row(item: Any) -> str:
    if isinstance(item, dict) and len(item) == 1:
        [(key, words)] = item.items()
        item = words if _plain_key(key) in _TEXT_KEYS else [key, words]
    is_pair = isinstance(item, list) and len(item) == 2 and all(isinstance(each, str) for each in item)
    return ": ".join(item) if is_pair else item + " " if isinstance(item, str) else ""


@lru_cache(maxsize=1024)
def _plain_key(key: str) -> str:
    return re.sub(r"[\W_]", "", key).casefold()


def _walk(value: Any, path: Path, outer: _Segment) -> Iterator[tuple[Path, _Segment]]:
    """The segments in a value. One without a speaker, channel or time has those of the object around it."""
    if isinstance(value, list):
        for index, item in enumerate(value[:1] if path[-1:] and path[-1] in _READINGS else value):
            inner = replace(outer, channel=str(index)) if path[-1:] == ("channels",) else outer
            yield from _walk(item, path or ("rows",), inner)
    elif isinstance(value, dict):
        fields = {_plain_key(key): field for key, field in value.items()}
        if fields.get("isfinal") is False or fields.get("ispartial") is True:
            return  # A live recogniser's first guess, which it gives again when it is sure.
        segment = _read_segment(fields, outer)
        if segment.text.strip() and (path or segment.speaker):
            name = "" if segment.speaker else _first_name(fields, _WEAK_SPEAKER_KEYS)
            yield ((*path, "name"), replace(segment, speaker=name)) if name else (path, segment)
            # Other text beside somebody's words is a note or a translation, unless it names a speaker.
            segment = replace(segment, speaker="")
        for key, field in fields.items():
            if isinstance(field, list | dict) and key not in _SPEAKER_KEYS:
                yield from _walk(field, (*path, key), segment)


def _first_name(fields: Mapping[str, Any], keys: Sequence[str]) -> str:
    return next(filter(None, (_as_name(fields[key]) for key in keys if key in fields)), "")


def _read_segment(fields: Mapping[str, Any], outer: _Segment) -> _Segment:
    texts = (fields.get(key) for key in _TEXT_KEYS)
    text = next(filter(None, map(_as_words, texts)), "")
    text = without_tags(text.replace("</p>", " ")) if text.startswith("<p") else text
    speaker = _first_name(fields, _SPEAKER_KEYS)
    if not speaker and text and isinstance(words := fields.get("words"), list):
        # WhisperX may leave the speaker off a segment whose words have one.
        speakers = {_as_name(word.get("speaker")) for word in words if isinstance(word, dict)} - {""}
        speaker = speakers.pop() if len(speakers) == 1 else ""
    channel = _as_name(fields.get("channellabel", fields.get("channel", fields.get("channeltag"))))
    starts = [_as_seconds(fields.get(key)) for key in _START_KEYS]
    starts += [time / 1000 for key in _MILLISECOND_KEYS if (time := _as_seconds(fields.get(key))) is not None]
    start = next((start for start in starts if start is not None), outer.start)
    return _Segment(text, speaker or outer.speaker, channel.removeprefix("ch_") or outer.channel, start)


def _as_words(value: Any) -> str:
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        value = " ".join(value)
    # Half an emoji, left where text was cut, cannot be written.
    return re.sub("[\ud800-\udfff]", "\ufffd", value) if isinstance(value, str) else ""


def _as_name(value: Any) -> str:
    if isinstance(value, dict):
        fields = {_plain_key(key): field for key, field in value.items()}
        parts = squeeze(f"{_as_name(fields.get('firstname'))} {_as_name(fields.get('lastname'))}")
        name = _first_name(fields, ("name", "displayname", "fullname", "speakername", "speakerdata"))
        return name or parts or _first_name(fields, ("label", "participantrole", "id"))
    return squeeze(_as_words(as_text(value))).rstrip(":") if isinstance(value, str | int | float) else ""


def _as_seconds(value: Any) -> float | None:
    value = value[0] if isinstance(value, list) and value else value
    if isinstance(value, str) and re.fullmatch(rf"{CLOCK}|\d+(?:\.\d+)?s?", value):
        value = parse_time(value.rstrip("s"))
    return value if isinstance(value, int | float) and 0 <= value < 1e9 else None


def _with_amazon_speakers(document: Any) -> Any:
    """Amazon's older results list the speakers' stretches of time apart from the words. Joins the two."""
    try:
        labels = document["results"]["speaker_labels"]
        [labels] = labels if isinstance(labels, list) else [labels]
        stretches = labels["segments"]
        changes = sorted((float(stretch["start_time"]), stretch["speaker_label"]) for stretch in stretches)
        speaker, done = changes[0][1], 0
        for item in document["results"]["items"]:
            while done < len(changes) and changes[done][0] <= float(item.get("start_time", -1)):
                speaker, done = changes[done][1], done + 1
            item.setdefault("speaker_label", speaker)
    except (LookupError, TypeError, AttributeError, ValueError):
        pass  # It is not Amazon's, or has no speakers.
    return document


def _list_names(document: Any) -> dict[str, str]:
    """The names that a top-level "speakers" gives to ids."""
    people = document.get("speakers", document.get("speaker_mapping")) if isinstance(document, dict) else None
    if isinstance(people, list):
        people = {_first_name(each, ("id", "speaker")): each for each in people if isinstance(each, dict)}
    if not isinstance(people, dict):
        return {}
    return {_as_name(key): _as_name(person) for key, person in people.items() if key}


def _choose_segments(views: Mapping[Path, Sequence[_Segment]], notes: Notes) -> list[_Segment]:
    of_words = {path for path, view in views.items() if _is_word_list(path, view)}
    read = {
        path: _with_channels(_join_words(view) if path in of_words else view) for path, view in views.items()
    }

    def rank(path: Path) -> tuple[int, ...]:
        """Views that tell voices apart come first, then timed ones, then whole sentences."""
        view = read[path]
        voices = min(2, len({segment.speaker for segment in view} - {""}))
        timed = any(segment.start is not None for segment in view)
        return voices, path[-1:] != ("name",), timed, path not in of_words, sum(len(s.text) for s in view)

    chosen: list[_Segment] = []
    heard: set[tuple[str, ...]] = set()
    ranked = sorted(read, key=rank, reverse=True)
    for path in ranked:
        view, phrases = read[path], _phrases(read[path])
        # Only phrases show that a view repeats another. One that is too short for them does if it is timed.
        repeats = len(phrases & heard) > 0.7 * len(phrases) if len(phrases) > 2 else view[0].start is not None
        if chosen and (repeats or path in of_words):
            continue
        if not chosen or (rank(path)[0] and rank(path)[1] >= rank(ranked[0])[1]):
            chosen += view
            heard |= phrases
        elif len(phrases) > 2:
            notes.miss(".".join(path), " ".join(segment.text for segment in view), "no speaker is given")
    in_time = len({segment.channel for segment in chosen}) > 1 and all(s.start is not None for s in chosen)
    chosen.sort(key=lambda segment: (segment.start or 0) if in_time else segment.number)
    return [replace(segment, text=squeeze(segment.text)) for segment in chosen]


def _is_word_list(path: Path, view: Sequence[_Segment]) -> bool:
    single = all(len(segment.text.split()) == 1 for segment in view)
    listed = not set(_WORD_LISTS).isdisjoint(path[-2:])
    return (single and len(view) > 8) or (listed and sum(len(s.text.split()) for s in view) < 1.5 * len(view))


def _phrases(view: Sequence[_Segment]) -> set[tuple[str, ...]]:
    words = re.findall(r"\w+", " ".join(segment.text for segment in view).casefold())
    return set(pairwise(words))


def _join_words(words: Sequence[_Segment]) -> list[_Segment]:
    """Sentences, or stretches between pauses, so that two channels can be put in order of time."""
    runs: list[list[_Segment]] = []
    # Google gives every word without its speaker first, and then again with it.
    owned = {(word.start, word.text) for word in words if word.speaker and word.start is not None}
    for word in (word for word in words if word.speaker or (word.start, word.text) not in owned):
        last = runs[-1][-1] if runs else None
        if last and not any(map(str.isalnum, word.text)):  # Punctuation has no speaker or time of its own.
            runs[-1][-1] = replace(last, text=last.text + word.text.strip())
            continue
        paused = last and isinstance(word.start, float) and word.start - (last.start or word.start) > 2
        if last and (word.speaker, word.channel) == (last.speaker, last.channel) and not paused:
            runs += [[]] if SENTENCE_END.search(last.text) else []
        else:
            runs.append([])
        runs[-1].append(word)
    return [replace(run[0], text=" ".join(word.text.strip() for word in run)) for run in runs]


def _with_channels(view: Sequence[_Segment]) -> list[_Segment]:
    """Where each side has a channel, speakers are numbered within it, or not at all."""
    speakers = defaultdict(set)
    for segment in view:
        speakers[segment.channel].add(segment.speaker)
    everyone = [speaker for each in speakers.values() for speaker in each]
    if len(speakers) < 2 or (all(everyone) and not any(map(str.isdigit, everyone))):
        return list(view)

    def name(segment: _Segment) -> str:
        several = len(speakers[segment.channel]) > 1
        return f"channel {segment.channel}" + (f" speaker {segment.speaker}" if several else "")

    return [replace(segment, speaker=name(segment)) for segment in view]
