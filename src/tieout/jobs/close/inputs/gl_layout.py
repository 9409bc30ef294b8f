"""Tells a trial balance from everything else that has an account and an amount, and finds its columns."""

import re
from collections.abc import Mapping
from dataclasses import replace

from tieout.core.period import Period
from tieout.core.problems import Problems
from tieout.jobs.close.inputs.layouts import COMPANY, COMPANY_CODE, LAYOUTS, MASTER, MASTER_MARKS, WBS, with_aliases
from tieout.jobs.close.inputs.ledger import account_key
from tieout.jobs.close.rules.policy import Policy
from tieout.tables import Column, Layout, ReadOptions, Sheet, Table, cell_text, find_tables, header_key
from tieout.tables.dates import parse_date
from tieout.tables.headers import positions_of
from tieout.tables.layout import Kind
from tieout.tables.sheet import filled

GL = "GL balances"
_TITLE_ROWS = 30


def _column(name: str, kind: Kind, aliases: str) -> Column:
    return Column(name, kind, tuple(aliases.split(", ")))


def _side(side: str, short: str, german: str) -> tuple[Column, Column, Column]:
    """One side's closing balance, its opening balance, and the column that is either its balance or its movement."""

    def spellings(times: str) -> tuple[str, ...]:
        names = (side, f"{side}s", short, f"Balance {side}", f"{side} Balance", f"Balance {short}")
        return tuple(
            one for when in times.split(", ") for name in names for one in (f"{when} {name}", f"{name} {when}")
        )

    plain = (f"{side} Balance", f"Balance {side}", side, f"{side}s", f"{side} Amount", short, f"Total {side}", german)
    moved = (*spellings("Period, PTD, Total"), f"{side} rept.period", f"{side} report per.", f"{side} Activity")
    return (
        Column(f"gl_closing_{side}", "number", spellings("Ending, Closing, End, Cumulative, YTD, Year to Date")),
        Column(f"gl_opening_{side}", "number", spellings("Beginning, Opening, Starting")),
        Column(f"gl_{side}", "number", (*plain, *moved, f"{side} Balance in Company Code Currency")),
    )


ACCOUNT = _column(
    "gl_account",
    "text",
    "G/L Acct, G/L Account Number, G/L Account No, G/L Code, G/L No, G/L Number, Account Number, Account No, "
    "Account Nr, Account Code, Account ID, Acct No, Acct Number, Acct Code, Natural Account, Main Account, "
    "Nominal Code, Ledger Account, General Ledger Account, RACCT, HKONT, SAKNR, Sachkonto, Kontonummer, Konto, "
    "Account, Acct, G/L, Account Combination, Accounting Flexfield",
)
_BALANCE = _column(
    "gl_balance",
    "number",
    "Ending Balance, Closing Balance, End Balance, Ending Bal, Closing Bal, End Bal, Period End Balance, "
    "Ending Balance in Company Code Currency, Ending Balance Amt in CoCode Crcy, Accumulated Balance, "
    "Cumulative Balance, Cum. Balance, Kumulierter Saldo, Kum. Saldo, Endsaldo, YTD Balance, Balance YTD, "
    "Balance c/f, Current Balance, Account Balance, G/L Balance, Net Balance, Balance Amount, "
    "Balance in Company Code Currency, Balance, Saldo, Debit/(Credit), Dr/(Cr) Balance, Ending, Closing",
)
# A table with one of these holds balances only if it says so, or has the accrued liability.
_AMOUNT = _column("gl_amount", "number", "Amount, YTD, YTD Amount, Net Amount, Amount in Company Code Currency, HSL")
_OPENING = _column(
    "gl_opening_balance",
    "number",
    "Beginning Balance, Opening Balance, Starting Balance, Begin Balance, Beg Balance, Beg Bal, Opening Bal, "
    "Balance b/f, Balance Brought Forward, Starting Balance in Company Code Currency, Anfangssaldo, Beginning, Opening",
)
_DEBITS, _CREDITS = _side("debit", "Dr", "Soll"), _side("credit", "Cr", "Haben")
_OTHERS = (
    _OPENING,
    *_DEBITS,
    *_CREDITS,
    replace(COMPANY_CODE, aliases=(*COMPANY_CODE.aliases, "RBUKRS", "CoCode", "Company", *COMPANY.aliases, "Entity")),
    _column("account_name", "text", "Account Description, G/L Account Name, Description, Short Text, Long Text, Name"),
    _column("period", "text", "Fiscal Period, Posting Period, Accounting Period, Period Name, Month, As of, Date"),
    _column("fiscal_year", "text", "Year, GJAHR"),
    _column("ledger", "text", "RLDNR"),
    _column("currency", "text", "Company Code Currency, Currency Code, Curr, Crcy, Währung"),
)
GL_COLUMNS = (ACCOUNT, _BALANCE, _AMOUNT, *_OTHERS)
# A table of postings has one of these, and a table of balances has none.
_POSTINGS = Layout(
    "postings",
    (
        _column(
            "posting_date",
            "text",
            "Postg Date, Pstng Date, BUDAT, Buchungsdatum, Document Date, Transaction Date, Value Date, Entry, "
            "Journal Entry, Journal, Voucher, BELNR, Belegnummer, Accounting Document, Document Type, Invoice, "
            "External ID, Reversal Date",
        ),
    ),
)
# Or else it has a posting's number, whose header is made of these words.
_NUMBERS_POSTINGS = re.compile(
    "(je|jv|jnl|journal|entry|voucher|vch|doc|document|invoice|transaction|trans|trx|txn)+(header)?"
    "(number|num|no|nr|id|key)"
)
_SAYS_GL = re.compile(r"(?<![a-z])(g/?l|tb|trial.?balance|general.?ledger|sachkonto|saldenliste)(?![a-z])", re.I)
_BALANCE_AT = re.compile(r"\b(ending|closing|ytd|balances?|bal|as|at|of|on)\b|[():]", re.IGNORECASE)
_SEGMENTS = re.compile(r"[-./]")


def is_account(text: str, account: str) -> bool:
    """Whether a cell gives this account, however it is punctuated or padded, and with or without its name."""
    key = account_key(account).casefold()
    words = re.findall(r"[0-9A-Za-z][-.0-9A-Za-z]*", text.rsplit(":", 1)[-1] if re.match(r".*:\s*\d", text) else text)
    numbers = [word for word in words if any(map(str.isdigit, word))]
    # A name may mention another account, so only the first number counts.
    firsts = [re.sub(r"-[A-Za-z]{3,}.*", "", number) for number in numbers[:1]]
    return any(account_key(one).casefold() == key for one in (text, *numbers[:1], *firsts))


def has_segment(text: str, account: str) -> bool:
    """Whether the account is one or more whole segments of a longer code, as in `01-2110-000-00`."""
    segments, key = _SEGMENTS.split(text.split(" ")[0]), account_key(account).casefold()
    runs = ("".join(segments[start:end]) for start in range(len(segments)) for end in range(start, len(segments) + 1))
    return any(run.lstrip("0").casefold() == key for run in runs)


def month_of(text: str) -> Period | None:
    """The month that a text names, or whose last day it is."""
    days = filter(None, (parse_date(text, "dmy"), parse_date(text, "mdy")))
    return Period.match(text) or next((Period.of(day) for day in days if day == Period.of(day).last_day), None)


def dated_headers(sheet: Sheet) -> dict[str, Period]:
    """The headers beside an account's that name a month, such as `Balance at 31 Jan 2026`."""
    account = Layout(GL, (ACCOUNT,))
    rows = ([cell_text(cell) for cell in row] for row in sheet.rows[:_TITLE_ROWS])
    names = next((row for row in rows if sum(map(bool, row)) > 1 and positions_of(row, account)), [])
    return {name: month for name in names if (month := month_of(_BALANCE_AT.sub(" ", name).strip()))}


def gl_layouts(dated: tuple[str, ...] = ()) -> list[Layout]:
    """`dated` are further headers of the balance."""
    balance = replace(_BALANCE, aliases=(*_BALANCE.aliases, *dated))
    needs = [balance], [_DEBITS[0], _CREDITS[0]], [_DEBITS[2], _CREDITS[2]], [_AMOUNT]
    layouts = []
    for rank, needed in enumerate(needs):
        required = {column.name: replace(column, required=True) for column in (ACCOUNT, *needed)}
        layouts.append(Layout(GL, (*required.values(), *(c for c in _OTHERS if c.name not in required)), -rank))
    return layouts


def gl_tables(
    sheet: Sheet, policy: Policy, options: ReadOptions, problems: Problems, dated: tuple[str, ...] = ()
) -> list[Table]:
    """The sheet's tables that have an account and amounts."""
    return find_tables(_with_account_header(sheet), with_aliases(gl_layouts(dated), policy.aliases), options, problems)


def _with_account_header(sheet: Sheet) -> Sheet:
    """QuickBooks leaves the first header blank."""
    for index, row in enumerate(sheet.rows[:_TITLE_ROWS]):
        if len(row) > 2 and [header_key(cell_text(cell)) for cell in row[:3]] == ["", "debit", "credit"]:
            return replace(sheet, rows=[*sheet.rows[:index], ["Account", *row[1:]], *sheet.rows[index + 1 :]])
    return sheet


def is_trial_balance(head: Sheet, policy: Policy, options: ReadOptions) -> bool:
    tables = gl_tables(head, policy, options, Problems(), tuple(dated_headers(head)))
    if tables and tables[0].told and tables[0].told.use.endswith(GL):
        return True
    if not tables or not all(_holds_balances(table, policy.aliases) for table in tables):
        return False
    table = tables[0]
    accounts = {cell_text(cell) for one in tables for cell in head.column(one.position(ACCOUNT.name) or 0)}
    liability = policy.accounts.liability
    has_liability = any(is_account(text, liability) or has_segment(text, liability) for text in accounts)
    is_plain = not table.has(_AMOUNT.name)
    if wbs := positions_of(table.headers, with_aliases([Layout(MASTER, (WBS,))], policy.aliases)[0]).get(WBS.name):
        # Amounts by WBS and account may well be ITD or ledger lines, which are all, or nearly all, cost of some WBS.
        return is_plain and (has_liability or 2 * len(filled(list(table.cells(wbs[0])))) < len(table))
    titles = [cell_text(cell) for row in head.rows[: table.header_indexes[0]][:_TITLE_ROWS] for cell in row]
    labels = [head.file.rsplit("/", 1)[-1], head.name or "", *titles, *[table.header(ACCOUNT.name)] * is_plain]
    # In a long list of accounts, the liability may come after the rows that have been read so far.
    may_follow = is_plain and head.partial and 10 * len(accounts) > len(table)
    return has_liability or may_follow or table.has(_DEBITS[2].name) or any(_SAYS_GL.search(label) for label in labels)


def _holds_balances(table: Table, aliases: Mapping[str, tuple[str, ...]]) -> bool:
    """Whether the table has nothing that only postings have, and no amount of the close."""
    amounts = {c for layout in LAYOUTS for c in layout.columns if c.required and c.kind == "number"}
    shares = (column for column in MASTER_MARKS if column.kind == "share")
    others = with_aliases([_POSTINGS, Layout(MASTER, (*amounts, *shares))], aliases)
    if any(positions_of(table.headers, layout) for layout in others):
        return False
    if any(_NUMBERS_POSTINGS.fullmatch(header_key(header)) for header in table.headers):
        return False
    if header_key(table.header("period")) != "date":
        return True
    days = {text for cell in table.cells("period") if (text := cell_text(cell))}
    return len(days) == 1 or all(map(month_of, days))
