"""Tasks to labels: from the cache where possible, else by calls made side by side."""

import json
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from functools import cached_property, lru_cache
from pathlib import Path
from threading import Lock

from nonanswer._util.files import cache_folder, whole_file
from nonanswer.classifiers.llm.client import ChatClient, Stopped
from nonanswer.classifiers.llm.endpoint import Endpoint
from nonanswer.classifiers.llm.options import MOST_ROWS_IN_A_CALL, LlmOptions
from nonanswer.classifiers.llm.prompts import Prompts
from nonanswer.classifiers.llm.replies import BadReply, CutOff, build_schema, parse_entries, parse_label
from nonanswer.classifiers.llm.tasks import LlmLabel, Task, build_message, hash_json
from nonanswer.classifiers.llm.usage import Usage, estimate_tokens

ATTEMPTS = 3
"""Replies asked for before a row fails."""
ROOM_STEP, MOST_ROOM = 3, 9
"""After a reply is cut off its limit is multiplied by the first, up to the second times the default."""
_ROWS_PER_ROOM = 10
"""So many rows' entries fit well within the default limit on a reply."""
_REPLY_TOKENS = {"label": 20, "quote": 90, "sentence": 55}
"""What a dry run expects for each row."""

_hash_instructions = lru_cache(hash_json)


class ReplyCache:
    """Good replies on disk, one file each, so that nothing is paid for twice.

    It is keyed by task, not by call, so a rerun finds its rows however they are batched. Any change to
    the key makes users pay again for what they have.
    """

    def __init__(self, *settings: object) -> None:
        self._folder = cache_folder() / "llm-replies"
        self._settings = settings

    def path(self, task: Task) -> Path:
        instructions = _hash_instructions(task.instructions)
        key = hash_json(self._settings, instructions, task.item, task.labels, task.temperature, task.sample)
        return self._folder / f"{key}.json"

    def prepare(self) -> None:
        """Replies quote the transcript, so only the owner may read them."""
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._folder.chmod(0o700)

    def get(self, task: Task) -> LlmLabel | None:
        try:
            return parse_label(dict(json.loads(self.path(task).read_bytes())), task)
        except (FileNotFoundError, ValueError, TypeError, BadReply):
            return None

    def put(self, task: Task, good: LlmLabel) -> None:
        with whole_file(self.path(task)) as scratch:
            scratch.write_text(json.dumps(asdict(good)), encoding="utf-8")
            scratch.chmod(0o600)


class Session:
    """One model at one server: its cache, its workers and what it has used."""

    def __init__(self, model: str, endpoint: Endpoint, options: LlmOptions, prompts: Prompts) -> None:
        self.usage = Usage()
        self.options = options
        self.prompts = prompts
        self._model = model
        self._endpoint = endpoint
        self._one_at_a_time = Lock()
        self._cache = ReplyCache(endpoint.url, model, options.rows_per_call, options.reply_tokens)
        self._room = 1
        """The multiple of the default reply limit that this model has proved to need."""

    def ask(self, tasks: Sequence[Task]) -> list[LlmLabel]:
        """Return one label for each task, in order."""
        paths = [self._cache.path(task) for task in tasks]
        distinct = dict(zip(paths, tasks, strict=True))
        with self._one_at_a_time:  # A caller's own threads must not multiply the calls in flight.
            known = {path: found for path, task in distinct.items() if (found := self._cache.get(task))}
            self.usage.add(cached=len(known))
            if batches := self._make_batches([task for path, task in distinct.items() if path not in known]):
                for batch, labels in zip(batches, self._run(batches), strict=True):
                    known |= zip(map(self._cache.path, batch), labels, strict=True)
        return [known[path] for path in paths]

    def _make_batches(self, tasks: list[Task]) -> list[list[Task]]:
        alike = defaultdict(list)
        for task in tasks:
            alike[task.call_key].append(task)
        batches = []
        for group in alike.values():
            size = MOST_ROWS_IN_A_CALL if group[0].form == "sentence" else self.options.rows_per_call
            batches += [group[i : i + size] for i in range(0, len(group), size)]
        return batches

    @cached_property
    def _client(self) -> ChatClient:
        return ChatClient(self._model, self._endpoint, self.options, self.usage)

    def _run(self, batches: list[list[Task]]) -> list[list[LlmLabel]]:
        stop = self._client.stop
        stop.clear()
        self._cache.prepare()

        def work(batch: list[Task]) -> list[LlmLabel]:
            try:
                return self._call_with_retries(batch, self._room)
            except Stopped:
                return []
            except BaseException:
                stop.set()
                raise

        # After an error or Ctrl-C nothing more is sent, but the calls in flight are awaited and cached.
        with ThreadPoolExecutor(self.options.workers) as pool:
            try:
                return list(pool.map(work, batches))
            finally:
                stop.set()

    def _call_with_retries(
        self, batch: list[Task], room: int, attempt: int = 1, after: BadReply | None = None
    ) -> list[LlmLabel]:
        outcomes = self._call(batch, room, after)
        labels = [
            LlmLabel(None, f"No label: {outcome}.") if isinstance(outcome, BadReply) else outcome
            for outcome in outcomes
        ]
        faults = {i: outcome for i, outcome in enumerate(outcomes) if isinstance(outcome, BadReply)}
        for again in _plan_retries(batch, faults, attempt):
            fault = faults[again[0]]
            more = min(room * ROOM_STEP, MOST_ROOM) if isinstance(fault, CutOff) else room
            hint = None if fault.final else fault
            found = self._call_with_retries([batch[i] for i in again], more, attempt + 1, hint)
            for i, label in zip(again, found, strict=True):
                labels[i] = label
        return labels

    def _call(self, batch: list[Task], room: int, after: BadReply | None) -> list[LlmLabel | BadReply]:
        first = batch[0]
        system = first.instructions
        if after:  # At temperature 0 the same prompt would only get the same reply.
            system += "\n\n" + self.prompts.render("retry", problem=str(after))
        user, by_id = build_message(batch)
        rooms = room + len(batch) // _ROWS_PER_ROOM
        try:
            text = self._client.complete(system, user, build_schema(first), first.temperature, rooms)
            entries = parse_entries(text, by_id)
        except BadReply as fault:
            return [fault] * len(batch)
        self._room = max(self._room, room)  # A model that thinks at length is not cut off on every row.
        outcomes: list[LlmLabel | BadReply] = []
        for name, task in by_id.items():
            try:
                outcomes.append(good := parse_label(entries.get(name), task))
                self._cache.put(task, good)
            except BadReply as fault:
                outcomes.append(fault)
        return outcomes


def _plan_retries(batch: list[Task], faults: dict[int, BadReply], attempt: int) -> list[list[int]]:
    """Return the positions in `batch` to ask again, a list for each call."""
    if attempt == ATTEMPTS:
        return []
    if len(batch) > 1 and batch[0].form != "sentence":
        return [[i] for i in faults]  # What went wrong with unrelated rows need not go wrong with one alone.
    again = [i for i, fault in faults.items() if not fault.final]
    # The questions of one reply are split up only at the last attempt, since each call pays for the reply.
    return [again] if again and attempt + 1 < ATTEMPTS else [[i] for i in again]


class DryRun(Session):
    """Counts what a session would send. Its stand-in labels never become verdicts that anyone sees."""

    def _run(self, batches: list[list[Task]]) -> list[list[LlmLabel]]:
        for batch in batches:
            prompt = estimate_tokens(batch[0].instructions + build_message(batch)[0])
            reply = _REPLY_TOKENS[batch[0].form] * len(batch)
            self.usage.add(calls=1, prompt_tokens=prompt, reply_tokens=reply)
        return [[LlmLabel(task.labels[-1], sure=True) for task in batch] for batch in batches]
