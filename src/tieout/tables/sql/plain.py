"""Writes SQL that reads cells written in a usual way. Each expression is NULL where it is not sure, so it may pass
over a good cell, but it never reads one differently from the in-memory reader."""

import re
from collections import Counter
from dataclasses import dataclass
from decimal import Decimal

from tieout.tables.dates import NO_DATE
from tieout.tables.layout import DateOrder
from tieout.tables.numbers import currency_of, is_number, sign_of
from tieout.tables.sheet import DAY_ZERO, cell_text
from tieout.tables.sql.backend import literal, one_of
from tieout.tables.table import Table

USUAL_SCALE = 4
FULLEST_SCALE = 18
_INTEGERS = ("TINYINT", "SMALLINT", "INTEGER", "BIGINT", "UTINYINT", "USMALLINT", "UINTEGER", "UBIGINT")
# `cell_text` leaves these characters alone. Any other needs Python, as do shielded text, errors and rounded ids.
_UNCHANGED_CHARACTERS = " -~¡-¬®-˿Α-ΡΣ-ωЀ-ҁ‐-‧€™ぁ-ゖァ-ヿ一-鿿가-힣"
_NEEDS_PYTHON = rf"""[^{_UNCHANGED_CHARACTERS}]|^ *(?:"|'[-=+@0-9.,]|="|#[A-Z#]|Err:|[0-9][.,][0-9]+E\+)"""
_FEW_TEXTS = 8
_WORDS = "[A-Za-z0-9]+(?:[-_ ][A-Za-z0-9]+)*"
CODE = "[-A-Za-z0-9_/]+"
_SPACED_THOUSANDS = "|".join(f"(?:{space}[0-9]{{3}}){{1,4}}" for space in " \u00a0\u202f")
_ZONE = "(?:Z| [A-Z]{3})?(?: ?[-+][0-9]{2}(?::?[0-9]{2})?)?"
_TIME = r"(?:[T ][0-9]{1,2}:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]{1,9})?)?(?: ?(?:[AP]M|[ap]m))?" + _ZONE + ")?"
_ORACLES_TIME = r"(?: [0-9]{2}[.][0-9]{2}[.][0-9]{2}(?:[.][0-9]{1,9})?(?: [AP]M)?)?"
_SERIAL = "[2-7][0-9]{4}(?:[.][0-9]{1,12})?"
_YEAR = "(?:19|20)[0-9]{2}"
# Two cells, joined by a comma, that could be one number. A blank or a 0 beside a credit of 120.50 could not.
SPLIT_NUMBER = "(?:(?:^|[^0-9.])[1-9][0-9]{0,2}[^0-9,]*, *[0-9]{3}(?:[.][0-9]+)?|[0-9.][^0-9,]*, *[0-9]{2})[-) €]*$"


@dataclass(frozen=True, slots=True)
class CellSql:
    """`value` reads a cell, and `blank` is true where NULL is its real value."""

    value: str
    blank: str


@dataclass(frozen=True, slots=True)
class NumberForm:
    """A way to write a number. What is left of such a cell without the texts `dropped` can be cast."""

    pattern: str
    dropped: tuple[str, ...] = ()
    keeps_only_digits: bool = False
    is_negative: bool = False


@dataclass(frozen=True, slots=True)
class Notation:
    """How a column's numbers are written. If the decimal `mark` is not known, only whole numbers are read.

    `dash` is a pattern for 0, in a column that has it as a spreadsheet's accounting format writes it.
    """

    mark: str | None
    scale: int
    forms: tuple[NumberForm, ...]
    dash: str | None


def precision(scale: int, whole_digits: int = 9) -> int:
    """Choose 18 digits if they are enough, since both engines are several times slower with 38."""
    return 18 if scale + whole_digits <= 18 else 38


def decimal_type(scale: int, whole_digits: int = 9) -> str:
    scale = max(scale, USUAL_SCALE)
    return f"DECIMAL({precision(scale, whole_digits)}, {min(scale, FULLEST_SCALE)})"


def decimals(number: Decimal) -> int:
    return len(f"{number:f}".partition(".")[2].rstrip("0"))


def as_text(column: str, kind: str) -> str:
    return column if kind == "VARCHAR" else f"CAST({column} AS VARCHAR)"


def is_blank(column: str, kind: str) -> str:
    if kind == "VARCHAR":
        return f"({column} IS NULL OR trim({column}) = '')"
    return f"({column} IS NULL OR isnan({column}))" if kind in ("DOUBLE", "FLOAT") else f"{column} IS NULL"


def is_filled(column: str, kind: str) -> str:
    filled = f"NOT {is_blank(column, kind)}"
    return f"CASE WHEN {column} BETWEEN '!' AND '~' THEN true ELSE {filled} END" if kind == "VARCHAR" else filled


def text(column: str, kind: str, head: Table, name: int | str, suspect: str | None = None) -> CellSql:
    """Read a cell as text, but leave it to the in-memory reader if it matches the pattern `suspect`."""
    if kind == "VARCHAR":
        return CellSql(_written_text(column, head, name, suspect), is_blank(column, kind))
    if kind in (*_INTEGERS, "DATE"):
        return CellSql(as_text(column, kind), "true")
    if kind == "BOOLEAN":
        return CellSql(f"upper({as_text(column, kind)})", "true")
    if kind == "DOUBLE" or kind.startswith("DECIMAL"):
        whole = f"abs({column}) < 1e15 AND {column} = floor({column})"
        return CellSql(f"CASE WHEN {whole} THEN CAST(CAST({column} AS BIGINT) AS VARCHAR) END", is_blank(column, kind))
    return CellSql("CAST(NULL AS VARCHAR)", is_blank(column, kind))


def _written_text(column: str, head: Table, name: int | str, suspect: str | None) -> str:
    """The first test is one that the head suggests nearly every cell will pass, since no other is then tried."""
    unsure = f"{_NEEDS_PYTHON}|{suspect}" if suspect else _NEEDS_PYTHON
    trimmed = f"WHEN NOT regexp_matches({column}, {literal(unsure)}) THEN NULLIF(trim({column}), '')"
    if head.source.dialect and head.source.dialect.framed:  # Every cell of such a list is padded.
        return f"CASE {trimmed} END"
    seen = Counter(head.cells(name))
    words = (cell for cell, _ in seen.most_common() if isinstance(cell, str) and re.fullmatch(_WORDS, cell))
    usual = [word for word in words if not (suspect and re.search(suspect, word))] if len(seen) <= _FEW_TEXTS else []
    if usual:
        likeliest = f"{column} IN ({', '.join(map(literal, usual))})"
    elif not suspect and all(re.fullmatch(CODE, str(cell)) for cell in seen):
        likeliest = f"regexp_matches({column}, '^{CODE}$')"
    elif all(re.fullmatch("[0-9]+", str(cell)) for cell in seen):
        likeliest = f"regexp_matches({column}, '^[0-9]+$')"
    else:
        likeliest = ""
    tidy = f"WHEN NOT regexp_matches({column}, {literal(unsure + '|^ | $|^$')}) THEN {column}"
    return f"CASE {likeliest and f'WHEN {likeliest} THEN {column}'} {tidy} WHEN {column} = '' THEN NULL {trimmed} END"


def number(column: str, kind: str, head: Table, name: int | str) -> CellSql:
    scale = _scale(head, name)
    if stored := re.fullmatch(r"DECIMAL\(\d+, ?(\d+)\)", kind):
        scale = max(scale, int(stored[1]))
    scale = min(scale, FULLEST_SCALE)
    target = decimal_type(scale)
    cast = f"TRY_CAST({column} AS {target})"
    if not head.is_as_written(name):
        value = f"CAST(NULL AS {target})"
    elif kind in _INTEGERS or stored:
        value = cast if scale <= 9 else f"CASE WHEN abs({column}) < 1e17 THEN {cast} END"
    elif kind == "DOUBLE":
        # The reader takes a float to 15 digits, so one this near to a shorter number is that number.
        near = f"abs(CAST({cast} AS DOUBLE) - {column}) <= abs({column}) * 2.3e-16"
        value = f"CASE WHEN abs({column}) < 1e{15 - scale} AND {near} THEN {cast} END"
    elif kind == "FLOAT":
        value = _written_number(as_text(column, kind), _notation(".", scale, []))
    elif kind == "VARCHAR":
        value = _written_number(column, notation(head, name))
    else:
        value = f"CAST(NULL AS {target})"
    return CellSql(value, is_blank(column, kind))


def _scale(head: Table, name: int | str) -> int:
    most = max(decimals(value) for value in [Decimal(0), *head.numbers(name)] if value is not None)
    return min(max(most, USUAL_SCALE), FULLEST_SCALE)


def notation(head: Table, name: int | str) -> Notation:
    written = [cell for cell in map(cell_text, head.cells(name)) if cell]
    return _notation(head.decimal_mark(name), _scale(head, name), written)


def _notation(mark: str | None, scale: int, written: list[str]) -> Notation:
    """The usual forms, the cheapest first."""
    group = {".": ",", ",": "."}.get(mark or "", "")
    part = f"(?:[{mark}][0-9]{{1,{scale}}}0*)?" if mark else ""
    bare = f"[0-9]{{1,17}}{part}"
    digits = f"(?:[0-9]{{1,17}}|[1-9][0-9]{{0,2}}(?:[{group}][0-9]{{3}}){{1,4}}){part}" if mark else bare
    groups = (group,) if mark else ()
    forms = [
        NumberForm(f"^ *-?{digits} *$", groups),
        NumberForm(f"^ *{digits}- *$", (*groups, "-"), is_negative=True),
    ]
    if not any(group and group in cell for cell in written):
        forms.insert(0, NumberForm(f"^ *-?{bare} *$"))
    symbol = next((found for cell in written if (found := currency_of(cell))), None)
    sign = f"(?:{re.escape(symbol)} ?)?" if symbol else ""
    after = f"(?: ?{re.escape(symbol)})?" if symbol else ""
    spaced = f"(?:{digits}|[1-9][0-9]{{0,2}}(?:{_SPACED_THOUSANDS}|(?:'[0-9]{{3}}){{1,4}}){part})"
    minus = rf"- ?{sign}{spaced}|{sign}-{spaced}|{sign}\({spaced}\)|\({sign}{spaced}\)"
    negative = f"(?:(?:{minus}){after}|{sign}{spaced} ?CR)"
    symbols = (symbol,) if symbol else ()
    forms += [
        NumberForm(rf"^ *(?:\+?{sign}{spaced}{after}|{sign}{spaced} ?DR) *$", symbols, keeps_only_digits=True),
        NumberForm(f"^ *{negative} *$", symbols, keeps_only_digits=True, is_negative=True),
    ]
    dash = f"^ *{sign} *-{after} *$"
    return Notation(mark, scale, tuple(forms), dash if any(re.match(dash, cell) for cell in written) else None)


def _written_number(column: str, notation: Notation) -> str:
    def value(form: NumberForm) -> str:
        text = column
        for dropped in form.dropped:
            text = f"replace({text}, {literal(dropped)}, '')"
        if form.keeps_only_digits:
            text = f"regexp_replace({text}, '[^0-9{notation.mark or ''}]', '', 'g')"
        if notation.mark == ",":
            text = f"replace({text}, ',', '.')"
        return f"{'-' * form.is_negative}TRY_CAST({text} AS {decimal_type(notation.scale)})"

    cases = [f"WHEN regexp_matches({column}, {literal(form.pattern)}) THEN {value(form)}" for form in notation.forms]
    if notation.dash:
        cases.insert(1, f"WHEN regexp_matches({column}, {literal(notation.dash)}) THEN 0")
    return f"CASE {' '.join(cases)} END"


def may_be_split(head: Table, position: int) -> str:
    """Write a condition that holds if this cell and the next could be the halves of an unquoted `1,200`."""
    texts = {p: [t for t in map(cell_text, head.cells(p)[:200]) if t] for p in range(position, len(head.headers))}
    own, after = texts.pop(position), f"c{position + 1}"
    if not texts:
        return "false"
    word_columns = [p for p, cells in texts.items() if not any(map(is_number, cells))]
    is_one = f"regexp_matches(concat(c{position}, ',', {after}), {literal(SPLIT_NUMBER)})"
    if position + 1 in word_columns:
        return f"CASE WHEN {after} >= ':' THEN false ELSE {is_one} END"
    # Whole amounts are common beside another number, so further evidence of a split is needed there.
    signs = [f"regexp_matches(c{p}, '^[-+( $€£]*[0-9.,]+[-)% €]*$')" for p in word_columns]
    signs += [f"regexp_matches({after}, '^ *0[0-9]')"] * (not any(re.match("0[0-9]", t) for t in texts[position + 1]))
    sign = "true" if all(re.search(r"\.\d\d\D*$", text) for text in own) else " OR ".join(signs) or "false"
    return f"CASE WHEN c{position} LIKE '%.__' OR c{position} = '' THEN false WHEN {is_one} THEN {sign} END"


def signed(amount: str, head: Table, name: str, side: str) -> str:
    """Give `amount` the sign that the debit/credit column calls for, going by how the head writes its credits."""
    position = head.sign_position
    assert position is not None
    sides = [cell_text(cell) for cell in head.cells(position)]
    marked = zip(sides, head.numbers(head.position(name) or 0), strict=True)
    credit = next((value for mark, value in marked if value and sign_of(mark) == -1), None)
    debits, credits = (
        one_of(f"trim({side})", (mark for mark in sorted({"S", "H", "D", "C", *sides}) if sign_of(mark) == sign))
        for sign in (1, -1)
    )
    cases = f"WHEN {debits} OR {amount} = 0 THEN {amount}"
    if credit is not None:
        same_way = f"{credits} AND {amount} {'>' if credit > 0 else '<'} 0"
        cases += f" WHEN {same_way} THEN {'-' if credit > 0 else ''}{amount}"
    return f"CASE {cases} END"


def day(column: str, kind: str, head: Table, name: int | str) -> CellSql:
    blank = is_blank(column, kind)
    if kind == "DATE" or kind.startswith("TIMESTAMP"):
        return CellSql(f"CAST({column} AS DATE)", blank)
    if kind != "VARCHAR" and kind not in _INTEGERS:
        return CellSql("CAST(NULL AS DATE)", blank)
    written = as_text(column, kind)
    forms = _date_forms(head.date_order(name))
    different = list(dict.fromkeys(head.cells(name)))  # The last are those that were fetched to prove the order.
    sample = [cell_text(cell) for cell in (*different[:200], *different[200:][-50:])]
    uses = Counter(pattern for pattern in forms for cell in sample if re.fullmatch(pattern, cell))
    patterns = [pattern for pattern, _ in uses.most_common()] or list(forms)[:1]

    def case(pattern: str, margin: str, cell: str) -> str:
        part, form = forms[pattern][0].replace("#", cell), forms[pattern][1]
        value = f"TRY_CAST({part} AS DATE)" if form == "%Y-%m-%d" else f"CAST(try_strptime({part}, '{form}') AS DATE)"
        return f"WHEN regexp_matches({written}, {literal(f'^{margin}{pattern}{margin}$')}) THEN {value}"

    cases = [case(patterns[0], "", written), *(case(pattern, " *", f"trim({written})") for pattern in patterns)]
    is_no_date = f"regexp_matches({written}, {literal(f'^ *(?:{NO_DATE}) *$')})"
    return CellSql(f"CASE {' '.join(cases)} END", f"({blank} OR {is_no_date})")


def same_day_and_month(gap: str) -> str:
    """A pattern for the start of a date such as 1 January, which reads the same in either order."""
    numbers = (f"0?{number}" if number < 10 else number for number in range(1, 13))
    return f"(?:{'|'.join(f'{number}{gap}{number}' for number in numbers)}){gap}"


def _date_forms(order: DateOrder | None) -> dict[str, tuple[str, str]]:
    """Give each pattern the SQL that takes the date out of the cell, shown as #, and the date's format."""
    forms = {
        f"{_YEAR}-[0-9]{{2}}-[0-9]{{2}}": ("#", "%Y-%m-%d"),
        f"{_YEAR}[0-9]{{4}}": ("#", "%Y%m%d"),
        f"[0-9]{{1,2}}-[A-Za-z]{{3}}-{_YEAR}": ("#", "%-d-%b-%Y"),
        "[0-9]{1,2}-[A-Za-z]{3}-[0-5][0-9]": ("#", "%-d-%b-%y"),
        f"[0-9]{{1,2}} [A-Za-z]{{3}} {_YEAR}": ("#", "%-d %b %Y"),
        f"[A-Za-z]{{3}} [0-9]{{1,2}}, {_YEAR}": ("#", "%b %-d, %Y"),
    }
    for year, form in ((_YEAR, "%-d-%b-%Y"), ("[0-5][0-9]", "%-d-%b-%y")):
        for time in (_TIME.replace("[T ]", " "), _ORACLES_TIME):
            forms[f"[0-9]{{1,2}}-[A-Za-z]{{3}}-{year}{time}"] = ("regexp_extract(#, '^[^ ]+', 0)", form)
    forms[_SERIAL] = (f"{literal(DAY_ZERO)} + TRY_CAST(left(#, 5) AS INTEGER)", "%Y-%m-%d")
    for gap in "-/.":
        forms[f"{_YEAR}[{gap}][0-9]{{2}}[{gap}][0-9]{{2}}{_TIME}"] = ("left(#, 10)", f"%Y{gap}%m{gap}%d")
        first = f"%-m{gap}%-d{gap}" if order == "mdy" else f"%-d{gap}%-m{gap}"
        pattern = f"[0-9]{{1,2}}[{gap}][0-9]{{1,2}}[{gap}]" if order else same_day_and_month(f"[{gap}]")
        forms[pattern + _YEAR] = ("#", f"{first}%Y")
        forms[f"{pattern}{_YEAR}{_TIME}"] = ("regexp_extract(#, '^[^ T]+', 0)", f"{first}%Y")
        forms[f"{pattern}[0-5][0-9]{_TIME}"] = ("regexp_extract(#, '^[^ T]+', 0)", f"{first}%y")
    return forms
