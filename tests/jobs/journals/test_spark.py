"""The same SQL gives the same review on Spark."""

import re

import pytest

from tests.jobs.journals.ledgers import entry, patterns, review, routine, save, save_planted

pytestmark = [pytest.mark.slow, pytest.mark.every_spark, pytest.mark.xdist_group("spark")]


def test_spark_gives_the_same_population_tests_ranking_and_reasons(spark, tmp_path):
    mixed = [entry("X-7", "80.10")[0], entry("X-7", "80.10", currency="EUR", time="9:05 PM")[1]]
    save(save_planted(tmp_path), routine()[:6], mixed, name="more.csv")
    assert review(tmp_path, engine="spark") == review(tmp_path)


def test_so_it_does_where_every_number_is_plain_digits(spark, tmp_path):
    folder = save_planted(tmp_path)
    assert review(folder, engine="spark", period="2026-02") == review(folder, period="2026-02")


def test_and_for_entries_that_are_odd_only_beside_others(spark, tmp_path):
    folder = save(tmp_path, routine(), *patterns())
    assert review(folder, engine="spark", top=300) == review(folder, top=300)


def test_and_where_numbers_begin_again_and_end_in_the_year(spark, tmp_path):
    months = (entry(f"{n}/2026", f"{m}{n}.10", day=f"2026-0{m}-14") for m in (1, 2) for n in (1, 2, 4))
    save(tmp_path, *([dated, re.sub("2026-..-14", "", undated, count=1)] for dated, undated in months))
    result = review(tmp_path, engine="spark")
    assert (result["population"]["documents"], result["population"]["numbering"]["missing"]) == (6, 2)
    assert result == review(tmp_path)


def test_and_for_companies_with_one_numbering_and_signed_credits(spark, tmp_path):
    entries = (1, "US", 500, "US Dollar"), (2, "UK", 300, "usd"), (4, "US", -800, "USD")
    rows = [f"JE{n},{firm},6100,{size},,{code}\nJE{n},{firm},2100,,{-size},{code}" for n, firm, size, code in entries]
    result = review(save(tmp_path, rows, header="Document,Company,Account,Debit,Credit,Currency"), engine="spark")
    assert (result["tests"]["unbalanced"]["documents"], result["population"]["numbering"]["missing"]) == (0, 1)
    assert result == review(tmp_path)
