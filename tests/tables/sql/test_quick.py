"""Polars sums or copies a very big file's sure rows. The figures and the errors are those of the in-memory reader."""

import csv
import io
from collections import Counter, defaultdict
from datetime import date, timedelta
from decimal import Decimal
from random import Random

import pytest

from tieout.core.problems import InputError
from tieout.tables import Column, Layout, ReadOptions
from tieout.tables.sql import Fact, Field, Grouping, Relation, Search, StoredFields, open_engine, quick
from tieout.tables.sql.quick import copying, lookup, passing, summing, totals, values

pytestmark = pytest.mark.slow

COLUMNS = (
    Column("document"),
    Column("day", "date"),
    Column("account", required=True),
    Column("amount", "number", required=True),
    Column("text"),
    Column("line"),
)
LAYOUT = Layout("lines", COLUMNS)
FACTS = {
    "account": Fact.itself("account"),
    "is_late": Fact("day > DATE '2026-01-20'", ("day",)),
    "has_document": Fact.is_filled("document"),
    "hint": Fact("'accrual'", ("text",), only_if="(?i)accru"),
}
SUMS = (
    f"SELECT {', '.join(FACTS)}, sign, sum(lines), sum(amount), min(first_day), max(last_day), max(has_fraction), "
    "max(repeats) FROM sums GROUP BY ALL"
)
SWAPPED = str.maketrans(",.", ".,")
NOTATIONS = [
    lambda amount: f"{amount}",
    lambda amount: f"{amount:,}",
    lambda amount: f"{abs(amount):,}".translate(SWAPPED) + "-" * (amount < 0),
    lambda amount: f"(${-amount:,})" if amount < 0 else f"${amount:,}",
    lambda amount: f" {amount} ",
]
ODD_CELLS = [
    "", " ", "-", "0", "Total", "*", "#N/A", "1e3", "1_000", "1,5", "1.234", "(5.00)", '12" pipe', '"', '"open', ' "a"',
    "a\rb", "ü\u00a0", "'0042", "2026-02-30", "5/1/2026", "00.00.0000", "99999999999999999.99", "0.000001", "Sum 1",
    "\ufeff", '""', '"a\nb"', "-0.00", "+5", "5.", "200", "x^", "610000 ",
]  # fmt: skip


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr(summing, "BLOCK_BYTES", 600)
    monkeypatch.setattr(copying, "BLOCK_BYTES", 600)
    monkeypatch.setattr(values, "MOST_REMEMBERED", 12)
    monkeypatch.setattr(totals, "ROWS_BETWEEN_SUMS", 25)
    monkeypatch.setattr(lookup, "MOST_TEXTS", 12)


@pytest.fixture
def rests(monkeypatch):
    """The lines that each quick pass left to SQL, or None for a pass that was given up."""
    found = []

    def watched(read):
        def run(*arguments):
            outcome = read(*arguments)
            found.append(outcome and outcome[1].read_bytes())
            return outcome

        return run

    monkeypatch.setattr(quick, "sum_quickly", watched(summing.sum_quickly))
    monkeypatch.setattr(quick, "copy_quickly", watched(copying.copy_quickly))
    return found


def rows_of(random, count=60):
    return [
        {
            "document": random.choice(["{}", "JE-{}"]).format(5000 + number // 2),
            "day": date(2026, 1, 1) + timedelta(random.randrange(31)),
            "account": random.choice(["610000", "620000", "W-1.2"]),
            "amount": Decimal(random.randrange(-(10**5), 10**7)).scaleb(-2),
            "text": random.choice(["Casing", "", f"Accrued {number}", f"Invoice {number}"]),
            "line": str(number % 2 + 1),
        }
        for number in range(count)
    ]


def lines_of(rows, names, notation, separator, quoting=csv.QUOTE_MINIMAL):
    text = io.StringIO()
    cells = ([notation(row[name]) if name == "amount" else row[name] for name in names] for row in rows)
    csv.writer(text, delimiter=separator, quoting=quoting).writerows([names, *cells])
    return text.getvalue().splitlines()


def summed(path, identity=(), **sizes):
    try:
        with open_engine(**sizes) as engine:
            (scan,) = engine.scan(path, [LAYOUT], ReadOptions())
            raw = {name: Field(name, "raw") for name in ("text", "line")}
            relation = engine.relation(scan, scan.fields("document", "day", "account", "amount") | raw)
            found = relation.query_sums(Grouping(FACTS, "amount", "day", identity), SUMS)
            return {row[:5]: row[5:] for row in found}, relation.notes
    except InputError as error:
        return str(error)


def copied(path, layout=LAYOUT, **sizes):
    try:
        with open_engine(**sizes) as engine:
            (scan,) = engine.scan(path, [layout], ReadOptions())
            fields = scan.fields(*(column.name for column in layout.columns))
            fields |= {name: Field(name, "raw") for name in ("text", "line")}
            formulas, searches = {"line": "TRY_CAST(trim(line) AS INT) * 10"}, {"hint": Search("text", "[Aa]ccru")}
            relation = engine.relation(scan, fields)
            relation.store_fields("kept", StoredFields(fields, formulas, searches, key="document"), numbered=False)
            columns = [column.name for column in layout.columns if column.name != "text"]
            return Counter(engine.query(f"SELECT {', '.join(columns)}, hint FROM kept")), relation.notes
    except InputError as error:
        return str(error)


def as_copied(rows, names=("document", "day", "account", "amount")):
    return Counter((*(row[name] for name in names), int(row["line"]) * 10, "Accrued" in row["text"]) for row in rows)


def by_arithmetic(rows):
    groups = defaultdict(list)
    for row in rows:
        hint, sign = "accrual" if "Accrued" in row["text"] else None, (row["amount"] > 0) - (row["amount"] < 0)
        groups[row["account"], row["day"].day > 20, True, hint, sign].append(row)
    return {
        key: (
            len(own),
            sum(row["amount"] for row in own),
            min(row["day"] for row in own),
            max(row["day"] for row in own),
            any(row["amount"] % 1 for row in own),
            len({(row["document"], row["line"], row["amount"]) for row in own}) < len(own),
        )
        for key, own in groups.items()
    }


@pytest.mark.parametrize(
    ("notation", "separator", "line_end", "quoting"),
    [
        (0, ",", "\n", csv.QUOTE_MINIMAL),
        (0, "\t", "\r\n", csv.QUOTE_MINIMAL),
        (1, ",", "\r\n", csv.QUOTE_ALL),
        (2, ";", "\r\n", csv.QUOTE_MINIMAL),
        (3, ",", "\n", csv.QUOTE_MINIMAL),
        (4, ";", "\n", csv.QUOTE_MINIMAL),
    ],
)
def test_a_clean_file_is_read_by_polars_alone(write, rests, notation, separator, line_end, quoting):
    rows = rows_of(Random(notation))
    rows.append(rows[3])
    lines = lines_of(rows, [column.name for column in COLUMNS], NOTATIONS[notation], separator, quoting)
    path = write("lines.csv", (line_end.join(lines) + line_end).encode())
    assert summed(path, ("document", "line"), stream_from=0, head_rows=30) == (by_arithmetic(rows), [])
    assert copied(path, stream_from=0, head_rows=30) == (as_copied(rows), [])
    assert rests == [b"", b""]


@pytest.mark.parametrize(("nil", "value"), [("", None), ("0", 0), ("0.00", 0), (" - ", 0)])
def test_debits_beside_credits_are_not_taken_for_split_numbers(write, rests, nil, value):
    names = ("document", "day", "account", "debit", "credit")
    layout = Layout(
        "lines", (*COLUMNS[:3], *(Column(name, "number", required=True) for name in names[3:]), *COLUMNS[4:])
    )
    rows = rows_of(Random(4))
    for number, row in enumerate(rows):
        row["debit"], row["credit"] = (Decimal(f"{100 + number}.25"), nil)[:: 1 if number % 2 else -1]
    path = write("lines.csv", "\n".join([*lines_of(rows, [*names, "text", "line"], str, ","), ""]).encode())
    read = [row | {name: value for name in names[3:] if row[name] == nil} for row in rows]
    assert (copied(path, layout, stream_from=0, head_rows=30), rests) == ((as_copied(read, names), []), [b""])


def test_a_file_that_begins_on_a_day_that_reads_both_ways_is_not_read_row_by_row(write, monkeypatch):
    rows = sorted(rows_of(Random(5), 150), key=lambda row: row["day"])
    rows[:80] = [row | {"day": date(2026, 1, 1)} for row in rows[:80]]
    written = [row | {"day": f"{row['day']:%d.%m.%Y}"} for row in rows]
    path = write("lines.csv", "\n".join([*lines_of(written, [c.name for c in COLUMNS], str, ";"), ""]).encode())
    monkeypatch.delattr(Relation, "_read_odd_rows")
    assert copied(path, stream_from=0, head_rows=10) == (as_copied(rows), [])


def test_only_the_total_is_left_to_sql(write, rests):
    rows = rows_of(Random(1), 200)
    total = f"*,,,{sum(row['amount'] for row in rows)},,"
    lines = lines_of(rows, [column.name for column in COLUMNS], str, ",")
    found, _ = summed(write("lines.csv", "\n".join([*lines, total, ""]).encode()), stream_from=0, head_rows=10)
    assert found == by_arithmetic(rows)
    assert [rest.replace(b'"', b"").decode() for rest in rests] == [total + "\n"]


def test_a_line_repeated_in_the_rest_is_still_seen(write):
    rows = rows_of(Random(2))
    lines = lines_of([*rows, rows[20]], [column.name for column in COLUMNS], str, ",")
    lines.insert(-1, "")
    found, _ = summed(write("lines.csv", "\n".join([*lines, ""]).encode()), ("document", "line"), stream_from=0)
    assert found == by_arithmetic([*rows, rows[20]])


def test_a_file_of_mostly_unusual_rows_is_left_to_sql(write, rests, monkeypatch):
    monkeypatch.setattr(passing, "_BYTES_OF_A_LARGE_REST", 100)
    rows = rows_of(Random(3))
    lines = lines_of(rows, [column.name for column in COLUMNS], str, ",")
    found, _ = summed(write("lines.csv", "\n\n".join([*lines, ""]).encode()), stream_from=0, head_rows=10)
    assert (found, rests) == (by_arithmetic(rows), [None])


def test_a_row_is_counted_once_though_later_rows_change_what_a_plain_row_is(write):
    """Rows that prove the order of dates show that `line` may be blank, and so `document` must now be filled."""
    same = {"account": "610000", "text": "Casing", "day": "03.01.2026"}
    rows = [row | same for row in rows_of(Random(6), 200)]
    rows[45]["line"], rows[70]["document"], rows[80]["amount"] = "", "", "1.5e2"
    names = ["account", "line", "text", "document", "amount", "day"]
    path = write("lines.csv", "\n".join([*lines_of(rows, names, str, ";"), ""]).encode())
    assert copied(path, stream_from=0, head_rows=40)[0].total() == 200
    assert sum(group[0] for group in summed(path, stream_from=0, head_rows=40)[0].values()) == 200


def damaged_file(random):
    names = random.sample([column.name for column in COLUMNS], len(COLUMNS))
    separator, notation = random.choice(",;\t"), random.choice(NOTATIONS)
    lines = lines_of(rows_of(random), names, notation, separator, random.choice([csv.QUOTE_MINIMAL] * 3 + [1]))
    for _ in range(random.randint(1, 2)):
        at = random.randrange(12, len(lines))
        cells, how = lines[at].split(separator), random.randrange(10)
        place = random.randrange(len(cells))
        if how < 6:
            cells[place] = random.choice(ODD_CELLS)
        elif how < 8:
            cells[place : place + 1] = [cells[place], random.choice(ODD_CELLS)] * (how - 6)
        elif how == 8:
            cells = [cell if random.random() < 0.4 else "" for cell in cells]
        else:
            cells = [random.choice(["", lines[0], "Page 2", lines[at - 1]])]
        lines[at] = separator.join(cells)
    line_end = random.choice(["\n", "\r\n", separator + "\n"])
    return (line_end.join(lines) + line_end).encode()


@pytest.mark.parametrize("seed", range(30))
def test_a_damaged_file_fares_as_it_does_in_memory(write, seed):
    random = Random(seed)
    path, identity = write("lines.csv", damaged_file(random)), random.choice([(), ("document", "line")])
    assert summed(path, identity, stream_from=0, head_rows=10) == summed(path, identity)
    assert copied(path, stream_from=0, head_rows=10) == copied(path)
