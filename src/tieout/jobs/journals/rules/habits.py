"""Learns what usually goes with what in this ledger, and finds the entries that break the habit.

A value is measured by the share of its context that is at least as rare as it is. So in a context where everything
differs, such as the texts of a bank account, nothing is rare; and a few false entries cannot make each other usual.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tieout.core.words import listed
from tieout.jobs.journals.rules import facets as f
from tieout.jobs.journals.rules.facets import Facet
from tieout.jobs.journals.rules.rule import Hit, Rows, Rule, Setting, hits, tenths
from tieout.tables.sql import literal

FLOW = (f.DEBIT, f.CREDIT)


@dataclass(frozen=True, slots=True)
class Habit:
    """`value` is rare given `context`. With `mutual`, either may be rare given the other, and it says most if both are.

    A mutual pair that is nearly all there is of one side is left to the tests of rare users and accounts.
    A context that is `optional` is the whole ledger where that lacks its columns.
    """

    test: str
    context: tuple[Facet, ...]
    value: Facet
    weight: int = 100
    mutual: bool = False
    optional: bool = False


_OF_LINES = (
    Habit("rare_pair", (f.LINE_ACCOUNT,), f.LINE_USER, 110, mutual=True),
    Habit("rare_pair", (f.LINE_ACCOUNT, f.LINE_SIDE), f.LINE_USER, mutual=True),
    Habit("rare_pair", (f.LINE_TYPE,), f.LINE_USER, mutual=True),
    Habit("rare_pair", (f.LINE_ACCOUNT,), f.LINE_TYPE, 125, mutual=True),
    Habit("rare_pair", (f.LINE_USER,), f.LINE_APPROVER, mutual=True),
    Habit("rare_pair", (f.LINE_USER,), f.LINE_PROGRAM, mutual=True),
    Habit("rare_pair", (f.LINE_ACCOUNT,), f.LINE_UNIT, 80, mutual=True),
    Habit("rare_flow", (f.LINE_ACCOUNT,), f.LINE_SIDE),
)
_OF_FLOWS = (
    Habit("rare_flow", (f.DEBIT,), f.CREDIT, 120, mutual=True),
    Habit("rare_flow", (f.ACCOUNTS,), f.DIRECTION, 120),
    Habit("rare_flow", (f.CREDIT, f.WORD), f.DEBIT, 110),
    Habit("rare_flow", (f.DEBIT, f.WORD), f.CREDIT, 95),
)
_OF_TIMES = (
    Habit("unusual_time", (f.USER,), f.HOURS, optional=True),
    Habit("unusual_time", (f.USER,), f.WEEKDAY, 90, optional=True),
    Habit("unusual_dates", (f.TYPE,), f.ENTRY_LAG, 90, optional=True),
    Habit("unusual_dates", (f.TYPE,), f.POSTING_LAG, 90, optional=True),
    Habit("unusual_dates", (), f.PERIOD_APART, 90),
    Habit("unusual_dates", (f.USER, f.ENTRY_DAY), f.MONTH, 90),
)
_OF_CONTENTS = (
    Habit("unusual_text", FLOW, f.WORD, 110),
    Habit("unusual_text", (), f.WORD, 90),
    Habit("unusual_shape", FLOW, f.SIZE, 120),
    Habit("unusual_shape", FLOW, f.SMALLEST, 90),
    Habit("unusual_amount", FLOW, f.ENDING, 80),
)


def rules(setting: Setting) -> Iterator[Rule]:
    yield from (_rule(setting, habit, "cells") for habit in _OF_LINES)
    yield from (_rule(setting, habit, "profiles") for habit in _OF_FLOWS)
    yield from (_rule(setting, habit, "docs") for habit in _OF_TIMES)
    yield from (_rule(setting, habit, "profiles") for habit in _OF_CONTENTS)


def described(facets: Sequence[Facet], hit: Hit) -> str:
    return listed(facet.words(hit) for facet in facets)


def _rule(setting: Setting, habit: Habit, of: Rows) -> Rule:
    context = [one for one in habit.context if not habit.optional or setting.ledger.has.issuperset(one.needs)]
    needs = tuple(column for facet in (*context, habit.value) for column in facet.needs)

    def says(hit: Hit) -> str:
        given, rare = described(context, hit), habit.value.words(hit)
        given, rare = (rare, given) if hit.said else (given, rare)
        counted = "non-zero lines" if habit.value is f.LINE_SIDE else "lines" if of == "cells" else "entries"
        all_of = f"{hit.total:,} {counted} {given}".strip()
        in_all = f"; in the whole ledger, {hit.other:,} were {rare}" if habit.mutual and hit.other > hit.n else ""
        return f"Only {hit.n:,} of the {all_of} {'was' if hit.n == 1 else 'were'} {rare}{in_all}."

    def sql() -> str:
        return _query(setting, habit, context, of)

    return Rule(habit.test, sql, says, needs, habit.weight, measured=True, of=of, graded=40)


def _query(setting: Setting, habit: Habit, context: Sequence[Facet], of: Rows) -> str:
    named = {f"k{place}": facet.sql for place, facet in enumerate(context)} or {"k0": "0"}
    given, keys = ", ".join(named), ", ".join([*named, "v"])
    weight = {"cells": "sum(lines)", "profiles": "sum(documents)", "docs": "count(*)"}[of]
    values = ", ".join(f"{sql} AS {name}" for name, sql in (named | {"v": habit.value.sql}).items())
    rows = f"SELECT *, {values} FROM {of}"
    known = " AND ".join(f"{name} IS NOT NULL" for name in (*named, "v"))
    # As a plain filter this would be moved below the grouping, and each facet be worked out twice for every row.
    is_known = f"CASE WHEN {known} THEN {weight} END > 0"
    pairs = f"SELECT {keys}, CAST({weight} AS BIGINT) AS n FROM ({rows}) GROUP BY {keys} HAVING {is_known}"

    def tails(by: str, end: str) -> str:
        """For a count in a context: the context's size, and how much of it is at least that rare."""
        over = f"sum(mass) OVER (PARTITION BY {by}"
        return f"CAST({over}) AS BIGINT) AS total{end}, CAST({over} ORDER BY n) AS BIGINT) AS tail{end}"

    def is_rare(end: str) -> str:
        share, least = literal(setting.policy.rare_share), setting.policy.least_history
        return f"(total{end} >= {least} AND tail{end} <= total{end} * {share})"

    one, other = tenths("total1 / tail1"), tenths("total2 / tail2")
    if habit.mutual:
        turned = f"NOT {is_rare('1')} OR {is_rare('2')} AND {other} > {one}"
        odd = f"({one} + {other} + greatest({one}, {other})) // 3"
        figures = (
            f"{odd} AS odd, CASE WHEN {turned} THEN 'turned' END AS turn, "
            f"CASE WHEN {turned} THEN total2 ELSE total1 END AS whole, "
            f"CASE WHEN {turned} THEN total1 ELSE total2 END AS rest"
        )
        tells = "(greatest(n * 3, 4) <= least(total1, total2) OR n BETWEEN 4 AND 10)"
        both = f"SELECT *, {tails(given, '1')}, {tails('v', '2')} FROM (SELECT *, n AS mass FROM pairs)"
        found = f"({both}) WHERE ({is_rare('1')} OR {is_rare('2')}) AND {tells}"
    else:
        figures = f"{one} AS odd, NULL AS turn, total1 AS whole, NULL AS rest"
        # There may be a pair for each text in the ledger, so those of one count are measured together.
        counts = f"SELECT {given}, n, sum(n) AS mass FROM pairs GROUP BY {given}, n"
        found = f"pairs JOIN (SELECT *, {tails(given, '1')} FROM ({counts})) USING ({given}, n) WHERE {is_rare('1')}"
    rare = f"WITH pairs AS ({pairs}) SELECT {keys}, n, {figures} FROM {found}"
    return hits(f"({rows}) JOIN ({rare}) USING ({keys})", "odd", of=of, n="n", total="whole", other="rest", said="turn")
