"""Rolls a trial balance forward: for each account, opening + lines = closing."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path

from tieout.core.account import ColumnRead, SetAside, TableUsed
from tieout.core.money import ZERO
from tieout.core.problems import InputError, Problems
from tieout.core.source import InputRecord, Location, sha256_of
from tieout.core.words import listed
from tieout.jobs.journals.entries import exact
from tieout.jobs.journals.inputs.columns import BALANCES
from tieout.jobs.journals.inputs.documents import Ledger
from tieout.jobs.journals.inputs.intake import Intake
from tieout.tables import Table, id_key
from tieout.tables.currencies import code_or_sign
from tieout.tables.keys import whole_code
from tieout.tables.sql import Engine

Key = tuple[str, str, str]  # These are the company, the currency and the account.


@dataclass(frozen=True, slots=True)
class Rolled:
    company: str | None
    account: str
    currency: str | None
    opening: Decimal = ZERO
    movement: Decimal = ZERO
    closing: Decimal = ZERO
    is_listed: bool = True

    @property
    def difference(self) -> Decimal:
        return self.closing - self.opening - self.movement


@dataclass(frozen=True, slots=True)
class TrialBalance:
    path: Path
    table: Table
    is_borrowed: bool  # Whether another job has the file, which may then be of another ledger.


def _key(text: str | None) -> str:
    """An account is known by its number, with or without leading zeros, a spreadsheet's `.0` and a name after it."""
    first = re.split(r" |:(?=\D)", id_key(text or ""))[0]
    return whole_code(first).lstrip("0") if first[:1].isdigit() else id_key(text or "")


def roll_forward(
    engine: Engine, ledger: Ledger, balances: Sequence[TrialBalance], intake: Intake, *, by_month: bool
) -> list[Rolled]:
    accounts = set(map(_key, ledger.names["account"].values()))
    tables = [one.table for one in balances if _is_used(one, accounts, intake)]
    if not tables:
        return []
    by_company = len({book[0] for book in ledger.books.values()} - {""}) > 0 and all(
        t.has("company_code") for t in tables
    )
    currencies = sorted(ledger.names["currency"].values())
    by_currency = len(currencies) > 1 and all(table.has("currency") for table in tables)
    main = engine.query("SELECT currency_id FROM cells GROUP BY 1 ORDER BY sum(lines) DESC, 1 LIMIT 1")[0][0]
    currency = ledger.names["currency"].get(main)
    if len(currencies) > 1 and not by_currency:
        others = listed(code for code in currencies if code != currency)
        text = f"The trial balance names no currency, so it is set against the lines in {currency}, not {others}."
        intake.note("balances_in_one_currency", text)
    stated = _stated(tables, by_company, by_currency, currency)

    def rolled(sums: str) -> list[Rolled]:
        found = dict(stated)
        sql = f"SELECT book, currency_id, account_id, sum(debits - credits) FROM {sums} GROUP BY ALL ORDER BY 1, 2, 3"
        for book, currency_id, account_id, net in engine.query(sql):
            code, account = ledger.names["currency"].get(currency_id), ledger.names["account"][account_id]
            company = ledger.books[book][0] if by_company else None
            if by_currency or code == currency:
                key = _key(company), code or "", _key(account)
                row = found.get(key) or Rolled(company, account, code, is_listed=False)
                found[key] = replace(row, movement=exact(row.movement + net, code))
        return [found[key] for key in sorted(found)]

    rows = rolled("sums")
    if by_month and _differing(whole := rolled("cells")) < _differing(rows):
        intake.assumed.append("The trial balance covers the whole ledger, and not only the month under review.")
        return whole
    return rows


def _differing(rows: Iterable[Rolled]) -> int:
    return sum(bool(row.difference) for row in rows)


def _has(table: Table, when: str) -> bool:
    return table.has(f"{when}_balance") or (table.has(f"{when}_debit") and table.has(f"{when}_credit"))


def _is_used(balance: TrialBalance, accounts: set[str], intake: Intake) -> bool:
    table, place = balance.table, Location(balance.table.file, balance.table.sheet)
    own = set(map(_key, table.reporting_to(Problems()).texts("gl_account")))
    if balance.is_borrowed and (len(own & accounts) * 2 < len(accounts) or not _has(table, "opening")):
        return False
    if not _has(table, "opening"):
        intake.set_aside.append(SetAside(place, why := "it has closing balances, but no opening ones"))
        intake.note("no_opening_balances", f"{place} cannot be rolled forward: {why}.")
        return False
    names = {table.position(column.name): column.name for column in table.layout.columns}
    columns = tuple(ColumnRead(header, names.get(place)) for place, header in enumerate(table.headers) if header)
    intake.tables.append(TableUsed(place, BALANCES, len(table), columns))
    intake.inputs.append(InputRecord(table.file, table.sheet, BALANCES, len(table), sha256_of(balance.path)))
    intake.notes += table.notes
    return True


def _amounts(table: Table, when: str) -> list[Decimal]:
    def read(name: str) -> list[Decimal]:
        return [number or ZERO for number in table.numbers(table.position(name) or 0, mixed_currencies=True)]

    if table.has(f"{when}_balance"):
        return read(f"{when}_balance")
    return [debit - abs(credit) for debit, credit in zip(read(f"{when}_debit"), read(f"{when}_credit"), strict=True)]


def _stated(tables: Sequence[Table], by_company: bool, by_currency: bool, currency: str | None) -> Mapping[Key, Rolled]:
    """An account's rows are added up. Where they are of several periods, the first opens and the last closes."""
    problems, rows = Problems(), dict[Key, Rolled]()
    periods: dict[Key, dict[tuple[str | None, ...], list[Decimal]]] = defaultdict(dict)
    owners: dict[tuple[object, ...], Table] = {}
    for source in tables:
        table = source.reporting_to(problems)
        texts = [
            table.texts(name) for name in ("gl_account", "company_code", "currency", "fiscal_year", "fiscal_period")
        ]
        for index, (opening, closing) in enumerate(
            zip(_amounts(table, "opening"), _amounts(table, "closing"), strict=True)
        ):
            account, company, code, *when = (column[index] for column in texts)
            if not account:
                if opening or closing:
                    fix = "Fill it in, or label the row Total."
                    problems.add("The balance has no account.", fix, table.location(index), code="missing_account")
                continue
            company = company if by_company else None
            code = code_or_sign(code or "") or None if by_currency else currency
            key = _key(company), code or "", _key(account)
            if (other := owners.setdefault((key, *when, texts[1][index]), source)) is not source:
                cause = f"Account {account} has balances here and in {other.file}."
                raise InputError.of(cause, "Give one trial balance.", table.location(index), "several_trial_balances")
            rows.setdefault(key, Rolled(company, account, code))
            sums = periods[key].setdefault(tuple(when), [ZERO, ZERO])
            sums[:] = sums[0] + opening, sums[1] + closing
    problems.raise_if_any()
    for key, own in periods.items():
        in_order = list(own.values())
        if all((part or "0").isdecimal() for when in own for part in when):
            in_order = [own[when] for when in sorted(own, key=lambda when: [int(part or 0) for part in when])]
        rows[key] = replace(rows[key], opening=in_order[0][0], closing=in_order[-1][1])
    return rows
