"""Which rows share one reply, and so are not independent evidence."""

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

        A short reply is shared only by neighbouring rows that are different questions of one asker's turn.
        """
        turn = (event, speaker, answer, context)
        if not (turn == self._turn and answer and context and question in context) or question in self._asked:
            self._turn, self._asked = turn, set()
            self._number += 1
        self._asked.add(question)
        return self._number if len(answer) < SHORT_REPLY else (event, hash(turn[:3]))
