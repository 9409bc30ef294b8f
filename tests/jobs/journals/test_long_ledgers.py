"""A long ledger is copied by Polars and worked through in pieces. Here the sizes are so small that a short one is."""

from decimal import Decimal
from random import Random

import pytest

from tests.jobs.journals.ledgers import entry, planted, reasons, review, routine, save, save_planted
from tieout.core.problems import InputError
from tieout.jobs.journals import ranking
from tieout.jobs.journals import review as reviewing
from tieout.jobs.journals.inputs import storing
from tieout.tables.sql import duck, open_engine, pieces
from tieout.tables.sql.quick import copying

pytestmark = pytest.mark.slow


@pytest.fixture
def as_long(monkeypatch):
    """Reviews as if the ledger were long, and gives the number of pieces of each table that was divided too."""

    def run(folder):
        divided, ranges = [], pieces.ranges
        with monkeypatch.context() as patch:
            patch.setattr(reviewing, "open_engine", lambda name, **_: open_engine(name, stream_from=0, head_rows=20))
            patch.setattr(storing, "_LARGEST_NUMBERED", 0)
            patch.setattr(copying, "BLOCK_BYTES", 9_000)
            patch.setattr(copying, "_ROWS_IN_A_GROUP", 10)
            patch.setattr(duck, "_MOST_THREADS", 2)
            patch.setattr(pieces, "FEWEST_ROWS", 10)
            patch.setattr(pieces, "MOST_ROWS", 120)
            patch.setattr(pieces, "ranges", lambda *given: divided.append(ranges(*given)) or divided[-1])
            return review(folder), list(map(len, divided))

    return run


def findings(result):
    return result["population"], result["tests"], result["ranked"]


@pytest.mark.parametrize(("prefix", "is_shuffled"), [("1", False), ("0", True), ("JE-", False), ("JE-", True)])
def test_it_gives_the_review_that_a_short_one_does(tmp_path, as_long, prefix, is_shuffled):
    lines = [line for part in planted()[0] for line in part]
    lines = [prefix + line.partition(",")[0].zfill(4) + line[line.index(",") :] for line in lines]
    save(save_planted(tmp_path), Random(0).sample(lines, len(lines)) if is_shuffled else lines)
    result, divided = as_long(tmp_path)
    assert findings(result) == findings(review(tmp_path))
    assert len(divided) == 2 and min(divided) > 1


def test_a_break_is_found_wherever_the_pieces_meet(tmp_path, as_long):
    numbers = range(1_000, 1_600, 3)
    result, divided = as_long(save(tmp_path, *(entry(number, f"{number}.01") for number in numbers)))
    assert result["tests"]["number_gap"]["documents"] == len(numbers) - 1
    assert divided[1] > 1


def test_an_entry_out_of_step_is_found_wherever_the_pieces_meet(tmp_path, as_long):
    days = ["2026-01-14", "2026-03-18", "2026-01-14"] * 70 + ["2026-01-14"]
    result, divided = as_long(save(tmp_path, *(entry(1_000 + n, f"{n}.01", day=day) for n, day in enumerate(days))))
    assert result["tests"]["out_of_sequence"]["documents"] == 70
    assert divided[1] > 1


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (entry(999, "5.25")[0].replace("5.25", "5.2S"), "column Amount: '5.2S' is not a number"),
        (entry(999, "5.25")[0].replace("5.25", "10000000000000.00"), "column Amount: .* too large to be money"),
        (entry(999, "5.25")[0].replace("5.25", "1,205.25"), "fields"),
        (entry(999, "5.25")[0].replace("6100", ""), "column Account: The line has no account"),
    ],
)
def test_a_bad_line_is_refused_with_its_row(tmp_path, as_long, line, cause):
    with pytest.raises(InputError, match=f"row 302.*{cause}"):
        as_long(save(tmp_path, routine(1, 150), [line], routine(151, 50)))


@pytest.mark.parametrize("text", ["PLUG", "Régularisation", "RÉGULARISATION", "WRITE-OFF", "Don't post"])
def test_a_telling_word_is_found_in_any_case(tmp_path, as_long, text):
    result, _ = as_long(save(tmp_path, routine(), entry(201, "150.55", day="2026-02-27", text=text)))
    assert reasons(result, 201)["wording"] == f"Its text says '{text}'."


def test_of_many_unbalanced_documents_the_largest_are_listed(tmp_path, monkeypatch):
    monkeypatch.setattr(ranking, "MOST_UNBALANCED", 3)
    short = (entry(201 + n, f"200.{10 + n}", "6700", short=Decimal("0.05"), day="2026-02-27") for n in range(60))
    result = review(save(tmp_path, routine(), *short), top=1)
    assert [one["document"] for one in result["ranked"]] == ["260", "259", "258"]


def test_documents_whose_long_numbers_differ_little_are_kept_apart(tmp_path):
    numbers = [f"2026012{day}-000000{n}" for day in range(10) for n in range(10)]
    odd = (entry(number, f"{150 + n}.55", short=Decimal("0.05")) for n, number in enumerate(numbers))
    assert review(save(tmp_path, routine(), *odd))["tests"]["unbalanced"] == {"documents": 100, "lines": 200}


def test_a_header_without_lines_is_refused(tmp_path, as_long):
    with pytest.raises(InputError, match="no lines to review"):
        as_long(save(tmp_path))


def test_lines_have_their_rows_though_a_block_above_them_is_left_to_sql(tmp_path, as_long):
    result, _ = as_long(save(tmp_path, routine(1, 50), ["", ""], routine(51, 150), entry(201, "150.55", text="Plug")))
    [lines] = [one["lines"] for one in result["ranked"] if one["document"] == "201"]
    assert [line["source"] for line in lines] == ["ledger.csv, row 404", "ledger.csv, row 405"]


@pytest.mark.parametrize(("other", "what"), [({"kind": "DZ"}, "type"), ({}, "month")])
def test_numbers_that_begin_again_are_told_apart(tmp_path, as_long, other, what):
    first = (entry(n, f"{100 + n}.01") for n in range(1, 101))
    second = (entry(n, f"{300 + n}.01", day="2026-02-11", **other) for n in range(1, 82) if n != 40)
    folder = save(tmp_path, *first, *second)
    for result in (review(folder), as_long(folder)[0]):
        assert result["population"]["documents"] == 180
        assert result["tests"]["number_gap"]["documents"] == 1
        assert f"within its {what}" in str(result)


@pytest.mark.parametrize("last", ["0007", "+7", "7 A", "7" * 17, "7" * 18, "7" * 25])
def test_numbers_that_differ_only_in_how_they_are_written_are_different_documents(tmp_path, as_long, last):
    odd = entry("07", "80.10", short=Decimal("0.05")), entry(last, "90.10", short=Decimal("0.05"))
    folder = save(tmp_path, routine(), *odd)
    result, _ = as_long(folder)
    assert result["population"]["documents"] == 202
    assert {one["document"]: len(one["lines"]) for one in result["ranked"][:2]} == {"07": 2, last: 2}
    assert findings(result) == findings(review(folder))


def test_numbers_that_begin_again_only_far_down_the_file_are_told_apart(tmp_path, as_long):
    first = (entry(1_000 + n, f"{n}.01", kind="SA") for n in range(1, 41))
    runs = [entry(n, f"{n}.{m}", day=f"2026-0{m}-14", kind=t) for m, t in ((1, "KR"), (2, "DZ")) for n in range(1, 151)]
    assert as_long(save(tmp_path, *first, *runs))[0]["population"]["documents"] == 340
