"""Entries that keep just under an approval limit, alone or as the parts of a larger sum."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cache

from tieout.core.money import minor_digits, rounded
from tieout.core.words import count
from tieout.jobs.journals.inputs.documents import day_of
from tieout.jobs.journals.rules.rule import Hit, Rule, Setting, hits, tenths
from tieout.tables.sql import literal

COMMON_LIMITS = tuple(Decimal(thousands * 1_000) for thousands in (5, 10, 25, 50, 100, 250, 500, 1_000))
# A run of three is strong enough evidence for less common limits to be tried too, though no small ones in yen.
_SMALL_LIMITS = tuple(Decimal(limit) for limit in (500, 1_000, 1_500, 2_000, 2_500, 3_000))
_RARER_LIMITS = tuple(Decimal(limit) for limit in (7_500, 15_000, 20_000, 30_000, 75_000))
_ALIKE = "book, person_id, currency_id, dr, cr, word, cap"
_MOST_PARTS, _LONGEST_RUN, _DAYS_APART = 6, 20, 5
_RUN_SHARE = Decimal("0.2")
_UNLIKELY = 50  # This is in tenths of a point: the odds against such a run on these accounts are 32 to 1.
_ROUTINE = 100  # With more like entries than this under one limit, some lie together by chance.


def rules(setting: Setting) -> Iterator[Rule]:
    """Without limits in the policy, the common ones are tried, and the evidence must be closer."""
    yield from (_just_under(setting), *_splits_in_a_day(setting), _run(setting))


def _under(limits: Sequence[Decimal], share: Decimal) -> str:
    """The documents that lie within this share of a limit, which is their `cap`."""
    steps = " ".join(f"WHEN amount < {literal(limit)} THEN {literal(limit)}" for limit in sorted(limits))
    least = literal(rounded(min(limits) * (1 - share)))
    above = f"SELECT *, CASE {steps} END AS cap FROM docs WHERE amount >= {least} AND reversal IS NULL"
    return f"(SELECT * FROM ({above}) WHERE amount >= cap * {literal(1 - share)})"


def _limit(setting: Setting, hit: Hit) -> str:
    amount = hit.money(hit.high)
    if setting.policy.approval_limits:
        return f"the approval limit of {amount}"
    return f"{amount}, {'a common' if hit.high in COMMON_LIMITS else 'which may be an'} approval limit"


def _parts(setting: Setting, hit: Hit, days: str, limits: Sequence[Decimal], share: Decimal) -> str:
    least = max([rounded(hit.high * (1 - share)), *(limit for limit in limits if limit < hit.high)])
    by = f" by {hit.name('person', hit.doc.person_id)}" if hit.doc.person_id else ""
    text = f" and the first word '{hit.doc.word}'" if hit.doc.word else " and no words of text"
    text *= "memo" in setting.ledger.has
    parts = f"{hit.n:,} entries{by} dated {days} with the same main accounts{text}"
    size = f"each for at least {hit.money(least)} but under {_limit(setting, hit)}"
    return f"One of {parts}, {size}. Together they are {hit.money(hit.low)}."


def _just_under(setting: Setting) -> Rule:
    given = setting.policy.approval_limits

    def says(hit: Hit) -> str:
        return f"{hit.money(hit.doc.amount)} is {hit.money(hit.high - hit.doc.amount)} under {_limit(setting, hit)}."

    # Some invoices fall near a guessed limit by chance, so nearness counts for its odds. A whole amount was chosen.
    odds = tenths("CAST(cap AS DOUBLE) / CAST(cap - amount AS DOUBLE) * CASE WHEN ending > 0 THEN 32 ELSE 1 END")
    near = _under(given or COMMON_LIMITS, setting.policy.under_limit_share)
    sql = hits(near, f"{odds} // 5" if given else f"least({odds}, 150)", high="cap")
    return Rule("under_limit", lambda: sql, says, (), 110 if given else 65, not given, graded=70 if given else 30)


def _splits_in_a_day(setting: Setting) -> Iterator[Rule]:
    """The second rule finds parts that were also keyed one after another."""
    given = setting.policy.approval_limits
    share = Decimal("0.75") if given else Decimal("0.1")
    figures = {"n": "parts", "other": "span", "low": "together", "high": "cap"}

    def says(hit: Hit) -> str:
        return _parts(setting, hit, str(day_of(hit.doc.day_no or 0)), given or COMMON_LIMITS, share)

    def says_keyed(hit: Hit) -> str:
        return f"{says(hit)} Their numbers lie within {hit.other:,} of each other."

    @cache
    def split() -> str:
        same = f"OVER (PARTITION BY {_ALIKE}, day_no)"
        parts = (
            f"SELECT doc_id, lines, cap, count(*) {same} AS parts, sum(amount) {same} AS together, "
            f"min(amount) {same} AS lowest, max(number) {same} - min(number) {same} AS span "
            f"FROM {_under(given or COMMON_LIMITS, share)} WHERE day_no IS NOT NULL"
        )
        found = f"SELECT * FROM ({parts}) WHERE parts BETWEEN 2 AND {_MOST_PARTS} AND together >= cap"
        setting.engine.store("split", found, "Testing")
        return "split"

    def sql() -> str:
        # It is the less likely by chance, the more parts there are and the nearer they lie to the limit.
        nearness = tenths("CAST(cap AS DOUBLE) * parts / CAST(cap * parts - together AS DOUBLE)")
        return hits(split(), f"least({nearness}, 70) * parts // 20", "lines", "docs", **figures)

    def in_a_row() -> str:
        keyed = "parts >= 3 AND span BETWEEN parts - 1 AND parts * 3 AND lowest * 10 >= cap * 9"
        nearest = f"least({tenths('CAST(cap AS DOUBLE) / CAST(cap - lowest AS DOUBLE)')}, 75) // 5"
        # Equal amounts are more likely a batch of standard charges.
        return hits(f"{split()} WHERE {keyed} AND lowest * parts < together", nearest, "lines", "docs", **figures)

    yield Rule("under_limit", sql, says, ("day_no",), 110 if given else 75)
    yield Rule("under_limit", in_a_row, says_keyed, ("day_no",), 130)


def _run(setting: Setting) -> Rule:
    """Three or more within days of each other, where the ledger's other such entries are too few to explain it."""
    given = setting.policy.approval_limits
    has_cents = all(map(minor_digits, setting.ledger.names["currency"].values()))
    limits = given or (*_SMALL_LIMITS * has_cents, *_RARER_LIMITS, *COMMON_LIMITS)

    def sql() -> str:
        near = _under(limits, _RUN_SHARE)
        columns = f"doc_id, lines, day_no, amount, {_ALIKE}"
        few = f"SELECT {_ALIKE}, count(*) AS alike FROM near GROUP BY ALL HAVING count(*) BETWEEN 3 AND {_ROUTINE}"
        numbered = f"SELECT *, row_number() OVER (ORDER BY {_ALIKE}) AS family FROM ({few})"
        starts = f"day_no - lag(day_no) OVER (PARTITION BY family ORDER BY day_no, doc_id) > {_DAYS_APART}"
        marked = (
            f"SELECT doc_id, lines, day_no, amount, cap, family, alike, CASE WHEN {starts} THEN 1 ELSE 0 END AS starts "
            f"FROM near JOIN ({numbered}) USING ({_ALIKE})"
        )
        in_runs = f"SELECT *, sum(starts) OVER (PARTITION BY family ORDER BY day_no, doc_id) AS run FROM ({marked})"
        setting.engine.store(
            "runs", f"WITH near AS (SELECT {columns} FROM {near} WHERE day_no IS NOT NULL) {in_runs}", "Testing"
        )
        [(days,)] = setting.engine.query("SELECT count(DISTINCT day_no) FROM docs")
        runs = (
            "SELECT family, run, count(*) AS parts, sum(amount) AS together, min(amount) AS lowest, "
            "min(day_no) AS first_day, max(day_no) AS last_day FROM runs GROUP BY family, run "
            f"HAVING count(*) BETWEEN 3 AND {_LONGEST_RUN if given else _MOST_PARTS} AND min(amount) < max(amount)"
        )
        # This many would lie as near to one part, in time and in amount, if they fell at random. Any may start a run.
        nearness = f"greatest(1 - CAST(lowest AS DOUBLE) / CAST(cap AS DOUBLE), 0.02e0) / {literal(_RUN_SHARE)}"
        by_chance = f"(alike - parts + 1) * (2 * (last_day - first_day) + 1) * {nearness} / {days}"
        odds = tenths(f"factorial(CAST(parts - 1 AS INT)) / power({by_chance}, parts - 1) / alike")
        found = f"(SELECT *, {odds} AS odd FROM runs JOIN ({runs}) USING (family, run)) WHERE odd >= {_UNLIKELY}"
        return hits(found, "odd // 10", n="parts", total="first_day", other="last_day", low="together", high="cap")

    def says(hit: Hit) -> str:
        later = f" or up to {count(hit.other - hit.total, 'day')} later" * (hit.other > hit.total)
        return _parts(setting, hit, f"{day_of(hit.total)}{later}", limits, _RUN_SHARE)

    return Rule("under_limit", sql, says, ("day_no",), 120, graded=70)
