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

FATAL = [
    (error(401, "Incorrect key"), "refused the key.*NONANSWER_API_KEY"),
    (error(400, "API key not valid."), "refused the key"),
    (error(403, "Region not served"), "denied access.*Region not served"),
    (error(404, "model 'scripted' not found"), "does not know the model 'scripted'"),
    (error(400, "No such thing", code="model_not_found"), "does not know the model"),
    (Raw(404, "404 page not found"), "ends in /v1"),
    (error(429, "Top up", type="insufficient_quota"), "quota is used up"),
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


def test_retry_after_is_honoured(server, judge, rows):
    opens = []

    def script(call):
        if call.number == 0:
            opens.append(time.monotonic() + 0.3)
            return error(429, "Per-minute quota reached", {"retry-after": 0.3})
        return call.reply("Explicit") if time.monotonic() >= opens[0] else error(403, "Came back early")

    server.script = script
    assert judge("few-shot").classify(rows(1))[0].evasion == "Explicit"


@pytest.mark.parametrize("fault", [error(500, "Oops"), error(429, "Busy"), None])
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
    assert len(server.calls) == client.GIVE_UP_AFTER * (len(client.BACKOFF) + 1)


def test_an_overflowing_batch_is_split_and_the_long_row_alone_fails(server, judge, rows):
    too_long = error(400, "'max_tokens' is too large: this model's maximum context length is 4096 tokens")
    server.script = lambda call: too_long if "Ward 1" in call.user else call.reply("General")
    good, bad = judge("zero-shot").classify(rows(2))
    assert (good.status, bad.status) == ("classified", "failed")
    assert "too long" in bad.reason
    assert all("max_tokens" in call.body for call in server.calls)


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
