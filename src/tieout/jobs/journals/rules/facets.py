"""The things that can be said of a line or a document, each as SQL and in words."""

from collections.abc import Callable
from dataclasses import dataclass

from tieout.core.words import count
from tieout.jobs.journals.inputs.cells import MOST_ACCOUNTS
from tieout.jobs.journals.inputs.documents import LONGEST_TOLD_APART, period_of
from tieout.jobs.journals.rules.plain import WEEKDAYS
from tieout.jobs.journals.rules.rule import Hit

_GAPS = (3, 10, 35, 100, 370)
_LINES = (1, 2, 3, 5, 10, LONGEST_TOLD_APART)


@dataclass(frozen=True, slots=True)
class Facet:
    """`sql` is NULL where it is not known. `words` follow "entries" or "were"."""

    sql: str
    words: Callable[[Hit], str]
    needs: tuple[str, ...] = ()


def _named(column: str, words: str, blank: str = "", *, of_cell: bool = False) -> Facet:
    def told(hit: Hit) -> str:
        number = getattr(hit.cell if of_cell else hit.doc, f"{column}_id")
        return f"{words} {hit.name(column, number)}" if number else blank

    return Facet(f"{column}_id" if blank else f"NULLIF({column}_id, 0)", told, (column,))


LINE_ACCOUNT = _named("account", "on account", of_cell=True)
LINE_USER = _named("person", "entered by", "entered without a user", of_cell=True)
LINE_APPROVER = _named("approver", "approved by", "left without an approver", of_cell=True)
LINE_TYPE = _named("kind", "of type", "left without a type", of_cell=True)
LINE_PROGRAM = _named("program", "made with transaction", of_cell=True)
LINE_UNIT = _named("unit", "in business unit", "left without a business unit", of_cell=True)
LINE_SIDE = Facet("NULLIF(side, 0)", lambda hit: f"on the {'debit' if hit.cell.side > 0 else 'credit'} side")

USER, TYPE = _named("person", "by"), _named("kind", "of type")
UNIT = _named("unit", "in business unit", "without a business unit")
CURRENCY = _named("currency", "in", "in no stated currency")
CREDIT = Facet("NULLIF(cr, 0)", lambda hit: f"credited mainly to {hit.name('account', hit.doc.cr)}")
DEBIT = Facet("NULLIF(dr, 0)", lambda hit: f"debited mainly to {hit.name('account', hit.doc.dr)}")


def _between(hit: Hit) -> str:
    return f"mainly between accounts {hit.name('account', hit.doc.dr)} and {hit.name('account', hit.doc.cr)}"


ACCOUNTS = Facet(
    f"CASE WHEN dr > 0 AND cr > 0 THEN CAST(least(dr, cr) AS BIGINT) * {MOST_ACCOUNTS} + greatest(dr, cr) END", _between
)
DIRECTION = Facet("dr < cr", lambda hit: f"this way round, with the debit on {hit.name('account', hit.doc.dr)}")
SMALLEST = Facet(
    "CASE WHEN lines > 2 THEN least_id ELSE 0 END",
    lambda hit: (
        f"split over three lines or more, the smallest on account {hit.name('account', hit.doc.least_id)}"
        if hit.doc.lines > 2
        else "made up of one or two lines"
    ),
)
WORD = Facet(
    "word",
    lambda hit: f"given a text whose first word is '{hit.doc.word}'" if hit.doc.word else "left without words of text",
    ("memo",),
)


def _hours(hit: Hit) -> str:
    first = (hit.doc.clock or 0) // 20_000 * 2
    return f"entered between {first:02d}:00 and {first + 1:02d}:59"


HOURS = Facet("clock // 20000", _hours, ("clock",))
WEEKDAY = Facet("(entered + 3) % 7", lambda hit: f"entered on a {WEEKDAYS[hit.entered.weekday()]}", ("entered",))
ENTRY_DAY = Facet("entered", lambda hit: f"entered on {hit.entered}", ("entered",))
MONTH = Facet("day_month", lambda hit: f"dated in {period_of(hit.doc.day_month or 0).label}", ("day_no",))


def _band(value: str, tops: tuple[int, ...]) -> str:
    steps = " ".join(f"WHEN {value} <= {top} THEN {place}" for place, top in enumerate(tops))
    return f"CASE {steps} WHEN {value} > {tops[-1]} THEN {len(tops)} END"


def _range(value: int, tops: tuple[int, ...], noun: str) -> str:
    least = max((top + 1 for top in tops if top < value), default=value)
    most = min((top for top in tops if top >= value), default=None)
    return (
        f"{least} {noun}s or more"
        if most is None
        else count(most, noun)
        if least == most
        else f"{least} to {most} {noun}s"
    )


def _gap(later: str, earlier: str, verb: str, what: str) -> Facet:
    def told(hit: Hit) -> str:
        days = getattr(hit.doc, later) - getattr(hit.doc, earlier)
        if abs(days) <= _GAPS[0]:
            return f"{verb} within {_GAPS[0]} days of the {what}"
        side = "after" if days > 0 else "before"
        return f"{verb} {_range(abs(days), _GAPS, 'day')} {side} the {what} (here {abs(days):,})"

    sql = f"{_band(f'abs({later} - {earlier})', _GAPS)} * CASE WHEN {later} < {earlier} THEN -1 ELSE 1 END"
    return Facet(sql, told, (later, earlier))


def _period_apart(hit: Hit) -> str:
    months = (hit.doc.period_month or 0) - (hit.doc.day_month or 0)
    apart = (
        f"{count(abs(months), 'month')} {'later' if months > 0 else 'earlier'} than" if months else "that agrees with"
    )
    return f"put in a fiscal period {apart} the entry's date"


ENTRY_LAG = _gap("entered", "day_no", "entered", "entry's date")
POSTING_LAG = _gap("posted", "dated", "posted", "document date")
PERIOD_APART = Facet("period_month - day_month", _period_apart, ("period_month", "day_no"))
SIZE = Facet(_band("lines", _LINES), lambda hit: f"made up of {_range(hit.doc.lines, _LINES, 'line')}")
_ENDINGS = (
    "an amount with cents",
    "a whole amount that is not whole hundreds",
    "whole hundreds, not thousands",
    "whole thousands",
)
ENDING = Facet("ending", lambda hit: f"for {_ENDINGS[hit.doc.ending or 0]}")
