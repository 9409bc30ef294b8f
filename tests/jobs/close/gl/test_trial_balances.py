"""Trial balances as systems export them, and tables that only look like one."""

import io
from decimal import Decimal

import openpyxl
import pytest

import tieout as api

TOGETHER = {
    "other accounts and a total": "Account,Name,Balance\n1000,Cash,1500\n2110-000,Accrued,-1500\n,Total,0",
    "leading zeros": "G/L Account,Balance\n0001410000,9\n0002110000,-1500",
    "sides": "Account No,Account,Debit,Credit\n1000,Cash,1500,\n2110-000,Accrued,,1500\nTotal,,1500,1500",
    "credits with signs": "Account,Debit,Credit\n1000,1600,-5\n2110-000,100,-1600",
    "a movement beside the balance": "Account,Beginning Balance,Debit,Credit,Ending Balance\n2110000,-1000,0,500,-1500",
    "an opening balance and a movement": "Account,Opening Balance,Debit,Credit\n2110-000,-1000,100,600",
    "two rows of headers": ",Period,,Closing,\nAccount,Debit,Credit,Debit,Credit\n2110-000,0,500,0,1500",
    "a mark for the side": "Account,Balance,Dr/Cr\n1000,70,Dr\n2110-000,1500,Cr",
    "a suffix for the side": "Account,Balance\n1000,70.00 DR\n2110-000,1500.00 CR",
    "brackets": 'Account,Balance\n1000,"$7.50"\n2110-000,"($1,500.00)"',
    "German": "Sachkonto;Saldo\n1000;12,50\n2110000;1.500-",
    "a blank first header": "Trial Balance\n,Debit,Credit\n1000 Cash,1500,\n2110-000 Accrued,,1500\nTOTAL,1500,1500",
    "headings and subtotals": (
        "Account,Name,Balance\nLiabilities,,\n2100-000,Payables,-20\n2110-000,Accrued,-1500\n"
        "Total liabilities,,-1520\n,Net income,33"
    ),
    "cost centres": "Account,Cost Center,Balance\n2110-000,K1,-750\n2110-000,K2,-750\n2110-000,,-1500",
    "a labelled subtotal": "Account,Dept,Balance\n2110-000,K1,-900\n2110-000,K2,-600\n2110-000 Total,,-1500",
    "segments": "Account,Balance\n01-2110-000-10,-900\n01-2110-000-20,-600\n01-2111-000-20,-5",
    "a name that mentions it": "Account,Balance\n2110-000 Accrued,-1500\n2120-000 Offset of 2110-000,40",
    "a longer number": "Account,Balance\n2110-000,-1500\n21100000,-3\n12110-000,-4",
    "months down": "Account,Period,Balance\n2110-000,2025-12,-1000\n2110-000,2026-01,-1500\n2110-000,2026-02,-9",
    "fiscal periods": "Account,Year,Period,Balance,Cumulative Balance\n2110000,2025,1,-1,-1\n2110000,2026,1,-500,-1500",
    "months across": "Account,Dec 2025,Balance at 31 Jan 2026\n2110-000,-1000,-1500",
    "two ledgers": "Ledger,Account,Balance\n0L,2110-000,-1500\n2L,2110-000,-1500",
    "a bare amount": "Account,Amount\n2110-000,-1500",
    "a WBS column": "Account,WBS,Ending Balance\n1410-000,A,350\n2110-000,A,-700\n2110-000,B,-800",
    "a WBS on some rows": "Account,WBS,Debit,Credit\n1000,,9,\n1410-000,A,350,\n2110-000,,,1500",
    "a currency where the close names none": "Account,Balance,Currency\n2110-000,-1500,CAD",
    "an error on another account": "Account,Balance\n1000,#N/A\n2110-000,-1500",
    "a long table": "Account,Balance\n" + "".join(f"{n},1\n" for n in range(10_000, 10_600)) + "2110-000,-1500",
}
NO_ITD = {"wells": "wbs,wi_pct\nA,50%\nB,100%\n", "files": {"vow.csv": "wbs,vow\nA,1000\nB,900\n"}}
BY_COMPANY = {
    "a column": "CoCd,G/L Acct,Balance\n0010,2110000,-700\n0020,1000,5\n0020,2110000,-800",
    "a total of the companies": "Company,Account,Balance\n10,2110-000,-700\n20,2110-000,-800\n,2110-000,-1500",
    "a company given once": "Company,Account,Balance\n10 West,1000,3\n,2110-000,-700\n20 East,1000,4\n,2110-000,-800",
    "an account given once": "Account,Company,Balance\n2110-000,10,-700\n,20,-800\n2120-000,10,-3",
    "titles": "Company code: 10\nAccount,Balance\n2110-000,-700\n\nCompany code: 20\nAccount,Balance\n2110-000,-800",
}


def found(close):
    return [(one.company_code, one.balance, one.difference) for one in close.gl]


def told(close, code):
    return " ".join(note for note in close.notes if note.code == code)


@pytest.mark.parametrize("layout", TOGETHER)
def test_the_liability_is_found(close, layout):
    result = close(TOGETHER[layout] + "\n")
    assert found(result) == [(None, -1500, 0)]
    assert result.totals.gross_accrual == 1500
    assert "GL balances" in [table.role for table in result.portfolio.account.tables]


@pytest.mark.parametrize("layout", BY_COMPANY)
def test_each_company_is_found(close, layout):
    assert found(close(BY_COMPANY[layout] + "\n")) == [("10", -700, 0), ("20", -800, 0)]


def test_a_workbook_keeps_the_account_as_a_number(close):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in (["Trial balance"], [], ["Account", "Balance"], [2110000, -1500.0]):
        book.active.append(row)
    book.save(content)
    assert found(close(content.getvalue(), name="export.xlsx")) == [(None, -1500, 0)]


@pytest.mark.parametrize(
    ("table", "why"),
    [
        ("G/L Account,Name,Balance\n2400,Accrued capital,-1500", "perhaps 2400 Accrued capital"),
        ("Account,Period,Balance\n2110-000,2025-10,-1500", "it is for 2025-10"),
        ("Account,Balance,Currency\n2110-000,-1500,CAD", "in CAD"),
        ("Account,Period Debit,Period Credit\n2110-000,0,500", "no closing balance"),
    ],
)
def test_a_table_that_cannot_be_compared_says_why(close, table, why):
    result = close(table + "\n", policy='currency = "USD"')
    assert result.gl == ()
    assert why in told(result, "gl_not_compared")


def test_an_account_that_the_table_leaves_out_has_no_balance(close):
    assert found(close("G/L Account,Balance\n1410-000,350\n")) == [(None, 0, 1000)]


@pytest.mark.parametrize(("row", "cause"), [("2110-000,n/k", "n/k"), ("2110-000,-1,500.00", "row 3")])
def test_a_bad_balance_of_the_liability_is_an_error(close, row, cause):
    with pytest.raises(api.InputError, match=cause):
        close(f"Account,Balance\n1000,5\n{row}\n1200,6\n")


def test_a_copy_counts_once_and_a_rival_is_asked_about(close):
    table = "Account,Balance\n2110-000,{}\n".format
    assert found(close(table(-1500), files={"other.csv": table(-1500)})) == [(None, -1500, 0)]
    with pytest.raises(api.DecisionNeeded) as raised:
        close(table(-1500), files={"other.csv": table(-1000)})
    key = raised.value.decisions[0].full_key
    assert found(close(answers={key: "other.csv"})) == [(None, -1000, 0)]
    assert found(close(answers={key: "add"})) == [(None, -2500, -1000)]


def test_the_policy_names_the_account_and_the_headers(close):
    policy = '[accounts]\nliability = "2400"\n[aliases]\ngl_account = ["Nominal"]\ngl_balance = ["Position"]\n'
    assert found(close("Nominal,Position\n2400,-1500\n2110-000,-3\n", policy=policy)) == [(None, -1500, 0)]


@pytest.mark.parametrize(
    "table",
    [
        "Posting Date,Document Number,Account,Debit,Credit,Balance\n2026-01-31,7,2110-000,0,500,-1500",
        "Date,Account,Debit,Credit\n2026-01-05,2110-000,0,500\n2026-01-09,2110-000,0,9",
        "JENumber,GLAccountNumber,Period,Debit,Credit\n7,2110-000,2026-01,0,500",
        "Voucher No.,Account,Debit,Credit\n7,2110-000,0,500",
        "Account,Balance\n40417733,9100",
    ],
)
def test_postings_and_a_bank_s_balances_are_no_trial_balance(close, table):
    result = close(table + "\n")
    assert result.portfolio.gl is None
    assert "export.csv" in told(result, "file_unused")


def test_a_close_s_own_files_are_no_trial_balance(close, tmp_path):
    close().save(tmp_path / "in")
    assert close().portfolio.gl is None


@pytest.mark.parametrize(
    "table",
    [
        "WBS,G/L Account,ITD,Balance\nA,1410-000,300,1\nB,1410-000,100,1",
        "WBS,G/L Account,Posting Date,Document Number,Amount,Balance\nA,6100,2026-01-05,1,300,300\n"
        "B,6100,2026-01-06,2,100,400\nB,2110-000,2026-01-06,3,-5,395",
        "WBS,Year,Period,G/L Account,HSL\nA,2026,1,6100,300\nB,2026,1,6100,100\nB,2026,1,2110-000,-5",
    ],
)
def test_itd_and_ledger_lines_with_an_account_stay_what_they_are(close, table):
    result = close(table + "\n", name="gl.csv", **NO_ITD)
    assert (result.totals.itd, result.portfolio.gl) == (Decimal(400), None)


def test_a_trial_balance_does_not_stand_in_for_missing_itd(close):
    with pytest.raises(api.InputError, match="no ITD"):
        close(TOGETHER["a WBS column"] + "\n", **NO_ITD)
