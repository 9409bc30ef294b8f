"""Reads big tables as typed, validated rows over which the same SQL runs on DuckDB or Spark.

SQL reads only the "plain" rows, which are clearly data and are written in a usual way. Every other row is "odd" and
goes to the in-memory reader, as does all of a small file. So a table gives the same values and errors at any size.
"""

from tieout.tables.sql.backend import literal, one_of
from tieout.tables.sql.engine import Engine, Source, open_engine, spark_source
from tieout.tables.sql.grouping import Fact, Grouping
from tieout.tables.sql.relation import Relation
from tieout.tables.sql.scan import Field, Scan
from tieout.tables.sql.stored_fields import KEY_NUMBER_AS_TEXT, Search, StoredFields, key_number_of

__all__ = [
    "KEY_NUMBER_AS_TEXT",
    "Engine",
    "Fact",
    "Field",
    "Grouping",
    "Relation",
    "Scan",
    "Search",
    "Source",
    "StoredFields",
    "key_number_of",
    "literal",
    "one_of",
    "open_engine",
    "spark_source",
]
