"""The currency that a statement's amounts are in, and whether they are written in minor units."""

import re
from dataclasses import dataclass
from decimal import Decimal

from tieout.core.money import format_money, is_usually_whole, minor_digits
from tieout.core.questions import DecisionNeeded, Option, Question
from tieout.jobs.fees.statements.column_words import AMOUNT, CURRENCY, FEE, words_of
from tieout.jobs.fees.statements.model import StatementOptions
from tieout.jobs.fees.statements.sample import FirstRows
from tieout.tables.currencies import code_of
from tieout.tables.numbers import is_currency_code
from tieout.tables.sheet import filled

_MINOR = re.compile(r"\b(cents|centavos|paise|pence|kobo|ore|minor)\b")
_TITLE = re.compile(
    r"(?i:(?:amounts|figures|values|beträge)(?: are)?(?: shown| stated)? in|currency:?|währung:?) +([A-Z]{3})\b"
)
_CURRENCY_WORDS = {"currency", "code", "ccy", "amount"}


@dataclass(frozen=True, slots=True)
class Units:
    """The currency is in the first of `columns` that a row fills, else it is `code`."""

    columns: tuple[int, ...]
    code: str | None
    fee_column: int | None
    minor: bool
    hundredths_except: frozenset[str] | None = None

    def scale(self, code: str) -> str:
        """The factor that gives a currency's minor units. Some vendors count hundredths even where there are none."""
        if not self.minor:
            return str(10 ** minor_digits(code or None))
        if self.hundredths_except is None:
            return "1"
        if code in self.hundredths_except:  # The vendor counts thousandths where there are any, and else whole units.
            return "100" if minor_digits(code) == 2 else "1"
        return f"{Decimal(1).scaleb(minor_digits(code or None) - 2):f}"


def choose_units(
    sample: FirstRows, amount: int, fees: tuple[int, ...], net: int | None, options: StatementOptions
) -> Units:
    candidates = [at for at in sample.having(CURRENCY) if _holds_currencies(sample, at)]
    candidates = [at for at in candidates if not _is_of_other_money(sample, at, amount, {amount, net, *fees})]
    of_fees = [at for at in candidates if FEE.like.search(words_of(sample.headers[at]))]
    fee_words = {word for at in fees for word in words_of(sample.headers[at]).split()} | {"fee"} | _CURRENCY_WORDS
    of_fee = next((at for at in of_fees if fee_words.issuperset(words_of(sample.headers[at]).split())), None)
    given = sample.find(options.currency)
    code = _given_code(sample, options.currency) if given is None else None
    if code:  # it stands in for a column that says only `kr`
        candidates = [at for at in candidates if any(is_currency_code(code_of(text)) for text in sample.texts(at))]
    chosen = given if given is not None else sample.find(sample.layout.currency)
    if chosen is None and candidates:
        chosen = _currency_of(sample, amount, [at for at in candidates if at not in of_fees] or candidates)
    # A failed payment has no converted currency, only the one that it was tried in.
    spare = [at for at in candidates if at != chosen and CURRENCY.is_named(sample.headers[at])][:1]
    columns = () if chosen is None else (chosen, *spare)
    written = [code_of(found) for at in (amount, *fees) if (found := _written(sample, at))]
    if len(set(written) - {"USD", "KR"}) > 1 or (len(set(written)) > 1 and "KR" not in written and chosen is None):
        cause = f"The amounts are in {written[0]} but the fees are in {written[-1]}."
        raise sample.error(cause, "Name an amount column in the fee's currency with --amount.", code="mixed_currencies")
    code = code or next((one for one in written if is_currency_code(one)), None)
    code = code or (_in_title(sample) if chosen is None else None)
    seen = {code_of(text) for text in sample.texts(chosen)} - {""} or {code or ""}
    if sample.layout.currency_once and len(seen) == 1:
        code = code or next(iter(seen))
    if spares := [at for name in sample.layout.spare_currencies if (at := sample.find(name)) is not None]:
        columns, of_fee = (*columns[:1], *spares), None
    minor = _is_minor(sample, amount, fees, seen, options)
    return Units(columns, code, None if of_fee == chosen else of_fee, minor, sample.layout.hundredths_except)


def _in_title(sample: FirstRows) -> str | None:
    """The one currency that lines above the table give for all of it: `All amounts in USD`."""
    above = sample.table.source.rows[: sample.table.header_indexes.start][:40]
    codes = {code for row in above for code in _TITLE.findall(" ".join(filled(row))) if is_currency_code(code)}
    return codes.pop() if len(codes) == 1 else None


def _written(sample: FirstRows, position: int) -> str | None:
    """The currency in a column's header or cells. `R$` and its like are not the dollar."""
    dollar = re.search(r"\b[A-Z]{1,2}\$", sample.headers[position])
    return dollar[0] if dollar else sample.table.currency(position)


def _given_code(sample: FirstRows, given: str | None) -> str | None:
    if given is not None and not is_currency_code(code_of(given.strip())):
        cause, fix = f"'{given}' is neither a currency nor a column.", "Give --currency a code such as EUR."
        raise sample.error(cause, fix, code="unknown_currency")
    return given and code_of(given.strip())


def _holds_currencies(sample: FirstRows, position: int) -> bool:
    """Whether the cells are currencies. The header is not enough: `Valuta` is a currency in Dutch, a date in German."""
    codes = [code_of(text) for text in sample.texts(position) if text]
    named = CURRENCY.is_named(sample.headers[position])
    return 2 * sum(len(code) == 3 or (named and not any(map(str.isdigit, code))) for code in codes) > len(codes)


def _is_of_other_money(sample: FirstRows, position: int, amount: int, own: set[int | None]) -> bool:
    """Whether this currency is another amount's, as `Presentment Currency` is that of `Presentment Amount`."""
    words = set(words_of(sample.headers[position]).split()) - _CURRENCY_WORDS
    sharing = {at for at, header in enumerate(sample.headers) if words and words <= set(words_of(header).split())}
    if sharing & own:
        return False
    others = (sample.numbers(at) for at in sharing.intersection(sample.having(AMOUNT)))
    pairs = (pair for numbers in others for pair in zip(numbers, sample.numbers(amount), strict=True))
    return any(one and other and abs(one) != abs(other) for one, other in pairs)


def _currency_of(sample: FirstRows, amount: int, candidates: list[int]) -> int:
    """`Settlement Currency` goes with `Settlement Amount`; failing that, the plain name does."""
    words = set(words_of(sample.headers[amount]).split()) - _CURRENCY_WORDS
    sharing = [at for at in candidates if words & set(words_of(sample.headers[at]).split())]
    named = [at for at in candidates if CURRENCY.is_named(sample.headers[at])]
    if best := sharing or named:
        return best[0]
    if len({tuple(sample.texts(at)) for at in candidates}) == 1:
        return candidates[0]
    question = f"{sample.location.file} has several currency columns. Which goes with {sample.headers[amount]}?"
    options = tuple(Option(sample.headers[at], sample.headers[at]) for at in candidates)
    raise DecisionNeeded([Question("currency", question, options)])


def _is_minor(sample: FirstRows, amount: int, fees: tuple[int, ...], seen: set[str], options: StatementOptions) -> bool:
    declared = [at for at in (amount, *fees) if _MINOR.search(words_of(sample.headers[at]))]
    if declared and len(declared) <= len(fees):
        cause = f"Only {sample.named(declared, ' and ')} is headed as minor units."
        fix = "Name an amount and a fee that are in the same units, with --amount and --fee."
        raise sample.error(cause, fix, code="mixed_units")
    if options.minor_units is not None:
        return options.minor_units
    if declared:
        return True
    numbers = [number for at in (amount, *fees) for number in sample.numbers(at)]
    plain = all(text.lstrip("+-").isdigit() for at in (amount, *fees) for text in sample.texts(at) if text)
    if any(number != int(number) for number in numbers):
        return False
    if sample.layout.hundredths_except is not None:
        return True
    open_codes = sorted(code for code in seen if not is_usually_whole(code))
    charged = any(any(sample.numbers(at)) for at in fees)
    first = next((number for number in sample.numbers(amount) if number > 0), None)
    if not plain or not open_codes or not charged or first is None:
        return False
    code = open_codes[0] or None
    readings = (first.scaleb(-minor_digits(code)), first)
    yes, no = (f"The first amount, {first}, is {format_money(value, code)}." for value in readings)
    question = f"Every amount and fee in {sample.location.file} is a whole number. Are they in minor units (cents)?"
    answers = (Option("yes", "They are minor units", yes), Option("no", "They are whole units", no))
    raise DecisionNeeded([Question("minor_units", question, answers)])
