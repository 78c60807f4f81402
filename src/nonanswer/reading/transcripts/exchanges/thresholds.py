"""How sure the reader must be, in log-odds: 0 is even, and 2.2 is nine in ten."""

CANDIDATE, PROMPT = -2.5, -1.2
"""From here up, the tagger's likeliest sentence of a turn may be a question, and so may any other."""
SURE = 2.4
"""The model is not asked about a question and a reply that the tagger puts this high."""
VETO = 1.5
"""The most that the model takes off a question. It misreads some challenges that the tagger knows."""
REFUSAL = 1.5
"""Is added where the model finds a refusal: whoever declines to answer has heard a question."""
QUESTION, REMARK, MISSED = 0.9, -1.5, -2.2
"""From here up, a candidate gets a row, or else is reported, or is reported if it has a question mark."""
REPLY, NO_REPLY, PASSED_OVER = 0.0, -2.5, -99.0
"""Below the first two, a reply gets no label, or is none. The third marks one that is only reported."""
REPLY_WEIGHT = 0.3
"""What the model's log-odds for a reply count for beside the tagger's."""
CLOSE = 4.0
"""The model also reads a second reply that the tagger puts no further than this behind the first."""
FIRST = 2.5
"""Is added for the earlier of two replies, unless it broke off, asks what was meant or may hand off."""
SHARED_WEIGHT = 0.2
"""What the tagger's log-odds count for beside the model's, in telling which colleague took a question."""
TOSS_UP, SHARED_TOSS_UP = 1.5, 0.5
"""A smaller lead does not show that a brief turn is the reply, or which colleague took a question."""
PANEL, PAIR = -0.5, 1.2
"""How much each turn must sound like a reply to get its own row, where three or more answer, or two."""
HAND_OFF = -1.5
"""A refusal whose words score less than this as an interjection is no hand-off, and stands."""
REPEAT, REPEAT_BY_ANOTHER = 0.3, 0.45
"""The share of its stems that a question has in common with its repetition. Not log-odds."""
