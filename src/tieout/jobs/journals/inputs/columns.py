"""The columns of a ledger, of its document headers and of a trial balance, under the names that systems give them."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from tieout.tables import Column, Layout
from tieout.tables.layout import Kind

LINES, HEADERS, BALANCES = "journal lines", "document headers", "trial balance"


def _column(name: str, kind: Kind, aliases: str) -> Column:
    return Column(name, kind, tuple(aliases.split(", ")))


def _each(firsts: str, seconds: str) -> str:
    return ", ".join(f"{first} {second}" for second in seconds.split(", ") for first in firsts.split(", "))


# Ids come before names for both people, so that a file with both has like compared with like.
_PREPARERS = _each("Preparer, Prepared By, Entered By, Created By, Maker", "ID, Name, Login")
_APPROVERS = _each("Approver, Approved By, Checker, Reviewer", "ID, Name, Login")
_TEXTS = _each("JE, Entry, Transaction, Trx", "Description, Desc, Memo")

# Each kind of amount has its own column of currency. An export may have others, which say nothing of this amount.
_LOCAL = (
    "HSL, Amount in Company Code Currency, Amount in CC Crcy, Betrag in Buchungskreiswährung, DMBTR, "
    "Amount in local currency, Amount in local cur., Amount in LC, Amt.in loc.cur., Betrag in Hauswährung, Betrag in HW"
)
VALUATIONS = {
    _LOCAL: "RHCUR, Company Code Currency, Buchungskreiswährung, HWAER, H_HWAER, Local Currency, LCurr, Hauswährung",
    "Val/COArea Crcy, Value in CO area currency, Wert/KWähr, WKGBTR": "CO area currency, COCr, KWähr, KWAER",
    "Val.in rep.cur., Value in reporting currency, Wert/BWähr": "Report currency, Reporting currency, RCrcy, BWähr",
}
# Beside one of these, any other amount is a converted one, and a bare `Currency` is not its currency.
ORIGINAL_AMOUNTS = (
    "Entered Dr, Entered Debit, Amount in Transaction Currency, Transaction Currency Amount, Amount in doc. curr., "
    "Amount in Currency, Foreign Amount, Amount (Foreign Currency), Transaction Debit Amount, WRBTR, WSL"
)
LEDGER_CURRENCIES = "Ledger Currency, Accounting Currency, Functional Currency, Base Currency, Company Currency"
SAP_STATUSES = "BSTAT, H_BSTAT, Accounting Document Category"
RAW_SAP_AMOUNTS = ("hsl", "dmbtr", "wrbtr", "wsl", "wkgbtr")

# The keys are the names in SQL.
COLUMNS = {
    "document": _column(
        "document_number",
        "text",
        "BELNR, Accounting Document, Journal ID, EcritureNum, DocumentNo, Doc. Number, Doc No, Doc Num, Doc ID, "
        "Document ID, Belegnummer, Belegnr, Journal Entry, Journal Entry Number, Journal Entry ID, Journal Entry No, "
        "Journal Number, Journal No, JE Number, JE No, JE Num, JE ID, JE Header ID, JE, Entry Number, Entry No, "
        "Entry ID, Voucher Number, Voucher No, Voucher ID, Voucher, Document, Doc, Beleg, Entry, Transaction Number, "
        "Transaction No, Trans No, Trans #, Txn No, Txn ID, Transaction ID, Asiento, Boekstuk, Vch No, Num, Journal",
    ),
    "account": _column(
        "gl_account",
        "text",
        "RACCT, HKONT, GL Account Number, CompteNum, G/L Acct, G/L Account No, G/L Code, G/L, Sachkonto, Hauptbuch, "
        "Cost Element, Cost Elem., Kostenart, KSTAR, Account Number, Account No, Account Code, Account ID, Acct No, "
        "Main Account, Natural Account, Nominal Code, Ledger Account, SAKNR, Kontonummer, Konto, Compte, Account, "
        "Acct, N/C, Cuenta, Grootboekrekening, Account Name",
    ),
    "amount": _column(
        "amount",
        "number",
        f"{', '.join(VALUATIONS)}, Signed Amount, Net Amount, Line Amount, Functional Amount, Local Amount, Montant, "
        "Betrag, WSL, WRBTR, Amount in doc. curr., Amount in Transaction Currency, Monetary Amount, Value",
    ),
    "debit": _column(
        "debit",
        "number",
        "Accounted Dr, Accounted Debit, Ledger Debit Amount, Debit Amount, Debit Amt, Amount Debit, Debits, Dr, "
        "Dr Amount, Soll, Debe, Debet",
    ),
    "credit": _column(
        "credit",
        "number",
        "Accounted Cr, Accounted Credit, Ledger Credit Amount, Credit Amount, Credit Amt, Amount Credit, Credits, Cr, "
        "Cr Amount, Haben, Haber",
    ),
    "side": _column(
        "debit_or_credit",
        "text",
        "SHKZG, DRCRK, Amount Credit Debit Indicator, Credit Debit Indicator, Debit Credit Indicator, "
        "Debit/Credit Ind., Debit Credit Code, Debit/Credit, Dr/Cr, Dr/Cr Indicator, D/C, D/C Indicator, S/H, "
        "Soll/Haben, Soll/Haben-Kennz., Sens, Side",
    ),
    "currency": _column(
        "currency",
        "text",
        "Amount Currency, Currency Code, Curr, Ccy, Crcy, Währung, WAERS, RWCUR, Document Currency, "
        "Transaction Currency, Currency Cd",
    ),
    "company": _column(
        "company_code",
        "text",
        "BUKRS, RBUKRS, CoCd, CoCode, Buchungskreis, Company, Company ID, Legal Entity, Entity, Subsidiary",
    ),
    "fiscal_year": _column("fiscal_year", "text", "GJAHR, RYEAR, Geschäftsjahr, FY, Year, Jahr"),
    "journal": _column("journal_code", "text", "Daybook, Vch Type, Journal"),
    "line": _column(
        "line_number", "text", "DOCLN, Ledger GL Line Item, BUZEI, Journal ID Line Number, Line No, Line, Posting Row"
    ),
    "period": _column(
        "fiscal_period",
        "text",
        "POPER, MONAT, Posting Period, Accounting Period, Period, Period Name, Periode, Buchungsperiode, Per",
    ),
    "posted": _column(
        "posting_date",
        "date",
        "BUDAT, H_BUDAT, Effective Date, EcritureDate, Postg Date, Pstng Date, Post Date, Buchungsdatum, GL Date, "
        "Accounting Date, Journal Date, Transaction Date, Date, Datum, Fecha",
    ),
    "dated": _column(
        "document_date", "date", "BLDAT, H_BLDAT, PieceDate, Doc. Date, Belegdatum, Journal Entry Date, Invoice Date"
    ),
    "entered": _column(
        "entry_date",
        "date",
        "CPUDT, Entered Date, Date Entered, Entered On, Entered At, Entered, ValidDate, Created On, Created At, "
        "Created, Created Date, Date Created, Creation Date, Creation Date Time, Accounting Document Creation Date, "
        "Erfasst am, Erfassungsdatum, Created Date and Time, Created Moment, Entry Timestamp, Timestamp, "
        "Entered/Last Modified",
    ),
    "clock": _column(
        "entry_time",
        "text",
        "CPUTM, Entered Time, Time Entered, Time of Entry, Created Time, Creation Time, Erfasst um, Uhrzeit, Time",
    ),
    "person": _column(
        "user",
        "text",
        "USNAM, Entered By, User Name, User ID, Created By, Created By User, Accounting Doc Created By User, "
        f"Journal Entry Created By, Prepared By, Preparer, Maker, Keyed By, Input By, {_PREPARERS}, Posted By, "
        "Benutzername, Benutzer, Utilisateur, Usuario, OPRID, Last Modified By",
    ),
    "approver": _column(
        "approver",
        "text",
        f"Approved By, {_APPROVERS}, Authorized By, Authorised By, Reviewed By, Checker, PPNAM, Parked By",
    ),
    "kind": _column(
        "document_type",
        "text",
        "BLART, H_BLART, Doc. Type, Journal Entry Type, Accounting Document Type, Belegart, Source, Journal Source, "
        "JE Source, Journal Type, Entry Type, Transaction Type, Type, JournalCode",
    ),
    "program": _column("transaction_code", "text", "TCODE, Transaktionscode"),
    "unit": _column("business_unit", "text", "Business Unit Code, Business Area, GSBER, RBUSA, Department"),
    "memo": _column(
        "line_text",
        "text",
        "SGTXT, JE Line Description, EcritureLib, Item Text, Document Item Text, Line Description, Text, Description, "
        "Memo, Memo/Description, Narrative, Narration, Buchungstext, Libellé, Line Memo, Line Descr, "
        f"Trans Description, {_TEXTS}, Details, Label, Concepto, Omschrijving",
    ),
    "heading": _column(
        "header_text",
        "text",
        "BKTXT, JE Header Description, Document Header Text, Doc.Header Text, Accounting Document Header Text, "
        "Belegkopftext, Header Description, Journal Description",
    ),
    "reversal": _column(
        "reversal",
        "text",
        "STBLG, Reversal Journal ID, Reversed With, Reverse Document, Reversal Document, Reversed By, AWREF_REV, "
        "Reversal Indicator, Is Reversed, Reversed, XREVERSED",
    ),
    "wbs": _column(
        "wbs_element", "text", "PS_POSID, POSID, WBS, WBS Elem., WBS ID, WBS Element External ID, PSP-Element, PROJK"
    ),
    "ledger": _column("source_ledger", "text", "RLDNR, Ledger"),
    "status": _column("document_status", "text", f"{SAP_STATUSES}, Posting Status, Journal Status, Status"),
}
_HEADER_KEYS = ("document", "company", "fiscal_year")
OF_A_HEADER = (
    *("period", "posted", "dated", "entered", "clock", "person", "approver", "kind", "program", "heading"),
    *("reversal", "status", "currency"),
)


def _balances(name: str, times: str, more: str) -> tuple[Column, Column, Column]:
    """A balance with its sign, and the two columns that may stand for it."""

    def spelt(*words: str) -> tuple[str, ...]:
        return tuple(one for when in times.split() for word in words for one in (f"{when} {word}", f"{word} {when}"))

    return (
        Column(f"{name}_balance", "number", (*spelt("Balance", "Bal", "Amount"), *more.split(", "), *times.split())),
        Column(f"{name}_debit", "number", spelt("Debit", "Dr", "Balance Debit", "Debit Balance")),
        Column(f"{name}_credit", "number", spelt("Credit", "Cr", "Balance Credit", "Credit Balance")),
    )


_OPENING = _balances(
    "opening",
    "Opening Beginning Starting Begin Beg",
    "Balance b/f, Balance Carryforward, Starting Balance in Company Code Currency, Anfangssaldo, Solde initial",
)
_CLOSING = _balances(
    "closing",
    "Closing Ending End",
    "Balance c/f, Accumulated Balance, Ending Balance in Company Code Currency, Endsaldo, Solde final",
)
POLICY_NAMES = tuple(column.name for column in (*COLUMNS.values(), _OPENING[0], _CLOSING[0]))


def layouts(own_names: Mapping[str, str]) -> list[Layout]:
    """`own_names` are the headers that the policy gives for columns. Each takes the place of the known ones."""

    def layout(name: str, rank: int, required: Iterable[Column], others: Iterable[Column]) -> Layout:
        needed = {column.name: replace(column, required=True) for column in required}
        columns = [*needed.values(), *(column for column in others if column.name not in needed)]
        return Layout(
            name, tuple(replace(c, aliases=(own_names[c.name],)) if c.name in own_names else c for c in columns), rank
        )

    def named(*names: str) -> list[Column]:
        return [COLUMNS[name] for name in names]

    of_a_line = [column for name, column in COLUMNS.items() if name not in ("amount", "debit", "credit")]
    of_a_header = named(*_HEADER_KEYS, *OF_A_HEADER, "account", "amount")
    of_a_balance = [*_OPENING, *_CLOSING, *named("company", "currency", "fiscal_year", "period")]
    # Only in Tally's day book are the particulars an account. Elsewhere they are a description.
    of_tally = replace(COLUMNS["document"], aliases=("Vch No",)), replace(COLUMNS["account"], aliases=("Particulars",))
    return [
        layout(LINES, 5, named("document", "account", "debit", "credit"), of_a_line),
        layout(LINES, 4, named("document", "account", "amount"), of_a_line),
        layout(LINES, 3, [*of_tally, *named("debit", "credit")], of_a_line),
        layout(BALANCES, 3, [*named("account"), _CLOSING[0]], of_a_balance),
        layout(BALANCES, 2, [*named("account"), *_CLOSING[1:]], of_a_balance),
        layout(HEADERS, 1, named("document", "person"), of_a_header),
        layout(HEADERS, 0, named("document", "kind", "posted"), of_a_header),
    ]
