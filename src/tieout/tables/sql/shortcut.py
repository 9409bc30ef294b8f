"""Decides whether a table is worth reading with Polars, which is loaded only then, and keeps the outcome."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from tieout.tables.sql.backend import Backend, Delimited
from tieout.tables.sql.grouping import Grouping
from tieout.tables.sql.sieve import RowFilter
from tieout.tables.sql.stored_fields import KEY_NUMBER_AS_TEXT, StoredFields
from tieout.tables.sql.streams import Cells, Stream, TextStream

if TYPE_CHECKING:
    from tieout.tables.sql.duck import Duck

Wanted = TypeVar("Wanted")
Made = TypeVar("Made")


@dataclass(frozen=True, slots=True)
class QuickPass(Generic[Made]):
    """What Polars `made` of the sure rows. `rest` selects the cells of the others, if there are any."""

    made: Made
    rest: Cells | None


class Shortcut:
    def __init__(self, backend: Backend, least_bytes: int, file: str) -> None:
        from tieout.tables.sql.duck import Duck

        self._duck = backend if isinstance(backend, Duck) else None
        self._least_bytes, self._label = least_bytes, f"Reading {file}"
        self._last: tuple[object, tuple[Any, Path] | None] = (None, None)

    def sums(self, stream: Stream, rows: RowFilter, grouping: Grouping) -> QuickPass[str] | None:
        """It makes SQL for the groups."""
        if not (text := self._long_text(stream)):
            return None
        from tieout.tables.sql.quick import sum_quickly

        return self._run(sum_quickly, stream, text, rows, grouping)

    def copy(self, stream: Stream, rows: RowFilter, stored: StoredFields) -> QuickPass[Mapping[Path, int]] | None:
        """It makes Parquet files, each with the number from which its rows count."""
        if not (text := self._long_text(stream)):
            return None
        from tieout.tables.sql.quick import copy_quickly

        return self._run(copy_quickly, stream, text, rows, stored)

    def keep(self, name: str, key: str, files: Mapping[Path, int], rest: str | None) -> None:
        """Make one table of the rows that were copied, and of those that the SQL `rest` selects."""
        assert self._duck
        files = {**files, self._duck.written(rest, self._label): 0} if rest else files
        first = f"CAST({list(files.values())}[CAST(file_index AS INT) + 1] AS BIGINT)"
        columns = [f"{first} + row_no AS row_no"]
        if list(self._duck.rows(f"SELECT 1 FROM {self._duck.parquet_files(*files)} WHERE {key} IS NULL LIMIT 1", None)):
            columns.append(f"coalesce({key}, {KEY_NUMBER_AS_TEXT}) AS {key}")
        self._duck.view_files(name, list(files), f"* REPLACE ({', '.join(columns)})")

    def _long_text(self, stream: Stream) -> Delimited | None:
        text = stream.even_text() if self._duck and isinstance(stream, TextStream) else None
        return text if text and text.path.stat().st_size >= self._least_bytes else None

    def _run(
        self,
        read: Callable[["Duck", Delimited, RowFilter, Wanted, str], tuple[Made, Path] | None],
        stream: Stream,
        text: Delimited,
        rows: RowFilter,
        wanted: Wanted,
    ) -> QuickPass[Made] | None:
        """The file is read again if it has been copied, or if anything has changed in how SQL reads and judges a row.

        Otherwise a row that was sure in the first pass, and is odd now, would be counted twice.
        """
        assert self._duck and isinstance(stream, TextStream)
        asked = (text, wanted, rows.plain_rows(stream.cells(numbered=False), strict=True))
        if self._last[0] != asked:
            self._last = asked, read(self._duck, text, rows, wanted, self._label)
        if self._last[1] is None:
            return None
        made, rest = self._last[1]
        return QuickPass(made, stream.cells_in(rest) if rest.stat().st_size else None)
