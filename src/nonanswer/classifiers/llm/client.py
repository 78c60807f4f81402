"""One chat completion through the OpenAI SDK, adapted to what the server turns out to take."""

import re
import secrets
from threading import Event, Lock
from time import monotonic
from typing import Any

import httpx2
import openai
from pydantic import BaseModel, Field

from nonanswer.classifiers.llm.endpoint import Endpoint
from nonanswer.classifiers.llm.options import LlmOptions
from nonanswer.classifiers.llm.replies import BadReply, CutOff
from nonanswer.classifiers.llm.server_errors import Busy, Rejected, TooLong, diagnose
from nonanswer.classifiers.llm.usage import Usage, count_pieces, estimate_tokens
from nonanswer.errors import NonanswerError

RETRIES = 3
"""The SDK's further tries at a server that is busy, slow or out of reach."""
GIVE_UP_AFTER = 8
"""This many calls in a row that ran out of tries mean that the server is down."""
_REPLY_LIMITS = {"max_tokens": 1024, "max_completion_tokens": 8192}
"""In tokens. A server that wants the second name has a reasoning model, whose thinking counts too."""
_LEAST_TOKENS_PER_PIECE = 0.85
"""A server that counts fewer tokens than this for each word or run of punctuation did not count it all."""
_FITS_ANY_CONTEXT = 1700
"""In estimated tokens. No server's default context is under 2,048."""
_PLAIN_HEADERS = {"host", "accept", "accept-encoding", "content-length", "content-type", "user-agent"}


class Stopped(openai.OpenAIError):
    """The run has ended, for a cause that another thread reports. The SDK lets its own errors through."""


class _Message(BaseModel):
    content: str | list[dict[str, Any]] | None = None
    refusal: str | None = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):  # Mistral's chunks, of which some are thinking.
            return "".join(
                str(chunk.get("text", "")) for chunk in self.content if chunk.get("type") == "text"
            )
        return self.content or ""


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Counts(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(BaseModel):
    """The SDK does not check what it receives; this is the part that we rely on."""

    choices: list[_Choice] = Field(min_length=1)
    usage: _Counts | None = None

    @property
    def tokens_read(self) -> int:
        """0 where the server does not say."""
        return (self.usage and self.usage.prompt_tokens) or 0


class ChatClient:
    """Shared by the worker threads, so that what one learns about the server holds for all."""

    def __init__(self, model: str, endpoint: Endpoint, options: LlmOptions, usage: Usage) -> None:
        self.stop = Event()
        self._model = model
        self._endpoint = endpoint
        self._reply_tokens = options.reply_tokens
        self._usage = usage
        self._lock = Lock()
        self._refused: set[str] = set()
        self._quiet_until = 0.0
        self._given_up = 0
        self._reached = False
        self._longest_read = 0
        """The longest prompt, in estimated tokens, that the server has counted in full."""
        self._sdk = openai.OpenAI(
            base_url=endpoint.url,
            api_key=endpoint.key(),
            timeout=httpx2.Timeout(options.timeout, connect=10),
            max_retries=RETRIES,
            http_client=openai.DefaultHttpxClient(
                follow_redirects=False,
                trust_env=not endpoint.is_loopback,  # A proxy would take the text off the machine.
                event_hooks={"request": [self._before_request], "response": [self._after_response]},
            ),
        )

    def complete(self, system: str, user: str, schema: dict[str, Any], temperature: float, room: int) -> str:
        """Return the text of a whole reply to the whole prompt, or raise `BadReply`.

        `schema` is the JSON schema of the reply, and `room` multiplies the default limit on its length.
        """
        parameters = {name: self._reply_tokens or limit * room for name, limit in _REPLY_LIMITS.items()} | {
            "temperature": temperature,
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "labels", "strict": True, "schema": schema},
            },
        }
        completion = self._send_adapting(system, user, parameters)
        self._check_prompt_was_read(system, user, completion.tokens_read)
        choice = completion.choices[0]
        if choice.message.refusal or choice.finish_reason == "content_filter":
            raise BadReply("the model refused")
        if choice.finish_reason == "length":
            raise CutOff("the reply was cut off at the limit on its length")
        if choice.finish_reason == "error":
            raise BadReply("the model failed part of the way through its reply")
        return self._endpoint.redact(choice.message.text)

    def _send_adapting(self, system: str, user: str, wanted: dict[str, Any]) -> _Completion:
        """Send again without each parameter that the server complains of."""
        while True:
            parameters = {name: value for name, value in wanted.items() if name not in self._refused}
            if "max_tokens" in parameters:  # Ollama reads only the older name, so that is tried first.
                parameters.pop("max_completion_tokens", None)
            try:
                return self._send(system, user, parameters)
            except TooLong as fault:
                limited = parameters.keys() & _REPLY_LIMITS.keys()
                if not limited or not re.search("max_tokens|completion|output", fault.complaint):
                    raise
                # The prompt alone may fit. Without a limit, the reply gets what is left of the context.
                wanted = {name: value for name, value in wanted.items() if name not in _REPLY_LIMITS}
            except Rejected as fault:
                complaint = fault.complaint.replace("json_schema", "response_format")
                if not (blamed := [name for name in parameters if name in complaint]):
                    raise
                self._refused.add(blamed[0])

    def _send(self, system: str, user: str, parameters: dict[str, Any]) -> _Completion:
        try:
            response = self._sdk.chat.completions.create(
                model=self._model,
                messages=[{"role": "system", "content": system}, {"role": "user", "content": user}],
                **parameters,
            )
            completion = _Completion.model_validate(response, from_attributes=True)
        except openai.APIStatusError as error:
            fault = error.response.extensions["fault"]
            raise (self._give_up(fault) if isinstance(fault, Busy) else fault) from None
        except openai.APIConnectionError as error:
            raise self._explain_silence(error) from None
        except (ValueError, RecursionError):
            self._usage.add_reply(None, None)
            raise BadReply("the server's response was not a chat completion") from None
        self._given_up = 0
        counts = completion.usage or _Counts()
        self._usage.add_reply(counts.prompt_tokens, counts.completion_tokens)
        return completion

    def _before_request(self, request: httpx2.Request) -> None:
        """Run before each of the SDK's tries."""
        while not self.stop.is_set() and (left := self._quiet_until - monotonic()) > 0:
            self.stop.wait(left)
        if self.stop.is_set():
            raise Stopped
        self._usage.add(calls=1)
        if not self._endpoint.is_openai:
            # The SDK turns OPENAI_ORG_ID, OPENAI_CUSTOM_HEADERS and the like into headers for any server.
            for name in set(request.headers) - _PLAIN_HEADERS:
                del request.headers[name]
            request.headers["authorization"] = f"Bearer {self._endpoint.key()}"

    def _after_response(self, response: httpx2.Response) -> None:
        """Tell the SDK whether to try again. By the status alone it would retry an exhausted quota."""
        self._reached = True
        response.read()
        if (fault := diagnose(response, self._endpoint, self._model)) is None:
            return
        response.headers["x-should-retry"] = str(isinstance(fault, Busy)).lower()
        if isinstance(fault, Busy) and fault.wait is not None:
            # The wait is kept here and not in the SDK, where it would hold one worker and outlast Ctrl-C.
            for name in ("retry-after", "retry-after-ms"):
                response.headers.pop(name, None)
            with self._lock:
                self._quiet_until = max(self._quiet_until, monotonic() + fault.wait)
        response.extensions["fault"] = fault
        response.status_code = max(response.status_code, 400)  # An error may have come inside a 200.

    def _explain_silence(self, error: openai.APIConnectionError) -> Exception:
        cause = error.__cause__
        if isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout) and not self._reached:
            return NonanswerError(
                f"{self._endpoint.origin} cannot be reached ({self._endpoint.redact(str(cause))}). "
                "Check the address, and that the server is running."
            )
        self._usage.add_reply(None, None)  # The model may have done the work.
        timed_out = isinstance(error, openai.APITimeoutError)
        return self._give_up(Busy("no reply in time" if timed_out else "no connection"))

    def _give_up(self, busy: Busy) -> Exception:
        with self._lock:
            self._given_up += 1
        if self._given_up >= GIVE_UP_AFTER:
            return NonanswerError(
                f"{self._endpoint.origin} keeps failing ({busy}). Run again later, or with fewer workers."
            )
        return BadReply(f"the server kept failing ({busy})", final=True)

    def _check_prompt_was_read(self, system: str, user: str, read: int) -> None:
        """Ollama cuts a long prompt in silence, and some versions leave cached tokens out of their count."""
        size, pieces = estimate_tokens(system + user), count_pieces(system + user)
        if not read or size <= self._longest_read:
            return
        if read < _LEAST_TOKENS_PER_PIECE * pieces:
            counts_only_the_row = 0.5 < read / (estimate_tokens(user) + 20) < 1.5
            if counts_only_the_row and size < _FITS_ANY_CONTEXT:
                return
            # Nothing of a prompt with a new start is cached, so its count shows how much the server reads.
            fresh = f"{secrets.token_hex(4)}\n{system}"
            read = self._send_adapting(fresh, user, dict.fromkeys(_REPLY_LIMITS, 16)).tokens_read
        if read < _LEAST_TOKENS_PER_PIECE * pieces:
            raise BadReply(
                f"the server cut the prompt: it read {read:,} tokens of about {pieces:,} or more. "
                "Give the model a longer context",
                final=True,
            )
        self._longest_read = max(self._longest_read, size)
