"""Which rows were asked in one go."""

from nonanswer.records import Exchange

_SHORT_REPLY = 60
"""In characters. A shorter reply, such as "No.", recurs by chance."""


def share_turn(first: Exchange, second: Exchange) -> bool:
    """Tell whether two neighbouring rows are parts of one asker's turn, and not the question put again."""
    if (first.source, first.asker) != (second.source, second.asker):
        return False
    if first.turns and second.turns:
        return first.turns[0] == second.turns[0]
    if (first.question, first.speaker) == (second.question, second.speaker):
        return False
    if first.context or second.context:
        return first.context == second.context
    return first.answer == second.answer and len(first.answer) >= _SHORT_REPLY
