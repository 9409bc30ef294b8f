"""Tells the rows that are surely data, and reads their amounts. It never accepts what the SQL of `sieve` would not."""

import polars as pl

from tieout.tables.sql import plain
from tieout.tables.sql.sieve import LIKE_A_LABEL, TOTAL_WORD, DataSigns

_CODE_WITH_A_DIGIT = "^[-A-Za-z_/]*[0-9][-A-Za-z0-9_/]*$"


def is_data(cells: pl.DataFrame, signs: DataSigns) -> pl.Series:
    """Whether each row has the signs of data, given that it has an amount."""
    key = cells[f"c{signs.key}"]
    is_number = _is_number(key)
    sure = is_number if is_number.all() else _is_filled(key) & ~key.str.contains(TOTAL_WORD)
    if len(signs.others) < 2:
        sure &= ~key.str.contains(LIKE_A_LABEL)
    for position in signs.others:
        sure &= _is_filled(cells[f"c{position}"])
    if (is_blank := key == "").any():
        has_label = cells.select(pl.any_horizontal(pl.all().str.contains(TOTAL_WORD))).to_series()
        sure |= is_blank & ~has_label
    for position in signs.unnamed:
        sure &= cells[f"c{position}"] == ""
    for position in signs.may_be_split:
        own, after = cells[f"c{position}"], cells[f"c{position + 1}"]
        if not ((after >= ":") | (after == "") | (own == "")).all():
            sure &= ~(own + "," + after).str.contains(plain.SPLIT_NUMBER)
    return sure


def amounts(cells: pl.Series, notation: plain.Notation) -> pl.Series:
    """An amount is null where the cell is blank, a dash or unusual."""
    values = pl.repeat(None, len(cells), dtype=pl.Decimal(18, notation.scale), eager=True)
    blanks = int((cells == "").sum())
    for form in notation.forms:
        fits = cells.str.contains(form.pattern)
        if fits.sum() == len(cells) - blanks:
            return _value(cells, form, notation, blanks)
        if fits.any():
            values = values.fill_null(_value(cells, form, notation, blanks).set(~fits, None))
        if values.null_count() == blanks:
            break
    return values


def _value(cells: pl.Series, form: plain.NumberForm, notation: plain.Notation, blanks: int) -> pl.Series:
    for character in form.dropped:
        cells = cells.str.replace_all(character, "", literal=True)
    if form.keeps_only_digits:
        cells = cells.str.replace_all(f"[^0-9{notation.mark or ''}]", "")
    if notation.mark == ",":
        cells = cells.str.replace(",", ".", literal=True)
    kind = pl.Decimal(18, notation.scale)
    if (size := cells.cast(kind, strict=False)).null_count() > blanks:
        size = cells.str.strip_chars(" ").cast(kind, strict=False)
    return -size if form.is_negative else size


def are_codes(cells: pl.Series) -> bool:
    """Whether every cell is a number or a code, and so is its own text."""
    return _is_number(cells).all() or cells.str.contains(f"^{plain.CODE}$").all()


def without_codes(cells: pl.Series) -> pl.Series:
    """Put a 0 for each number or code. It is read as well as they are, and is as far from blank."""
    is_code = _is_number(cells)
    if is_code.all():
        return pl.repeat("0", len(cells), eager=True)
    return cells.set(is_code | cells.str.contains(_CODE_WITH_A_DIGIT) & ~cells.str.contains(TOTAL_WORD), "0")


def _is_number(cells: pl.Series) -> pl.Series:
    return cells.cast(pl.UInt64, strict=False).is_not_null()


def _is_filled(cells: pl.Series) -> pl.Series:
    return (cells >= "!") & (cells <= "~")
