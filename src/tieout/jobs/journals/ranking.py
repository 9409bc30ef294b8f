"""Turns what the rules found into one list.

A reason earns a point for each doubling of its rarity in this ledger, so one that 1 entry in 1,000 has earns 10. An
entry's score is its best reason, part of each other test's, and a little for its size. Points are kept in tenths.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from math import log2

from tieout.jobs.journals.rules.names import TESTS
from tieout.jobs.journals.rules.rule import Doc, Rule, Setting
from tieout.tables.sql import Engine

MOST_UNBALANCED = 1_000
# A further test adds this percentage of what it has above the floor, since tests often tell the same story twice.
_FURTHER, _FLOOR = 30, 40
_MOST_FOR_SIZE, _MOST_FOR_TRIVIAL = 10, 50
_MOST_BANDS = 30  # An amount's distance from those that are credited to its account counts up to this.
_SHORT, _LONGEST = 5, 80  # These count an entry's lines.
_LONG = 7  # This is taken off for each doubling of the lines between those two.
_TRIVIAL = -32  # This is in bands, from the typical amount.
_LOOKALIKE = 10  # This is taken off for each doubling of the number of lookalikes that stand higher.
_UNBALANCED = list(TESTS).index("unbalanced")


@dataclass(frozen=True, slots=True)
class Ranked:
    """`lookalikes` counts the entries with a higher score that have the same best reason, and are alike."""

    doc: Doc
    score: int
    is_unbalanced: bool
    lookalikes: int


def rank(
    setting: Setting, rules: Sequence[Rule], month: int | None, top: int, *, forces_unbalanced: bool
) -> list[Ranked]:
    """The first `top` entries, and any further ones that do not balance. A longer list begins with the shorter one."""
    engine = setting.engine
    engine.load("points", dict.fromkeys(("rule", "strength", "test", "points"), "INTEGER"), _points(setting, rules))
    tests = (
        "SELECT doc_id, test, max(points) AS points FROM hits JOIN points USING (rule, strength) "
        "WHERE points > 0 GROUP BY doc_id, test"
    )
    further = f"(sum(greatest(points - {_FLOOR}, 0)) - greatest(max(points) - {_FLOOR}, 0)) * {_FURTHER} // 100"
    forced = f"min(test) = {_UNBALANCED}" if forces_unbalanced else "false"
    within = f"JOIN (SELECT doc_id FROM docs WHERE month_no = {month}) USING (doc_id)" * bool(month)
    engine.store(
        "scored",
        f"SELECT doc_id, CAST(max(points) + {further} AS INT) AS worth, {forced} AS forced, "
        f"max(points * 100 + test) % 100 AS best FROM ({tests}) {within} GROUP BY doc_id",
        "Ranking",
    )
    [(scored, forced_in_all)] = engine.query("SELECT count(*), count(NULLIF(forced, false)) FROM scored")
    length, wanted = max(top, min(forced_in_all, MOST_UNBALANCED)), forced_in_all + MOST_UNBALANCED + 20 * top
    typical = _typical_band(engine)
    while True:
        rows = engine.query(f"{_in_order(wanted, typical, setting.ledger.keys.text)} LIMIT {length}")
        chosen = [Ranked(Doc(*doc), score, forced, lookalikes) for _, score, forced, lookalikes, *doc in rows]
        if wanted >= scored or chosen[-1].is_unbalanced:
            return chosen
        # No entry that was not among the candidates can score more than the least of them might.
        least_worth = rows[0][0]
        if chosen[-1].score > max(least_worth + _MOST_FOR_SIZE + _MOST_BANDS // 3, 1):
            return chosen
        wanted *= 8


def _typical_band(engine: Engine) -> str:
    sizes = "SELECT currency_id, sum(band * documents), sum(documents) FROM profiles WHERE band IS NOT NULL GROUP BY 1"
    cases = " ".join(f"WHEN {currency} THEN {bands // number}" for currency, bands, number in engine.query(sizes))
    return f"CASE currency_id {cases} ELSE 0 END" if cases else "0"


def _in_order(wanted: int, typical: str, text: str) -> str:
    """SQL that ranks the `wanted` candidates that are worth most. Each row begins with the least worth among them.

    An amount ten times the typical one earns 0.6 of a point, and one below a fiftieth of it is trivial. An amount also
    counts against those credited to the same account. A long entry has more chances of something rare, so it counts for
    less. Lookalikes have the same best test and user, and the same accounts, or amount, or dates and type.
    """
    first = f"SELECT * FROM scored ORDER BY forced DESC, worth DESC LIMIT {wanted}"
    own = ", ".join(f"{text} AS {name}" if name == "document" else name for name in Doc._fields)
    above = f"coalesce(band - {typical}, {_TRIVIAL}) AS above"
    apart = f"greatest(least(coalesce(band - usual_band, 0), {_MOST_BANDS}), -{_MOST_BANDS}) AS apart"
    usual = (
        "SELECT currency_id, cr, CAST(round(sum(band * documents) / sum(documents)) AS INT) AS usual_band "
        "FROM profiles WHERE band IS NOT NULL GROUP BY currency_id, cr"
    )
    found = (
        f"SELECT {own}, worth, forced, best, {above}, {apart} FROM docs JOIN ({first}) USING (doc_id) "
        f"LEFT JOIN ({usual}) USING (currency_id, cr)"
    )
    for_size = f"CAST(floor(above / 3) AS INT) + least(above - ({_TRIVIAL}), 0)"
    in_ledger = f"greatest(least({for_size}, {_MOST_FOR_SIZE}), -{_MOST_FOR_TRIVIAL})"
    in_account = "CASE WHEN apart > 0 THEN apart // 3 ELSE apart END"
    for_length = f"CAST(round({_LONG} * log2(least(greatest(lines, {_SHORT}), {_LONGEST}) / {_SHORT}e0)) AS INT)"
    sized = f"SELECT *, worth + {in_ledger} + {in_account} - {for_length} AS own FROM ({found})"
    ties = "amount DESC, book, document"

    def higher(alike: str) -> str:
        return f"row_number() OVER (PARTITION BY best, person_id, {alike} ORDER BY forced DESC, own DESC, {ties}) - 1"

    # A whole year may be entered or validated on one day, so a batch has its date in common too.
    batch = f"CASE WHEN coalesce(entered, day_no) IS NOT NULL THEN {higher('kind_id, entered, day_no')} ELSE 0 END"
    most = f"greatest({higher('dr, cr')}, {higher('amount')}, {batch})"
    counted = (
        f"SELECT *, CASE WHEN forced THEN 0 ELSE {most} END AS lookalikes, "
        f"min(CASE WHEN NOT forced THEN worth END) OVER () AS least_worth FROM ({sized})"
    )
    score = f"greatest(own - CAST(round({_LOOKALIKE} * log2(1 + lookalikes)) AS INT), 1) AS score"
    columns = ", ".join(("least_worth", score, "forced", "lookalikes", *Doc._fields))
    return f"SELECT {columns} FROM ({counted}) ORDER BY forced DESC, score DESC, {ties}"


def _points(setting: Setting, rules: Sequence[Rule]) -> Iterator[tuple[int, int, int, int]]:
    """A hit's rarity is a blend of two: that of its rule, or its rule's own measure, and that of so strong a hit."""
    found: dict[int, dict[int, int]] = defaultdict(dict)
    for rule, strength, number in setting.engine.query(
        "SELECT rule, strength, count(*) FROM hits GROUP BY rule, strength"
    ):
        found[rule][strength] = number
    documents = setting.ledger.documents + 1
    for place, numbers in found.items():
        rule, strengths = rules[place], sorted(numbers, reverse=True)
        weight = rule.weight * float(setting.policy.weights.get(rule.test, 1))
        for strength, as_strong in zip(strengths, accumulate(numbers[one] for one in strengths), strict=True):
            own = strength / 10 if rule.measured else log2(documents / sum(numbers.values()))
            points = round((own * (100 - rule.graded) + log2(documents / as_strong) * rule.graded) * weight / 1000)
            yield (
                place,
                strength,
                list(TESTS).index(rule.test),
                max(points, int(weight > 0 or rule.test == "unbalanced")),
            )
