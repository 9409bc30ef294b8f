"""Reduces the lines to `cells`, in which every name is a small number that is quick to group by. 0 stands for a blank.

A cell is all the lines that share a book, currency, account, user, approver, type, transaction, unit and side. A book
is a company's journal in one year.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from tieout.core.problems import InputError
from tieout.jobs.journals.inputs.lines import Lines
from tieout.tables.sql import Engine

CODED = ("currency", "account", "person", "approver", "kind", "program", "unit")
MOST_ACCOUNTS = 10**6
_OF_A_LINE = ("currency", "account", "person", "kind", "unit")
_BOOK = ("company", "fiscal_year", "journal")
_SIDE = "CASE WHEN net > 0 THEN 1 WHEN net < 0 THEN -1 ELSE 0 END"


@dataclass(frozen=True, slots=True)
class Numbered:
    """`names` gives each number's text, by column, and `books` each book's company, year and journal.

    `same` is the condition that joins a line `l` to its cell `c`.
    """

    names: Mapping[str, Mapping[int, str]]
    books: Mapping[int, tuple[str, str, str]]
    same: str
    mixes_currencies: bool


def store_cells(engine: Engine, lines: Lines) -> Numbered:
    """The view `coded` has each line with the numbers of its names, and `booked`, which is quicker, with its book's."""
    keys = [name for name in (*_BOOK, *CODED) if name in lines.columns]
    _store(engine, keys)
    [spans] = engine.query(f"SELECT {', '.join(f'min(raw_{key}) < max(raw_{key})' for key in keys)} FROM cells")
    varying = {key: f"l.{key} = c.raw_{key}" for key, varies in zip(keys, spans, strict=True) if varies}
    same = " AND ".join([*varying.values(), f"{_SIDE} = c.side"])
    _view_numbered(engine, varying.keys())
    found = " UNION ALL ".join(f"SELECT '{n}', {n}_id, min({n}) FROM cells WHERE {n}_id > 0 GROUP BY 2" for n in CODED)
    names: dict[str, dict[int, str]] = {name: {} for name in CODED}
    for name, number, text in engine.query(found):
        names[name][number] = text
    if len(names["account"]) >= MOST_ACCOUNTS:
        cause = f"The ledger has {MOST_ACCOUNTS:,} accounts or more, so the wrong column may be read as the account."
        fix = "Name the right one under [journals.columns] in tieout.toml."
        raise InputError.of(cause, fix, lines.tables[0].source.place, "too_many_accounts")
    books = engine.query(f"SELECT book, {', '.join(f'min({name})' for name in _BOOK)} FROM cells GROUP BY book")
    return Numbered(names, {row[0]: row[1:] for row in books}, same, "currency" in varying)


def _store(engine: Engine, keys: list[str]) -> None:
    sums = "count(*) AS lines, sum(debit) AS debits, sum(credit) AS credits"
    raw = ", ".join(f"{key} AS raw_{key}" for key in keys)
    grouped = f"SELECT {raw}, {_SIDE} AS side, {sums} FROM lines GROUP BY ALL"
    texts = ", ".join(f"{f'trim(raw_{n})' if n in keys else repr('')} AS {n}" for n in (*_BOOK, *CODED))

    def numbered(name: str) -> str:
        if name not in keys:
            return "0"
        return f"CASE WHEN {name} = '' THEN 0 ELSE dense_rank() OVER (ORDER BY upper({name})) END"

    ids = ", ".join(f"CAST({numbered(name)} AS INT) AS {name}_id" for name in CODED)
    cell = f"row_number() OVER (ORDER BY {', '.join(f'raw_{key}' for key in keys)}, side)"
    book = f"dense_rank() OVER (ORDER BY {', '.join(_BOOK)})"
    numbers = f"CAST({cell} AS INT) AS cell, CAST({book} AS INT) AS book, {ids}"
    engine.store("cells", f"SELECT *, {numbers} FROM (SELECT *, {texts} FROM ({grouped}))", "Sorting the lines")


def _view_numbered(engine: Engine, varying: Collection[str]) -> None:
    """Each number stands for some columns of text. Only those in which the lines differ are looked up."""
    numbers = {"book": _BOOK, **{f"{name}_id": (name,) for name in _OF_A_LINE}}
    [firsts] = engine.query(f"SELECT {', '.join(f'min({number})' for number in numbers)} FROM cells")
    tables, columns, joins = {}, [], []
    for (number, texts), first in zip(numbers.items(), firsts, strict=True):
        keys = [text for text in texts if text in varying]
        if keys:
            tables[f"{number}s"] = f"SELECT DISTINCT {number}, {', '.join(f'raw_{key}' for key in keys)} FROM cells"
        columns.append(number if keys else f"{first} AS {number}")
        joins.append(f"JOIN {number}s ON {' AND '.join(f'l.{key} = raw_{key}' for key in keys)}" if keys else "")
    engine.store_each(tables)
    engine.view("booked", f"SELECT l.*, {columns[0]} FROM lines l {joins[0]}")
    engine.view("coded", f"SELECT l.*, {_SIDE} AS side, {', '.join(columns)} FROM lines l {' '.join(joins)}")
