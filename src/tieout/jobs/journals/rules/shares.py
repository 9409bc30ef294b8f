"""A smallest line, such as the tax, that is not its usual share of the entry."""

from collections.abc import Iterator

from tieout.jobs.journals.rules.rule import Hit, Rule, Setting, hits, tenths
from tieout.tables.sql import literal

_ALIKE = "book, currency_id, least_id, lines"
_NEAR = 2  # Shares within this many percentage points are alike, so that rounding to the cent makes none rare.


def rules(setting: Setting) -> Iterator[Rule]:
    yield Rule("unusual_shape", lambda: _rare_shares(setting), _says, weight=160, measured=True, graded=30)


def _rare_shares(setting: Setting) -> str:
    """As with a habit, a share is measured by how many of the entries have one that is at least as rare.

    Tax rates differ from company to company, so each book and currency is taken by itself.
    """
    rows = "SELECT * FROM docs WHERE lines > 2 AND amount > 0 AND least_share IS NOT NULL AND NOT is_mixed"
    keys, own = f"{_ALIKE}, least_share", f"OVER (PARTITION BY {_ALIKE}"
    counts = f"SELECT {keys}, count(*) AS n FROM ({rows}) GROUP BY {keys}"
    near = f"sum(n) {own} ORDER BY least_share RANGE BETWEEN {_NEAR} PRECEDING AND {_NEAR} FOLLOWING) AS peers"
    tails = (
        f"SELECT {keys}, peers, sum(n) {own}) AS whole, sum(n) {own} ORDER BY peers) AS tail, "
        f"first_value(least_share) {own} ORDER BY n DESC, least_share) AS usual FROM (SELECT *, {near} FROM ({counts}))"
    )
    least, share = setting.policy.least_history, literal(setting.policy.rare_share)
    rare = f"SELECT * FROM ({tails}) WHERE whole >= {least} AND greatest(tail, peers) <= whole * {share}"
    odds = tenths("CAST(whole AS DOUBLE) / CAST(tail AS DOUBLE)")
    found = f"({rows}) JOIN ({rare}) USING ({keys})"
    return hits(found, odds, n="peers", total="whole", other="usual", low="least_share")


def _percent(share: int) -> str:
    return f"{share}%" if share else "under 0.5%"


def _says(hit: Hit) -> str:
    share, account = int(hit.low), hit.name("account", hit.doc.least_id)
    scope = [hit.book(hit.doc.book), hit.name("currency", hit.doc.currency_id) * hit.ledger.has_currencies]
    within = "".join(f" in {name}" for name in scope if name)
    alike = f"{hit.total:,} entries of {hit.doc.lines:,} lines{within} whose smallest is on that account"
    span = f"{max(share - _NEAR, 0)}% to {share + _NEAR}%"
    return (
        f"Its smallest line, on account {account}, is {_percent(share)} of its total. Only {hit.n:,} of the {alike} "
        f"{'has' if hit.n == 1 else 'have'} a share of {span}; the commonest is {_percent(hit.other)}."
    )
