"""The ways in which real servers behave, each played by a scripted one."""

import json
import os
import re
import socket
import threading
import time
from email.utils import formatdate

import pytest
from scripted_llm import Raw, error

from nonanswer.classifiers.llm import client
from nonanswer.classifiers.llm.options import LlmOptions
from nonanswer.classifiers.loading import load
from nonanswer.errors import NonanswerError
from nonanswer.records import Exchange

LONG = Exchange("Why?", "We looked at it with care. " * 600)


def gemini_limit(quota, delay):
    details = [
        {"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [{"quotaId": quota}]},
        {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": delay},
    ]
    message = "You exceeded your current quota, please check your plan and billing details."
    return Raw(429, [{"error": {"code": 429, "message": message, "details": details}}])


def tokens(text):
    return len(text) // 4


FATAL = [
    (error(401, "Incorrect key"), "refused the key.*NONANSWER_API_KEY"),
    (error(400, "API key not valid."), "refused the key"),
    (error(403, "Region not served"), "denied access.*Region not served"),
    (error(404, "model 'scripted' not found"), "does not know the model 'scripted'"),
    (error(400, "No such thing", code="model_not_found"), "does not know the model"),
    (Raw(404, "404 page not found"), "ends in /v1"),
    (error(429, "Top up", type="insufficient_quota"), "quota is used up"),
    (gemini_limit("GenerateRequestsPerDayPerProjectPerModel-FreeTier", "3s"), "today's quota is used up"),
    (error(200, "Insufficient credits", code=402), "quota is used up"),
    (error(403, "Key limit exceeded", code=403), "denied access.*Key limit"),
    (error(402, "Monthly credits spent"), "quota is used up"),
    (error(429, "Slow down", {"retry-after": 3600}), "wait of 3600 s"),
    (error(503, "Closed", {"retry-after": formatdate(time.time() + 86_400)}), "asks for a wait"),
]


@pytest.mark.parametrize(("response", "message"), FATAL)
def test_a_fault_that_no_retry_can_mend_stops_the_run_at_once(server, judge, rows, response, message):
    server.script = lambda call: response
    with pytest.raises(NonanswerError, match=message):
        judge(workers=2).classify(rows(30))
    assert len(server.calls) <= 2


def test_a_server_that_is_not_running_stops_the_run(rows):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        options = LlmOptions(base_url=f"http://127.0.0.1:{deaf.getsockname()[1]}/v1")
        with pytest.raises(NonanswerError, match="cannot be reached"):
            load("llm:any", llm=options).classify(rows(1))


@pytest.mark.parametrize(
    "limit",
    [
        error(429, "Per-minute quota reached", {"retry-after": 0.3}),
        error(429, "Quota exceeded. Please retry in 0.3s."),
        gemini_limit("GenerateRequestsPerMinutePerProjectPerModel-FreeTier", "0.3s"),
        error(200, "Rate limited upstream", {"retry-after": 0.3}, code=429),
    ],
)
def test_the_wait_that_a_server_names_is_honoured(server, judge, rows, limit):
    opens = []

    def script(call):
        if call.number == 0:
            opens.append(time.monotonic() + 0.3)
            return limit
        return call.reply("Explicit") if time.monotonic() >= opens[0] else error(403, "Came back early")

    server.script = script
    assert judge().classify(rows(1))[0].evasion == "Explicit"


def test_a_stopped_run_does_not_sit_out_a_wait_or_send_again(server, judge, rows, monkeypatch):
    both = threading.Barrier(2, timeout=20)
    monkeypatch.setattr(time, "sleep", lambda seconds: None if seconds < 60 else pytest.fail("Slept."))
    server.script = lambda call: error(429, "Busy", {"retry-after": 100}) if both.wait() else error(401)
    with pytest.raises(NonanswerError, match="refused the key"):
        judge(workers=2).classify(rows(2))
    assert len(server.calls) == 2


@pytest.mark.parametrize("in_choice", [False, True])
def test_an_error_inside_a_200_is_waited_out_and_named_by_its_raw_cause(
    server, judge, rows, monkeypatch, in_choice
):
    waits = []
    monkeypatch.setattr("openai._base_client.INITIAL_RETRY_DELAY", 0.5)
    monkeypatch.setattr(time, "sleep", waits.append)
    fault = {"error": {"code": 502, "message": "Provider returned error", "metadata": {"raw": "GPU is down"}}}
    server.script = lambda call: Raw(200, {"choices": [{"message": {}, **fault}]} if in_choice else fault)
    assert "GPU is down" in judge().classify(rows(1))[0].reason
    assert len(waits) == client.RETRIES
    assert 0 < waits[0] < waits[-1]


@pytest.mark.parametrize(
    "blocked",
    [
        error(403, "This model requires moderation. Your input was flagged for violence", code=403),
        error(403, "Forbidden", metadata={"reasons": ["violence"], "flagged_input": "our credit balance"}),
        error(200, "Provider returned error", code=403, metadata={"raw": "Blocked by the content filter"}),
    ],
)
@pytest.mark.parametrize("strategy", ["guide", "zero-shot"])
def test_a_moderated_row_fails_alone_and_the_key_is_not_blamed(server, judge, rows, blocked, strategy):
    server.script = lambda call: blocked if "Ward 0" in call.user else call.reply("General")
    bad, good = judge(strategy, workers=1).classify(rows(2))
    assert (bad.status, good.evasion) == ("failed", "General")
    assert "moderation blocked" in bad.reason
    assert sum(len(call.items) == 1 and "Ward 0" in call.user for call in server.calls) == 1


@pytest.mark.parametrize(
    "fault",
    [
        error(500, "Oops"),
        error(429, "Busy"),
        error(408),
        error(409),
        error(429, "Resource has been exhausted (e.g. check quota)."),
        error(200, "Provider returned error", code=502),
        None,
    ],
)
def test_a_passing_fault_is_retried_and_a_lasting_one_fails_its_row(server, judge, rows, fault):
    server.script = lambda call: fault if call.number == 0 or "Ward 1" in call.user else call.reply("General")
    verdicts = judge("few-shot", workers=1).classify(rows(3))
    assert [verdict.status for verdict in verdicts] == ["classified", "failed", "classified"]


def test_a_reply_that_takes_too_long_fails_its_row(server, judge, rows):
    release = threading.Event()
    server.script = lambda call: release.wait() and None
    [verdict] = judge("few-shot", timeout=0.05).classify(rows(1))
    release.set()
    assert "no reply in time" in verdict.reason


def test_a_server_that_only_fails_is_given_up_on(server, judge, rows):
    server.script = lambda call: error(500, "Out of memory")
    with pytest.raises(NonanswerError, match=r"keeps failing.*Out of memory"):
        judge(workers=1).classify(rows(100))
    assert len(server.calls) == client.GIVE_UP_AFTER * (client.RETRIES + 1)


def test_an_overflowing_batch_is_split_and_the_long_row_alone_fails(server, judge, rows):
    too_long = error(400, "request exceeds the available context size", type="exceed_context_size_error")
    server.script = lambda call: too_long if "Ward 1" in call.user else call.reply("General")
    good, bad = judge("zero-shot").classify(rows(2))
    assert (good.status, bad.status) == ("classified", "failed")
    assert "too long" in bad.reason
    assert [len(call.items) for call in server.calls] == [2, 1, 1]


@pytest.mark.parametrize(
    "message",
    [
        "'max_tokens' or 'max_completion_tokens' is too large: 1024. The maximum context length is 2048",
        "This model's maximum context length is 2048 tokens. However, you requested 1024 in the completion",
        "This model's maximum context length is 2048 tokens. However, you requested 1024 output tokens",
    ],
)
def test_a_prompt_that_fits_without_the_reply_limit_is_sent_without_it(server, judge, rows, message):
    def vllm(call):
        asked = tokens(call.system + call.user) + call.body.get("max_tokens", 0)
        return Raw(400, {"object": "error", "message": message}) if asked > 2048 else call.reply("General")

    server.script = vllm
    tight = Exchange("Why?", "We looked at it with care. " * 40)
    verdicts = judge(workers=1).classify([tight, LONG, *rows(1)])
    assert [verdict.status for verdict in verdicts] == ["classified", "failed", "classified"]
    assert "too long" in verdicts[1].reason
    assert ["max_tokens" in call.body for call in server.calls] == [True, False, True, False, True]


@pytest.mark.parametrize("strategy", ["guide", "staged", "zero-shot"])
def test_the_form_of_a_reply_is_in_the_prompt_as_well_as_in_the_schema(server, judge, rows, strategy):
    """llama.cpp never shows the schema to the model, and other servers ignore it."""
    judge(strategy).classify(rows(1))
    body = server.calls[0].body
    assert body.keys() == {"model", "messages", "max_tokens", "temperature", "response_format"}
    entry = body["response_format"]["json_schema"]["schema"]["properties"]["items"]["items"]
    [shown] = [line for line in server.calls[0].system.splitlines() if line.startswith('{"items"')]
    assert list(json.loads(shown)["items"][0]) == entry["required"]
    assert server.calls[0].labels == entry["properties"]["label"]["enum"]


def test_content_may_be_a_list_of_chunks(server, judge, rows):
    def mistral(call):
        thinking = {"type": "thinking", "thinking": [{"type": "text", "text": call.reply("Dodging")}]}
        reply = call.reply("Implicit")
        return call.completion([thinking, *({"type": "text", "text": t} for t in (reply[:9], reply[9:]))])

    server.script = mistral
    assert judge().classify(rows(1))[0].evasion == "Implicit"


def test_a_model_whose_thinking_counts_against_the_limit_is_cut_off_only_at_first(server, judge, rows):
    server.script = lambda call: (
        call.reply("General") if call.body["max_tokens"] > 5000 else call.completion("", "length")
    )
    assert {verdict.evasion for verdict in judge(workers=1).classify(rows(5))} == {"General"}
    assert len(server.calls) == 2 + 5


def ollama(context, counts_cached):
    """Cuts a long prompt to half its context, and may leave what it shares with the last out of its count."""
    prompts = [""]

    def script(call):
        prompts.append(call.system + call.user)
        read = tokens(prompts[-1])
        if read > context:
            read = context // 2
        elif not counts_cached:
            read = max(read - tokens(os.path.commonprefix(prompts[-2:])), 1)  # noqa: RUF071
        return call.completion(call.reply("General"), usage={"prompt_tokens": read, "completion_tokens": 9})

    return script


@pytest.mark.parametrize("counts_cached", [True, False])
@pytest.mark.parametrize("context", [2048, 4096])
@pytest.mark.parametrize("strategy", ["guide", "zero-shot"])
def test_a_silently_cut_prompt_gives_no_label_and_a_cached_one_does(
    server, judge, strategy, context, counts_cached
):
    server.script = ollama(context, counts_cached)
    lengths = [1, 20, 5, 90, 170, 330, 600, 100, 2]
    exchanges = [Exchange("Why?", "We looked at it with care. " * count) for count in lengths]
    options = {"batch_size": 1} if strategy == "zero-shot" else {}
    for verdict in judge(strategy, workers=1, **options).classify(exchanges):
        call = next(
            call for call in server.calls if call.items[0]["answer"] == verdict.exchange.answer.strip()
        )
        was_cut = tokens(call.system + call.user) > context
        assert (verdict.evasion, "cut the prompt" in verdict.reason) == (
            None if was_cut else "General",
            was_cut,
        )


@pytest.mark.parametrize(
    ("usages", "shown"),
    [
        ([None, None], "unknown prompt tokens, unknown reply tokens.*2 came without token counts"),
        ([{"prompt_tokens": 0, "completion_tokens": 0}] * 2, "unknown prompt tokens, unknown reply tokens"),
        ([{"prompt_tokens": 2000}, None], "at least 2,000 prompt tokens, unknown reply tokens"),
    ],
)
def test_token_counts_that_the_server_leaves_out_are_unknown(server, judge, rows, usages, shown):
    server.script = lambda call: call.completion(call.reply("General"), usage=usages[call.number])
    classifier = judge()
    assert {verdict.evasion for verdict in classifier.classify(rows(2))} == {"General"}
    assert re.search(shown, str(classifier.usage))


def test_refused_parameters_are_dropped_once_and_for_all(server, judge, rows):
    def reasoning_model(call):
        for name in ("max_tokens", "temperature", "response_format"):
            if name in call.body:
                return error(400, "Unsupported parameter", param=name)
        return call.reply("Implicit")

    server.script = reasoning_model
    assert {verdict.evasion for verdict in judge("few-shot", workers=1).classify(rows(3))} == {"Implicit"}
    assert len(server.calls) == 3 + 3
    assert server.calls[-1].body["max_completion_tokens"] > server.calls[0].body["max_tokens"]


def test_a_request_that_the_server_rejects_fails_with_the_servers_words(server, judge, rows):
    server.script = lambda call: error(400, "Blocked by policy")
    assert "Blocked by policy" in judge().classify(rows(1))[0].reason
    assert len(server.calls) == 1


def test_as_many_calls_are_in_flight_as_there_are_workers_and_no_more(server, judge, rows):
    together, places = threading.Barrier(3, timeout=20), threading.Semaphore(3)

    def script(call):
        if not places.acquire(blocking=False):
            return error(403, "One too many")
        together.wait()
        places.release()
        return call.reply("Explicit")

    server.script = script
    assert [verdict.evasion for verdict in judge(workers=3).classify(rows(9))] == ["Explicit"] * 9
