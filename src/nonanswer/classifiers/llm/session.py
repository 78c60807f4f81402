"""Tasks to judgements: from the cache where possible, else by calls made side by side."""

from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from threading import Lock

from nonanswer.classifiers.llm import replies
from nonanswer.classifiers.llm.cache import ReplyCache
from nonanswer.classifiers.llm.client import ChatClient, Stopped
from nonanswer.classifiers.llm.endpoint import Endpoint
from nonanswer.classifiers.llm.options import LlmOptions
from nonanswer.classifiers.llm.prompts import Prompts
from nonanswer.classifiers.llm.replies import BadReply, CutOff
from nonanswer.classifiers.llm.tasks import LlmLabel, Task, build_message
from nonanswer.classifiers.llm.usage import Usage, estimate_tokens

ATTEMPTS = 3
"""Replies asked for before a row fails, the first of which may be to a batch."""


class Session:
    def __init__(self, model: str, endpoint: Endpoint, options: LlmOptions, prompts: Prompts) -> None:
        self.usage = Usage()
        self.options = options
        self.prompts = prompts
        self._model = model
        self._endpoint = endpoint
        self._one_at_a_time = Lock()
        self._cache = ReplyCache(endpoint.url, model, options.rows_per_call, options.reply_tokens)

    def ask(self, tasks: Sequence[Task]) -> list[LlmLabel]:
        """One judgement for each task, in order."""
        with self._one_at_a_time:  # A caller's own threads must not multiply the calls in flight.
            return self._ask(tasks)

    def _ask(self, tasks: Sequence[Task]) -> list[LlmLabel]:
        paths = [self._cache.path(task) for task in tasks]
        distinct = dict(zip(paths, tasks, strict=True))
        known = {path: found for path, task in distinct.items() if (found := self._cache.get(task))}
        self.usage.add(cached=len(known))
        if batches := self._batches([task for path, task in distinct.items() if path not in known]):
            for batch, judgements in zip(batches, self._run(batches), strict=True):
                known |= zip(map(self._cache.path, batch), judgements, strict=True)
        return [_own_quote(known[path], task) for path, task in zip(paths, tasks, strict=True)]

    def _batches(self, tasks: list[Task]) -> list[list[Task]]:
        alike = defaultdict(list)
        for task in tasks:
            alike[task.instructions].append(task)
        size = self.options.rows_per_call
        return [group[i : i + size] for group in alike.values() for i in range(0, len(group), size)]

    @cached_property
    def _client(self) -> ChatClient:
        return ChatClient(self._model, self._endpoint, self.options, self.usage)

    def _run(self, batches: list[list[Task]]) -> list[list[LlmLabel]]:
        stop = self._client.stop
        stop.clear()
        self._cache.prepare()

        def work(batch: list[Task]) -> list[LlmLabel]:
            try:
                return self._settle(batch)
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

    def _settle(self, batch: list[Task]) -> list[LlmLabel]:
        outcomes = self._call(batch)
        if len(batch) > 1:  # What went wrong with the batch need not go wrong with a row on its own.
            retried = zip(batch, outcomes, strict=True)
            return [self._retry(task, out if isinstance(out, LlmLabel) else None) for task, out in retried]
        return [self._retry(batch[0], outcomes[0])]

    def _retry(self, task: Task, outcome: LlmLabel | BadReply | None) -> LlmLabel:
        for _ in range(ATTEMPTS - 1):
            if isinstance(outcome, LlmLabel) or (outcome and outcome.final):
                break
            [outcome] = self._call([task], outcome)
        return outcome if isinstance(outcome, LlmLabel) else LlmLabel(None, f"No label: {outcome}.")

    def _call(self, batch: list[Task], after: BadReply | None = None) -> list[LlmLabel | BadReply]:
        first = batch[0]
        system = first.instructions
        if after:  # At temperature 0 the same prompt would only get the same reply.
            system += "\n\n" + self.prompts.render("retry", problem=str(after))
        user, by_id = build_message(batch)
        room = 3 if isinstance(after, CutOff) else 1 + len(batch) // 20
        try:
            text = self._client.complete(system, user, replies.build_schema(first), first.temperature, room)
            entries = replies.parse_entries(text, by_id)
        except BadReply as fault:
            return [fault] * len(batch)
        outcomes: list[LlmLabel | BadReply] = []
        for name, task in by_id.items():
            try:
                outcomes.append(good := replies.parse_label(entries.get(name), task))
                self._cache.put(task, good)
            except BadReply as fault:
                outcomes.append(fault)
        return outcomes


class DryRun(Session):
    """Counts what a session would send. Its stand-in judgements never become verdicts that anyone sees."""

    def _run(self, batches: list[list[Task]]) -> list[list[LlmLabel]]:
        for batch in batches:
            prompt = estimate_tokens(batch[0].instructions + build_message(batch)[0])
            self.usage.add(
                calls=1, prompt_tokens=prompt, reply_tokens=(90 if batch[0].reasoned else 20) * len(batch)
            )
        return [[LlmLabel(task.labels[-1]) for task in batch] for batch in batches]


def _own_quote(found: LlmLabel, task: Task) -> LlmLabel:
    """Rows that differ only in white space share a reply, but each is quoted from its own answer."""
    return LlmLabel(
        found.label, found.reason, replies.find_quote(found.quote, task.exchange.answer), found.sure
    )
