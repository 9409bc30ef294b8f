"""How one table is to be read: which column plays which part."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from tieout.jobs.fees.statements import column_words as words
from tieout.jobs.fees.statements import row_words
from tieout.jobs.fees.statements.arithmetic import fee_sums, usual_sign
from tieout.jobs.fees.statements.bills import bills_in
from tieout.jobs.fees.statements.details import Details, choose_details
from tieout.jobs.fees.statements.headings import Heading, headings_of
from tieout.jobs.fees.statements.identity import MoneyColumns
from tieout.jobs.fees.statements.invoices import FeeInvoice
from tieout.jobs.fees.statements.labels import choose_labels
from tieout.jobs.fees.statements.model import LabelColumn, StatementOptions
from tieout.jobs.fees.statements.money_columns import choose_money, given_amount
from tieout.jobs.fees.statements.rivals import require_plausible
from tieout.jobs.fees.statements.sample import FirstRows
from tieout.jobs.fees.statements.stages import stage_column
from tieout.jobs.fees.statements.subtotals import Subtotals, find_subtotals
from tieout.jobs.fees.statements.units import Units, choose_units
from tieout.tables import cell_text
from tieout.tables.currencies import code_of
from tieout.tables.dates import parse_date
from tieout.tables.numbers import is_currency_code, sign_of


@dataclass(frozen=True, slots=True)
class FeeLines:
    """Fees on rows of their own. Column `type` marks them, `key` links each to its sale, and a charge has `sign`.

    `detail` says what a fee is for. `fees` are the columns of such rows' money, where it is not in the amount's.
    """

    key: int
    type: int
    sign: int
    detail: int
    fees: tuple[int, ...] = ()


@dataclass(frozen=True, slots=True)
class TableReading:
    """How one table is read. Each number is the position of a column, and None means that there is no such column.

    `description` may tell a fee or a chargeback where the type does not, and `fee_text` is a label only on fee rows.
    `stage` tells apart the rows of a payment that is listed once for each status.
    """

    sample: FirstRows
    money: MoneyColumns
    units: Units
    fee_lines: FeeLines | None
    type: int | None
    status: int | None
    captured: int | None
    date: int | None
    id: int | None
    reserve: int | None
    headings: tuple[Heading, ...] = ()
    subtotals: Subtotals | None = None
    labels: tuple[tuple[int, LabelColumn], ...] = ()
    details: Details = field(default_factory=Details)
    description: int | None = None
    fee_text: int | None = None
    stage: int | None = None
    invoice: FeeInvoice | None = None
    is_invoiced: bool = False

    @property
    def fee_names(self) -> tuple[str, ...]:
        return tuple(self.sample.headers[at] for at in self.money.fees) or ("Fee",)

    def sign_of(self, position: int) -> int:
        """The sign with which a column writes a charge. A column that is empty so far follows the other fee columns."""
        amounts = self.sample.numbers(self.money.amount)
        for columns in ([position], self.money.fees):
            rows = [row for at in columns for row in zip(self.sample.numbers(at), amounts, strict=True) if row[0]]
            if charges := [fee for fee, amount in rows if amount > 0] or [fee for fee, _ in rows]:
                return usual_sign(charges)
        return 1

    def is_essential(self, position: int) -> bool:
        """Whether the amount or the fee is worked out from a column."""
        sample, money, layout = self.sample, self.money, self.sample.layout
        own = [money.amount, money.gross, money.total, self.reserve, *money.fees, *dict(money.added), *money.taxes]
        own += [money.net] if money.amount is None or money.is_difference else []
        own += self.fee_lines.fees if self.fee_lines else ()
        own += map(sample.find, (layout.amount_debit, layout.exchange_rate, layout.net, layout.net_debit))
        return position in own

    def is_lenient(self, position: int) -> bool:
        """Whether a cell that is not a number is taken as blank. In a column that only adds detail, it always is."""
        return not self.is_essential(position) or self._allows_placeholders(position)

    def _allows_placeholders(self, position: int) -> bool:
        """Whether words may stand for zero here: PayPal's `...` for no fee, or `N/A` on rows that are not sales."""
        table = self.sample.table
        found = (
            self.sample.placeholders(position)
            if position in (self.money.amount, *self.money.fees, *self.money.taxes)
            else set()
        )
        doubtful = found - {"..."} if position in self.money.fees else found
        if position in self.money.taxes:
            return bool(found)
        if not doubtful:
            return bool(found)
        rows = [row for row, cell in enumerate(table.cells(position)) if cell_text(cell) in doubtful]
        for at, kinds in ((self.status, row_words.STATUS_KINDS), (self.type, row_words.TRANSACTION_KINDS)):
            if at is not None:
                cells = table.cells(at)
                named = ((row, row_words.words_for(cell_text(cells[row]), kinds)) for row in rows)
                rows = [row for row, words in named if words is None or words.kind not in ("failed", "payout", "other")]
        return not rows

    @property
    def side(self) -> int | None:
        """The column that marks money going out as a debit. On sales that bear a fee, `Debit` is the card's kind."""
        sample = self.sample
        side = sample.find(sample.layout.side) if sample.layout.side else sample.table.sign_position
        if side is None or self.type is None:
            return side
        rows = zip(sample.texts(side), sample.texts(self.type), fee_sums(sample, self.money.charged), strict=True)
        debits = [(row_words.words_for(type_), fee) for mark, type_, fee in rows if sign_of(mark) == 1]
        sales = sum(named is not None and named.kind == "sale" and fee > 0 for named, fee in debits)
        return None if 2 * sales > len(debits) else side

    @property
    def is_signed(self) -> bool:
        """Whether money going out is written as a negative, or only named so by the row's type."""
        layout = self.sample.layout
        is_said = bool(layout.amount_debit or layout.deducted or self.invoice)
        return is_said or self.side is not None or self.has_negatives

    @property
    def rows_of_words(self) -> int:
        """How many rows have words in the place of their date, and no id or type. A few such are summary lines."""
        columns = zip(*map(self.sample.texts, (self.date, self.id, self.type)), strict=True)
        found = sum(bool(day) and not re.search("[0-9]", day) and not id_ and not type_ for day, id_, type_ in columns)
        return found if 5 * found <= len(self.sample) else 0

    @property
    def names_sales(self) -> bool:
        """Whether the type of some row is a word for a sale."""
        named = map(row_words.words_for, set(self.sample.texts(self.type)))
        return any(one is not None and one.kind == "sale" for one in named)

    @property
    def has_negatives(self) -> bool:
        amount = self.money.net if self.money.amount is None else self.money.amount
        return any(number < 0 for number in self.sample.numbers(amount))


def invoice_reading(sample: FirstRows, invoice: FeeInvoice, options: StatementOptions) -> TableReading:
    """The options that name columns are about the sales, and do not apply."""
    text, amount = invoice.columns[-1], invoice.money.amount or 0
    options = replace(options, currency=options.currency if is_currency_code(code_of(options.currency or "")) else None)
    return TableReading(
        sample=sample,
        money=invoice.money,
        units=choose_units(sample, amount, (), None, options),
        fee_lines=None,
        type=None,
        status=None,
        captured=None,
        date=_date_column(sample),
        id=None,
        reserve=None,
        labels=((text, LabelColumn(sample.headers[text], "other")),),
        details=Details(frozenset({"tax"} if invoice.taxes or invoice.money.taxes else ())),
        fee_text=text,
        invoice=invoice,
    )


def choose_reading(sample: FirstRows, options: StatementOptions, *, is_invoiced: bool = False) -> TableReading:
    """`is_invoiced` says that another table bills the fees on these sales."""
    layout, type_ = sample.layout, _type_column(sample)
    lines = None if options.fee else _fee_lines(sample, type_, options)
    bills = bills_in(sample, type_, _line_amount(sample, options))
    has_bills = bills.is_possible or is_invoiced
    money = _money_of_lines(sample, options) if lines else choose_money(sample, options, has_bills=has_bills)
    amount = money.amount if money.amount is not None else money.net
    assert amount is not None
    fees = fee_sums(sample, money.charged)
    units = choose_units(sample, amount, money.fees or ((amount,) if lines else ()), money.net, options)
    if not options.fee:
        require_plausible(sample, money)
    status = _first(sample.find(layout.status), *sample.filled(words.STATUS))
    captured = next((at for at in sample.filled(words.CAPTURED) if _is_yes_or_no(sample, at)), None)
    date = _first(sample.find(layout.date), _date_column(sample))
    id_ = lines.key if lines else _first(sample.find(layout.id), *sample.filled(words.ID), _reference(sample, amount))
    description = None if lines or not (bills.is_described or (money.in_bulk and bills.is_possible)) else bills.column
    sums = list(zip(sample.numbers(amount), fees, strict=True))
    taken = {id_, date, status, captured, *units.columns[:1], lines.type if lines and lines.type != type_ else None}
    taken.add(lines.detail if lines and lines.detail != type_ else None)
    labels = choose_labels(
        sample, type_, taken, _are_receipts(sample, amount, type_, status), lines.key if lines else None
    )
    fee_text = (lines.detail if lines.detail != type_ else None) if lines else description
    fee_text = None if fee_text in dict(labels) else fee_text
    own = amount, *money.fees
    return TableReading(
        sample=sample,
        money=money,
        units=units,
        fee_lines=lines,
        type=type_,
        status=status,
        captured=captured,
        date=date,
        id=id_,
        reserve=next((at for at in sample.having(words.RESERVE) if sample.is_numeric(at) and at not in own), None),
        headings=headings_of(sample.table) if type_ is None else (),
        subtotals=None if lines or layout.staged else find_subtotals(sample, sums, amount, date, id_, type_),
        labels=labels if fee_text is None else (*labels, (fee_text, LabelColumn(sample.headers[fee_text], "other"))),
        details=choose_details(
            sample,
            money,
            units,
            status=status,
            id_=id_,
            line_detail=lines.detail if lines else None,
            has_tax_rows=bills.has_tax and not lines,
        ),
        description=description,
        fee_text=fee_text,
        stage=None if lines else stage_column(sample, (type_, status), id_, fees),
        is_invoiced=is_invoiced,
    )


def _first(*positions: int | None) -> int | None:
    return next((at for at in positions if at is not None), None)


def _are_receipts(sample: FirstRows, amount: int, type_: int | None, status: int | None) -> list[bool]:
    """Which rows may be sales: money came in, and neither the type nor the status says otherwise."""
    unlike = "failed", "refund", "chargeback", "payout"
    types, statuses = (
        {text for text in set(sample.texts(at)) if (one := row_words.words_for(text, kinds)) and one.kind in unlike}
        for at, kinds in ((type_, row_words.KINDS), (status, row_words.STATUS_KINDS))
    )
    rows = zip(sample.numbers(amount), sample.texts(type_), sample.texts(status), strict=True)
    return [number > 0 and one not in types and other not in statuses for number, one, other in rows]


def _reference(sample: FirstRows, amount: int) -> int | None:
    """A column of references that are each one sale's own. A few may repeat: that is how a double charge shows."""
    for at in sample.filled(words.REFERENCE):
        sales = [text for text, number in zip(sample.texts(at), sample.numbers(amount), strict=True) if number > 0]
        own = {text for text in sales if re.search(r"\d", text) or (len(text) > 5 and " " not in text)}
        if len(own) >= min(0.8 * len(sales), len(sales) - 1) and len(own) > 1:
            return at
    return None


def _money_of_lines(sample: FirstRows, options: StatementOptions) -> MoneyColumns:
    added = () if options.amount else tuple((at, 1) for at in _found(sample, sample.layout.added))
    taxes = [at for at in sample.having(words.FEE_TAX) if sample.layout.deducted and sample.has_figures(at)]
    return MoneyColumns(_line_amount(sample, options), (), added=added, taxes=tuple(taxes[:1]))


def _found(sample: FirstRows, names: Sequence[str]) -> tuple[int, ...]:
    return tuple(at for at in map(sample.find, names) if at is not None)


def _recognised(sample: FirstRows, position: int) -> float:
    texts = Counter(sample.texts(position))
    return sum(rows for text, rows in texts.items() if row_words.words_for(text)) / max(len(sample), 1)


def _type_column(sample: FirstRows) -> int | None:
    if (known := sample.find(sample.layout.type)) is not None:
        return known
    named = [at for at in sample.having(words.TYPE) if _recognised(sample, at)]
    if named:
        return max(named, key=lambda at: _recognised(sample, at) >= 0.5)
    for at in sample.having(words.DESCRIPTION):
        # Free text has many more wordings than a list of types, and most of them say nothing of the row's kind.
        kinds = {re.sub(r"[\W\d_]+", " ", text) for text in sample.texts(at)}
        named_kinds = {one.kind for text in kinds if (one := row_words.words_for(text))}
        names_goods = bool(named_kinds & {"other", "fee"}) and "sale" not in named_kinds
        if _recognised(sample, at) >= 0.8 and len(kinds) <= 30 and not names_goods:
            return at
    return None


def _line_amount(sample: FirstRows, options: StatementOptions) -> int | None:
    named = [*sample.having(words.AMOUNT), *sample.having(words.NET)]
    return _first(given_amount(sample, options), *filter(sample.has_figures, named))


def _fee_lines(sample: FirstRows, type_: int | None, options: StatementOptions) -> FeeLines | None:
    known = sample.find(sample.layout.join_on)
    if known is None and any(map(sample.is_numeric, sample.having(words.FEE))):
        return None
    line_type = sample.find(sample.layout.line_type) if sample.layout.line_type else type_
    amount = _line_amount(sample, options)
    if line_type is None or amount is None:
        return None
    detail = _first(sample.find(sample.layout.line_detail), line_type) or 0
    if known is not None and sample.layout.fees:
        return FeeLines(known, line_type, 1, detail, _found(sample, sample.layout.fees))
    is_fee = [
        bool(re.search(sample.layout.fee_lines or row_words.FEE, text.lower())) for text in sample.texts(line_type)
    ]
    sign = usual_sign([number for number, fee in zip(sample.numbers(amount), is_fee, strict=True) if fee])
    sign = -1 if sample.layout.deducted and min(sample.numbers(amount), default=0) >= 0 else sign
    for key in [known] if known is not None else sample.filled(words.JOIN_KEY):
        rows = list(zip(sample.texts(key), is_fee, strict=True))
        sales = {text for text, fee in rows if text and not fee}
        if key == known or 2 * sum(text in sales for text, fee in rows if fee) > sum(is_fee):
            return FeeLines(key, line_type, sign, detail)
    return None


def _is_yes_or_no(sample: FirstRows, position: int) -> bool:
    answers = {text.lower() for text in sample.texts(position)} - {""}
    return answers <= {*row_words.UNSUCCESSFUL, "true", "yes", "1", "y", "wahr", "vrai", "verdadero", "verdadeiro"}


def _date_column(sample: FirstRows) -> int | None:
    def holds_dates(position: int) -> bool:
        texts = [text for text in sample.texts(position)[:100] if text]
        return 2 * sum(bool(parse_date(text, "dmy") or parse_date(text, "mdy")) for text in texts) > len(texts)

    def is_later(position: int) -> bool:
        return bool(re.search("payout|settle|avail|deposit|oppgjor|auszahl", words.words_of(sample.headers[position])))

    return next(filter(holds_dates, sorted(sample.having(words.DATE), key=is_later)), None)
