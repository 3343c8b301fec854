"""The manual and the docstrings run, and print what they claim."""

import csv
import doctest
import importlib
import pkgutil
import re
import shutil
from io import StringIO
from itertools import chain

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import polars as pl
import pytest
from gates import replaced
from processes import try_python
from recipes import EXAMPLES, PAGES, README, ROOT, SWEEP, recipes

import rank_scorer
from rank_scorer import summarize

PRESENTING = "presenting-results.md"
PANDAS_RECIPE, _ = recipes(EXAMPLES / "reading-files.md")[0]


@pytest.fixture
def clone(monkeypatch, tmp_path):
    """Work beside a copy of the example files, since a recipe may write files of its own."""
    shutil.copytree(EXAMPLES, tmp_path / "tests" / "examples")
    monkeypatch.chdir(tmp_path)
    plt.switch_backend("agg")
    yield tmp_path
    plt.close("all")


def run_page(name):
    """Run the recipes of a page that lies beside the examples, and return what they define."""
    namespace = {"__name__": "__main__"}
    for code, _ in recipes(EXAMPLES / name):
        exec(code, namespace)
    return namespace


def name_page(page):
    return page.relative_to(ROOT).as_posix()


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```python" in page.read_text("utf-8")], ids=name_page
)
def test_recipes_print_what_they_show(page, capsys, clone):
    assert len(recipes(page)) == page.read_text(encoding="utf-8").count("```python")
    namespace = {"__name__": "__main__"}
    if page.name == "trade-study.md":  # It goes on from the README's sweep.
        exec(SWEEP, namespace)
        capsys.readouterr()
    for code, output in recipes(page):
        exec(code, namespace)
        assert capsys.readouterr().out == output


def test_the_first_example_runs_anywhere(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    code, output = recipes(README)[0]
    exec(code, {})
    assert capsys.readouterr().out == output


def test_frames_give_the_table_that_the_readme_shows():
    path, options = EXAMPLES / "results.csv", {"scenario_groups": ["scenario", "n"]}
    for frame in (pd.read_csv(path, keep_default_na=False), pl.read_csv(path)):
        table = rank_scorer.compare(frame, by="method", replicate="seed", **options)
        assert f"{table}\n" in dict(recipes(README)).values()


def links_in(page):
    """List the file and the anchor of each link that stays within the project."""
    links = re.findall(r"\]\((?!http)([^#)]*)#?(.*?)\)", page.read_text(encoding="utf-8"))
    return [((page.parent / (path or page.name)).resolve(), anchor) for path, anchor in links]


@pytest.mark.parametrize("page", [page for page in PAGES if links_in(page)], ids=name_page)
def test_links_lead_to_files_and_headings(page):
    for path, anchor in links_in(page):
        headings = re.findall("^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
        words = (heading.lower().replace("'", "") for heading in headings)
        assert anchor in ["", *(own.replace(" ", "-") for own in words)]


def test_the_two_indexes_lead_to_every_page():
    linked = {path for page in (README, EXAMPLES / "README.md") for path, _ in links_in(page)}
    assert {page.resolve() for page in PAGES} - linked == {README.resolve()}


def read_with_pandas(clone, text):
    (clone / "tests/examples/results.csv").write_text(text, encoding="utf-8")
    namespace = {}
    exec(PANDAS_RECIPE, namespace)
    return namespace["runs"]


@pytest.mark.parametrize("end", ["", ","], ids=["plain", "trailing commas"])
@pytest.mark.parametrize("failed", ["", "NA", "nan", "-nan", "<NA>", "#N/A", "."])
def test_the_pandas_recipe_reads_ranks_as_numbers_in_their_own_columns(failed, end, clone):
    rows = f"null,1,1,2{end}\nweak,3,3,4{end}\nweak,3,{failed},4{end}\n"
    runs = read_with_pandas(clone, f"scenario,true_rank,selected_rank,seed\n{rows}")
    runs[["true_rank", "selected_rank"]] -= 1
    summary = summarize(runs, scenario_groups="scenario", on_failure="drop")
    assert list(summary.scenarios) == ["null", "weak"]
    assert [summary[name].value for name in ("mae", "type_i_rate", "failure_rate")] == [0, 0, 0.25]


def test_row_names_from_r_are_seen_unless_the_last_column_is_blank(clone):
    header = "true_rank,selected_rank,note"
    with pytest.raises(ValueError, match="beyond the header"):
        summarize(csv.DictReader([header, '"1",3,3,ok'], strict=True))
    with pytest.warns(pd.errors.ParserWarning):
        read_with_pandas(clone, f'{header}\n"1",3,3,ok\n')
    assert rank_scorer.mae(csv.DictReader([header, '"1",3,3,'], strict=True)) == 2  # It is 0.


def test_the_pandas_recipe_hides_what_the_manual_says_and_keeps_names_apart(clone):
    runs = read_with_pandas(clone, "method,true_rank,selected_rank\n1.1,3,3\n1.10,3,5\n")
    with pytest.raises(ValueError, match=r"'1\.1' and '1\.10' look alike"):
        rank_scorer.compare(runs, by="method")
    assert list(rank_scorer.compare(runs, by="v" + runs.method)) == ["v1.1", "v1.10"]
    repeated = "true_rank,selected_rank,selected_rank\n3,3,5\n"
    assert "selected_rank.1" in read_with_pandas(clone, repeated).columns
    row_names = 'true_rank,selected_rank,note\n"1",3,3,NA\n"2",5,5,NA\n'
    for text, misread in [(repeated, 0), (row_names, 2.5)]:
        assert rank_scorer.mae(read_with_pandas(clone, text)) == misread
        with pytest.raises(ValueError, match=r"all match|beyond the header"):
            rank_scorer.mae(csv.DictReader(text.splitlines()))


def test_the_pandas_recipe_reads_a_short_row_as_a_failed_run_which_a_reader_refuses(clone):
    text = "true_rank,selected_rank\n3,3\n3\n"
    assert rank_scorer.failure_rate(read_with_pandas(clone, text)) == 0.5
    with pytest.raises(ValueError, match=r"run 1: .* shorter than the header"):
        rank_scorer.failure_rate(csv.DictReader(text.splitlines()))


def test_the_pandas_recipe_lets_a_later_quote_close_an_open_one(clone):
    text = 'true_rank,selected_rank,note\n3,3,"slow\n3,9,\n3,3,"ok"\n'
    assert len(read_with_pandas(clone, text)) == 1
    with pytest.raises(csv.Error, match="expected after"):
        rank_scorer.failure_rate(csv.DictReader(StringIO(text), strict=True))


def test_each_kind_of_reader_misses_the_unclosed_quote_that_the_manual_says():
    text = 'true_rank,selected_rank,note\n3,3,"slow\n3,9,\n3,3,a 5"\n'
    assert rank_scorer.mae(csv.DictReader(StringIO(text), strict=True)) == 0  # It is 2.
    assert rank_scorer.mae(csv.DictReader(text.splitlines())) == 0
    with pytest.raises(ValueError, match="unclosed quote"):
        rank_scorer.mae(csv.DictReader(StringIO(text)))


def test_labels_are_told_apart_as_the_manual_says():
    def count(*labels):
        return len(summarize(1, [1, 2], scenario_groups=list(labels)).scenarios)

    assert count(True, 1) == 1
    assert count(0.1, 0.100001) == count(object(), object()) == count("weak", "waek") == 2
    copies = [(b"a", "a"), ("weak", "Weak"), (0.3, 0.1 + 0.2), (0.1, 0.10000000149011612)]
    for labels in copies:
        with pytest.raises(ValueError, match="look alike"):
            count(*labels)


def test_the_pandas_recipe_cuts_a_first_row_that_is_too_long(clone):
    with pytest.warns(pd.errors.ParserWarning):
        runs = read_with_pandas(clone, "true_rank,selected_rank\n3,33,3\n2,2\n")
    assert runs.to_numpy().tolist() == [[3, 33], [2, 2]]


def test_a_row_of_empty_cells_is_skipped_in_a_reader_and_dropped_from_a_frame(clone):
    text = "true_rank,selected_rank\n2,3\n,\n"
    runs = read_with_pandas(clone, text)
    with pytest.raises(ValueError, match="true rank nan is missing"):
        rank_scorer.mae(runs)
    reader = csv.DictReader(text.splitlines())
    assert rank_scorer.mae(runs.dropna(how="all")) == rank_scorer.mae(reader) == 1


def test_a_row_of_empty_cells_is_a_failed_run_if_the_file_has_no_true_ranks(clone):
    def horns_rate(runs):
        return rank_scorer.exact_rate(2, runs.horn, on_failure="penalize")

    with_true_ranks = read_with_pandas(clone, "true_rank,horn,kaiser\n2,2,3\n2,,\n,,\n")
    assert horns_rate(with_true_ranks.dropna(how="all")) == 0.5
    without = read_with_pandas(clone, "horn,kaiser\n2,3\n,\n")
    assert horns_rate(without) == 0.5
    assert horns_rate(without.dropna(how="all")) == 1


def test_the_pandas_recipe_keeps_long_seeds_apart_beside_a_row_of_empty_cells(clone):
    rows = [f"horn,{2**63 + i},2,{2 + i % 2}" for i in range(8)]
    lines = ["method,seed,true_rank,selected_rank", *rows, ",,,"]
    runs = read_with_pandas(clone, "\n".join(lines)).dropna(how="all")
    clean = summarize(2, [2, 3] * 4)
    assert summarize(runs, replicate="seed") == clean
    assert rank_scorer.difference(runs, csv.DictReader(lines), replicate="seed")["mae"].n == 8


# Each keeps some of the example's runs, as a user's own design might.
DESIGNS = {
    "scenarios of different sizes": "scenario != 'weak' or seed < 30",
    "fewer runs at large n": "n == 50 or seed < 20",
    "a scenario at only one n": "n == 50 or scenario != 'weak'",
}
COMPARING = [README, EXAMPLES / PRESENTING, EXAMPLES / "reading-files.md"]


def run_comparisons(page, clone, kept):
    """Run a page on some of the example's runs, and return them."""
    path = clone / "tests/examples/results.csv"
    runs = pd.read_csv(path, keep_default_na=False).query(kept)
    runs.to_csv(path, index=False)
    return runs, run_page(page)


@pytest.mark.parametrize("kept", DESIGNS.values(), ids=DESIGNS)
@pytest.mark.parametrize("page", COMPARING, ids=name_page)
def test_the_recipes_score_an_uneven_design_that_all_methods_share(page, kept, clone, capsys):
    runs, _ = run_comparisons(page, clone, kept)
    horn = runs[runs.method == "horn"]
    hits = (horn.selected_rank == horn.true_rank).groupby([horn.scenario, horn.n]).mean()
    shown = {
        "README.md": f"| horn   | {hits.mean():.3f} ",
        PRESENTING: f"horn & {hits.mean():.3f} ",
        "reading-files.md": f"{len(horn)}\n",
    }
    assert shown[page.name] in capsys.readouterr().out


@pytest.mark.parametrize("page", COMPARING, ids=name_page)
def test_the_recipes_refuse_a_method_that_lost_runs(page, clone):
    with pytest.raises(ValueError, match=r"has fewer runs than|has no partner"):
        run_comparisons(page, clone, "method != 'gavish' or scenario != 'weak' or seed < 50")


@pytest.mark.parametrize(
    "shard", [["true_rank,selected_rank", "3"], ["true_rank,selected_rank,selected_rank", "3,3,"]]
)
def test_failure_rate_makes_the_checks_that_a_chain_gives_up(shard):
    assert rank_scorer.failure_rate(chain(csv.DictReader(shard))) == 1
    with pytest.raises(ValueError, match=r"shorter than the header|all match"):
        rank_scorer.failure_rate(csv.DictReader(shard))


@pytest.mark.parametrize(
    ("runs", "is_red"),
    [("[(0, 0)] * 91 + [(0, 1)] * 9", False), ("[(0, 0), (0, 1)] * 50", True), ("[(3, 3)]", True)],
    ids=["not shown to be above", "above", "NaN"],
)
def test_the_readmes_check_fails_on_an_excess_or_nan(runs, is_red):
    (code,) = (code for code, _ in recipes(README) if "SystemExit" in code)
    edited = replaced("[(0, 0)] * 97 + [(0, 1)] * 3", runs, code)
    process = try_python("-O", "-c", edited)
    assert (process.returncode, process.stderr.startswith("The type I rate")) == (is_red, is_red)


def test_the_latex_table_shows_a_method_that_fails_its_way_to_the_best_mae(clone, capsys):
    examples = run_page(PRESENTING)
    capsys.readouterr()
    runs = examples["runs"]
    crashes = (runs.method == "kaiser") & (runs.selected_rank != runs.true_rank)
    examples["runs"] = runs.assign(selected_rank=runs.selected_rank.mask(crashes))
    examples["options"] = {"on_failure": "drop"}
    (latex,) = (code for code, _ in recipes(EXAMPLES / PRESENTING) if "to_latex" in code)
    exec(latex, examples)
    assert re.search(r"kaiser & 1.000 .* & 0.000 .* & 0.912 ", capsys.readouterr().out)


def test_no_recipe_lets_an_unclosed_quote_swallow_rows(clone):
    for path in (clone / "tests/examples").glob("*.csv"):
        header, *rows = path.read_text(encoding="utf-8").splitlines()
        rows = [f"{row}," for row in rows]
        rows[-5] += '"did not converge'
        path.write_text("\n".join([f"{header},message", *rows]), encoding="utf-8")
    readers = [code for page in PAGES for code, _ in recipes(page) if "DictReader" in code]
    assert len(readers) == 2
    for code in readers:
        with pytest.raises(csv.Error, match="unexpected end of data"):
            exec(code, {})
    with pytest.raises(pd.errors.ParserError):
        exec(PANDAS_RECIPE, {})


def test_flat_records_suit_polars_and_parquet(clone, tmp_path):
    examples = run_page(PRESENTING)
    pl.DataFrame(examples["flat"]).write_parquet(tmp_path / "polars")
    pd.DataFrame(examples["flat"]).to_parquet(tmp_path / "pandas")
    for name in ("polars", "pandas"):
        assert pl.read_parquet(tmp_path / name).to_dicts() == examples["flat"]


def test_the_plot_draws_each_interval_of_the_breakdown(clone):
    examples = run_page(PRESENTING)
    bars = examples["axes"].containers
    assert [bar.get_label() for bar in bars] == ["horn", "gavish", "kaiser"]
    for bar in bars:
        points, _, (lines,) = bar
        assert list(points.get_xdata()) == [50, 200]
        for (n, value), ends in zip(points.get_xydata(), lines.get_segments(), strict=True):
            estimate = examples["table"][bar.get_label(), n]["exact_rate"]
            assert [value, *ends[:, 1]] == pytest.approx(
                [estimate.value, estimate.low, estimate.high]
            )
    assert (clone / "exact_rate.pdf").read_bytes().startswith(b"%PDF")


@pytest.fixture(params=[README, EXAMPLES / "design.py"], ids=["manual", "design"])
def to_rank(request):
    """Give a page's formula for counts of clusters."""
    (formula,) = re.findall(r"as `?(k .*?)`? does", request.param.read_text(encoding="utf-8"))
    return eval(f"lambda k: {formula}")


def test_the_formula_for_clusters_takes_none_or_one_for_no_structure(to_rank):
    true = [1, 1, 1, 3, 3]
    found = [0, 0, 1, 1, 3]
    scores = rank_scorer.score_runs(map(to_rank, true), map(to_rank, found))
    assert [scores[name] for name in ("type_i_rate", "power_rate", "mae")] == [0, 0.5, 0.4]


@pytest.mark.parametrize(
    "found",
    [
        np.array([1, np.nan]),
        np.ma.array([1, 1], mask=[False, True]),
        pd.Series([1, None]),
        pd.Series([1, None], dtype="UInt8"),
        pl.Series([1, None]),
    ],
    ids=["NumPy", "masked", "pandas", "nullable", "polars"],
)
def test_the_formula_for_clusters_keeps_a_blank_blank(to_rank, found):
    assert rank_scorer.exact_rate(0, to_rank(found), on_failure="penalize") == 0.5


@pytest.mark.parametrize("make", [np.array, pd.Series, pl.Series])
def test_the_formula_for_clusters_keeps_a_code_and_an_unsigned_zero(to_rank, make):
    with pytest.raises(ValueError, match=r"run 1: selected rank -1 is not a rank"):
        rank_scorer.mae(0, to_rank(make([1, -1])))
    assert rank_scorer.mae(0, to_rank(make(np.array([0, 1, 4], dtype=np.uint8)))) == 1


def test_the_formula_for_clusters_as_a_polars_expression(to_rank):
    frame = pl.DataFrame({"k": [0, 1, 3, None]}, schema={"k": pl.UInt8})
    assert frame.select(to_rank(pl.col("k")))["k"].to_list() == [0, 0, 2, None]


@pytest.mark.parametrize(
    ("hits", "size"), [(0, 10), (0, 50), (0, 2000), (3, 40), (9, 20), (30, 30)]
)
@pytest.mark.parametrize("margin", [0.02, 0.1])
def test_the_runs_needed_give_the_margin_at_any_plausible_rate(hits, size, margin):
    def rate(hits, n):
        return summarize(0, [1] * hits + [0] * (n - hits))["type_i_rate"]

    pilot = rate(hits, size)
    n = run_page("own-study.md")["runs_needed"](pilot, margin)
    plausible = (pilot.low + (pilot.high - pilot.low) * step / 20 for step in range(21))
    studies = [rate(round(p * n), n) for p in plausible]
    widest = max(max(e.value - e.low, e.high - e.value) for e in studies)
    assert 0.9 * margin < widest < 1.01 * margin  # A whole number of hits may overshoot the rate.


def test_docstring_examples_print_what_they_show():
    found = pkgutil.walk_packages(rank_scorer.__path__, "rank_scorer.")
    results = [doctest.testmod(importlib.import_module(module.name)) for module in found]
    assert sum(result.attempted for result in results) > 0
    assert sum(result.failed for result in results) == 0
