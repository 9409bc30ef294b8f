"""Requests about the variance, the depreciation and the journals that could be taken for other requests."""

import pytest

from tests.agent.desk import Talk, workspace_on
from tests.samples import write_sample
from tieout.agent.conversation import Conversation


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    write_sample(folder := tmp_path_factory.mktemp("sample"))
    return folder


@pytest.fixture(scope="module")
def ask(sample):
    workspace = workspace_on(sample)
    return lambda question: list(Conversation(workspace).ask(question))[-1]


@pytest.mark.parametrize(
    "question",
    [
        "How many entries did LHAUGEN post in total?",
        "Who posted the most entries?",
        "What is the smallest journal entry?",
        "Top 5 entries by amount",
        "Total amount of journal entries",
        "Which entries were not self approved?",
        "What was debited to account 610100?",
    ],
)
def test_the_listed_entries_do_not_stand_for_the_ledger(ask, question):
    result = ask(question)
    assert result.declined and "only the entries that it lists" in result.text
    assert "listed journal entries" in result.offers[0].lower()


def test_the_listed_entries_are_given_when_they_are_chosen(sample):
    talk = Talk(sample)
    assert talk("Show the entries made by SYSADMIN").declined
    assert "1 listed entry. 700263" in talk("1").text


@pytest.mark.parametrize(
    ("question", "said"),
    [
        # The rows are those of the job whose files hold such things.
        ("How many projects are there?", "8 projects"),
        ("What is the whole portfolio expected to cost at completion?", "$123,700,000.00"),
        ("Which projects have a negative accrual?", "WBS-1027"),
        ("Show the journal entries for DJ Basin", "The net-down for DJ Basin"),
        # A word that another job would pass over is a name or a column here.
        ("Which buildings are wrong?", "1 asset. FA-2003"),
        ("How much is the land worth?", "cost $450,000.00"),
        ("Which programme grew the most?", "The first is Conveyance"),
        # A word that is filler elsewhere chooses rows or a figure.
        ("How much did existing projects change?", "estimate change $4,550,000.00"),
        ("Which assets are still in use?", "28 assets"),
        ("Depreciation on the workshop so far", "$42,697.54"),
        ("Total depreciation since the warehouse went into service", "$63,813.63"),
        ("Is the depreciation on vehicles right?", "expected $8,386.50"),
        ("How many tests were run?", "23 tests"),
        # With no figure named, a thing's size is meant, or a fault's.
        ("Which is the largest asset?", "cost $8,400,000.00"),
        ("What is the smallest project?", "The first is CIP-708"),
        ("How much was over-depreciated?", "$8,000.00"),
        ("Expected true-up for computers", "with proposed true-up -$8,000.00"),
        ("Top 3 entries by score", "The first is 700332"),
        ("When was entry 700241 posted?", "date 2025-1"),
        ("Assets disposed of in 2025", "1 asset. FA-1002"),
        ("Which assets went into service in 2025?", "7 assets"),
    ],
)
def test_the_question_that_was_asked_is_answered(ask, question, said):
    result = ask(question)
    assert not result.declined and said in result.text


@pytest.mark.parametrize(
    "question",
    [
        "Depreciation year to date",  # `Year` is not the convention `half year`.
        "Depreciation next month",
        "How much depreciation is left on the plotter?",
        "Were any entries posted on a Sunday?",
        "Has Kestrel paid the refund yet?",
    ],
)
def test_a_word_is_not_taken_for_a_value_that_it_only_resembles(ask, question):
    assert ask(question).declined


def test_the_wells_are_only_offered_for_a_question_about_projects(ask):
    result = ask("Which projects are over budget?")
    assert result.declined and "wells" in result.offers[0].lower()


def test_the_close_does_not_answer_by_passing_over_the_assets(ask):
    result = ask("Which assets have a negative accrual?")
    assert result.declined and "Negative accruals" in result.offers[0]


@pytest.mark.parametrize("month", ["December 2025", "March 2026"])
def test_one_months_register_does_not_answer_for_another(ask, month):
    assert f"say nothing of {month}" in ask(f"What was the depreciation in {month}?").error


def test_the_ledger_is_tied_to_its_trial_balance_with_no_month(sample):
    for question in ("Does the ledger tie to the trial balance?", "Does the trial balance tie out?"):
        result = Talk(sample / "journals", period=None)(question)
        assert "8 accounts" in result.text and not result.question
