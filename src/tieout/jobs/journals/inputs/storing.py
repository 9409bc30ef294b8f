"""Stores each table's cells in the engine, checked and typed, in one pass over its file."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from tieout.core.problems import SHOWN, InputError, Problem
from tieout.core.source import Location
from tieout.jobs.journals.inputs.sources import Source
from tieout.tables.sql import Engine, Field, Relation, Search, StoredFields

MONEY = "DECIMAL(18, 4)"
AMOUNTS, DATES = ("amount", "debit", "credit"), ("posted", "dated", "entered")
# Numbering every row takes a pass in order, so a larger file's rows have their numbers only where that costs nothing.
_LARGEST_NUMBERED = 20 * 2**20
_LARGEST_AMOUNT = 10**13
_STAMP = re.compile(r"(19|20)\d{12}(\.\d*)?")
_TIME = "([0-9]{1,2}):([0-9]{2})(?::([0-9]{2}))?"
_ORACLES_TIME = " ([0-9]{2})[.]([0-9]{2})[.]([0-9]{2})"
# A date with a time that is not midnight, or a spreadsheet's count of days with a fraction.
_HAS_A_TIME = re.compile(rf"[1-9][0-9]?:|:[0-9]?[1-9]|\S{_ORACLES_TIME}|^\d{{5}}[.,]\d*[1-9]")


def type_of(name: str) -> str:
    others = {"clock": "INTEGER", "is_worded": "BOOLEAN"} | dict.fromkeys(("line", "row_no", "key_number"), "BIGINT")
    return MONEY if name in AMOUNTS else "DATE" if name in DATES else others.get(name, "VARCHAR")


def tidy(column: str) -> str:
    """Text that is stored as it was written, without its padding. A blank is NULL."""
    return f"NULLIF(trim({column}), '')"


@dataclass(frozen=True, slots=True)
class Stored:
    """The table `name` has these `columns`. A blank text is '', and a time that cannot be read is -1."""

    name: str
    source: Source
    relation: Relation
    columns: frozenset[str]
    has_all_row_numbers: bool

    def select(self, names: Collection[str], alias: str = "s") -> str:
        """These columns, with a blank for each that the table lacks."""
        return ", ".join(f"{f'{alias}.{n}' if n in self.columns else blank_of(n)} AS {n}" for n in names)

    def rows_where(self, condition: str) -> list[int | None]:
        """The numbers of the first rows whose cells meet a condition."""
        found = self.relation.query(f"SELECT row_no FROM t WHERE {condition} ORDER BY row_no LIMIT {SHOWN}")
        return [row for (row,) in found]

    def refuse(self, condition: str, number: int, column: str, cause: str, fix: str, code: str) -> InputError:
        place, header = self.source.place, self.source.header(column)
        places = (Location(place.file, place.sheet, row, header) for row in self.rows_where(condition))
        return InputError([Problem(cause, fix, one, code) for one in places], number)


def blank_of(name: str) -> str:
    return "''" if type_of(name) == "VARCHAR" else f"CAST(NULL AS {type_of(name)})"


def store(engine: Engine, name: str, source: Source, words: str) -> Stored:
    """`words` is a pattern. The column `is_worded` says whether a line's own text matches it."""
    entered = source.examples("entered")
    is_stamp = bool(entered) and all(_STAMP.fullmatch(text) or text == "0" for text in entered)
    positions = dict(source.positions)
    if "clock" not in positions and (is_stamp or any(map(_HAS_A_TIME.search, entered))):
        positions["clock"] = positions["entered"]
    fields = {column: _field(column, position, is_stamp) for column, position in positions.items()}
    formulas = {column: formula for column in fields if (formula := _formula(column))}
    if is_stamp:
        formulas["entered"] = "CAST(try_strptime(left(trim(entered), 8), '%Y%m%d') AS DATE)"
    if "clock" in positions:
        own = source.examples("clock")
        time = _ORACLES_TIME if any(re.search(_ORACLES_TIME, text) for text in own or entered) else _TIME
        in_stamp = "TRY_CAST(substr(trim(clock), 9, 6) AS INTEGER)"
        formulas["clock"] = in_stamp if is_stamp and not own else _clock(own, time)
    numbered = source.scan.whole or bool(source.path and source.path.stat().st_size <= _LARGEST_NUMBERED)
    relation = engine.relation(source.scan, fields)
    searches = {"is_worded": Search("memo", words)} if "memo" in fields else {}
    relation.store_fields(name, StoredFields(fields, formulas, searches, key="document"), numbered=numbered)
    return Stored(name, source, relation, frozenset([*fields, *searches, "key_number", "row_no"]), numbered)


def _field(name: str, position: int, is_stamp: bool) -> Field:
    if name in AMOUNTS:
        return Field(position, "number", limit=_LARGEST_AMOUNT)
    is_date = name in DATES and not (name == "entered" and is_stamp)
    kind: Literal["date", "text", "raw"] = "date" if is_date else "text" if name in ("document", "account") else "raw"
    return Field(position, kind)


def _formula(name: str) -> str | None:
    if name in DATES:  # Systems write 1900-01-01, 1970-01-01 or 9999-12-31 for no date.
        return f"CASE WHEN {name} BETWEEN DATE '1970-01-02' AND DATE '2098-12-31' THEN {name} END"
    return "TRY_CAST(line AS BIGINT)" if name == "line" else None


def _clock(examples: list[str], time: str) -> str:
    """The time as the number HHMMSS. One that is written so may have lost its leading zeros."""
    hour, minute, second = (f"TRY_CAST(regexp_extract(clock, '{time}', {part}) AS INTEGER)" for part in (1, 2, 3))
    half_day = "CASE WHEN regexp_matches(clock, '(?i)[0-9] ?p[.]?m') THEN 12 ELSE 0 END"
    hour = f"CASE WHEN regexp_matches(clock, '(?i)[0-9] ?[ap][.]?m') THEN {hour} % 12 + {half_day} ELSE {hour} END"
    numbers = [int(text) for text in examples if text.isascii() and text.isdigit()]
    lacks_seconds = bool(numbers) and max(map(len, examples)) <= 4 and 0 < max(numbers) < 2400
    zero = "NULL" if numbers.count(0) > len(examples) / 2 else "0"  # A system that keeps no time writes zeros.
    seconds = "CAST(round(TRY_CAST(replace(clock, ',', '.') AS DOUBLE) % 1 * 86400) AS INTEGER)"
    forms = [
        ("regexp_matches(clock, '^[0-9]{1,6}$')", f"TRY_CAST(clock AS INTEGER){' * 100' * lacks_seconds}"),
        ("regexp_matches(clock, '^[0-9]{2}:[0-9]{2}:[0-9]{2}$')", "TRY_CAST(replace(clock, ':', '') AS INTEGER)"),
    ][:: 1 if numbers else -1]
    forms += [
        ("coalesce(trim(clock), '') = ''", "NULL"),
        (f"regexp_matches(clock, '{time}')", f"({hour}) * 10000 + {minute} * 100 + coalesce({second}, 0)"),
        (
            "regexp_matches(clock, '^ *[0-9]{1,6}([.]0)? *$')",
            f"CAST(TRY_CAST(trim(clock) AS DOUBLE) AS INTEGER){' * 100' * lacks_seconds}",
        ),
        # A spreadsheet keeps a time as a fraction of a day, alone or after the count of days.
        (
            "regexp_matches(clock, '^(0|[0-9]{5})[.,][0-9]+$')",
            f"{seconds} // 3600 * 10000 + {seconds} // 60 % 60 * 100 + {seconds} % 60",
        ),
    ]
    # Where the time stands beside the date, a cell without one is only a date.
    value = f"CASE {' '.join(f'WHEN {form} THEN {read}' for form, read in forms)} ELSE {-1 if examples else 'NULL'} END"
    return f"CAST({value if zero == '0' else f'NULLIF({value}, 0)'} AS INTEGER)"
