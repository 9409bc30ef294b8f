"""Sums or copies the ordinary rows of a very big text file with Polars, which is over twice as fast at it as DuckDB.

No rule is written a second time here. A ledger's columns repeat a few texts, so the SQL that reads a cell and works out
its facts is run once for each different text, and Polars only looks the answers up. Every row of which Polars is not
sure is copied to a small file, the "rest", and is read by SQL like any other.
"""

from tieout.tables.sql.quick.copying import copy_quickly
from tieout.tables.sql.quick.summing import sum_quickly

__all__ = ["copy_quickly", "sum_quickly"]
