"""Reads every file into one list of forecasts, with the account of how."""

from bisect import bisect
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal

from tieout.core.account import Account, ColumnRead, SetAside, TableUsed
from tieout.core.notes import Note
from tieout.core.problems import InputError
from tieout.core.questions import Question
from tieout.core.source import InputRecord, Location, sha256_of
from tieout.jobs.variance.parameters import FORECAST_DATE, NAME
from tieout.jobs.variance.portfolio.candidates import Candidates, candidates_in, tables_in
from tieout.jobs.variance.portfolio.cells import Intake, as_of_dates, completion_dates, estimates, settle_scale
from tieout.jobs.variance.portfolio.columns import ColumnChooser, Columns
from tieout.jobs.variance.portfolio.dates import AsOf
from tieout.jobs.variance.portfolio.headers import report_before
from tieout.kernel.job import FileRole
from tieout.tables import Column, Layout, Sheet, Table, cell_text, find_tables, header_key, read_sheets
from tieout.tables.currencies import code_of
from tieout.tables.headers import is_value

ROLE = "forecasts"
_MOST_GROUPS, _LONGEST_LABEL = 60, 80


@dataclass(frozen=True, slots=True)
class Forecast:
    """One row's word on one project. `others` are its further texts by header, and `fault` leaves the project out."""

    project: str
    as_of: AsOf
    estimate: Decimal | None
    source: Location
    completion: date | None = None
    name: str | None = None
    currency: str | None = None
    others: Mapping[str, str] = field(default_factory=dict)
    fault: str | None = None


@dataclass(frozen=True, slots=True)
class Forecasts:
    """`groups` are the headers of the columns of words that have few enough values to group by."""

    rows: Sequence[Forecast]
    groups: tuple[str, ...]
    inputs: tuple[InputRecord, ...]
    account: Account


def read_forecasts(intake: Intake, *, with_earlier: bool = False) -> Forecasts:
    """A column such as `Previous EAC` is read, on a second pass, only if the tables have no second date."""
    sheets, set_aside = _sheets(intake)
    found = [(role, one) for role, _, one in sheets if one]
    first_with = {one.headers: str(one.sheet.location()) for _, one in reversed(found)}
    rows: list[Forecast] = []
    tables: list[tuple[FileRole, Table, Columns]] = []
    for role, one in found:
        chooser = ColumnChooser(one, intake.answers, first_with[one.headers] if len(first_with) > 1 else "")
        columns, covers = (
            chooser.columns(with_earlier=with_earlier),
            [sheet for other, sheet, its in sheets if other is role and not its],
        )
        intake.answered += chooser.answered
        own = find_tables(one.sheet, [_layout(one, columns)], intake.options, intake.problems)
        for table in own:
            settle_scale(table, [other for other in own if other is not table], covers, intake)
            rows += _rows(table, one, columns, intake)
            intake.notes += [*one.sheet.notes, *table.notes]
            tables.append((role, table, columns))
        set_aside += [SetAside(one.sheet.location(), "its header could not be followed")] * (not own)
    intake.problems.raise_if_any()
    if not any(row.estimate is not None for row in rows):
        place = found[0][1].sheet.location() if found else next((one.place for one in set_aside), None)
        raise InputError.of("There is no estimate in any row.", "Give a table of forecasts.", place, "no_estimates")
    is_one_report = not with_earlier and len({row.as_of for row in rows}) == 1
    if is_one_report and any(one.earlier_estimate() is not None for _, one in found):
        return read_forecasts(intake, with_earlier=True)
    groups = _groups(rows)
    used = (_used(table, columns, groups) for _, table, columns in tables)
    inputs = (InputRecord(t.file, t.sheet, ROLE, len(t), sha256_of(role.path)) for role, t, _ in tables)
    return Forecasts(rows, groups, tuple(inputs), Account(tuple(used), tuple(set_aside)))


def _sheets(intake: Intake) -> tuple[list[tuple[FileRole, Sheet, Candidates | None]], list[SetAside]]:
    """Beside a plain table of forecasts, a doubtful one is used only if it has most of the same headers."""
    found = [
        (role, sheet, one)
        for role in intake.workspace.files_of(NAME)
        for sheet, one in tables_in(read_sheets(role.path, name=role.name), intake.options, alone=role.kind != ROLE)
    ]
    plain = {header_key(h) for role, _, one in found if one and role.kind == ROLE for h in one.headers}
    sheets, set_aside = [], []
    for role, sheet, table in found:
        one = table or (candidates_in(sheet) if plain and not intake.options.told_of(sheet.file, sheet.name) else None)
        if (
            one
            and plain
            and not one.mapped
            and 2 * sum(header_key(header) in plain for header in one.headers) <= len(one.headers)
        ):
            one = None
        reason = "it is not plainly a table of projects, dates and estimates"
        if one and one.is_empty():
            one, reason = None, "it has no rows below its header"
        sheets.append((role, sheet, one))
        if not one and sheet.rows:
            set_aside.append(SetAside(sheet.location(), reason))
            intake.notes.append(Note("sheet_unused", f"{sheet.location()} is not used: {reason}.", "warning"))
    return sheets, set_aside


def _key(position: int) -> str:
    """The layout's name for a column. It is one that no real header could have."""
    return f"forecast table column {position}"


def _layout(found: Candidates, columns: Columns) -> Layout:
    """The id and the estimates are typed, so that the reader knows total rows and blocks by them.

    Columns of prose are named too, so that `£2m of delays` in a comment is not taken for the scale of its row.
    """
    headers = found.headers
    prose = [p for p, header in enumerate(headers) if header and any(len(t) > _LONGEST_LABEL for t in found.sample(p))]
    project = Column(_key(columns.project), "id", (headers[columns.project],), required=True)
    money = [p for p in (*columns.estimates, columns.spent) if p is not None]
    amounts = (Column(_key(position), "number", (headers[position],), required=True) for position in money)
    texts = (p for p in dict.fromkeys([*columns.read_as, *prose]) if p != columns.project and p not in money)
    return Layout(ROLE, (project, *amounts, *(Column(_key(p), "text", (headers[p],)) for p in texts)))


def _rows(table: Table, found: Candidates, columns: Columns, intake: Intake) -> Iterator[Forecast]:
    def at(position: int | None) -> int | None:
        """A later table in the sheet may have its columns in another order."""
        return None if position is None else table.position(_key(position))

    nothing = [None] * len(table)
    # A title that was split at the comma in its date would pass for a project, with its year for the estimate.
    titles = {} if columns.as_of else found.later_dates()
    written_ids = zip(table.indexes, table.texts(_key(columns.project)), strict=True)
    ids = [None if index in titles else text for index, text in written_ids]
    names, codes = (nothing if (p := at(one)) is None else table.texts(p) for one in (columns.name, columns.currency))
    ends = {when: at(position) for position, when in columns.completions.items()}
    taken = set(map(at, columns.read_as))
    texts = {header: list(map(cell_text, table.cells(p))) for p, header in enumerate(table.headers) if p not in taken}
    others = [{header: column[row] for header, column in texts.items() if header} for row in range(len(table))]
    dated = [p for p in map(at, columns.as_of) if p is not None]
    for position, written in columns.estimates.items():
        name = _key(position)
        dates = as_of_dates(table, dated, intake) if dated else _stated_dates(table, found, written, intake)
        completions = nothing if (p := ends.get(written)) is None else completion_dates(table, p, intake)
        if is_earlier := position == columns.earlier:
            dates, completions = _dates_before(dates, found.headers[position], intake), nothing
        (amounts, faults), symbol = estimates(table, name, intake), table.currency(name)
        if columns.spent is not None:
            spent, more = estimates(table, _key(columns.spent), intake)
            amounts = [None if a is None or b is None else a + b for a, b in zip(spent, amounts, strict=True)]
            faults |= more
        for row, (project, as_of) in enumerate(zip(ids, dates, strict=True)):
            if project and as_of and not ((written or is_earlier) and amounts[row] is None and row not in faults):
                money = codes[row] or symbol
                yield Forecast(
                    *(project, as_of, amounts[row], table.location(row, name)),
                    completion=completions[row],
                    name=names[row],
                    currency=code_of(money or "") or None,
                    others=others[row],
                    fault=faults.get(row),
                )


def _dates_before(dates: Sequence[AsOf | None], header: str, intake: Intake) -> list[AsOf | None]:
    interval, months = report_before(header) or (None, 1)
    label = None if interval else "the previous report"
    before = {one: AsOf.of(one.month - months, label) for one in set(dates) if one}
    for one in before.values():
        intake.assumed.append(f"There is one report, so '{header}' opens the bridge. It is dated {one.month.label}.")
    return [one and before[one] for one in dates]


def _stated_dates(table: Table, found: Candidates, in_header: str | None, intake: Intake) -> list[AsOf]:
    """Each row's date where no column gives it. Reports may be stacked in a sheet, each under its own title."""
    later = {} if in_header else found.later_dates()
    dates, starts = [_one_date(found, in_header, intake)], list(later)
    for index, text in later.items():
        dates.append(intake.typed(text, place := str(found.sheet.location(index))))
        intake.assumed.append(f"The rows below {place} are as of {dates[-1].label}, going by that title.")
    return [dates[bisect(starts, index)] for index in table.indexes]


def _one_date(found: Candidates, in_header: str | None, intake: Intake) -> AsOf:
    """The date of all the estimates in a column."""
    place = str(found.sheet.location())
    if in_header:
        return intake.typed(in_header, f"a header of {place}")
    if (stated := found.stated_date()) and not intake.answers.store.about(FORECAST_DATE.key, place):
        as_of = intake.typed(stated[0], place)
        intake.assumed.append(f"{place} is as of {as_of.label}, going by {stated[1]}.")
        return as_of
    text = f"{place} has no column of as-of dates. As of which date are its estimates?"
    as_of = intake.typed(intake.answers.ask(Question(FORECAST_DATE.key, text, (), (), place, True)), "the answer")
    intake.answered.append(f"{place} is as of {as_of.label}.")
    return as_of


def _groups(rows: Sequence[Forecast]) -> tuple[str, ...]:
    """The columns to group by. One that seldom changes within a project, as its unit does, comes first."""
    projects, changes = {row.project for row in rows}, Counter[str]()
    for header in dict.fromkeys(header for row in rows for header in row.others):
        pairs = {(row.project, text) for row in rows if (text := row.others.get(header))}
        values = {text for _, text in pairs}
        is_few = 1 < len(values) <= min(_MOST_GROUPS, max(len(projects) - 1, 2))
        if is_few and not all(map(is_value, values)) and max(map(len, values)) <= _LONGEST_LABEL:
            changes[header] = len(pairs) - len({project for project, _ in pairs})
    return tuple(sorted(changes, key=changes.__getitem__))


def _used(table: Table, columns: Columns, groups: Sequence[str]) -> TableUsed:
    roles = {table.position(_key(position)): role for position, role in columns.read_as.items()}
    read = (ColumnRead(h, roles.get(p) or ("group" if h in groups else None)) for p, h in enumerate(table.headers) if h)
    return TableUsed(Location(table.file, table.sheet), ROLE, len(table), tuple(read))
