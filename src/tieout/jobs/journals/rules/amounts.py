"""Amounts that are far from the usual for their accounts."""

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction

from tieout.core.money import plain, rounded
from tieout.jobs.journals.rules import facets as f
from tieout.jobs.journals.rules.habits import FLOW, described
from tieout.jobs.journals.rules.rule import Hit, Rule, Setting, hits, tenths
from tieout.tables.sql import literal

_LEAST_SPREAD, _FEW_PEERS = 2, 2


def rules(setting: Setting) -> Iterator[Rule]:
    narrower = [facet for facet in (f.WORD, f.UNIT) if setting.ledger.has.issuperset(facet.needs)]
    for context in ([*FLOW], [f.DEBIT], *[[*FLOW, *narrower]] * bool(narrower)):
        yield _unusual_amount(setting, context)


def _far_bands(setting: Setting, named: Mapping[str, str]) -> str:
    """The bands that lie far from their context's median, in spreads, which the tenth at each end does not affect.

    A band says less the more entries lie in it or near it, since those are a routine of their own.
    """
    policy, keys = setting.policy, ", ".join(named)
    values = ", ".join(f"{sql} AS {name}" for name, sql in named.items())
    counted = "CAST(sum(documents) AS BIGINT) AS n, min(lo) AS lo, max(hi) AS hi"
    bands = f"SELECT {values}, band, {counted} FROM profiles WHERE band IS NOT NULL GROUP BY ALL"
    own = f"OVER (PARTITION BY {keys}"
    near = f"sum(n) {own} ORDER BY band RANGE BETWEEN 2 PRECEDING AND 2 FOLLOWING) AS peers"
    running = f"SELECT *, sum(n) {own}) AS whole, sum(n) {own} ORDER BY band) AS upto, {near} FROM ({bands})"
    reached = {"p10": "upto * 10 > whole", "p50": "upto * 2 >= whole", "p90": "upto * 10 >= whole * 9"}
    marks = [f"min(CASE WHEN {test} THEN band END) {own}) AS {name}" for name, test in reached.items()]
    marks += [
        f"min(CASE WHEN {reached[p]} THEN {end} END) {own}) AS usual_{end}" for p, end in (("p10", "lo"), ("p90", "hi"))
    ]
    usual = f"SELECT *, {', '.join(marks)} FROM ({running}) WHERE whole * 2 >= {policy.least_history}"
    half = "CASE WHEN band > p50 THEN p90 - p50 ELSE p50 - p10 END"
    spread = f"greatest({half} / 1.28e0, (p90 - p10) / 4, {_LEAST_SPREAD})"
    # An amount that is too small misstates less than one that is too large.
    distance = f"abs(band - p50) / {spread} * CASE WHEN band > p50 THEN 1e0 ELSE 0.7e0 END"
    far = f"SELECT *, {distance} AS z FROM ({usual}) WHERE band >= p90 + 4 OR band <= p10 - 9"
    most = "CASE WHEN band > p50 THEN 240 ELSE 120 END"
    odds = f"(least({tenths('1 + z * z / 2')} * 3, {most}) + 80 - {tenths('CAST(peers AS DOUBLE)')} * 3) // 2"
    columns = f"{keys}, band, whole, peers, usual_lo, usual_hi, greatest({odds}, 10) AS odd"
    return f"SELECT {columns} FROM ({far}) WHERE z >= {literal(policy.unusual_amount_spreads)}"


def _unusual_amount(setting: Setting, context: Sequence[f.Facet]) -> Rule:
    def sql() -> str:
        named = {f"k{place}": facet.sql for place, facet in enumerate((*context, f.CURRENCY))}
        rows = f"SELECT *, {', '.join(f'{v} AS {k}' for k, v in named.items())} FROM profiles"
        found = f"({rows}) JOIN ({_far_bands(setting, named)}) USING ({', '.join(named)}, band)"
        return hits(found, "odd", of="profiles", n="peers", total="whole", low="usual_lo", high="usual_hi")

    def says(hit: Hit) -> str:
        amount = hit.doc.amount
        times = rounded(Fraction(amount) / Fraction(hit.high), 1)
        how = f"{Decimal(plain(times)):,} times the top of" if amount > hit.high else "far below"
        span = f"lie between {hit.money(hit.low)} and {hit.money(hit.high)}"
        span = f"are for {hit.money(hit.low)}" if hit.low == hit.high else span
        facets = [*[f.CURRENCY] * setting.ledger.has_currencies, *context]
        usual = f"at least 80% of the {hit.total:,} entries {described(facets, hit)} {span}"
        others = f" {hit.n - 1:,} of the rest are of about its size." if hit.n > _FEW_PEERS else ""
        return f"{hit.money(amount)} is {how} the usual range: {usual}.{others}"

    return Rule("unusual_amount", sql, says, measured=True, weight=100 if len(context) > 2 else 90, of="profiles")
