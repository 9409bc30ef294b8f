"""Tells whether a ledger that has a column for each side writes one of the two with a minus sign."""

from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from tieout.core.money import total
from tieout.jobs.journals.inputs.intake import Intake
from tieout.jobs.journals.inputs.storing import Stored
from tieout.tables.sql import Engine


class _Column(NamedTuple):
    total: Decimal
    positive: int
    negative: int


def signed_sides(engine: Engine, tables: Sequence[Stored], intake: Intake) -> dict[str, str]:
    """For the name of each table that balances better if one side's sign is turned, that side.

    All have the same side, or a file of reversals would pass for one of new entries with the other side signed.
    """
    found = [(table, _columns(engine, table)) for table in tables if "debit" in table.columns]
    opposed = [(table, columns) for table, columns in found if _are_opposed(engine, table, **columns)]
    side = "debit" if total(columns["debit"].total for _, columns in opposed) < 0 else "credit"
    for table, columns in opposed:
        place = table.source.place
        if side == "debit":
            text = f"{place}: debits are taken to be written with a minus sign"
            intake.note("negative_debits", f"{text}. If these are all reversals, add the entries that they reverse.")
        else:
            intake.assumed.append(f"{place}: credits are written with a minus sign.")
        if odd := columns[side].positive:
            intake.note("negative_postings", f"{place}: of the {side}s, {odd:,} are positive, and so reduce them.")
    return {table.name: side for table, _ in opposed}


def _columns(engine: Engine, table: Stored) -> dict[str, _Column]:
    def measures(side: str) -> str:
        return (
            f"coalesce(sum({side}), 0), count(CASE WHEN {side} > 0 THEN 1 END), count(CASE WHEN {side} < 0 THEN 1 END)"
        )

    [row] = engine.query(f"SELECT {measures('debit')}, {measures('credit')} FROM {table.name}")
    return {"debit": _Column(*row[:3]), "credit": _Column(*row[3:])}


def _are_opposed(engine: Engine, table: Stored, debit: _Column, credit: _Column) -> bool:
    """The totals tell, unless one is nil. Then it is whichever reading balances more documents."""
    if debit.total and credit.total:
        return (debit.total < 0) != (credit.total < 0)
    sums = f"SELECT sum(debit) AS debits, sum(credit) AS credits FROM {table.name} GROUP BY document"
    votes = "count(CASE WHEN debits = -credits THEN 1 END) - count(CASE WHEN debits = credits THEN 1 END)"
    [(lead,)] = engine.query(f"SELECT {votes} FROM ({sums})")
    return bool(lead > 0 if lead else credit.negative and not (credit.positive or debit.negative))
