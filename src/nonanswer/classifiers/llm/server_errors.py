"""What a server's error means: try again, adapt the request, fail the row or stop the run."""

import re
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from textwrap import shorten
from time import time
from typing import Any

import httpx2

from nonanswer._util.text import printable
from nonanswer.classifiers.llm.endpoint import Endpoint
from nonanswer.classifiers.llm.replies import BadReply
from nonanswer.errors import NonanswerError

LONGEST_WAIT = 120
"""In seconds. A server that asks for more stops the run."""

# Servers agree on few status codes, so their words count too.
_TOO_LONG = (
    r"context[ _](length|size|window)|maximum context|too many tokens|(prompt|input|request).{0,20}too l"
    r"|max_model_len"
)
_MODERATED = r"moderation|flagged|content[ _](policy|filter)|guardrail"
_BAD_KEY = r"(invalid|incorrect)[ _]api[ _]key|api[ _]key (is )?(not valid|invalid)"
_NO_MONEY = r"insufficient[ _](quota|balance|credit|fund)|credit balance|hard[ _]limit"
_PASSING_QUOTA = r"per[ _-]?minute|check quota"
_UNKNOWN_MODEL = (
    r"model_not_(found|supported)|(unknown|invalid|no such|not a valid)[ _]model|pinned to"
    r"|model\W+(\S+ )?(does not exist|not found)"
)
_WAIT_IN_BODY = r"(?:retry_?delay\W+|(?:retry|try again) (?:in|after) )(\d+(?:\.\d+)?) ?s"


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


class TooLong(Rejected):
    """The prompt, perhaps only with the room asked for the reply, is beyond the model's context."""


@dataclass(frozen=True, slots=True)
class _Error:
    status: int
    message: str
    words: str
    """All that the server said of the cause, in lower case."""
    wait: float | None


def diagnose(response: httpx2.Response, endpoint: Endpoint, model: str) -> Exception | None:
    """Return the fault that `response` reports, if any: a `NonanswerError` where no later call could work."""
    if (error := _read_error(response)) is None:
        return None
    status, words = error.status, error.words
    said = f"HTTP {status}: {shorten(printable(endpoint.redact(error.message)), 240) or 'no message'}"
    if status in (400, 403) and re.search(_MODERATED, words):
        return BadReply(f"the server's moderation blocked this text ({said})", final=True)
    if cause := _explain_fatal(error, said, endpoint, model):
        return NonanswerError(cause)
    if status == 413 or (status != 429 and re.search(_TOO_LONG, words)):
        return TooLong(f"the prompt is too long for the model ({said})", words)
    if status in (408, 409, 429) or status >= 500:
        return Busy(said, error.wait)
    return Rejected(f"the server rejected the request ({said})", words)


def _explain_fatal(error: _Error, said: str, endpoint: Endpoint, model: str) -> str | None:
    status, words, server = error.status, error.words, endpoint.origin
    quota = status == 429 and "quota" in words
    if status == 401 or re.search(_BAD_KEY, words):
        # The server's message is left out: it tends to quote a part of the key.
        return f"{server} refused the key (HTTP {status}). Check {endpoint.key_variable}."
    if status == 403:
        return f"{server} denied access ({said}). Check {endpoint.key_variable} and its rights."
    if quota and re.search("per[ _-]?day", words):  # Gemini names a short wait for this too.
        return f"{server}: today's quota is used up ({said}). Run again tomorrow, or raise the quota."
    lasting = quota and error.wait is None and not re.search(_PASSING_QUOTA, words)
    if status == 402 or lasting or re.search(_NO_MONEY, words):
        return f"{server}: the quota is used up ({said}). Add credit and run again."
    if status in (404, 405) or re.search(_UNKNOWN_MODEL, words):
        return (
            f"{server} does not know the model {model!r} ({said}). "
            "Check the name, and the address, which usually ends in /v1."
        )
    if status < 400:
        return f"{server} redirects elsewhere (HTTP {status}). Give its final address."
    if error.wait and error.wait > LONGEST_WAIT:
        return f"{server} asks for a wait of {error.wait:.0f} s ({said}). Run again then."
    return None


def _read_error(response: httpx2.Response) -> _Error | None:
    try:
        body = _first_object(response.json())
    except (ValueError, RecursionError):
        body = {}
    status = response.status_code
    found = body.get("error") or _first_object(body.get("choices")).get("error")
    if response.is_success and not found:
        return None
    fields = {"message": found} if isinstance(found, str) else _first_object(found) or body
    if response.is_success:  # OpenRouter has sent its 200 by the time that the model's provider fails.
        status = int(fields["code"]) if re.fullmatch("[45][0-9][0-9]", str(fields.get("code"))) else 502
    message = str(fields.get("message") or fields.get("detail") or fields or response.text)
    metadata = _first_object(fields.get("metadata"))
    if metadata.get("raw"):
        message += f": {metadata['raw']}"
    # The rest of the metadata may quote the transcript, whose words must not pass for the server's.
    causes = [fields.get(name) for name in ("code", "type", "param", "details")]
    flagged = "flagged" if "flagged_input" in metadata or "reasons" in metadata else ""
    words = " ".join(map(str, [*causes, flagged, message])).lower()
    return _Error(status, message, words, _read_wait(response, words))


def _first_object(value: Any) -> dict[str, Any]:
    """Gemini wraps its error in a list."""
    value = value[0] if isinstance(value, list) and value else value
    return value if isinstance(value, dict) else {}


def _read_wait(response: httpx2.Response, words: str) -> float | None:
    header = response.headers.get("retry-after", "").strip()
    if re.fullmatch(r"\d+(\.\d+)?", header):
        return float(header)
    if date := parsedate_tz(header):
        return max(mktime_tz(date) - time(), 0.0)
    return max(map(float, re.findall(_WAIT_IN_BODY, words)), default=None)
