"""The name recogniser that a recipe asks for."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from nonanswer.classifiers.encoder.masking import Masker
from nonanswer.errors import NonanswerError, require
from nonanswer.training.fingerprints import digest_content
from nonanswer.training.recipe import Masking

_NOT_FOR_NAMES = ["tagger", "parser", "senter", "attribute_ruler", "lemmatizer"]


class _Entity(NamedTuple):
    start_char: int
    text: str
    label_: str


class _Document(NamedTuple):
    ents: list[_Entity]


class _CachedRecogniser:
    """What `Masker` needs of a spaCy pipeline. It reads each text once, for all the runs of a grid."""

    def __init__(self, pipeline: Any) -> None:
        self._pipeline = pipeline
        self._known: dict[str, _Document] = {}
        self.to_disk = pipeline.to_disk

    def pipe(self, texts: Sequence[str]) -> list[_Document]:
        new = [text for text in dict.fromkeys(texts) if text not in self._known]
        for text, document in zip(new, self._pipeline.pipe(new), strict=True):
            self._known[text] = _Document([_Entity(e.start_char, e.text, e.label_) for e in document.ents])
        return [self._known[text] for text in texts]


def load_masker(settings: Masking, base: Path) -> Masker:
    require("masking", "spacy")
    name = settings.recogniser
    return Masker(_load_recogniser(name, base, digest_content(name, base)), settings.kind)


@lru_cache(maxsize=1)
def _load_recogniser(name: str, base: Path, _content: str) -> _CachedRecogniser:
    import spacy

    try:
        recogniser = spacy.load(base / name if (base / name).is_dir() else name, exclude=_NOT_FOR_NAMES)
    except OSError:
        raise NonanswerError(
            f"{name}: no spaCy pipeline is installed or saved under this name. "
            f"Install it with: python -m spacy download {name}"
        ) from None
    if not any("PERSON" in labels for labels in recogniser.pipe_labels.values()):
        raise NonanswerError(f"{name}: this spaCy pipeline marks no PERSON entities. Use en_core_web_lg.")
    if "tok2vec" in recogniser.pipe_names and not getattr(recogniser.get_pipe("tok2vec"), "listeners", None):
        recogniser.remove_pipe("tok2vec")  # It served only the parts that were left out.
    return _CachedRecogniser(recogniser)
