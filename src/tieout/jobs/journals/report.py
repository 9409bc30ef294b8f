"""The review as a report: the conclusion, the entries, the population, the tests and Benford's digits."""

from dataclasses import replace
from decimal import Decimal

from tieout.core.money import format_money, rounded
from tieout.core.report import Block, Card, ColumnKind, Dot, Grid, Marked, Paragraph, Report, Row, Scatter
from tieout.core.words import count, listed
from tieout.jobs.journals.entries import Entry
from tieout.jobs.journals.findings import balance_findings, entry_finding
from tieout.jobs.journals.population import Benford
from tieout.jobs.journals.review import Review
from tieout.jobs.journals.rules.running import TestRun

TITLE = "Journal entry review"
_UNDER_ANOTHER_NAME = "If the ledger has such a column, name it under [journals.columns] in tieout.toml."
SCORING = (
    "A reason earns a point for each doubling of its rarity in this ledger. An entry scores its best reason, part of "
    "each other, and a little for its size, less a little for each lookalike above it. Unusual does not mean wrong. "
    "An entry is debited mainly to the account of its largest debit, and credited likewise."
)


def covers(review: Review) -> str:
    first, last = review.months or (None, None)
    return "" if not (first and last) else first.label if first == last else f"{first.label} to {last.label}"


def report_of(review: Review) -> Report:
    return Report(
        ", ".join(filter(None, [TITLE, covers(review)])),
        f"{wholeness(review)}\n{_conclusion(review)}",
        _cards(review),
        parts=[_entries(review), _population(review), _tests(review), _benford(review.benford)],
        checks=review.checks,
        inputs=review.inputs,
        account=review.account,
        notes=review.notes,
    )


def _conclusion(review: Review) -> str:
    of_all = count(review.documents, "journal entry", "journal entries")
    if not review.entries:
        return f"None of the {of_all} meets a test that could be run."
    first = review.entries[0]
    start = f"Start with {first.id}, for {format_money(first.amount, first.currency)}. {first.reasons[0].text}"
    return f"Of {of_all}, {len(review.entries):,} {'is' if len(review.entries) == 1 else 'are'} listed to read. {start}"


def _doubts(review: Review) -> list[str]:
    unbalanced, gaps = review.test("unbalanced").documents, review.numbering
    differing = sum(bool(row.difference) for row in review.balances)
    unmatched = any(note.code in ("header_without_lines", "lines_without_header") for note in review.notes)
    doubts = {
        f"{count(unbalanced, 'document does', 'documents do')} not balance": unbalanced,
        f"{count(gaps.missing, 'document number is', 'document numbers are')} missing": gaps.missing,
        f"{count(differing, 'account does', 'accounts do')} not roll forward to the trial balance": differing,
        "the headers and the lines do not match": unmatched,
        "one number may stand for several entries": any(note.code == "shared_numbers" for note in review.notes),
        "some lines may stand twice": any(note.code == "repeated_lines" for note in review.notes),
    }
    return [text for text, holds in doubts.items() if holds]


def is_whole(review: Review) -> bool | None:
    """None where nothing is amiss, but there is no trial balance to prove it."""
    return False if _doubts(review) else True if review.balances else None


def wholeness(review: Review) -> str:
    unproved = "" if review.balances else " There is no trial balance to roll forward."
    if doubts := _doubts(review):
        return f"The population may not be whole: {listed(doubts)}.{unproved}"
    if review.balances:
        return "The population is whole: every document balances, and every account rolls forward to the trial balance."
    return (
        "Every document balances and no number is missing, but only a trial balance would prove the population whole."
    )


def _cards(review: Review) -> list[Card]:
    ran = sum(not test.wants for test in review.tests)
    whole = is_whole(review)
    verdict = Card(
        "Population",
        "Whole" if whole else "Not proved" if whole is None else "In doubt",
        tone="good" if whole else "warn",
    )
    debits = "\n".join(format_money(one.debits, one.currency) for one in review.totals)
    return [
        Card("Entries to read", f"{len(review.entries):,}", f"of {review.documents:,}"),
        replace(verdict, detail=count(review.lines, "line")),
        Card("Debits", debits),
        Card("Tests run", f"{ran} of {len(review.tests)}"),
    ]


def lines_grid(entry: Entry) -> Grid:
    columns: dict[str, ColumnKind] = {"Account": "id", "Debit": "money", "Credit": "money", "Text": "text"}
    rows = [
        (line.account, *sides, line.text, line.wbs, str(line.source))
        for line in entry.lines
        for sides in [[Marked(n, currency=line.currency) if n else "" for n in (line.debit, line.credit)]]
    ]
    return Grid(f"Lines of {entry.id}", columns | {"WBS": "id", "Source": "text"}, rows, entry.currency)


def _entries(review: Review) -> Report:
    entries = review.entries

    def detail(index: int) -> Report:
        entry = entries[index]
        return Report(entry.id, blocks=[*(Paragraph(reason.text) for reason in entry.reasons), lines_grid(entry)])

    columns: dict[str, ColumnKind] = {"No.": "count", "Document": "id", "Score": "figure", "Amount": "money"}
    rows = [
        (e.rank, e.id, e.score, Marked(e.amount, currency=e.currency), e.day, e.user, e.reasons[0].text)
        for e in entries
    ]
    columns |= {"Date": "id", "User": "id", "First reason": "text"}
    currency = review.totals[0].currency if len(review.totals) == 1 else None
    grid = Grid("Entries to read", columns, rows, currency, folded=True, detail=detail)
    findings = list(map(entry_finding, entries))
    return Report("Entries", blocks=[grid] * bool(rows), findings=findings, findings_title="Entries to read")


def totals_grid(review: Review) -> Grid:
    columns: dict[str, ColumnKind] = {"Currency": "id", "Lines": "count", "Debits": "money", "Credits": "money"}
    rows: list[Row] = [
        (one.currency or "Not stated", one.lines, *(Marked(n, currency=one.currency) for n in amounts))
        for one in review.totals
        for amounts in [(one.debits, one.credits, one.difference)]
    ]
    return Grid("Population", columns | {"Difference": "money"}, rows)


def gaps_grid(review: Review) -> Grid:
    gaps = review.numbering
    rows = [
        (gap.series, gap.after, gap.before, gap.missing, "Missing numbers" if gap.missing else "Another number range")
        for gap in gaps.gaps
    ]
    columns: dict[str, ColumnKind] = {"Series": "id", "After": "id", "Before": "id", "Missing": "count", "Kind": "text"}
    cut = f" (the first {len(rows):,} of {gaps.breaks:,})" if len(rows) < gaps.breaks else ""
    return Grid(f"Breaks in the numbering{cut}", columns, rows, shown=slice(12))


def _population(review: Review) -> Report:
    blocks: list[Block] = [totals_grid(review), *[gaps_grid(review)] * bool(review.numbering.gaps)]
    if review.balances:
        columns: dict[str, ColumnKind] = {"Company": "id", "Account": "id"}
        columns |= dict.fromkeys(("Opening", "Lines", "Closing", "Difference"), "money")
        rows = [
            (row.company, row.account, *(Marked(amount, currency=row.currency) for amount in amounts))
            for row in review.balances
            for amounts in [(row.opening, row.movement, row.closing, row.difference)]
        ]
        agreed = sum(not row.difference for row in review.balances)
        blocks.append(Paragraph(f"Opening + lines = closing for {agreed:,} of {count(len(rows), 'account')}."))
        blocks.append(Grid("Trial balance", columns, rows, folded=True))
    findings = list(balance_findings(review))
    return Report("Population", blocks=blocks, findings=findings, findings_title="Accounts that do not roll forward")


def listed_under(review: Review, test: TestRun) -> int:
    return sum(entry.meets(test.name) for entry in review.entries)


def _tests(review: Review) -> Report:
    columns: dict[str, ColumnKind] = {"Test": "id", "Looks for": "text", "Documents": "count", "Lines": "count"}
    rows = [(t.name, t.title, t.documents, t.lines, listed_under(review, t)) for t in review.tests if not t.wants]
    blocks: list[Block] = [Grid("Tests", columns | {"Listed": "count"}, rows), Paragraph(SCORING, "muted")]
    if lacking := [(test.name, test.wants) for test in review.tests if test.wants]:
        blocks.append(Grid("Tests that could not run", {"Test": "id", "It needs": "text"}, lacking))
        blocks.append(Paragraph(_UNDER_ANOTHER_NAME, "muted"))
    return Report("Tests", blocks=blocks)


def benford_words(benford: Benford) -> str:
    if benford.deviation is None:
        return "No line is of 10 or more, so there are no first digits to set against Benford's law."
    digits = f"The first two digits of the {count(benford.amounts, 'line')} of 10 or more"
    deviation = f"a mean absolute deviation of {benford.deviation} from Benford's law ({benford.conformity})"
    return f"{digits} have {deviation}. This flags no entry."


def _benford(benford: Benford) -> Report:
    def percent(digits: int) -> tuple[Decimal, Decimal]:
        return rounded(benford.share(digits) * 100), rounded(benford.expected(digits) * 100)

    shares = {digits: percent(digits) for digits in benford.found}
    dots = [Dot(Decimal(n), found, due, 0, found > due * Decimal("1.5")) for n, (found, due) in shares.items()]
    legend = "Benford's law", "This ledger", "Over 1.5 times the law"
    chart = Scatter("Benford's first two digits", ("First two digits", "Lines, %"), legend, dots, None)
    columns: dict[str, ColumnKind] = {"Digits": "count", "Lines": "count", "Found, %": "figure", "Benford, %": "figure"}
    grid = Grid("First two digits", columns, [(n, benford.found[n], *shares[n]) for n in shares], folded=True)
    drawn: list[Block] = [chart, grid] if benford.amounts else []
    return Report("Benford's law", benford_words(benford), blocks=drawn)
