from itertools import pairwise
from random import Random

import duckdb
import pytest

from tieout.tables.sql.pieces import RowGroup, ranges


def groups_of(texts, size):
    parts = (texts[start : start + size] for start in range(0, len(texts), size))
    return [RowGroup(min(part), max(part), len(part) * 1_000) for part in parts]


def counts(texts, conditions):
    counted = ", ".join(f"count(CASE WHEN {condition} THEN 1 END)" for condition in conditions)
    return duckdb.execute(f"SELECT {counted} FROM (SELECT unnest(?) AS document)", [texts]).fetchone()


def test_rows_in_order_are_cut_evenly_and_every_thread_gets_as_many_pieces():
    texts = [f"{number:04}" for number in range(2_400)]
    assert counts(texts, ranges("document", groups_of(texts, 20), threads=2)) == (600,) * 4


@pytest.mark.parametrize("seed", range(5))
def test_every_text_is_in_exactly_one_piece(seed):
    random = Random(seed)
    texts = sorted("".join(random.choices("0Az'é ${\\", k=random.randrange(5))) for _ in range(5_000))
    for start, end in pairwise(range(0, 5_000, 50)):
        texts[start:end] = random.sample(texts[start:end], end - start)
    conditions = ranges("document", groups_of(texts, 25), threads=random.choice([2, 3, 4]))
    assert len(conditions) > 1
    assert sum(counts(texts, conditions)) == counts(texts, [" OR ".join(conditions)])[0] == len(texts)


def test_few_rows_and_rows_in_no_order_are_one_piece():
    texts = [f"{number:04}" for number in range(2_400)]
    assert ranges("document", groups_of(texts[:150], 20), threads=2) == ["true"]
    assert ranges("document", groups_of(Random(0).sample(texts, 2_400), 100), threads=2) == ["true"]
