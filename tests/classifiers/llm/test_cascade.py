import json
from dataclasses import replace

import numpy as np
import pytest

from nonanswer.classifiers.base import Classifier
from nonanswer.classifiers.encoder.decision import Decision
from nonanswer.classifiers.llm.judge import Cascade
from nonanswer.classifiers.llm.options import LlmOptions
from nonanswer.records import Verdict
from nonanswer.taxonomy import EVASION


class ByWard(Classifier):
    """Calls every reply Explicit, and is surer the higher the ward's number: wards 0 to 3 are `unsure`."""

    name = fingerprint = "by-ward"

    def judge(self, exchanges):
        verdicts = []
        for exchange in exchanges:
            logits = np.array([1.5 + int(exchange.answer.split()[1]) / 10, *np.linspace(-0.1, -0.8, 8)])
            choice = Decision(labels=EVASION, sure_from=0.55).choose(logits)
            fields = {name: getattr(choice, name) for name in choice.__slots__}
            verdicts.append(Verdict(exchange, "classified", self.name, **fields))
        return verdicts


@pytest.fixture
def cascade(server):
    server.script = lambda call: call.reply("Clarification")
    return lambda **options: Cascade(
        "scripted", LlmOptions(base_url=server.url, strategy="cascade", **options), ByWard()
    )


def sent(verdicts):
    return sorted(int(v.exchange.answer.split()[1]) for v in verdicts if v.model == "llm:scripted (cascade)")


def test_the_local_model_keeps_its_sure_rows_and_each_row_says_who_decided(server, cascade, rows):
    verdicts = cascade().classify(rows(10))
    assert sent(verdicts) == [0, 1, 2, 3]
    assert verdicts[4:] == ByWard().judge(rows(10)[4:])
    assert {(v.evasion, v.confidence, len(v.probabilities)) for v in verdicts[:4]} == {
        ("Clarification", None, 0)
    }
    assert [call.items[0]["candidates"] for call in server.calls] == [list(EVASION[:5])] * 4


@pytest.mark.parametrize(("share", "wards"), [(0, []), (0.3, [0, 1, 2]), (0.9, [0, 1, 2, 3])])
def test_the_share_caps_what_is_sent_and_the_least_confident_go_first(server, cascade, rows, share, wards):
    assert cascade(share=share).estimate(rows(10)).calls == len(wards)
    assert sent(cascade(share=share).classify(rows(10)[::-1])) == wards
    assert len(server.calls) == len(wards)


@pytest.mark.parametrize(("options", "count"), [({}, 4), ({"sure_from": 0.62}, 7)])
def test_without_a_share_a_rows_fate_does_not_depend_on_its_batch(cascade, rows, options, count):
    together = cascade(**options).classify(rows(10))
    assert together == [cascade(**options).classify([row])[0] for row in rows(10)]
    assert len(sent(together)) == count


def test_the_doubtful_questions_of_one_reply_share_a_call_with_the_guide(server, cascade, rows):
    [row] = rows(1)
    turn = [replace(row, question=question, context="When? Why?") for question in ("When?", "Why?")]
    assert [verdict.evidence for verdict in cascade().classify(turn)] == [row.answer] * 2
    [call] = server.calls
    assert json.loads(call.user)["sentences"] == {"1": row.answer}


def test_a_users_review_template_is_used_in_place_of_the_guide(server, cascade, rows, tmp_path):
    (tmp_path / "review.jinja").write_text('Look again. {% include "format.jinja" %}')
    assert cascade(prompts=tmp_path).classify(rows(1))[0].evasion == "Clarification"
    assert server.calls[0].system.startswith("Look again.")


def test_a_row_that_the_llm_fails_is_not_passed_off_as_decided(server, cascade, rows):
    classifier = cascade(share=0.1)
    server.script = lambda call: ""
    assert [verdict.status for verdict in classifier.classify(rows(3))] == [
        "failed",
        "classified",
        "classified",
    ]
