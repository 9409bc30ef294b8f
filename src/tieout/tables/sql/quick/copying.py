"""Leaves a file's sure rows as typed Parquet files, one for each block, and a file of the rest."""

from collections.abc import Callable
from functools import reduce
from itertools import count
from operator import or_
from pathlib import Path
from shutil import rmtree
from tempfile import mkdtemp

import polars as pl

from tieout.tables.sql import plain
from tieout.tables.sql.backend import Delimited
from tieout.tables.sql.duck import Duck
from tieout.tables.sql.quick import sure
from tieout.tables.sql.quick.blocks import Blocks, NotQuick
from tieout.tables.sql.quick.passing import sure_parts
from tieout.tables.sql.quick.values import Values
from tieout.tables.sql.sieve import CellReader, RowFilter
from tieout.tables.sql.stored_fields import MOST_DIGITS, StoredFields

BLOCK_BYTES = 20_000_000
_ROWS_IN_A_GROUP = 40_000  # So few fit in the processor's cache while they are written.
_MOST_UNITS = 10**18

# It gives the value of each cell of a column, and whether that is sure.
ColumnReader = Callable[[pl.Series], tuple[pl.Series, pl.Series | bool]]


def copy_quickly(
    duck: Duck, text: Delimited, rows: RowFilter, stored: StoredFields, label: str
) -> tuple[dict[Path, int], Path] | None:
    """The files of the sure rows, and that of the rest. None if that would not be quicker.

    Each comes with the number of its block's first row, from which its `row_no` counts. In a block whose keys all have
    a `key_number`, their text is NULL.
    """
    folder = Path(mkdtemp(dir=duck.scratch))
    try:
        blocks = Blocks(text, BLOCK_BYTES)
        writer = _BlockWriter(duck, blocks.width, rows, stored, folder)
        if (sample := blocks.cells(blocks.sample())) is not None:
            writer.typed(sample)  # SQL is asked about a year's days at once, and not about each as it comes.
        parts = sure_parts(blocks, writer.write, folder / "rest", duck.threads, label)
        files = {path: text.skip + 1 + above for above, path in parts}
    except NotQuick:
        rmtree(folder)
        return None
    return (files, folder / "rest") if files else None


class _BlockWriter:
    def __init__(self, duck: Duck, width: int, rows: RowFilter, stored: StoredFields, folder: Path) -> None:
        cells = rows.cell_readers()
        amounts = [name for name, field in stored.fields.items() if field.kind == "number"]
        signs = rows.data_signs(amounts, width)
        if signs is None or cells.keys() != stored.fields.keys():
            raise NotQuick
        self._signs, self._stored, self._folder, self._numbers = signs, stored, folder, count()
        self._columns = {name: cell.column for name, cell in cells.items()}
        self._notations = {name: _usual(rows.notation(name)) for name in amounts}
        self._texts = {name: _text_reader(duck, name, cells[name], stored) for name in cells if name not in amounts}

    def write(self, cells: pl.DataFrame) -> tuple[Path, pl.Series]:
        (lines, is_sure), key = self.typed(cells), self._stored.key
        places = pl.int_range(lines.height, dtype=pl.Int32)
        lines = lines.with_columns(key_number=_key_numbers(lines[key]), row_no=places)
        lines = _in_order(lines if is_sure.all() else lines.filter(is_sure), key)
        if not lines["key_number"].has_nulls():
            lines = lines.with_columns(pl.lit(None, pl.String).alias(key))
        path = self._folder / f"{next(self._numbers):06}.parquet"
        lines.write_parquet(path, compression="uncompressed", row_group_size=_ROWS_IN_A_GROUP)
        return path, is_sure

    def typed(self, block: pl.DataFrame) -> tuple[pl.DataFrame, pl.Series]:
        """The block's rows as they are stored, and whether each is sure."""
        is_sure, columns, figures = sure.is_data(block, self._signs), {}, []
        for name, field in self._stored.fields.items():
            cells = block[self._columns[name]]
            if name in self._texts:
                columns[name], is_read = self._texts[name](cells)
            else:
                columns[name], is_read, is_figure = _amounts(cells, self._notations[name], field.limit)
                figures.append(is_figure)
            is_sure &= is_read
        for name, search in self._stored.searches.items():
            columns[name] = columns[search.field].str.contains(search.pattern)
        return pl.DataFrame(columns), is_sure & reduce(or_, figures)


def _key_numbers(keys: pl.Series) -> pl.Series:
    lengths = keys.str.len_bytes().clip(0, MOST_DIGITS + 1)
    ones = pl.Series([*(10**length for length in range(MOST_DIGITS + 1)), None])[lengths]
    codes = keys.cast(pl.Int64, strict=False) + ones
    is_signed = keys < "0"
    return codes.set(is_signed, None) if is_signed.any() else codes


def _in_order(lines: pl.DataFrame, key: str) -> pl.DataFrame:
    """With its blocks sorted, a file in any order can be read range by range."""
    order = lines[key if lines["key_number"].has_nulls() else "key_number"]
    return lines if order.is_sorted() else lines.rechunk()[order.arg_sort()]


def _usual(notation: plain.Notation | None) -> plain.Notation:
    if notation is None or notation.scale != plain.USUAL_SCALE:
        raise NotQuick
    return notation


def _amounts(cells: pl.Series, notation: plain.Notation, limit: int | None) -> tuple[pl.Series, pl.Series, pl.Series]:
    """Each cell's amount, whether that is sure, and whether it is written in figures."""
    is_dash = cells.str.contains(notation.dash) if notation.dash else None
    cells = cells if is_dash is None else cells.set(is_dash, "")
    amounts = sure.amounts(cells, notation)
    is_within = amounts.to_physical().abs() < (limit * 10**notation.scale if limit else _MOST_UNITS)
    with_zeros = amounts if is_dash is None else amounts.fill_null(0).zip_with(is_dash, amounts).cast(amounts.dtype)
    return with_zeros, is_within.fill_null(cells == ""), amounts.is_not_null()


def _text_reader(duck: Duck, name: str, cell: CellReader, stored: StoredFields) -> ColumnReader:
    is_text = name not in stored.formulas and stored.fields[name].kind != "date"
    if is_text and cell.is_raw:
        return lambda cells: (cells, True)
    values = Values(duck, name, cell, stored.value(name))
    if is_text:
        return lambda cells: (cells, True) if sure.are_codes(cells) else values.of(cells)
    return values.of
