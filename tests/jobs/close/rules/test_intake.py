import pytest
import xlsxwriter

import tieout
from tieout import InputError

MASTER, ITD, VOW = "wbs,well_name | A,x", "wbs,itd | A,10", "wbs,vow | A,25"


def test_roles_come_from_columns_and_ids_match_whatever_their_case(close):
    result = close(
        vow="PSP-Element,Well Name | w-01,x", master="WBS_ID,ITD Amount | W-01 ,4 | w-01,6", x="WBS,VOW | W-01,25"
    )
    assert (result.wells[0].wbs, result.totals.gross_accrual) == ("w-01", 15)
    assert [(entry.source.file, entry.source.row) for entry in result.wells[0].well.itd] == [
        ("master.csv", 2),
        ("master.csv", 3),
    ]


def test_one_table_can_hold_everything(close):
    assert close(all="wbs,well_name,itd,vow,prior accrual | A,x,10,25,12").totals.net_down == 3


def test_a_wide_schedule_may_lie_on_two_tables(close):
    result = close(
        master="wbs,drill_budget,comp_budget,drill_itd,drill_vow | A,10,20,0,0",
        drill="wbs,well_name,Spud_Date,Drill_End_Date | A,x,2026-02-01,2026-02-10",
        frac="wbs,Frac_Start_Date,Frac_End_Date | A,2026-03-01,2026-03-10",
    )
    assert [row.amounts[:2] for row in result.outlook] == [(10, 0), (0, 20)]


def test_the_later_of_two_vows_wins_with_a_note(close):
    header = "wbs,vow,submission_date"
    result = close(master=MASTER, itd=ITD, early=f"{header} | A,99,2026-01-20", late=f"{header} | A,25,2026-01-30")
    assert result.totals.vow == 25
    assert any("later submission" in note and "early.csv" in note for note in result.notes)


def test_ambiguous_dates_stop_nobody_when_they_decide_nothing(close):
    assert close(master=MASTER, itd=ITD, vow="wbs,vow,submission_date | A,25,01/02/2026").totals.vow == 25


@pytest.mark.parametrize(
    ("tables", "words"),
    [
        ({"master": "wbs,well_name | A,x | a,y"}, ["twice", "row 2", "row 3"]),
        ({"vow": "wbs,vow | A,1 | A,2"}, ["two VOWs", "row 2", "row 3"]),
        ({"vow": "wbs,vow | A,TBD"}, ["vow.csv", "row 2", "TBD"]),
        ({"vow": "wbs,state of work | A,begun"}, ["no VOW", "state of work"]),
        ({"master": "wbs,drill_itd | A,10"}, ["count it twice"]),
        ({"master": "wbs,wi_pct | A,175"}, ["175"]),
        ({"master": "wbs,operated | A,maybe"}, ["maybe", "yes or no"]),
        ({"prior": "wbs,prior_gross_accrual,period | A,1,2025-11"}, ["2025-11", "2025-12"]),
        ({"prior": "wbs,prior_gross_accrual,period | A,1,2026-01"}, ["2026-01", "2025-12"]),
        ({"prior": "wbs,prior_gross_accrual,period | A,1,last"}, ["'last'", "row 2"]),
        ({"prior": "wbs,prior_gross_accrual | A,1 | A,2"}, ["two prior accruals"]),
        ({"plan": "wbs,planned_phase,planned_date | A,TD,2026-02-01 | A,TD,2026-03-01"}, ["TD twice"]),
        ({"plan": "wbs,planned_phase,planned_date,estimated_cost | A,Pad,2026-02-01,5"}, ["'Pad'", "Frac Start"]),
        ({"itd": "wbs,itd,currency | A,4,USD | A,6,EUR"}, ["Currencies are mixed", "row 3"]),
    ],
)
def test_bad_input_is_refused_with_its_place(close, tables, words):
    with pytest.raises(InputError) as refused:
        close(**{"master": MASTER, "itd": ITD, "vow": VOW} | tables)
    assert [word for word in words if word not in str(refused.value)] == []


@pytest.mark.parametrize("december", ["2025-12", "Dec-25", "12/2025", "2025-12-31", "202512"])
def test_of_several_periods_the_month_before_is_used(close, december):
    prior = f"wbs,prior_gross_accrual,period | A,1,2025-11 | A,12,{december}"
    assert close(master=MASTER, itd=ITD, vow=VOW, prior=prior).totals.prior_gross_accrual == 12


def test_a_dated_prior_table_beats_the_masters_column(close):
    master, prior = "wbs,drill_itd,drill_vow,prior_gross_accrual | A,1,9,3", "wbs,prior accrual,period | A,7,2025-12"
    result = close(master=master, prior=prior)
    assert result.totals.prior_gross_accrual == 7
    assert any("differ on the prior of A" in note for note in result.notes)


def test_every_file_that_is_not_used_is_named(close):
    notes = " ".join(
        close(master=MASTER, itd=ITD, vow=VOW, owners="wbs,owner | A,x", lunch="day,dish | Mon,soup").notes
    )
    assert "owners.csv is not used" in notes
    assert "lunch.csv is not used" in notes


def test_a_hidden_copy_of_a_tab_is_named_and_not_added(tmp_path):
    tabs = {"M": MASTER, "ITD": ITD, "VOW": VOW, "Old": "wbs,itd | A,7"}
    with xlsxwriter.Workbook(tmp_path / "close.xlsx") as book:
        for name, rows in tabs.items():
            sheet = book.add_worksheet(name)
            for index, row in enumerate(rows.split(" | ")):
                sheet.write_row(index, 0, row.split(","))
        sheet.hide()
    result = tieout.close(tmp_path / "close.xlsx", period="2026-01")
    assert result.totals.itd == 10
    assert any("sheet Old is not used" in note for note in result.notes)


def test_two_kinds_of_dollar_are_two_currencies(close):
    with pytest.raises(InputError, match=r"CAD in itd\.csv and USD in vow\.csv"):
        close(master=MASTER, itd="wbs,ITD (C$) | A,10", vow="wbs,VOW (US$) | A,25")


def test_a_header_in_reais_is_not_in_dollars(close):
    with pytest.raises(InputError, match=r"BRL in itd\.csv and USD in vow\.csv"):
        close(master=MASTER, itd="wbs,ITD (R$) | A,10", vow="wbs,VOW (US$) | A,25")


def test_a_currency_that_is_written_by_its_name_counts(close):
    with pytest.raises(InputError, match=r"EUR in itd\.csv.* and USD in vow\.csv"):
        close(master=MASTER, itd="wbs,itd,currency | A,10,Euro", vow="wbs,vow,currency | A,25,US Dollar")
    result = close(master=MASTER, itd="wbs,itd,currency | A,10,Euro", vow="wbs,vow,currency | A,25,eur.")
    assert (result.currency, result.totals.gross_accrual) == ("EUR", 15)
    assert close(master=MASTER, itd="wbs,itd,currency | A,10,Pounds Sterling", vow="wbs,vow | A,25").currency == "GBP"


def test_a_currency_that_is_not_known_is_warned_of(close):
    result = close(master=MASTER, itd="wbs,itd,currency | A,10,Quid", vow="wbs,vow | A,25")
    assert sum("gives the currency as 'Quid'" in note for note in result.notes) == 1
