"""Results as a notebook shows them: the rates, what went wrong, and the first rows."""

from collections.abc import Mapping, Sequence

from jinja2 import Environment, StrictUndefined

from nonanswer._util.text import count
from nonanswer.rates.tallies import Rates
from nonanswer.records import Measurement, Verdict
from nonanswer.reporting import quotes, wording
from nonanswer.taxonomy import CLARITY

_ROWS_SHOWN = 10
_REPLY_LENGTH = 200

# The classes keep MathJax from setting "$5 million or $6 million" as a formula.
_TEMPLATE = """\
{% macro cell(tag, text) %}<{{ tag }} style="text-align: left; vertical-align: top">{{ text }}</{{ tag }}>\
{% endmacro %}
<div class="tex2jax_ignore mathjax_ignore">
<p><b>{{ count(verdicts | length, "question") }}</b></p>
{% for message in failures[:most] %}<p><b>Failure:</b> {{ wording.name(message) }}</p>{% endfor %}
{% for message in warnings[:most] %}<p><b>Warning:</b> {{ wording.name(message) }}</p>{% endfor %}
{% if failures[most:] or warnings[most:] %}<p>The rest are in .failures and .warnings.</p>{% endif %}
{% if verdicts %}
<table>
<tr>{% for heading in ("Answerer", "Labelled") + labels %}{{ cell("th", heading) }}{% endfor %}</tr>
{% for speaker, theirs in (rates.items() | list)[:most] %}
<tr>{{ cell("td", wording.name(speaker)) }}{{ cell("td", theirs.n) }}
{% for share in theirs.shares.values() %}
{{ cell("td", wording.percent(share.rate) ~ " (" ~ wording.interval(share.low, share.high) ~ ")") }}
{% endfor %}</tr>
{% endfor %}
</table>
<p>{% if rates | length > most %}The first {{ most }} of {{ rates | length }} answerers. {% endif %}
These rates are the model's. In brackets are 95% intervals, which leave out its mistakes.
{% for each in measurements %}Its clarity label was wrong on {{ wording.error_rate(each) }}. {% endfor %}
{{ wording.DO_BETTER }}</p>
<table>
<tr>{% for heading in ("Answerer", "Question", "Reply", "Label") %}{{ cell("th", heading) }}{% endfor %}</tr>
{% for row in rows %}<tr>{% for text in row %}{{ cell("td", text) }}{% endfor %}</tr>
{% endfor %}
</table>
{% if verdicts[most:] %}<p>The first {{ most }} rows. .to_pandas() gives them all.</p>{% endif %}
{% endif %}
</div>"""


def render_notebook(
    verdicts: Sequence[Verdict],
    rates: Mapping[str, Rates],
    measurements: Sequence[Measurement],
    failures: Sequence[str],
    warnings: Sequence[str],
) -> str:
    """Render a fragment of HTML, which takes the notebook's own styles."""
    template = Environment(autoescape=True, undefined=StrictUndefined).from_string(_TEMPLATE)
    return template.render(
        verdicts=verdicts,
        rows=[_cells(verdict) for verdict in verdicts[:_ROWS_SHOWN]],
        rates=rates,
        measurements=measurements,
        failures=failures,
        warnings=warnings,
        most=_ROWS_SHOWN,
        labels=CLARITY,
        count=count,
        wording=wording,
    )


def _cells(verdict: Verdict) -> list[str]:
    exchange = verdict.exchange
    reply = quotes.shown(exchange.answer)
    excerpt = "".join(quotes.excerpt(reply, quotes.find(reply, verdict.evidence), _REPLY_LENGTH))
    label = wording.describe(wording.correction(verdict) or wording.outcome(verdict))[0]
    remark = "unsure" if verdict.unsure else verdict.review_status if verdict.status == "classified" else ""
    shown = f"{label} ({remark})" if remark else label
    return [wording.answerer(exchange), quotes.shown(exchange.question), excerpt, shown]
