"""Reads one written date. `conventions` decides whether a column has the day or the month first."""

import re
from datetime import date, timedelta
from decimal import Decimal
from typing import Literal

from tieout.core.words import without_accents
from tieout.tables.layout import DateOrder
from tieout.tables.sheet import DAY_ZERO

# The names are in English, German, French, Spanish, Portuguese, Dutch and Nordic, without accents.
_MONTHS = (
    "january januar janner janvier enero janeiro januari",
    "february februar fevrier febrero fevereiro februari",
    "march marz mrz mars marzo marco maart mrt marts",
    "april avril abril",
    "may mai mayo maio mei maj",
    "june juni juin junio junho",
    "july juli juillet julio julho",
    "august aout agosto augustus augusti",
    "september septembre septiembre setembro",
    "october oktober octobre octubre outubro",
    "november novembre noviembre novembro",
    "december dezember decembre diciembre dezembro desember",
)
_TIME = re.compile(
    r"(?:t|,? |,? at )\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]\.?m\.?)?(?: ?[a-z]{1,5})?(?: ?[-+]\d\d?(?::?\d\d)?)?$"
)
_ORACLES_TIME = re.compile(r"(?<=[a-z]{3}-\d\d)(\d\d)? \d\d\.\d\d\.\d\d(?:\.\d+)?(?: [ap]m)?$")
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")
_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/. ]|年|\. )(\d\d?)(?:[-/. ]|月|\. )(\d\d?)[日.z]?")
_COMPACT = re.compile(r"(\d{4})(\d\d)(\d\d)(?:t?\d{6}z?|\.0)?")
_YEAR_LAST = re.compile(r"(\d\d?)([-/. ]) ?(\d\d?)\2 ?(\d{4}|\d\d)")
_NAMED = [
    re.compile(pattern)
    for pattern in (
        r"(?P<day>\d\d?)(?:st|nd|rd|th|er)?[-/. ]*(?:de |of )?(?P<month>[a-z]{3,})[-/., ]*(?:de )?(?P<year>\d{4}|\d\d)",
        r"(?P<month>[a-z]{3,})[-/. ]*(?P<day>\d\d?)(?:st|nd|rd|th)?[-/., ]+(?P<year>\d{4}|\d\d)",
        r"(?P<year>\d{4})[-/. ](?P<month>[a-z]{3,})[-/. ]+(?P<day>\d\d?)",
    )
]
_SERIAL = re.compile(r"\d{5}(?:[.,]\d+)?|\d\d,\d{3}(?:\.0+)?|\d{10}")
NO_DATE = "[-–—]*|0+|0+[-/.]0+[-/.]0+|(?:0001-?01-?01|1753-?01-?01|1899-?12-?3[01])(?:[ T][0:.]+)?|NULL"


def parse_date(text: str, order: DateOrder, day_zero: date = DAY_ZERO) -> date | None:
    """The date that `text` names, or None. A time or zone is dropped, never converted."""
    text = _date_part(text)
    if found := _YEAR_FIRST.fullmatch(text) or _COMPACT.fullmatch(text):
        return _date(found[1], int(found[2]), int(found[3]))
    if found := _YEAR_LAST.fullmatch(text):
        first, second = int(found[1]), int(found[3])
        return _date(found[4], second, first) if order == "dmy" else _date(found[4], first, second)
    if _SERIAL.fullmatch(text):
        return serial_date(Decimal(text.replace(",", "" if text[2] == "," else ".")), day_zero)
    for form in _NAMED:
        if found := form.fullmatch(text):
            return _date(found["year"], _month(found["month"]), int(found["day"]))
    return None


def order_of(text: str, *, trust_dots: bool = True) -> DateOrder | Literal["?"] | None:
    """Return the order that this value proves, or "?" if it reads two ways. With dots, the day comes first."""
    found = _YEAR_LAST.fullmatch(_date_part(text))
    if found is None:
        return None
    day_first, month_first = parse_date(text, "dmy"), parse_date(text, "mdy")
    if day_first == month_first:
        return None
    if day_first is None:
        return "mdy"
    return "dmy" if month_first is None or (trust_dots and found[2] == ".") else "?"


def serial_date(number: Decimal, day_zero: date = DAY_ZERO) -> date | None:
    """Read a number in a date column as Excel's count of days (1954 to 2119), as 20260304, or as Unix seconds."""
    if 20_000 <= number < 80_000:
        return day_zero + timedelta(int(number))
    if 10**9 <= number < 4 * 10**9:
        return date(1970, 1, 1) + timedelta(int(number) // 86_400)
    found = _COMPACT.fullmatch(str(number))
    return _date(found[1], int(found[2]), int(found[3])) if found else None


def is_no_date(text: str) -> bool:
    """Whether the text stands for no date: a blank, a dash, SAP's `00.00.0000`, or a database's NULL or first day."""
    return bool(re.fullmatch(NO_DATE, text))


def _date_part(text: str) -> str:
    if len(text) > 80:
        return ""
    if not text.isascii():
        text = re.sub("[‐‑–−]", "-", without_accents(text))
    text = " ".join(text.lower().split())
    return _WEEKDAY.sub("", _TIME.sub("", text) if ":" in text else _ORACLES_TIME.sub(r"\1", text))


def _month(word: str) -> int:
    months = [n for n, names in enumerate(_MONTHS, 1) if any(name.startswith(word) for name in names.split())]
    return months[0] if len(months) == 1 else 0


def _date(year: str, month: int, day: int) -> date | None:
    full_year = int(year) if len(year) == 4 else int(year) + (2000 if int(year) < 70 else 1900)
    try:
        return date(full_year, month, day) if 1900 <= full_year <= 2200 or full_year == 9999 else None
    except ValueError:
        return None
