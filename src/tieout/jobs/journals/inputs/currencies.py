"""The currency of a table's lines, and the currencies of which SAP writes a hundredth."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from tieout.core.money import is_usually_whole, minor_digits
from tieout.core.problems import InputError
from tieout.core.words import listed
from tieout.jobs.journals.inputs.groups import Group
from tieout.jobs.journals.inputs.intake import Intake
from tieout.jobs.journals.inputs.storing import Stored
from tieout.tables.currencies import code_or_sign
from tieout.tables.sql import literal

_MOST_CURRENCIES = 300
_LARGEST_RAW = 10**11  # No amount that SAP has shifted is so large.


def currency_of_lines(
    table: Stored, groups: Sequence[Group], default: str | None, intake: Intake
) -> tuple[str, list[str]]:
    """SQL for a line's currency, and the currency of each group."""
    source = table.source
    local = {code_or_sign(group.local_currency) for group in groups} - {""}
    own = {code_or_sign(group.currency) for group in groups} - {""}
    if source.has_valuation and local:
        return _written_currency(table, "local_currency", groups)
    if own and not source.has_valuation:
        return _written_currency(table, "currency", groups)
    written = table.relation.currency("debit" if "debit" in table.columns else "amount")
    # Converted amounts are in the documents' currency only if those all have the same.
    code = "EUR" if source.is_fec else written or default or (min(own) if len(own) == 1 else "")
    if not (source.is_fec or written):
        said = f"are taken to be in {code}" if code else "are taken to be in one currency, which nothing names"
        intake.assumed.append(f"{source.place}: the amounts {said}.")
    return literal(code.upper()), [code.upper()] * len(groups)


def _written_currency(table: Stored, column: str, groups: Sequence[Group]) -> tuple[str, list[str]]:
    texts: list[str] = [getattr(group, column) for group in groups]
    codes = {text: code_or_sign(text) for text in texts}
    if (number := len(set(codes.values()) - {""})) > _MOST_CURRENCIES:
        cause = f"It has {number:,} different values, so it is not a column of currencies."
        place = replace(table.source.place, column=table.source.header(column))
        raise InputError.of(cause, "Rename the column, or write a code such as USD.", place, "too_many_currencies")
    respelt = " ".join(f"WHEN {literal(text)} THEN {literal(code)}" for text, code in codes.items() if text != code)
    return f"CASE {column} {respelt} ELSE {column} END" if respelt else column, [codes[text] for text in texts]


def shifted_currencies(table: Stored, codes: Mapping[Group, str], intake: Intake) -> list[str]:
    """The currencies of which a hundredth is written. SAP stores ¥1,050 as 10.50, and no true yen has a fraction."""
    whole, place = sorted(filter(is_usually_whole, set(codes.values()))), table.source.place
    proved = {code for group, code in codes.items() if group.fractions and not minor_digits(code)}
    shifted = sorted(proved - {code for group, code in codes.items() if (group.largest or 0) >= _LARGEST_RAW})
    if shifted:
        text = f"{place}: the amounts in {listed(shifted)} have decimals, as in SAP's raw tables"
        intake.note("raw_decimals_shifted", f"{text}, so each is multiplied by 100.")
    if unsure := [code for code in whole if code not in shifted]:
        text = f"{place}: the amounts in {listed(unsure)} are read as written"
        intake.note("raw_decimals", f"{text}, though SAP's raw tables may hold a hundredth of each.")
    return shifted
