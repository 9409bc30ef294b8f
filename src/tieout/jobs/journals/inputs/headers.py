"""Gives each line the fields of its document's header: from a table such as BKPF, or from the document's first line."""

from collections.abc import Sequence
from dataclasses import replace

from tieout.core.problems import InputError
from tieout.core.words import count, listed
from tieout.jobs.journals.inputs.columns import OF_A_HEADER
from tieout.jobs.journals.inputs.intake import Intake
from tieout.jobs.journals.inputs.storing import Stored, blank_of, type_of
from tieout.tables.sql import Engine


def with_headers(engine: Engine, tables: Sequence[Stored], headers: Sequence[Stored], intake: Intake) -> list[Stored]:
    every = (*tables, *headers)
    keys = [key for key in ("document", "company", "fiscal_year") if all(key in one.columns for one in every)]
    names = [name for name in (*OF_A_HEADER, "local_currency") if any(name in one.columns for one in headers)]
    # A company or a year that only the headers have is a field like the others.
    names += [key for key in ("company", "fiscal_year") if key not in keys and any(key in h.columns for h in headers)]
    key_names = ", ".join(f"k_{key}" for key in keys)
    keyed = ", ".join(f"{_key('s', key)} AS k_{key}" for key in keys)
    rows = (f"SELECT {keyed}, {one.select(names)} FROM {one.name} s WHERE document <> ''" for one in headers)
    engine.store("headers", f"SELECT DISTINCT * FROM ({' UNION ALL '.join(rows)})")
    twice = f"SELECT k_document FROM headers GROUP BY {key_names} HAVING count(*) > 1 ORDER BY 1 LIMIT 5"
    if repeated := [document for (document,) in engine.query(twice)]:
        cause = f"Different headers have the same document number, such as {listed(repeated)}."
        fix = "Export the headers and the lines once each, both with the company and the fiscal year."
        raise InputError.of(cause, fix, headers[0].source.place, "repeated_header")

    same = " AND ".join(f"{_key('s', key)} = h.k_{key}" for key in keys)
    joined = []
    for table in tables:
        values = [f"s.{name}" for name in sorted(table.columns - set(names))]
        values += [f"{_filled(name, name in table.columns)} AS {name}" for name in names]
        select = f"SELECT {', '.join(values)}, h.k_document IS NULL AS lacks_header"
        engine.store(f"{table.name}_headed", f"{select} FROM {table.name} s LEFT JOIN headers h ON {same}")
        joined.append(replace(table, name=f"{table.name}_headed", columns=table.columns | set(names)))
    lines = " UNION ALL ".join(f"SELECT {', '.join(keys)}, lacks_header FROM {table.name}" for table in joined)
    # A parked or deleted document has a header and no lines.
    posted = "trim(h.status) = ''" if "status" in names else "true"
    alone = f"headers h WHERE {posted} AND NOT EXISTS (SELECT 1 FROM ({lines}) s WHERE {same})"
    headless = f"DISTINCT {', '.join(keys)} FROM ({lines}) WHERE lacks_header"
    for code, text, documents in (
        (
            "lines_without_header",
            "lines but no header",
            headless,
        ),
        ("header_without_lines", "a header but no lines", f"k_document AS document FROM {alone}"),
    ):
        sql = f"SELECT document, count(*) OVER () FROM (SELECT {documents}) WHERE document <> '' ORDER BY 1 LIMIT 3"
        if found := engine.query(sql):
            some = f"{count(found[0][1], 'document')}, such as {listed(dict.fromkeys(row[0] for row in found))}"
            intake.note(code, f"The files have {text} for {some}. One of the exports may be incomplete.")
    return joined


def with_first_lines(engine: Engine, table: Stored, intake: Intake) -> Stored:
    """A printed journal has the number and the date only on each entry's first line.

    Subtotals by account look much the same, but only a few of the numbered lines are followed by one.
    """
    goes_on = "document = '' AND account <> ''"
    if not table.has_all_row_numbers or not engine.query(f"SELECT 1 FROM {table.name} WHERE {goes_on} LIMIT 1"):
        return table
    first = "max(CASE WHEN document <> '' THEN row_no END) OVER (ORDER BY row_no)"
    led = f"(SELECT *, {first} AS first_row FROM {table.name})"
    stands_alone = ["first_row IS NULL", *(f"{n} IS NOT NULL" for n in ("posted", "dated") if n in table.columns)]
    [(numbered, followed, strays)] = engine.query(
        f"SELECT count(NULLIF(document, '')), count(DISTINCT CASE WHEN {goes_on} THEN first_row END), "
        f"count(CASE WHEN {goes_on} AND ({' OR '.join(stands_alone)}) THEN 1 END) FROM {led}"
    )
    if strays or followed * 10 < numbered * 9:
        return table
    names = table.columns & {"document", "key_number", "company", "fiscal_year", "journal", *OF_A_HEADER}
    values = (f"{_filled(name, True) if name in names else f's.{name}'} AS {name}" for name in sorted(table.columns))
    same = "h.row_no = CASE WHEN s.account <> '' THEN s.first_row END"
    engine.store(f"{table.name}_led", f"SELECT {', '.join(values)} FROM {led} s LEFT JOIN {table.name} h ON {same}")
    intake.assumed.append(f"{table.source.place}: a line without a document number belongs to the document above it.")
    return replace(table, name=f"{table.name}_led")


def with_first_dates(engine: Engine, table: Stored, intake: Intake) -> Stored:
    """Other journals have the number on every line, and the posting date only on the first."""
    undated = "posted IS NULL AND document <> ''"
    if not (table.has_all_row_numbers and "posted" in table.columns):
        return table
    if not engine.query(f"SELECT 1 FROM {table.name} WHERE {undated} LIMIT 1"):
        return table
    first = "max(CASE WHEN posted IS NOT NULL THEN row_no END) OVER (ORDER BY row_no)"
    above = f"SELECT row_no AS first_row, document, posted AS first_day FROM {table.name}"
    led = f"(SELECT *, {first} AS first_row FROM {table.name}) LEFT JOIN ({above}) USING (first_row, document)"
    [(blank, filled)] = engine.query(f"SELECT count(*), count(first_day) FROM {led} WHERE {undated}")
    if filled * 10 < blank * 9:
        return table
    values = ("coalesce(posted, first_day) AS posted" if name == "posted" else name for name in sorted(table.columns))
    engine.store(f"{table.name}_dated", f"SELECT {', '.join(values)} FROM {led}")
    intake.assumed.append(f"{table.source.place}: a line without a date has that of its document's line above it.")
    return replace(table, name=f"{table.name}_dated")


def _key(alias: str, name: str) -> str:
    """One export may keep the leading zeros that the other has lost."""
    return f"ltrim(trim({alias}.{name}), '0')"


def _filled(name: str, has_own: bool) -> str:
    own = f"NULLIF(s.{name}, '')" if type_of(name) == "VARCHAR" else f"s.{name}"
    return f"coalesce({f'{own}, ' * has_own}h.{name}, {blank_of(name)})"
