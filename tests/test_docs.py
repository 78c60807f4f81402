"""The manual's examples, links and command reference. docs/development.md says how to write an example."""

import re
import runpy
import shlex
import shutil
import socket
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt
from typer.main import get_command

from nonanswer import __version__
from nonanswer.classifiers import loading
from nonanswer.cli.main import app, main

ROOT = Path(__file__).parent.parent
MANUAL = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PAGES = [
    *MANUAL,
    ROOT / "CHANGELOG.md",
    *(
        page
        for folder in ("docs/small-scale", "data", "examples", "benchmarks", "src")
        for page in sorted(ROOT.glob(f"{folder}/**/*.md"))
    ),
]
COMMANDS = get_command(app).commands
NO_RUN = "no-run"


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.relative_to(ROOT).as_posix())


@cache
def read_blocks(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def read_spans(page):
    return [span for block in read_blocks(page) for span in block.children or ()]


def split_commands(script):
    """Yield each command's words, with the text of its here-document."""
    lines = iter(script.replace("\\\n", " ").splitlines())
    for line in lines:
        words = shlex.split(line, comments=True)
        if words and words[-1].startswith("<<"):
            yield words[:-1], "".join(f"{text}\n" for text in iter(lines.__next__, words[-1][2:]))
        elif words:
            yield words, ""


def run_command(words, document, monkeypatch):
    """Run one line of an `sh` block, without a shell."""
    match words:
        case ["nonanswer", *_]:
            monkeypatch.setattr(sys, "argv", words)
            with pytest.raises(SystemExit) as stop:
                main()
            assert not stop.value.code, shlex.join(words)
        case ["cat", ">", name]:
            Path(name).write_text(document, encoding="utf-8")
        case _:
            pytest.fail(f"The test cannot run `{shlex.join(words)}`. Open its block with ```sh {NO_RUN}.")


def assert_shown(shown, printed):
    """Each part of `shown` between lines of `...` was printed, in order. Line breaks may differ."""
    rest = " ".join(printed.split())
    for part in re.split(r"(?m)^\.\.\.$", shown):
        part = " ".join(part.split())
        assert part in rest, printed
        rest = rest[rest.index(part) + len(part) :]


@pytest.fixture(scope="module")
def real_model_once():
    """Load the real model once for all the pages, and judge each exchange once."""

    class Remembering(loading.Encoder):
        def judge(self, exchanges):
            texts = [(each.question, each.context, each.answer) for each in exchanges]
            new = {text: each for text, each in zip(texts, exchanges, strict=True) if text not in verdicts}
            verdicts.update(zip(new, super().judge(list(new.values())), strict=True))
            return [
                replace(verdicts[text], exchange=each) for text, each in zip(texts, exchanges, strict=True)
            ]

    folder, manifest = loading.find_model(None)
    verdicts, model = {}, Remembering(folder, manifest)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(loading, "read_manifest", {folder: manifest}.__getitem__)
        patch.setattr(loading, "Encoder", lambda *_: model)
        yield


@pytest.fixture
def clone(tmp_path, monkeypatch, real_model_once):
    """Work offline, in a folder that has only the examples."""

    def refuse(*arguments, **options):
        pytest.fail(f"This example needs the network. Open its block with {NO_RUN}.")

    shutil.copytree(ROOT / "examples", tmp_path / "clone/examples")
    monkeypatch.chdir(tmp_path / "clone")
    monkeypatch.setenv("NONANSWER_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("COLUMNS", "100")
    monkeypatch.setattr("huggingface_hub.hf_hub_download", refuse)
    monkeypatch.setattr(socket, "getaddrinfo", refuse)


@each(MANUAL)
def test_examples_run_and_print_what_the_page_shows(page, clone, monkeypatch, capsys):
    names, printed = {}, None
    for block in read_blocks(page):
        if block.info == "text" and printed is not None:
            assert_shown(block.content, printed)
        printed = None
        if block.info == "sh":
            for words, document in split_commands(block.content):
                run_command(words, document, monkeypatch)
        elif block.info == "python":
            exec(compile("\n" * (block.map[0] + 1) + block.content, page, "exec"), names)
        else:
            continue
        printed = "\n".join(capsys.readouterr())


@each(MANUAL)
def test_examples_that_cannot_run_are_well_formed(page):
    for block in read_blocks(page):
        if block.info == f"python {NO_RUN}":
            compile(block.content, page, "exec")
        elif block.info == f"sh {NO_RUN}":
            for words, _ in split_commands(block.content):
                if "nonanswer" in words and words[0] != "pip":
                    name, *arguments = words[words.index("nonanswer") + 1 :]
                    COMMANDS[name].make_context(name, arguments)
        elif block.type in ("fence", "code_block") and block.info not in ("sh", "python", "text"):
            assert not re.search(r"(?m)^(import )?nonanswer\b", block.content), "Fence it as sh or python."


@each([*MANUAL, ROOT / "CHANGELOG.md"])
def test_commands_and_options_in_running_text_exist(page):
    for span in read_spans(page):
        if span.type != "code_inline" or not (words := span.content.split()):
            continue
        if words[0] == "nonanswer" and len(words) > 1 and re.fullmatch(r"[a-z][a-z-]*", words[1]):
            words = words[1:]
            assert words[0] in COMMANDS, span.content
        if words[0] in COMMANDS or words[0].startswith("--"):
            commands = [COMMANDS[words[0]]] if words[0] in COMMANDS else COMMANDS.values()
            known = {flag for command in commands for parameter in command.params for flag in parameter.opts}
            flags = {word for word in words if re.fullmatch(r"--?[a-z][a-z-]*", word)}
            assert flags <= known | {"--help", "--version"}, span.content


def list_anchors(page):
    """The anchors that GitHub gives the headings."""
    blocks = read_blocks(page)
    titles = [blocks[at + 1] for at, block in enumerate(blocks) if block.type == "heading_open"]
    texts = ["".join(span.content for span in title.children) for title in titles]
    return {re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in texts}


def list_links(page):
    """Yield each relative link's file and anchor."""
    for span in read_spans(page):
        link = urlsplit(span.attrs.get("href") or span.attrs.get("src") or "")
        if (link.path or link.fragment) and not link.scheme:
            yield (page.parent / unquote(link.path)).resolve() if link.path else page, link.fragment


@each(PAGES)
def test_links_lead_somewhere(page):
    broken = [
        f"{target}#{anchor}"
        for target, anchor in list_links(page)
        if not target.exists() or (anchor and anchor not in list_anchors(target))
    ]
    assert not broken


def test_the_readme_links_to_every_page():
    linked = {target for target, _ in list_links(MANUAL[0])}
    assert [page.name for page in MANUAL[1:] if page.resolve() not in linked] == []


def test_the_command_reference_is_current():
    script = runpy.run_path(str(ROOT / "docs/write_commands.py"))
    written = script["PAGE"].read_text(encoding="utf-8")
    assert written == script["render_page"](), "Run python docs/write_commands.py"


def test_the_citation_is_of_this_version():
    assert f"\nversion: {__version__}\n" in (ROOT / "CITATION.cff").read_text(encoding="utf-8")
