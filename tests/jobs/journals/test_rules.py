"""Each test finds its entry, and gives a reason whose figures can be counted in the ledger."""

import random

import pytest

from tests.jobs.journals.ledgers import codes, entry, planted, reasons, review, routine, save, save_planted


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    return review(save_planted(tmp_path_factory.mktemp("planted")))


def lines_with(*cells):
    return sum(set(cells) <= set(line.split(",")) for part in planted()[0] for line in part)


@pytest.mark.parametrize(
    ("document", "test", "words"),
    [
        (301, "unbalanced", "debits of $150.55 and credits of $150.50 differ by $0.05"),
        (303, "night", "Entered at 05:30"),
        (303, "unusual_time", "was entered between 04:00 and 05:59"),
        (305, "weekend", "Saturday 2026-02-28"),
        (307, "weekend", "Monday 2026-02-16, a holiday"),
        (309, "round_amount", "$7,000.00, a multiple of 1,000"),
        (309, "rare_account", "Account 6200 has only 1 line"),
        (311, "rare_user", "ZED entered only 2 lines"),
        (313, "rare_pair", f"Only 1 of the {lines_with('CAT')} lines entered by CAT was on account 6100"),
        (313, "rare_pair", f"in the whole ledger, {lines_with('6100')} were on account 6100"),
        (315, "rare_flow", "Only 1 of the"),
        (317, "unusual_amount", "$24,321.55 is"),
        (
            321,
            "duplicate",
            "Document 319, dated 3 days earlier, has the same accounts and amounts, and both have the text",
        ),
        (323, "after_close", "January 2026, which is taken to have closed on 2026-02-10: 17 days late"),
        (323, "unusual_dates", "11 to 35 days after the entry's date (here 28)"),
        (325, "self_approved", "ANN both prepared and approved it"),
        (327, "under_limit", "$4,990.50 is $9.50 under the approval limit of $5,000.00"),
        (329, "wording", "Plug for the quarter"),
        (331, "wording", "no text"),
        (335, "under_limit", "Together they are $5,300.20"),
        (403, "moved_off_afe", "from W-1, whose cost in this ledger had reached $900.10, against an AFE of $800.00"),
        (405, "expense_to_wbs", "credits $400.10 to expense with no WBS (account 6100)"),
        (407, "closed_wbs", "WBS W-3"),
        (409, "unreversed_accrual", "no later entry up to February 2026"),
    ],
)
def test_a_planted_entry_is_listed_with_its_reason(result, document, test, words):
    assert words in reasons(result, document)[test]


def test_the_tests_count_only_what_was_planted(result):
    once = "unbalanced night round_amount rare_user after_close self_approved moved_off_afe expense_to_wbs closed_wbs"
    counts = dict.fromkeys([*once.split(), "unreversed_accrual"], 1) | {"duplicate": 2, "under_limit": 3}
    assert {name: result["tests"][name]["documents"] for name in counts} == counts
    # The holiday also has five routine entries.
    assert result["tests"]["weekend"] == {"documents": 7, "lines": 14}
    assert result["tests_not_run"] == {}
    assert result["ranked"][0]["document"] == "301"


def test_the_usual_range_of_an_amount_is_true(result):
    text = reasons(result, 317)["unusual_amount"]
    low, high = (float(part.strip(" $.")) for part in text.split("between")[1].split("and"))
    pairs = [(part[n].split(","), part[n + 1].split(",")) for part in planted()[0] for n in range(0, len(part), 2)]
    worded = "first word is 'freight'" in text
    own = [float(d[8]) for d, c in pairs if (d[7], c[7]) == ("6100", "2100") and (d[10] == "Freight" or not worded)]
    assert f"of the {len(own)} entries" in text
    assert sum(low <= amount <= high for amount in own) >= 0.8 * len(own)


def test_the_order_of_the_rows_and_the_length_of_the_list_change_no_rank(result, tmp_path):
    path = save_planted(tmp_path) / "ledger.csv"
    header, *rows = path.read_text().splitlines()
    random.Random(1).shuffle(rows)
    path.write_text("\n".join([header, *rows, ""]))
    shorter = review(tmp_path, top=12)["ranked"]
    assert [(e["document"], e["score"], e["reasons"]) for e in shorter] == [
        (e["document"], e["score"], e["reasons"]) for e in result["ranked"][:12]
    ]


def test_a_family_of_lookalikes_and_a_common_test_give_way(tmp_path):
    nights = [entry(300 + n, f"{150 + n}.77", time="230000", user="BATCH", day="2026-02-27") for n in range(60)]
    family = [entry(400 + n, f"{150 + n}.33", text="Plug", day="2026-02-27") for n in range(6)]
    lone = entry(500, "120.33", user="CAT", day="2026-02-27")
    result = review(save(tmp_path, routine(), *nights, *family, lone), top=4)
    listed = [int(one["document"]) for one in result["ranked"]]
    assert result["tests"]["night"]["documents"] == 60
    assert 500 in listed[:2]
    assert not [number for number in listed if 300 <= number < 400]
    assert [one["lookalikes"] for one in result["ranked"] if one["document"] != "500"] == [0, 1, 2]


def test_a_recurring_entry_is_a_duplicate_only_in_the_month_that_has_it_once_more(tmp_path):
    days = [f"2026-0{month}-{day}" for month in (1, 2, 3, 4) for day in (12, 19)]
    rent = [entry(n, "950.25", day=day) for n, day in enumerate([*days, "2026-04-20"], 1)]
    result = review(save(tmp_path, *rent))
    assert result["tests"]["duplicate"]["documents"] == 3
    assert "Document 8, dated 1 day earlier" in reasons(result, 9)["duplicate"]


def test_unbalanced_documents_are_listed_beyond_the_top_and_never_across_currencies(tmp_path):
    mixed = [entry(303, "80.10")[0], entry(303, "80.10", currency="EUR")[1]]
    result = review(save(tmp_path, routine(), entry(301, "5.10", short=1), entry(302, "6.10", short=1), mixed), top=1)
    assert sorted(one["document"] for one in result["ranked"]) == ["301", "302", "303"]
    assert "debits of $80.10 and credits of $0.00" in reasons(result, 303)["unbalanced"]
    assert all(check["passed"] for check in result["checks"])


def test_an_entry_that_is_out_of_step_with_its_neighbours(tmp_path):
    lines = routine()
    lines[100:102] = entry(51, "151.01", day="2026-02-20")
    assert "were entered" in reasons(review(save(tmp_path, lines)), 51)["out_of_sequence"]


def test_one_month_is_reviewed_against_all_of_them(tmp_path):
    result = review(save(tmp_path, routine(), entry(201, "9.10", user="CAT", day="2026-03-02")), period="2026-03")
    assert (result["population"]["documents"], result["population"]["lines"]) == (1, 2)
    assert "Only 1 of the 101 lines on account 6100 was entered by CAT" in reasons(result, 201)["rare_pair"]
    assert result["tests"]["rare_user"]["documents"] == 0
    assert "other_months" in codes(result)


def test_an_entry_the_wrong_way_round_is_found_though_both_accounts_are_often_on_either_side(tmp_path):
    flows = ("2100", "1000"), ("1200", "6100")
    others = [entry(300 + n, f"{500 + n}.40", *flows[n % 2], text="Other") for n in range(60)]
    found = reasons(review(save(tmp_path, routine(), *others, entry(400, "150.40", "2100", "6100"))), 400)
    assert found["rare_flow"].startswith("Only 1 of the 101 entries mainly between accounts 2100 and 6100 was this way")


def test_a_new_account_for_a_routine_text_stands_above_other_new_accounts(tmp_path):
    sundry = [entry(300 + n, f"{500 + n}.40", f"7{n:03}", text="Sundry") for n in range(40)]
    result = review(save(tmp_path, routine(), *sundry, entry(400, "150.40", "6010")))
    assert result["ranked"][0]["document"] == "400"
    assert "Only 1 of the 101 entries credited mainly to 2100 and given" in reasons(result, 400)["rare_flow"]


def test_a_trivial_amount_and_a_chance_nearness_to_a_guessed_limit_give_way(tmp_path):
    sales = [entry(300 + n, f"{3000 + 173 * n}.37", "1200", "4000", text="Sale") for n in range(11)]
    near = entry(320, "9948.36", "1200", "4000", text="Sale"), entry(321, "4990.00", "1200", "4000", text="Sale")
    small = entry(322, "0.09"), entry(323, "150.40", time="230000")
    result = review(save(tmp_path, routine(), *sales, *near, *small), top=300)
    scores = {one["document"]: float(one["score"]) for one in result["ranked"]}
    points = {e["document"]: float(r["points"]) for e in result["ranked"] for r in e["reasons"] if "limit" in r["test"]}
    assert points["321"] > points["320"]
    assert scores["323"] > scores["322"]


def test_entries_of_different_dates_that_were_validated_together_are_no_batch(tmp_path):
    plugs = [entry(n, f"{n}.40", 6000 + n, day=f"2026-01-{n}", entered="2026-03-02", text="Plug") for n in (12, 13, 14)]
    assert [one["lookalikes"] for one in review(save(tmp_path, *plugs))["ranked"]] == [0, 0, 0]


def test_a_duplicate_has_the_same_text_only_if_all_of_its_lines_do(tmp_path):
    parts = [
        [entry(n, "50.40", text=text)[0], entry(n, "50.40", text="VAT")[1]] for n, text in ((1, "Acme"), (2, "Bolton"))
    ]
    assert reasons(review(save(tmp_path, *parts)), 2)["duplicate"].endswith("has the same accounts and amounts.")


def test_half_a_cent_is_rounded_up_exactly(tmp_path):
    """As a float, 32.995 is a little less, and would begin with 32."""
    digits = review(save(tmp_path, entry(1, "32.995"), entry(2, "45.10")))["benford"]["digits"]
    assert {first: lines for first, lines in digits.items() if lines} == {"33": 2, "45": 2}


def test_entries_of_one_profile_are_each_counted_with_their_own_lines(tmp_path):
    long = [line for number, pairs in ((301, 16), (303, 20)) for line in entry(number, 160 // pairs) * pairs]
    assert review(save(tmp_path, routine(), long))["tests"]["unusual_shape"] == {"documents": 2, "lines": 32 + 40}


def test_an_entry_that_was_added_at_the_end_of_the_numbers_with_an_old_date_is_out_of_sequence(tmp_path):
    text = "Dated 2026-01-06, but it is the last in its run of numbers, and the document numbered just before it is"
    added = entry(201, "150.55", day="2026-01-06")
    assert reasons(review(save(tmp_path, routine(), added)), 201)["out_of_sequence"] == f"{text} dated 2026-02-27."


def test_an_odd_amount_that_several_entries_have_says_so(tmp_path):
    large = (entry(201 + n, f"2432{n}.55", day="2026-02-27") for n in range(4))
    reason = reasons(review(save(tmp_path, routine(), *large)), 204)["unusual_amount"]
    assert reason.endswith(". 3 of the rest are of about its size.")


def test_a_posting_date_that_few_lines_have_is_not_compared_with_the_document_date(tmp_path):
    posted = {n: "2026-03-31" if n > 0 else "2026-01-14" for n in range(60)}
    lines = [
        f"{n},{posted.get(n, '')},2026-01-14,2026,1,{a},{s}{100 + n}.01"
        for n in range(200)
        for a, s in (("6100", ""), ("2100", "-"))
    ]
    header = "Document,Posting Date,Document Date,Fiscal Year,Period,Account,Amount"
    result = review(save(tmp_path, lines, header=header), top=200)
    assert [
        one for one in result["ranked"] if any("document date" in reason["text"] for reason in one["reasons"])
    ] == []


def test_a_large_entry_of_a_rare_kind_counts_only_at_the_months_end(tmp_path):
    large = [
        entry(201 + n, "7350.20", "1250", f"400{n}", day=day) for n, day in enumerate(("2026-02-27", "2026-02-25"))
    ]
    result = review(save(tmp_path, routine(), *large, entry(203, "150.20", "1250", "4002", day="2026-02-27")))
    assert result["tests"]["month_end"]["documents"] == 1
    assert reasons(result, 201)["month_end"] == (
        "$7,350.20 is large here, and dated 2026-02-27 at the month's end. Only 1 entry in the ledger was debited "
        "mainly to 1250 and credited mainly to 4000."
    )


def test_an_entry_that_balances_only_across_currencies_says_so(tmp_path):
    mixed = entry(201, "80.10")[0], entry(201, "80.10", currency="EUR")[1]
    assert "in another currency too" in reasons(review(save(tmp_path, routine(), mixed)), 201)["unbalanced"]
