"""What can go wrong with a call, and whether it ends the attempt, the row or the run."""

import re
from email.utils import mktime_tz, parsedate_tz
from textwrap import shorten
from time import time

from openai import APIStatusError

from nonanswer.classifiers.llm.endpoint import Endpoint
from nonanswer.classifiers.llm.replies import BadReply
from nonanswer.errors import NonanswerError

# Servers agree on few status codes, so their words count too.
_TOO_LONG = (
    r"context[ _](length|size|window)|maximum context|too many tokens|(prompt|input|request).{0,20}too l"
)
_BAD_KEY = r"(invalid|incorrect)[ _]api[ _]key|api[ _]key (is )?(not valid|invalid)"
_NO_MONEY = r"insufficient[ _](quota|balance|credit|fund)|credit balance|hard[ _]limit"
_UNKNOWN_MODEL = (
    r"model_not_(found|supported)|(unknown|invalid|no such|not a valid)[ _]model|pinned to"
    r"|model\W+(\S+ )?(does not exist|not found)"
)


class Busy(Exception):
    """The same request may work later."""

    def __init__(self, message: str, wait: float | None = None) -> None:
        super().__init__(message)
        self.wait = wait


class Rejected(BadReply):
    """The server will not take this request. One of its parameters may be to blame."""

    def __init__(self, message: str, complaint: str) -> None:
        super().__init__(message, final=True)
        self.complaint = complaint


def diagnose(error: APIStatusError, endpoint: Endpoint, model: str) -> Exception:
    """A `NonanswerError` where no later call could work either."""
    status, server = error.status_code, endpoint.origin
    words = f"{error.code} {error.type} {error.param} {_message(error)}".lower()
    said = f"HTTP {status}: {shorten(endpoint.redact(_message(error)), 240) or 'no message'}"
    wait = _retry_after(error)
    if status == 401 or re.search(_BAD_KEY, words):
        # The server's message is left out: it tends to quote a part of the key.
        return NonanswerError(f"{server} refused the key (HTTP {status}). Check {endpoint.key_variable}.")
    if status == 403:
        return NonanswerError(
            f"{server} denied access ({said}). Check {endpoint.key_variable} and its rights."
        )
    if status == 402 or re.search(_NO_MONEY, words) or (status == 429 and "quota" in words and wait is None):
        return NonanswerError(f"{server}: the quota is used up ({said}). Add credit and run again.")
    if status in (404, 405) or re.search(_UNKNOWN_MODEL, words):
        return NonanswerError(
            f"{server} does not know the model {model!r} ({said}). "
            "Check the name, and the address, which usually ends in /v1."
        )
    if status < 400:
        return NonanswerError(f"{server} redirects elsewhere (HTTP {status}). Give its final address.")
    if status == 413 or (status != 429 and re.search(_TOO_LONG, words)):
        return BadReply(f"the prompt is too long for the model ({said})", final=True)
    if status in (408, 409, 429) or status >= 500:
        return Busy(said, wait)
    return Rejected(f"the server rejected the request ({said})", words)


def _message(error: APIStatusError) -> str:
    body = error.body
    return str((body.get("message") or body.get("detail") or body) if isinstance(body, dict) else body or "")


def _retry_after(error: APIStatusError) -> float | None:
    header = error.response.headers.get("retry-after", "").strip()
    if re.fullmatch(r"\d+(\.\d+)?", header):
        return float(header)
    date = parsedate_tz(header)
    return max(mktime_tz(date) - time(), 0.0) if date else None
