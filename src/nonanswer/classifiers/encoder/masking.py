"""People's names replaced by placeholders, in what a model reads. Quotes keep the names."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from nonanswer._util.text import word_set
from nonanswer.classifiers.encoder.passages import Passage

Kind = Literal["naive", "aware"]

RECOGNISER = "recogniser"
ANYONE = "[PERSON]"
NUMBERED = tuple(f"[PERSON_{number}]" for number in range(1, 33))
"""Any more people in one exchange are `ANYONE`."""

_HONORIFICS = {"mr": "m", "mister": "m", "sir": "m", "mrs": "f", "ms": "f", "miss": "f", "madam": "f"}
_TITLES = word_set(
    "the president vice prime minister chancellor secretary senator sen governor gov general gen mayor "
    "representative rep congressman congresswoman speaker ambassador judge justice chair chairman "
    "chairwoman dr doctor prof professor"
).union(_HONORIFICS)
_SUFFIXES = word_set("jr sr junior senior ii iii iv")
_POSSESSIVE = re.compile(r"['’]s?$")


def placeholders(kind: Kind) -> tuple[str, ...]:
    return (ANYONE,) if kind == "naive" else (ANYONE, *NUMBERED)


@dataclass(frozen=True, slots=True)
class Name:
    words: tuple[str, ...]
    suffix: str
    honorific: str

    @classmethod
    def of(cls, mention: str, before: str) -> "Name":
        """`before` is the text that leads up to the mention, where a recogniser leaves "Mrs."."""
        words, last = _words(mention), _words(before)[-1:]
        honorific = next((_HONORIFICS[word] for word in [*words, *last] if word in _HONORIFICS), "")
        suffix = next((word for word in words if word in _SUFFIXES), "")
        own = [word for word in words if word not in _TITLES and word != suffix]
        return cls(tuple(own or words), suffix, honorific)

    def shortens(self, other: "Name") -> bool:
        """Whether this could be `other`, with the middle names or all but one name left out."""
        if len(self.words) == 1:
            return self.words[0] in other.words and self.suffix in ("", other.suffix)
        ends = other.words[:1] + other.words[-1:]
        return self.words in (other.words, ends) and self.suffix == other.suffix


def identify(mentions: list[Name]) -> list[int]:
    """A number for each mention's person, from 0 in order of appearance.

    A short name joins a longer one only if it fits one person: beside two Okafors, "Okafor" is a third.
    """
    people: list[list[Name]] = []
    for name in sorted(dict.fromkeys(mentions), key=lambda name: (-len(name.words), not name.honorific)):
        fitting = [
            names
            for names in people
            if name.shortens(names[0]) and len({each.honorific for each in (name, *names)} - {""}) < 2
        ]
        if len(fitting) == 1:
            fitting[0].append(name)
        else:
            people.append([name])
    fullest = {name: names[0] for names in people for name in names}
    numbers: dict[Name, int] = {}
    return [numbers.setdefault(fullest[name], len(numbers)) for name in mentions]


@dataclass(frozen=True)
class Masker:
    recogniser: Any
    """A spaCy pipeline that marks `PERSON` entities."""
    kind: Kind

    def __call__(self, fields: list[list[Passage]]) -> list[list[Passage]]:
        """The fields of one exchange, masked together so that a person has one number in all of them."""
        texts = [passage.text for field in fields for passage in field]
        found = [
            (i, entity.start_char, _POSSESSIVE.sub("", entity.text))
            for i, document in enumerate(self.recogniser.pipe(texts))
            for entity in document.ents
            if entity.label_ == "PERSON"
        ]
        people = identify([Name.of(mention, texts[i][:start]) for i, start, mention in found])
        for (i, start, mention), person in reversed(list(zip(found, people, strict=True))):
            placeholder = NUMBERED[person] if self.kind == "aware" and person < len(NUMBERED) else ANYONE
            texts[i] = texts[i][:start] + placeholder + texts[i][start + len(mention) :]
        masked = iter(texts)
        return [[replace(passage, text=next(masked)) for passage in field] for field in fields]

    def write(self, folder: Path) -> None:
        """The model keeps its own copy, so that a newer recogniser cannot change its labels."""
        self.recogniser.to_disk(folder / RECOGNISER)

    @classmethod
    def read(cls, folder: Path, kind: Kind) -> "Masker":
        import spacy

        return cls(spacy.load(folder / RECOGNISER), kind)


def _words(text: str) -> list[str]:
    return re.findall(r"\w+(?:['’-]\w+)*", text.casefold())
