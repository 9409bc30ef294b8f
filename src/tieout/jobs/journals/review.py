"""One review, from the files to the ranked list."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from tieout.core.account import Account, SetAside
from tieout.core.checks import Check
from tieout.core.notes import Note
from tieout.core.period import Period
from tieout.core.problems import InputError, Problems
from tieout.core.questions import Question
from tieout.core.source import InputRecord, Location, sha256_of
from tieout.core.words import count, listed
from tieout.jobs.journals import population
from tieout.jobs.journals.entries import MOST_LINES, Entry, entries_of
from tieout.jobs.journals.inputs.columns import BALANCES, LINES, layouts
from tieout.jobs.journals.inputs.documents import Ledger, month_number, period_of, reduce_lines
from tieout.jobs.journals.inputs.intake import Intake
from tieout.jobs.journals.inputs.lines import Lines, read_lines, told_apart
from tieout.jobs.journals.inputs.restarts import has_shared_numbers, note_shared_numbers
from tieout.jobs.journals.inputs.sources import Source, claim, is_usable, source_of
from tieout.jobs.journals.policy import Policy
from tieout.jobs.journals.population import Benford, Totals
from tieout.jobs.journals.ranking import MOST_UNBALANCED, rank
from tieout.jobs.journals.rules.names import TESTS
from tieout.jobs.journals.rules.plain import any_word
from tieout.jobs.journals.rules.rule import Setting
from tieout.jobs.journals.rules.running import TestRun, run_rules
from tieout.jobs.journals.rules.sequence import Numbering, numbering, order_documents
from tieout.jobs.journals.trial_balance import Rolled, TrialBalance, roll_forward
from tieout.kernel.answers import Answers
from tieout.kernel.job import FileRole
from tieout.kernel.policy import company_policy, job_policy
from tieout.kernel.projects import Projects, capital_projects
from tieout.kernel.workspace import Workspace
from tieout.tables import Layout, ReadOptions, Table, find_tables, header_key, read_sheets
from tieout.tables.sql import Engine, open_engine

_MEGABYTES = 1_100


@dataclass(frozen=True, slots=True)
class Review:
    """`months` are the population's first and last. With `is_one_sided`, most documents do not balance."""

    period: Period | None
    months: tuple[Period, Period] | None
    documents: int
    totals: tuple[Totals, ...]
    numbering: Numbering
    balances: tuple[Rolled, ...]
    is_one_sided: bool
    tests: tuple[TestRun, ...]
    entries: tuple[Entry, ...]
    benford: Benford
    policy: Policy
    checks: tuple[Check, ...]
    inputs: tuple[InputRecord, ...]
    files: tuple[Path, ...]
    account: Account
    notes: tuple[Note, ...]

    @property
    def lines(self) -> int:
        return sum(one.lines for one in self.totals)

    def test(self, name: str) -> TestRun:
        return next(test for test in self.tests if test.name == name)


def review(workspace: Workspace, answers: Answers, period: Period | None, top: int, engine_name: str) -> Review:
    """A conversation asks many things of one review, so it is worked out once while the files and answers stand."""
    files = [role.path for role in workspace.files_of("journals")]
    options = workspace.read_options(answers, lambda _: workspace.fingerprint(files))
    work = partial(_review, workspace, answers, options, period, top, engine_name)
    result, asked = workspace.loaded.get(("journals", workspace.version, options, period, top, engine_name), work)
    for question in asked:
        answers.ask(question)
    return result


def _review(
    workspace: Workspace, answers: Answers, options: ReadOptions, period: Period | None, top: int, engine_name: str
) -> tuple[Review, list[Question]]:
    policy, company, intake = job_policy(workspace, "journals", Policy), company_policy(workspace), Intake()
    roles = list(_distinct(workspace.files_of("journals"), intake))
    with open_engine(engine_name, megabytes=_MEGABYTES) as engine:
        sources, balances = _tables(engine, roles, layouts(policy.columns), options, intake)
        lines = read_lines(engine, sources, company, any_word(policy), answers, intake, hashed=bool(workspace.books))
        ledger = _documents(engine, lines, company.fiscal_year_start, intake)
        month = _month(ledger, period, intake)
        population.view_scope(engine, ledger, month)
        population.note_repeats(engine, intake)
        totals = population.totals(engine, ledger)
        balances = balances or list(_borrowed(workspace, layouts(policy.columns), options))
        _note_absent_columns(policy, [*(one.head for one in sources), *(one.table for one in balances)], intake)
        rolled = roll_forward(engine, ledger, balances, intake, by_month=bool(month))
        projects = capital_projects(workspace, answers, period) if "wbs" in ledger.has else Projects()

        setting = Setting(engine, ledger, policy, projects.projects)
        gaps = numbering(engine, order_documents(engine, ledger), month)
        rules, tests = run_rules(setting, month)
        tests["number_gap"] = TestRun("number_gap", gaps.breaks)
        documents, unbalanced = ledger.months[month] if month else ledger.documents, tests["unbalanced"].documents
        is_one_sided = unbalanced > max(documents / 2, 5)
        ranked = rank(setting, rules, month, top, forces_unbalanced=not is_one_sided)
        entries = entries_of(setting, rules, ranked, [table.source.place for table in lines.tables])
        benford, checks = (
            population.benford(engine, month),
            population.checks(engine, ledger, lines.count, totals, month),
        )
    _note_limits(entries, unbalanced, is_one_sided, intake)
    _note_others_files(workspace, {record.file for record in (*intake.inputs, *projects.inputs)}, intake)
    months = sorted(filter(None, [month] if month else ledger.months))
    result = Review(
        period,
        (period_of(months[0]), period_of(months[-1])) if months else None,
        documents,
        tuple(totals),
        gaps,
        tuple(rolled),
        is_one_sided,
        tuple(tests[name] for name in TESTS),
        tuple(entries),
        benford,
        policy,
        tuple(checks),
        (*intake.inputs, *projects.inputs),
        (*(one.path for one in balances), *projects.files),
        intake.account(),
        tuple(dict.fromkeys([*intake.notes, *projects.notes])),
    )
    return result, intake.asked


def _documents(engine: Engine, lines: Lines, year_start: int, intake: Intake) -> Ledger:
    """Numbers seldom begin again, so one table is searched for that only if some document turns out to be in parts."""
    ledger = reduce_lines(engine, lines, year_start, intake)
    if has_shared_numbers(engine):
        if len(lines.tables) == 1 and (apart := told_apart(engine, lines, intake)) is not lines:
            ledger = reduce_lines(engine, apart, year_start, intake)
        note_shared_numbers(engine, lines.count, intake)
    return ledger


def _distinct(roles: Sequence[FileRole], intake: Intake) -> Iterator[FileRole]:
    """Each file once. Only files of one size are hashed."""
    sizes, seen = [role.path.stat().st_size for role in roles], dict[object, FileRole]()
    for role, size in zip(roles, sizes, strict=True):
        first = seen.setdefault(sha256_of(role.path) if sizes.count(size) > 1 else size, role)
        if first is role:
            yield role
        else:
            intake.set_aside.append(SetAside(Location(role.name), f"it is a copy of {first.name}"))
            intake.note("file_repeated", f"{role.name} is not used: it is a copy of {first.name}.")


def _tables(
    engine: Engine, roles: Sequence[FileRole], known: Sequence[Layout], options: ReadOptions, intake: Intake
) -> tuple[list[Source], list[TrialBalance]]:
    sources, balances = [], []
    for role in roles:
        scans = [scan for scan in engine.scan(role.path, known, options, role.name) if is_usable(scan.head)]
        sources += [source_of(role.path, scan) for scan in scans if scan.head.layout.name != BALANCES]
        balances += _balances(role, known, options, False) if any(s.head.layout.name == BALANCES for s in scans) else []
        for sheet in engine.head(role.path, role.name):
            if sheet.rows and not any(scan.head.sheet == sheet.name for scan in scans):
                why = "it is hidden" if sheet.hidden else "it has no table of journal lines or balances"
                intake.set_aside.append(SetAside(place := Location(role.name, sheet.name), why))
                intake.note("sheet_unused", f"{place} is not used: {why}.")
    if not any(source.head.layout.name == LINES for source in sources):
        found = listed(f"{role.name} ({role.taken_for})" for role in roles)
        fix = "Add the lines: a table with a document number, an account and an amount, such as BSEG beside BKPF."
        raise InputError.of(f"There are no journal lines to review, only {found}.", fix, code="no_lines")
    return sources, balances


def _balances(role: FileRole, known: Sequence[Layout], options: ReadOptions, is_borrowed: bool) -> list[TrialBalance]:
    problems, sheets = Problems(), (sheet for sheet in read_sheets(role.path, name=role.name) if not sheet.hidden)
    tables = [t for sheet in sheets for t in find_tables(sheet, known, options, problems) if t.layout.name == BALANCES]
    if not is_borrowed:
        problems.raise_if_any()
    return [] if problems.count else [TrialBalance(role.path, table, is_borrowed) for table in tables]


def _borrowed(workspace: Workspace, known: Sequence[Layout], options: ReadOptions) -> Iterator[TrialBalance]:
    """A trial balance that another job has claimed may be this ledger's too."""
    for other in workspace.roles():
        is_anothers = other.job not in (None, "journals") and other.kind != "policy"
        if is_anothers and (role := claim(workspace, other.name, other.path)) and role.kind == BALANCES:
            yield from _balances(role, known, options, True)


def _note_absent_columns(policy: Policy, tables: Sequence[Table], intake: Intake) -> None:
    keys = {header_key(header) for table in tables for header in table.headers}
    if absent := [f"'{header}' ({name})" for name, header in policy.columns.items() if header_key(header) not in keys]:
        intake.note("columns_absent", f"The policy names {listed(absent)}, but no table has such a column.")


def _note_others_files(workspace: Workspace, read: set[str], intake: Intake) -> None:
    others = (role for role in workspace.roles() if role.job not in (None, *workspace.jobs) and role.kind != "policy")
    if unread := [role.name for role in others if role.name not in read]:
        intake.note("file_unused", f"The review does not use {listed(unread, 20)}, which another job knows.")


def _month(ledger: Ledger, period: Period | None, intake: Intake) -> int | None:
    if period is None:
        return None
    if (month := month_number(period)) not in ledger.months:
        months = listed(str(period_of(one)) for one in sorted(filter(None, ledger.months)))
        fix = f"It has {months}." if months else "It has no posting date or period, so leave out --period."
        raise InputError.of(f"The ledger has no entry for {period.label}.", fix, code="no_entries_in_period")
    if undated := ledger.months.get(None, 0):
        intake.note("undated", f"The review leaves out {count(undated, 'document')} with no date or period.")
    if others := ledger.documents - ledger.months[month] - undated:
        text = f"The {count(others, 'document')} of other months only show what is usual, and are not reviewed."
        intake.note("other_months", text, "info")
    return month


def _note_limits(entries: Sequence[Entry], unbalanced: int, is_one_sided: bool, intake: Intake) -> None:
    if is_one_sided:
        cause = (
            "Most documents do not balance, so the lines are only some of each document's, or their sides are missing."
        )
        text = f"{cause} This is not a whole population, and unbalanced documents are not put first."
        intake.note("one_sided", text, "critical")
    elif unbalanced > max(MOST_UNBALANCED, len(entries)):
        intake.note("unbalanced_cut", f"Only {len(entries):,} of the {unbalanced:,} unbalanced documents are listed.")
    if long := [entry.id for entry in entries if entry.line_count > MOST_LINES]:
        intake.note("lines_cut", f"Only the first {MOST_LINES:,} lines of {listed(long, 5)} are shown.", "info")
