"""The tests for capital projects."""

import re
from collections.abc import Iterator, Mapping
from functools import cache

from tieout.jobs.journals.inputs.documents import period_of
from tieout.jobs.journals.inputs.storing import MONEY
from tieout.jobs.journals.rules.one_offs import at_months_end
from tieout.jobs.journals.rules.plain import with_words
from tieout.jobs.journals.rules.rule import Hit, Rule, Setting, hits
from tieout.kernel.projects import Project
from tieout.tables import id_key
from tieout.tables.sql import literal

_ON_WBS = "coded JOIN wells ON coded.wbs = wells.written"
_REVERSING = "revers|storno|extourne|aufl[oö]s|releas"


def rules(setting: Setting) -> Iterator[Rule]:
    @cache
    def load_wells() -> None:
        """`wells` has each WBS as it is written, with the project that it is or belongs to."""
        projects = {id_key(project.wbs): project for project in setting.projects}
        closed = set(map(id_key, setting.policy.closed_wbs))
        rows = []
        for (written,) in setting.engine.query(
            "SELECT DISTINCT wbs FROM lines WHERE trim(wbs) NOT IN ('', '00000000')"
        ):
            project, is_listed = _project_of(written, projects), not closed.isdisjoint(_parents(written))
            is_closed = is_listed or bool(project and project.closed)
            well, afe = (project.wbs, project.afe) if project else (written.strip(), None)
            rows.append((written, well, afe, int(is_closed)))
        types = {"written": "VARCHAR", "well": "VARCHAR", "afe": MONEY, "is_closed": "INTEGER"}
        setting.engine.load("wells", types, rows)

    def with_wells(sql: str) -> str:
        load_wells()
        return sql

    yield Rule("expense_to_wbs", lambda: with_wells(_expense_to_wbs(setting)), _says_moved_on, ("wbs", "day_no"), 130)
    yield Rule(
        "moved_off_afe", lambda: with_wells(_moved_off_afe(setting)), _says_moved_off, ("wbs", "day_no", "afe"), 130
    )
    yield Rule("closed_wbs", lambda: with_wells(_closed_wbs(setting)), _says_closed, ("wbs", "closed"), 120)
    yield Rule("unreversed_accrual", lambda: _unreversed(setting), _says_unreversed, ("memo", "month_no", "next_month"))


def _parents(wbs: str) -> list[str]:
    """The WBS itself, and then each that it may lie below."""
    key = id_key(wbs)
    return [key, *(key[: found.start()] for found in reversed(list(re.finditer(r"[-./ ]", key))))]


def _project_of(wbs: str, projects: Mapping[str, Project]) -> Project | None:
    return next((projects[key] for key in _parents(wbs) if key in projects), None)


def _expense_lines(setting: Setting) -> str:
    """The lines of expense that have no WBS.

    By default an expense account begins with 5, 6 or 7, or with 4, 8 or 9 if most of its lines are debits.
    """
    policy = setting.policy
    starts = " OR ".join(f"left(account, {len(one)}) = {literal(one)}" for one in policy.expense_accounts)
    first = "left(ltrim(account, '0'), 1)"
    usual = f"{first} IN ('5', '6', '7') OR {first} IN ('4', '8', '9') AND debited >= 0"
    accounts = "SELECT account_id, min(account) AS account, sum(side * lines) AS debited FROM cells GROUP BY account_id"
    expenses = f"SELECT account_id FROM ({accounts}) WHERE {starts or usual}"
    return f"coded JOIN ({expenses}) USING (account_id) WHERE trim(wbs) IN ('', '00000000')"


def _largest(key: str, amount: str, rows: str) -> str:
    """For each document, the `key` that has most of an amount, if any has some."""
    sums = f"SELECT book, document, {key}, sum({amount}) AS {key}_amount FROM {rows} GROUP BY book, document, {key}"
    place = f"row_number() OVER (PARTITION BY book, document ORDER BY {key}_amount DESC, {key}) AS {key}_place"
    return f"(SELECT * FROM (SELECT *, {place} FROM ({sums})) WHERE {key}_place = 1 AND {key}_amount > 0)"


def _expense_to_wbs(setting: Setting) -> str:
    late = f"SELECT book, document, doc_id, lines FROM ({at_months_end(setting)})"
    debited = _largest("well", "debit - credit", _ON_WBS)
    credited = _largest("account_id", "credit - debit", f"{_expense_lines(setting)} AND side < 0")
    found = f"{debited} JOIN {credited} USING (book, document) JOIN ({late}) USING (book, document)"
    return hits(found, other="account_id", low="account_id_amount", high="well_amount", said="well")


def _says_moved_on(hit: Hit) -> str:
    expense, month = hit.name("account", hit.other), period_of(hit.doc.month_no or 0).label
    moved = f"credits {hit.money(hit.low)} to expense with no WBS (account {expense})"
    return f"At the end of {month}, it {moved} and debits {hit.money(hit.high)} to capital (WBS {hit.said})."


def _moved_off_afe(setting: Setting) -> str:
    """A well's cost is what this ledger has posted to it by that day, before the day's credits."""
    by_well = f"SELECT book, document, well, afe, currency_id, sum(debit - credit) AS net FROM {_ON_WBS} GROUP BY ALL"
    days = "SELECT book, document, doc_id, lines, day_no FROM docs"
    dated = f"SELECT * FROM ({by_well}) JOIN ({days}) USING (book, document)"
    own = "PARTITION BY well, currency_id"
    credits = f"sum(least(net, 0)) OVER ({own}, day_no)"
    costs = (
        f"SELECT *, sum(net) OVER ({own} ORDER BY day_no NULLS FIRST) - {credits} AS cost, "
        f"max(net) OVER (PARTITION BY book, document) AS onto FROM ({dated})"
    )
    first = "row_number() OVER (PARTITION BY book, document ORDER BY net, well, currency_id) AS place"
    expensed = f"SELECT DISTINCT book, document, 1 AS is_expensed FROM {_expense_lines(setting)} AND side > 0"
    over = f"SELECT * FROM ({costs}) WHERE net < 0 AND cost > afe AND afe > 0"
    onward = f"({over}) LEFT JOIN ({expensed}) USING (book, document) WHERE onto > 0 OR is_expensed = 1"
    moved = f"(SELECT *, {first} FROM {onward}) WHERE place = 1"
    return hits(moved, low="afe", high="cost", said="well")


def _says_moved_off(hit: Hit) -> str:
    over = f"whose cost in this ledger had reached {hit.money(hit.high)}, against an AFE of {hit.money(hit.low)}"
    return f"It moves cost to expense or another WBS from {hit.said}, {over}."


def _closed_wbs(setting: Setting) -> str:
    posted = f"SELECT {setting.ledger.keys.of_a_line}, count(*) AS lines, min(well) AS well FROM {_ON_WBS}"
    closed = f"{posted} WHERE is_closed = 1 AND side <> 0 GROUP BY 1, 2"
    return hits(setting.ledger.keys.with_doc_ids(closed), said="well")


def _says_closed(hit: Hit) -> str:
    return f"It posts to WBS {hit.said}, which is now closed."


def _unreversed(setting: Setting) -> str:
    """An accrual of the ledger's last month cannot have been reversed yet."""
    last = max(month for month in setting.ledger.months if month)
    worded = f"docs JOIN {with_words(setting.policy.accrual_words)} USING (doc_id)"
    live = f"month_no < {last} AND reversal IS NULL AND debits > 0 AND NOT regexp_matches(lower(words), '{_REVERSING}')"
    setting.engine.store("accruals", f"SELECT doc_id, lines, signature, day_no, words FROM {worded} WHERE {live}")
    alike = (
        "SELECT signature, count(*) AS made, max(day_no) AS last_day FROM docs "
        "WHERE abs(signature) IN (SELECT abs(signature) FROM accruals) GROUP BY signature"
    )
    mirrors = f"SELECT -signature AS signature, made AS mirrored, last_day AS last_mirror FROM ({alike})"
    # An entry that only has earlier mirrors is itself a reversal, unless there are more of its kind than of theirs.
    found = (
        f"accruals JOIN ({alike}) USING (signature) LEFT JOIN ({mirrors}) USING (signature) "
        "WHERE mirrored IS NULL OR last_mirror < day_no AND mirrored < made"
    )
    return hits(found, other=str(last), said="words")


def _says_unreversed(hit: Hit) -> str:
    until = period_of(hit.other).label
    return f"Its text says '{hit.said}', but no later entry up to {until} has the same amounts on the opposite sides."
