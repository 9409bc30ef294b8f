"""Sorts a table's lines into those that are reviewed and those that are not, and gives each amount its side."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from tieout.core.account import LineClass
from tieout.core.money import total
from tieout.core.words import count, listed
from tieout.jobs.journals.inputs.currencies import currency_of_lines, shifted_currencies
from tieout.jobs.journals.inputs.groups import Group
from tieout.jobs.journals.inputs.intake import Intake
from tieout.jobs.journals.inputs.storing import MONEY, Stored, blank_of
from tieout.tables import header_key
from tieout.tables.currencies import code_or_sign
from tieout.tables.numbers import sign_of
from tieout.tables.sql import Engine, literal, one_of

LEADING_LEDGER = "0L"
_NOT_POSTED = {
    "C": "balances carried forward",
    "D": "templates of recurring entries",
    "M": "sample documents",
    "S": "noted items",
    **dict.fromkeys("VWZ", "parked documents"),
}
_UNPOSTED = {"draft", "unposted", "notposted", "parked", "cancel", "canceled", "cancelled", "pendingapproval"}
_MORE_SIDES = {"+1": 1, "1": 1, "+": 1, "-1": -1, "-": -1, "débit": 1, "crédit": -1}
_ABOVE_ZERO, _BELOW_ZERO = "CASE WHEN amount > 0 THEN amount ELSE 0 END", "CASE WHEN amount < 0 THEN -amount ELSE 0 END"
_CONSTANTS = ("''", "true", "false")
_UNNUMBERED = "(key_number IS NULL AND document = '')"  # The number is much quicker to read than the text.
_SUBTOTAL = f"{_UNNUMBERED} AND account = ''"


def reviewed_lines(
    engine: Engine, table: Stored, names: Collection[str], currency: str | None, signed: str | None, intake: Intake
) -> tuple[str, int]:
    """A query for the lines that are reviewed, and their number. It has these columns, `debit`, `credit`, their
    difference `net`, and `currency`, which is the policy's where the table names none.

    `signed` is the side whose column is written with a minus sign."""
    groups, kept, tests = _groups(engine, table), list[Group](), ["true"]
    ledgers = {group.ledger.strip() for group in groups}
    aside: dict[str, list[Group]] = defaultdict(list)
    for group in groups:
        if group.lacks_document and group.lacks_account and not group.is_dated:
            aside["subtotals, with no document, account or date"].append(group)
            tests.append(f"NOT ({_SUBTOTAL})")
        elif group.lacks_document and group.sign is None and not group.is_dated:
            aside["an account's heading or balance, with no document, date or amount"].append(group)
            tests.append(f"NOT ({_UNNUMBERED} AND {_no_amount(table)})")
        elif LEADING_LEDGER in ledgers and group.ledger.strip() not in (LEADING_LEDGER, ""):
            aside[f"ledger {group.ledger.strip()}, which is parallel to {LEADING_LEDGER}"].append(group)
            tests.append(f"ledger <> {literal(group.ledger)}")
        elif unposted := _not_posted(table, status := group.status.strip()):
            aside[f"{unposted} (status {status})"].append(group)
            tests.append(f"status <> {literal(group.status)}")
        else:
            kept.append(group)
    where = " AND ".join(dict.fromkeys(tests))
    _check(table, kept, intake)
    place = table.source.place
    for what, some in aside.items():
        lines = _lines(some)
        intake.note("lines_set_aside", f"{place}: {count(lines, 'line')} not reviewed: {what}.", "info")
        for code in sorted({_code(group) for group in some}):
            own = [group for group in some if _code(group) == code]
            described = f"{what}, in {code}" if code else what
            amount = total(group.amount for group in own)
            intake.classes.append(LineClass(place, described, _lines(own), amount, "not reviewed", False))
    if LEADING_LEDGER not in ledgers and len(ledgers - {""}) > 1:
        text = f"{place} has the ledgers {listed(sorted(ledgers - {''}))}, and all are reviewed as one."
        intake.note("several_ledgers", f"{text} If they are parallel, export only one.")
    sides, (code, codes) = _sides(table, kept, signed, intake), currency_of_lines(table, kept, currency, intake)
    if table.source.is_raw and (shifted := shifted_currencies(table, dict(zip(kept, codes, strict=True)), intake)):
        is_shifted = one_of(code, shifted)
        sides = [f"CASE WHEN {is_shifted} THEN ({side}) * 100 ELSE {side} END" for side in sides]
    debit, credit, net = (f"CAST({side} AS {MONEY})" for side in sides)
    values = f"{debit} AS debit, {credit} AS credit, {net} AS net, {code} AS currency"
    return f"SELECT {table.select(names)}, {values} FROM {table.name} s WHERE {where}", _lines(kept)


def _no_amount(table: Stored) -> str:
    return "debit IS NULL AND credit IS NULL" if "debit" in table.columns else "amount IS NULL"


def _not_posted(table: Stored, status: str) -> str | None:
    if header_key(status) in _UNPOSTED:
        return "entries that are not posted"
    return _NOT_POSTED.get(status) if table.source.has_saps_statuses else None


def _lines(groups: Iterable[Group]) -> int:
    return sum(group.lines for group in groups)


def _code(group: Group) -> str:
    return code_or_sign(group.local_currency) or code_or_sign(group.currency)


def _groups(engine: Engine, table: Stored) -> list[Group]:
    def column(name: str) -> str:
        return name if name in table.columns else blank_of(name)

    is_split = "debit" in table.columns
    signed = "coalesce(credit, debit - debit)" if is_split else "amount"
    lacks = [_UNNUMBERED, "account = ''", f"coalesce({column('posted')}, {column('dated')}) IS NOT NULL"]
    # An engine can tell that there is no blank without reading the rows.
    has_gaps = any(engine.query(f"SELECT 1 FROM {table.name} WHERE {blank} LIMIT 1") for blank in lacks[:2])
    keys = [
        *map(column, ("ledger", "status", "side", "currency", "local_currency")),
        *(lacks if has_gaps else ["false", "false", "true"]),
        f"CASE WHEN {signed} > 0 THEN 1 WHEN {signed} < 0 THEN -1 WHEN {signed} = 0 THEN 0 END",
    ]
    amount = "coalesce(debit, 0) - coalesce(credit, 0)" if is_split else "amount"
    clock = column("clock")
    is_bad = f"{clock} < 0 OR {clock} > 240000 OR {clock} % 10000 >= 6000 OR {clock} % 100 >= 60"
    named = ", ".join(f"{key} AS k{number}" for number, key in enumerate(keys))
    by = ", ".join(f"k{number}" for number, key in enumerate(keys) if key not in _CONSTANTS)
    shown = ", ".join(key if key in _CONSTANTS else f"k{number}" for number, key in enumerate(keys))
    rows = f"SELECT {named}, {amount} AS net, CASE WHEN {is_bad} THEN 1 END AS bad FROM {table.name}"
    sizes = "count(CASE WHEN net <> floor(net) THEN 1 END), max(abs(net))" if table.source.is_raw else "0, NULL"
    sums = f"count(*), sum(net), count(bad), {sizes}"
    found = engine.query(f"SELECT {shown}, {sums} FROM ({rows}) GROUP BY {by} ORDER BY {by}")
    return [Group(*row) for row in found]


def _check(table: Stored, groups: Sequence[Group], intake: Intake) -> None:
    """Refuse a line that cannot be placed. Rows are looked up in the file, where a blank cell is NULL."""
    is_data = "NOT (document IS NULL AND account IS NULL)"
    if number := _lines(group for group in groups if group.lacks_document):
        fix = "Fill it in on every line, or delete the row if it is a subtotal."
        if not table.has_all_row_numbers:
            fix += " Where only an entry's first line has the number, files of up to 20 MB each will do."
        has_date = [f"{name} IS NOT NULL" for name in ("posted", "dated") if name in table.source.positions]
        condition = f"document IS NULL AND ({' OR '.join(['account IS NOT NULL', *has_date])})"
        raise table.refuse(condition, number, "document", "The line has no document number.", fix, "missing_document")
    if number := _lines(group for group in groups if group.lacks_account):
        condition = f"account IS NULL AND {is_data}"
        raise table.refuse(condition, number, "account", "The line has no account.", "Fill it in.", "missing_account")
    if number := _lines(group for group in groups if group.sign is None):
        if "debit" not in table.columns:
            cause, fix = "The line has no amount.", "Enter it, or 0 if it is nil."
            raise table.refuse(f"amount IS NULL AND {is_data}", number, "amount", cause, fix, "missing_amount")
        rows = listed(map(str, table.rows_where(f"debit IS NULL AND credit IS NULL AND {is_data}")[:3]))
        text = f"{count(number, 'line')} with neither a debit nor a credit, counted as nil (first in row {rows})"
        intake.note("blank_amounts", f"{table.source.place} has {text}.")
    if number := sum(group.bad_times for group in groups):
        text = f"{count(number, 'line')} whose time of entry is no time of day, and is taken as unknown"
        intake.note("bad_times", f"{table.source.place} has {text}.")


def _side(text: str) -> int | None:
    return sign_of(text) or _MORE_SIDES.get(text.strip().casefold())


def _sides(table: Stored, groups: Sequence[Group], signed: str | None, intake: Intake) -> list[str]:
    """SQL for a line's debit, credit and net. A negative posting stays on the side on which it is written."""
    place, header = table.source.place, table.source.header("amount")
    if "debit" in table.columns:
        debit, credit = (f"{'-' * (side == signed)}coalesce({side}, 0)" for side in ("debit", "credit"))
        return [debit, credit, f"{debit} - ({credit})"]
    moved = [group for group in groups if group.sign]
    # A bank's or a supplier's view has its debits negative and its credits positive.
    against = [group for group in moved if _side(group.side) == -(group.sign or 0)]
    if len({group.sign for group in against}) == 2 and _lines(against) > _lines(moved) * 3 / 4:
        intake.assumed.append(f"{place}: debits are written with a minus sign, and credits without one.")
        return [_BELOW_ZERO, _ABOVE_ZERO, "-amount"]
    credits = [group for group in moved if _side(group.side) == -1]
    negative = _lines(group for group in credits if group.sign == -1)
    is_unmarked = not any(group.side.strip() for group in moved)
    only_signs_tell = not credits and any(group.sign == -1 for group in moved)
    most = 0 if header_key(header) in ("hsl", "wsl") else _lines(credits) / 2
    has_signs = is_unmarked or only_signs_tell or negative > most
    if odd := (_lines(credits) - negative if has_signs else negative):
        how = "positive, and so count as debits" if has_signs else "negative, and so reduce the credits"
        intake.note("negative_postings", f"{place}: of the credits, {odd:,} are {how}.")
    if has_signs:
        return [_ABOVE_ZERO, _BELOW_ZERO, "amount"]
    if unknown := [group for group in moved if _side(group.side) is None]:
        mark = unknown[0].side
        condition = f"coalesce(side, '') = {literal(mark)} AND amount <> 0 AND document IS NOT NULL"
        cause, fix = f"'{mark.strip()}' says neither debit nor credit.", "Write D or C (or S or H)."
        number = _lines(group for group in unknown if group.side == mark)
        raise table.refuse(condition, number, "side", cause, fix, "not_debit_or_credit")
    is_credit = one_of("side", sorted({group.side for group in credits}))
    values = ("0", "amount"), ("amount", "0"), ("-amount", "amount")
    return [f"CASE WHEN {is_credit} THEN {of_credit} ELSE {of_debit} END" for of_credit, of_debit in values]
