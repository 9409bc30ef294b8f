"""Writes the SQL that types a stream's rows and tells the plain ones from those that Python must judge."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property

from tieout.tables.sheet import cell_text
from tieout.tables.sql import plain
from tieout.tables.sql.backend import ODD_ROW, Backend, identifier, literal
from tieout.tables.sql.scan import Field
from tieout.tables.sql.streams import Cells, Stream
from tieout.tables.table import Table
from tieout.tables.totals import TOTAL_WORD_PARTS

NULLS = {"number": f"CAST(NULL AS {plain.decimal_type(0)})", "date": "CAST(NULL AS DATE)"}
TOTAL_WORD = f"(?i:{'|'.join(map(re.escape, TOTAL_WORD_PARTS))})"
LIKE_A_LABEL = "^[^0-9]*[A-Za-z][^0-9]*$|[ :]"


@dataclass(frozen=True, slots=True)
class CellReader:
    """How SQL reads a field from its `column`. `has_few_texts` goes by the head."""

    column: str
    sql: plain.CellSql
    is_raw: bool
    has_few_texts: bool


@dataclass(frozen=True, slots=True)
class DataSigns:
    """The positions that tell a data row: its first cell, up to two `others` that are filled beside it, the `unnamed`
    ones at its end, which are blank, and the amounts whose next cell must not look like the rest of a number."""

    key: int
    others: tuple[int, ...]
    unnamed: tuple[int, ...]
    may_be_split: tuple[int, ...]


def null_of(field: Field) -> str:
    return NULLS.get(field.kind, "CAST(NULL AS VARCHAR)")


def amount_fields(table: Table) -> list[Field]:
    """Return the columns of amounts, by whose sums a total row is recognised."""
    return [Field(c.name, "number") for c in table.layout.columns if c.kind == "number" and table.has(c.name)]


class RowFilter:
    """`head` shows how the columns are written. Its problems must be kept from the user."""

    def __init__(self, backend: Backend, stream: Stream, head: Table, fields: Mapping[str, Field]) -> None:
        self._backend, self._stream, self._head = backend, stream, head
        self._fields = {name: field for name, field in fields.items() if field.place(head) is not None}
        self._used = {position for field in fields.values() if (position := field.place(head)) is not None}
        self._key = next(position for position, name in enumerate(head.headers) if name)
        self._known_sql: dict[Field, plain.CellSql] = {}

    def plain_rows(self, cells: Cells, *, strict: bool, expected: str = "false") -> str:
        """Select the fields of the plain rows. If `strict`, the query fails at any other row that may matter.
        Rows that meet the condition `expected` are left out."""
        odd = f"error({literal(ODD_ROW)})" if strict else "false"
        columns = ", ".join([*(f"v_{name} AS {identifier(name)}" for name in self._fields), "row_no"])
        ignored = f"{self._is_rule_or_repeated_header(cells)} OR {expected}"
        keep = f"CASE WHEN {self._is_plain(cells)} THEN NOT ({expected}) WHEN {ignored} THEN false ELSE {odd} END"
        return self._backend.fenced(f"SELECT {columns} FROM ({self._typed(cells, self._fields)}) WHERE {keep}")

    def survey(self) -> str:
        """Select each odd row and the last row. The columns are the row's number, whether it is plain, the count of
        the plain rows up to it, their sum in each column of amounts, and its cells."""
        cells = self._stream.cells(numbered=True)
        amounts = {f"sum_{n}": field for n, field in enumerate(amount_fields(self._head))}
        judged = (
            f"SELECT *, COALESCE({self._is_plain(cells)}, false) AS plain "
            f"FROM ({self._typed(cells, {**self._fields, **amounts})}) "
        )
        matters = f"plain OR NOT COALESCE({self._is_rule_or_repeated_header(cells)}, false)"
        judged = f"SELECT * FROM ({self._backend.fenced(judged)}) WHERE {matters}"
        if not self._stream.numbered:
            return f"SELECT row_no, plain, 0{', 0' * len(amounts)}, {cells.fetch} FROM ({judged}) WHERE NOT plain"
        order = self._backend.in_file_order
        sums = {
            f"run_{n}": f"CASE WHEN plain THEN {value} END"
            for n, value in enumerate(["1", *(f"v_{a}" for a in amounts)])
        }
        running = ", ".join(
            f"sum({value}) OVER ({order} ROWS UNBOUNDED PRECEDING) AS {name}" for name, value in sums.items()
        )
        return (
            f"SELECT row_no, plain, {', '.join(sums)}, {cells.fetch} "
            f"FROM (SELECT *, {running}, lead(row_no) OVER ({order}) AS next_row FROM ({judged})) "
            f"WHERE NOT plain OR next_row IS NULL {order}"
        )

    def cell_readers(self) -> dict[str, CellReader]:
        cells, readers = self._stream.cells(numbered=False), {}
        for name, field in self._fields.items():
            position = field.place(self._head) or 0
            are_few = len(set(self._head.cells(position))) * 10 <= len(self._head)
            readers[name] = CellReader(f"c{position}", self._cell_sql(cells, field), field.kind == "raw", are_few)
        return readers

    def notation(self, name: str) -> plain.Notation | None:
        """How a field of numbers is written. None if its cells alone do not tell their values."""
        field = self._fields[name]
        assert field.position is not None
        is_simple = self._head.is_as_written(field.position) and not self._is_signed(field)
        return plain.notation(self._head, field.position) if is_simple else None

    @property
    def has_limits(self) -> bool:
        return any(field.limit for field in self._fields.values())

    def data_signs(self, amounts: list[str], width: int) -> DataSigns | None:
        """For rows of `width` fields that have one of these amounts. None if there is more to be looked at."""
        numbers = {name: field.place(self._head) for name, field in self._fields.items() if field.kind == "number"}
        if not amounts or list(numbers) != amounts or self._has_ids or not self._typed_places >= {*numbers.values()}:
            return None
        named = max(position for position, name in enumerate(self._head.headers) if name) + 1
        splits = tuple(place for place in self._places_of_a_split if place + 1 < width)
        return DataSigns(self._key, tuple(self._filled_beside_the_key), tuple(range(named, width)), splits)

    @property
    def _has_ids(self) -> bool:
        """Whether a row is the total of an id depends on the rows above it, so SQL cannot tell."""
        return any(c.kind == "id" and c.required and self._head.has(c.name) for c in self._head.layout.columns)

    @property
    def _typed_places(self) -> set[int]:
        places = (self._head.position(c.name) for c in self._head.layout.columns if c.kind in ("number", "date"))
        return {place for place in places if place is not None}

    @cached_property
    def _filled_beside_the_key(self) -> list[int]:
        head, typed = self._head, self._typed_places
        filled = [p for p, name in enumerate(head.headers) if name and all(map(cell_text, head.cells(p)))]
        return sorted((p for p in filled if p != self._key), key=lambda p: (p not in self._used, p in typed))[:2]

    @property
    def _places_of_a_split(self) -> list[int]:
        """Only commas between the fields can split an unquoted `1,200`."""
        dialect = self._head.source.dialect
        fields = amount_fields(self._head) if dialect and dialect.separator == "," else []
        return [field.place(self._head) or 0 for field in fields]

    def _is_signed(self, field: Field) -> bool:
        """Whether the debit/credit column gives the field its sign."""
        required = {column.name for column in self._head.layout.columns if column.required}
        return field.kind == "number" and field.position in required and self._head.sign_position is not None

    def _cell_sql(self, cells: Cells, field: Field) -> plain.CellSql:
        if field not in self._known_sql:
            self._known_sql[field] = self._make_cell_sql(cells, field)
        return self._known_sql[field]

    def _make_cell_sql(self, cells: Cells, field: Field) -> plain.CellSql:
        position = field.place(self._head)
        assert position is not None and field.position is not None
        column, kind = f"c{position}", cells.types[position]
        if field.kind == "number":
            return plain.number(column, kind, self._head, field.position)
        if field.kind == "raw":
            return plain.CellSql(plain.as_text(column, kind), "true")
        if field.kind == "date":
            return plain.day(column, kind, self._head, field.position)
        return plain.text(column, kind, self._head, field.position, TOTAL_WORD if position == self._key else None)

    def _typed(self, cells: Cells, fields: Mapping[str, Field]) -> str:
        """Select the raw cells, and `v_<name>` for each field. `fenced` keeps a value from being worked out twice."""
        values, signs = [], []
        for name, field in fields.items():
            side, own = self._head.sign_position, field.position
            is_signed = self._is_signed(field)
            values.append(f"{self._cell_sql(cells, field).value} AS {'u' if is_signed else 'v'}_{name}")
            if is_signed:
                signed = plain.signed(f"u_{name}", self._head, str(own), f"c{side}")
                # A running total takes an amount as it is written where its side does not tell its sign.
                value = signed if name in self._fields else f"COALESCE({signed}, u_{name})"
                signs.append(f"{value} AS v_{name}")
        sql = self._backend.fenced(f"SELECT {', '.join(['*', *values])} FROM ({cells.sql})")
        return f"SELECT *, {', '.join(signs)} FROM ({sql})" if signs else sql

    def _is_plain(self, cells: Cells) -> str:
        by_name = {name: self._cell_sql(cells, field) for name, field in self._fields.items()}
        tests = [cells.even, *self._is_data(cells)]
        tests += [
            f"CASE WHEN v_{name} IS NULL THEN {r.blank} ELSE true END"
            for name, r in by_name.items()
            if r.blank != "true"
        ]
        for name, field in self._fields.items():
            if field.limit:  # The limit is written with decimals, so that the comparison stays within 18 digits.
                most = f"{field.limit - 1}.{'9' * plain.USUAL_SCALE}"
                tests.append(f"COALESCE(v_{name} BETWEEN -{most} AND {most}, true)")
        tests += [f"NOT COALESCE({plain.may_be_split(self._head, place)}, false)" for place in self._places_of_a_split]
        return " AND ".join(tests)

    def _is_data(self, cells: Cells) -> list[str]:
        """Write the conditions that only a data row meets. It has a number or a date, and no word for a total in its
        first cell. If that cell is filled, so are two more; if it is blank, no cell has a word for a total."""
        if self._has_ids:
            return ["false"]
        head, key, typed, used = self._head, self._key, self._typed_places, self._used

        def filled(position: int) -> str:
            return plain.is_filled(f"c{position}", cells.types[position])

        def unlabelled(positions: Collection[int]) -> str:
            words = [f"c{position}" for position in positions if cells.types[position] == "VARCHAR"]
            joined = words[0] if len(words) == 1 else f"concat_ws('|', {', '.join(words)})"
            return f"NOT regexp_matches({joined}, {literal(TOTAL_WORD)})" if words else "true"

        def has_value(name: str, field: Field) -> str:
            """A line of dashes is no data, though a dash is 0."""
            position = field.place(head) or 0
            if field.kind == "number" and cells.types[position] == "VARCHAR":
                return f"CASE WHEN v_{name} = 0 THEN regexp_matches(c{position}, '[0-9]') ELSE v_{name} IS NOT NULL END"
            return f"v_{name} IS NOT NULL"

        values = [
            has_value(name, field)
            for name, field in self._fields.items()
            if field.kind in ("number", "date") and field.place(head) in typed
        ]
        values = values or [f"regexp_matches(CAST(c{p} AS VARCHAR), '^[^A-Za-z]*[0-9]')" for p in sorted(typed or used)]
        tests = [filled(position) for position in self._filled_beside_the_key]
        if len(tests) < 2 and cells.types[key] == "VARCHAR":
            tests.append(f"NOT regexp_matches(c{key}, {literal(LIKE_A_LABEL)})")
        no_label_anywhere = unlabelled(range(len(cells.types)))
        # A key that is read as text has been searched for labels already.
        is_read = any(field.kind in ("text", "id") and field.place(head) == key for field in self._fields.values())
        tests.append("true" if is_read else unlabelled([key]))
        # A subtotal without a label is data to the in-memory reader too, so it need not cost a second pass.
        is_not_labelled = f"CASE WHEN {filled(key)} THEN {' AND '.join(tests)} ELSE {no_label_anywhere} END"
        return [f"({' OR '.join(values) or 'false'})", is_not_labelled]

    def _is_rule_or_repeated_header(self, cells: Cells) -> str:
        """A printed list repeats its header and its lines of dashes on every page. These need no closer look."""
        used = self._used
        if self._stream.columnar or not used:
            return cells.rule
        repeats = " AND ".join(f"trim(c{p}) = {literal(self._head.headers[p])}" for p in sorted(used))
        return f"(({cells.rule}) OR ({repeats}))"
