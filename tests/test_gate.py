"""The README's gate goes red for a broken method, and only then."""

import numpy as np
import pandas as pd
import pytest
from recipes import EXAMPLES, PAGES, recipes

((GATE, OUTPUT),) = (recipe for recipe in recipes(PAGES[0]) if "assert " in recipe[0])
OLD, NEW = (pd.read_csv(EXAMPLES / name, keep_default_na=False) for name in ("old.csv", "new.csv"))
SIGNAL = NEW.true_rank > 0


@pytest.fixture
def gate(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (folder := tmp_path / "tests" / "examples").mkdir(parents=True)

    def run(new, old=OLD):
        new.to_csv(folder / "new.csv", index=False)
        old.to_csv(folder / "old.csv", index=False)
        exec(GATE, {})

    return run


def picking(rank, where):
    return NEW.assign(selected_rank=NEW.selected_rank.mask(where, rank))


BROKEN = {
    "too many": (picking(99, SIGNAL), r"^Estimate\(value=-0\."),
    "too few": (picking(1, SIGNAL), r"^Estimate\(value=-0\."),
    "fails": (picking(np.nan, SIGNAL & (NEW.seed % 9 > 0)), r"^Estimate\(value=-0\."),
    "false alarms": (picking(1, ~SIGNAL), r"^Estimate\(value=1\.0, "),
    "loses a scenario": (NEW[NEW.scenario != "weak"], r"^\| scenario "),
    "no null runs": (NEW.assign(true_rank=2), r"^Estimate\(value=nan, "),
}


@pytest.mark.parametrize(("new", "shown"), BROKEN.values(), ids=BROKEN)
def test_it_goes_red_and_shows_why(new, shown, gate):
    with pytest.raises(AssertionError, match=shown):
        gate(new)


def test_it_goes_red_for_a_lost_run(gate):
    with pytest.raises(ValueError, match="no partner"):
        gate(NEW[1:])


def test_it_stays_green_on_shuffled_rows(gate, capsys):
    gate(NEW.sample(frac=1, random_state=0), OLD.sort_values("selected_rank"))
    assert capsys.readouterr().out == OUTPUT


def test_it_catches_a_regression_of_ten_points(gate):
    right = NEW.index[SIGNAL & (NEW.selected_rank == NEW.true_rank)]
    for seed in range(20):
        spoilt = np.random.default_rng(seed).choice(right, len(NEW) // 10, replace=False)
        with pytest.raises(AssertionError, match=r"^Estimate\(value=-0\."):
            gate(picking(3, NEW.index.isin(spoilt)))
