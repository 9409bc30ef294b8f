"""Reduces the lines to `docs` and `profiles`. Days count from 1970, and months from the year 0.

A profile is all the documents that are alike in their main accounts, first word, unit, currency, shape and size.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, timedelta

from tieout.core.period import Period
from tieout.core.problems import InputError
from tieout.core.words import count, listed
from tieout.jobs.journals.inputs.cells import CODED, MOST_ACCOUNTS, store_cells
from tieout.jobs.journals.inputs.intake import Intake
from tieout.jobs.journals.inputs.keys import Keys, keys_of
from tieout.jobs.journals.inputs.lines import Lines
from tieout.jobs.journals.inputs.storing import DATES, MONEY, tidy
from tieout.tables.numbers import is_currency_code
from tieout.tables.sql import Engine, one_of

LONGEST_TOLD_APART = 30  # Documents with more lines than this are all of one length to a profile.
PROFILE = {name: name for name in ("dr", "cr", "word", "unit_id", "currency_id", "band", "ending")} | {
    "lines": f"least(lines, {LONGEST_TOLD_APART + 1})",
    "least_id": "CASE WHEN lines > 2 THEN least_id ELSE 0 END",
}
# Testing a text is much quicker than taking a part out of it, so the commonest case comes first.
_FIRST_WORD = (
    "CASE WHEN regexp_matches(words, '^[A-Za-z]{3,} ') THEN left(words, instr(words, ' ') - 1) "
    "ELSE regexp_extract(words, '\\p{L}{3,}', 0) END"
)
_MOVED = "greatest(sum(greatest(debit, 0) - least(credit, 0)), sum(greatest(credit, 0) - least(debit, 0)))"
_LARGEST_DOCUMENT = 10**14
_MOST_CENTS = 9 * 10**12  # Lines are put in order of size up to this.
_PRIME = 2**31 - 1
_DAY_ZERO = date(1970, 1, 1)


def cents(amount: str) -> str:
    """SQL for an amount in whole cents. It is rounded first, since one engine's cast rounds and the other's cuts."""
    return f"CAST(round({amount}, 2) * 100 AS BIGINT)"


def day_of(number: int) -> date:
    return _DAY_ZERO + timedelta(number)


def day_number(day: date) -> int:
    return (day - _DAY_ZERO).days


def period_of(number: int) -> Period:
    return Period(number // 12, number % 12 + 1)


def month_number(period: Period) -> int:
    return period.year * 12 + period.month - 1


@dataclass(frozen=True, slots=True)
class Ledger:
    """`has` names the columns in which something is written. `names` gives each number's text, by column.

    `books` has each book's company, year and journal, and `months` the number of documents in each month.
    `same_cell` is the condition that joins a line `l` to its cell `c`.
    """

    has: frozenset[str]
    names: Mapping[str, Mapping[int, str]]
    books: Mapping[int, tuple[str, str, str]]
    months: Mapping[int | None, int]
    year_is_derived: bool
    same_cell: str
    keys: Keys

    @property
    def documents(self) -> int:
        return sum(self.months.values())

    @property
    def has_currencies(self) -> bool:
        return len(self.names["currency"]) > 1

    def telling_parts(self, book: int) -> list[str]:
        """Those of a book's company, year and journal in which the books differ."""
        own, books = self.books[book], self.books.values()
        return [part for place, part in enumerate(own) if part and any(other[place] != part for other in books)]


def reduce_lines(engine: Engine, lines: Lines, year_start: int, intake: Intake) -> Ledger:
    cells = store_cells(engine, lines)
    names = cells.names
    has_periods = "period" in lines.columns and _load_periods(engine, year_start)
    counted = "SELECT count(posted), count(*) FROM lines"
    by_period = has_periods and (tally := engine.query(counted)[0])[0] < tally[1] / 2
    if by_period:
        text = "An entry's month is its fiscal period, since most lines have no posting date."
        intake.assumed.append(f"{text} The year starts in {Period(2000, year_start).label[:-5]}.")
    _refuse_too_large(engine, lines)
    _note_unknown_currencies(engine, names["currency"], intake)
    keys = keys_of(engine, len(cells.books))
    _store_docs(engine, lines, keys, has_periods, by_period, cells.mixes_currencies)
    if len(names["currency"]) > 1:
        _part_currencies(engine)
    engine.view("docs", f"SELECT * FROM {'parted' if len(names['currency']) > 1 else 'summed'}")
    _store_profiles(engine)
    optional = ("posted", "dated", "entered", "clock", "day_no", "period_month", "month_no", "reversal")
    filled = {name: f"count({name})" for name in optional} | {"memo": "count(NULLIF(is_blank, true))"}
    tallies = engine.query(f"SELECT month_no, count(*), {', '.join(filled.values())} FROM docs GROUP BY 1")
    has = {name for place, name in enumerate(filled, 2) if any(row[place] for row in tallies)}
    has -= {"posted"} if by_period else set()  # A date that few lines have is another one, such as that of clearing.
    has |= {name for name in CODED if names[name]}
    if (
        "wbs" in lines.columns
        and engine.query(f"SELECT count({tidy('wbs')}) FROM (SELECT DISTINCT wbs FROM lines)")[0][0]
    ):
        has.add("wbs")
    months = {row[0]: row[1] for row in tallies}
    return Ledger(frozenset(has), names, cells.books, months, lines.year_is_derived, cells.same, keys)


def _refuse_too_large(engine: Engine, lines: Lines) -> None:
    if engine.query("SELECT sum(abs(debits) + abs(credits)) FROM cells")[0][0] < _LARGEST_DOCUMENT:
        return
    large = f"SELECT document, min(source) FROM booked GROUP BY book, document HAVING {_MOVED} >= {_LARGEST_DOCUMENT}"
    for document, source in engine.query(f"{large} ORDER BY 1, 2 LIMIT 1"):
        cause = f"The lines of document {document} add up to {_LARGEST_DOCUMENT:,} or more, which is past the limit."
        fix = "Check that the right columns are read, or export the amounts in a larger currency."
        raise InputError.of(cause, fix, lines.tables[source].source.place, "document_too_large")


def _note_unknown_currencies(engine: Engine, currencies: Mapping[int, str], intake: Intake) -> None:
    odd = {number: text for number, text in currencies.items() if not is_currency_code(text)}
    if odd and len(currencies) > 1:
        [(lines,)] = engine.query(f"SELECT sum(lines) FROM cells WHERE {one_of('currency_id', odd)}")
        shown = listed((f"'{text}'" for text in sorted(odd.values())), 5)
        text = f"The ledger has {count(int(lines), 'line')} whose currency is no ISO code or name: {shown}"
        intake.note("unknown_currencies", f"{text}. Each such text is totalled as a currency of its own.")


def _store_profiles(engine: Engine) -> None:
    keys = ", ".join(f"{value} AS {name}" for name, value in PROFILE.items())
    counted = "count(*) AS documents, min(amount) AS lo, max(amount) AS hi"
    engine.store(
        "profiles", f"SELECT {', '.join(PROFILE)}, {counted} FROM (SELECT {keys}, amount FROM docs) GROUP BY ALL"
    )


def _load_periods(engine: Engine, year_start: int) -> bool:
    """Make a table of the month that each fiscal period stands for. Special periods are the year's last month."""
    rows = []
    for year, period in engine.query("SELECT DISTINCT fiscal_year, period FROM lines"):
        month, digits = Period.match(period), period.strip().upper().removeprefix("P")
        fiscal_year = year.strip().upper().removeprefix("FY").strip()
        if not month and digits.isdecimal() and int(digits) <= 16 and (last := Period.match(f"{fiscal_year}-12")):
            month = last - (13 - year_start) % 12 - (12 - min(max(int(digits), 1), 12))
        rows += [(year, period, month_number(month))] if month else []
    if rows:
        engine.load("periods", {"p_year": "VARCHAR", "p_period": "VARCHAR", "period_month": "INTEGER"}, rows)
    return bool(rows)


def _store_docs(engine: Engine, lines: Lines, keys: Keys, has_periods: bool, by_period: bool, mixes: bool) -> None:
    """`dr` and `cr` are the accounts of the largest debit and credit, and `least_id` that of the smallest line, which
    is `least_share` percent of the entry. `day_no` is the day that it belongs to, and `word` its text's first.

    Documents with the same accounts and amounts have the same `signature`, and a reversal has its negative.
    With `mixes`, the lines are not all in one currency. What is the same for every document is not stored, and the
    debits and credits are stored as the `larger` and their difference, `excess`, which is nearly always 0.
    `amount` is the larger too, but that a negative posting counts for its size on the other side.
    """
    columns = lines.columns
    periods = "LEFT JOIN periods ON fiscal_year = p_year AND period = p_period" * has_periods
    sized = (
        f"SELECT *, least(cents, {_MOST_CENTS}) * {MOST_ACCOUNTS} + account_id AS sized, "
        f"(cents + CAST(account_id AS BIGINT) * 1103515245) % {_PRIME} AS seed "
        f"FROM (SELECT *, {cents('abs(net)')} AS cents FROM piece {periods})"
    )
    [(one_currency, books)] = engine.query("SELECT max(currency_id), max(book) FROM cells")
    no_number, no_text = "CAST(NULL AS INT)", "CAST(NULL AS VARCHAR)"
    fixed = {} if books > 1 else {"book": "1"}

    def either(is_there: bool, name: str, value: str, otherwise: str) -> list[str]:
        if not is_there:
            fixed[name] = otherwise
        return [f"{value} AS {name}"] * is_there

    def largest(name: str, kind: str) -> str:
        return f"{f'max({name})' if name in columns else f'CAST(NULL AS {kind})'} AS {name}"

    def month(day: str) -> str:
        return f"CAST(year({day}) * 12 + month({day}) - 1 AS INT)"

    def days(day: str) -> str:
        return f"CAST(date_diff('day', DATE '1970-01-01', {day}) AS INT)"

    parts = ["kind_id"] * ("kind" in columns)
    parts += [name for name in ("period", "dated") if name in columns and (by_period or "posted" not in columns)]
    # These are finished once the lines are added up.
    added = [
        "CAST(count(*) AS INT) AS lines",
        f"CAST(coalesce(max(CASE WHEN side > 0 THEN sized END) % {MOST_ACCOUNTS}, 0) AS INT) AS dr",
        f"CAST(coalesce(max(CASE WHEN side < 0 THEN sized END) % {MOST_ACCOUNTS}, 0) AS INT) AS cr",
        f"CAST(min(sized) % {MOST_ACCOUNTS} AS INT) AS least_id",
        f"CAST(sum(side * (seed * seed % {_PRIME} * seed % {_PRIME})) AS BIGINT) AS signature",
        *either(mixes, "currency_id", "max(currency_id)", str(one_currency)),
        *either(mixes, "is_mixed", "min(currency_id) < max(currency_id)", "false"),
        *(one for n in ("person", "kind", "unit") for one in either(n in columns, f"{n}_id", f"max({n}_id)", "0")),
        *either("posted" in columns, "spans_days", "min(posted) < max(posted)", "false"),
        *either(bool(parts), "spans_parts", " OR ".join(f"min({n}) < max({n})" for n in parts), "false"),
        *either("memo" in columns, "text_length", "CAST(sum(length(memo)) AS INT)", "0"),
        *either("line" in columns, "repeats_lines", "max(line) - min(line) + 1 < count(line)", "false"),
        *either(has_periods, "period_month", "max(period_month)", no_number),
    ]
    sides = [f"CAST(sum({side}) AS {MONEY}) AS {side}s" for side in ("debit", "credit")]
    has_negatives = bool(engine.query("SELECT 1 FROM cells WHERE debits < 0 OR credits < 0 LIMIT 1"))
    sides += [f"CAST({_MOVED} AS {MONEY}) AS moved"] * has_negatives
    latest = [*(largest(name, "DATE") for name in DATES), largest("clock", "INT"), largest("reversal", "VARCHAR")]
    latest.append(f"NULLIF(min(sized) // {MOST_ACCOUNTS}, {_MOST_CENTS}) AS least_cents")
    latest += [f"max({name}) AS {name}" for name in ("memo", "heading") if name in columns]
    added += [] if keys.are_plain else ["max(key_number) AS key_number"]
    key = keys.of_a_line if books > 1 else keys.column
    grouped = f"SELECT {key}, {', '.join([*added, *sides, *latest])} FROM ({sized}) GROUP BY {key}"

    known = [name for name in ("posted", "dated")[:: -1 if by_period else 1] if name in columns] or ["entered"]
    day = f"coalesce({', '.join(known)})" if known[1:] else known[0]
    texts = [f"CASE WHEN {n} >= '!' THEN {n} ELSE {tidy(n)} END" for n in ("memo", "heading") if n in columns]
    text = f"coalesce({', '.join([*texts, no_text])})"
    amount = "moved" if has_negatives else "greatest(debits, credits)"
    once = f"SELECT *, {amount} AS amount, {text} AS words, {month(day)} AS day_month FROM ({grouped})"
    is_time = "clock BETWEEN 0 AND 240000 AND clock % 10000 < 6000 AND clock % 100 < 60"
    reversal = "CASE WHEN NOT regexp_matches(reversal, '(?i)^ *(0*|n|no|false) *$') THEN trim(reversal) END"
    months = ["period_month", month("posted")][:: 1 if by_period else -1]
    values = [
        key,
        *(value.rpartition(" AS ")[2] for value in added),
        f"amount, CAST(debits - credits AS {MONEY}) AS excess",
        *either(has_negatives, "larger", "greatest(debits, credits)", "amount"),
        f"{_band('amount')} AS band, {_ending('amount')} AS ending, day_month",
        f"CAST((least_cents * 200 // NULLIF({cents('amount')}, 0) + 1) // 2 AS INT) AS least_share",
        *(one for name in DATES for one in either(name in columns, name, days(name), no_number)),
        *either("clock" in columns, "clock", f"CASE WHEN {is_time} THEN clock % 240000 END", no_number),
        *either(has_periods, "month_no", f"coalesce({', '.join(months)}, day_month)", "day_month"),
        f"words AS memo, words IS NULL AS is_blank, coalesce(lower({_FIRST_WORD}), '') AS word",
        *either("reversal" in columns, "reversal", reversal, no_text),
    ]
    sql = f"SELECT {', '.join(values)} FROM ({once})"
    ranges = engine.ranges(lines.stored_in, keys.column)
    pieces = [f"WITH piece AS (SELECT * FROM coded WHERE {within}) {sql}" for within in ranges]
    engine.store_each({"added": pieces}, "Adding up the documents")
    rest = "".join(f", {value} AS {name}" for name, value in fixed.items())
    debits = f"CAST(larger + least(excess, 0) AS {MONEY}) AS debits"
    credits = f"CAST(larger - greatest(excess, 0) AS {MONEY}) AS credits"
    whole = keys.documents(engine, "added", key, rest)
    engine.view("summed", f"SELECT *, {debits}, {credits}, {day} AS day_no FROM ({whole})")


def _band(amount: str) -> str:
    """Amounts are counted in bands, each about an eighth wider than the one before. Zero has none."""
    return f"CASE WHEN {amount} > 0 THEN CAST(floor(ln(CAST({amount} AS DOUBLE)) * 8 + 0.001) AS INT) END"


def _ending(amount: str) -> str:
    """0 for an amount with cents, 1 for a whole one, 2 for whole hundreds and 3 for whole thousands."""
    size = cents(amount)
    steps = " ".join(f"WHEN {size} % {step} > 0 THEN {place}" for place, step in enumerate((100, 10_000, 100_000)))
    return f"CASE {steps} WHEN {size} > 0 THEN 3 END"


def _part_currencies(engine: Engine) -> None:
    """A document in several currencies is given the figures of one: that which balances least, or else the largest."""
    parts = (
        f"SELECT book, document, currency_id, sum(debit) AS debits, sum(credit) AS credits, {_MOVED} AS amount "
        "FROM coded JOIN (SELECT book, document FROM summed WHERE is_mixed) USING (book, document) GROUP BY ALL"
    )
    order = "PARTITION BY book, document ORDER BY abs(debits - credits) DESC, amount DESC, debits DESC, currency_id"
    engine.store("parts", f"SELECT * FROM (SELECT *, row_number() OVER ({order}) AS n FROM ({parts})) WHERE n = 1")
    if not engine.query("SELECT count(*) FROM parts")[0][0]:
        engine.view("parted", "SELECT * FROM summed")
        return
    values = [f"CAST(coalesce(p.{name}, d.{name}) AS {MONEY}) AS {name}" for name in ("debits", "credits", "amount")]
    amount = "coalesce(p.amount, d.amount)"
    values += [f"{_band(amount)} AS band", f"{_ending(amount)} AS ending"]
    others = (
        "book document doc_id key_number number digits lines person_id kind_id unit_id repeats_lines dr cr least_id "
        "signature is_mixed period_month posted dated entered day_no day_month clock month_no memo is_blank word "
        "reversal spans_days spans_parts text_length least_share"
    )
    values += ["coalesce(p.currency_id, d.currency_id) AS currency_id", *(f"d.{name}" for name in others.split())]
    same = "p.book = d.book AND p.document = d.document"
    engine.store("parted", f"SELECT {', '.join(values)} FROM summed d LEFT JOIN parts p ON {same}")
