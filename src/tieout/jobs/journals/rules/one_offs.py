"""Large entries of a rare kind: in a month's last days, between busy accounts, soon undone, or with a new name."""

from collections.abc import Iterator
from functools import cache

from tieout.core.words import count
from tieout.jobs.journals.inputs.documents import day_number, day_of, period_of
from tieout.jobs.journals.rules.habits import FLOW, described
from tieout.jobs.journals.rules.rule import Hit, Rule, Setting, hits

_RARE, _SELDOM = 5, 10  # These count the entries with the same main accounts.
_LARGE = 13  # This is in bands above the typical amount, and makes five times that amount.
_SIZEABLE = 8  # This makes nearly three times the typical amount.
_SELDOM_NAMED = 8
_SOON = 35  # This is in days.


def rules(setting: Setting) -> Iterator[Rule]:
    rows = cache(lambda: _store_one_offs(setting))
    yield Rule("unusual_amount", lambda: _between_busy_accounts(setting, rows()), _says_busy, weight=90, graded=30)
    yield Rule("month_end", lambda: _in_the_last_days(setting, rows()), _says_late, ("day_no",), 105, graded=30)
    yield Rule("undone", lambda: _undone(setting, rows()), _says_undone, ("day_no",), 95, graded=30)
    yield Rule("unusual_text", lambda: _round_sums_of_a_rare_name(setting), _says_name, ("memo",), 105)


def at_months_end(setting: Setting, rows: str = "docs") -> str:
    """SQL for the documents, other than reversals, dated in their month's last days or after its `last_day`."""
    ends = [(month, day_number(period_of(month).last_day)) for month in setting.ledger.months if month]
    setting.engine.load("month_ends", {"month_no": "INTEGER", "last_day": "INTEGER"}, ends)
    is_late = f"day_no > last_day - {setting.policy.period_end_days} AND reversal IS NULL"
    return f"SELECT * FROM {rows} JOIN month_ends USING (month_no) WHERE {is_late}"


def _sizes(setting: Setting) -> str:
    return (
        "SELECT currency_id, sum(band * documents) // sum(documents) AS typical FROM profiles WHERE band IS NOT NULL "
        f"GROUP BY currency_id HAVING sum(documents) >= {setting.policy.least_history}"
    )


def _store_one_offs(setting: Setting) -> str:
    """The name of a table of the large documents whose pair of main accounts few others have."""
    used = "least(sum(made) OVER (PARTITION BY dr), sum(made) OVER (PARTITION BY cr)) AS used"
    flows = f"SELECT *, {used} FROM (SELECT dr, cr, sum(documents) AS made FROM profiles GROUP BY dr, cr)"
    seldom = f"SELECT * FROM ({flows}) WHERE made <= {_SELDOM} AND dr > 0 AND cr > 0"
    text = setting.ledger.keys.text
    own = f"doc_id, book, lines, currency_id, signature, day_no, month_no, reversal, {text} AS document"
    setting.engine.store(
        "one_offs",
        f"SELECT {own}, made, used, band - typical AS above FROM docs JOIN ({seldom}) USING (dr, cr) "
        f"JOIN ({_sizes(setting)}) USING (currency_id) WHERE band >= typical + {_LARGE}",
        "Testing",
    )
    return "one_offs"


def _between_busy_accounts(setting: Setting, one_offs: str) -> str:
    return hits(f"{one_offs} WHERE used >= {setting.policy.least_history}", "above", n="made", other="used")


def _in_the_last_days(setting: Setting, one_offs: str) -> str:
    return hits(f"({at_months_end(setting, one_offs)}) WHERE made <= {_RARE} AND day_no <= last_day", "above", n="made")


def _undone(setting: Setting, one_offs: str) -> str:
    """Both of a company's two entries that cancel each other, unless the ledger marks one as a reversal."""
    companies = [(book, company) for book, (company, _, _) in setting.ledger.books.items()]
    setting.engine.load("companies", {"book": "INTEGER", "company": "VARCHAR"}, companies)
    same = "OVER (PARTITION BY company, currency_id, abs(signature))"
    rows = f"{one_offs} JOIN companies USING (book) WHERE reversal IS NULL AND signature <> 0 AND day_no IS NOT NULL"
    other = f"CASE WHEN document = min(document) {same} THEN max(document) {same} ELSE min(document) {same} END"
    paired = (
        f"SELECT *, count(*) {same} AS alike, sum(sign(signature)) {same} AS left_over, {other} AS other_document, "
        f"sum(book) {same} - book AS other_book, sum(day_no) {same} - 2 * day_no AS gap FROM {rows}"
    )
    found = f"({paired}) WHERE alike = 2 AND left_over = 0 AND abs(gap) BETWEEN 1 AND {_SOON}"
    return hits(found, "above", n="made", total="other_book", other="gap", said="other_document")


def _round_sums_of_a_rare_name(setting: Setting) -> str:
    """An invented supplier has few invoices, and their amounts were made up."""
    is_whole = f"CASE WHEN ending > 0 AND band >= typical + {_SIZEABLE} THEN 1 ELSE 0 END"
    words = (
        f"SELECT word, sum(documents) AS made FROM profiles LEFT JOIN ({_sizes(setting)}) USING (currency_id) "
        f"WHERE word <> '' GROUP BY word HAVING sum(documents) <= {_SELDOM_NAMED} AND min({is_whole}) = 1"
    )
    named = (
        "SELECT doc_id, lines, made, band - typical AS above, max(amount % 10) OVER (PARTITION BY word) AS odd "
        f"FROM docs JOIN ({words}) USING (word) JOIN ({_sizes(setting)}) USING (currency_id)"
    )
    return hits(f"({named}) WHERE odd = 0", "above // 4", n="made")


def _says_name(hit: Hit) -> str:
    word, amount = f"a text whose first word is '{hit.doc.word}'", hit.money(hit.doc.amount)
    if hit.n == 1:
        return f"No other entry has {word}, and {amount} is a sizeable sum in whole tens."
    return f"Only {hit.n:,} entries have {word}, and each is for a sizeable sum in whole tens, here {amount}."


def _few(hit: Hit) -> str:
    were = "was" if hit.n == 1 else "were"
    return f"Only {count(hit.n, 'entry', 'entries')} in the ledger {were} {described(FLOW, hit)}"


def _says_busy(hit: Hit) -> str:
    busy = f"each account has that place in {count(hit.other, 'entry', 'entries')} or more"
    return f"{hit.money(hit.doc.amount)} is large here. {_few(hit)}, though {busy}."


def _says_late(hit: Hit) -> str:
    large = f"{hit.money(hit.doc.amount)} is large here, and dated {day_of(hit.doc.day_no or 0)} at the month's end"
    return f"{large}. {_few(hit)}."


def _says_undone(hit: Hit) -> str:
    within = f" in {hit.book(hit.total)}" * (hit.total != hit.doc.book)
    other = f"document {hit.said}{within}, dated {count(abs(hit.other), 'day')}"
    how = f"{other} later, reverses it" if hit.other > 0 else f"it reverses {other} earlier"
    return f"{hit.money(hit.doc.amount)} is large here, and {how}. {_few(hit)}."
