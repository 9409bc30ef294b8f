"""Typed, validated rows, called `t`, over which callers run their SQL.

They are the plain rows, which SQL reads, together with the odd rows, which the in-memory reader reads.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import chain, count, islice
from typing import TypeVar

from tieout.core.notes import Note
from tieout.core.problems import Problems
from tieout.core.progress import working
from tieout.tables import conventions
from tieout.tables.dates import order_of
from tieout.tables.layout import DateOrder
from tieout.tables.numbers import SHARED_SIGNS, currency_code
from tieout.tables.sql import plain
from tieout.tables.sql.backend import Backend, OddRow, OddText, ResultRow, Value, identifier, literal
from tieout.tables.sql.digest import Digest, NumberedRow, SurveyedRow, data_rows, table_of
from tieout.tables.sql.footer import footer_of
from tieout.tables.sql.grouping import Grouping
from tieout.tables.sql.scan import Field, Scan
from tieout.tables.sql.shortcut import Shortcut
from tieout.tables.sql.sieve import RowFilter, amount_fields, null_of
from tieout.tables.sql.stored_fields import StoredFields
from tieout.tables.sql.streams import Cells, Stream
from tieout.tables.table import Table

_ORDINARY_ROWS = 200
_MOST_PROVING_ROWS = 50
_PROVES_MARK = "[0-9][.,]([0-9]{1,2}|[0-9]{4,})($|[^0-9])|[.,][0-9]{3}[.,][0-9]|(^|[^0-9])(0?|[0-9]{4,})[.,][0-9]"
_PROVES_ORDER = "^ *([0-9]{1,2}[-/. ]+)?(1[3-9]|2[0-9]|3[01])[-/. ]+[0-9]|^ *[0-9]{1,2}[.][0-9]{1,2}[.]"
_SAME_BOTH_WAYS = "^ *" + plain.same_day_and_month("[.]") + "(?:19|20)?[0-9]{2}(?: |$)"
_CREDIT = r"(?i)^ *(h|c|cr|credit|haben)\.? *$"
_table_numbers = count()
T = TypeVar("T")


class Relation:
    """`t` has the fields and `row_no`, the row as the user sees it.

    Every query checks every field of every row, and raises InputError as the in-memory reader would. Rows are numbered
    only for a query that says `row_no`, since that takes a pass in order.

    After a query, `unsettled` names the lenient dates that are NULL because nothing tells their order, and `totals` has
    each field's amounts in the total rows, which are not in `t`.
    """

    def __init__(self, backend: Backend, scan: Scan, fields: Mapping[str, Field], shortcut: Shortcut) -> None:
        self._notes: dict[Note, None] = dict.fromkeys(scan.head.notes)
        self.unsettled: set[str] = set()
        self.totals: dict[str, list[Decimal | None]] = {name: [] for name in fields}
        self._backend, self._scan, self._fields, self._label = backend, scan, fields, f"Reading {scan.head.file}"
        self._examples, self._ordinary = scan.head.reporting_to(Problems()), data_rows(scan.head)[:_ORDINARY_ROWS]
        self._shortcut = shortcut
        self._loaded: str | None = None
        self._started = self._settled = self._is_checked = False

    @property
    def notes(self) -> list[Note]:
        return list(self._notes)

    def currency(self, name: str) -> str | None:
        """The currency that a field's header or cells name, if that leaves no doubt."""
        column = self._fields[name].position
        written = None if column is None else self._examples.currency(column)
        return currency_code(written) if written and written not in SHARED_SIGNS else None

    def date_order(self, name: str) -> DateOrder | None:
        """The order of day and month in a field, going by all that the queries so far have found of the table."""
        column = self._fields[name].position
        return None if column is None else self._examples.date_order(column)

    def query(self, sql: str) -> list[ResultRow]:
        if re.search(r"\blimit\b", sql, re.IGNORECASE):
            self._check()  # The engine may stop before a row that is bad, or that settles how a column is written.
        return self._run(sql, lambda: list(self._backend.rows(sql, self._label)))

    def query_sums(self, grouping: Grouping, sql: str) -> list[ResultRow]:
        """Run SQL over `sums`, which has the groups of the rows. This is much the quickest way through a big file."""

        def in_one_query() -> list[ResultRow]:
            self._backend.view("sums", self._sums_sql(grouping))
            return list(self._backend.rows(sql, self._label))

        if not self._started and self._sum_above_the_footer(grouping):
            return list(self._backend.rows(sql, self._label))
        return self._until_read(in_one_query)

    def stream(self, sql: str) -> Iterator[ResultRow]:
        """The result's rows in batches. Any input error is raised before the first."""

        def begin() -> Iterator[ResultRow]:
            rows = self._backend.rows(sql, self._label)
            return chain(list(islice(rows, 1)), rows)

        self._check()
        return self._run(sql, begin)

    def store(self, name: str, sql: str) -> None:
        """Keep the result in the engine as a table, for later queries."""
        self._run(sql, lambda: self._backend.store(name, sql, self._label))

    def store_fields(self, name: str, stored: StoredFields, *, numbered: bool) -> None:
        """Keep every row as a table. Unless all must be `numbered`, which is slow, `row_no` may be NULL for any."""

        def copy() -> None:
            self._start()
            if quick := self._shortcut.copy(self._stream, self._row_filter(), stored):
                if has_more := bool(quick.rest or self._loaded):
                    self._define_t(quick.rest)
                self._shortcut.keep(name, stored.key, quick.made, stored.sql if has_more else None)
            else:
                self._define_t(self._stream.cells(numbered=False))
                self._backend.store(name, stored.sql, self._label)

        if numbered or self._scan.whole:
            self.store(name, stored.sql)
        else:
            self._until_read(copy)

    def _sum_above_the_footer(self, grouping: Grouping) -> bool:
        """Store the sums in one pass, and judge the file's last rows by them. False unless only those are odd."""
        head, problems = self._scan.head, Problems()
        is_only_amount = [one.place(head) for one in amount_fields(head)] == [self._fields[grouping.amount].place(head)]
        footer = footer_of(self._scan, self._ordinary)
        if footer is None or self._scan.faults.problems or not is_only_amount:
            return False
        for field in self._fields.values():
            field.read(head.reporting_to(problems))
        if problems.count:
            return False
        self._started = True
        try:
            self._backend.store("sums", self._sums_sql(grouping, footer.condition), self._label)
            [(lines, amount)] = self._backend.rows("SELECT sum(lines), sum(amount) FROM sums", None)
            survey = footer.survey(int(lines or 0), amount or Decimal(0))
        except (OddRow, OddText):
            survey = None
        self._started = self._is_checked = survey is not None
        return survey is not None and not self._read_odd_rows(survey)

    def _sums_sql(self, grouping: Grouping, expected: str = "false") -> str:
        self._start()
        quick = None if self._scan.whole else self._shortcut.sums(self._stream, self._row_filter(), grouping)
        if quick and quick.rest is None and not self._loaded:
            return quick.made
        if quick:
            self._define_t(quick.rest, expected)
            has_identity = f"SELECT count({grouping.identity_sql}) > 0 FROM t"  # It may be that of a summed row.
            if not (grouping.identity and next(self._backend.rows(has_identity, self._label))[0]):
                return f"{grouping.sql('t')} UNION ALL {quick.made}"
        self._define_t(None if self._scan.whole else self._stream.cells(numbered=False), expected)
        return grouping.sql("t")

    def _check(self) -> None:
        if not self._is_checked:
            self.query("SELECT count(*) FROM t")

    def _run(self, sql: str, action: Callable[[], T]) -> T:
        def on_every_row() -> T:
            self._start()
            numbered = bool(re.search(r"\brow_no\b", sql))
            self._define_t(None if self._scan.whole else self._stream.cells(numbered=numbered))
            return action()

        return self._until_read(on_every_row)

    def _until_read(self, action: Callable[[], T]) -> T:
        """A big table is first taken to be all plain, which costs one pass. If the query meets an odd row, settle how
        the columns are written, or else have the odd rows read in memory, and run it again."""
        odd = False
        while True:
            try:
                if odd and not self._settle_notation():
                    self._read_odd_rows()
                odd = False
                result = action()
            except OddText as error:
                self._stream.recover_from(error)
            except OddRow:
                odd = True
            else:
                self._is_checked = True
                return result

    @property
    def _stream(self) -> Stream:
        assert self._scan.stream is not None
        return self._scan.stream

    def _define_t(self, cells: Cells | None, expected: str = "false") -> None:
        """`t` has the rows that were read in memory, and the plain rows among these cells."""
        selects = [self._loaded] if self._loaded else []
        if cells:
            rows = self._row_filter().plain_rows(cells, strict=self._loaded is None, expected=expected)
            selects.append(f"SELECT {self._columns()} FROM ({rows})")
        self._backend.view("t", " UNION ALL ".join(selects))

    def _start(self) -> None:
        if self._started:
            return
        problems = Problems()
        problems.extend(self._scan.faults)
        if self._scan.whole:
            head = self._scan.head.reporting_to(problems)
            self._load(self._read(head, range(len(head))), problems)
        elif self._looks_odd(problems):
            self._settle_notation()
            self._read_odd_rows()
        self._started = True

    def _looks_odd(self, problems: Problems) -> bool:
        """Whether the head or the tail already shows that the plain pass would fail, or would miss a note."""
        head = self._scan.head.reporting_to(problems)
        for field in self._fields.values():
            field.read(head)
        if problems.count and self._settle_notation():
            return False
        tail, unterminated = self._stream.tail()
        rows = [*self._ordinary, *enumerate(tail, 1)]
        ends = table_of(self._scan, rows, problems, unterminated=unterminated) if tail else []
        return bool(problems.count or head.notes or any(t.notes or t.total_indexes for t in (self._scan.head, *ends)))

    def _row_filter(self) -> RowFilter:
        fields = {name: field for name, field in self._fields.items() if name not in self.unsettled}
        return RowFilter(self._backend, self._stream, self._examples, fields)

    def _columns(self, casts: Mapping[str, str] | None = None) -> str:
        def column(name: str, field: Field) -> str:
            if name in self.unsettled or field.place(self._examples) is None:
                return null_of(field)
            return f"CAST({identifier(name)} AS {casts[name]})" if casts and name in casts else identifier(name)

        return ", ".join([*(f"{column(name, f)} AS {identifier(name)}" for name, f in self._fields.items()), "row_no"])

    def _settle_notation(self) -> bool:
        """Search the file for proof of the decimal mark, date order or sign of credits. Say if anything changed."""
        if self._settled:
            return False
        proving: dict[int, NumberedRow] = {}
        for condition in self._proving_conditions():
            cells = self._stream.cells(numbered=True)
            sql = f"SELECT row_no, {cells.fetch} FROM ({cells.sql}) WHERE {cells.even} AND {condition}"
            for number, *fetched in self._backend.rows(f"{sql} LIMIT {_MOST_PROVING_ROWS}", self._label):
                number = number or self._scan.head.source.row_numbers[-1] + len(proving) + 1
                proving[number] = number, self._stream.row(tuple(fetched))
        self._settled = True
        if proving:
            self._ordinary = sorted((proving | {row[0]: row for row in self._ordinary}).values(), key=lambda r: r[0])
            rows = (proving | {row[0]: row for row in data_rows(self._scan.head)}).values()
            self._examples = table_of(self._scan, sorted(rows, key=lambda row: row[0]), Problems())[0]
            self._ordinary = data_rows(table_of(self._scan, self._ordinary, Problems())[0])
        self._note_unsettled(self._examples)
        return bool(proving or self.unsettled)

    def _proving_conditions(self) -> Iterator[str]:
        """For each notation that the head leaves open, yield a condition that finds the rows which prove it."""
        head, types = self._examples, self._stream.cells(numbered=False).types
        fields = [*self._fields.values(), *amount_fields(head)]
        for kind, proves, known in (
            ("number", _PROVES_MARK, conventions.column_mark),
            ("date", _PROVES_ORDER, conventions.column_order),
        ):
            for position in sorted({p for f in fields if f.kind == kind and (p := f.place(head)) is not None}):
                if types[position] == "VARCHAR" and not known(head.cells(position)):
                    is_proof = f"regexp_matches(c{position}, {literal(proves)})"
                    is_no_proof = f"regexp_matches(c{position}, {literal(_SAME_BOTH_WAYS)})"
                    yield f"{is_proof} AND NOT {is_no_proof}" if kind == "date" else is_proof
        if head.sign_position is not None:
            for field in amount_fields(head):
                has_amount = f"regexp_matches(CAST(c{field.place(head)} AS VARCHAR), '[1-9]')"
                yield f"regexp_matches(c{head.sign_position}, {literal(_CREDIT)}) AND {has_amount}"

    def _note_unsettled(self, table: Table) -> None:
        for name, field in self._fields.items():
            is_lenient_date = field.kind == "date" and field.lenient
            if is_lenient_date and field.position is not None and not table.date_order(field.position):
                written = conventions.written(table.cells(field.position))
                if any(order_of(text) == "?" for text in written):
                    self.unsettled.add(name)

    def _read_odd_rows(self, survey: Iterable[SurveyedRow] | None = None) -> bool:
        """Say whether any of them is a data row."""
        digest = Digest(self._scan, self._examples, self._ordinary)
        self._notes, self.totals = {}, {name: [] for name in self._fields}
        chunks = digest.chunks(self._survey() if survey is None else survey)
        rows = (row for table, odd in chunks for row in self._read(table, odd))
        with working(f"Checking the rows of {self._scan.head.file}"):
            first = list(islice(rows, 1))
            self._load(chain(first, rows), digest.problems)
        return bool(first)

    def _survey(self) -> Iterator[SurveyedRow]:
        amounts = len(amount_fields(self._examples))
        found = self._backend.rows(self._row_filter().survey(), None)
        after_head = self._scan.head.source.row_numbers[-1] + 1
        for index, (number, is_plain, plain_rows, *rest) in enumerate(found, after_head):
            sums = tuple(Decimal(amount or 0) for amount in rest[:amounts])
            row = self._stream.row(tuple(rest[amounts:]))
            yield SurveyedRow(number or index, row, is_plain, int(plain_rows or 0), sums)

    def _read(self, table: Table, wanted: Iterable[int]) -> Iterator[Sequence[Value]]:
        columns = [field.read(table) for field in self._fields.values()]
        self._note_unsettled(table)
        self._notes |= dict.fromkeys(table.notes)
        for name, field in self._fields.items():
            if field.kind == "number" and field.position is not None and table.total_indexes:
                self.totals[name] += table.totals.numbers(field.position, mixed_currencies=True)
        numbers = table.row_numbers if self._scan.whole or self._stream.numbered else [None] * len(table)
        return ([*(column[index] for column in columns), numbers[index]] for index in wanted)

    def _load(self, rows: Iterable[Sequence[Value]], problems: Problems) -> None:
        """Numbers are loaded as text, since only the last row tells how many digits they need."""
        sizes = {n: [0, 0] for n, field in enumerate(self._fields.values()) if field.kind == "number"}

        def measured() -> Iterator[Sequence[Value]]:
            for row in rows:
                for position, size in sizes.items():
                    if isinstance(value := row[position], Decimal):
                        size[:] = max(size[0], plain.decimals(value)), max(size[1], value.adjusted() + 1)
                yield row

        table = f"read_{next(_table_numbers)}"
        types = {name: "DATE" if field.kind == "date" else "VARCHAR" for name, field in self._fields.items()}
        self._backend.load(table, {**types, "row_no": "BIGINT"}, measured())
        problems.raise_if_any()
        casts = {list(self._fields)[position]: plain.decimal_type(*size) for position, size in sizes.items()}
        self._loaded = f"SELECT {self._columns(casts)} FROM {table}"
