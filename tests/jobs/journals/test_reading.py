"""Ledgers as systems export them give their true totals, and a faulty one says where its fault is."""

from datetime import date, datetime, time

import openpyxl
import pytest

from tests.jobs.journals.ledgers import HEADER, codes, entry, reasons, review, routine, save, sums
from tieout import DecisionNeeded, InputError


def counted(result):
    return result["population"]["lines"], result["population"]["documents"]


def test_bkpf_with_bseg(tmp_path):
    bkpf = [
        "1000;0100000001;2026;SA;05.01.2026;05.01.2026;23005;ANN;EUR;USD;",
        "1000;0100000002;2026;SA;17.01.2026;17.01.2026;101500;ANN;USD;USD;",
        "2000;0100000001;2026;SA;05.01.2026;05.01.2026;101500;BOB;EUR;EUR;",
        "1000;0100000003;2026;SA;05.01.2026;05.01.2026;101500;ANN;USD;USD;",
        "1000;0100000004;2026;SA;05.01.2026;05.01.2026;101500;ANN;USD;USD;S",
    ]
    bseg = ["1000;100000001;2026;1;400000;S;1.100,50;1.000,00", "1000;100000001;2026;2;113100;H;1.100,50;1.000,00"]
    bseg += ["1000;100000002;2026;1;400000;S;20,00;20,00", "1000;100000002;2026;2;113100;H;20,00;20,00"]
    bseg += ["2000;100000001;2026;1;400000;S;7,00;7,00", "2000;100000001;2026;2;113100;H;7,00;7,00"]
    bseg += ["1000;100000004;2026;1;196000;H;99,00;99,00"]
    save(tmp_path, bkpf, name="a.csv", header="BUKRS;BELNR;GJAHR;BLART;BUDAT;CPUDT;CPUTM;USNAM;WAERS;HWAER;BSTAT")
    result = review(save(tmp_path, bseg, name="b.csv", header="BUKRS;BELNR;GJAHR;BUZEI;HKONT;SHKZG;DMBTR;WRBTR"))
    assert counted(result) == (6, 3)
    assert sums(result) == {"USD": ("1120.50", "1120.50"), "EUR": ("7.00", "7.00")}
    assert (result["tests"]["night"]["lines"], result["tests"]["weekend"]["lines"]) == (2, 2)
    assert {"header_without_lines", "lines_set_aside"} <= codes(result)
    assert "entry:2000/100000001" in [one["id"] for one in result["ranked"]]


def test_acdoca_has_signs_parallel_ledgers_and_a_timestamp(tmp_path):
    rows = [
        f"{ledger},1000,2026,7,{line},{account},{side},{amount},EUR,USD,20260105,20260105221500,ANN,"
        for ledger in ("0L", "2L")
        for line, account, side, amount in ((1, 400000, "S", "50.00"), (2, 113100, "H", "-60.00"), (3, 4, "H", "10.00"))
    ]
    rows.append("0L,1000,2026,B1,1,113100,S,900.00,EUR,EUR,00000000,0,,C")
    header = "RLDNR,RBUKRS,GJAHR,BELNR,DOCLN,RACCT,DRCRK,HSL,RHCUR,RWCUR,BUDAT,TIMESTAMP,USNAM,BSTAT"
    result = review(save(tmp_path, rows, header=header))
    assert (counted(result), sums(result)) == ((3, 1), {"EUR": ("60.00", "60.00")})
    assert "22:15" in reasons(result, 7)["night"]
    assert sorted(one["lines"] for one in result["how_read"]["lines"]) == [1, 3]


def test_a_line_item_report_of_one_account_is_no_whole_population(tmp_path):
    rows = [f"|  |400000 |19000{n}    |KR  |1{n}.01.2026|   1.00{n},50-|EUR  |" for n in range(8)]
    header = "|  |Account|DocumentNo|Type|Pstng Date|Amount in local cur.|LCurr|"
    result = review(
        save(tmp_path, ["-" * 60], rows, ["|* |       |          |    |          |8.032,00-|EUR  |"], header=header)
    )
    assert sums(result) == {"EUR": ("0.00", "8032.00")}
    assert "one_sided" in codes(result)


def test_a_fec_is_in_euros_and_numbers_its_entries_by_journal_and_file(tmp_path):
    header = "JournalCode|EcritureNum|EcritureDate|CompteNum|EcritureLib|Debit|Credit|ValidDate|Montantdevise|Idevise"
    for year, day in ((2025, "20250310"), (2026, "20251110")):
        rows = [
            f"{journal}|{number}|{day}|{account}|Libellé|{amounts}|{day}|9,00|USD"
            for journal, number in (("VE", 1), ("VE", 2), ("AC", 1), ("AC", 4))
            for account, amounts in (("411", f"1{number},50|0,00"), ("701", f"0,00|1{number},50"))
        ]
        save(tmp_path, rows, name=f"123456789FEC{year}0630.txt", header=header)
    result = review(tmp_path)
    assert (counted(result), sums(result)) == ((16, 8), {"EUR": ("100.00", "100.00")})
    assert [(gap["series"], gap["missing"]) for gap in result["population"]["numbering"]["gaps"]] == [
        ("123456789 2025 AC", 2),
        ("123456789 2026 AC", 2),
    ]
    assert result["tests_not_run"]["night"] == "a column for the time of entry"


def test_a_column_that_only_some_lines_fill_splits_no_document_and_a_placeholder_is_no_date(tmp_path):
    header = "Journal_ID,Company,Business_Unit_Code,Entered_Date,GL_Account_Number,Amount,Flag,Amount_Currency"
    rows = ["JE-09,A,10,19000101,6100,5.00,D,USD", "JE-09,,20,19000101,2100,5.00,C,"]
    rows += ["JE-12,A,,2026-01-05,6100,6.00,D,USD", "JE-12,A,,0001-01-01,2100,6.00,C,USD"]
    result = review(save(tmp_path, rows, header=header))
    assert (counted(result), sums(result)) == ((4, 2), {"USD": ("11.00", "11.00")})
    assert result["tests"]["unbalanced"]["documents"] == 0
    assert [one["entered"] for one in result["ranked"] if one["document"] == "JE-09"] == [None]
    assert result["population"]["numbering"]["gaps"] == [
        {"series": "A", "after": "JE-09", "before": "JE-12", "missing": 2}
    ]


def test_times_as_people_write_them(tmp_path):
    times = ["55959", "060000", "19:59:59", "8:00 PM", "12:10 AM", "12:10 PM", "0.875", "", "99:99"]
    result = review(save(tmp_path, *(entry(n, "1.10", time=one) for n, one in enumerate(times))))
    nights = {one["document"]: one["time"] for one in result["ranked"] if "night" in reasons(result, one["document"])}
    assert nights == {"0": "05:59", "3": "20:00", "4": "00:10", "6": "21:00"}
    assert "bad_times" in codes(result)


def test_a_workbook_with_the_policys_own_headers_and_a_trial_balance(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Ref", "Nominal", "Debit", "Credit", "Date", "Created At"])
    for row in ([1, 6100, 10.5, None], [1, 2100, None, 10.5], [3000, 6100, 4, None], [3000, 7100, None, 4]):
        book.active.append([*row, date(2026, 1, 5), datetime.combine(date(2026, 1, 5), time(21 if row[0] == 1 else 9))])
    sheet = book.create_sheet("TB")
    for row in (["Nominal", "Opening Balance", "Closing Balance"], ["006100", 100, 114.5], [2100, -100, -111]):
        sheet.append(row)
    book.save(tmp_path / "books.xlsx")
    (tmp_path / "tieout.toml").write_text('[journals.columns]\ndocument_number = "Ref"\ngl_account = "Nominal"\n')
    result = review(tmp_path)
    rolled = {row["account"]: row["difference"] for row in result["population"]["trial_balance"]}
    assert rolled == {"006100": "0.00", "2100": "-0.50", "7100": "4.00"}
    assert [one["id"] for one in result["findings"] if one["id"].startswith("account")] == [
        "account:7100",
        "account:2100",
    ]
    assert (result["tests"]["night"]["documents"], result["population"]["numbering"]["jumps"]) == (1, 1)


def test_files_that_repeat_or_overlap_count_once(tmp_path):
    lines = routine(count=10)
    save(tmp_path, lines[:13], name="a.csv")
    save(tmp_path, lines[:13], name="b.csv")
    result = review(save(tmp_path, lines[8:], name="c.csv"))
    assert (counted(result), sums(result)) == ((20, 10), {"USD": ("1055.10", "1055.10")})
    assert {"file_repeated", "lines_in_two_files"} <= codes(result)


def test_one_number_with_other_lines_in_another_file_is_asked_about(tmp_path):
    save(tmp_path, entry(1, "10.10"), name="a.csv")
    save(tmp_path, entry(1, "20.10"), name="b.csv")
    with pytest.raises(DecisionNeeded, match=r"1 is in a\.csv and in b\.csv"):
        review(tmp_path)
    for answer, documents, debits in (("separate", 2, "30.20"), ("last", 1, "20.10")):
        result = review(tmp_path, answers={"overlap": answer})
        assert (counted(result)[1], sums(result)["USD"][0]) == (documents, debits)


def test_an_export_that_was_pasted_in_twice_is_noted(tmp_path):
    rows = ["1,1,6100,5.00", "1,2,2100,-5.00"]
    assert "repeated_lines" in codes(review(save(tmp_path, rows, rows, header="Document,Line,Account,Amount")))


@pytest.mark.parametrize(
    ("documents", "old", "new", "code"),
    [
        (5, "104.01", "1O4.01", "not_a_number"),
        (5, "104.01", "", "missing_amount"),
        (5, ",1000,", ",,", "missing_account"),
        (5, "4,2026", ",2026", "missing_document"),
        (4_000, "4099.01", "4,099.01", "too_many_fields"),
        (4_000, "4099.01", "n/a", "not_a_number"),
    ],
)
def test_a_fault_gets_its_row_in_a_small_file_and_in_a_streamed_one(tmp_path, documents, old, new, code):
    lines = routine(count=documents)
    lines[-4] = lines[-4].replace(old, new, 1)
    with pytest.raises(InputError) as raised:
        review(save(tmp_path, lines))
    assert [(one.code, one.location.row) for one in raised.value.problems] == [(code, len(lines) - 2)]


@pytest.mark.parametrize(
    ("rows", "policy", "parameters", "words"),
    [
        ([], "", {}, "no lines"),
        (entry(1, "1.10"), "", {"period": "2025-01"}, "It has 2026-01"),
        (entry(1, "1.10"), "", {"top": 0}, "--top"),
        (entry(1, "1.10"), "night_from = 25", {}, "night_from"),
        (entry(1, "1.10"), "weights = { nigt = 2 }", {}, "nigt"),
    ],
)
def test_what_cannot_be_reviewed_is_refused(tmp_path, rows, policy, parameters, words):
    with pytest.raises(InputError, match=words):
        review(save(tmp_path, rows, header=HEADER, policy=policy), **parameters)


def test_debits_that_are_written_negative_and_credits_positive(tmp_path):
    rows = ["1,6100,-5.25,D", "1,2100,5.25,C", "2,6100,-7.00,D", "2,2100,6.00,C"]
    result = review(save(tmp_path, [f"{row},USD" for row in rows], header="Document,Account,Amount,Dr/Cr,Currency"))
    assert (sums(result), result["tests"]["unbalanced"]["documents"]) == ({"USD": ("12.25", "11.25")}, 1)


@pytest.mark.parametrize(("debit", "credit"), [(1, 1), (1, -1), (-1, 1)])
def test_a_column_with_minus_signs_throughout_may_hold_a_negative_posting(tmp_path, debit, credit):
    rows = [
        line
        for number, size in enumerate((500, 700, -200))
        for line in (f"{number},6100,{size * debit},", f"{number},2100,,{size * credit}")
    ]
    result = review(save(tmp_path, rows, header="Document,Account,Debit,Credit"))
    assert (sums(result), result["tests"]["unbalanced"]["documents"]) == ({None: ("1000.00", "1000.00")}, 0)
    assert ("negative_postings" in codes(result)) == (debit != credit)


@pytest.mark.parametrize("written", ["usd ", "USD.", "\uff35\uff33\uff24", "US Dollar", "U.S. dollars", "US$"])
def test_a_currency_is_one_however_it_is_written(tmp_path, written):
    parts = entry(1, "5.25"), entry(2, "7.00", currency=written), entry(3, "9.00", currency="Euro")
    result = review(save(tmp_path, *parts))
    assert sums(result) == {"USD": ("12.25", "12.25"), "EUR": ("9.00", "9.00")}
    assert "unknown_currencies" not in codes(result)


@pytest.mark.parametrize("written", ["UDS", "$"])
def test_a_text_that_names_no_one_currency_is_totalled_apart_with_a_warning(tmp_path, written):
    save(tmp_path, entry(2, "7.00", currency=written), name="more.csv")
    result = review(save(tmp_path, entry(1, "5.25", currency="CAD")))
    assert sums(result) == {"CAD": ("5.25", "5.25"), written: ("7.00", "7.00")}
    [text] = [note["text"] for note in result["coded_notes"] if note["code"] == "unknown_currencies"]
    assert f"2 lines whose currency is no ISO code or name: '{written}'" in text


def test_a_column_of_hundreds_of_currencies_is_refused(tmp_path):
    with pytest.raises(InputError, match="column Currency: It has 301 different values"):
        review(save(tmp_path, *(entry(n, "5.25", currency=f"C{n}") for n in range(301))))


@pytest.mark.parametrize(
    "names", [("PreparerID", "ApproverID", "JEDescription"), ("created_by_login", "Checker Login", "Trx Desc")]
)
def test_a_user_or_text_is_known_by_a_compound_name(tmp_path, names):
    header = f"Document,Account,Amount,Account Description,{','.join(names)}"
    rows = ["1,6100,5.25,Freight,ANN,ann,Plug", "1,2100,-5.25,Payables,ANN,ann,Plug"]
    rows += ["2,6100,7.25,Freight,ANN,BOB,Diesel", "2,2100,-7.25,Payables,ANN,BOB,Diesel"]
    found = reasons(review(save(tmp_path, rows, header=header)), 1)
    assert (found["self_approved"], found["wording"]) == ("ANN both prepared and approved it.", "Its text says 'Plug'.")


@pytest.mark.parametrize(
    ("header", "people", "found", "is_doubted"),
    [
        ("Last Modified By,PreparerID,ApproverID", "BOB,ANN,BOB", 0, False),
        ("Preparer Name,Preparer ID,Approver Name,Approver ID", "Ann Lee,U1,Ann Lee,U1", 1, False),
        ("Preparer Name,Approver ID", "Ann Lee,U1", 0, True),
    ],
)
def test_the_preparer_is_compared_with_the_approver_like_with_like(tmp_path, header, people, found, is_doubted):
    rows = [f"1,6100,5.25,{people}", f"1,2100,-5.25,{people}"]
    result = review(save(tmp_path, rows, header=f"Document,Account,Amount,{header}"))
    assert (result["tests"]["self_approved"]["documents"], "people_unalike" in codes(result)) == (found, is_doubted)


def test_a_file_of_reversals_has_the_signs_of_the_ledger_beside_it(tmp_path):
    header = "Document,Account,Debit,Credit"
    save(tmp_path, ["3,6100,-200,", "3,2100,,200"], name="voids.csv", header=header)
    result = review(save(tmp_path, ["1,6100,500,", "1,2100,,-500", "2,6100,200,", "2,2100,,-200"], header=header))
    assert (sums(result), result["tests"]["unbalanced"]["documents"]) == ({None: ("500.00", "500.00")}, 0)
    assert "negative_debits" in codes(review(tmp_path / "voids.csv"))


@pytest.mark.parametrize("sign", [1, -1])
def test_an_entry_and_its_reversal_balance_though_the_totals_are_nil(tmp_path, sign):
    rows = ["1,6100,500,", f"1,2100,,{500 * sign}", "2,6100,-500,", f"2,2100,,{-500 * sign}"]
    assert review(save(tmp_path, rows, header="Document,Account,Debit,Credit"))["tests"]["unbalanced"]["documents"] == 0


def test_many_negative_lines_do_not_turn_a_side_that_balances_as_written(tmp_path):
    note = [*(f"2,610{n},-100," for n in range(3)), "2,2100,,-300"]
    result = review(save(tmp_path, ["1,6100,500,", "1,2100,,500"], note, header="Document,Account,Debit,Credit"))
    assert (sums(result), result["tests"]["unbalanced"]["documents"]) == ({None: ("200.00", "200.00")}, 0)


def test_lines_with_both_sides_keep_their_size_beside_a_negative_posting(tmp_path):
    rows = ["1,6100,900,880", "1,2100,880,890", "2,6100,-5,", "2,2100,,-5"]
    ranked = review(save(tmp_path, rows, header="Document,Account,Debit,Credit"))["ranked"]
    assert (ranked[0]["document"], ranked[0]["amount"]) == ("1", "1780.00")


def test_a_column_that_the_policy_names_and_no_table_has_is_warned_of(tmp_path):
    result = review(save(tmp_path, entry(1, "5.25"), policy='columns = { user = "Clerk", approver = "approver" }'))
    [text] = [note["text"] for note in result["coded_notes"] if note["code"] == "columns_absent"]
    assert text == "The policy names 'Clerk' (user), but no table has such a column."


def test_yen_with_decimals_in_a_raw_table_are_hundreds(tmp_path):
    rows = [
        f"{company},1,{account},{sign}{amount},{code}"
        for company, amount, code in ((1, "10.50", "JPY"), (2, "10.50", "USD"), (3, "900", "KRW"))
        for account, sign in ((6100, ""), (2100, "-"))
    ]
    result = review(save(tmp_path, rows, header="RBUKRS,BELNR,RACCT,HSL,RHCUR"))
    assert sums(result) == {"JPY": ("1050", "1050"), "USD": ("10.50", "10.50"), "KRW": ("900", "900")}
    assert {"raw_decimals_shifted", "raw_decimals"} <= codes(result)


def test_a_number_on_the_first_line_only_but_never_a_subtotal_by_account(tmp_path):
    header, rows = "Date,Num,Account,Debit,Credit", ["2026-01-05,1,6100,5,", ",,2100,,5", ",,,5,5"]
    result = review(save(tmp_path, rows, ["2026-02-06,2,6100,7,", ",,2100,,3", ",,2200,,4"], header=header))
    assert (counted(result), result["tests"]["unbalanced"]["documents"]) == ((5, 2), 0)
    with pytest.raises(InputError, match="row 4, column Num"):
        review(save(tmp_path, ["2026-01-05,1,6100,5,", "2026-01-06,2,6100,7,", ",,6100,12,"], header=header))


def test_a_fec_whose_entries_all_have_one_number_is_in_doubt_until_another_column_is_named(tmp_path):
    rows = [f"AC|0|2026010{n}|P{n}|{line}" for n in (5, 6) for line in ("601|2,50|0,00", "401|0,00|2,50")]
    save(tmp_path, rows, header="JournalCode|EcritureNum|EcritureDate|PieceRef|CompteNum|Debit|Credit")
    result = review(tmp_path)
    assert "shared_numbers" in codes(result)
    assert result["population"]["whole"] is False
    result = review(save(tmp_path, name="tieout.toml", header='[journals.columns]\ndocument_number = "PieceRef"'))
    assert (counted(result), sums(result), codes(result)) == ((4, 2), {"EUR": ("5.00", "5.00")}, set())


def test_a_trial_balance_that_another_job_knows_is_used_without_a_note(tmp_path):
    header = "Account,Account Name,Opening Balance,Debits,Credits,Closing Balance"
    save(tmp_path, ["6100,Freight,100,5,,105", "2100,Payables,-100,,5,-105"], name="tb.csv", header=header)
    result = review(save(tmp_path, entry(1, "5.00")))
    assert (result["population"]["whole"], codes(result)) == (True, set())


def test_the_day_on_which_a_fec_was_validated_in_bulk_is_no_date_of_entry(tmp_path):
    header = "JournalCode|EcritureNum|EcritureDate|CompteNum|EcritureLib|Debit|Credit|ValidDate"

    def fec(*validated):
        rows = [
            f"VE|{month}|2025{month:02d}10|{account}|Vente|{amounts}|{day}"
            for month, day in enumerate(validated, 1)
            for account, amounts in (("411", f"1{month},50|0,00"), ("701", f"0,00|1{month},50"))
        ]
        return review(save(tmp_path, rows, name="123456789FEC20251231.txt", header=header))

    whole = fec(*["20260415"] * 4)
    assert "validated_in_bulk" in codes(whole) and "after_close" in whole["tests_not_run"]
    assert fec(*["20260415"] * 3, "20250901")["tests"]["after_close"]["documents"] == 1
    monthly = fec("20250131", "20250228", "20250901", "20250901")
    assert "validated_in_bulk" not in codes(monthly) and monthly["tests"]["after_close"]["documents"] == 2


def test_an_account_that_a_spreadsheet_saved_as_a_number_is_the_same_account(tmp_path):
    rows = ["6100.0,100,105", "2100.0,-100,-105", "4000.10,7,7", "4000.1,1,2"]
    save(tmp_path, rows, name="tb.csv", header="Account,Opening Balance,Closing Balance")
    rolled = review(save(tmp_path, entry(1, "5.00")))["population"]["trial_balance"]
    differences = {row["account"]: row["difference"] for row in rolled}
    assert differences == {"6100.0": "0.00", "2100.0": "0.00", "4000.10": "0.00", "4000.1": "1.00"}
