"""Tests that look at several entries together: routines, shares, runs under a limit, late copies and one-offs."""

from decimal import Decimal

import pytest

from tests.jobs.journals.ledgers import HEADER, entry, patterns, reasons, review, routine, save, taxed


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    return review(save(tmp_path_factory.mktemp("patterns"), routine(), *patterns()), top=300)


def found_by(result, test):
    return {int(one["document"]) for one in result["ranked"] if test in reasons(result, one["document"])}


def test_the_one_exception_to_a_short_routine(result):
    assert reasons(result, 305)["rare_flow"] == (
        "Only 1 of the 6 entries credited mainly to 2200 and given a text whose first word is 'power' was debited "
        "mainly to 1500; 5 were debited mainly to 6200."
    )
    assert reasons(result, 315)["rare_flow"] == (
        "Only 1 of the 6 entries mainly between accounts 2300 and 6300 and given a text whose first word is 'water' "
        "was this way round, with the debit on 2300."
    )
    assert reasons(result, 325)["unusual_amount"] == (
        "It is for $130.00, but 5 of the 6 entries debited mainly to 6400, credited mainly to 2400 and given a text "
        "whose first word is 'lease' are for $90.00."
    )


@pytest.mark.parametrize(
    ("accounts", "policy"),
    [("6200 6200 6200 1500", ""), ("6200 6200 6200 1500 1600", ""), ("6200 " * 5 + "1500", "least_routine = 7")],
)
def test_too_few_or_too_mixed_entries_are_no_routine(tmp_path, accounts, policy):
    power = [entry(300 + n, f"{150 + n}.20", debit, "2200", text="Power") for n, debit in enumerate(accounts.split())]
    assert review(save(tmp_path, routine(), *power, policy=policy))["tests"]["rare_flow"]["documents"] == 0


def test_tax_that_is_not_its_usual_share(result):
    assert reasons(result, 450)["unusual_shape"] == (
        "Its smallest line, on account 1900, is 30% of its total. Only 1 of the 41 entries of 3 lines whose smallest "
        "is on that account has a share of 28% to 32%; the commonest is 10%."
    )


def test_a_share_that_rounding_moves_is_not_rare(tmp_path):
    """6.49% is 6 and 6.51% is 7, to the nearest whole."""
    usual = [taxed(300 + n, 100 + n, (100 + n) * Decimal("0.0649")) for n in range(60)]
    assert review(save(tmp_path, *usual, taxed(400, 100, Decimal("6.51"))))["tests"]["unusual_shape"]["documents"] == 0


def test_a_share_is_not_rare_beside_common_ones_nor_in_another_currency_nor_in_a_negative_posting(tmp_path):
    usual = [taxed(300 + n, 200 + n, (200 + n) * Decimal("0.1" if n % 2 else "0.13")) for n in range(80)]
    francs = [line.replace("USD", "CHF") for line in taxed(401, 100, 30)]
    assert review(save(tmp_path, *usual, taxed(400, 100, 15), francs))["tests"]["unusual_shape"]["documents"] == 0
    sixths = [f"{n},6150,{5 * n},0\n{n},1900,{n},0\n{n},2100,0,{6 * n}" for n in range(100, 160)]
    negative = ["402,6150,-500,0", "402,1900,-100,0", "402,2100,0,-600"]
    result = review(save(tmp_path, sixths, negative, header="Document,Account,Debit,Credit"))
    assert result["tests"]["unusual_shape"]["documents"] == 0


def test_a_negative_posting_counts_for_its_size_and_undoes_an_entry(tmp_path):
    usual = [
        f"{n},2026-01-{n % 28 + 1:02d},6100,{100 + n}.10,\n{n},2026-01-{n % 28 + 1:02d},2100,,{100 + n}.10"
        for n in range(60)
    ]
    made = ["70,2026-01-30,1200,9100.50,", "70,2026-01-30,4000,,9100.50"]
    undone = ["71,2026-02-02,1200,-9100.50,", "71,2026-02-02,4000,,-9100.50"]
    moved = ["72,2026-01-31,6100,-8200.25,", "72,2026-01-31,1500,8200.25,"]
    result = review(save(tmp_path, usual, made, undone, moved, header="Document,Date,Account,Debit,Credit"))
    assert "it reverses document 70, dated 3 days earlier" in reasons(result, 71)["undone"]
    assert reasons(result, 72)["month_end"].startswith("8,200.25 is large here")
    assert result["tests"]["unbalanced"]["documents"] == 0
    assert result["population"]["currencies"][0]["debits"] == "7776.00"  # This is 60 times 129.60.


def test_a_run_is_said_to_begin_at_the_next_lower_limit(tmp_path):
    sizes = ("24600.10", "29100.10", "29200.10", "29300.10")
    parts = (entry(301 + n, size, "6300", day="2026-02-27") for n, size in enumerate(sizes))
    said = reasons(review(save(tmp_path, routine(), *parts)), 303)["under_limit"]
    assert all(part in said for part in ("One of 3", "at least $25,000.00 but under $30,000.00", "are $87,600.30"))


def test_a_fixed_charge_that_is_a_cent_higher_is_not_unusual(tmp_path):
    """A band ends between these two amounts."""
    rent = [entry(n, "1096.50" if n == 6 else "1096.49", day=f"2026-0{n}-14") for n in range(1, 7)]
    assert review(save(tmp_path, *rent))["tests"]["unusual_amount"]["documents"] == 0


@pytest.mark.parametrize(("currency", "limits", "parts", "found"), [("JPY", [], 3, 0), ("USD", [5000], 8, 8)])
def test_small_limits_are_not_guessed_in_yen_and_a_given_one_has_longer_runs(tmp_path, currency, limits, parts, found):
    run = [entry(300 + n, (4800 if limits else 480) - n, "6500", currency=currency) for n in range(parts)]
    usual = [line.replace("USD", currency).replace(".01,", ",") for line in routine()]
    result = review(save(tmp_path, usual, *run, policy=f"approval_limits = {limits}"))
    assert result["tests"]["under_limit"]["documents"] == found


def test_an_entry_is_undone_only_in_its_own_company_and_another_journal_is_named(tmp_path):
    def booked(book, *entries):
        return [f"{line},{book}" for lines in entries for line in lines]

    ours = routine(), entry(710, "8800.80", "1700", "2700"), entry(720, "9900.90", "1800", "2800")
    back = (
        entry(710, "8800.80", "2700", "1700", day="2026-01-20"),
        entry(720, "9900.90", "2800", "1800", day="2026-01-20"),
    )
    parts = booked("A,GL", *ours), booked("A,OD", back[0]), booked("B,GL", back[1])
    result = review(save(tmp_path, *parts, header=f"{HEADER},Company Code,JournalCode"))
    texts = [reason["text"] for one in result["ranked"] for reason in one["reasons"] if reason["test"] == "undone"]
    assert len(texts) == 2
    assert any("document 710 in A OD, dated 6 days later, reverses it" in text for text in texts)


def test_a_run_under_a_small_limit_is_found_over_several_days(result):
    assert found_by(result, "under_limit") == {500, 501, 502, 650, 651, 652}
    assert reasons(result, 501)["under_limit"] == (
        "One of 3 entries by ANN dated 2026-02-02 or up to 3 days later with the same main accounts and the first word "
        "'freight', each for at least $800.00 but under $1,000.00, which may be an approval limit. Together they are "
        "$2,925.60."
    )


def test_parts_that_were_keyed_in_a_row_are_found_among_many_like_amounts(tmp_path):
    days = [f"2026-01-{day:02}" for day in range(1, 31)]
    daily = [entry(300 + 20 * n, f"{4600 + 7 * n}.20", "6500", day=day) for n, day in enumerate(days)]
    parts = [entry(number, f"{4700 + number % 7}.30", "6500", day="2026-01-31") for number in (1000, 1001, 1003)]
    apart = [entry(number, f"{4700 + number % 7}.40", "6500", day="2026-02-01") for number in (1100, 1200, 1300)]
    result = review(save(tmp_path, routine(), *daily, *parts, *apart), top=300)
    assert reasons(result, 1001)["under_limit"].endswith("Their numbers lie within 3 of each other.")
    assert "Their numbers" not in reasons(result, 1200)["under_limit"]


def test_a_rare_name_whose_every_sum_is_round(result):
    assert reasons(result, 661)["unusual_text"] == (
        "Only 2 entries have a text whose first word is 'altis', and each is for a sizeable sum in whole tens, here "
        "$920.00."
    )
    assert "whole tens" not in reasons(result, 670)["unusual_text"]


def test_a_run_is_chance_where_such_amounts_come_all_the_time(tmp_path):
    days = [f"2026-{month:02}-{day:02}" for month in (1, 2) for day in (5, 6, 7, 14, 15, 16, 23, 24, 25)]
    weekly = [entry(300 + n, f"{850 + n}.20", "6500", day=day) for n, day in enumerate(days)]
    assert review(save(tmp_path, routine(), *weekly))["tests"]["under_limit"]["documents"] == 0


def test_the_only_two_of_an_amount_are_duplicates_weeks_apart_but_not_a_month_apart(result):
    assert found_by(result, "duplicate") & set(range(600, 700)) == {600, 601}
    assert reasons(result, 601)["duplicate"].startswith("Document 600, dated 22 days earlier")


def test_a_large_entry_between_busy_accounts_that_seldom_meet(tmp_path):
    """Every amount on these accounts is large, so this one is not far from their usual."""
    flows = ("1500", "2500"), ("1600", "2600")
    large = [entry(300 + n, f"{3300 + n}.30", *flows[n % 2]) for n in range(40)]
    result = review(save(tmp_path, routine(), *large, entry(400, "3350.30", "1500", "2600")))
    assert reasons(result, 400)["unusual_amount"] == (
        "$3,350.30 is large here. Only 1 entry in the ledger was debited mainly to 1500 and credited mainly to 2600, "
        "though each account has that place in 21 entries or more."
    )
    assert result["tests"]["unusual_amount"]["documents"] == 1


def test_a_large_entry_and_its_reversal_name_each_other(result):
    assert found_by(result, "undone") == {710, 711}
    rare = "Only 1 entry in the ledger was debited mainly to {} and credited mainly to {}."
    assert reasons(result, 710)["undone"] == (
        f"$8,800.80 is large here, and document 711, dated 9 days later, reverses it. {rare.format(1700, 2700)}"
    )
    assert reasons(result, 711)["undone"] == (
        f"$8,800.80 is large here, and it reverses document 710, dated 9 days earlier. {rare.format(2700, 1700)}"
    )


def test_a_long_entry_and_one_that_is_small_for_its_account_give_way(tmp_path):
    sales = [entry(300 + n, f"{4000 + n}.10", "1200", "4000", text="Sale") for n in range(10)]
    long = entry(400, "7.52", "6600", "2600", text="Plug") * 20
    plugs = entry(401, "150.40", "6700", "2700", text="Plug"), entry(402, "150.40", "6800", "4000", text="Plug")
    others = "\n".join(f"{test} = 0" for test in ("rare_account", "rare_flow", "unusual_amount", "out_of_sequence"))
    result = review(save(tmp_path, routine(), *sales, long, *plugs, policy=f"[journals.weights]\n{others}"), top=300)
    scores = {one["document"]: Decimal(one["score"]) for one in result["ranked"]}
    assert scores["401"] > max(scores["400"], scores["402"]) + 1
