"""The usual audit tests, each of which a document meets or does not."""

import re
from collections.abc import Iterator

from tieout.core.period import Period
from tieout.core.words import count
from tieout.jobs.journals.inputs.documents import day_number, day_of, month_number, period_of
from tieout.jobs.journals.inputs.storing import MONEY
from tieout.jobs.journals.policy import Policy
from tieout.jobs.journals.rules.rule import Hit, Rule, Setting, clock_text, hits, starts_a_word, tenths
from tieout.tables.sql import literal, one_of

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_OTHER_CAPITALS = {"i": "İ", "ß": "ẞ"}


def rules(setting: Setting) -> Iterator[Rule]:
    for make in (unbalanced, night, weekend, round_amount, rare_user, rare_account, after_close, self_approved):
        yield make(setting)
    yield from wording(setting)


def unbalanced(setting: Setting) -> Rule:
    def says(hit: Hit) -> str:
        debits, credits = hit.doc.debits, hit.doc.credits
        gap = hit.money(abs(debits - credits))
        more = " It has lines in another currency too, which are not added to these." * bool(hit.said)
        return f"Its debits of {hit.money(debits)} and credits of {hit.money(credits)} differ by {gap}.{more}"

    sql = hits("docs WHERE debits <> credits", said="CASE WHEN is_mixed THEN 'mixed' END")
    return Rule("unbalanced", lambda: sql, says)


def night(setting: Setting) -> Rule:
    start, end = setting.policy.night_from, setting.policy.night_until
    is_night = f"clock >= {start * 10_000} {'OR' if start > end else 'AND'} clock < {end * 10_000}"

    def says(hit: Hit) -> str:
        return f"Entered at {clock_text(hit.doc.clock or 0)}, at night."

    return Rule("night", lambda: hits(f"docs WHERE {is_night}"), says, ("clock",), 90)


def weekend(setting: Setting) -> Rule:
    policy = setting.policy
    holidays = one_of("entered", map(day_number, policy.holidays))
    days = f"{one_of('(entered + 3) % 7 + 1', policy.weekend_days)} OR {holidays}"

    def says(hit: Hit) -> str:
        day = hit.entered
        return f"Entered on {WEEKDAYS[day.weekday()]} {day}{', a holiday' * (day in policy.holidays)}."

    return Rule("weekend", lambda: hits(f"docs WHERE {days}"), says, ("entered",), 90)


def round_amount(setting: Setting) -> Rule:
    step, keys = setting.policy.round_amount, setting.ledger.keys
    found = keys.with_doc_ids(
        f"SELECT {keys.of_a_line}, count(*) AS lines, max(abs(net)) AS size FROM booked "
        f"WHERE net % CAST({literal(step)} AS {MONEY}) = 0 AND net <> 0 GROUP BY 1, 2"
    )
    rounder = " + ".join(f"CASE WHEN size % {literal(step * more)} = 0 THEN 1 ELSE 0 END" for more in (5, 10, 100))

    def says(hit: Hit) -> str:
        return f"It has a line of {hit.money(hit.high)}, a multiple of {step:,}."

    return Rule("round_amount", lambda: hits(found, rounder, high="size"), says, weight=80)


def _seldom(column: str, most: int) -> str:
    totals = f"SELECT {column}, sum(lines) AS used FROM cells WHERE {column} > 0 GROUP BY 1 HAVING sum(lines) <= {most}"
    return hits(f"cells JOIN ({totals}) USING ({column})", f"{most} - used", of="cells", n="used")


def rare_user(setting: Setting) -> Rule:
    def says(hit: Hit) -> str:
        return f"{hit.name('person', hit.cell.person_id)} entered only {count(hit.n, 'line')} in the whole ledger."

    most = setting.policy.rare_user_lines
    return Rule("rare_user", lambda: _seldom("person_id", most), says, ("person",), 90, of="cells")


def rare_account(setting: Setting) -> Rule:
    def says(hit: Hit) -> str:
        account = hit.name("account", hit.cell.account_id)
        return f"Account {account} has only {count(hit.n, 'line')} in the whole ledger."

    most = setting.policy.rare_account_lines
    return Rule("rare_account", lambda: _seldom("account_id", most), says, weight=90, of="cells")


def after_close(setting: Setting) -> Rule:
    policy = setting.policy

    def closed(period: Period) -> int:
        given = policy.closed_on.get(str(period))
        return day_number(given) if given else day_number(period.last_day) + policy.close_days

    def sql() -> str:
        periods = [period_of(month) for month in setting.ledger.months if month]
        rows = [(month_number(period), closed(period)) for period in periods]
        setting.engine.load("closes", {"month_no": "INTEGER", "closed": "INTEGER"}, rows)
        late = "docs JOIN closes USING (month_no) WHERE entered > closed"
        return hits(late, f"{tenths('entered - closed')} // 10", n="entered - closed", other="closed")

    def says(hit: Hit) -> str:
        period = period_of(hit.doc.month_no or 0)
        how = "closed on" if str(period) in policy.closed_on else "is taken to have closed on"
        return (
            f"Entered on {hit.entered} for {period.label}, which {how} {day_of(hit.other)}: {count(hit.n, 'day')} late."
        )

    return Rule("after_close", sql, says, ("entered", "month_no"), 90)


def self_approved(setting: Setting) -> Rule:
    def says(hit: Hit) -> str:
        return f"{hit.name('person', hit.cell.person_id)} both prepared and approved it."

    sql = hits("cells WHERE person_id > 0 AND upper(person) = upper(approver)", of="cells")
    return Rule("self_approved", lambda: sql, says, ("person", "approver"), 130, of="cells")


def any_word(policy: Policy) -> str:
    """A pattern for any of the policy's words, in capitals or not. The engines' own ways to ignore case differ."""

    def either(letter: str) -> str:
        forms = {letter, letter.upper(), _OTHER_CAPITALS.get(letter, letter)}
        return f"[{''.join(sorted(one for one in forms if len(one) == 1))}]" if len(forms) > 1 else re.escape(letter)

    words = (*policy.telling_words, *policy.accrual_words)
    return "|".join("".join(map(either, word.lower())) for word in words) or "$x"


def store_worded(setting: Setting) -> None:
    """Keep as `worded` the few lines that may have any of the policy's words, so that all are searched only once."""
    found = f"is_worded OR regexp_matches(heading, {literal(any_word(setting.policy))})"
    keys = setting.ledger.keys
    lines = keys.with_doc_ids(f"SELECT {keys.of_a_line}, memo, heading FROM booked WHERE {found}")
    setting.engine.store("worded", f"SELECT doc_id, memo, heading FROM {lines}")


def with_words(words: tuple[str, ...]) -> str:
    """The documents that have one of these words in a text, each with one such text."""
    pattern = starts_a_word(words)
    in_line, in_heading = (f"regexp_matches(lower({name}), {pattern})" for name in ("memo", "heading"))
    text = f"min(trim(CASE WHEN {in_line} THEN memo ELSE heading END)) AS words"
    found = f"FROM worded WHERE {in_line} OR {in_heading} GROUP BY doc_id"
    return f"(SELECT doc_id, count(*) AS own_lines, {text} {found})"


def wording(setting: Setting) -> Iterator[Rule]:
    """A word that this ledger often uses says less than one that it seldom does."""
    words = setting.policy.telling_words
    word = f"regexp_extract(lower(words), {starts_a_word(words)}, 2)"
    telling = f"(SELECT *, count(*) OVER (PARTITION BY {word}) AS uses FROM {with_words(words)})"
    sql = hits(telling, tenths(f"{setting.ledger.documents} / uses"), "own_lines", said="words")
    yield Rule("wording", lambda: sql, lambda hit: f"Its text says '{hit.said}'.", ("memo",), measured=True)
    yield Rule("wording", lambda: hits("docs WHERE is_blank"), lambda _: "It has no text.", ("memo",), 80)
