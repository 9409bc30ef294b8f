"""Runs every rule that the ledger has the columns for. What they find is `hits`, or `figures` in full."""

from collections.abc import Sequence
from dataclasses import dataclass

from tieout.core.words import listed
from tieout.jobs.journals.inputs.documents import PROFILE, Ledger
from tieout.jobs.journals.rules import (
    amounts,
    capital,
    duplicates,
    habits,
    limits,
    one_offs,
    plain,
    routines,
    sequence,
    shares,
)
from tieout.jobs.journals.rules.names import TESTS
from tieout.jobs.journals.rules.rule import FIGURES, KEYS, Rows, Rule, Setting
from tieout.tables.sql import Engine

_CELLS = 2**31
_WANTED = {
    "person": "a column for the user",
    "approver": "a column for the approver",
    "kind": "a column for the document type",
    "clock": "a column for the time of entry",
    "entered": "a column for the date of entry",
    "day_no": "a posting or document date",
    "month_no": "a posting date or period",
    "memo": "a column of text",
    "wbs": "a column for the WBS",
    "afe": "a WBS master with each AFE",
    "closed": "a WBS master with each status, or closed_wbs in the policy",
    "next_month": "a second month in the ledger",
    "posted": "a posting date",
    "dated": "a document date",
    "period_month": "a fiscal period",
    "program": "a column for the transaction",
    "unit": "a column for the business unit",
}


@dataclass(frozen=True, slots=True)
class TestRun:
    """A test and what met it. `wants` says what it needs, if it could not run."""

    name: str
    documents: int = 0
    lines: int = 0
    wants: str | None = None

    @property
    def title(self) -> str:
        return TESTS[self.name]


def run_rules(setting: Setting, month: int | None) -> tuple[Sequence[Rule], dict[str, TestRun]]:
    """The rules that ran, whose places are their numbers in `hits`, and each test's count within the month."""
    has, engine = _available(setting), setting.engine
    every = [
        rule
        for kind in (plain, habits, routines, shares, amounts, limits, duplicates, sequence, one_offs, capital)
        for rule in kind.rules(setting)
    ]
    rules = [rule for rule in every if has.issuperset(rule.needs)]
    if "memo" in has:
        plain.store_worded(setting)
    _store_hits(engine, setting.ledger, rules)
    engine.load(
        "rules", {"rule": "INTEGER", "test": "INTEGER"}, [(n, list(TESTS).index(r.test)) for n, r in enumerate(rules)]
    )
    within = f"JOIN (SELECT doc_id FROM docs WHERE month_no = {month}) USING (doc_id)" * bool(month)
    met = f"SELECT test, max(hit_lines) AS lines FROM hits JOIN rules USING (rule) {within} GROUP BY test, doc_id"
    runs = {rule.test: TestRun(rule.test) for rule in rules}
    for place, documents, lines in engine.query(f"SELECT test, count(*), sum(lines) FROM ({met}) GROUP BY test"):
        runs[list(TESTS)[place]] = TestRun(list(TESTS)[place], documents, int(lines))
    for test in {rule.test for rule in every} - set(runs):
        lacks = min(([need for need in rule.needs if need not in has] for rule in every if rule.test == test), key=len)
        runs[test] = TestRun(test, wants=listed(_WANTED[need] for need in lacks))
    return rules, runs


def _store_hits(engine: Engine, ledger: Ledger, rules: Sequence[Rule]) -> None:
    """The lines are searched once for all the cells that were found, and the documents once for all the profiles."""
    found: dict[Rows, list[str]] = {rows: [] for rows in KEYS}
    tables = {}
    for number, rule in enumerate(rules):
        sql = f"SELECT {number} AS rule, * FROM ({rule.sql()})"
        if rule.of != "cells":  # Each is stored, since an engine that is given one query holds all of their groups.
            tables[f"hits_{number}"] = sql
            sql = f"SELECT * FROM hits_{number}"
        found[rule.of].append(sql)
    figures = ", ".join(FIGURES)
    engine.store_each({"found_cells": found["cells"], **tables}, "Testing")
    # Each is stored with its cell's keys, or the engine may hold all the lines in memory to join the three tables.
    engine.store("odd_cells", "SELECT * FROM found_cells JOIN cells USING (cell)")
    best = f"max(CAST(strength AS BIGINT) * {_CELLS} + cell) % {_CELLS}"
    odd_lines = (
        f"SELECT rule, {ledger.keys.of_a_line}, strength, cell FROM lines l JOIN odd_cells c ON {ledger.same_cell}"
    )
    engine.store(
        "cell_hits",
        f"SELECT rule, doc_id, CAST(count(*) AS INT) AS hit_lines, CAST({best} AS INT) AS cell, "
        f"max(strength) AS strength FROM {ledger.keys.with_doc_ids(odd_lines)} GROUP BY rule, doc_id",
    )
    engine.view("odd_profiles", " UNION ALL ".join(found["profiles"]))
    keys = ", ".join(f"{value} AS {name}" for name, value in PROFILE.items())
    same = " AND ".join(f"d.{name} IS NOT DISTINCT FROM p.{name}" for name in PROFILE)
    profiled = f"(SELECT doc_id, lines AS own_lines, {keys} FROM docs) d JOIN odd_profiles p ON {same}"
    engine.store("profile_hits", f"SELECT rule, doc_id, strength, own_lines AS hit_lines, {figures} FROM {profiled}")
    engine.view("doc_hits", " UNION ALL ".join([*found["docs"], "SELECT * FROM profile_hits"]))
    columns = "rule, doc_id, strength, hit_lines"
    engine.view("hits", f"SELECT {columns} FROM doc_hits UNION ALL SELECT {columns} FROM cell_hits")
    of_cells = f"cell_hits JOIN (SELECT rule, cell, {figures} FROM odd_cells) USING (rule, cell)"
    engine.view(
        "figures",
        f"SELECT {columns}, {figures}, 0 AS cell FROM doc_hits "
        f"UNION ALL SELECT {columns}, {figures}, cell FROM {of_cells}",
    )


def _available(setting: Setting) -> set[str]:
    more = {
        "afe": any(project.afe for project in setting.projects),
        "closed": bool(setting.projects or setting.policy.closed_wbs),
        "next_month": len([month for month in setting.ledger.months if month]) > 1,
    }
    return {*setting.ledger.has, *(name for name, is_there in more.items() if is_there)}
