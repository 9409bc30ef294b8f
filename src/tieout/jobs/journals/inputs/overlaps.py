"""Finds the documents that stand in more than one table, so that no line is counted twice."""

from collections.abc import Collection, Sequence

from tieout.core.account import LineClass
from tieout.core.questions import Option, Question
from tieout.core.words import count, listed
from tieout.jobs.journals.inputs.intake import Intake
from tieout.jobs.journals.inputs.storing import Stored
from tieout.kernel.answers import Answers
from tieout.tables.sql import Engine, literal

_KEYS = ("company", "fiscal_year", "journal", "document")
_SPELT = (*_KEYS, "key_number")
_OPTIONS = (
    Option("separate", "They are different documents", "Each file is reviewed as a company of its own."),
    Option("last", "The later file has the right version", "Its lines replace those of the earlier file."),
    Option("together", "They are parts of one document", "Their lines are added up."),
)


def in_one_spelling(engine: Engine, lines: str, names: Collection[str]) -> str:
    """The name of a view in which all tables write a company or a year as the first does, such as 0100 or FY2026."""
    values = {}
    for name in ("company", "fiscal_year"):
        first: dict[str, tuple[int, str]] = {}
        others: dict[str, str] = {}
        for source, text in engine.query(f"SELECT DISTINCT source, {name} FROM {lines} ORDER BY 1, 2"):
            bare = text.strip().upper().removeprefix("FY" * (name == "fiscal_year")).lstrip("0 ")
            earliest, spelt = first.setdefault(bare, (source, text))
            others |= {text: spelt} if earliest < source and text != spelt else {}
        if cases := " ".join(f"WHEN {literal(text)} THEN {literal(spelt)}" for text, spelt in others.items()):
            values[name] = f"CASE {name} {cases} ELSE {name} END AS {name}"
    if values:
        engine.view("spelt", f"SELECT {', '.join(values.get(name, name) for name in names)} FROM {lines}")
    return "spelt" if values else lines


def _keys(engine: Engine, lines: str, tables: Sequence[Stored]) -> dict[str, str]:
    """SQL for what a document is known by in every table. One export may keep the zeros that another has lost."""
    known = engine.query(f"SELECT {', '.join(f'max({name})' for name in _KEYS)} FROM {lines} GROUP BY source")
    filled = (name for name, values in zip(_KEYS, zip(*known, strict=True), strict=True) if all(values))
    keys = {name: f"ltrim(trim({name}), '0')" for name in filled}
    if len({"fiscal_year" in table.columns for table in tables}) > 1:  # A year that was worked out may not be theirs.
        keys.pop("fiscal_year", None)
        if all("posted" in table.columns for table in tables):
            keys["year"] = "coalesce(year(posted), 0)"
    return keys


def _store_judged(engine: Engine, key: str, tables: Sequence[Stored]) -> None:
    """Store the lines of the shared documents as `judged`, in which `is_copy` marks those that another table has too.

    Of such a line, the table with the most of its document keeps it. But where a document balances only with all of
    them, it was cut between two lines that are alike.
    """
    dated = ", posted" * all("posted" in table.columns for table in tables)
    named = engine.query("SELECT max(currency) FROM keyed GROUP BY source")
    currency = ", currency" * all(code for (code,) in named)
    alike = f"{key}, ltrim(trim(account), '0'), debit, credit{dated}{currency}"
    engine.store(
        "shared_lines",
        f"SELECT *, count(*) OVER (PARTITION BY {key}, source) AS own_lines, "
        f"sum(net) OVER (PARTITION BY {key}, source) AS own_net, "
        f"row_number() OVER (PARTITION BY {alike}, source ORDER BY line, row_no, memo) AS copy_no "
        f"FROM keyed JOIN shared USING ({key})",
    )
    again = f"row_number() OVER (PARTITION BY {alike}, copy_no ORDER BY own_lines DESC, source) > 1 AS is_again"
    whole = f"OVER (PARTITION BY {key})"
    is_cut = f"sum(net) {whole} = 0 AND sum(CASE WHEN is_again THEN net ELSE 0 END) {whole} <> 0"
    first = f"OVER (PARTITION BY {key} ORDER BY source, document)"
    firsts = ", ".join(f"first_value({name}) {first} AS first_{name}" for name in ("source", *_SPELT))
    marked = f"SELECT *, {again} FROM shared_lines"
    engine.store("judged", f"SELECT *, is_again AND NOT ({is_cut}) AS is_copy, {firsts} FROM ({marked})")


def without_overlaps(
    engine: Engine, lines: str, names: Collection[str], tables: Sequence[Stored], answers: Answers, intake: Intake
) -> tuple[str, int]:
    """The name of a table with each of the lines once, and the number of lines that were left out."""
    keys, places = _keys(engine, lines, tables), [table.source.place for table in tables]
    key = ", ".join(f"k_{name}" for name in keys)
    engine.view("keyed", f"SELECT *, {', '.join(f'{sql} AS k_{name}' for name, sql in keys.items())} FROM {lines}")
    engine.store("shared", f"SELECT {key} FROM keyed GROUP BY {key} HAVING min(source) < max(source)")
    if not engine.query("SELECT count(*) FROM shared")[0][0]:
        return lines, 0
    _store_judged(engine, key, tables)
    engine.store(
        "rivals",
        f"SELECT {key}, min(document) AS number, min(source) AS earlier, max(source) AS later FROM judged "
        f"WHERE NOT is_copy GROUP BY {key} HAVING min(source) < max(source) AND min(abs(own_net)) = 0",
    )
    columns, dropped = ", ".join(names), "is_copy"
    if rivals := engine.query("SELECT number, earlier, later, count(*) OVER () FROM rivals ORDER BY 1, 2, 3 LIMIT 5"):
        facts = tuple(f"{number} is in {places[first]} and in {places[last]}." for number, first, last, _ in rivals)
        text = f"Two files have different lines for the same document number, {count(rivals[0][3], 'time')}."
        intake.asked.append(Question("overlap", f"{text} What are they?", _OPTIONS, facts))
        answer = answers.ask(intake.asked[-1])
        intake.answered.append(f"{text} {next(option.label for option in _OPTIONS if option.value == answer)}.")
        if answer == "separate":
            files = " ".join(f"WHEN {number} THEN {literal(str(place))}" for number, place in enumerate(places))
            own = (
                f"trim(company || ' ' || CASE source {files} END) AS company" if n == "company" else n for n in names
            )
            engine.view("separate", f"SELECT {', '.join(own)} FROM {lines}")
            return "separate", 0
        dropped = "coalesce(source < later, is_copy)" if answer == "last" else dropped
    engine.view("chosen", f"SELECT *, {dropped} AS is_dropped FROM judged LEFT JOIN rivals USING ({key})")
    same = " AND ".join(f"shared.k_{name} = keyed.k_{name}" for name in keys)
    as_first = "CASE WHEN source > first_source THEN first_{0} ELSE {0} END AS {0}"
    joined = ", ".join(as_first.format(name) if name in _SPELT else name for name in names)
    engine.store(
        "once",
        f"SELECT {columns} FROM keyed WHERE NOT EXISTS (SELECT 1 FROM shared WHERE {same}) "
        f"UNION ALL SELECT {joined} FROM chosen WHERE NOT is_dropped",
    )
    left_out = engine.query(
        "SELECT source, currency, count(*), sum(debit) FROM chosen WHERE is_dropped GROUP BY 1, 2 ORDER BY 1, 2"
    )
    for source, currency, number, debits in left_out:
        described = f"also in another file, with debits{f' in {currency}' * bool(currency)} of"
        intake.classes.append(LineClass(places[source], described, number, debits, "counted there", False))
    if number := sum(row[2] for row in left_out):
        files = listed(dict.fromkeys(str(places[row[0]]) for row in left_out))
        text = f"The files overlap: another file also has {count(number, 'line')} of {files}. Each is counted once."
        intake.note("lines_in_two_files", text)
    return "once", number
