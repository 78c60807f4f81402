"""The longest threads and the most refused topics, on standard output."""

from nonanswer._util.text import count
from nonanswer.findings.summary import Findings
from nonanswer.reporting import quotes, wording
from nonanswer.reporting.console.screen import Screen

_TOPICS_SHOWN = 15


def show_findings(found: Findings) -> None:
    """Print whichever findings there are."""
    screen = Screen()
    threads = found.unanswered + found.answered
    for thread in threads:
        screen.heading(wording.describe_thread(thread))
        for number, attempt in enumerate(thread.attempts, 1):
            exchange = attempt.verdict.exchange
            place = wording.name(", ".join(filter(None, (exchange.source, exchange.location))))
            about = "; ".join(filter(None, (attempt.evasion or attempt.clarity, place)))
            screen.write(quotes.shown(exchange.question), (f" ({about})", "dim"), lead=f"  {number}. ")
    if threads:
        screen.say(wording.LINKED_BY_A_MODEL, "dim")
    if found.topics:
        screen.table(
            ("Topic", "Questions", "Without a clear reply", "Declined"),
            (
                (wording.name(topic.name), topic.rates.n, len(topic.unanswered), topic.refusals)
                for topic in found.topics[:_TOPICS_SHOWN]
            ),
        )
        rest = found.topics[_TOPICS_SHOWN:]
        more = f" `compare --by topic` has {count(len(rest), 'more topic')}." if rest else ""
        screen.say(f"These counts are the model's too.{more}", "dim")
