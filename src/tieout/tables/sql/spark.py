"""Runs the same SQL on Spark 3.5 or later, classic or Connect. It needs no cache, SparkContext or shared disk."""

import gc
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path
from typing import Any
from uuid import uuid4

from tieout.core.problems import InputError
from tieout.core.progress import working
from tieout.tables.sql.backend import (
    ODD_ROW,
    ODD_TEXT,
    Delimited,
    OddRow,
    OddText,
    Raw,
    ResultRow,
    SparkTable,
    Value,
    identifier,
    value_text,
)

try:
    import sqlglot  # noqa: F401 (A cluster may have been given tieout without its dependencies.)
    from pyspark.errors import AnalysisException, ParseException

    from tieout.tables.sql import spark_files
    from tieout.tables.sql.spark_dialect import source_column, translated
    from tieout.tables.sql.spark_session import exact, first_line, require_exact, session
except ImportError as error:
    cause = f"The Spark engine needs {error.name}, which is not installed."
    fix = "Install tieout with its spark extra (but with no extra on Databricks), or leave out --engine spark."
    raise InputError.of(cause, fix, code="spark_not_installed") from error

FEW_ROWS = 20_000  # A result up to this size is kept by fetching it and sending it back.
_SURVIVES_AS_TEXT = r"string|boolean|tinyint|smallint|int|bigint|float|double|date|timestamp_ntz|decimal\(.*\)|void"


class Spark:
    in_file_order = "ORDER BY row_no"

    def __init__(self, scratch: Path) -> None:
        self._scratch, self._prefix, self._numbers = scratch, f"tieout_{uuid4().hex[:8]}", count()
        self._chosen: Any = None
        self._views: dict[str, str] = {}
        self._texts: dict[Delimited, str] = {}
        self._unkept: list[tuple[Any, ResultRow]] = []
        self._leaving = ExitStack()

    def rows(self, sql: str, label: str | None) -> Iterator[ResultRow]:
        with self._running(), working(label):
            found = map(tuple, self._frame(sql).toLocalIterator())
            first = next(found, None)
        if first is not None:
            yield first
            with _translated_errors():
                yield from found

    def view(self, name: str, sql: str) -> None:
        with self._running():
            self._register(self._frame(sql), name)

    def store(self, name: str, sql: str, label: str) -> None:
        """Later queries must be spared this one's formulas, which Spark would copy into theirs until memory ran out."""
        with self._running(), working(label):
            frame = self._frame(sql)
            copy = self._copy_of(frame)
            self._register(self._kept(frame) if copy is None else copy, name)

    def store_each(self, tables: Mapping[str, Sequence[str]], label: str) -> None:
        for name, parts in tables.items():
            self.store(name, " UNION ALL ".join(parts), label)

    def ranges(self, tables: Sequence[str], column: str) -> list[str]:
        """Spark divides its work itself."""
        return ["true"]

    def with_ids(self, table: str, name: str, keys: str) -> str:
        """Spark's rows have no fixed place. Among ten million, two have the same hash once in 400,000 times."""
        return f"SELECT *, hash({keys}) AS {name} FROM {table}"

    def load(self, name: str, types: Mapping[str, str], rows: Iterable[Sequence[Value]]) -> None:
        texts = [list(map(value_text, row)) for row in rows]  # Making the rows may run a query.
        with self._running():
            source = self._register(spark_files.sent(self._session, texts, ["STRING"] * len(types)))
        casts = (f"CAST(c{n} AS {kind}) AS {identifier(column)}" for n, (column, kind) in enumerate(types.items()))
        self.view(name, f"SELECT {', '.join(casts)} FROM {source}")

    def delimited(self, text: Delimited, *, numbered: bool) -> Raw:
        if text not in self._texts:
            with self._running():
                self._texts[text] = self._register(spark_files.delimited(self._session, text))
        return Raw(f"SELECT * FROM {self._texts[text]}", ("VARCHAR",) * text.width)

    def parquet(self, path: Path, *, numbered: bool) -> Raw:
        with self._running():
            return self._raw(spark_files.parquet(self._session, path))

    def table(self, source: Any) -> tuple[list[str], Raw]:
        """The caller's frame is bound under the caller's own settings, so that it means what it means to them."""
        if isinstance(source, SparkTable):
            source = self._named(source.name)
        if not hasattr(source, "createOrReplaceTempView"):
            cause = f"The table given is a {type(source).__module__}.{type(source).__name__}, which Spark cannot read."
            fix = "Give a Spark DataFrame or a table's name, or save it as Parquet."
            raise InputError.of(cause, fix, code="not_a_table")
        if source.isStreaming:
            cause = "The DataFrame is a stream, which has no last row."
            raise InputError.of(cause, "Give the table that it is written to.", code="not_a_table")
        if self._chosen is None:
            self._choose(source.sparkSession)
        return list(source.columns), self._raw(source.selectExpr("*", "CAST(NULL AS BIGINT)"))

    def fenced(self, sql: str) -> str:
        """Spark restates each filter for every mix of a column's old and new names, which doubles with each column. It
        deduces nothing across an unpivot, and moves no filter across one that is not deterministic. Only a constant is
        unpivoted, so the rows stay the same and columns that nobody uses are still not read."""
        name = f"fence_{next(self._numbers)}"
        unpivot = f"UNPIVOT ({name}_value FOR {name}_name IN ({name}))"
        return f"SELECT * FROM (SELECT *, 0 AS {name} FROM ({sql})) {unpivot} WHERE monotonically_increasing_id() >= 0"

    def close(self) -> None:
        with self._leaving:
            if sys.exception() is None and self._unkept:
                self._require_unchanged()

    @property
    def _session(self) -> Any:
        """It is chosen late, since a DataFrame brings its own, which need not be the active one."""
        if self._chosen is None:
            self._choose(session(self._scratch))
        return self._chosen

    def _choose(self, spark: Any) -> None:
        require_exact(spark)
        self._chosen = spark

    @contextmanager
    def _running(self) -> Iterator[None]:
        gc.collect(1)  # Java keeps each earlier plan until Python collects its frame, which a command seldom does.
        with exact(self._session), _translated_errors():
            yield

    def _named(self, name: str) -> Any:
        try:
            frame = self._session.table(name)
            frame.schema  # noqa: B018 (Spark Connect looks the name up only now)
        except (AnalysisException, ParseException) as error:
            if isinstance(error, ParseException) or re.search("NOT_FOUND|NO_SUCH|SINGLE_PART", first_line(error)):
                cause = f"Spark has no table named '{name}'."
                fix = "Give its full name, such as finance.sap.acdoca."
                raise InputError.of(cause, fix, code="no_such_table") from error
            cause = f"Spark cannot open the table '{name}': {first_line(error)}"
            raise InputError.of(cause, "Check that you may select from it.", code="read_failed") from error
        return frame

    def _copy_of(self, frame: Any) -> Any:
        """A copy of a small result, which owes nothing to the query that made it. A big one has none."""
        names, kinds = zip(*frame.dtypes, strict=True)
        if not all(re.fullmatch(_SURVIVES_AS_TEXT, kind) for kind in kinds):
            return None
        texts = _by_position(frame).selectExpr(*(f"CAST(c{n} AS STRING)" for n in range(len(names))))
        rows = texts.limit(FEW_ROWS + 1).collect()
        if len(rows) > FEW_ROWS:
            return None
        copy = spark_files.sent(self._session, rows, [kind.replace("void", "string") for kind in kinds])
        return copy.selectExpr(*("NULL" if kind == "void" else f"c{n}" for n, kind in enumerate(kinds))).toDF(*names)

    def _kept(self, frame: Any) -> Any:
        """Cache a big result. Where that is refused, each later query works it out again."""
        # Connect plans a frame anew for each call, whereas a view's plan is fixed, so the cache goes by that.
        frame = self._session.table(self._views[self._register(frame)])
        try:
            frame.persist()
        except Exception:  # Each platform has its own class for a refusal.
            frame = _sealed(frame)
            self._unkept.append((frame, _fingerprint(frame)))
        else:
            self._leaving.callback(self._release, frame)
            frame.count()
        return frame

    def _release(self, frame: Any) -> None:
        with self._running():
            frame.unpersist()

    def _require_unchanged(self) -> None:
        with self._running(), working("Checking that the table has not changed"):
            is_same = all(_fingerprint(frame) == before for frame, before in self._unkept)
        if not is_same:
            cause = "The table's rows changed while they were being read, so the figures may not agree."
            fix = "Run it again, or give a DataFrame of one fixed version of the table."
            raise InputError.of(cause, fix, code="table_changed")

    def _raw(self, frame: Any) -> Raw:
        """The frame's last column is the row's number."""
        read = [source_column(f"c{n}", kind) for n, (_, kind) in enumerate(frame.dtypes[:-1])]
        columns = (f"{sql} AS c{n}" for n, (sql, _) in enumerate(read))
        name = self._register(_by_position(frame).selectExpr(*columns, f"c{len(read)} AS row_no"))
        return Raw(f"SELECT * FROM {name}", tuple(kind for _, kind in read))

    def _register(self, frame: Any, name: str | None = None) -> str:
        """No view is ever replaced: not one of the caller's, nor one that an earlier query may look up again."""
        number = next(self._numbers)
        name = name or f"source_{number}"
        identifier(name)
        frame.createOrReplaceTempView(view := f"{self._prefix}_{number}_{name}")
        self._leaving.callback(frame.sparkSession.catalog.dropTempView, view)
        if frame.sparkSession is not self._session and not self._session.catalog.tableExists(view):
            cause = "The DataFrame belongs to another Spark session than the one that has read the files."
            raise InputError.of(cause, "Make it in the active session, or give it alone.", code="another_session")
        self._views[name] = view
        return name

    def _frame(self, sql: str) -> Any:
        return self._session.sql(translated(sql, self._views))


def _by_position(frame: Any) -> Any:
    return frame.toDF(*(f"c{n}" for n in range(len(frame.columns))))


def _sealed(frame: Any) -> Any:
    """The same rows, with the formulas that made them hidden from the planning of later queries.

    Spark copies formulas into filters, into the facts that it deduces and into the keys of joins, and each of those
    can double a plan with every step. All three stop at an unpivot's value column, so the rows pass through one."""
    packed = frame.selectExpr("struct(*) AS packed")
    return packed.unpivot([], ["packed"], "name", "row").select("row.*")


def _fingerprint(frame: Any) -> ResultRow:
    return tuple(frame.selectExpr("count(*)", "sum(hash(*))").collect()[0])


@contextmanager
def _translated_errors() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        # Raised on a worker, these arrive wrapped in whichever class and words the version and the transport use.
        text = str(error)
        raised = re.search(r"(?:USER_RAISED_EXCEPTION\]|RuntimeException[:)]) (tieout: .*)", text)
        if raised and raised[1].startswith(ODD_ROW):
            raise OddRow from error
        if raised and raised[1].startswith(ODD_TEXT):
            raise OddText from error
        if raised and raised[1].startswith(spark_files.SPLIT_ANEW):
            cause = "Spark cut a file into other blocks from one query to the next, so its rows cannot be numbered."
            raise InputError.of(cause, "Run it again, or load the file into a table.", code="read_failed") from error
        if unread := re.search(r"(?:\[(?:PATH_NOT_FOUND|FAILED_READ_FILE)[.\w]*\]|FileNotFoundException:) (.*)", text):
            cause = f"Spark cannot read a file. {unread[1]}"
            raise InputError.of(cause, spark_files.TO_A_TABLE, code="read_failed") from error
        if refused := re.search(
            r"\[(ARITHMETIC_OVERFLOW|NUMERIC_VALUE_OUT_OF_RANGE|CAST_\w+PUT|CAST_OVERFLOW).*", text
        ):
            cause, fix = (
                f"Spark cannot work out a value: {refused[0][:300]}",
                "Look for a value that is too large or not of its type.",
            )
            raise InputError.of(cause, fix, code="spark_refused_value") from error
        raise
