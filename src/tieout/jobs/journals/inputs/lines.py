"""Joins the tables of a ledger into one view, `lines`, in which every line has its document's company and year."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from tieout.core.account import TableUsed
from tieout.core.problems import InputError
from tieout.core.source import InputRecord, sha256_of
from tieout.core.words import count
from tieout.jobs.journals.inputs.classes import reviewed_lines
from tieout.jobs.journals.inputs.columns import COLUMNS, HEADERS
from tieout.jobs.journals.inputs.headers import with_first_dates, with_first_lines, with_headers
from tieout.jobs.journals.inputs.intake import Intake
from tieout.jobs.journals.inputs.overlaps import in_one_spelling, without_overlaps
from tieout.jobs.journals.inputs.restarts import journal_of_restarts
from tieout.jobs.journals.inputs.signs import signed_sides
from tieout.jobs.journals.inputs.sources import Source
from tieout.jobs.journals.inputs.storing import Stored, store, tidy
from tieout.kernel.answers import Answers
from tieout.kernel.policy import CompanyPolicy
from tieout.tables import header_key
from tieout.tables.sql import Engine, literal

_CARRIED = (
    *(n for n in COLUMNS if n not in ("amount", "debit", "credit", "side", "currency", "ledger", "status")),
    "row_no",
    "key_number",
    "is_worded",
)
_NAMES = (*_CARRIED, "debit", "credit", "net", "currency", "source")
_BOOK = ("company", "fiscal_year", "journal")
_OF_THE_DOCUMENT = (*_BOOK, "currency", "person", "approver", "kind")
_LARGEST_HASHED = 64 * 2**20
_MONTHS_IN_BULK = 3


@dataclass(frozen=True, slots=True)
class Lines:
    """`columns` are those that some table has. With `year_is_derived`, the fiscal year comes from the dates.

    `name` is that of the table or view that `lines` shows, and `stored_in` names the tables that it is read from.
    """

    tables: tuple[Stored, ...]
    columns: frozenset[str]
    count: int
    year_is_derived: bool
    name: str
    stored_in: Sequence[str]


def read_lines(
    engine: Engine,
    sources: Sequence[Source],
    company: CompanyPolicy,
    words: str,
    answers: Answers,
    intake: Intake,
    *,
    hashed: bool,
) -> Lines:
    stored = [store(engine, f"table_{number}", source, words) for number, source in enumerate(sources)]
    for one in stored:
        _enter(engine, one, intake, hashed)
    headers = [one for one in stored if one.source.head.layout.name == HEADERS]
    tables = [with_first_lines(engine, one, intake) for one in stored if one not in headers]
    tables = [with_first_dates(engine, one, intake) for one in tables]
    tables = with_headers(engine, tables, headers, intake) if headers else tables
    selects, number, signed = [], 0, signed_sides(engine, tables, intake)
    for index, table in enumerate(tables):
        sql, kept = reviewed_lines(engine, table, _CARRIED, company.currency, signed.get(table.name), intake)
        own = _implied(engine, table, company, intake) | _validated(engine, table, intake) | {"source": str(index)}
        selects.append(f"SELECT {', '.join(f'{own.get(name, name)} AS {name}' for name in _NAMES)} FROM ({sql})")
        number += kept
    if not number:
        cause, fix = "The ledger has no lines to review.", "Export it again, with its posted lines."
        raise InputError.of(cause, fix, tables[0].source.place, "no_lines")
    columns = frozenset({"currency", "company", "fiscal_year"}.union(*(table.columns for table in tables)))
    engine.view("all_lines", " UNION ALL ".join(selects))
    name = _filled_in(engine, "all_lines", columns)
    is_derived = not any("fiscal_year" in table.columns or table.source.is_fec for table in tables)
    stored_in = [table.name for table in tables] if name == "all_lines" else [name]
    lines = Lines(tuple(tables), columns, number, is_derived, name, stored_in)
    if len(tables) > 1:  # What a document is must be settled before two files are said to share one.
        lines = told_apart(engine, replace(lines, name=in_one_spelling(engine, name, _NAMES)), intake)
        name, left_out = without_overlaps(engine, lines.name, _NAMES, tables, answers, intake)
        if name != lines.name:
            lines = replace(lines, name=name, count=number - left_out, stored_in=[name])
    engine.view("lines", f"SELECT * FROM {lines.name}")
    return lines


def told_apart(engine: Engine, lines: Lines, intake: Intake) -> Lines:
    """The lines with a journal for each run of numbers, or the same lines if their numbers do not begin again."""
    if not (journal := journal_of_restarts(engine, lines.name, lines.columns, intake)):
        return lines
    values = ", ".join(f"{journal} AS journal" if name == "journal" else name for name in _NAMES)
    engine.view("told_apart", f"SELECT {values} FROM {lines.name}")
    engine.view("lines", "SELECT * FROM told_apart")
    return replace(lines, name="told_apart", columns=lines.columns | {"journal"})


def _enter(engine: Engine, table: Stored, intake: Intake, hashed: bool) -> None:
    source, [(rows,)] = table.source, engine.query(f"SELECT count(*) FROM {table.name}")
    path, role = source.path, source.head.layout.name
    digest = sha256_of(path) if path and (hashed or path.stat().st_size <= _LARGEST_HASHED) else None
    intake.inputs.append(InputRecord(source.place.file, source.place.sheet, role, rows, digest))
    intake.tables.append(TableUsed(source.place, role, rows, source.columns_read()))
    intake.notes += table.relation.notes
    people = [source.header(name) for name in ("person", "approver")]
    if {end for end in ("id", "name") for header in people if header_key(header).endswith(end)} == {"id", "name"}:
        text = f"{source.place}: {people[0]} is compared with {people[1]}, so an entry that one person both prepared"
        intake.note("people_unalike", f"{text} and approved may be missed. Give two columns of ids, or two of names.")


def _implied(engine: Engine, table: Stored, company: CompanyPolicy, intake: Intake) -> dict[str, str]:
    """SQL for the company and the fiscal year of a table that has no column for them."""
    firm, year = table.source.named_in_file
    implied = {"company": literal(firm)} if firm and "company" not in table.columns else {}
    if "fiscal_year" in table.columns or "posted" not in table.columns:
        return implied
    if table.source.is_fec:  # One file is one year, which need not be the calendar's.
        year = year or engine.query(f"SELECT year(max(posted)) FROM {table.name}")[0][0]
        return implied | {"fiscal_year": literal(str(year or ""))}
    start = company.fiscal_year_start
    later = f" + CASE WHEN month(posted) >= {start} THEN 1 ELSE 0 END" * (start > 1)
    intake.assumed.append(f"{table.source.place}: a document's fiscal year is that of its posting date.")
    return implied | {"fiscal_year": f"coalesce(CAST(year(posted){later} AS VARCHAR), '')"}


def _validated(engine: Engine, table: Stored, intake: Intake) -> dict[str, str]:
    """SQL for the date of entry in an FEC that was mostly validated on one day, which then says nothing of an entry."""
    if not (table.source.is_fec and table.columns >= {"entered", "posted"}):
        return {}
    months = "count(DISTINCT year(posted) * 12 + month(posted))"
    days = f"SELECT entered, count(*) AS lines, {months} AS months, sum(count(*)) OVER () AS whole FROM {table.name}"
    most = f"lines * 2 > whole AND months >= {_MONTHS_IN_BULK}"
    found = engine.query(
        f"SELECT entered, lines, months FROM ({days} WHERE entered IS NOT NULL GROUP BY 1) WHERE {most}"
    )
    if not found:
        return {}
    [(day, lines, spanned)] = found
    text = f"{count(lines, 'line')} of {spanned} months were all validated on {day}"
    intake.note("validated_in_bulk", f"{table.source.place}: {text}, so their date of entry is taken as unknown.")
    return {"entered": f"NULLIF(entered, {literal(day)})"}


def _filled_in(engine: Engine, lines: str, columns: Collection[str]) -> str:
    """Give a line whose company, year, currency or user is blank the one value that its document has elsewhere."""
    names = [name for name in _OF_THE_DOCUMENT if name in columns]
    unsure = [name for name in names if engine.query(f"SELECT 1 FROM {lines} WHERE {name} < '!' LIMIT 1")]
    spans = ", ".join(f"min(coalesce({tidy(name)}, '')) = '' AND max({tidy(name)}) IS NOT NULL" for name in unsure)
    values = f"(SELECT DISTINCT {', '.join(unsure)} FROM {lines})"
    found = engine.query(f"SELECT {spans} FROM {values}")[0] if unsure else ()
    if not (partly := [name for name, is_partly in zip(unsure, found, strict=True) if is_partly]):
        return lines
    key = ", ".join(["source", "document", *(name for name in _BOOK if name not in partly)])
    only = (f"CASE WHEN min({tidy(n)}) = max({tidy(n)}) THEN min({tidy(n)}) END AS one_{n}" for n in partly)
    has_blank = " OR ".join(f"count({tidy(name)}) BETWEEN 1 AND count(*) - 1" for name in partly)
    engine.store("fillers", f"SELECT {key}, {', '.join(only)} FROM {lines} GROUP BY {key} HAVING {has_blank}")
    if not engine.query("SELECT count(*) FROM fillers")[0][0]:
        return lines
    filled = (f"coalesce({tidy(n)}, one_{n}, '') AS {n}" if n in partly else n for n in _NAMES)
    engine.store("filled", f"SELECT {', '.join(filled)} FROM {lines} LEFT JOIN fillers USING ({key})")
    return "filled"
