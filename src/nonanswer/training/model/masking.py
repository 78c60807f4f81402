"""The name recogniser that a recipe asks for."""

from pathlib import Path

from nonanswer.classifiers.encoder.masking import Masker
from nonanswer.errors import NonanswerError, require
from nonanswer.training.recipe import Masking

_NOT_FOR_NAMES = ["tagger", "parser", "senter", "attribute_ruler", "lemmatizer"]


def load_masker(settings: Masking, base: Path) -> Masker:
    require("masking", "spacy")
    import spacy

    name = settings.recogniser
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
    return Masker(recogniser, settings.kind)
