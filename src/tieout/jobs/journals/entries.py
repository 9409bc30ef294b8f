"""The listed entries, each with its reasons in words and all of its lines."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any

from tieout.core.money import minor_digits, rounded
from tieout.core.period import Period
from tieout.core.source import Location
from tieout.jobs.journals.inputs.documents import day_of, period_of
from tieout.jobs.journals.ranking import Ranked
from tieout.jobs.journals.rules.rule import FIGURES, Cell, Hit, Rule, Setting, clock_text
from tieout.tables.sql import key_number_of

MOST_LINES = 2_000  # These are for each entry.
_WEAK = 20


@dataclass(frozen=True, slots=True)
class Reason:
    test: str
    text: str
    points: Decimal


@dataclass(frozen=True, slots=True)
class Line:
    account: str
    debit: Decimal
    credit: Decimal
    currency: str | None
    text: str | None
    wbs: str | None
    unit: str | None
    source: Location


@dataclass(frozen=True, slots=True)
class Entry:
    """`id` is the document's number, led by whichever of its company, year and journal the ledger has several of.

    `amount` is the larger of its debits and credits. `lines` may be only the first of `line_count`.
    """

    rank: int
    id: str
    document: str
    company: str | None
    fiscal_year: str | None
    journal: str | None
    score: Decimal
    lookalikes: int
    amount: Decimal
    currency: str | None
    period: Period | None
    day: date | None
    entered: date | None
    time: str | None
    user: str | None
    document_type: str | None
    debit_account: str | None
    credit_account: str | None
    text: str | None
    reasons: tuple[Reason, ...]
    line_count: int
    lines: tuple[Line, ...]

    def meets(self, test: str) -> bool:
        return any(reason.test == test for reason in self.reasons)


def exact(amount: Decimal | None, currency: str | None) -> Decimal:
    """An amount from SQL with its currency's decimals, or with more if it has them."""
    amount = amount or Decimal(0)
    return short if (short := rounded(amount, minor_digits(currency))) == amount else amount.normalize()


def entries_of(
    setting: Setting, rules: Sequence[Rule], ranked: Sequence[Ranked], places: Sequence[Location]
) -> list[Entry]:
    if not ranked:
        return []
    engine, ledger = setting.engine, setting.ledger
    docs = (one.doc for one in ranked)
    rows = [(place, doc.doc_id, doc.book, doc.document, key_number_of(doc.document)) for place, doc in enumerate(docs)]
    types = {"place": "INTEGER", "doc_id": "BIGINT", "book": "INTEGER", "document": "VARCHAR", "key_number": "BIGINT"}
    engine.load("listed", types, rows)
    reasons, lines = _reasons(setting, rules, ranked), _lines(setting, places)

    def entry(place: int, one: Ranked) -> Entry:
        doc, names = one.doc, ledger.names
        book, currency = ledger.books[doc.book], names["currency"].get(doc.currency_id)
        return Entry(
            place + 1,
            "/".join([*ledger.telling_parts(doc.book), doc.document]),
            doc.document,
            book[0] or None,
            book[1] or None,
            book[2] or None,
            Decimal(one.score).scaleb(-1),
            one.lookalikes,
            exact(doc.amount, currency),
            currency,
            period_of(doc.month_no) if doc.month_no else None,
            day_of(doc.day_no) if doc.day_no else None,
            day_of(doc.entered) if doc.entered else None,
            None if doc.clock is None else clock_text(doc.clock),
            names["person"].get(doc.person_id),
            names["kind"].get(doc.kind_id),
            names["account"].get(doc.dr),
            names["account"].get(doc.cr),
            doc.memo,
            reasons[place],
            doc.lines,
            tuple(lines[place]),
        )

    return [entry(place, one) for place, one in enumerate(ranked)]


def _reasons(setting: Setting, rules: Sequence[Rule], ranked: Sequence[Ranked]) -> dict[int, tuple[Reason, ...]]:
    """Each test gives its best reason. One that much of the ledger shares is left out, if there is a better."""
    sql = (
        f"SELECT place, rule, points, {', '.join((*Cell._fields, *FIGURES))} FROM figures JOIN listed USING (doc_id) "
        f"JOIN points USING (rule, strength) LEFT JOIN (SELECT cell, {', '.join(Cell._fields)} FROM cells) "
        "USING (cell) WHERE points > 0 ORDER BY place, points DESC, rule"
    )
    found: dict[int, dict[str, Reason]] = defaultdict(dict)
    for place, number, points, *values in setting.engine.query(sql):
        rule, cell, figures = rules[number], Cell(*values[: len(Cell._fields)]), values[len(Cell._fields) :]
        if rule.test not in found[place] and (
            points >= _WEAK or rule.test == "unbalanced" or ranked[place].score < 2 * _WEAK or not found[place]
        ):
            text = rule.says(Hit(setting.ledger, ranked[place].doc, cell, *figures))
            found[place][rule.test] = Reason(rule.test, text, Decimal(points).scaleb(-1))
    return {place: tuple(sorted(own.values(), key=lambda r: r.test != "unbalanced")) for place, own in found.items()}


def _lines(setting: Setting, places: Sequence[Location]) -> dict[int, list[Line]]:
    columns = "account, debit, credit, currency_id, memo, heading, wbs, unit, source, row_no"
    order = "source, row_no, line, debit DESC, credit DESC, account, memo, heading, wbs, unit, currency_id"
    # The few lines are picked out first, since giving every line its cell takes much longer.
    keys = setting.ledger.keys
    listed = f"SELECT place, {keys.of_a_line} FROM listed"
    setting.engine.store("picked", f"SELECT * FROM booked JOIN ({listed}) USING ({keys.of_a_line})")
    currencies = "SELECT DISTINCT raw_currency AS currency, currency_id FROM cells"
    picked = f"picked JOIN ({currencies}) USING (currency)"
    numbered = f"SELECT place, {columns}, row_number() OVER (PARTITION BY place ORDER BY {order}) AS n FROM {picked}"
    found: dict[int, list[Line]] = defaultdict(list)

    def line(account: str, debit: Decimal, credit: Decimal, currency_id: int, *more: Any) -> Line:
        (memo, heading, wbs, unit), (source, row) = (text.strip() or None for text in more[:4]), more[4:]
        currency = setting.ledger.names["currency"].get(currency_id)
        place = Location(places[source].file, places[source].sheet, row)
        return Line(
            account, exact(debit, currency), exact(credit, currency), currency, memo or heading, wbs, unit, place
        )

    for place, *values in setting.engine.query(
        f"SELECT place, {columns} FROM ({numbered}) WHERE n <= {MOST_LINES} ORDER BY place, n"
    ):
        found[place].append(line(*values))
    return found
