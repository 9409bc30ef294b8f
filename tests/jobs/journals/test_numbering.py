"""What counts as one document, within a file and across files, and which numbers are missing."""

import pytest

from tests.jobs.journals.ledgers import codes, review, save, sums
from tieout import DecisionNeeded, InputError

HEADER = "Document,Posting Date,Account,Amount"


def pair(number, amount=5, day="2026-01-14", more=""):
    return [f"{number},{day},6100,{amount}.01{more}", f"{number},{day},2100,-{amount}.01{more}"]


def run(numbers, base=100, day="2026-01-14", more=""):
    return [line for place, number in enumerate(numbers) for line in pair(number, base + place, day, more)]


def counts(result):
    """The documents, those that do not balance, and the missing numbers."""
    population = result["population"]
    return population["documents"], result["tests"]["unbalanced"]["documents"], population["numbering"]["missing"]


@pytest.mark.parametrize(("day", "journal"), [("2026-01-02", "SALES"), ("2025-12-14", "CASH")])
def test_a_small_year_or_journal_hides_no_gap_of_a_large_one(tmp_path, day, journal):
    large = run([1, *range(3, 601)], day="2025-12-14", more=",SALES")
    save(tmp_path, large, run([1, 2, 3, 5], 900, day, f",{journal}"), header=f"{HEADER},Journal Code")
    assert counts(review(tmp_path)) == (603, 0, 2)


@pytest.mark.parametrize("form", ["{n}/{year}", "RE {n}-{short}", "{year}{n}", "{year}-{n}", "{n}.0", "{n}/01/{year}"])
def test_the_counter_is_found_wherever_it_stands(tmp_path, form):
    years = (
        run([form.format(n=n, year=year, short=year % 100) for n in range(1, 14) if n != lost], year, f"{year}-01-14")
        for year, lost in ((2024, 0), (2026, 10))
    )
    assert counts(review(save(tmp_path, *years, header=HEADER))) == (25, 0, 1)


@pytest.mark.parametrize(
    ("first", "second", "missing"),
    [
        (["JE1", "JE3", "JE4", "JE8"], ["JE2", "JE5", "JE7", "JE9"], 1),
        ([1, 2, 4, 5], [1, 2, 3, 5], 2),
        ([11, 12, 14, 15], [51, 52, 53, 54], 1),
    ],
)
def test_companies_have_one_numbering_only_if_they_take_turns_at_it(tmp_path, first, second, missing):
    save(tmp_path, run(first, more=",US"), run(second, 900, more=",UK"), header=f"{HEADER},Company")
    assert counts(review(tmp_path)) == (8, 0, missing)


def test_a_count_within_each_day_is_no_year(tmp_path):
    numbers = [f"202601{day}-{n:02d}" for day in range(10, 30, 2) for n in (1, 2, 3) if (day, n) != (12, 2)]
    assert counts(review(save(tmp_path, run(numbers), header=HEADER))) == (29, 0, 1)


def test_monthly_numbers_are_not_taken_for_those_of_the_types_that_vary(tmp_path):
    types = ("KR", "DZ", "SA")
    entries = (pair(n, n, f"2026-0{m}-14", f",{types[n * m % 3]}") for m in (1, 2, 3) for n in range(1, 41))
    assert counts(review(save(tmp_path, *entries, header=f"{HEADER},Type"))) == (120, 0, 0)


def test_numbers_may_begin_again_for_each_type_in_each_month(tmp_path):
    runs = (run(range(1, 9), 100 * m, f"2026-0{m}-{day}", f",{t}") for m in (1, 2) for day, t in ((10, "A"), (11, "B")))
    assert counts(review(save(tmp_path, *runs, header=f"{HEADER},Type"))) == (32, 0, 0)


def test_a_short_last_month_is_told_apart(tmp_path):
    save(tmp_path, run(range(1, 101)), run(range(1, 4), 500, "2026-02-02"), header=HEADER)
    assert counts(review(tmp_path)) == (103, 0, 0)


@pytest.mark.parametrize(
    ("column", "first", "second"),
    [("Document Date", "2025-03-01", "2026-03-01"), ("Period", "2026-01", "2026-02")],
)
def test_numbers_begin_again_in_a_ledger_without_posting_dates(tmp_path, column, first, second):
    runs = run(range(1, 11), 100, first), run(range(1, 11), 200, second)
    assert counts(review(save(tmp_path, *runs, header=f"Document,{column},Account,Amount"))) == (20, 0, 0)


def test_a_date_on_the_first_line_only_is_the_documents(tmp_path):
    entries = ([f"{n},{year}-03-01,6100,{year}", f"{n},,2100,-{year}"] for year in (2025, 2026) for n in range(1, 11))
    assert counts(review(save(tmp_path, *entries, header=HEADER))) == (20, 0, 0)


def test_types_that_share_a_number_and_a_day_are_one_document_with_a_note(tmp_path):
    save(tmp_path, run(range(1, 21), more=",KR"), run(range(1, 21), 200, more=",DZ"), header=f"{HEADER},Type")
    result = review(tmp_path)
    assert (counts(result), codes(result)) == ((20, 0, 0), {"divisible_documents"})
    result = review(save(tmp_path, name="tieout.toml", header='[journals.columns]\njournal_code = "Type"'))
    assert (counts(result), codes(result)) == ((40, 0, 0), set())


def test_a_few_reversals_under_their_own_numbers_are_no_new_numbering(tmp_path):
    february = run([7, 30, *range(51, 101)], 500, "2026-02-02")
    result = review(save(tmp_path, run(range(1, 51)), february, header=HEADER))
    assert (counts(result), codes(result)) == ((100, 0, 0), {"divisible_documents"})


@pytest.mark.parametrize("cut", [20, 39])
def test_monthly_numbers_are_told_apart_however_the_files_are_cut(tmp_path, cut):
    lines = run(range(1, 11)) + run(range(1, 11), 200, "2026-02-14")
    save(tmp_path, lines[:cut], name="a.csv", header=HEADER)
    assert counts(review(save(tmp_path, lines[cut:], name="b.csv", header=HEADER))) == (20, 0, 0)


@pytest.mark.parametrize(("day", "year"), [("2025-10-14", "2026"), ("2026-01-14", "FY2026")])
def test_an_overlap_is_seen_though_only_one_file_names_the_year(tmp_path, day, year):
    save(tmp_path, run([1, 2], 50, day, f",{year}"), name="a.csv", header=f"{HEADER},Fiscal Year")
    result = review(save(tmp_path, pair(2, 51, day), name="b.csv", header=HEADER))
    assert (counts(result), sums(result)) == ((2, 0, 0), {None: ("101.02", "101.02")})


def test_a_document_that_is_cut_between_two_like_lines_keeps_both(tmp_path):
    save(tmp_path, pair("0001"), ["0002,2026-01-14,6100,100"], name="a.csv", header=HEADER)
    result = review(save(tmp_path, ["2,2026-01-14,6100,100", "2,2026-01-14,2100,-200"], name="b.csv", header=HEADER))
    assert (counts(result), sums(result)) == ((2, 0, 0), {None: ("205.01", "205.01")})


def test_a_company_is_the_same_without_its_zeros(tmp_path):
    save(tmp_path, run([1, 2], more=",0A"), name="a.csv", header=f"{HEADER},Company")
    save(tmp_path, run([4, 5], 200, more=",A"), name="b.csv", header=f"{HEADER},Company")
    assert counts(review(tmp_path)) == (4, 0, 1)


@pytest.mark.parametrize("other", [pair(1, more=",EUR"), ["1,2026-01-14,6100,9,USD", "1,2026-01-14,2100,-8,USD"]])
def test_another_currency_or_an_unbalanced_version_is_asked_about(tmp_path, other):
    save(tmp_path, pair(1, more=",USD"), name="a.csv", header=f"{HEADER},Currency")
    with pytest.raises(DecisionNeeded, match="different lines for the same document number"):
        review(save(tmp_path, other, name="b.csv", header=f"{HEADER},Currency"))


def test_documents_without_a_header_are_counted_in_each_year(tmp_path):
    save(tmp_path, ["1000,2,2025,ANN"], name="a.csv", header="BUKRS,BELNR,GJAHR,USNAM")
    lines = [f"1000,{n},{year},{side}" for year in (2025, 2026) for n in (1, 2) for side in ("6100,5,S", "2100,5,H")]
    result = review(save(tmp_path, lines, name="b.csv", header="BUKRS,BELNR,GJAHR,HKONT,DMBTR,SHKZG"))
    assert "no header for 3 documents" in result["notes"][0]


def test_a_document_past_the_limit_is_refused(tmp_path):
    with pytest.raises(InputError, match="document 1 add up to 100,000,000,000,000 or more"):
        review(save(tmp_path, *[pair(1, 9 * 10**12)] * 12, header=HEADER))
