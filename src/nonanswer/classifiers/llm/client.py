"""One chat completion, with the waiting and adapting that different servers need."""

from threading import Event, Lock
from time import monotonic
from typing import Any

import httpx2
import openai
from pydantic import BaseModel, Field, ValidationError

from nonanswer.classifiers.llm.endpoint import Endpoint
from nonanswer.classifiers.llm.options import LlmOptions
from nonanswer.classifiers.llm.replies import BadReply, CutOff
from nonanswer.classifiers.llm.server_errors import Busy, Rejected, diagnose
from nonanswer.classifiers.llm.usage import Usage, count_pieces
from nonanswer.errors import NonanswerError

BACKOFF = (0.5, 2.0, 8.0)
"""Seconds before each further try at a busy server that names no wait of its own."""
LONGEST_WAIT = 120
GIVE_UP_AFTER = 8
"""This many calls in a row that ran out of tries mean that the server is down."""
_LIMITS = {"max_tokens": 1024, "max_completion_tokens": 8192}  # Hidden reasoning counts against the second.
_LEAST_TOKENS_PER_PIECE = 0.85
_PLAIN_HEADERS = {"host", "accept", "accept-encoding", "content-length", "content-type", "user-agent"}


class Stopped(Exception):
    """The run has ended, for a cause that another thread reports."""


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None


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


class ChatClient:
    """Shared by the worker threads, so that what one learns about the server holds for all."""

    def __init__(self, model: str, endpoint: Endpoint, options: LlmOptions, usage: Usage) -> None:
        self.stop = Event()
        self._model = model
        self._endpoint = endpoint
        self._reply_tokens = options.reply_tokens
        self._usage = usage
        self._client = _connect(endpoint, options.timeout)
        self._lock = Lock()
        self._refused: set[str] = set()
        self._quiet_until = 0.0
        self._given_up = 0
        self._reached = False

    def complete(self, system: str, user: str, schema: dict[str, Any], temperature: float, room: int) -> str:
        """The text of a whole reply to the whole prompt. `room` multiplies the default reply limit."""
        messages = [{"role": "system", "content": system}, {"role": "user", "content": user}]
        while True:
            parameters = self._parameters(schema, temperature, room)
            try:
                completion = self._persist({"model": self._model, "messages": messages, **parameters})
            except Rejected as rejection:
                self._refused.add(_to_blame(rejection, parameters))
            else:
                return self._endpoint.redact(self._text(completion, system + user))

    def _parameters(self, schema: dict[str, Any], temperature: float, room: int) -> dict[str, Any]:
        limit = "max_completion_tokens" if "max_tokens" in self._refused else "max_tokens"
        parameters = {
            limit: self._reply_tokens or _LIMITS[limit] * room,
            "temperature": temperature,
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "labels", "strict": True, "schema": schema},
            },
        }
        return {name: value for name, value in parameters.items() if name not in self._refused}

    def _persist(self, request: dict[str, Any]) -> _Completion:
        pauses = iter(BACKOFF)
        while True:
            self._wait_for_turn()
            try:
                completion = self._send(request)
            except Busy as busy:
                self._back_off(busy, next(pauses, None))
            else:
                self._given_up, self._reached = 0, True
                return completion

    def _wait_for_turn(self) -> None:
        while not self.stop.wait(max(self._quiet_until - monotonic(), 0)):
            if monotonic() >= self._quiet_until:
                return
        raise Stopped

    def _back_off(self, busy: Busy, pause: float | None) -> None:
        server = self._endpoint.origin
        if busy.wait is not None:
            if busy.wait > LONGEST_WAIT:
                raise NonanswerError(
                    f"{server} asks for a wait of {busy.wait:.0f} s ({busy}). Run again then."
                )
            with self._lock:
                self._quiet_until = max(self._quiet_until, monotonic() + busy.wait)
        if pause is None:
            with self._lock:
                self._given_up += 1
            if self._given_up >= GIVE_UP_AFTER:
                raise NonanswerError(
                    f"{server} keeps failing ({busy}). Run again later, or with fewer workers."
                )
            raise BadReply(f"the server kept failing ({busy})", final=True)
        if not busy.wait:
            self.stop.wait(pause)

    def _send(self, request: dict[str, Any]) -> _Completion:
        self._usage.add(calls=1)
        try:
            response = self._client.post("/chat/completions", body=request, cast_to=httpx2.Response)
            return _Completion.model_validate_json(response.content)
        except openai.APIStatusError as error:
            raise diagnose(error, self._endpoint, self._model) from None
        except openai.APIConnectionError as error:
            cause = error.__cause__
            if isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout) and not self._reached:
                raise NonanswerError(
                    f"{self._endpoint.origin} cannot be reached ({self._endpoint.redact(str(cause))}). "
                    "Check the address, and that the server is running."
                ) from None
            raise Busy(
                "no reply in time" if isinstance(error, openai.APITimeoutError) else "no connection"
            ) from None
        except ValidationError:
            raise BadReply("the server's response was not a chat completion") from None

    def _text(self, completion: _Completion, prompt: str) -> str:
        counts, choice = completion.usage or _Counts(), completion.choices[0]
        read = counts.prompt_tokens or 0
        self._usage.add(prompt_tokens=read, reply_tokens=counts.completion_tokens or 0, uncounted=not read)
        if 0 < read < _LEAST_TOKENS_PER_PIECE * (pieces := count_pieces(prompt)):
            raise BadReply(
                f"the server cut the prompt: it read {read:,} tokens of about {pieces:,} or more. "
                "Give the model a longer context",
                final=True,
            )
        if choice.message.refusal or choice.finish_reason == "content_filter":
            raise BadReply("the model refused")
        if choice.finish_reason == "length":
            raise CutOff("the reply was cut off at the limit on its length")
        return choice.message.content or ""


def _to_blame(rejection: Rejected, parameters: dict[str, Any]) -> str:
    """The parameter that the server complains of. Without one, the rejection stands."""
    complaint = rejection.complaint.replace("json_schema", "response_format")
    for name in parameters:
        if name in complaint:
            return name
    raise rejection


def _connect(endpoint: Endpoint, timeout: float) -> openai.OpenAI:
    key = endpoint.key()

    def keep_openai_settings_home(request: httpx2.Request) -> None:
        # The SDK turns OPENAI_ORG_ID, OPENAI_CUSTOM_HEADERS and the like into headers, whoever the server is.
        for name in set(request.headers) - _PLAIN_HEADERS:
            del request.headers[name]
        request.headers["authorization"] = f"Bearer {key}"

    return openai.OpenAI(
        base_url=endpoint.url,
        api_key=key,
        timeout=httpx2.Timeout(timeout, connect=10),
        max_retries=0,  # The SDK would retry an exhausted quota, and its waits hold up only the one thread.
        http_client=openai.DefaultHttpxClient(
            follow_redirects=False,
            trust_env=not endpoint.is_loopback,  # A proxy would take the text off the machine.
            event_hooks={"request": [] if endpoint.is_openai else [keep_openai_settings_home]},
        ),
    )
