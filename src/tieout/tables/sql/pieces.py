"""Cuts a stored table into ranges of a column, if its rows lie in nearly that order."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from math import ceil
from typing import Any, NamedTuple

from tieout.tables.sql.backend import literal

FEWEST_ROWS = 100_000  # These are in one piece.
MOST_ROWS = 1_200_000  # These are in all the pieces that are worked on at once.


class RowGroup(NamedTuple):
    """Rows that lie together in a file. An engine passes over them if it wants nothing from `first` to `last`."""

    first: Any
    last: Any
    rows: int


def ranges(column: str, groups: Sequence[RowGroup], threads: int) -> list[str]:
    """Conditions of which every value meets exactly one. Each thread gets the same number, if the order allows."""
    rows = sum(group.rows for group in groups)
    number = min(threads * ceil(rows / MOST_ROWS), rows // FEWEST_ROWS)
    while number >= max(threads, 2):
        cuts = _cuts(groups, rows / number)
        read = Counter[int]()
        for group in groups:
            pieces = range(bisect_right(cuts, group.first), bisect_right(cuts, group.last) + 1)
            read.update(dict.fromkeys(pieces, group.rows))
        if max(read.values()) <= rows * min(2 / number, 0.75):  # No piece reads much more than its own rows.
            ends = list(map(literal, cuts))
            between = (f"{column} >= {start} AND {column} < {end}" for start, end in pairwise(ends))
            return [f"{column} < {ends[0]}", *between, f"{column} >= {ends[-1]}"]
        number //= 2
    return ["true"]


def _cuts(groups: Sequence[RowGroup], size: float) -> list[Any]:
    cuts, rows = set[Any](), 0
    for group in sorted(groups):
        if rows >= size * (len(cuts) + 1):
            cuts.add(group.first)
        rows += group.rows
    return sorted(cuts)
