"""The one exception to a routine, such as a monthly charge. It is too short for anything in it to be a rare share.

So an exception is weighed by how seldom this ledger's routines have one.
"""

from collections.abc import Iterator, Sequence

from tieout.jobs.journals.rules import facets as f
from tieout.jobs.journals.rules.facets import Facet
from tieout.jobs.journals.rules.habits import FLOW, described
from tieout.jobs.journals.rules.rule import Hit, Rule, Setting, hits, tenths

_HIGHER = "1.15"  # An amount this many times another is always in a higher band.
_KEPT_TO = "usual * 5 >= whole * 4"  # Four in five of a routine's entries are alike.


def rules(setting: Setting) -> Iterator[Rule]:
    yield _other_value(setting, (f.CREDIT, f.WORD), f.DEBIT, 125)
    yield _other_value(setting, (f.ACCOUNTS, f.WORD), f.DIRECTION, 105)
    yield _higher_amount(setting)


def _exceptions(setting: Setting, context: Sequence[Facet], value: str, is_wanted: str = "true") -> str:
    """The profiles with a value of their own. `usual` entries of the `whole` routine have the `commonest` value, and
    `fixed` is their amount, if they have only one."""
    named = {f"k{place}": facet.sql for place, facet in enumerate(context)}
    given = ", ".join(named)
    rows = f"SELECT *, {', '.join(f'{sql} AS {name}' for name, sql in named.items())}, {value} AS v FROM profiles"
    counted = "CAST(sum(documents) AS BIGINT) AS n, min(lo) AS least, max(hi) AS most"
    values = f"SELECT {given}, v, {counted} FROM ({rows}) WHERE word <> '' AND v IS NOT NULL GROUP BY ALL"
    routines = (
        f"SELECT {given}, CAST(sum(n) AS BIGINT) AS whole, max(n) AS usual, max_by(v, n) AS commonest, "
        f"max_by(CASE WHEN least = most THEN least ELSE 0 END, n) AS fixed FROM counts GROUP BY {given}"
    )
    is_routine = f"whole >= {setting.policy.least_routine} AND {_KEPT_TO}"
    found = f"counts JOIN ({routines}) USING ({given}) WHERE n = 1 AND usual > 1 AND {is_routine} AND {is_wanted}"
    lone = f"WITH counts AS ({values}) SELECT {given}, v, whole, usual, commonest, fixed FROM {found}"
    odds = f"{tenths('CAST(whole AS DOUBLE) / (whole - usual)')} // 5"
    figures = {"n": "usual", "total": "whole", "other": "commonest", "low": "fixed"}
    return hits(f"({rows}) JOIN ({lone}) USING ({given}, v)", odds, "lines", "profiles", **figures)


def _other_value(setting: Setting, context: Sequence[Facet], value: Facet, weight: int) -> Rule:
    def says(hit: Hit) -> str:
        routine = f"{hit.total:,} entries {described(context, hit)}"
        usual = f"; {hit.n:,} were debited mainly to {hit.name('account', hit.other)}" if value is f.DEBIT else ""
        return f"Only 1 of the {routine} was {value.words(hit)}{usual}."

    return Rule("rare_flow", lambda: _exceptions(setting, context, value.sql), says, ("memo",), weight, of="profiles")


def _higher_amount(setting: Setting) -> Rule:
    context = (*[f.CURRENCY] * setting.ledger.has_currencies, *FLOW, f.WORD)

    def says(hit: Hit) -> str:
        routine = f"{hit.n:,} of the {hit.total:,} entries {described(context, hit)}"
        return f"It is for {hit.money(hit.doc.amount)}, but {routine} are for {hit.money(hit.low)}."

    def sql() -> str:
        return _exceptions(setting, context, "band", f"fixed > 0 AND least >= fixed * {_HIGHER}")

    return Rule("unusual_amount", sql, says, ("memo",), of="profiles")
