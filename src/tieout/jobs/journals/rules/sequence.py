"""Puts the documents in the order of their numbers, to find breaks and entries that are out of step."""

from collections.abc import Iterator
from dataclasses import dataclass

from tieout.jobs.journals.inputs.documents import Ledger, day_of
from tieout.jobs.journals.rules.counters import ONE_FORM, counter_and_form
from tieout.jobs.journals.rules.rule import Hit, Rule, Setting, clock_text, hits, tenths
from tieout.tables.sql import Engine

GAPS_LISTED = 500
_DAY = 86_400
_ORDER = "ORDER BY number, book * 1000 + digits"  # Equal numbers are put in order of book, then of length.
_IN_ORDER = f"OVER (PARTITION BY series, form {_ORDER})"
_BESIDE = [
    (name, step, column)
    for name, step in (("last", "lag"), ("next", "lead"))
    for column in ("number", "stamp", "person_id", "day_no")
]
_COMPANY, _YEAR, _JOURNAL = range(3)


@dataclass(frozen=True, slots=True)
class Gap:
    """`series` names the company, year and journal. A jump to another number range leaves nothing `missing`."""

    series: str
    after: str
    before: str
    missing: int | None


@dataclass(frozen=True, slots=True)
class Numbering:
    """`gaps` has the first of the `breaks`, of which `jumps` are to another number range."""

    breaks: int = 0
    jumps: int = 0
    missing: int = 0
    gaps: tuple[Gap, ...] = ()


def order_documents(engine: Engine, ledger: Ledger) -> dict[int, str]:
    """Store as `steps` the documents beside a break or an end, and those that differ from both neighbours.

    Give the name of each book's series.
    """
    names = _series(engine, ledger)
    numbers = {name: number for number, name in enumerate(sorted(set(names.values())))}
    engine.load("series", {"book": "INTEGER", "series": "INTEGER"}, [(b, numbers[name]) for b, name in names.items()])
    keys = ledger.keys
    # Within a form, numbers of one length are in the order of their keys, so they can be followed range by range.
    lengths = "SELECT min(digits) = max(digits) FROM docs"
    are_even = len(keys.lengths) == 1 if keys.are_plain else engine.query(lengths)[0][0]
    ranges = engine.ranges(["added"], keys.column) if are_even else ["true"]
    # One run of plain numbers need not be divided before it is sorted, and in one book no two of a length are equal.
    order = "ORDER BY number" if are_even and len(names) == 1 else _ORDER
    number, form = counter_and_form(engine, ledger)
    over = f"OVER ({order})" if form == ONE_FORM and len(numbers) == 1 else _IN_ORDER
    pieces = [_steps(within, number, form, over) for within in ranges]
    engine.store_each({"stepped": pieces}, "Following the numbers")
    # What lies beyond the end of one range is the first document of the next.
    joined = (
        f"CASE WHEN {name}_number IS NULL THEN {step}({column}) {over} ELSE {name}_{column} END AS {name}_{column}"
        for name, step, column in _BESIDE
    )
    own = "doc_id, book, digits, series, form, lines, month_no, number, stamp, person_id, day_no"
    engine.store("steps", f"SELECT {own}, {', '.join(joined)} FROM stepped")
    return names


def _steps(within: str, number: str, form: str, over: str) -> str:
    seconds = "coalesce(clock // 10000 * 3600 + clock // 100 % 100 * 60 + clock % 100, 0)"
    numbered = (
        f"SELECT doc_id, book, digits, series, lines, month_no, person_id, day_no, {number} AS number, {form} AS form, "
        f"CAST(entered AS BIGINT) * {_DAY} + {seconds} AS stamp FROM docs JOIN series USING (book) WHERE {within}"
    )
    beside = ", ".join(f"{step}({column}) {over} AS {name}_{column}" for name, step, column in _BESIDE)
    odd = " OR ".join(f"({condition})" for condition in (_is_off("stamp", 3_600), _is_off("day_no", 20), _INTRUDES))
    is_an_end = "coalesce(number - last_number > 1 OR next_number - number > 1, true)"
    return f"SELECT * FROM (SELECT *, {beside} FROM ({numbered})) WHERE number IS NOT NULL AND ({is_an_end} OR {odd})"


def _series(engine: Engine, ledger: Ledger) -> dict[int, str]:
    """Journals, and years that only the dates tell, have a numbering of their own only if they use the same numbers.

    Companies have their own unless they also take turns at one run of numbers, as NetSuite's subsidiaries may.
    """

    def names(parts: tuple[int, ...]) -> dict[int, str]:
        return {book: " ".join(filter(None, (key[part] for part in parts))) for book, key in ledger.books.items()}

    def share_numbers(merged: dict[int, str], apart: dict[int, str]) -> bool:
        """They do if 1% of all are used twice, or most of those outside the largest series."""
        types = {"book": "INTEGER", "series": "VARCHAR", "part": "VARCHAR"}
        engine.load("merged", types, [(book, merged[book], apart[book]) for book in merged])
        rows = "docs JOIN merged USING (book)"
        sizes = f"SELECT series, count(*) AS n FROM {rows} GROUP BY series, part"
        [(in_largest,)] = engine.query(f"SELECT sum(n) FROM (SELECT max(n) AS n FROM ({sizes}) GROUP BY series)")
        [(numbers,)] = engine.query(f"SELECT count(*) FROM (SELECT DISTINCT series, document FROM {rows})")
        twice = ledger.documents - numbers
        return bool(twice * 100 > ledger.documents or twice * 2 > ledger.documents - in_largest)

    def take_turns() -> bool:
        """Whether some number follows straight on from one of another part of its series."""
        number, form = counter_and_form(engine, ledger)
        rows = f"SELECT series, part, {number} AS counter, {form} AS form FROM docs JOIN merged USING (book)"
        over = "OVER (PARTITION BY series, form ORDER BY counter, part)"
        turns = f"SELECT counter - lag(counter) {over} = 1 AND part <> lag(part) {over} AS is_turn FROM ({rows})"
        return bool(engine.query(f"SELECT 1 FROM ({turns}) WHERE is_turn LIMIT 1"))

    parts: tuple[int, ...] = (_COMPANY, _YEAR, _JOURNAL)
    for doubtful in (_JOURNAL, *[_YEAR] * ledger.year_is_derived, _COMPANY):
        fewer = tuple(part for part in parts if part != doubtful)
        merged, apart = names(fewer), names(parts)
        if len(set(merged.values())) < len(set(apart.values())) and not share_numbers(merged, apart):
            parts = fewer if doubtful != _COMPANY or take_turns() else parts
    return names(parts)


def numbering(engine: Engine, series: dict[int, str], month: int | None) -> Numbering:
    """A jump starts a round thousand, or leaves out a thousand numbers and changes the first two digits."""
    start, end = "CAST(last_number AS VARCHAR)", "CAST(number AS VARCHAR)"
    other_range = f"length({start}) <> length({end}) OR left({start}, 2) <> left({end}, 2)"
    is_jump = f"number - last_number > 100 AND number % 1000 <= 1 OR number - last_number > 1000 AND ({other_range})"
    breaks = (
        f"SELECT *, CASE WHEN NOT ({is_jump}) THEN number - last_number - 1 END AS missing "
        f"FROM (SELECT *, lag(doc_id) {_IN_ORDER} AS last_id FROM steps) "
        f"WHERE number - last_number > 1{f' AND month_no = {month}' * bool(month)}"
    )
    [(number, within, missing)] = engine.query(
        f"SELECT count(*), count(missing), sum(CAST(missing AS HUGEINT)) FROM ({breaks})"
    )
    first = f"SELECT * FROM ({breaks}) ORDER BY series, form, number LIMIT {GAPS_LISTED}"
    named = (
        f"SELECT f.book, a.document, b.document, missing FROM ({first}) f JOIN docs a ON a.doc_id = f.last_id "
        "JOIN docs b ON b.doc_id = f.doc_id ORDER BY f.series, f.form, f.number"
    )
    gaps = (Gap(series[book], *rest) for book, *rest in (engine.query(named) if number else ()))
    return Numbering(number, number - within, int(missing or 0), tuple(gaps))


def _off(column: str) -> str:
    return f"greatest(last_{column} - {column}, {column} - next_{column})"


def _is_off(column: str, least: int) -> str:
    """The neighbours agree with each other, and this one lies well outside them."""
    span = f"next_{column} - last_{column}"
    is_outside = f"{_off(column)} >= {least} AND {_off(column)} > 3 * ({span})"
    return f"next_number - last_number <= 10 AND {span} >= 0 AND {is_outside}"


def _is_late(column: str, least: int) -> str:
    """It ends a run of numbers, and goes back in time. An entry that was added afterwards is most likely to."""
    is_last = "number - last_number <= 10 AND coalesce(next_number - number > 10, true)"
    return f"{is_last} AND last_{column} - {column} >= {least}"


_INTRUDES = (
    "next_number - last_number <= 10 AND last_person_id = next_person_id AND person_id <> last_person_id "
    "AND last_person_id > 0 AND person_id > 0 AND next_stamp - last_stamp BETWEEN 0 AND 60"
)


def rules(setting: Setting) -> Iterator[Rule]:
    neighbours = "the documents numbered just before and after it"

    def moment(stamp: int) -> str:
        time = f" at {clock_text(stamp % _DAY // 3_600 * 10_000 + stamp % 3_600 // 60 * 100)}"
        return f"on {day_of(stamp // _DAY)}{time * ('clock' in setting.ledger.has)}"

    def both(first: str, second: str) -> str:
        return f"both {first}" if first == second else f"{first} and {second}"

    def entered(hit: Hit) -> str:
        return f"Entered {moment(hit.n)}, but {neighbours} were entered {both(moment(hit.total), moment(hit.other))}."

    def dated(hit: Hit) -> str:
        if hit.said:
            before = f"the document numbered just before it is dated {day_of(hit.total)}"
            return f"Dated {day_of(hit.n)}, but it is the last in its run of numbers, and {before}."
        days = both(str(day_of(hit.total)), str(day_of(hit.other)))
        return f"Dated {day_of(hit.n)}, but {neighbours} are dated {days}.".replace("dated both", "both dated")

    def intrudes(hit: Hit) -> str:
        own, other = (hit.name("person", number) for number in (hit.doc.person_id, hit.other))
        return f"Entered by {own}, but {other} entered {neighbours} within a minute of each other."

    def off(column: str, least: int, is_late: str = "false") -> str:
        strength, said = f"{tenths(f'{_off(column)} / {least}')} // 20", f"CASE WHEN {is_late} THEN 'last' END"
        found = f"steps WHERE {_is_off(column, least)} OR {is_late}"
        return hits(found, strength, n=column, total=f"last_{column}", other=f"next_{column}", said=said)

    yield Rule("out_of_sequence", lambda: off("stamp", 3_600), entered, ("entered",))
    yield Rule("out_of_sequence", lambda: off("day_no", 20, _is_late("day_no", 20)), dated, ("day_no",), 85)
    needs = ("person", "entered", "clock")
    yield Rule("out_of_sequence", lambda: hits(f"steps WHERE {_INTRUDES}", other="last_person_id"), intrudes, needs)
