"""Turns a table of assets into records: each row's values by their meaning, for the book and the month in hand."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import partial
from itertools import pairwise
from typing import Any

from tieout.core.account import SetAside
from tieout.core.questions import Option, Question
from tieout.core.words import count, listed
from tieout.jobs.depreciation.inputs.columns import InputTable
from tieout.jobs.depreciation.inputs.headers import REGISTER
from tieout.jobs.depreciation.inputs.intake import Intake, place_of
from tieout.jobs.depreciation.inputs.months import first_days, periods_in, report_bad_periods
from tieout.jobs.depreciation.inputs.sources import DATES
from tieout.jobs.depreciation.inputs.words import LONGEST_LIFE, Life, life_in
from tieout.tables import id_key
from tieout.tables.currencies import code_of
from tieout.tables.headers import is_value
from tieout.tables.numbers import currency_code, is_currency_code, parse_share
from tieout.tables.sheet import filled
from tieout.tables.totals import label_of, subject_of

# A record has a key for each meaning that its row fills, and `table` and `row` for its place.
Record = dict[str, Any]
_CREDITS = (
    "booked", "last_charge", "year_to_date", "year", "charge", "accumulated", "opening_accumulated", "salvage",
)  # fmt: skip
_OTHER_BOOKS = re.compile(r"(?i)tax|\bfed|\bstate\b|\bamt\b|\bace\b|macrs|budget|steuer")


def chosen_book(sources: Sequence[InputTable], intake: Intake) -> str | None:
    """The depreciation area or book to check, where the tables have any."""
    texts = (text for s in sources if "book" in s.positions for text in s.table.texts(s.column("book")) if text)
    books = Counter(texts)
    names = {book_key(name): name for name in books}
    given = intake.answers.last("book", repr(sorted(names))) or intake.policy.book if names else None
    if given and book_key(given) not in names:
        fix = f"Choose {listed(names.values(), last='or')}."
        intake.problems.add(f"The register has no book or area '{given}'.", fix, code="no_such_book")
    if given or len(names) < 2:
        return book_key(given) if given else next(iter(names), None)
    usual = [key for key in names if key == "1"] or [key for key in names if not _OTHER_BOOKS.search(key)]
    if len(usual) == 1:
        intake.assume(f"The book or area {names[usual[0]]} is the one in the accounts. --answer book= picks another.")
        return usual[0]
    options = tuple(Option(name, f"{name}, with {count(books[name], 'row')}") for name in names.values())
    return book_key(intake.ask(Question("book", "Which book or depreciation area is to be checked?", options)))


def book_key(text: str) -> str:
    """SAP writes one area as `01`, `1` and `01 Book depreciation`."""
    found = re.match(r"0*(\d+)\b", text)
    return found[1] if found else id_key(text)


def records_of(source: InputTable, book: str | None, intake: Intake) -> list[Record]:
    table = source.table
    columns = {meaning: _values(source, meaning, intake) for meaning in source.positions}
    if "class" not in columns and any(classes := _classes_from_headings(source, columns)):
        columns["class"] = classes
        intake.assume(f"{place_of(table)} has no column of classes, so they are taken from its headings and subtotals.")
    if "currency" not in columns and "cost" in columns and (sign := table.currency(source.column("cost"))):
        code = intake.currency if intake.currency and sign in ("$", "kr", "¥") else currency_code(sign)
        columns["currency"] = [code if is_currency_code(code) else None] * len(table)
    columns |= {"row": table.row_numbers, "table": [place_of(table)] * len(table)}
    if (unit := _unit_written(source, columns)) > Decimal("0.01"):
        columns["unit"] = [unit] * len(table)
        intake.assume(f"{place_of(table)} gives amounts to the nearest {unit:,f}, so that much is taken for rounding.")
    rows = zip(*columns.values(), strict=True)
    records = [{name: value for name, value in zip(columns, row, strict=True) if value is not None} for row in rows]
    records = _of_book_and_month([one for one in records if not _is_heading(one, source)], source, book, intake)
    for meaning in (meaning for meaning in _CREDITS if meaning in columns):
        _turn_credits(records, source, meaning, intake)
    source.rows_used = len(records)
    return records


def _values(source: InputTable, meaning: str, intake: Intake) -> list[Any]:
    table, column, kind = source.table, source.column(meaning), REGISTER[meaning][0]
    if kind == "number":
        return table.numbers(column, mixed_currencies="currency" in source.positions)
    if kind == "date":
        return first_days(source, meaning, intake) if meaning in DATES else table.dates(column)
    texts = table.texts(column)
    if meaning.startswith("life"):
        parse: Callable[[str], object] = partial(_life, meaning)
        return _parsed(source, meaning, parse, "is not a life", "Write it as 5, 7.5, 60 months or 5 years.", intake)
    if meaning in ("rate", "straight_rate", "salvage_share", "factor"):
        bare = (share[0] for text in set(texts) if text and (share := parse_share(text)) and not share[1])
        parse = partial(_share, in_percent=meaning != "factor" and max(bare, default=0) > 1)
        return _parsed(source, meaning, parse, "is not a rate", "Write it as 20% or 0.2.", intake)
    if meaning == "currency":
        return _parsed(source, meaning, _currency, "is not a currency", "Write a code such as USD.", intake)
    return texts


def _parsed(
    source: InputTable, meaning: str, parse: Callable[[str], object], cause: str, fix: str, intake: Intake
) -> list[Any]:
    texts = source.table.texts(source.column(meaning))
    known = {text: parse(text) if text else None for text in set(texts)}
    if bad := {text for text, value in known.items() if text and value is None}:
        for index in (index for index, text in enumerate(texts) if text in bad):
            place = source.table.location(index, source.column(meaning))
            intake.problems.add(f"'{str(texts[index])[:60]}' {cause}.", fix, place, code=f"bad_{meaning}")
    return [known[text] for text in texts]


def _life(meaning: str, text: str) -> Life | None:
    life = life_in(text, years_and_months=meaning == "life_both")
    return (
        life
        if life and life.number <= (LONGEST_LIFE if life.in_months or meaning == "life_months" else 1_000)
        else None
    )


def _share(text: str, *, in_percent: bool) -> Fraction | None:
    if life_in(text) == Life(Fraction(0), in_months=True):
        return Fraction(0)
    share = parse_share(text)
    rate = Fraction(share[0]) / (100 if share[1] or in_percent else 1) if share else None
    return rate if rate is not None and 0 <= rate <= 4 else None


def _currency(text: str) -> str | None:
    return code if is_currency_code(code := code_of(text)) else None


def _unit_written(source: InputTable, columns: dict[str, list[Any]]) -> Decimal:
    """The last digit of amounts that are in thousands or millions, which are no more exact than that."""
    units = [Decimal(0)]
    for meaning in (meaning for meaning in columns.keys() & _CREDITS if meaning != "salvage"):
        if (factor := source.table.factor(source.column(meaning))) > 1:
            places = (int((amount / factor).normalize().as_tuple().exponent) for amount in columns[meaning] if amount)
            units.append(factor.scaleb(min(0, min(places, default=-9))).normalize())
    return max(units)


def _is_heading(record: Record, source: InputTable) -> bool:
    return "cost" in source.positions and "cost" not in record and record.keys() <= {
        "asset", "row", "table", "unit", "currency", "class",
    } and not any(map(str.isdigit, record.get("asset", "")))  # fmt: skip


def _classes_from_headings(source: InputTable, columns: dict[str, list[Any]]) -> list[str | None]:
    """Each row's class from the heading above its block, or else from the subtotal below it."""
    table, rows = source.table, source.table.source.rows
    above: list[str | None] = []
    below: list[str | None] = []
    heading, totals = None, set(table.total_indexes)
    bounds = [table.header_indexes[-1], *table.indexes, max([*table.indexes[-1:], *totals], default=0) + 1]
    for position, (before, index) in enumerate(pairwise(bounds)):
        is_bare = position > 0 and "cost" in columns and columns["cost"][position - 1] is None
        for between in range(before + 1 - is_bare, index):
            texts = filled(rows[between])
            words = [text for text in texts if text.strip("* ")]
            if between in totals and words and len(below) < position:
                name = subject_of(words[0]) or (words[0].strip("* ") if "*" in texts[0] else "")
                below += [re.sub(r"(?i)^(?:for|of)\s+", "", name) or None] * (position - len(below))
            elif len(texts) == 1 and not is_value(texts[0]) and not label_of(texts[0]):
                heading = re.sub(r"(?i)^(?:asset )?(?:class|category|type|group)\s*[:=]\s*", "", texts[0])
        above.append(heading)
    below += [None] * (len(table) - len(below))
    return next((found[: len(table)] for found in (above, below) if len(set(found[: len(table)]) - {None}) > 1), [])


def _asset_of(record: Record) -> tuple[object, ...]:
    return record.get("company"), record["asset"], record.get("subnumber")


def _of_book_and_month(records: list[Record], source: InputTable, book: str | None, intake: Intake) -> list[Record]:
    def keep(wanted: Callable[[Record], bool], why: str) -> list[Record]:
        kept = list(filter(wanted, records))
        if len(kept) < len(records):
            intake.set_aside.append(SetAside(place_of(source.table), f"{count(len(records) - len(kept), 'row')} {why}"))
        return kept

    if "book" in source.positions:
        books = {text: book_key(text) for text in {record.get("book") for record in records} if text}
        others = listed(sorted(text for text, key in books.items() if key != book))
        records = keep(lambda one: books.get(one.get("book"), book) == book, f"of other books or areas: {others}")
    if "period" in source.positions:
        periods = periods_in(source, intake)
        # Months that differ, where no asset has two of them, are those of something else, such as its purchase.
        is_history = len({(_asset_of(one), one.get("period")) for one in records}) > len(set(map(_asset_of, records)))
        if is_history and not all(periods.values()):
            report_bad_periods(source, periods, intake)
        elif periods and all(periods.values()) and (is_history or len(set(periods.values())) == 1):
            records = keep(lambda one: periods.get(one.get("period", "")) in (None, intake.period), "of other months")
        else:
            del source.positions["period"]
    if "valid_to" in source.positions:
        end = intake.period.last_day
        latest: dict[tuple[object, ...], object] = {}
        # Of an asset's intervals, the one in force is the first that ends on or after the month's last day.
        for one in sorted(records, key=lambda one: ((to := one.get("valid_to", end)) < end, abs(to - end))):
            latest.setdefault(_asset_of(one), one.get("valid_to"))
        records = keep(
            lambda one: latest[_asset_of(one)] == one.get("valid_to"),
            "that hold for other dates",
        )
    return records


def _turn_credits(records: Sequence[Record], source: InputTable, meaning: str, intake: Intake) -> None:
    """Where most of a column's amounts have the opposite sign to the cost, all are turned."""
    signs = Counter((amount < 0) != (one.get("cost", 0) < 0) for one in records if (amount := one.get(meaning)))
    if signs[True] > signs[False]:
        intake.assume(
            f"{place_of(source.table)}: '{source.header(meaning)}' is written negative, and its sign is turned."
        )
        for one in records:
            if one.get(meaning):
                one[meaning] = -one[meaning]
