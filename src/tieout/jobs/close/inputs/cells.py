"""Helpers that the readers of all the close's tables share."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from functools import lru_cache
from typing import TypeVar

from tieout.core.account import ColumnRead, FigureRead, LineClass
from tieout.core.money import ZERO, rounded, total
from tieout.core.notes import Level, Note
from tieout.core.once import Once
from tieout.core.period import Period
from tieout.core.problems import Problems
from tieout.core.questions import Answer, DecisionNeeded, Question
from tieout.core.source import Location
from tieout.core.words import count, listed
from tieout.jobs.close.inputs.layouts import PHASE_PREFIXES
from tieout.jobs.close.rules.model import Entry, LeftOut, Measure, Phase
from tieout.tables import Table, header_key
from tieout.tables.currencies import code_or_sign
from tieout.tables.dates import parse_date
from tieout.tables.numbers import SHARED_SIGNS

_T = TypeVar("_T")
_PHASES = {word: phase for phase, words in PHASE_PREFIXES.items() for word in words}
_PHASES["frac"] = "completions"


@lru_cache(maxsize=1024)
def phase_of(category: str | None) -> Phase | None:
    return _PHASES.get(header_key(category or ""))


def place_of(table: Table) -> Location:
    return Location(table.file, table.sheet)


def periods_in(table: Table, column: str | int) -> list[Period | None]:
    """Each row's month, or None where the cell is blank or does not tell it."""
    texts = table.texts(column)
    months = {text: Period.match(text) for text in set(texts) if text}
    # Excel turns 2025-12 into a date as soon as the file is opened.
    days = [None] * len(texts) if all(months.values()) else table.dates(column, quiet=True)
    dated = (Period.of(day) if day else None for day in days)
    return [(months[text] or month) if text else None for text, month in zip(texts, dated, strict=True)]


def dates_around(table: Table, column: str, first: date) -> list[date | None]:
    """A column of dates, of which only those from `first` on matter exactly.

    A cell that is no date, or is an earlier one whichever way it is read, stops nobody: it gives the later reading.
    """
    days = table.dates(column, quiet=True)
    for index, (day, text) in enumerate(zip(days, table.texts(column), strict=True)):
        if text and not day:
            days[index] = latest = max(filter(None, (parse_date(text, "dmy"), parse_date(text, "mdy"))), default=None)
            if latest and latest >= first:
                return table.dates(column)
    return days


class Immaterial(str):
    """The value of an option that was taken without asking, because no option changes a figure."""


class Recalled(str):
    """An answer that was given for an earlier run, which `source` names."""

    source: str
    answer: Answer


def _unanswered(question: Question) -> str:
    raise DecisionNeeded([question])


@dataclass(slots=True)
class Intake:
    """The problems, notes and totals that reading turns up. With `has_books`, a stale prior table is no problem.

    A reader that is in doubt calls `ask`, and enters whatever it does not use in the account. The month may be read
    again for each option of a question, so slow work goes through `once`.
    """

    problems: Problems
    has_books: bool = False
    answer: Callable[[Question], str] = _unanswered
    cache: Once = field(default_factory=Once)
    booked_itd: Callable[[], Mapping[str, Entry]] = dict  # This gives last month's approved ITD, by `id_key`.
    booked_adjustments: Callable[[], Mapping[str, tuple[Decimal, ...]]] = dict  # And this, its adjustments.
    booked_vow: Callable[[], Mapping[str, Decimal]] = dict
    needs_vow: bool = True  # It is false while this month's VOW has yet to be requested.
    set_aside: dict[Location, str] = field(default_factory=dict)
    ledger_columns: dict[Location, tuple[ColumnRead, ...]] = field(default_factory=dict)
    line_classes: list[LineClass] = field(default_factory=list)
    figures: list[FigureRead] = field(default_factory=list)
    assumed: list[str] = field(default_factory=list)
    answered: list[str] = field(default_factory=list)
    recalled: list[Answer] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    currencies: dict[str, Location] = field(default_factory=dict)
    ledger_currency: str | None = None
    source_totals: dict[Measure, Decimal] = field(
        default_factory=lambda: {"ITD": ZERO, "VOW": ZERO, "prior accrual": ZERO}
    )

    def ask(self, question: Question) -> str:
        """The value of the option that stands. The first is taken where no option changes a figure, so put the
        likeliest first. What each option does to the accrual is worked out for the reader.
        """
        self.problems.raise_if_any()
        value = self.answer(question)
        label = next((option.label for option in question.options if option.value == value), value)
        settled = f"{question.question} {label.rstrip('.')}."
        if isinstance(value, Recalled):
            self.answered.append(f"{settled} This was answered for {value.source}.")
            self.recalled.append(value.answer)
        elif isinstance(value, Immaterial):
            self.assumed.append(f"{settled} This was not asked, since no option changes a figure.")
        else:
            self.answered.append(settled)
        return str(value)

    def once(self, key: Hashable, work: Callable[[], _T]) -> _T:
        """The result of work that no answer outside its `key` affects."""
        return self.cache.get(key, work)

    def note(self, code: str, text: str, level: Level = "info") -> None:
        self.notes.append(Note(code, text, level))

    def amounts(self, table: Table, column: str, measure: Measure | None = None) -> list[Decimal | None]:
        """Read a money column, rounded to the cent. With a `measure`, its sum is added to that source total."""
        if not table.has(column):
            return [None] * len(table)
        given = table.numbers(column)
        cents = [None if amount is None else rounded(amount) for amount in given]
        if cents != given:
            changed = count(sum(a != b for a, b in zip(cents, given, strict=True)), "amount")
            self.note("rounded_to_cent", f"{place_of(table)}: {changed} in {table.header(column)} rounded to the cent.")
        if measure:
            self.source_totals[measure] = self.source_totals.get(measure, ZERO) + total(cents)
            self.record_currencies(table, column)
        return cents

    def record_currencies(self, table: Table, column: str) -> None:
        written, others = [table.currency(column), *table.texts("currency")], []
        for currency in dict.fromkeys(written):
            code = code_or_sign(currency or "")
            index = written.index(currency) - 1
            if len(code) == 3 and code.isalpha():
                self.currencies.setdefault(code, place_of(table) if index < 0 else table.location(index, "currency"))
            elif index >= 0 and code and code not in SHARED_SIGNS:
                others.append(f"'{currency}'")
        if others:
            text = f"{place_of(table)} gives the currency as {listed(others, 3)}, which is no ISO code or name"
            note = Note("unknown_currency", f"{text}. It is taken for the close's own.", "warning")
            self.notes += [note] * (note not in self.notes)
