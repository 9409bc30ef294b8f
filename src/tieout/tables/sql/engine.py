"""Opens sources on DuckDB or Spark."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from tieout.core.notes import has_note
from tieout.core.problems import InputError, Problems
from tieout.core.source import Location
from tieout.tables.files import read_sheets
from tieout.tables.formats import file_format
from tieout.tables.layout import Layout, ReadOptions
from tieout.tables.records import data_records, has_record_types
from tieout.tables.sections import find_tables
from tieout.tables.sheet import Sheet
from tieout.tables.spreadsheet import make_sheet
from tieout.tables.sql.backend import Backend, ResultRow, SparkTable, Value, identifier
from tieout.tables.sql.ending import delaying_exit
from tieout.tables.sql.relation import Relation
from tieout.tables.sql.scan import Field, Scan
from tieout.tables.sql.shortcut import Shortcut
from tieout.tables.sql.streams import Stream, TextStream, TypedStream
from tieout.tables.table import Table

Source = Path | SparkTable | Any  # `Any` stands for a pyspark DataFrame.

HEAD_ROWS = 2_000
STREAM_FROM = 500_000  # With fewer bytes of text than this, the in-memory reader is as quick.
_QUICK_AT = 24  # With so many times those bytes, Polars saves more time than it takes to load.


class Engine:
    """Use it in a `with` block: its temporary files and tables go at the end."""

    def __init__(self, name: str, stream_from: int, head_rows: int, megabytes: int | None = None) -> None:
        self.name, self._stream_from, self._head_rows = name, stream_from, head_rows
        with ExitStack() as opened:
            opened.enter_context(delaying_exit())
            self._scratch = Path(opened.enter_context(TemporaryDirectory(prefix="tieout-", ignore_cleanup_errors=True)))
            self._backend = opened.enter_context(closing(_backend(name, self._scratch, megabytes)))
            self._opened = opened.pop_all()
        self._heads: dict[tuple[Path, str], list[Sheet]] = {}
        self._relations: dict[object, Relation] = {}
        self._copies = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._opened.close()

    def head(self, source: Source, name: str | None = None, *, pdf: bool = False) -> list[Sheet]:
        """A small file's or a workbook's sheets, or the first rows of a big source as a sheet that is `partial`.

        `pdf` says that the file is a text PDF. Its tables are then a sheet, which `scan` finds too.
        """
        if not isinstance(source, Path):
            return [self._spark_table(source, name)[0]]
        name = name or source.name
        if pdf and (source, name) not in self._heads:
            from tieout.tables.pdf import read_pdf

            self._heads[source, name] = [read_pdf(source, name)]
        if (source, name) not in self._heads:
            kind = file_format(source, name)
            if kind == "parquet":
                _refuse_delta(source, name)
            is_big = kind == "parquet" or (kind == "text" and source.stat().st_size >= self._stream_from)
            sheets = read_sheets(source, name=name, max_rows=self._head_rows if is_big else None)
            if sheets and has_record_types(sheets[0]):  # Its footers are not rows, so SQL cannot read it.
                sheets = [
                    data_records(read_sheets(source, name=name)[0] if sheets[0].partial else sheets[0]),
                    *sheets[1:],
                ]
            elif is_big and not self._stream_from:
                sheets = [replace(sheets[0], partial=True)]
            self._heads[source, name] = sheets
        return self._heads[source, name]

    def scan(
        self, source: Source, layouts: Sequence[Layout], options: ReadOptions, name: str | None = None
    ) -> list[Scan]:
        """Each table in the source that matches a layout. Hidden sheets are passed over."""
        if not isinstance(source, Path):
            sheet, stream = self._spark_table(source, name)
            return [replace(scan, stream=stream) for scan in _scans(sheet, layouts, options)]
        sheets = self.head(source, name)
        scans = [scan for sheet in sheets if not sheet.hidden for scan in _scans(sheet, layouts, options)]
        if not scans or not sheets[0].partial:
            return scans
        notes = scans[0].head.notes
        if len(scans) > 1 or has_note(notes, "unknown_table_below") or has_note(notes, "table_not_used"):
            return _scans(read_sheets(source, name=name)[0], layouts, options)
        return [replace(scans[0], stream=self._stream(source, scans[0].head))]

    def relation(self, scan: Scan, fields: Mapping[str, Field]) -> Relation:
        """The same fields of the same scan are one relation, so that what a query has learnt of the file is kept."""
        key = (scan, *((identifier(name), field) for name, field in fields.items()))
        if key not in self._relations:
            shortcut = Shortcut(self._backend, self._stream_from * _QUICK_AT, scan.head.file)
            self._relations[key] = Relation(self._backend, scan, dict(fields), shortcut)
        return self._relations[key]

    def query(self, sql: str) -> list[ResultRow]:
        """Run SQL over the tables that relations have stored."""
        return list(self.stream(sql))

    def stream(self, sql: str) -> Iterator[ResultRow]:
        return self._backend.rows(sql, "Adding up")

    def store(self, name: str, sql: str, label: str = "Adding up") -> None:
        """Keep the result of SQL over stored tables as a table of its own, under a name that it does not read."""
        self._backend.store(name, sql, label)

    def store_each(self, tables: Mapping[str, str | Sequence[str]], label: str = "Adding up") -> None:
        """Store several tables at once, none of which reads another. A table may be the rows of several queries."""
        self._backend.store_each({name: [sql] if isinstance(sql, str) else sql for name, sql in tables.items()}, label)

    def ranges(self, tables: Sequence[str], column: str) -> list[str]:
        """Conditions of which each value in a column meets exactly one. There are several if the stored tables are
        long and nearly in its order. Grouping by it range by range is then quicker, and takes little memory."""
        return self._backend.ranges(tables, column)

    def with_ids(self, table: str, name: str, keys: str) -> str:
        """SQL for a stored table with a further column, `name`: a number that stands for the row's unique `keys`."""
        return self._backend.with_ids(table, name, keys)

    def view(self, name: str, sql: str) -> None:
        self._backend.view(name, sql)

    def fenced(self, sql: str) -> str:
        """The same rows, into whose formulas no later filter is moved. There may be further, meaningless columns."""
        return self._backend.fenced(sql)

    def load(self, name: str, types: Mapping[str, str], rows: Iterable[Sequence[Value]]) -> None:
        """Make a small table of these rows, whose columns have these SQL types."""
        self._backend.load(name, types, rows)

    def _stream(self, path: Path, head: Table) -> Stream:
        if head.source.dialect is None:
            return TypedStream(cache(lambda numbered: self._backend.parquet(path, numbered=numbered)), numbered=True)
        self._copies += 1
        return TextStream(self._backend, path, head, self._scratch / f"copy-{self._copies}.txt")

    def _spark_table(self, source: Source, name: str | None) -> tuple[Sheet, Stream]:
        place = Location(name or (source.name if isinstance(source, SparkTable) else "DataFrame"))
        headers, raw = self._backend.table(source)
        stream = TypedStream(lambda _: raw, numbered=False)
        first = self._backend.rows(
            f"SELECT {stream.cells(numbered=False).fetch} FROM ({raw.sql}) LIMIT {self._head_rows}", None
        )
        return replace(make_sheet(place, [list(headers), *map(stream.row, first)]), partial=True), stream


def open_engine(
    name: str = "duckdb", *, stream_from: int = STREAM_FROM, head_rows: int = HEAD_ROWS, megabytes: int | None = None
) -> Engine:
    """Text of `stream_from` bytes or more is streamed, and 0 streams every text or Parquet file, however short.

    Work that makes millions of groups gives the `megabytes` that DuckDB may fill before it spills to disk.
    """
    return Engine(name, stream_from, head_rows, megabytes)


def spark_source(table: object) -> Source:
    """Take a text as the name of a Spark table, and a DataFrame as it is."""
    return SparkTable(table) if isinstance(table, str) else table


def _backend(name: str, scratch: Path, megabytes: int | None) -> Backend:
    if name == "duckdb":
        from tieout.tables.sql.duck import Duck

        return Duck(scratch, megabytes)
    if name == "spark":
        from tieout.tables.sql.spark import Spark

        return Spark(scratch)
    raise InputError.of(f"'{name}' is not an engine.", "Use duckdb or spark.", code="bad_option")


def _refuse_delta(path: Path, name: str) -> None:
    if any((folder / "_delta_log").is_dir() for folder in path.resolve().parents):
        cause = "This file is part of a Delta table, whose folder also keeps rows that were changed or deleted."
        fix = "Read it through Spark as a table, or export it as plain Parquet."
        raise InputError.of(cause, fix, Location(name), code="delta_table")


def _scans(sheet: Sheet, layouts: Sequence[Layout], options: ReadOptions) -> list[Scan]:
    problems = Problems()
    tables = find_tables(sheet, layouts, options, problems)
    if not tables:
        problems.raise_if_any()
    for table in tables[:1]:
        table.notes += sheet.notes
    faults = InputError([])
    try:
        problems.raise_if_any()
    except InputError as error:
        faults = error
    return [Scan(table, options, faults if table is tables[0] else InputError([])) for table in tables]
