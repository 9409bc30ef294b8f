"""How a table was read, in words, and what a person should check."""

import re
from collections.abc import Iterable, Iterator

from tieout.core.account import ColumnRead
from tieout.core.notes import Note
from tieout.core.words import count
from tieout.jobs.fees.statements import column_words as words
from tieout.jobs.fees.statements import row_words
from tieout.jobs.fees.statements.arithmetic import fee_sums
from tieout.jobs.fees.statements.reading import TableReading
from tieout.jobs.fees.statements.sample import FirstRows
from tieout.tables.currencies import code_of


def read_as(reading: TableReading) -> tuple[tuple[str, str], ...]:
    """A line for each column that was chosen, so that a person can check it."""
    sample, units, money = reading.sample, reading.units, reading.money
    currency = sample.named(units.columns[:1]) or (units.code and f"{units.code} throughout (--currency sets it)")
    telling = reading.invoice.columns if reading.invoice else (reading.type, reading.status, reading.captured)
    kinds = sample.named((at for at in telling if at is not None), " and ")
    lines = [
        ("Amount", f"{_amount_words(reading)}{', in minor units' if units.minor else ''}"),
        ("Fee", _fee_words(reading)),
        ("Currency", currency or "not stated (give it with --currency)"),
        ("Kind of row", f"by {kinds or 'the sign of the amount'}"),
    ]
    others: tuple[tuple[str, int | None], ...] = (
        ("Date", reading.date),
        ("Id", reading.id),
        ("Reserve", reading.reserve),
    )
    details = reading.details
    others += (("Sales in each row", details.sales), ("Payout", details.payout_id))
    lines += [(subject, sample.headers[at]) for subject, at in others if at is not None]
    if money.taxes:
        lines.append(("Tax on the fee", sample.named(money.taxes)))
    if reading.stage is not None:
        lines.append(("One sale", f"the rows of one id that differ in {sample.headers[reading.stage]}"))
    if money.net is not None and money.amount is not None and money.fees:
        start = sample.headers[money.amount if money.gross is None else money.gross]
        fees = [f"− {sample.headers[at]}" for at in (*money.charged, *money.deductions)]
        others_taken = _terms(sample, [(at, -sign) for at, sign in money.others])
        subtraction = " ".join([start, *_terms(sample, money.added), *fees, *others_taken])
        lines.append(("Confirmed", f"{subtraction} = {sample.headers[money.net]}"))
    used = _positions_used(reading)
    if beside := sorted(_details_read(reading) - used):
        lines.append(("Also read", sample.named(beside, ", ")))
    if aside := [at for at in _money_columns(reading) if at not in (*used, *beside)]:
        lines.append(("Set aside", f"{sample.named(aside, ', ')} (not needed for the amount or the fee)"))
    return tuple(lines)


def columns_read(reading: TableReading) -> tuple[ColumnRead, ...]:
    """Each header with the part that it plays, if it plays any."""
    others = _positions_used(reading) | _details_read(reading) | {reading.status, reading.captured, reading.stage}
    parts: dict[int | None, str] = dict.fromkeys(others, "detail") | {at: "description" for at, _ in reading.labels}
    parts |= {reading.type: "kind_of_row", reading.date: "date", reading.id: "id", reading.money.net: "net"}
    parts.update((at, "currency") for at in reading.units.columns[:1])
    parts.update((at, "fee") for at in reading.money.fees)
    parts[reading.money.amount] = "amount"
    return tuple(ColumnRead(header, parts.get(at)) for at, header in enumerate(reading.sample.headers) if header)


def _terms(sample: FirstRows, columns: Iterable[tuple[int, int]]) -> list[str]:
    return [f"{'+' if sign > 0 else '−'} {sample.headers[at]}" for at, sign in columns]


def _positions_used(reading: TableReading) -> set[int | None]:
    money = reading.money
    essential = filter(reading.is_essential, range(len(reading.sample.headers)))
    details = reading.details.sales, reading.details.payout_id, reading.details.parent_id
    return {*essential, money.net, *money.deductions, *dict(money.others), reading.id, reading.date, *details}


def _details_read(reading: TableReading) -> set[int]:
    details = reading.details
    own = details.refunded, details.rate, details.reference_rate, details.original_amount, details.net
    parts = (at for columns in details.parts.values() for at in columns)
    return {at for at in (*own, *parts, *details.dispute_marks) if at is not None}


def _money_columns(reading: TableReading) -> Iterator[int]:
    """The columns that hold figures, and that are named like money or are written with decimals."""
    sample = reading.sample
    for at, header in enumerate(sample.headers):
        if sample.has_figures(at) and sample.is_numeric(at) and not words.NOT_MONEY.matches(header):
            roles = words.AMOUNT, words.FEE, words.NET, words.NOT_FEE
            if any(role.matches(header) for role in roles) or any(number % 1 for number in sample.numbers(at)):
                yield at


def _amount_words(reading: TableReading) -> str:
    sample, money = reading.sample, reading.money
    if money.amount is None:
        return f"{sample.named([money.net or 0])} plus the fee"
    text = " ".join([sample.headers[money.amount], *_terms(sample, money.added)])
    if (debit := sample.find(sample.layout.amount_debit)) is not None:
        text += f" less {sample.headers[debit]}"
    rate = sample.find(sample.layout.exchange_rate)
    return text if rate is None else f"{text}, times {sample.headers[rate]}"


def _fee_words(reading: TableReading) -> str:
    sample, money = reading.sample, reading.money
    if lines := reading.fee_lines:
        type_, key = sample.headers[lines.type], sample.headers[lines.key]
        if lines.fees:
            return f"{sample.named(lines.fees)}, added up for each {key}"
        return f"rows whose {type_} names a fee, joined to their sale on {key}"
    if reading.invoice:
        return "the lines of this invoice that name a charge; tax is apart, and totals are counted under other"
    if not money.fees and money.in_bulk:
        return f"none on the sales; {'an invoice bills' if reading.is_invoiced else 'rows of their own bill'} them"
    if not money.fees:
        return f"the amount less {sample.named([money.net or 0])}"
    text = sample.named(money.charged)
    if money.total is not None:
        text += f", the total of {sample.named(money.fees)}"
    if money.tax_inside:
        text += f", less the tax that it includes ({sample.named(money.taxes)})"
    return text + (", written as a negative" if reading.sign_of(money.charged[0]) < 0 else "")


def notes(reading: TableReading) -> Iterator[Note]:
    """What a person should check about one table. The caller leads each note with the file's name."""
    sample, money = reading.sample, reading.money
    if subtotals := reading.subtotals:
        fate = "left out" if subtotals.certain else "counted under other, with any like them"
        yield Note("subtotals", f"{count(subtotals.rows, 'row')} found to be the sum of neighbouring rows, and {fate}.")
    if (wordy := reading.rows_of_words) and not reading.subtotals and not reading.invoice:
        yield Note("rows_of_words", f"{count(wordy, 'row')} with words in the place of a date, and so no sale.")
    for heading in reading.headings:
        yield Note("kind_from_heading", f"the rows under '{heading.text}' are counted as {heading.kind} rows.")
    if money.is_unnamed:
        text = f"no column is named like a fee. {sample.named(money.fees)} was taken by arithmetic alone."
        yield Note("fee_by_arithmetic", text, "warning")
    nets = [at for at in sample.having(words.NET) if sample.has_figures(at) and at != money.amount]
    if nets and money.net is None and any(map(sample.has_figures, money.fees)) and not sample.layout.net:
        text = f"amount less fee does not give {sample.headers[nets[0]]}. Check the columns chosen."
        yield Note("net_not_confirmed", text, "warning")
    if money.amount is not None and not sample.layout.amount_debit:
        rows = zip(sample.texts(money.amount), fee_sums(sample, money.charged), sample.texts(reading.type), strict=True)
        kinds = [kind for amount, fee, kind in rows if fee and not amount]
        if found := sum(not re.search(row_words.FEE, kind.lower()) for kind in kinds):
            text = f"{count(found, 'row')} with a fee but no amount, which no price can be checked on."
            yield Note("fee_without_amount", text, "warning")
    if (of_fee := reading.units.fee_column) is not None and reading.units.columns:
        pairs = zip(sample.texts(of_fee), sample.texts(reading.units.columns[0]), strict=True)
        if any(one and other and code_of(one) != code_of(other) for one, other in pairs):
            text = "rows whose fee is in another currency than their amount are counted under other."
            yield Note("fee_in_other_currency", text, "warning")
