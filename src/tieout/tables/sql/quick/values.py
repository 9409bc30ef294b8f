"""Has SQL read a column's cells, and asks about as few of them as it can."""

from threading import Lock

import polars as pl

from tieout.tables.sql.duck import Duck
from tieout.tables.sql.sieve import CellReader

MOST_REMEMBERED = 10_000


class Values:
    """The answers for a few different texts, such as days, are remembered. Of many, such as times, each run of one
    text is asked about. `value` is SQL over the field `name`."""

    def __init__(self, duck: Duck, name: str, cell: CellReader, value: str) -> None:
        self._duck, self._column, self._lock = duck, cell.column, Lock()
        self._sql = (
            f"SELECT {value} AS value, {name} IS NOT NULL OR {cell.sql.blank} AS is_read "
            f"FROM (SELECT *, {cell.sql.value} AS {name} FROM given)"
        )
        self._known = pl.Enum([]), self._asked(pl.Series(dtype=pl.String))
        self._are_many = False

    def of(self, cells: pl.Series) -> tuple[pl.Series, pl.Series | bool]:
        """The value of each cell, and whether SQL can read it."""
        begins = cells.ne_missing(cells.shift())
        texts, places = cells.filter(begins), begins.cum_sum() - 1
        if remembered := None if self._are_many else self._remembered(texts):
            answers, places = remembered[0], remembered[1][places]
        else:
            answers = self._asked(texts)
        return answers["value"][places], answers["is_read"].all() or answers["is_read"][places]

    def _remembered(self, cells: pl.Series) -> tuple[pl.DataFrame, pl.Series] | None:
        texts, answers = self._known
        places = cells.cast(texts, strict=False)
        if places.has_nulls():
            with self._lock:
                texts, answers = self._known
                new = cells.filter(places.is_null()).unique()
                new = new.filter(new.cast(texts, strict=False).is_null())
                if answers.height + len(new) > MOST_REMEMBERED:
                    self._are_many = True
                    return None
                texts, answers = pl.Enum(pl.concat([texts.categories, new])), pl.concat([answers, self._asked(new)])
                self._known = texts, answers.rechunk()
            places = cells.cast(texts)
        return answers, places.to_physical().cast(pl.UInt32)

    def _asked(self, texts: pl.Series) -> pl.DataFrame:
        return self._duck.frame(self._sql, texts.to_frame(self._column))
