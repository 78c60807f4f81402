import os

import pytest
from scripted_llm import ScriptedLlm

from nonanswer.classifiers.llm.options import LlmOptions
from nonanswer.classifiers.loading import load
from nonanswer.records import Exchange


@pytest.fixture(autouse=True)
def _isolated(tmp_path, monkeypatch):
    for name in list(os.environ):
        if name.startswith("OPENAI_") or name == "NONANSWER_API_KEY":
            monkeypatch.delenv(name)
    monkeypatch.setenv("NONANSWER_CACHE", str(tmp_path / ".cache"))
    monkeypatch.setattr("openai._base_client.INITIAL_RETRY_DELAY", 0.0)


@pytest.fixture
def server():
    with ScriptedLlm() as server:
        yield server


@pytest.fixture
def judge(server):
    def make(strategy=None, model="llm:scripted", **options):
        named = {"strategy": strategy} if strategy else {}
        return load(model, llm=LlmOptions(base_url=server.url, **named, **options))

    return make


@pytest.fixture
def rows():
    def make(count):
        return [Exchange(f"Will ward {n} reopen?", f"Ward {n} reopens in June.") for n in range(count)]

    return make
