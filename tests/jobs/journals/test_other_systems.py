"""The exports of systems other than SAP give their true totals."""

import pytest

from tests.jobs.journals.ledgers import codes, review, save, sums


@pytest.mark.parametrize(
    "amounts",
    ["Entered Dr,Entered Cr,Accounted Dr,Accounted Cr", "Transaction Debit Amount,Other,Debit,Credit"],
)
def test_converted_amounts_are_not_given_the_documents_currency(tmp_path, amounts):
    rows = ["1,6100,EUR,90,,100,", "1,2000,EUR,,90,,100", "2,6100,USD,7,,7,", "2,2000,USD,,7,,7"]
    save(tmp_path, rows, header=f"JE Header ID,Account,Currency Code,{amounts}")
    assert sums(review(tmp_path)) == {None: ("107.00", "107.00")}


def test_drafts_are_set_aside_and_a_letter_is_not_read_as_saps(tmp_path):
    rows = ["1,6100,5,Posted", "1,2000,-5,Posted", "2,6100,70,C", "2,2000,-70,C", "3,6100,9,Draft", "3,2000,-9,Draft"]
    result = review(save(tmp_path, rows, header="Journal Entry,Account,Amount,Status"))
    assert sums(result) == {None: ("75.00", "75.00")}
    assert "lines_set_aside" in codes(result)


def test_numbers_that_begin_again_each_month_are_separate_documents(tmp_path):
    sides = ("6100", ""), ("2000", "-")
    rows = [f"{n},2026-0{month}-15,{gl},{sign}{n}{month}" for month in (1, 2, 3) for n in (1, 2) for gl, sign in sides]
    result = review(save(tmp_path, rows, header="Voucher No,Date,Account,Amount"))
    assert (result["population"]["documents"], result["tests"]["unbalanced"]["documents"]) == (6, 0)


def test_tallys_particulars_are_accounts(tmp_path):
    rows = ["2026-01-05,Rent,Payment,1,40,", ",Bank,,,,40", "2026-01-06,Bank,Receipt,1,15,", ",Sales,,,,15"]
    result = review(save(tmp_path, rows, header="Date,Particulars,Vch Type,Vch No.,Debit Amount,Credit Amount"))
    assert (result["population"]["documents"], sums(result)) == (2, {None: ("55.00", "55.00")})


def test_a_ledger_by_account_has_opening_rows_and_names_joined_to_numbers(tmp_path):
    rows = ["6100:Rent,,,,,500", "6100:Rent,2026-01-05,1,40,,540", "1000:Bank,,,,,90", "1000:Bank,2026-01-05,1,,40,50"]
    save(tmp_path, ["6100,500,540", "1000,90,50"], name="tb.csv", header="Account,Opening Balance,Closing Balance")
    population = review(save(tmp_path, rows, header="Account,Date,Trans No,Debit Amt,Credit Amt,Balance"))["population"]
    assert (population["lines"], [row["difference"] for row in population["trial_balance"]]) == (2, ["0.00", "0.00"])


@pytest.mark.parametrize(("total", "differs"), [(55, False), (56, True)])
def test_a_grand_total_is_checked_without_the_unlabelled_subtotals(tmp_path, total, differs):
    rows = ["2026-01-05,1,Rent,40,", ",,Bank,,40", ",,,40,40", "2026-01-06,2,Bank,15,", ",,Sales,,15", ",,,15,15"]
    result = review(save(tmp_path, rows, [f"TOTAL,,,{total},{total}"], header="Date,Num,Account,Debit,Credit"))
    assert ("total_differs" in codes(result)) == differs


@pytest.mark.parametrize(("vouchers", "documents"), [("V{entry}", 40), ("V{line}", 4), ("", 4)])
def test_a_voucher_within_a_batch_is_the_entry_if_it_balances(tmp_path, vouchers, documents):
    sides = [(n // 2, ("6100,5.25", "2100,-5.25")[n % 2]) for n in range(80)]
    lines = [f"B{e // 10},{vouchers.format(entry=e, line=n)},{side}" for n, (e, side) in enumerate(sides)]
    result = review(save(tmp_path, lines, header="Journal number,Voucher,Account,Amount"))
    assert result["population"]["documents"] == documents


@pytest.mark.parametrize(
    ("by_day", "by_night"),
    [("14-SEP-26 10.30.00.000000000 AM", "14-SEP-26 11.15.00.000000000 PM"), ("46279.4375", "46279.96875")],
)
def test_a_time_is_read_from_oracles_timestamp_and_from_a_count_of_days(tmp_path, by_day, by_night):
    stamps = [by_day] * 9 + [by_night]
    lines = [f"{n},{stamp},{side}" for n, stamp in enumerate(stamps) for side in ("6100,5.25", "2100,-5.25")]
    [listed, *_] = review(save(tmp_path, lines, header="Document,Created At,Account,Amount"))["ranked"]
    assert (listed["document"], listed["entered"], listed["time"]) == ("9", "2026-09-14", "23:15")
