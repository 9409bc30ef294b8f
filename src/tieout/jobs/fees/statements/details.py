"""The columns that say more of a row than its amount and its fee."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from tieout.core.money import CENT
from tieout.jobs.fees.statements import column_words as words
from tieout.jobs.fees.statements import row_words
from tieout.jobs.fees.statements.arithmetic import fee_sums, has_fixed_part
from tieout.jobs.fees.statements.identity import MoneyColumns
from tieout.jobs.fees.statements.sample import FirstRows
from tieout.jobs.fees.statements.units import Units
from tieout.tables.currencies import code_of
from tieout.tables.numbers import is_currency_code

# Where fees are on rows of their own, these words tell their parts.
LINE_PARTS = {
    "service_fee": "^fba|fulfil|shipping|advert|^transaction fee:",
    "interchange": "interchange",
    "scheme_fees": "scheme|assessment",
    "conversion_fee": "conversion|(^|[^a-z])fx",
}

_PASSED_THROUGH = "interchange", "scheme_fees"


@dataclass(frozen=True, slots=True)
class Details:
    """Positions of columns. `names` are those of the relation's details that the table shows.

    `net_is_rounded` says that the net may miss its identity by a minor unit, because a figure in it was rounded.
    """

    names: frozenset[str] = frozenset()
    parts: Mapping[str, tuple[int, ...]] = field(default_factory=dict)
    sales: int | None = None
    refunded: int | None = None
    dispute_marks: tuple[int, ...] = ()
    rate: int | None = None
    reference_rate: int | None = None
    original_amount: int | None = None
    original_currency: int | None = None
    net: int | None = None
    net_is_rounded: bool = False
    payout_id: int | None = None
    parent_id: int | None = None


def choose_details(
    sample: FirstRows,
    money: MoneyColumns,
    units: Units,
    *,
    status: int | None,
    id_: int | None,
    line_detail: int | None,
    has_tax_rows: bool,
) -> Details:
    def figures(role: words.ColumnWords) -> int | None:
        free = (at for at in sample.having(role) if at != money.amount and sample.is_numeric(at))
        return next(free, None)

    currency = _original_currency(sample, units)
    rate, net = figures(words.RATE), _net(sample, money)
    own = {
        "sales": _batch_count(sample, money),
        "refunded": _refunded(sample, money),
        "rate": rate,
        "reference_rate": figures(words.REFERENCE_RATE) if rate is not None else None,
        "original_amount": None if units.minor else _original_amount(sample, money, currency),
        "net": net,
        "payout_id": _payout_id(sample),
        "parent_id": _parent_id(sample, id_, money.amount),
    }
    parts = {name: found for name in words.FEE_PARTS if (found := _parts(sample, money, name))}
    marks = tuple(sample.having(words.DISPUTE_MARK))
    lines = {text.lower() for text in sample.texts(line_detail)}
    says_disputed = any(re.search(row_words.DISPUTED, text.lower()) for text in set(sample.texts(status)))
    shown = {
        "tax": bool(money.taxes) or has_tax_rows,
        "converted": currency is not None or rate is not None,
        "disputed": bool(marks) or says_disputed or (status is not None and not sample.is_complete),
        "net_short": net is not None and _has_identity(sample, money),
        **{
            name: name in parts or any(re.search(pattern, text) for text in lines)
            for name, pattern in LINE_PARTS.items()
        },
    }
    names = {*parts, *(name for name, at in own.items() if at is not None), *(name for name in shown if shown[name])}
    return Details(
        frozenset(names),
        parts,
        dispute_marks=marks,
        original_currency=currency,
        net_is_rounded=_is_rounded(sample, money, rate),
        **own,
    )


def _batch_count(sample: FirstRows, money: MoneyColumns) -> int | None:
    """The column that says how many sales a row stands for, if some row stands for several.

    A bare `Count` may be of items. It is, if each row has a transaction's id or pays a fixed part only once.
    """
    for at in sample.having(words.COUNT):
        counts = [abs(number) for number in sample.numbers(at)]
        if not sample.is_numeric(at) or any(number % 1 for number in counts) or max(counts, default=0) <= 1:
            continue
        if not words.BARE_COUNT.matches(sample.headers[at]):
            return at
        amounts, fees = sample.numbers(money.amount), fee_sums(sample, money.charged)
        has_ids = any(words.words_of(sample.headers[one]) != "id" for one in sample.filled(words.ID))
        if not has_ids and not (len(set(counts) - {0}) > 1 and has_fixed_part(amounts, fees)):
            return at
    return None


def _parts(sample: FirstRows, money: MoneyColumns, name: str) -> tuple[int, ...]:
    """The columns of one kind of part that the fee is the sum of, or else one that the fee is known to hold.

    A fee's only column is the vendor's price, whatever it is called, unless it is the card networks' own.
    """
    named = [at for at in sample.having(words.FEE_PARTS[name]) if sample.is_numeric(at)]
    if summed := tuple(at for at in named if at in money.fees):
        return summed if len(money.fees) > 1 or name in _PASSED_THROUGH else ()
    known = [at for at in named if at in map(sample.find, sample.layout.included)]
    fees = fee_sums(sample, money.charged)
    for at in known or (named if money.holds_every_fee and not sample.layout.included else ()):
        fits = all(abs(part) <= abs(fee) + CENT for part, fee in zip(sample.numbers(at), fees, strict=True))
        if fits and (sample.has_figures(at) or words.FEE.matches(sample.headers[at])):
            return (at,)
    return ()


def _net(sample: FirstRows, money: MoneyColumns) -> int | None:
    if sample.layout.join_on or sample.layout.amount_from_net:
        return None
    if (known := sample.find(sample.layout.net)) is not None:
        return known
    if money.net is not None:
        return money.net
    # Without a fee on any row, the amount is what a row adds to the balance.
    return money.amount if money.in_bulk and not money.taxes and not sample.layout.amount_debit else None


def _has_identity(sample: FirstRows, money: MoneyColumns) -> bool:
    if sample.layout.net_debit:
        return money.holds_every_fee
    return money.amount is not None and money.net is not None and not money.is_difference


def _is_rounded(sample: FirstRows, money: MoneyColumns, rate: int | None) -> bool:
    finer = any(number % CENT for at in (*money.charged, *money.deductions) for number in sample.numbers(at))
    converted = any(number not in (0, 1) for number in sample.numbers(rate))
    return finer or converted or money.misses_by_a_cent


def _refunded(sample: FirstRows, money: MoneyColumns) -> int | None:
    """Of `Amount Refunded` and `Converted Amount Refunded`, the one that goes with the amount."""
    found = [at for at in sample.having(words.REFUNDED) if at != money.amount and sample.is_numeric(at)]
    is_converted = money.amount is not None and "converted" in words.words_of(sample.headers[money.amount])
    return next((at for at in found if ("converted" in words.words_of(sample.headers[at])) == is_converted), None)


def _original_currency(sample: FirstRows, units: Units) -> int | None:
    for at in [*sample.having(words.ORIGINAL_CURRENCY), *units.columns[1:2]]:
        codes = {code_of(text) for text in sample.texts(at)} - {""}
        if at not in units.columns[:1] and all(map(is_currency_code, codes)):
            return at
    return None


def _plain_currency(sample: FirstRows) -> int | None:
    return sample.find("Currency") if sample.layout.currency else None


def _original_amount(sample: FirstRows, money: MoneyColumns, currency: int | None) -> int | None:
    if sample.layout.exchange_rate and sample.find(sample.layout.exchange_rate) is not None:
        return sample.find(sample.layout.amount)
    if currency is None and not sample.having(words.RATE):
        return None
    plain = sample.find("Amount") if currency == _plain_currency(sample) else None
    found = [*sample.having(words.ORIGINAL_AMOUNT), plain]
    return next((at for at in found if at is not None and at != money.amount and sample.is_numeric(at)), None)


def _payout_id(sample: FirstRows) -> int | None:
    """A column called just `Payout` or `Transfer` may hold an amount, a date or a yes instead."""
    if (known := sample.find(sample.layout.payout_id)) is not None:
        return known
    for at in sample.filled(words.PAYOUT_ID):
        is_bare = " " not in words.words_of(sample.headers[at])
        if not is_bare or all(
            re.search(r"^[A-Za-z]+[-_]?\w*\d|^[a-z]{2}_|^\d{5,}$", text) for text in sample.texts(at) if text
        ):
            return at
    return None


def _parent_id(sample: FirstRows, id_: int | None, amount: int | None) -> int | None:
    """A column that is named as the sale's id, or else one that holds a sale's id on most rows of money going out."""
    if (known := sample.find(sample.layout.parent_id)) is not None:
        return known
    if named := [at for at in sample.filled(words.PARENT_ID) if at != id_]:
        return named[0]
    amounts = sample.numbers(amount)
    sales = {text for text, number in zip(sample.texts(id_), amounts, strict=True) if text and number > 0}
    for at in dict.fromkeys([*sample.filled(words.ID), *sample.filled(words.JOIN_KEY)]):
        own = [text for text, number in zip(sample.texts(at), amounts, strict=True) if text and number < 0]
        if 2 * sum(text in sales for text in own) > len(own):
            return at
    return None
