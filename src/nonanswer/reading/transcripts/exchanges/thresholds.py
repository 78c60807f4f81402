"""How sure the reader must be, in log-odds: 0 is even, and 2.2 is nine in ten."""

CANDIDATE = -2.5
"""A sentence that the tagger puts lower is no question."""
PROMPT = -1.2
"""The least for the end of a short turn that draws a reply, so that the model can find a challenge in it."""
SURE = 1.5
"""The model is not asked about a question and a reply that the tagger puts this high."""
QUESTION_WEIGHT, REPLY_WEIGHT = 0.8, 0.3
"""What the model's log-odds count for beside the tagger's."""
REFUSAL = 1.5
"""Is added where the model finds a refusal: whoever declines to answer has heard a question."""
QUESTION = 0.6
"""From here up, a candidate gets a row."""
MISSED = -1.0
"""From here up, a candidate that gets no row is reported."""
REPLY = 0.0
"""Below this, the row shows the likeliest reply but gets no label."""
POSSIBLE_REPLY = -1.5
"""From here up, the person addressed, or the first to speak, comes before a likelier replier."""
STANDS = 1.5
"""A brief reply that the model alone puts lower gives way to the one that follows it."""
RIVAL = 3.0
"""A colleague gets the question if the model doubts the first reply this many times as much. A ratio."""
NO_REPLY = -2.5
"""Below this, the question had no reply."""
PASSED_OVER = 4.0
"""An answerer's own question is reported if its words alone score this much."""
