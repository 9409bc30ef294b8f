"""SQL for what a statement's cells hold and mean. It keeps a list of the columns that the SQL has come to need."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import Literal

from tieout.jobs.fees.statements import row_words
from tieout.jobs.fees.statements.reading import TableReading
from tieout.jobs.fees.statements.row_words import RowWords
from tieout.tables.currencies import OTHER_FORMS, code_of
from tieout.tables.sql import Field, literal

_COMMON_TEXTS = 6
_TOO_LARGE = 10**13  # `fee_sql` counts on this to stay within 64 bits


class StatementCells:
    def __init__(self, reading: TableReading) -> None:
        self.fields: dict[str, Field] = {}
        self._reading, self._sample = reading, reading.sample

    def field(self, position: int, kind: Literal["text", "number", "date"] = "text") -> str:
        name = f"{kind}_{position}"
        if name not in self.fields:
            lenient = kind == "date" or (kind == "number" and self._reading.is_lenient(position))
            mixed = kind == "number" and (bool(self._reading.units.columns) or not self._reading.is_essential(position))
            self.fields[name] = Field(position, kind, lenient, mixed, _TOO_LARGE if kind == "number" else None)
        return name

    def number(self, position: int | None) -> str:
        return "0" if position is None else f"COALESCE({self.field(position, 'number')}, 0)"

    def charge(self, position: int) -> str:
        """A fee, a tax or a reserve: positive when it is charged, and NULL if the cell is blank."""
        sql = f"({'-' if self._reading.sign_of(position) < 0 else ''}{self.field(position, 'number')})"
        side = self._sample.find(self._sample.layout.fee_side)
        return sql if side is None else f"CASE WHEN {self.initial(side)} = 'C' THEN -{sql} ELSE {sql} END"

    def charges(self, positions: Iterable[int]) -> str:
        return " + ".join(f"COALESCE({self.charge(at)}, 0)" for at in positions) or "0"

    def initial(self, position: int) -> str:
        return f"upper(substr({self.field(position)}, 1, 1))"

    def code(self, position: int) -> str:
        seen = {text.upper(): code_of(text) for text in self._sample.texts(position) if code_of(text) != text.upper()}
        known = _whens((text, code or None) for text, code in (OTHER_FORMS | seen).items())
        general = f"CASE upper({{0}}) {known} ELSE upper({{0}}) END"
        return self._mapped(position, lambda text: code_of(text) or None, general)

    def matches(self, position: int | None, pattern: str) -> str:
        if position is None:
            return "FALSE"
        return f"COALESCE(regexp_matches(lower({self.field(position)}), {literal(pattern)}), FALSE)"

    def says(self, position: int | None, pattern: str) -> str:
        """Like `matches`, but quicker for a column of few different texts."""
        if position is None:
            return "FALSE"
        general = f"CASE WHEN {self.matches(position, pattern)} THEN 'yes' ELSE 'no' END"
        said = self._mapped(position, lambda text: "yes" if re.search(pattern, text.lower()) else "no", general)
        return f"({said} = 'yes')"

    def word(self, position: int, kinds: tuple[RowWords, ...], blank: str = "NULL") -> str:
        """The kind of row that a cell names. A weak word has a leading `?`, and an unknown word is NULL."""

        def named(words: RowWords | None) -> str | None:
            return None if words is None else "?" * words.weak + words.kind

        tests = " ".join(f"WHEN {self.matches(position, words.pattern)} THEN '{named(words)}'" for words in kinds)
        general = f"CASE WHEN {self.field(position)} IS NULL THEN {blank} {tests} END"
        return self._mapped(position, lambda text: named(row_words.words_for(text, kinds)), general)

    def _mapped(self, position: int, meaning: Callable[[str], str | None], general: str) -> str:
        """SQL for a cell's meaning. Common texts are looked up, which spares most rows the slow `general` rule."""
        name = self.field(position)
        common = Counter(text for text in self._sample.texts(position) if text).most_common(_COMMON_TEXTS)
        general = general.replace("{0}", name)
        whens = _whens((text, meaning(text)) for text, _ in common)
        return f"CASE {name} {whens} ELSE {general} END" if common else general


def listed(columns: Mapping[str, str]) -> str:
    return ", ".join(f"{sql} AS {name}" for name, sql in columns.items())


def _whens(pairs: Iterable[tuple[str, str | None]]) -> str:
    return " ".join(f"WHEN {literal(text)} THEN {literal(meaning)}" for text, meaning in pairs)
