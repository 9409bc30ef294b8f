"""The SQL that turns any statement into the one relation that rates and audits are worked out on.

Its columns are `section`, `kind`, `currency` ('' if unknown), `amount`, `fee`, the fee's parts `fee_0`..., `reserve`,
`day`, `id`, the descriptive `label_0`..., and `source_row`. Money is in whole minor units: an amount is positive when
it comes to the merchant, a fee when it is charged. `fee_rest` is what rounding a finer fee to minor units left over.

The columns in `DETAILS` are NULL on every row of a table that does not show them.
"""

from collections import Counter
from collections.abc import Collection, Sequence

from tieout.core.money import CURRENCIES_BY_DIGITS
from tieout.jobs.fees.statements import row_words
from tieout.jobs.fees.statements.cells import StatementCells, listed
from tieout.jobs.fees.statements.lines import TransactionSql
from tieout.jobs.fees.statements.reading import TableReading
from tieout.tables.currencies import code_of
from tieout.tables.sql import literal, one_of

DETAILS = {
    "sales": "BIGINT",  # How many sales a batch row stands for.
    "tax": "BIGINT",  # Tax on the fee. It is never part of `fee`.
    "interchange": "BIGINT",  # This and the next five are parts of `fee` that the statement names.
    "scheme_fees": "BIGINT",
    "conversion_fee": "BIGINT",
    "application_fee": "BIGINT",
    "dispute_fee": "BIGINT",
    "service_fee": "BIGINT",  # A marketplace's lines for fulfilment and the like, which were joined to the sale.
    "converted": "BOOLEAN",  # The customer paid in another currency than `currency`.
    "disputed": "BOOLEAN",  # The statement says that this sale was disputed.
    "no_figure": "BOOLEAN",  # The row's amount and fees are all blank, which is not the same as zero.
    "refunded": "BIGINT",  # How much of this sale was refunded, where the sale's own row says so.
    "rate": "DECIMAL(22, 12)",  # The exchange rate applied, as the statement writes it.
    "reference_rate": "DECIMAL(22, 12)",  # The market's rate, written the same way round as `rate`.
    "original_amount": "DECIMAL(22, 4)",  # What the customer paid, in major units of their own currency.
    "net": "BIGINT",  # What the statement says the row adds to the balance.
    "net_short": "BIGINT",  # The net that the statement's own identity gives, less `net`.
    "payout_id": "VARCHAR",  # The payout that the row was paid in, or that a payout row is.
    "parent_id": "VARCHAR",  # The id of the sale that a refund or a dispute is of.
}
_OUTGOING = one_of("kind", ["refund", "chargeback", "payout", "reserve", "fee"])

# A weak word has a leading `?` and is overruled if the row looks like a sale. An unknown word is NULL.
_KIND = f"""CASE
    WHEN aside THEN 'other'
    WHEN status = 'failed' THEN 'failed'
    WHEN {one_of("word", ["refund", "chargeback", "payout", "failed", "other"])} THEN word
    WHEN word = 'tax' THEN 'fee'
    WHEN status <> '?other' THEN status
    WHEN word = '?fee' AND amount = fee THEN 'fee'
    WHEN amount > 0 AND fee > 0 THEN 'sale'
    WHEN word LIKE '?%' THEN substr(word, 2)
    WHEN status = '?other' AND amount > 0 AND fee = 0 THEN 'other'
    WHEN amount = 0 THEN CASE WHEN fee = 0 THEN 'other' ELSE 'fee' END
    WHEN amount < 0 THEN CASE WHEN word = '' OR fee < 0 THEN 'refund' ELSE 'other' END
    WHEN word IS NULL AND fee = 0 THEN 'other'
    ELSE 'sale' END"""


class Normaliser:
    """Builds `sql`, a query over the table `t`, and `fields`, the columns that `t` must have for it.

    `parts` and `labels` give this table's column for each of the relation's, or None. Only the optional columns in
    `wanted` are read; the others are NULL. If `stage` is wanted, it is one more column, which `stages.py` uses.
    `constants` has the SQL of the columns that are the same on every row, and so need not be stored.
    """

    def __init__(
        self,
        reading: TableReading,
        section: int,
        parts: Sequence[int | None],
        labels: Sequence[int | None],
        wanted: Collection[str],
    ) -> None:
        cells = StatementCells(reading)
        self._reading, self._sample, self._cells = reading, reading.sample, cells
        self._parts = {f"fee_{index}": part for index, part in enumerate(parts)}
        own = {"day": (reading.date, "DATE"), "id": (reading.id, "VARCHAR")}
        own |= {f"label_{index}": (at, "VARCHAR") for index, at in enumerate(labels)}
        wanted = {*wanted, "id"} if "payout_id" in wanted and reading.details.payout_id is not None else wanted
        self._carried = {
            name: cells.field(at, "date" if name == "day" else "text")
            if at is not None and name in wanted
            else f"CAST(NULL AS {type_})"
            for name, (at, type_) in own.items()
        }
        if reading.invoice and reading.invoice.day and reading.date is None:
            self._carried["day"] = literal(reading.invoice.day)
        self._of_fees = [name for name, (at, _) in own.items() if at is not None and at == reading.fee_text]
        self._carried["source_row"] = "row_no" if "source_row" in wanted else "CAST(NULL AS BIGINT)"
        if "stage" in wanted:
            self._carried["stage"] = self._stage()
        self._lines = TransactionSql(reading, cells, self._parts, self._carried, wanted)
        shown = {*self._lines.money, *self._lines.carried}
        self.constants = {name: f"CAST(NULL AS {type_})" for name, type_ in DETAILS.items() if name not in shown}
        self.constants["section"] = str(section)
        self.sql, self.fields = self._finished(shown, self._in_minor_units()), cells.fields

    def _stage(self) -> str:
        if (column := self._reading.stage) is None:
            return "CAST(NULL AS INTEGER)"
        whens = (f"WHEN {self._cells.says(column, words)} THEN {stage}" for stage, words in row_words.STAGES.items())
        return f"CASE {' '.join(whens)} END"

    def _scale(self) -> str:
        """What turns the file's numbers into minor units."""
        units = self._reading.units
        if not units.columns:
            return units.scale(units.code or "")
        usual = [code for code, _ in Counter(map(code_of, self._sample.texts(units.columns[0]))).most_common(3)]
        others: dict[str, list[str]] = {}
        for code in (code for codes in CURRENCIES_BY_DIGITS.values() for code in codes):
            others.setdefault(units.scale(code), []).append(code)
        otherwise = units.scale("")
        whens = [f"WHEN {one_of('currency', codes)} THEN {to}" for to, codes in others.items() if to != otherwise]
        quick = [f"WHEN currency = {literal(code)} THEN {units.scale(code)}" for code in usual]
        return f"CASE {' '.join([*quick, *whens])} ELSE {otherwise} END" if whens else otherwise

    def _in_minor_units(self) -> str:
        lines, whole = self._lines, "CAST(round({0} * scale, 0) AS BIGINT)"
        money = {name: _without_overflow(whole, name) for name in lines.money}
        money |= {name: "CAST(NULL AS BIGINT)" for name, part in self._parts.items() if part is None}
        money["fee_rest"] = _without_overflow("CAST({0} * scale - round({0} * scale, 0) AS DECIMAL(9, 8))", "fee")
        return f"""SELECT currency, word, status, aside, returned, {listed(money)}, {", ".join(lines.carried)}
            FROM (SELECT *, {self._scale()} AS scale FROM ({lines.sql}) AS lines) AS scaled"""

    def _finished(self, shown: Collection[str], minor: str) -> str:
        reading = self._reading
        unsigned = f"CASE WHEN amount > 0 AND {_OUTGOING} AND NOT returned THEN -amount ELSE amount END"
        signed = f"""SELECT *, {"amount" if reading.is_signed else unsigned} AS flow
            FROM (SELECT *, {_KIND} AS kind FROM ({minor}) AS minor) AS kinded"""
        moved, billed = "kind = 'fee' AND fee = 0", "-flow"
        details = {name: name for name in DETAILS if name in shown}
        if "tax" in shown:
            moved = "(kind = 'fee' AND fee = 0 OR word = 'tax')"
            billed = f"CASE WHEN word = 'tax' THEN 0 ELSE -flow{' - tax' * reading.money.tax_inside} END"
            details["tax"] = "CASE WHEN word = 'tax' AND tax = 0 THEN COALESCE(NULLIF(fee, 0), -flow) ELSE tax END"
        if "net" in shown and not reading.is_signed:
            details["net"] = "CASE WHEN flow < 0 OR kind = 'fee' AND fee > 0 THEN -abs(net) ELSE net END"
        if "net_short" in shown:
            details["net_short"] = self._net_short()
        if "payout_id" in shown:
            details["payout_id"] = "CASE WHEN kind = 'payout' THEN COALESCE(payout_id, id) ELSE payout_id END"
        if "parent_id" in shown:
            details["parent_id"] = "CASE WHEN kind IN ('refund', 'chargeback', 'fee') THEN parent_id END"
        columns = {
            "amount": f"CASE WHEN {moved} THEN 0 ELSE flow END",
            "fee": f"CASE WHEN {moved} THEN {billed} ELSE fee END",
            **{name: name for name in (*self._parts, "fee_rest")},
            "reserve": "CASE WHEN kind = 'reserve' AND reserve = 0 THEN -flow ELSE reserve END",
            **{name: name for name in self._carried},
            **{name: f"CASE WHEN kind = 'fee' THEN {name} END" for name in self._of_fees},
            **details,
        }
        own = {f"final_{name}": sql for name, sql in columns.items()}
        renamed = listed({name: f"final_{name}" for name in columns})
        final = f"SELECT kind, currency, {listed(own)} FROM ({signed}) AS signed"
        return f"SELECT kind, currency, {renamed}, {listed(self.constants)} FROM ({final}) AS finished"

    def _net_short(self) -> str:
        """The identity says nothing of a row that moved no money, or of one whose signs are left to be guessed."""
        reading = self._reading
        silent = "kind IN ('failed', 'other', 'reserve') OR kind = 'fee' AND abs(amount) = abs(fee)"
        either_way = "abs(net) IN (abs(amount) + abs(fee), abs(abs(amount) - abs(fee)))"
        guessed = "" if reading.is_signed else f"WHEN kind <> 'sale' THEN CASE WHEN {either_way} THEN 0 END"
        rounding = "WHEN abs(net_short) <= 1 THEN 0" if reading.details.net_is_rounded else ""
        return f"CASE WHEN {silent} THEN NULL {guessed} {rounding} ELSE net_short END"


def _without_overflow(formula: str, column: str) -> str:
    """Apply a formula, widening the decimal only for a large value, since narrow ones are several times as quick."""
    wide = formula.format(f"CAST({column} AS DECIMAL(26, 8))")
    return f"CASE WHEN abs({column}) < 1000000 THEN {formula.format(column)} ELSE {wide} END"
