"""The prompt templates: those that ship, and a user's replacements."""

from pathlib import Path

from jinja2 import DictLoader, StrictUndefined, TemplateError, TemplateSyntaxError
from jinja2.sandbox import SandboxedEnvironment

from nonanswer._util.encoding import decode
from nonanswer._util.files import whole_file
from nonanswer._util.text import squeeze
from nonanswer.classifiers.llm.tasks import to_json
from nonanswer.errors import NonanswerError

SHIPPED = Path(__file__).parent / "templates"
_GUIDE = "guide.jinja"
_NOT_ONLY_FOR_STAGED = {_GUIDE, "retry.jinja", "zero-shot.jinja", "few-shot.jinja"}


class Prompts:
    def __init__(self, folder: Path | None) -> None:
        self._folder = folder or SHIPPED
        self.sources = _read_templates(SHIPPED)
        self.are_for_staged = False
        """The folder has no guide, or leaves the guide as it is and edits a template of `staged`."""
        if folder:
            own = _read_templates(folder)
            if unknown := own.keys() - self.sources.keys():
                raise NonanswerError(
                    f"{folder / min(unknown)}: not the name of a prompt. Use: {', '.join(self.sources)}."
                )
            edited = {name for name in own if squeeze(own[name]) != squeeze(self.sources[name])}
            edits_staged = _GUIDE not in edited and bool(edited - _NOT_ONLY_FOR_STAGED)
            self.are_for_staged = _GUIDE not in own or edits_staged
            self.sources |= own
        self._jinja = SandboxedEnvironment(
            loader=DictLoader(self.sources), undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
        )
        self._rendered: dict[str, str] = {}
        self._jinja.filters["data"] = to_json
        for name in self.sources:  # A typing error should show before the first stage has been paid for.
            try:
                self._jinja.get_template(name)
            except TemplateSyntaxError as error:
                raise NonanswerError(f"{self._folder / name}, line {error.lineno}: {error.message}") from None

    def render(self, name: str, **values: object) -> str:
        key = repr((name, values))  # Nearly all rows get the same instructions.
        if key not in self._rendered:
            self._rendered[key] = self._render(name, values)
        return self._rendered[key]

    def _render(self, name: str, values: dict[str, object]) -> str:
        try:
            return self._jinja.get_template(f"{name}.jinja").render(values).strip()
        except (TemplateError, TypeError, ArithmeticError, RecursionError) as error:
            raise NonanswerError(
                f"{self._folder / name}.jinja, or a template that it includes: {error}. "
                f"It can use: {', '.join(values)}."
            ) from None


def export_prompts(folder: Path) -> list[Path]:
    """Copy the shipped templates to `folder`, for editing."""
    copies = {folder / name: text for name, text in _read_templates(SHIPPED).items()}
    for path in copies:
        if path.exists():
            raise NonanswerError(f"{path}: this file exists already. Name a new folder.")
    for path, text in copies.items():
        with whole_file(path) as scratch:
            scratch.write_text(text, encoding="utf-8")
    return list(copies)


def _read_templates(folder: Path) -> dict[str, str]:
    # The pattern also finds "gate.jinja.txt", as Notepad saves it, which would otherwise be passed over.
    paths = sorted([*folder.glob("[!.]*.jinja"), *folder.glob("[!.]*.jinja.txt")])
    if not paths:
        raise NonanswerError(f"{folder}: no .jinja templates here. `nonanswer prompts FOLDER` writes a set.")
    sources = {path.name: decode(path.read_bytes(), str(path)) for path in paths}
    for name, text in sources.items():
        if not text.strip():
            raise NonanswerError(
                f"{folder / name}: this template is empty. Delete it to use the shipped one."
            )
    return sources
