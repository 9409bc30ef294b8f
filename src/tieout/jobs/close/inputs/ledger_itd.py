"""Turns a ledger's sums into each well's ITD, and accounts for all that is left out."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from tieout.core.money import ZERO, format_money, rounded, total
from tieout.core.notes import Note
from tieout.core.problems import InputError, Problems
from tieout.core.source import Location
from tieout.core.words import count, listed
from tieout.jobs.close.inputs.cells import Intake
from tieout.jobs.close.inputs.ledger import LEADING_LEDGER, TREATMENTS, Treatment
from tieout.jobs.close.inputs.ledger_wbs import WbsIndex
from tieout.jobs.close.rules.model import Entry, LeftOut, Phase
from tieout.tables import id_key
from tieout.tables.currencies import code_or_sign

_NOT_POSTINGS = (Treatment.SUBTOTAL, Treatment.OTHER_LEDGER, Treatment.NOT_ACTUAL)
_MOST_SUBTOTAL_LEVELS = 5


@dataclass(frozen=True, slots=True)
class LineSum:
    """The sum of one table's lines of the same WBS, treatment, phase and currency. `source` is the amount column."""

    source: Location
    wbs: str | None
    treatment: Treatment
    phase: Phase | None
    currency: str | None
    lines: int
    amount: Decimal


@dataclass(frozen=True, slots=True)
class TreatmentSum:
    treatment: Treatment
    lines: int
    amount: Decimal


def by_treatment(sums: Sequence[LineSum]) -> list[TreatmentSum]:
    return [
        TreatmentSum(treatment, sum(part.lines for part in parts), total(part.amount for part in parts))
        for treatment in TREATMENTS
        if (parts := [part for part in sums if part.treatment is treatment])
    ]


def ledger_itd(sums: Sequence[LineSum], index: WbsIndex, intake: Intake) -> tuple[Entry, ...]:
    """The ITD in these sums. Their total, their currency and all that is left out go to `intake`."""
    intake.ledger_currency = _one_currency(sums)
    counted = [part for part in sums if part.treatment is Treatment.COUNTED]
    entries = _entries(counted, index)
    others = (part for part in by_treatment(sums) if part.treatment is not Treatment.COUNTED)
    left_out = [LeftOut("ITD", str(part.treatment), part.lines, part.amount) for part in others]
    if fractions := total(part.amount for part in counted) - total(entry.amount for entry in entries):
        left_out.append(LeftOut("ITD", "fractions of a cent", 0, fractions))
    if not entries:
        reasons = listed(f"{item.reason}: {item.rows:,}" for item in left_out) or "it has no lines"
        text = f"No line of the ledger is cost of ledger {LEADING_LEDGER} up to the period's end ({reasons})."
        intake.note("no_ledger_line_counted", text, "warning")
    intake.notes += _duplicate_tables(counted, intake.ledger_currency)
    intake.source_totals["ITD"] += total(part.amount for part in sums)
    intake.left_out += left_out
    return entries


def stray_subtotals(sums: Sequence[LineSum]) -> dict[str | None, Decimal]:
    """Find the supposed subtotals that are no multiple of the sum of their lines. The key is their WBS, or None."""
    subtotals: dict[str | None, Decimal] = defaultdict(Decimal)
    lines: dict[str | None, Decimal] = defaultdict(Decimal)
    for part in sums:
        if part.treatment is Treatment.SUBTOTAL:
            subtotals[part.wbs] += part.amount
        else:
            lines[part.wbs] += part.amount
    lines[None] = total(lines.values())
    levels = range(_MOST_SUBTOTAL_LEVELS + 1)
    return {
        wbs: amount
        for wbs, amount in subtotals.items()
        if all(amount != lines[wbs] * times for times in levels) and amount != _total_with_children(wbs, lines)
    }


def totals_agree(sums: Sequence[LineSum], labelled: Decimal) -> bool:
    """Whether the labelled totals fit the lines, once the unlabelled subtotals are no longer taken for lines."""
    lines = total(part.amount for part in sums if part.treatment is not Treatment.SUBTOTAL)
    has_unlabelled = any(part.treatment is Treatment.SUBTOTAL for part in sums)
    return has_unlabelled and any(labelled == lines * times for times in range(1, _MOST_SUBTOTAL_LEVELS + 1))


def _total_with_children(wbs: str | None, lines: dict[str | None, Decimal]) -> Decimal:
    return total(amount for name, amount in lines.items() if wbs and name and name.startswith(wbs))


def _one_currency(sums: Sequence[LineSum]) -> str | None:
    lines: Counter[str] = Counter()
    files: dict[str, dict[str, None]] = defaultdict(dict)
    for part in sums:
        if (code := code_or_sign(part.currency or "")) and part.treatment not in _NOT_POSTINGS:
            lines[code] += part.lines
            files[code][part.source.file] = None
    if len(lines) > 1:
        found = listed(f"{code} ({count(n, 'line')} in {listed(files[code], 3)})" for code, n in sorted(lines.items()))
        fix = "Export the amounts in one currency, such as the controlling area's."
        raise InputError.of(f"The ledger lines are in more than one currency: {found}.", fix, code="mixed_currencies")
    return next(iter(lines), None)


def _entries(counted: Sequence[LineSum], index: WbsIndex) -> tuple[Entry, ...]:
    sources = {part.wbs: part.source for part in counted if part.wbs}
    matches = {wbs: index.match(wbs) for wbs in sorted(sources)}
    problems = Problems()
    for wbs, match in matches.items():
        if len(match.wells) > 1:
            cause = f"The ledger's WBS '{wbs}' could be {listed(match.wells, last='or')} of the master."
            fix = "Export the WBS with its dots and dashes, as the master has it, or rename one of the two."
            problems.add(cause, fix, Location(sources[wbs].file, sources[wbs].sheet), code="ambiguous_wbs")
    problems.raise_if_any()
    owners = {wbs: match.wells[0] for wbs, match in matches.items() if match.wells}
    owners |= _top_parents([wbs for wbs in matches if wbs not in owners])

    groups: dict[tuple[str, Phase | None, Location], list[LineSum]] = defaultdict(list)
    for part in counted:
        if part.wbs:
            groups[owners[part.wbs], part.phase or matches[part.wbs].phase, part.source].append(part)
    return tuple(
        Entry(wbs, rounded(total(p.amount for p in parts)), source, phase, phase, lines=sum(p.lines for p in parts))
        for (wbs, phase, source), parts in sorted(groups.items(), key=lambda item: (item[0][0], item[0][1] or ""))
    )


def _top_parents(unknown: Sequence[str]) -> dict[str, str]:
    """Put each unknown WBS under its highest parent in the ledger, so that one project is flagged only once."""
    spellings = {id_key(wbs): wbs for wbs in reversed(unknown)}
    owners = {}
    for wbs in unknown:
        parts = id_key(wbs).split(".")
        ancestors = (".".join(parts[:depth]) for depth in range(1, len(parts) + 1))
        owners[wbs] = next(spellings[key] for key in ancestors if key in spellings)
    return owners


def _duplicate_tables(sums: Sequence[LineSum], currency: str | None) -> Iterator[Note]:
    """Warn of tables with the same count and total. Within a file every line counts, even on a copied sheet."""
    tables: dict[Location, list[LineSum]] = defaultdict(list)
    for part in sums:
        tables[part.source].append(part)
    alike = defaultdict(list)
    for source, parts in tables.items():
        signature = sum(part.lines for part in parts), total(part.amount for part in parts)
        alike[signature].append(str(Location(source.file, source.sheet)))
    for (lines, amount), names in alike.items():
        if len(names) > 1 and amount != ZERO:
            text = (
                f"{listed(names)} each have {count(lines, 'line')} adding up to {format_money(amount, currency)}, "
                "and all are counted. If one is a copy, remove it."
            )
            yield Note("possible_duplicate_table", text, "warning")
