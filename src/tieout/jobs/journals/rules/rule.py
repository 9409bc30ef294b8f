"""What a rule is made of. A test has one rule or several, and each rule is a query and a sentence.

A rule's query finds documents, or else cells or profiles, which then lead to their documents. The measures of how
unusual something is are whole numbers, so that both engines rank alike. No amount that is shown passes through a float.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Literal, NamedTuple

from tieout.core.money import format_money
from tieout.jobs.journals.inputs.documents import PROFILE, Ledger, day_of
from tieout.jobs.journals.inputs.storing import MONEY
from tieout.jobs.journals.policy import Policy
from tieout.kernel.projects import Project
from tieout.tables.sql import Engine, literal

FIGURES = {"n": "BIGINT", "total": "BIGINT", "other": "BIGINT", "low": MONEY, "high": MONEY, "said": "VARCHAR"}
Rows = Literal["docs", "cells", "profiles"]
KEYS: dict[Rows, str] = {"docs": "doc_id", "cells": "cell", "profiles": ", ".join(PROFILE)}


class Doc(NamedTuple):
    """A row of `docs`."""

    doc_id: int
    book: int
    document: str
    lines: int
    amount: Decimal
    debits: Decimal
    credits: Decimal
    currency_id: int
    person_id: int
    kind_id: int
    unit_id: int
    dr: int
    cr: int
    least_id: int
    posted: int | None
    dated: int | None
    entered: int | None
    clock: int | None
    day_no: int | None
    day_month: int | None
    period_month: int | None
    month_no: int | None
    memo: str | None
    word: str
    ending: int | None


class Cell(NamedTuple):
    account_id: int
    person_id: int
    approver_id: int
    kind_id: int
    program_id: int
    unit_id: int
    side: int


@dataclass(frozen=True, slots=True)
class Hit:
    """A document that a rule found, with the figures that its query gave. `cell` is that of a rule about cells."""

    ledger: Ledger
    doc: Doc
    cell: Cell
    n: int
    total: int
    other: int
    low: Decimal
    high: Decimal
    said: str

    def name(self, column: str, number: int) -> str:
        return self.ledger.names[column].get(number, "")

    def book(self, number: int) -> str:
        """Whichever of a book's company, year and journal the ledger has several of."""
        return " ".join(self.ledger.telling_parts(number))

    def money(self, amount: Decimal) -> str:
        return format_money(amount, self.name("currency", self.doc.currency_id) or None, exact=True)

    @property
    def entered(self) -> date:
        return day_of(self.doc.entered or 0)


@dataclass(frozen=True, slots=True)
class Rule:
    """`needs` are the columns without which it cannot run, and `sql` is asked for only if the ledger has them.

    The strength of a rule that is `measured` is in tenths of a point. That of another only puts its hits in order.
    `weight` is the percentage of its points that counts, and `graded` that which depends on a hit's place in the order.
    """

    test: str
    sql: Callable[[], str]
    says: Callable[[Hit], str]
    needs: tuple[str, ...] = ()
    weight: int = 100
    measured: bool = False
    of: Rows = "docs"
    graded: int = 50


@dataclass(frozen=True, slots=True)
class Setting:
    engine: Engine
    ledger: Ledger
    policy: Policy
    projects: tuple[Project, ...]


def hits(rows: str, strength: str = "0", lines: str = "lines", of: Rows = "docs", **figures: str) -> str:
    """A rule's query. `rows` is what follows FROM, and has one row for each document, cell or profile found."""
    values = ", ".join(f"CAST({figures.pop(name, 'NULL')} AS {kind}) AS {name}" for name, kind in FIGURES.items())
    assert not figures
    measures = f"CAST({strength} AS INT) AS strength, CAST({lines} AS INT) AS hit_lines"
    return f"SELECT {KEYS[of]}, {measures}, {values} FROM {rows}"


def tenths(odds: str) -> str:
    """SQL for the points, in tenths, of odds of one in so many. Each doubling of the odds is one point."""
    return f"CAST(round(ln({odds}) * 14.426950408889634) AS INT)"


def starts_a_word(words: Iterable[str]) -> str:
    """A pattern for text in small letters, whose second group is the word."""
    choices = "|".join(re.escape(word.lower()) for word in words) or "$x"
    return literal(rf"(^|[^\p{{L}}])({choices})")


def clock_text(clock: int) -> str:
    return f"{clock // 10_000:02d}:{clock // 100 % 100:02d}"
