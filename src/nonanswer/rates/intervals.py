"""95% intervals for a share whose rows come in clusters."""

from collections.abc import Mapping
from math import hypot, sqrt

Z = 1.959964
_SMALL_T = {1: 12.7062, 2: 4.3027, 3: 3.1824, 4: 2.7764}


def student_t(freedom: int) -> float:
    """The 97.5th percentile of Student's t: tabled, then by Cornish and Fisher's series."""
    if freedom in _SMALL_T:
        return _SMALL_T[freedom]
    return Z + 2.372271 / freedom + 2.822499 / freedom**2 + 2.555850 / freedom**3 + 1.589534 / freedom**4


def wilson(share: float, size: float) -> tuple[float, float]:
    """Wilson's interval for `size` independent rows. It has some width even at 0% and 100%."""
    pull = Z**2 / size
    centre = (share + pull / 2) / (1 + pull)
    reach = sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return max(0.0, min(share, centre - reach)), min(1.0, max(share, centre + reach))


def cluster_worth(clusters: Mapping[tuple[int, int], int]) -> float:
    """How many independent rows the clusters are worth at the least: as if each had one label throughout.

    `clusters` counts the clusters that have each (hits, rows).
    """
    rows = sum(size * times for (_, size), times in clusters.items())
    return rows**2 / sum(size**2 * times for (_, size), times in clusters.items())


def effective_size(clusters: Mapping[tuple[int, int], int]) -> float:
    """How many independent rows two or more clusters are worth, judging by how much they differ.

    This is Korn and Graubard's effective sample size, from the leave-one-cluster-out variance and
    shrunk for few clusters by Student's t. It lies between `cluster_worth` and the number of rows.
    """
    count = sum(clusters.values())
    hits = sum(hit * times for (hit, _), times in clusters.items())
    rows = sum(size * times for (_, size), times in clusters.items())
    share = hits / rows
    spread = sum(
        times * ((hits - hit) / (rows - size) - share) ** 2 for (hit, size), times in sorted(clusters.items())
    )
    if spread == 0:
        return rows
    variance = spread * (count - 1) / count
    size = share * (1 - share) / variance * (Z / student_t(count - 1)) ** 2
    return min(rows, max(size, cluster_worth(clusters)))


def newcombe(first: tuple[float, float, float], second: tuple[float, float, float]) -> tuple[float, float]:
    """Newcombe's interval for the first share minus the second, each given as (rate, low, high)."""
    (rate, low, high), (other, other_low, other_high) = first, second
    return (
        rate - other - hypot(rate - low, other_high - other),
        rate - other + hypot(high - rate, other - other_low),
    )
