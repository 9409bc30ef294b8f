"""What a document is known by: a whole number where all its ledger's numbers are plain digits, or else its text.

A number is much quicker to store, group and join by. Either way each document gets a `doc_id`, by which the rules keep
what they find.
"""

from dataclasses import dataclass

from tieout.tables.sql import KEY_NUMBER_AS_TEXT, Engine


@dataclass(frozen=True, slots=True)
class Keys:
    """`lengths` spans those of the numbers that are plain digits."""

    are_plain: bool
    lengths: range
    books: int

    @property
    def column(self) -> str:
        return "key_number" if self.are_plain else "document"

    @property
    def of_a_line(self) -> str:
        return f"book, {self.column}"

    @property
    def text(self) -> str:
        """SQL for `document`. Used after a join, it is worked out only for the rows that are left."""
        return KEY_NUMBER_AS_TEXT if self.are_plain else "document"

    def with_doc_ids(self, sql: str) -> str:
        """What follows FROM, for the rows of a query that has the columns `of_a_line`, each with its `doc_id`."""
        if self.are_plain:
            return f"(SELECT *, key_number * {self.books} + book AS doc_id FROM ({sql}))"
        return f"(SELECT book, document, doc_id FROM docs) JOIN ({sql}) USING (book, document)"

    def documents(self, engine: Engine, table: str, key: str, more: str) -> str:
        """SQL for a stored table of documents, with `more` columns and each one's `doc_id`, `document` and `digits`.

        `number` is the document's number, if that is plain digits.
        """
        number = self._by_length([f"key_number - {10**length}" for length in self.lengths], "BIGINT")
        if not self.are_plain:
            whole = engine.with_ids(table, "doc_id", key)
            return f"SELECT *{more}, {number} AS number, length(document) AS digits FROM ({whole})"
        digits = self._by_length(list(map(str, self.lengths)), "INT")
        whole = self.with_doc_ids(f"SELECT *{more} FROM {table}")
        return f"SELECT *, {number} AS number, {digits} AS digits, {self.text} AS document FROM {whole}"

    def _by_length(self, values: list[str], kind: str) -> str:
        if len(values) < 2:
            return f"CAST({values[0] if values else 'NULL'} AS {kind})"
        tops = (2 * 10**length for length in self.lengths)
        cases = (f"WHEN key_number < {top} THEN {value}" for top, value in zip(tops, values, strict=True))
        return f"CASE {' '.join(cases)} END"


def keys_of(engine: Engine, books: int) -> Keys:
    sql = "SELECT count(*) - count(key_number), min(key_number), max(key_number) FROM lines"
    [(others, first, last)] = engine.query(sql)
    lengths = range(len(str(first)) - 1, len(str(last))) if last else range(0)
    return Keys(not others and (last + 1) * books < 2**63, lengths, books)
