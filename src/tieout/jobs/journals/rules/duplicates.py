"""Documents that have the same accounts and amounts as another, close in time."""

from collections.abc import Iterator
from functools import cache, partial

from tieout.core.words import count
from tieout.jobs.journals.rules.rule import Hit, Rule, Setting, hits

_SAME_TEXT, _SELDOM = 16, 6
_TWIN = "hash(book, currency_id, signature, amount, dr, cr) AS twin"  # One number is quicker to sort by than six.
_ORDER = "ORDER BY day_no, entered NULLS LAST, clock NULLS LAST, length(document), document"


def rules(setting: Setting) -> Iterator[Rule]:
    """The repeat is the one to read, and counts for more than the entry that it repeats."""
    earlier, later = (partial(_says, when=when) for when in ("earlier", "later"))
    rows = cache(lambda: _store_repeats(setting))
    yield Rule("duplicate", lambda: _found(rows(), "last"), earlier, ("day_no",), 115, graded=80)
    yield Rule("duplicate", lambda: _found(rows(), "next", "AND last_gap IS NULL"), later, ("day_no",), 70, graded=80)


def _store_repeats(setting: Setting) -> str:
    """An entry recurs if it is made in several months, and not much more often in this one than in some other."""
    policy, text = setting.policy, setting.ledger.keys.text
    live = "amount > 0 AND day_no IS NOT NULL AND reversal IS NULL"
    longest = max(policy.duplicate_days, policy.lone_duplicate_days)
    may_be_near = f"count(*) > 2 OR count(*) = 2 AND max(day_no) - min(day_no) <= {longest}"
    # Nearly every document is a group of its own, and two halves take less time and memory than the whole.
    alike = f"SELECT signature FROM docs WHERE {live} AND signature {{}} 0 GROUP BY signature HAVING {may_be_near}"
    setting.engine.store_each({"alike": [alike.format(half) for half in ("<", ">=")]}, "Looking for duplicates")
    columns = "doc_id, number, lines, dr, cr, day_no, day_month, entered, clock, memo, text_length, unit_id, person_id"
    flows = "SELECT dr, cr, sum(documents) AS made FROM profiles GROUP BY dr, cr"
    twins = (
        f"SELECT {_TWIN}, {columns}, {text} AS document, ending, made "
        f"FROM docs JOIN alike USING (signature) JOIN ({flows}) USING (dr, cr)"
    )
    counted = "count(*) AS n, count(DISTINCT coalesce(entered, day_no)) AS days"
    months = f"SELECT twin, day_month, {counted} FROM twins GROUP BY ALL"

    def stands_out(name: str) -> str:
        over = f"OVER (PARTITION BY twin ORDER BY {name} DESC, day_month)"
        return f"row_number() {over} = 1 AND {name} * 3 > lead({name}) {over} * 4"

    is_extra = (
        f"count(*) OVER (PARTITION BY twin) < {policy.recurring_months} OR {stands_out('n')} OR {stands_out('days')}"
    )
    in_all = "sum(n) OVER (PARTITION BY twin) AS in_all"
    extra = f"SELECT * FROM (SELECT *, {in_all}, {is_extra} AS is_extra FROM ({months})) WHERE is_extra"
    # Among many different amounts, two that agree to the cent are hardly chance, even weeks apart.
    is_lone_pair = f"in_all = 2 AND ending = 0 AND made >= {policy.least_history}"
    over = f"OVER (PARTITION BY twin {_ORDER})"

    def neighbour(name: str, step: str) -> str:
        def differs(column: str) -> str:
            return f"{step}({column}) {over} IS DISTINCT FROM {column}"

        gap = f"abs(day_no - {step}(day_no) {over})"
        far = f"abs(number - {step}(number) {over}) > 1000 OR abs(clock - {step}(clock) {over}) > 20000"
        evidence = (
            (f"NOT ({differs('memo')} OR {differs('text_length')})", _SAME_TEXT),
            (f"{differs('entered')} OR {differs('person_id')} OR {far}", 8),
            ("n <= 2", 4),
            (f"NOT ({differs('unit_id')})", 2),
            (f"{gap} <= 3", 1),
        )
        alike = " + ".join(f"CASE WHEN {holds} THEN {worth} ELSE 0 END" for holds, worth in evidence)
        is_late_copy = f"{is_lone_pair} AND {gap} <= {policy.lone_duplicate_days} AND {gap} NOT BETWEEN 27 AND 34"
        near = f"CASE WHEN {gap} <= {policy.duplicate_days} OR {is_late_copy} THEN {gap} END"
        return f"{step}(document) {over} AS {name}_document, {near} AS {name}_gap, {alike} AS {name}_alike"

    paired = (
        f"SELECT doc_id, lines, dr, cr, made, {neighbour('last', 'lag')}, {neighbour('next', 'lead')} "
        f"FROM twins JOIN ({extra}) USING (twin, day_month)"
    )
    # Standard lots are sold at one price every week, so a repeat says more on accounts that have few.
    seldom = f"CASE WHEN (count(last_gap) OVER (PARTITION BY dr, cr) - 1) * 20 <= made THEN {_SELDOM} ELSE 0 END"
    near = f"SELECT * FROM ({paired}) WHERE coalesce(last_gap, next_gap) IS NOT NULL"
    found = f"SELECT *, {seldom} AS seldom FROM ({near})"
    setting.engine.store("repeats", f"WITH twins AS ({twins} WHERE {live}) {found}", "Looking for duplicates")
    return "repeats"


def _found(repeats: str, name: str, more: str = "") -> str:
    """The same text says most, then having been keyed apart and not in one batch, then being a pair and not a run."""
    rows = f"{repeats} WHERE {name}_gap IS NOT NULL {more}"
    return hits(rows, f"{name}_alike + seldom", n=f"{name}_gap", other=f"{name}_alike", said=f"{name}_document")


def _says(hit: Hit, when: str) -> str:
    dated = f"dated {count(hit.n, 'day')} {when}" if hit.n else "of the same date"
    text = f", and both have the text '{hit.doc.memo}'" if hit.other >= _SAME_TEXT and hit.doc.memo else ""
    return f"Document {hit.said}, {dated}, has the same accounts and amounts{text}."
