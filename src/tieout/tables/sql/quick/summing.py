"""Leaves the sums of a file's sure rows, and a file of the rest."""

from collections import defaultdict
from decimal import Decimal
from pathlib import Path
from tempfile import mkdtemp

import polars as pl

from tieout.tables.sql import plain
from tieout.tables.sql.backend import Delimited, literal
from tieout.tables.sql.duck import Duck
from tieout.tables.sql.grouping import Fact, Grouping
from tieout.tables.sql.quick import sure
from tieout.tables.sql.quick.blocks import Blocks, NotQuick
from tieout.tables.sql.quick.lookup import Lookup
from tieout.tables.sql.quick.passing import sure_parts
from tieout.tables.sql.quick.totals import Totals, group_hashes
from tieout.tables.sql.sieve import RowFilter

BLOCK_BYTES = 5_000_000


def sum_quickly(
    duck: Duck, text: Delimited, rows: RowFilter, grouping: Grouping, label: str
) -> tuple[str, Path] | None:
    """SQL for the groups of the sure rows, and the file of the rest. None if that would not be quicker."""
    folder = Path(mkdtemp(dir=duck.scratch))
    rest = folder / "rest"
    try:
        blocks = Blocks(text, BLOCK_BYTES)
        reader = _BlockReader(duck, blocks.width, rows, grouping)
        totals = Totals(folder, 10**reader.notation.scale)
        for _, lines in sure_parts(blocks, reader.read, rest, duck.threads, label):
            totals.add(lines)
        groups = totals.groups()
    except NotQuick:
        return None
    if groups is None:
        return None
    repeating = _groups_with_repeats(duck, folder, label) if grouping.identity else []
    groups.with_columns(
        *(fact for key, lookup in reader.lookups.items() for fact in lookup.meanings[groups[key]].drop("no_fact")),
        sign=pl.col("_sign").cast(pl.Int8) - 1,
        amount=pl.col("units").cast(pl.Decimal(38, 0)),
        repeats=group_hashes(groups).is_in(pl.Series(repeating, dtype=pl.UInt64).implode()),
    ).select(grouping.columns).write_parquet(folder / "sums", compression="uncompressed")
    unit = literal(Decimal(1).scaleb(-reader.notation.scale))
    return f"SELECT * REPLACE (amount * {unit} AS amount) FROM {duck.parquet_files(folder / 'sums')}", rest


def _groups_with_repeats(duck: Duck, folder: Path, label: str) -> list[int]:
    """DuckDB compares the rows' identities, since it can do so in little memory."""
    repeated = f"SELECT DISTINCT min(hash) FROM {duck.parquet_files(folder)} GROUP BY identity HAVING count(*) > 1"
    return [number for (number,) in duck.rows(repeated, label)]


class _BlockReader:
    """Turns each block into a few narrow columns for its sure rows."""

    def __init__(self, duck: Duck, width: int, rows: RowFilter, grouping: Grouping) -> None:
        readers, signs = rows.cell_readers(), rows.data_signs([grouping.amount], width)
        notation = rows.notation(grouping.amount)
        if signs is None or notation is None or plain.precision(notation.scale) > 18 or rows.has_limits:
            raise NotQuick
        self._signs, self.notation = signs, notation
        self._amount = readers.pop(grouping.amount).column
        self._identity = [readers[name].column for name in grouping.identity]
        by_fields: dict[tuple[str, ...], dict[str, Fact]] = defaultdict(dict)
        by_fields |= {(name,): {} for name, reader in readers.items() if not reader.is_raw}
        for name, fact in grouping.facts.items():
            by_fields[fact.fields][name] = fact
        self.lookups = {
            f"_{number}": Lookup(
                duck,
                {name: readers[name] for name in fields},
                facts,
                grouping.day if fields == (grouping.day,) else None,
            )
            for number, (fields, facts) in enumerate(by_fields.items())
        }
        self._dated = next((f"_{n}" for n, fields in enumerate(by_fields) if fields == (grouping.day,)), None)

    def read(self, cells: pl.DataFrame) -> tuple[pl.DataFrame, pl.Series]:
        answers = {name: lookup.answers(cells) for name, lookup in self.lookups.items()}
        needed = {name: numbers for name, (numbers, _) in answers.items()}
        needed["units"] = units = sure.amounts(cells[self._amount], self.notation).to_physical().cast(pl.Int64)
        is_sure = sure.is_data(cells, self._signs)
        for column in needed.values():
            if column.has_nulls():
                is_sure &= column.is_not_null()
        needed["_sign"] = (units.sign() + 1).cast(pl.UInt32)
        days = answers[self._dated][1] if self._dated else None
        lines = pl.DataFrame(
            needed | {"day": pl.repeat(None, len(units), dtype=pl.Date, eager=True) if days is None else days}
        )
        if self._identity:
            lines = lines.with_columns(identity=self._identities(cells, lines))
        return lines if is_sure.all() else lines.filter(is_sure), is_sure

    def _identities(self, cells: pl.DataFrame, lines: pl.DataFrame) -> pl.Series:
        """Two rows that differ may, once in a very great while, have the same hash. They are only said to repeat."""
        parts = cells.select(pl.col(self._identity).str.strip_chars())
        is_filled = parts.select(pl.all_horizontal(pl.all() != "")).to_series()
        hashes = parts.with_columns(group=group_hashes(lines), units=lines["units"]).hash_rows()
        return hashes.set(~is_filled, None)
