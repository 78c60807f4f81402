import os
import pickle
import stat
import sys
from dataclasses import replace

import pytest
from scripted_llm import Raw, ScriptedLlm, error

from nonanswer import analyze
from nonanswer._util.files import cache_folder
from nonanswer.classifiers.llm.endpoint import Endpoint
from nonanswer.classifiers.llm.options import LlmOptions
from nonanswer.classifiers.loading import load
from nonanswer.errors import NonanswerError

KEY = "invented-key-12345"


def cached_files():
    return [path for path in cache_folder().rglob("*") if path.is_file()]


@pytest.mark.parametrize("strategy", ["guide", "zero-shot", "few-shot", "staged"])
def test_a_rerun_pays_for_nothing_however_its_rows_are_ordered(server, judge, rows, strategy):
    first = judge(strategy).classify(rows(10))
    server.calls.clear()
    again = judge(strategy)
    assert again.classify(rows(10)[::-1]) == first[::-1]
    assert (server.calls, again.usage.calls) == ([], 0)
    assert again.usage.cached >= 10


def test_a_stopped_run_resumes_with_what_it_lacked(server, judge, rows):
    server.script = lambda call: error(402) if call.number == 3 else call.reply("General")
    classifier = judge("few-shot", workers=1)
    with pytest.raises(NonanswerError):
        classifier.classify(rows(5))
    assert {verdict.evasion for verdict in classifier.classify(rows(5))} == {"General"}
    assert len(server.calls) == 5 + 1


def test_failures_are_not_cached(server, judge, rows):
    server.script = lambda call: "Hmm."
    assert judge().classify(rows(1))[0].status == "failed"
    assert cached_files() == []
    server.script = lambda call: call.reply("General")
    assert judge().classify(rows(1))[0].evasion == "General"


def test_another_server_model_setting_or_prompt_is_asked_afresh(server, judge, rows, tmp_path):
    (tmp_path / "task.jinja").write_text("Sort these.")
    with ScriptedLlm() as other:
        classifiers = [
            judge("zero-shot"),
            judge("zero-shot", model="llm:another"),
            judge("zero-shot", batch_size=2),
            judge("zero-shot", prompts=tmp_path),
            load("llm:scripted", llm=LlmOptions(base_url=other.url, strategy="zero-shot")),
        ]
        for classifier in classifiers:
            classifier.classify(rows(1))
    assert [classifier.usage.calls for classifier in classifiers] == [1] * 5
    assert len({classifier.fingerprint for classifier in classifiers}) == 5


@pytest.mark.parametrize(
    ("strategy", "name"),
    [
        ("zero-shot", "a3c5c8ceb2f1373059a1e76b34c21c0cd2e93c689a2b73c23f9cda14a8eec85d"),
        ("few-shot", "f37c9555af66dcd57d95b682b811296a636827594e8f36decdc15de9c43dc23f"),
    ],
)
def test_a_reply_that_version_0_1_cached_is_not_paid_for_again(rows, strategy, name):
    """The names are of the files that it wrote for this row. An estimate contacts no server."""
    judge = load("llm:scripted", llm=LlmOptions(base_url="http://127.0.0.1:48213/v1", strategy=strategy))
    assert judge.estimate(rows(1)).calls == 1
    stored = cache_folder() / "llm-replies" / f"{name}.json"
    stored.parent.mkdir(parents=True)
    stored.write_text('{"label": "Explicit", "reason": "", "quote": "", "sure": null}')
    assert judge.estimate(rows(1)).calls == 0


def test_a_damaged_cache_entry_is_asked_again(server, judge, rows):
    judge("few-shot").classify(rows(2))
    for path, damage in zip(cached_files(), ['{"label": "Exp', '{"label": "Evasive"}'], strict=True):
        path.write_text(damage)
    assert {verdict.evasion for verdict in judge("few-shot").classify(rows(2))} == {"Explicit"}
    assert len(server.calls) == 4


@pytest.mark.parametrize(("strategy", "calls"), [("guide", 1), ("staged", 2)])
def test_a_repeated_row_is_paid_for_once_and_quoted_from_its_own_text(server, judge, rows, strategy, calls):
    [row] = rows(1)
    twins = [row, replace(row, answer=row.answer.replace(" ", "\n"))]
    assert [verdict.evidence for verdict in judge(strategy).classify(twins)] == [
        twin.answer for twin in twins
    ]
    assert len(server.calls) == calls


@pytest.mark.skipif(os.name != "posix", reason="POSIX permissions")
def test_only_its_owner_can_read_the_cache(judge, rows):
    judge("few-shot").classify(rows(1))
    [path] = cached_files()
    assert [stat.S_IMODE(each.stat().st_mode) for each in (path, path.parent)] == [0o600, 0o700]


@pytest.mark.parametrize("strategy", ["guide", "zero-shot", "few-shot", "staged"])
def test_an_estimate_sends_nothing_and_foretells_the_run(server, judge, rows, strategy):
    classifier = judge(strategy)
    estimate = classifier.estimate(rows(10))
    assert (server.calls, cache_folder().exists(), classifier.usage.calls) == ([], False, 0)

    assert {verdict.evasion for verdict in classifier.classify(rows(10))} == {"Explicit"}
    assert estimate.calls == classifier.usage.calls == len(server.calls)
    assert estimate.prompt_tokens == pytest.approx(classifier.usage.prompt_tokens, rel=0.1)
    assert classifier.usage.reply_tokens == 10 * len(server.calls)
    assert classifier.estimate(rows(10)).calls == 0


@pytest.mark.parametrize("named_by", ["option", "OPENAI_BASE_URL"])
def test_nothing_meant_for_openai_goes_to_another_server(server, rows, monkeypatch, named_by):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "for-openai")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: Bearer for-openai\nX-Team: for-openai")
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("NONANSWER_API_KEY", f"{KEY}\n")
    load("llm:any", llm=LlmOptions(base_url=server.url if named_by == "option" else None)).classify(rows(1))
    assert "for-openai" not in str(server.calls)
    assert server.calls[0].headers["authorization"] == f"Bearer {KEY}"


@pytest.mark.parametrize(
    ("url", "variable"),
    [
        (None, "OPENAI_API_KEY"),
        ("https://eu.api.openai.com/v1/", "OPENAI_API_KEY"),
        ("http://api.openai.com/v1", "NONANSWER_API_KEY"),
        ("https://api.openai.com.example/v1", "NONANSWER_API_KEY"),
        ("https://gateway.example/api.openai.com", "NONANSWER_API_KEY"),
    ],
)
def test_which_key_an_address_gets(url, variable):
    assert Endpoint(url).key_variable == variable


def test_openai_without_a_key_names_the_variable():
    with pytest.raises(NonanswerError, match="Set OPENAI_API_KEY"):
        Endpoint(None).key()


@pytest.mark.parametrize(
    "url", [f"http://me:{KEY}@127.0.0.1/v1", f"http://127.0.0.1/v1?key={KEY}", KEY, "", "http://127.0.0.1:x/"]
)
def test_an_unusable_address_is_refused_without_being_repeated(url):
    with pytest.raises(NonanswerError, match="--base-url") as refusal:
        Endpoint(url)
    assert KEY not in str(refusal.value)


def test_a_key_that_cannot_be_a_header_is_refused_without_being_repeated(judge, rows, monkeypatch):
    monkeypatch.setenv("NONANSWER_API_KEY", f"{KEY}\n{KEY}")
    with pytest.raises(NonanswerError, match="Copy it again") as refusal:
        judge().classify(rows(1))
    assert KEY not in str(refusal.value)


def test_neither_a_redirect_nor_a_proxy_takes_the_text_elsewhere(server, judge, rows, monkeypatch):
    with ScriptedLlm() as elsewhere:
        monkeypatch.setenv("http_proxy", elsewhere.url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", "")
        server.script = lambda call: Raw(307, headers={"location": f"{elsewhere.url}/chat/completions"})
        with pytest.raises(NonanswerError, match="redirects"):
            judge().classify(rows(1))
    assert elsewhere.calls == []


@pytest.mark.parametrize("status", [200, 400, 401, 403, 404, 500])
def test_an_echoed_key_reaches_no_message_log_cache_or_result(
    server, judge, rows, monkeypatch, caplog, status
):
    monkeypatch.setenv("NONANSWER_API_KEY", KEY)
    caplog.set_level("DEBUG")

    def echo(call):
        text = f"You sent {call.headers['authorization']}"
        return call.reply("General", reason=text) if status == 200 else error(status, text)

    server.script = echo
    try:
        shown = str(judge().classify(rows(1)).to_rows())
    except NonanswerError as stop:
        shown = str(stop)
    assert KEY not in shown + caplog.text + "".join(path.read_text() for path in cached_files())
    assert "[key]" in shown or status == 401


def test_a_missing_extra_names_the_install_command(judge, monkeypatch):
    monkeypatch.setitem(sys.modules, "openai", None)
    with pytest.raises(NonanswerError, match=r"pip install.*\[llm\]"):
        judge()


def test_an_llm_is_not_spread_over_a_cluster(server, judge, rows):
    with pytest.raises(NonanswerError, match="--scheduler is for local models"):
        analyze(rows(1), judge(), scheduler=server.url)


def test_options_for_an_llm_are_an_error_with_a_local_model():
    options = pickle.loads(pickle.dumps(LlmOptions(strategy="staged")))
    with pytest.raises(NonanswerError, match="--strategy is for an LLM"):
        load(llm=options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"share": 0.2}, "--share does nothing with the guide"),
        ({"strategy": "cascade", "share": 30}, "--share: .* less than or equal to 1"),
        ({"strategy": "cascade", "share": float("nan")}, "--share: "),
        ({"workers": 0}, "--workers: "),
        ({"strategy": "one-shot"}, "--strategy: .*'zero-shot'"),
    ],
)
def test_unusable_options_are_refused(options, message):
    with pytest.raises(NonanswerError, match=message):
        LlmOptions(**options)
