"""The code of a currency, from the ways in which a cell names one."""

import unicodedata
from functools import cache

from tieout.tables.numbers import CURRENCY_SIGNS, SHARED_SIGNS

OTHER_FORMS = CURRENCY_SIGNS | {
    "ZŁ": "PLN", "EURO": "EUR", "YEN": "JPY", "RMB": "CNY", "978": "EUR", "840": "USD", "826": "GBP", "392": "JPY",
    "-": "", "--": "", "N/A": "",
}  # fmt: skip


def code_of(text: str) -> str:
    """`eur`, `€` and `Euros` are EUR, and a dash is nothing. Other text is returned in capitals."""
    code = unicodedata.normalize("NFKC", text).upper().strip(" .")
    return OTHER_FORMS.get(code, _by_name().get(_name_key(code), code) if len(code) > 4 else code)


def code_or_sign(text: str) -> str:
    """As `code_of`, but a sign that many currencies share, such as `$`, stays a sign."""
    return sign if (sign := text.strip()) in SHARED_SIGNS else code_of(text)


@cache
def _by_name() -> dict[str, str]:
    from babel import Locale

    names = {name: code for code, name in Locale("en").currencies.items()}
    more = {"Pound Sterling": "GBP", "British Pound Sterling": "GBP", "Sterling": "GBP", "United States Dollar": "USD"}
    return {_name_key(name): code for name, code in (names | more).items()}


def _name_key(name: str) -> str:
    return " ".join(word.removesuffix("S") for word in name.upper().replace(".", "").split())
