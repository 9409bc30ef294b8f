import signal
from _thread import interrupt_main
from threading import Timer

import duckdb
import pytest

from tieout.tables.sql import duck, literal, one_of

ENDLESS = "SELECT max(hash(i)) FROM range(500000000000) AS numbers(i)"


@pytest.fixture
def backend(tmp_path, monkeypatch):
    monkeypatch.setattr(duck, "_USUAL_MEGABYTES", 2)
    opened = duck.Duck(tmp_path)
    yield opened
    opened.close()


def test_a_query_that_runs_out_of_memory_is_given_more(backend):
    assert list(backend.rows("SELECT len(list(i)) FROM range(3000000) AS numbers(i)", None)) == [(3_000_000,)]


@pytest.mark.parametrize("side_by_side", [False, True])
def test_ctrl_c_in_a_query_is_an_ordinary_interrupt(backend, request, side_by_side):
    # A shell starts a background job with Ctrl-C ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    timer = Timer(0.3, interrupt_main)
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        backend.store_each({"long": [ENDLESS] * 20}, "Adding up") if side_by_side else list(backend.rows(ENDLESS, None))


def test_tables_are_stored_side_by_side(backend):
    tables = {"one": ["SELECT 1 AS n"], "many": [f"SELECT {n} AS n" for n in range(20)]}
    backend.store_each(tables, "Adding up")
    assert list(backend.rows("SELECT sum(many.n * one.n), count(*) FROM one, many", None)) == [(190, 20)]


def test_a_failed_query_stops_those_beside_it_and_gives_the_cores_back(backend):
    with pytest.raises(duckdb.CatalogException):
        backend.store_each({"some": ["SELECT * FROM nothing", *[ENDLESS] * 20]}, "Adding up")
    assert list(backend.rows("SELECT current_setting('threads')", None)) == [(backend.threads,)]


@pytest.mark.parametrize("text", ["O'Neil", "${home}", "a\0b", "\\", "'; DROP TABLE t; --"])
def test_text_stays_text(backend, text):
    sql = f"SELECT {literal(text)}, {one_of(literal(text), ['x', text])}, {one_of(literal(text), [])}"
    assert list(backend.rows(sql, None)) == [(text, True, False)]


def test_a_long_in_list_is_not_made_a_join(backend):
    (plan,) = backend.rows("EXPLAIN SELECT i IN (1, 3, 7, 15, 31, 63, 127, 255) FROM range(999) AS numbers(i)", None)
    assert "join" not in plan[1].lower()
