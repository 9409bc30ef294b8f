"""The population under review: its totals, what shows whether it is whole, and its first digits."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

from tieout.core.checks import Check
from tieout.core.money import rounded
from tieout.core.words import count, listed
from tieout.jobs.journals.entries import exact
from tieout.jobs.journals.inputs.documents import Ledger, cents
from tieout.jobs.journals.inputs.intake import Intake
from tieout.tables.sql import Engine

# These are Nigrini's limits for the mean absolute deviation of the first two digits.
_CONFORMITY = ((Decimal("0.0012"), "close"), (Decimal("0.0018"), "acceptable"), (Decimal("0.0022"), "marginal"))
_FEWEST_FOR_BENFORD = 1_000


@dataclass(frozen=True, slots=True)
class Totals:
    currency: str | None
    lines: int
    debits: Decimal
    credits: Decimal

    @property
    def difference(self) -> Decimal:
        return self.debits - self.credits


@dataclass(frozen=True, slots=True)
class Benford:
    """`found` counts the lines of 10 or more by their first two digits, from 10 to 99."""

    found: dict[int, int]

    @property
    def amounts(self) -> int:
        return sum(self.found.values())

    @staticmethod
    def expected(digits: int) -> Decimal:
        return (1 + Decimal(1) / digits).log10()

    def share(self, digits: int) -> Fraction:
        return Fraction(self.found[digits], self.amounts or 1)

    @property
    def deviation(self) -> Decimal | None:
        gaps = (abs(self.share(digits) - Fraction(self.expected(digits))) for digits in self.found)
        return rounded(sum(gaps, Fraction(0)) / len(self.found), 5) if self.amounts else None

    @property
    def conformity(self) -> str:
        if self.amounts < _FEWEST_FOR_BENFORD or (deviation := self.deviation) is None:
            return "too few amounts to judge"
        return next((f"{word} conformity" for most, word in _CONFORMITY if deviation <= most), "nonconformity")


def view_scope(engine: Engine, ledger: Ledger, month: int | None) -> None:
    """`scope` has the lines that are under review. What is usual is learnt from all of them."""
    key = ledger.keys.of_a_line
    within = f"JOIN (SELECT {key} FROM docs WHERE month_no = {month}) USING ({key})"
    if month:
        engine.store("scope", f"SELECT book, account_id, currency_id, debit, credit, net FROM coded {within}")
    engine.view(
        "sums",
        "SELECT *, 1 AS lines, debit AS debits, credit AS credits FROM scope" if month else "SELECT * FROM cells",
    )


def totals(engine: Engine, ledger: Ledger) -> list[Totals]:
    found = engine.query(
        "SELECT currency_id, sum(lines), sum(debits), sum(credits) FROM sums GROUP BY 1 ORDER BY 2 DESC, 1"
    )
    return [
        Totals(currency, int(lines), exact(debits, currency), exact(credits, currency))
        for number, lines, debits, credits in found
        for currency in [ledger.names["currency"].get(number)]
    ]


def benford(engine: Engine, month: int | None) -> Benford:
    digits = " ".join(f"WHEN cents < {10 ** (power + 2)} THEN cents // {10**power}" for power in range(2, 15))
    sizes = f"SELECT {cents('abs(net)')} AS cents FROM {'scope' if month else 'lines'}"
    rows = f"SELECT CASE {digits} END AS digits FROM ({sizes}) WHERE cents >= 1000"
    found: dict[int, int] = dict(engine.query(f"SELECT digits, count(*) FROM ({rows}) GROUP BY digits"))
    return Benford({first: found.get(first, 0) for first in range(10, 100)})


def checks(engine: Engine, ledger: Ledger, lines_read: int, sums: Sequence[Totals], month: int | None) -> list[Check]:
    """The lines are added up twice, by account and by document, and each way must account for all that were read."""
    within = f"month_no = {month}" if month else "true"
    [(all_lines,)] = engine.query("SELECT sum(lines) FROM docs")
    found = [Check("Lines read, less those set aside = lines in documents", Decimal(lines_read), Decimal(all_lines))]
    whole = f"SELECT currency_id, debits, credits FROM docs WHERE {within} AND NOT is_mixed"
    mixed = f"SELECT book, document FROM docs WHERE {within} AND is_mixed"
    if len(ledger.names["currency"]) > 1 or any(one.currency is None for one in sums):
        whole += f" UNION ALL SELECT currency_id, debit, credit FROM coded JOIN ({mixed}) USING (book, document)"
    by_document = engine.query(f"SELECT currency_id, sum(debits), sum(credits) FROM ({whole}) GROUP BY 1")
    sides = {ledger.names["currency"].get(number): rest for number, *rest in by_document}
    for one in sums:
        for side, own, other in zip(("Debits", "Credits"), (one.debits, one.credits), sides[one.currency], strict=True):
            name = f"{side}{f' in {one.currency}' * bool(one.currency)} by account = by document"
            found.append(Check(name, own, exact(other, one.currency)))
    return found


def note_repeats(engine: Engine, intake: Intake) -> None:
    """Lines that stand twice in one table may be real, so they count, but never in silence."""
    sql = "SELECT document, count(*) OVER () FROM docs WHERE repeats_lines ORDER BY book, document LIMIT 3"
    [(cells, odd)] = engine.query("SELECT count(*), sum(lines % 2) FROM cells")
    advice = "All are counted. If an export was pasted in twice, remove one and run again."
    if found := engine.query(sql):
        some = f"{count(found[0][1], 'document')}, such as {listed(row[0] for row in found)}"
        intake.note("repeated_lines", f"A line number stands more than once in {some}. {advice}")
    elif cells >= 12 and not odd:
        intake.note("repeated_lines", f"Every account has an even number of lines on each side. {advice}")
