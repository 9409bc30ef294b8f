"""What the engine needs from DuckDB or Spark. All SQL that is passed to either is in DuckDB's dialect."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any, Protocol

ResultRow = tuple[Any, ...]
Value = str | Decimal | int | date | None

ODD_ROW = "tieout: odd row"
ODD_TEXT = "tieout: odd text"


class OddRow(Exception):
    """A query met a row that only the in-memory reader can judge."""


class OddText(Exception):
    """A query met text that is not strict CSV: a stray quote, an extra field, another encoding."""


@dataclass(frozen=True, slots=True)
class SparkTable:
    """A table in Spark's catalog, such as `finance.sap.acdoca`."""

    name: str


@dataclass(frozen=True, slots=True)
class Delimited:
    """UTF-8 text with one record a line, whose first `skip` lines are not data. A field that a line lacks is NULL."""

    path: Path
    separator: str
    quoted: bool
    width: int
    skip: int


@dataclass(frozen=True, slots=True)
class Raw:
    """A query with columns `c0`, `c1`, ... of these `types`, and `row_no`, which may be NULL."""

    sql: str
    types: tuple[str, ...]


class Backend(Protocol):
    in_file_order: str  # A window needs this clause to run down the rows of a numbered source.

    def rows(self, sql: str, label: str | None) -> Iterator[ResultRow]: ...

    def view(self, name: str, sql: str) -> None: ...

    def store(self, name: str, sql: str, label: str) -> None: ...

    def store_each(self, tables: Mapping[str, Sequence[str]], label: str) -> None:
        """Store tables that do not read one another. Each has the rows of all its queries."""

    def ranges(self, tables: Sequence[str], column: str) -> list[str]:
        """Conditions on a column that divide these stored tables into pieces, each quick to read alone."""

    def with_ids(self, table: str, name: str, keys: str) -> str: ...

    def load(self, name: str, types: Mapping[str, str], rows: Iterable[Sequence[Value]]) -> None: ...

    def delimited(self, text: Delimited, *, numbered: bool) -> Raw: ...

    def parquet(self, path: Path, *, numbered: bool) -> Raw: ...

    def table(self, source: Any) -> tuple[list[str], Raw]:
        """The headers and rows of a DataFrame or catalog table, whose rows have no numbers."""

    def fenced(self, sql: str) -> str:
        """Keep later filters from being moved into `sql`, where they would hide bad rows from its checks.

        The result may have further columns, which mean nothing."""

    def close(self) -> None: ...


def literal(value: Value) -> str:
    """A value as SQL. Text stays text on both engines, whatever it holds."""
    if value is None:
        return "NULL"
    if isinstance(value, str):
        quoted = "'" + value.replace("'", "''") + "'"
        # Spark expands ${name} even inside quotes, and NUL ends DuckDB's statement.
        safe = quoted.replace("${", "$' || '{").replace("\0", "' || chr(0) || '")
        return quoted if safe == quoted else f"({safe})"
    if isinstance(value, date):
        return f"DATE '{value:%Y-%m-%d}'"
    text = f"{value:f}" if isinstance(value, Decimal) else str(value)
    return f"({text})" if text.startswith("-") else text


def one_of(column: str, values: Iterable[Value]) -> str:
    """Test a column against a few values, which are tried in turn. For many values, use a subquery instead."""
    return f"({' OR '.join(f'{column} = {literal(value)}' for value in values) or 'false'})"


def identifier(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII):
        raise ValueError(f"{name!r} is not a plain identifier")
    return f'"{name}"'


def value_text(value: Value) -> str | None:
    """A value as text that either engine casts back exactly."""
    return None if value is None else f"{value:f}" if isinstance(value, Decimal) else str(value)
