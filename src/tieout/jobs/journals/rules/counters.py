"""Finds the part of a document's number that counts up. The rest, such as JE-#/2026, is its form."""

from tieout.jobs.journals.inputs.documents import Ledger
from tieout.tables.sql import Engine, one_of

ONE_FORM = "''"
_LAST_RUN, _FIRST_RUN = "'^(.*?)([0-9]{1,18})([^0-9]*)$'", "'^([^0-9]*)([0-9]{1,18})(.*)$'"
_SHAPE = "regexp_replace(document, '[0-9]+', '#', 'g')"
_SAMPLE, _MOST_SHAPES = 20_000, 50


def counter_and_form(engine: Engine, ledger: Ledger) -> tuple[str, str]:
    """SQL for each, from a row of `docs`."""
    if _follows_the_year(engine, ledger):
        return "CAST(substr(document, 5) AS BIGINT)", "left(document, 4)"
    if ledger.keys.are_plain:
        return "number", ONE_FORM
    leading = _shapes_that_lead(engine, ledger)

    def part(group: int) -> str:
        first, last = (f"regexp_extract(document, {run}, {group})" for run in (_FIRST_RUN, _LAST_RUN))
        return f"CASE WHEN {one_of(_SHAPE, leading)} THEN {first} ELSE {last} END" if leading else last

    form = f"CASE WHEN number IS NULL THEN {part(1)} || '#' || {part(3)} ELSE '#' END"
    return f"coalesce(number, TRY_CAST({part(2)} AS BIGINT))", form


def _follows_the_year(engine: Engine, ledger: Ledger) -> bool:
    """Whether each number is a year and then a counter of any length, so that 20269 is followed by 202610."""
    other = "SELECT 1 FROM docs WHERE NOT regexp_matches(document, '^(19|20)[0-9]{2}[1-9]') LIMIT 1"
    return ledger.keys.are_plain and len(ledger.keys.lengths) > 1 and not engine.query(other)


def _shapes_that_lead(engine: Engine, ledger: Ledger) -> list[str]:
    """The shapes, such as #/#, whose first digits count up. Their last are a year, or never change."""
    sample = f"SELECT document FROM docs WHERE number IS NULL AND signature % {ledger.documents // _SAMPLE + 1} = 0"
    first, last = (f"TRY_CAST(regexp_extract(document, {run}, 2) AS BIGINT)" for run in (_FIRST_RUN, _LAST_RUN))
    runs = f"SELECT {_SHAPE} AS shape, {first} AS head, {last} AS tail FROM ({sample})"
    is_year = "min(tail) >= 10 AND max(tail) - min(tail) <= 15"
    leads = f"count(DISTINCT head) > count(DISTINCT tail) AND (min(tail) = max(tail) OR {is_year})"
    found = f"SELECT shape, count(*) AS n FROM ({runs}) GROUP BY shape HAVING {leads}"
    return [shape for shape, _ in engine.query(f"{found} ORDER BY n DESC, shape LIMIT {_MOST_SHAPES}")]
