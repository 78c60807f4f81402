"""A model folder's manifest, and the checks that its parts are all there and undamaged."""

import hashlib
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, StringConstraints, ValidationError, model_validator

from nonanswer.classifiers.encoder.decision import Decision
from nonanswer.classifiers.encoder.distortion import DETECTOR, DETECTOR_TOKENIZER
from nonanswer.classifiers.encoder.fields import optional
from nonanswer.classifiers.encoder.inputs import InputFormat
from nonanswer.classifiers.encoder.masking import RECOGNISER, Kind
from nonanswer.errors import NonanswerError, require
from nonanswer.records import Measurement
from nonanswer.taxonomy import CLARITY, EVASION, SOUNDNESS

FORMAT_VERSION = 2
MANIFEST = "manifest.json"
TOKENIZER = "tokenizer.json"
SELECTOR = "selector.json"
LEXICON = "lexicon.json"
CARD = "README.md"

FileName = Annotated[str, StringConstraints(pattern=r"^\w[\w.-]*(/\w[\w.-]*)*$")]
Combine = Literal["mean", "vote"]

_MODULES_OF_EXTRA = {"masking": ("spacy",)}


class _Manifest(BaseModel, frozen=True, extra="forbid"):
    format_version: int = FORMAT_VERSION
    name: str

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(self.model_dump_json(exclude={"measurements"}).encode()).hexdigest()

    @property
    def versioned_name(self) -> str:
        """What result rows show in their `model` column."""
        return f"{self.name}@{self.fingerprint[:8]}"

    def identify(self) -> tuple[str, str]:
        """Return the model's name in results, and a fingerprint that also covers the code that runs it."""
        code = [path.read_text("utf-8") for path in sorted(Path(__file__).parent.glob("*.py"))]
        running = hashlib.sha256(json.dumps([self.fingerprint, code]).encode()).hexdigest()
        return self.versioned_name, running

    def write(self, folder: Path) -> None:
        (folder / MANIFEST).write_text(self.model_dump_json(indent=2) + "\n", encoding="utf-8")


class Manifest(_Manifest, frozen=True):
    backbone: str
    backbone_revision: str | None
    input: InputFormat
    decision: Decision
    graphs: tuple[FileName, ...]
    """ONNX graphs, run in order. Each takes the tokens and the earlier graphs' outputs by name."""
    checksums: dict[FileName, str]
    """The SHA-256 of every file that the model needs to run."""
    measurements: tuple[Measurement, ...] = ()
    lexicon: bool = optional(False)
    masking: Kind | None = optional(None)
    distortion: bool = optional(False)
    extras: tuple[Literal["masking"], ...] = optional(())
    """What must be installed to run the model, besides the base package."""

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        labels = self.decision.labels
        labels = labels[: -len(SOUNDNESS)] if labels[-len(SOUNDNESS) :] == SOUNDNESS else labels
        if sorted(labels) not in map(sorted, (CLARITY, EVASION, CLARITY + EVASION)):
            raise ValueError("its labels are not the taxonomy's")
        needed = [TOKENIZER, *self.graphs, *([SELECTOR] if self.input.long_answers == "select" else [])]
        needed += [LEXICON] if self.lexicon else []
        needed += [f"{RECOGNISER}/config.cfg"] if self.masking else []
        needed += [DETECTOR, DETECTOR_TOKENIZER] if self.distortion else []
        if not self.graphs or not self.checksums.keys() >= set(needed):
            raise ValueError("it does not list all of the model's files")
        return self


class Panel(BaseModel, frozen=True, extra="forbid"):
    members: dict[FileName, str] = Field(min_length=1)
    """Each member's folder, and the fingerprint of its manifest."""
    decision: Decision


class EnsembleManifest(_Manifest, frozen=True):
    combine: Combine
    panels: tuple[Panel, ...] = Field(min_length=1, max_length=2)
    """A second panel decides clarity by itself."""
    measurements: tuple[Measurement, ...] = ()


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_packaged_manifest(package: Path) -> Manifest:
    """Read the manifest of a model in the package, without the cost of checking its files."""
    return Manifest.model_validate_json((package / MANIFEST).read_bytes())


def read_manifest(folder: Path) -> Manifest | EnsembleManifest:
    """The manifest of a model folder whose every part is as it was written."""
    if not (folder / MANIFEST).is_file():
        raise NonanswerError(f"{folder}: no {MANIFEST} here. Name a folder that `nonanswer train` wrote.")
    try:
        fields = json.loads((folder / MANIFEST).read_bytes())
        if fields["format_version"] > FORMAT_VERSION:
            raise NonanswerError(
                f"{folder}: this model has format version {fields['format_version']}, and this nonanswer "
                f"reads up to {FORMAT_VERSION}. Upgrade nonanswer."
            )
        manifest = (EnsembleManifest if "panels" in fields else Manifest).model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise _damaged(folder, f"{MANIFEST} is not valid ({place}: {first['msg']})") from None
    except (ValueError, KeyError, TypeError):
        raise _damaged(folder, f"{MANIFEST} is not a model's manifest") from None

    if isinstance(manifest, Manifest):
        _check_parts(folder, manifest)
    return manifest


def _check_parts(folder: Path, manifest: Manifest) -> None:
    for extra in manifest.extras:
        require(extra, *_MODULES_OF_EXTRA[extra])
    for name in (CARD, *manifest.checksums):
        if not (folder / name).is_file():
            raise _damaged(folder, f"{name} is missing")
    with ThreadPoolExecutor() as pool:
        found = pool.map(checksum, [folder / name for name in manifest.checksums])
    for (name, expected), actual in zip(manifest.checksums.items(), found, strict=True):
        if actual != expected:
            raise _damaged(folder, f"{name} does not match its checksum")


def read_members(folder: Path, ensemble: EnsembleManifest) -> dict[str, Manifest]:
    """The manifests of an ensemble's members, each of which must be the one that it was built from."""
    members = {}
    for panel in ensemble.panels:
        for name, fingerprint in panel.members.items():
            if not (folder / name / MANIFEST).is_file():
                raise _damaged(folder, f"{name} is missing")
            member = read_manifest(folder / name)
            if not isinstance(member, Manifest) or member.fingerprint != fingerprint:
                raise _damaged(folder, f"{name} is another model")
            members[name] = member
    return members


def _damaged(folder: Path, cause: str) -> NonanswerError:
    return NonanswerError(f"{folder}: the model is damaged: {cause}. Copy, install or train it again.")
