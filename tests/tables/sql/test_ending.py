"""A program whose main thread ends while another thread is using an engine."""

import os
import subprocess
import sys

import pytest

PROGRAM = """
import sys, threading
from tieout.tables.sql import open_engine

begun = threading.Event()

def abandoned():
    with open_engine("duckdb") as engine:
        while True:
            engine.store("numbers", "SELECT i FROM range(100000) AS numbers(i)")
            begun.set()

def awaited():
    begun.set()
    threading.main_thread().join()
    with open_engine("duckdb") as engine:
        engine.store_each({"numbers": [f"SELECT {n} AS i" for n in range(5)]})
        print(engine.query("SELECT sum(i) FROM numbers")[0][0])

threading.Thread(target=globals()[sys.argv[1]], daemon=sys.argv[1] == "abandoned").start()
begun.wait()
"""


@pytest.mark.parametrize(("work", "printed"), [("abandoned", ""), ("awaited", "10\n")])
def test_it_ends_without_a_fault_and_leaves_no_files(tmp_path, work, printed):
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    ran = subprocess.run(
        [sys.executable, "-c", PROGRAM, work], capture_output=True, text=True, env=environment, check=False
    )
    assert (ran.returncode, ran.stdout, ran.stderr) == (0, printed, "")
    assert not list(tmp_path.iterdir())
