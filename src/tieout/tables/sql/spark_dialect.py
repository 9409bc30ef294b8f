"""Turns DuckDB's SQL into SQL that means the same on Spark 3.5 and later, in any time zone and with any date parser."""

import re
from collections.abc import Mapping

import sqlglot
from sqlglot import exp

_DATE_PARTS = {
    "%Y": ("year", "[0-9]{4}"),
    "%y": ("year", "[0-9]{2}"),
    "%m": ("month", "[0-9]{2}"),
    "%-m": ("month", "[0-9]{1,2}"),
    "%b": ("month", "[a-z]{3}"),
    "%d": ("day", "[0-9]{2}"),
    "%-d": ("day", "[0-9]{1,2}"),
}
_MONTHS = "|jan1feb2mar3apr4may5jun6jul7aug8sep9oct10nov11dec12"
_TYPES = {"string": "VARCHAR", "int": "INTEGER", "timestamp": "TIMESTAMP", "timestamp_ntz": "TIMESTAMP"}


def translated(sql: str, views: Mapping[str, str]) -> str:
    """`views` gives the name in Spark of each table that the SQL may name."""
    tree = sqlglot.parse_one(sql, read="duckdb")
    own = {cte.alias for cte in tree.find_all(exp.CTE)}
    for table in list(tree.find_all(exp.Table)):
        if table.name in views and table.name not in own:
            table.set("alias", table.args.get("alias") or exp.TableAlias(this=exp.to_identifier(table.name)))
            table.set("this", exp.to_identifier(views[table.name]))
    for call in reversed(list(tree.find_all(exp.Anonymous))):  # SQLGlot passes these through unchanged.
        if call.name.lower() == "error":
            call.set("this", "raise_error")
        elif call.name.lower() == "hash":  # Spark's own has only 32 bits.
            call.set("this", "xxhash64")
        elif call.name.lower() == "try_strptime":
            call.replace(_day(call.expressions[0], call.expressions[1].name))
    for cte in tree.find_all(exp.CTE):  # Spark does not know this hint, and never holds a step's rows.
        cte.set("materialized", None)
    for type_ in list(tree.find_all(exp.DataType)):
        if type_.is_type("int128"):
            type_.replace(exp.DataType.build("DECIMAL(38, 0)"))
    return tree.sql("spark")


def _day(text: exp.Expression, form: str) -> exp.Expression:
    """Put a date's parts in ISO order and cast it, since what Spark's own parser accepts depends on a setting."""
    pieces = re.findall("%-?.|.", form)
    pattern = "".join(f"({_DATE_PARTS[piece][1]})" if piece in _DATE_PARTS else re.escape(piece) for piece in pieces)
    order = [_DATE_PARTS[piece][0] for piece in pieces if piece in _DATE_PARTS]
    year, month, day = (order.index(part) + 1 for part in ("year", "month", "day"))
    if "%b" in pieces:  # The month's number is looked up in a list that is put after the text.
        text = exp.Anonymous(this="concat", expressions=[text, exp.Literal.string(_MONTHS)])
        pattern, month = rf"{pattern}\|.*\{month}([0-9]+).*", 4
    iso = f"{'20' * ('%y' in pieces)}${year}-${month}-${day}"
    # A text of another form leaves only the dashes, which are no date.
    arguments = [text, exp.Literal.string(rf"(?is)\A(?:{pattern}|.*)\z"), exp.Literal.string(iso)]
    ordered = exp.Anonymous(this="regexp_replace", expressions=arguments)
    return exp.TryCast(this=ordered, to=exp.DataType.build("DATE"), safe=True)


def source_column(column: str, kind: str) -> tuple[str, str]:
    """Give the SQL that reads a source's column of this Spark type as DuckDB would, and DuckDB's name for the type."""
    if kind == "timestamp":  # An instant is read as the time in UTC.
        column = f"TIMESTAMP_NTZ '1970-01-01 00:00:00' + unix_micros({column}) * INTERVAL '0.000001' SECOND"
    elif re.match("string .|char|varchar", kind):  # A collation would make different texts equal.
        column, kind = f"CAST(CAST({column} AS BINARY) AS STRING)", "string"
    return column, _TYPES.get(kind, kind.upper())
