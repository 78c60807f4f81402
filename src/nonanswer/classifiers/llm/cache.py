"""Good replies on disk, one file each, so that nothing is paid for twice."""

import json
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path

from nonanswer._util.files import cache_folder, whole_file
from nonanswer.classifiers.llm.replies import BadReply, parse_label
from nonanswer.classifiers.llm.tasks import LlmLabel, Task, hash_json

_hashed = lru_cache(hash_json)


class ReplyCache:
    """Keyed by task, not by call: a rerun finds its rows however they are batched."""

    def __init__(self, *settings: object) -> None:
        self._folder = cache_folder() / "llm-replies"
        self._settings = settings

    def path(self, task: Task) -> Path:
        key = hash_json(
            self._settings, _hashed(task.instructions), task.item, task.labels, task.temperature, task.sample
        )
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
