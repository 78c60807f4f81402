"""Which rows a cascade sends on."""

import math
from collections.abc import Sequence

from nonanswer.records import Verdict


def doubtful(verdicts: Sequence[Verdict], share: float, sure_from: float | None) -> list[int]:
    """The positions of the rows in doubt, least confident first, up to `share` of all the rows."""

    def in_doubt(verdict: Verdict) -> bool:
        if verdict.confidence is None:
            return True
        return bool(verdict.unsure) if sure_from is None else verdict.confidence < sure_from

    positions = [i for i, verdict in enumerate(verdicts) if in_doubt(verdict)]
    positions.sort(key=lambda i: (verdicts[i].confidence or 0.0, verdicts[i].exchange.id))
    return positions[: math.ceil(round(share * len(verdicts), 6))]
