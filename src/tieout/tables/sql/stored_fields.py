"""Says how a table's fields are to be stored, in a form that any engine can work out."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from tieout.tables.sql import plain
from tieout.tables.sql.backend import literal
from tieout.tables.sql.scan import Field

MOST_DIGITS = 17
KEY_NUMBER_AS_TEXT = "substr(CAST(key_number AS VARCHAR), 2)"


def key_number_of(text: str) -> int | None:
    return int(f"1{text}") if re.fullmatch(f"[0-9]{{1,{MOST_DIGITS}}}", text) else None


class Search(NamedTuple):
    field: str
    pattern: str


@dataclass(frozen=True, slots=True)
class StoredFields:
    """Each field is a column, and so is `row_no`. A number has four decimals, and a blank text is ''.

    A text or a date may have a formula, whose value is stored instead. It is SQL that reads that field and no other.
    Each of the `searches` is a further column, which says whether a raw field matches a pattern.

    Rows are kept in no order, but an engine may put those together that are near in the text `key`. Where that is all
    digits, the column `key_number` has it as a number, after a 1 that keeps its leading zeros.
    """

    fields: Mapping[str, Field]
    formulas: Mapping[str, str]
    searches: Mapping[str, Search]
    key: str

    def value(self, name: str) -> str:
        usual = {"number": f"CAST({name} AS {plain.decimal_type(plain.USUAL_SCALE)})", "date": name}
        return self.formulas.get(name) or usual.get(self.fields[name].kind, f"coalesce({name}, '')")

    @property
    def sql(self) -> str:
        columns = [f"{self.value(name)} AS {name}" for name in self.fields]
        for name, (field, pattern) in self.searches.items():
            columns.append(f"regexp_matches({self.value(field)}, {literal(pattern)}) AS {name}")
        key = self.value(self.key)
        key_number = (
            f"CASE WHEN regexp_matches({key}, '^[0-9]{{1,{MOST_DIGITS}}}$') THEN TRY_CAST('1' || {key} AS BIGINT) END"
        )
        return f"SELECT {', '.join(columns)}, {key_number} AS key_number, row_no FROM t"
