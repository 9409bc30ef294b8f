"""Tells a bank statement from other tables, and reads the money that came in."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from decimal import Decimal
from pathlib import Path

from tieout.core.problems import InputError, Problems
from tieout.core.source import Location
from tieout.core.words import without_accents
from tieout.jobs.fees.cash.model import BankStatement, Credit
from tieout.jobs.fees.cash.months import month_named
from tieout.jobs.fees.statements import column_words
from tieout.jobs.fees.statements.column_words import words_of
from tieout.jobs.fees.vendor_names import is_mentioned
from tieout.tables import Column, Layout, ReadOptions, Sheet, Table, cell_text, find_tables, is_pdf, read_sheets
from tieout.tables.currencies import code_of
from tieout.tables.headers import is_value
from tieout.tables.layout import Kind
from tieout.tables.numbers import currency_code, sign_of
from tieout.tables.sheet import filled

_HEAD_ROWS = 200
_COMMON_CURRENCY = re.compile("USD|EUR|GBP|CHF|CAD|AUD|NZD|JPY|SEK|NOK|DKK|PLN|CZK|HUF|BRL|MXN|INR|SGD|HKD|ZAR|AED|CNY")


def _column(name: str, kind: Kind, aliases: str, *, required: bool = False) -> Column:
    return Column(name, kind, tuple(" ".join(alias.split()) for alias in aliases.split(",")), required)


_DATE = _column(
    "booking date",
    "date",
    """posting date, post date, posted date, date posted, completed date, date completed, date completed (UTC), date,
    date (UTC), transaction date, entry date, Buchungstag, Buchungsdatum, Buchung, Datum, boekdatum, transactiedatum,
    date opération, date de l'opération, date comptable, fecha, fecha operación, data, data contabile, bokført dato,
    bokføringsdato, bokföringsdag, dato, value date, Wertstellung, Valutadatum, date de valeur""",
    required=True,
)
_AMOUNT = _column(
    "amount", "number", "transaction amount, value, Betrag, Umsatz, bedrag, montant, importe, importo, beløp, belopp"
)
_IN = _column(
    "money in",
    "number",
    """paid in, credit, credits, credit amount, amount credit, deposit, deposits, deposit amount, in, inflow, receipts,
    received, Haben, Gutschrift, Eingang, Zahlungseingang, bij, abono, ingreso, entrate, inn, inn på konto""",
)
_OUT = _column(
    "money out",
    "number",
    """paid out, debit, debits, debit amount, amount debit, withdrawal, withdrawals, withdrawal amount, out, outflow,
    payments, spent, Soll, Belastung, Lastschrift, Ausgang, Zahlungsausgang, af, cargo, uscite, ut, ut fra konto""",
)
_BALANCE = _column(
    "balance",
    "number",
    """running balance, running bal., closing balance, account balance, available balance, ledger balance, Saldo,
    Saldo nach Buchung, Kontostand, saldo na mutatie, solde""",
)
_CURRENCY = _column("currency", "text", "currency code, ccy, account currency, Währung, Waehrung, devise, moneda, munt")
_SIDE = _column("Af Bij", "text", "credit debit indicator, direction, in/out, type, transaction type, details")


def _required(column: Column) -> Column:
    return Column(column.name, column.kind, column.aliases, True)


BANK_LAYOUTS = (
    Layout("bank, in and out", (_DATE, _required(_IN), _required(_OUT), _BALANCE, _CURRENCY), 1),
    Layout("bank, signed", (_DATE, _required(_AMOUNT), _BALANCE, _CURRENCY, _SIDE)),
)
_SIDES = {"bij": 1, "in": 1, "credit": 1, "crdt": 1, "af": -1, "out": -1, "debit": -1, "dbit": -1}
_BANK = re.compile(
    r"\b(bank(ing|statement)?|checking|chequing|current account|konto\w*|girokonto|umsatze|iban|sort code|rekening\w*"
    r"|releve|extracto)\b"
)
_BANKS_COLUMN = re.compile(
    r"verwendungszweck|buchungstext|auftraggeber|begunstigter|beguenstigter|counter ?party|tegenrekening|payee"
    r"|\biban\b|sort code|narrative|libelle|check or slip"
)
_LEDGERS_COLUMN = re.compile(
    r"\bwbs\b|journal|\bg ?l\b|ledger(?! balance)|cost (element|center|centre)|company code|document|voucher|\bafe\b"
    r"|\basset\b|sachkonto|kostenstelle"
)
_NO_MOVEMENT = re.compile(r"balance|saldo|kontostand|solde|total|summe|brought|carried", re.IGNORECASE)


def is_named_as_a_banks(path: Path, vendor: str = "") -> bool:
    """A word that is part of the `vendor`'s name, as in `Harbor Bank`, does not count."""
    own = words_of(vendor).split()
    return bool(_BANK.search(" ".join(word for word in words_of(path.stem).split() if word not in own)))


def is_bank_statement(path: Path, vendors: Sequence[str] = ()) -> bool:
    """Whether the head of a file lists an account's movements, and is neither a ledger nor a list of sales.

    Where nothing else tells, it is enough that some of its credits, but not all its lines, are from one of `vendors`.
    """
    with suppress(InputError):
        tables = _tables(_sheets(path, _HEAD_ROWS), ReadOptions(), Problems())
        return any(_may_be_a_banks(t) and (_looks_like_a_banks(t, path) or _is_paid_by(t, vendors)) for t in tables)
    return False


def _sheets(path: Path, max_rows: int | None = None) -> list[Sheet]:
    if not is_pdf(path):
        return read_sheets(path, max_rows=max_rows)
    from tieout.tables.pdf import dated_lines, read_pdf

    return [read_pdf(path, path.name)] if dated_lines(path) > 1 else []


def _tables(sheets: Sequence[Sheet], options: ReadOptions, problems: Problems) -> Iterator[Table]:
    return (
        table for sheet in sheets if not sheet.hidden for table in find_tables(sheet, BANK_LAYOUTS, options, problems)
    )


def _may_be_a_banks(table: Table) -> bool:
    headers = map(words_of, table.headers)
    if any(map(column_words.NET.matches, table.headers)) or any(map(_LEDGERS_COLUMN.search, headers)):
        return False
    if fees := [at for at, header in enumerate(table.headers) if column_words.FEE.matches(header)]:
        # Some banks have a column for their own charges. A vendor's statement has a fee on most of what comes in.
        charged = zip(*(table.numbers(at, mixed_currencies=True) for at in fees), strict=True)
        on_credits = [any(row) for row, amount in zip(charged, _amounts(table), strict=True) if amount > 0]
        return table.has("balance") and 10 * sum(on_credits) <= len(on_credits)
    return True


def _looks_like_a_banks(table: Table, path: Path) -> bool:
    headers = list(map(words_of, table.headers))
    is_said = any(_BANK.search(words_of(text)) for text in (path.stem, table.sheet or "", *_titles(table)))
    is_two_sided = table.has("money in") and not any(header.startswith("account") for header in headers)
    return is_said or table.has("balance") or is_two_sided or any(map(_BANKS_COLUMN.search, headers))


def _is_paid_by(table: Table, vendors: Sequence[str]) -> bool:
    named = [any(is_mentioned(text, vendor) for vendor in vendors) for text in _texts(table)]
    from_them = [amount > 0 for amount, is_named in zip(_amounts(table), named, strict=True) if is_named]
    return any(from_them) and not all(named)


def _texts(table: Table) -> list[str]:
    """All that each line says beside its date and its figures."""
    figures = {table.position(column.name) for column in (_DATE, _AMOUNT, _IN, _OUT, _BALANCE, _CURRENCY)}
    columns = [table.cells(at) for at in range(len(table.headers)) if at not in figures]
    return [" ".join(filled([cells[index] for cells in columns])) for index in range(len(table))]


def read_bank_statements(path: Path, options: ReadOptions) -> list[BankStatement]:
    """Each table of movements in a file. Raises InputError for a date or an amount that cannot be read."""
    problems = Problems()
    tables = [t for t in _tables(_sheets(path), options, problems) if _may_be_a_banks(t.reporting_to(Problems()))]
    for table in tables:
        for place in _blank_amounts(table):
            problems.add("The movement has no amount.", "Fill it in, or write 0.", place, code="blank_amount")
    found = [statement for table in tables if (statement := _statement(table, path))]
    problems.raise_if_any()
    if not found:
        raise InputError.of("It has no dated movement.", "Export it again.", Location(path.name), "no_movements")
    return found


def _blank_amounts(table: Table) -> Iterator[Location]:
    """The dated lines that lack an amount. A line of balances needs none, nor one that leaves the balance as is."""
    names = [_IN.name, _OUT.name] if table.has(_IN.name) else [_AMOUNT.name]
    balances = [cell_text(cell) for cell in table.cells(_BALANCE.name)]
    cells = zip(table.dates(_DATE.name, quiet=True), _texts(table), *map(table.cells, names), strict=True)
    for index, (day, text, *amounts) in enumerate(cells):
        if filled(amounts) or _NO_MOVEMENT.search(text):
            continue
        is_unmoved = balances[index] in (*balances[max(index - 1, 0) : index], *balances[index + 1 : index + 2])
        if (text and not is_unmoved) if balances[index] else day:
            yield table.location(index, names[0])


def _statement(table: Table, path: Path) -> BankStatement | None:
    amounts, days = _amounts(table), _days(table)
    if not (dated := list(filter(None, days))):
        return None
    whole = _currency(table, path)
    currencies = [code_of(text or "") or whole for text in table.texts("currency")]
    credits_ = tuple(
        Credit(table.location(index), day, currency, amount, text)
        for index, (day, currency, amount, text) in enumerate(
            zip(days, currencies, amounts, _texts(table), strict=True)
        )
        if day and amount > 0
    )
    # A month's statement begins with the month, however late its first movement. It may have been saved before its end.
    first, month = min(dated), month_named(path.stem)
    first = month.first_day if month and month.first_day <= first <= month.last_day else first
    named = frozenset(filter(None, currencies))
    return BankStatement(Location(table.file, table.sheet), len(dated), first, max(dated), named, credits_)


def _days(table: Table) -> list[date | None]:
    """A bank may write the date only on a day's first line, and put words in its place on a line of balances."""
    days, last = table.dates(_DATE.name, quiet=True), None
    lines = zip(table.cells(_DATE.name), table.indexes, _amounts(table), strict=True)
    for index, (cell, row, amount) in enumerate(lines):
        if days[index] or not amount:
            last = days[index] or last
        elif is_value(cell) and cell_text(cell):
            return table.dates(_DATE.name)  # This reports it.
        elif not any(map(_NO_MOVEMENT.search, filled(table.source.rows[row]))):
            if cell_text(cell):
                return table.dates(_DATE.name)
            days[index] = last
    return days


def _amounts(table: Table) -> list[Decimal]:
    """What each line adds to the account. A bank's credit is money in, which is the reverse of a ledger's."""

    def numbers(name: str) -> list[Decimal]:
        position = table.position(name)
        assert position is not None
        return [number or Decimal(0) for number in table.numbers(position, mixed_currencies=True)]

    if table.has(_IN.name):
        return [abs(came) - abs(went) for came, went in zip(numbers(_IN.name), numbers(_OUT.name), strict=True)]
    amounts = numbers(_AMOUNT.name)
    marks = [re.search(r"(?i)(?<![a-z])(cr|dr)(?![a-z])", cell_text(cell)) for cell in table.cells(_AMOUNT.name)]
    sides = [-(sign_of(mark[0]) or 0) if mark else 0 for mark in marks]
    if not any(sides) and min(amounts, default=0) >= 0:
        if table.sign_position is not None:
            sides = [-(sign_of(cell_text(cell)) or 0) for cell in table.cells(table.sign_position)]
        else:
            sides = [_SIDES.get(cell_text(cell).casefold(), 0) for cell in table.cells(_SIDE.name)]
    return [side * abs(amount) if side else amount for side, amount in zip(sides, amounts, strict=True)]


def _titles(table: Table) -> list[str]:
    return [text for row in table.source.rows[: table.header_indexes.start] for text in filled(row)]


def _currency(table: Table, path: Path) -> str | None:
    """The account's currency, as its amounts, its titles or its file's name give it. `$` may be any dollar."""
    stated = (table.currency(column.name) for column in (_AMOUNT, _IN, _BALANCE) if table.has(column.name))
    if written := next((text for text in stated if text and text != "$"), None):
        return currency_code(written)
    for text in (" ".join(_titles(table)), path.stem):
        # Many words are also the code of some currency, such as ALL and TOP.
        words = re.findall(r"[A-Za-z]+|[€£]", without_accents(text))
        codes = {code for word in words if _COMMON_CURRENCY.fullmatch(code := currency_code(word.upper()))}
        if len(codes) == 1:
            return codes.pop()
    return None
