"""The embedded engine. It streams, so its memory does not grow with the rows."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb

from tieout.core.problems import InputError, want_of_room
from tieout.core.progress import working
from tieout.tables.sql import pieces
from tieout.tables.sql.backend import (
    ODD_ROW,
    Delimited,
    OddRow,
    OddText,
    Raw,
    ResultRow,
    Value,
    identifier,
    literal,
    value_text,
)
from tieout.tables.sql.ending import Pool
from tieout.tables.sql.waiting import results_of

if TYPE_CHECKING:
    import polars as pl

_BATCH = 10_000
_MOST_THREADS = 8
_DELETIONS_AT_ONCE = 16
_CSV_OPTIONS = "hive_partitioning = false, buffer_size = 8000000, max_line_size = 2000000"
_PARQUET_OPTIONS = "FORMAT parquet, COMPRESSION uncompressed, DICTIONARY_SIZE_LIMIT 2000, PRESERVE_ORDER false"
# DuckDB fills whatever it is allowed before it spills to disk, so it gets more only when a query needs it.
_USUAL_MEGABYTES, _MOST_MEGABYTES = 48, 256  # These are for each thread.


class _Columns:
    """Hands a frame to DuckDB or Polars as bare Arrow columns. Given the frame itself, either would import pyarrow."""

    def __init__(self, frame: Any) -> None:
        self.__arrow_c_stream__ = frame.__arrow_c_stream__


class Duck:
    in_file_order = ""  # A numbered scan is in order already, and sorting it would hold every row in memory.

    def __init__(self, scratch: Path, megabytes: int | None = None) -> None:
        self.threads = threads = min(os.cpu_count() or 1, _MOST_THREADS)
        self.scratch, shares = scratch, max(threads, 2)
        self._most_megabytes = max(_MOST_MEGABYTES * shares, megabytes or 0)
        self._numbers, self._files = count(), dict[str, Sequence[Path]]()
        self._database = duckdb.connect(
            config={
                "autoinstall_known_extensions": False,
                "autoload_known_extensions": False,
                "python_enable_replacements": False,
                # The first makes a join of a long IN list, which loses the rows' order and can take minutes to plan.
                # The second groups rows before a join as well as after it, even where no two are alike.
                "disabled_optimizers": "in_clause,partial_aggregate_pushdown",
                "threads": threads,
                # Reading ahead in further threads only costs time, since the files have mostly just been written.
                "async_threads": 0,
                "read_ahead_depth": 0,
                "memory_limit": f"{megabytes or _USUAL_MEGABYTES * shares}MiB",
                "temp_directory": str(scratch / "spill"),
            }
        )
        for setting in ("TimeZone = 'UTC'", "enable_external_file_cache = false", "parquet_metadata_cache = true"):
            self._database.execute(f"SET GLOBAL {setting}")

    def rows(self, sql: str, label: str | None) -> Iterator[ResultRow]:
        with self._cursor() as cursor:
            with working(label, lambda: _progress(cursor)):
                batch = self._first_batch(cursor, sql)
            if len(batch) == _BATCH:
                self._raise_memory_limit()  # Once rows have been handed out, the query cannot be begun again.
            while batch:
                yield from batch
                batch = cursor.fetchmany(_BATCH)

    def view(self, name: str, sql: str) -> None:
        with self._cursor() as cursor:
            cursor.execute(f"CREATE OR REPLACE VIEW {identifier(name)} AS {sql}")
        self._files.pop(name, None)

    def store(self, name: str, sql: str, label: str) -> None:
        """Store the result as a Parquet file, which takes no memory and whose repeated texts are quick to group by."""
        self.view_files(name, [self.written(sql, label)])

    def store_each(self, tables: Mapping[str, Sequence[str]], label: str) -> None:
        """If there are queries enough, each gets one core. That saves dividing a query and joining its parts."""
        paths = {name: [self._new_path() for _ in parts] for name, parts in tables.items()}
        copies = [_copy(*pair) for name, parts in tables.items() for pair in zip(parts, paths[name], strict=True)]
        run = self._run_side_by_side if len(copies) >= self.threads else self._run_in_turn
        run(copies, label)
        for name in tables:
            self.view_files(name, paths[name])

    def ranges(self, tables: Sequence[str], column: str) -> list[str]:
        if not self._files.keys() >= set(tables):
            return ["true"]
        files = _files(path for name in tables for path in self._files[name])
        sql = f"SELECT type, stats_min_value, stats_max_value, row_group_num_rows FROM parquet_metadata({files})"
        groups = []
        for kind, first, last, rows in self.rows(f"{sql} WHERE path_in_schema = {literal(column)}", None):
            if first is None and kind != "INT64":  # Text that is worked out from its number must all be read.
                return ["true"]
            if first is not None:
                read = int if kind == "INT64" else str
                groups.append(pieces.RowGroup(read(first), read(last), rows))
        return pieces.ranges(column, groups, self.threads)

    def with_ids(self, table: str, name: str, keys: str) -> str:
        """A row's id is its place in the files. DuckDB's hash will not do: it is often alike for texts of 16 digits."""
        place = f"CAST(file_index AS BIGINT) * {2**40} + file_row_number"
        return f"SELECT *, {place} AS {name} FROM {self.parquet_files(*self._files[table])}"

    def written(self, sql: str, label: str) -> Path:
        """A new Parquet file with the result."""
        self._run_in_turn([_copy(sql, path := self._new_path())], label)
        return path

    def view_files(self, name: str, paths: Sequence[Path], columns: str = "*") -> None:
        self.view(name, f"SELECT {columns} FROM {self.parquet_files(*paths)}")
        self._files[name] = paths

    def parquet_files(self, *paths: Path) -> str:
        """SQL for the rows of Parquet files, and of those in folders."""
        return f"read_parquet({_files(paths)}, hive_partitioning = false)"

    def load(self, name: str, types: Mapping[str, str], rows: Iterable[Sequence[Value]]) -> None:
        # The rows go through a file, since binding rows is slow and handing over a frame imports pandas.
        path = self.scratch / "load.csv"
        with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
            file.writelines(",".join([*map(_quoted, row), "0\n"]) for row in rows)
        columns = ", ".join(f"{identifier(column)}: {literal(kind)}" for column, kind in types.items())
        with self._cursor() as cursor:
            self._first_batch(
                cursor,
                f"CREATE OR REPLACE TABLE {identifier(name)} AS SELECT * EXCLUDE (_end) FROM read_csv({_file(path)}, "
                f"columns = {{{columns}, _end: 'INT'}}, auto_detect = false, header = false, delim = ',', "
                "quote = '\"', escape = '\"', new_line = '\\n', allow_quoted_nulls = false, parallel = false, "
                f"{_CSV_OPTIONS})",
            )
        path.unlink()

    def frame(self, sql: str, given: "pl.DataFrame") -> "pl.DataFrame":
        """The result of SQL over a table called `given`."""
        import polars as pl

        with self._cursor() as cursor:
            cursor.register("given", _Columns(given))
            return pl.DataFrame(_Columns(cursor.sql(sql)))

    def delimited(self, text: Delimited, *, numbered: bool) -> Raw:
        names = [f"c{position}" for position in range(text.width)]
        columns = ", ".join(f"{name}: 'VARCHAR'" for name in names)
        quote = literal('"' if text.quoted else "")
        # With null_padding DuckDB also refuses a line break inside quotes, which a stray quote would otherwise hide.
        reader = (
            f"read_csv({_file(text.path)}, columns = {{{columns}}}, delim = {literal(text.separator)}, "
            f"quote = {quote}, escape = {quote}, skip = {text.skip}, header = false, auto_detect = false, "
            f"null_padding = true, nullstr = chr(1), strict_mode = true, compression = 'none', {_CSV_OPTIONS})"
        )
        row, order = (f"ordinality + {text.skip}", " WITH ORDINALITY") if numbered else ("CAST(NULL AS BIGINT)", "")
        return Raw(f"SELECT {', '.join(names)}, {row} AS row_no FROM {reader}{order}", ("VARCHAR",) * text.width)

    def parquet(self, path: Path, *, numbered: bool) -> Raw:
        reader = self.parquet_files(path)
        types = tuple(row[1] for row in self.rows(f"DESCRIBE SELECT * FROM {reader}", path.name))
        columns = ", ".join(f"#{position + 1} AS c{position}" for position in range(len(types)))
        row = "file_row_number + 2" if numbered else "CAST(NULL AS BIGINT)"
        return Raw(f"SELECT {columns}, {row} AS row_no FROM {reader}", types)

    def table(self, source: object) -> tuple[list[str], Raw]:
        fix = "Use the spark engine."
        raise InputError.of("Only Spark can read a DataFrame or a catalog table.", fix, code="needs_spark")

    def fenced(self, sql: str) -> str:
        return f"SELECT * FROM ({sql}) USING SAMPLE 100% (system)"

    def close(self) -> None:
        self._database.close()
        with Pool(_DELETIONS_AT_ONCE) as pool:  # One by one, a gigabyte takes half a second of waiting.
            pool.map(Path.unlink, self.scratch.rglob("*.parquet"))

    def _new_path(self) -> Path:
        return self.scratch / f"{next(self._numbers)}.parquet"

    def _run_in_turn(self, statements: Sequence[str], label: str) -> None:
        with self._cursor() as cursor, working(label, lambda: _progress(cursor)):
            for statement in statements:
                self._first_batch(cursor, statement)

    def _run_side_by_side(self, statements: Sequence[str], label: str) -> None:
        begun: list[duckdb.DuckDBPyConnection] = []

        def run(statement: str) -> None:
            with self._cursor() as cursor:
                begun.append(cursor)
                self._execute(cursor, statement)

        def stop() -> None:
            for cursor in begun:
                with suppress(duckdb.ConnectionException):  # It has been closed.
                    cursor.interrupt()

        self._database.execute("SET GLOBAL threads = 1")
        try:
            with working(label, lambda: max(len(begun) - self.threads, 0) / len(statements)):
                results_of([partial(run, statement) for statement in statements], self.threads, stop)
        finally:
            self._database.execute(f"SET GLOBAL threads = {self.threads}")

    def _first_batch(self, cursor: duckdb.DuckDBPyConnection, sql: str) -> list[ResultRow]:
        return results_of([partial(self._execute, cursor, sql)], 1, cursor.interrupt)[0]

    def _execute(self, cursor: duckdb.DuckDBPyConnection, sql: str) -> list[ResultRow]:
        try:
            return cursor.execute(sql).fetchmany(_BATCH)
        except duckdb.Error as error:
            if not _is_out_of_memory(error):
                raise
        self._raise_memory_limit()
        return cursor.execute(sql).fetchmany(_BATCH)

    def _raise_memory_limit(self) -> None:
        with self._database.cursor() as cursor:
            cursor.execute(f"SET GLOBAL memory_limit = '{self._most_megabytes}MiB'")

    @contextmanager
    def _cursor(self) -> Iterator[duckdb.DuckDBPyConnection]:
        """Give each query a cursor of its own, so that one stream does not end another."""
        with self._database.cursor() as cursor:
            cursor.execute("SET enable_progress_bar = true; SET enable_progress_bar_print = false")
            try:
                yield cursor
            except duckdb.Error as error:
                raise _translated(error) from error
            except RuntimeError as error:
                if str(error) == "Query interrupted":  # DuckDB has no class for Ctrl-C.
                    raise KeyboardInterrupt from None
                raise


def _is_out_of_memory(error: duckdb.Error) -> bool:
    """While rows are fetched, DuckDB wraps this error in one of another class, so only its text tells."""
    return isinstance(error, duckdb.OutOfMemoryException) or "Out of Memory Error" in str(error)[:300]


def _translated(error: duckdb.Error) -> Exception:
    message = str(error)
    if ODD_ROW in message[:200]:
        return OddRow()
    if isinstance(error, duckdb.BinderException | duckdb.ParserException | duckdb.CatalogException):
        return error
    if _is_out_of_memory(error):
        cause = "The table is too big for this machine's memory and temporary disk space."
        return InputError.of(cause, "Free some of either, split the file, or use --engine spark.", code="out_of_memory")
    if isinstance(error, duckdb.IOException) and (full := want_of_room(error)):
        return full
    if re.search("CSV|unicode|utf-8", message[:200], re.IGNORECASE):
        return OddText(message)
    if isinstance(error, duckdb.IOException | duckdb.InvalidInputException) or type(error) is duckdb.Error:
        cause = f"A file could not be read to its end ({message.splitlines()[0]})."
        return InputError.of(cause, "Check the free disk space, or export the file again.", code="read_failed")
    return error


def _progress(cursor: duckdb.DuckDBPyConnection) -> float | None:
    percent = cursor.query_progress()
    return percent / 100 if percent >= 0 else None


def _file(path: Path) -> str:
    """DuckDB takes every path as a glob, so its wildcards are put in brackets."""
    return literal(re.sub(r"[*?\[]", r"[\g<0>]", str(path.resolve())))


def _copy(sql: str, path: Path) -> str:
    return f"COPY ({sql}) TO {literal(str(path))} ({_PARQUET_OPTIONS})"


def _files(paths: Iterable[Path]) -> str:
    patterns = (f"{_file(path)} || '/*.parquet'" if path.is_dir() else _file(path) for path in paths)
    return f"[{', '.join(patterns)}]"


def _quoted(value: Value) -> str:
    text = value_text(value)
    return "" if text is None else '"' + text.replace('"', '""') + '"'
