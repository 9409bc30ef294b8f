"""Tells documents apart where one number is used again in another year, type or month."""

from collections.abc import Collection, Mapping

from tieout.core.words import count, listed
from tieout.jobs.journals.inputs.intake import Intake
from tieout.tables.sql import Engine

_NUMBER = "company, fiscal_year, journal, document"


def journal_of_restarts(engine: Engine, lines: str, columns: Collection[str], intake: Intake) -> str | None:
    """SQL that makes a journal of each year, type or month in which the numbers begin again. None if they do not."""
    if not (ways := _ways(engine, lines, columns)):
        return None
    named = ", ".join(f"{sql} AS by_{what}" for what, sql in ways.items())
    days = "min(posted) AS first_day, max(posted) AS last_day"
    engine.store("numbered", f"SELECT {_NUMBER}, {named}, sum(net) AS net, {days} FROM {lines} GROUP BY ALL")
    chosen: list[str] = []
    while found := {what: n for what in ways if what not in chosen and (n := _used_again(engine, chosen, what))}:
        chosen.append(max(found, key=found.__getitem__))
    if not chosen:
        return None
    each = listed(chosen)
    intake.assumed.append(f"Numbers begin again for each {each}, so a document is its number within its {each}.")
    return "trim(" + " || ' ' || ".join(["journal", *(ways[what] for what in chosen)]) + ")"


def _ways(engine: Engine, lines: str, columns: Collection[str]) -> Mapping[str, str]:
    """SQL for each thing by which numbers may begin again. The month is from a column that every line fills."""
    months = {"posted": "left(CAST(posted AS VARCHAR), 7)", "period": "NULLIF(trim(period), '')"}
    months["dated"] = "left(CAST(dated AS VARCHAR), 7)"
    [blanks] = engine.query(f"SELECT {', '.join(f'count(*) - count({sql})' for sql in months.values())} FROM {lines}")
    filled = [name for name, blank in zip(months, blanks, strict=True) if not blank]
    ways = {"year": "CAST(year(dated) AS VARCHAR)"} if "dated" in filled and "posted" not in filled else {}
    ways |= {"type": "upper(trim(kind))"} if "kind" in columns else {}
    return ways | ({"month": months[filled[0]]} if filled else {})


def _used_again(engine: Engine, chosen: Collection[str], what: str) -> int:
    """How many more documents there are if they are also told apart by `what`. It is 0 unless the numbers begin again.

    They do if the parts balance, and half the numbers outside the largest part are used twice. Types may have ranges of
    their own, so there a twentieth of all will do. But an invoice and its payment of one day may share a number.
    """
    others = "".join(f", by_{one}" for one in chosen)
    number, series = f"{_NUMBER}{others}", f"company, fiscal_year, journal{others}"
    sums = "sum(net) AS net, min(first_day) AS first_day, max(last_day) AS last_day"
    parts = f"(SELECT {number}, by_{what}, {sums} FROM numbered GROUP BY ALL)"
    of_one_day = "CASE WHEN min(first_day) = max(last_day) THEN count(*) - 1 ELSE 0 END AS of_one_day"
    whole = f"SELECT count(*) AS n, count(CASE WHEN net = 0 THEN 1 END) AS balanced, {of_one_day} FROM {parts}"
    [(numbers, entries, balanced, together)] = engine.query(
        f"SELECT count(*), sum(n), sum(balanced), sum(of_one_day) FROM ({whole} GROUP BY {number})"
    )
    sizes = f"SELECT {series}, count(*) AS n FROM {parts} GROUP BY {series}, by_{what}"
    [(in_largest,)] = engine.query(f"SELECT sum(n) FROM (SELECT max(n) AS n FROM ({sizes}) GROUP BY {series})")
    more = int(entries - numbers)
    is_often = more * 2 >= entries - in_largest or (what == "type" and more * 20 > entries)
    return more if is_often and balanced * 10 >= entries * 9 and more > together else 0


def has_shared_numbers(engine: Engine) -> bool:
    return bool(engine.query("SELECT 1 FROM docs WHERE spans_days OR spans_parts LIMIT 1"))


def note_shared_numbers(engine: Engine, lines_read: int, intake: Intake) -> None:
    """An entry has one posting date and one type. Where a number has several, it may stand for several entries."""
    [(documents, lines, first)] = engine.query("SELECT count(*), sum(lines), min(document) FROM docs WHERE spans_days")
    if documents and lines * 10 > lines_read:
        some = f"The lines of {count(documents, 'document')}, such as {first}, have different posting dates"
        fix = (
            "If another column numbers the entries, name it as document_number under [journals.columns] in tieout.toml."
        )
        intake.note("shared_numbers", f"{some}, so separate entries may have been read as one. {fix}", "critical")
        return
    shared = "booked JOIN (SELECT book, document FROM docs WHERE spans_days OR spans_parts) USING (book, document)"
    parts = f"SELECT book, document, sum(net) AS net FROM {shared} GROUP BY book, document, kind, posted, period"
    several = f"SELECT document FROM ({parts}) GROUP BY book, document HAVING count(*) > 1 AND max(abs(net)) = 0"
    [(documents, first)] = engine.query(f"SELECT count(*), min(document) FROM ({several})")
    if documents:
        some = f"Parts of {count(documents, 'document')}, such as {first}, differ in date or type and balance alone"
        fix = "If a type column divides the numbers, name it as journal_code under [journals.columns] in tieout.toml."
        intake.note("divisible_documents", f"{some}. Each document is read as one entry. {fix}")
