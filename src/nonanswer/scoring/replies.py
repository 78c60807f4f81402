"""Which rows share one reply, and so are not independent evidence."""

import re
from collections.abc import Hashable

SHORT_REPLY = 60
"""A reply of fewer characters, such as "Yes.", recurs by chance. A longer one does not."""


class ReplyKeys:
    """Gives equal keys to the questions that one reply answered. Pass the rows in their order."""

    def __init__(self) -> None:
        self._turn: tuple[Hashable, ...] = ()
        self._asked: set[str] = set()
        self._number = 0

    def find(self, event: Hashable, speaker: str, question: str, context: str, answer: str) -> Hashable:
        """Return the key of a row's reply.

        A short reply is shared only by neighbouring rows, and only if they are different questions of one
        asker's turn, or if it gives a figure, which seldom answers two questions running by chance.
        """
        if len(answer) >= SHORT_REPLY:
            self._turn = ()
            return event, hash((speaker, answer))
        turn = (event, speaker, answer, context)
        in_one_turn = answer and context and question in context and question not in self._asked
        if turn != self._turn or not (in_one_turn or re.search(r"\d", answer)):
            self._turn, self._asked = turn, set()
            self._number += 1
        self._asked.add(question)
        return self._number
