import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

import proofbook as pb
from proofbook.runs import history, index
from proofbook.runs.batch import Batch
from proofbook.runs.executors import Outcome
from proofbook.runs.index import figures, state
from proofbook.runs.index.grids import assemble
from proofbook.runs.index.labels import varied_settings
from recorded_runs import cases, check, job, metric, outcome, record
from support import PROJECT, saved_text, write_files


def indexed(outcomes, batch="batch"):
    return BeautifulSoup(
        index.update(Path("outputs").absolute(), batch, outcomes).read_bytes(), "html.parser"
    )


def rows(page, table):
    return [
        [cell.get_text(" ", strip=True) for cell in row("td")] for row in page.select(f"{table} tbody tr")
    ]


def right_in(hits, n=40):
    return cases(right=[True] * hits + [False] * (n - hits))


def tries(*p_values):
    return [
        outcome(check("beats_chance", "pass" if p < 0.05 else "open", p=p), seed=at)
        for at, p in enumerate(p_values)
    ]


def test_a_grid_shows_its_best_run_its_rivals_and_every_varied_parameter():
    outcomes = [outcome(right_in(hits), size=size, fixed="x") for size, hits in enumerate([10, 28, 30, 12])]
    page = indexed(outcomes)
    ((measure, best, value, _, lead),) = rows(page, ".bests")
    assert (measure, best, value) == ("right", "size=2", "75.0%")
    assert lead == "It beats 2 of the 3 others, but cannot be told from size=1."
    assert rows(page, ".grid .runs")[0][:3] == ["0", "n/a", "25.0% 14.2% to 40.2%"]
    assert [cell.parent.td.text for cell in page.select(".runs .rival, .runs .best")] == ["1", "2"]
    (choice,) = pd.read_csv("outputs/choice.csv", dtype={"best_run": str}).itertuples()
    assert (choice.study, choice.measure, choice.tries, choice.best) == ("quiz", "right", 4, 0.75)
    assert choice.best_run == outcomes[2].run.stamp.id
    assert choice.low < choice.cross_validated <= choice.best < choice.high


def test_only_runs_with_the_same_cases_compete():
    others = [f"other {number}" for number in range(40)]
    outcomes = [outcome(right_in(hits), size=hits) for hits in (10, 20)]
    outcomes += [outcome(cases(others, right=[1] * 40), size=1), outcome(metric("right", 0.1), size=2)]
    ((_, best, _, _, lead),) = rows(indexed(outcomes), ".bests")
    assert best == "size=20"
    assert lead.endswith("Left out: 2 runs without these cases, where size=1 does better, with 100.0%.")


def test_without_cases_the_best_is_judged_by_the_intervals():
    rates = [
        lambda study, hits=hits: study.rate("right", hits, 100, better="higher") for hits in (20, 60, 55)
    ]
    ((_, best, _, lead),) = rows(indexed([outcome(rate, size=at) for at, rate in enumerate(rates)]), ".bests")
    assert best == "size=1"
    assert lead.startswith("It beats 1 of the 2 others, but cannot be told from size=2.")


def test_cases_are_matched_by_key_and_a_run_cannot_win_by_leaving_its_hard_ones_out():
    keys, errors = [f"{number:03}" for number in range(30)], np.arange(30.0)
    quitter = np.where(errors < 20, errors + 1, np.nan)
    page = indexed(
        [outcome(cases(keys, error=quitter), size=1), outcome(cases(keys[::-1], error=errors[::-1]), size=2)]
    )
    ((_, best, value, _, lead),) = rows(page, ".bests")
    assert (best, value) == ("size=2", "9.5")
    assert (
        lead
        == "More than luck: it beats the other run. That leaves out 10 cases that some run did not measure."
    )


def test_a_run_whose_cases_were_edited_takes_no_part():
    outcomes = [outcome(right_in(hits), size=hits) for hits in (10, 20, 30)]
    table = outcomes[0].run.folder / "tables/answers.csv"
    table.write_bytes(table.read_bytes().replace(b"False", b"True"))
    assert rows(indexed(outcomes), ".bests")[0][1] == "size=30"


@pytest.mark.parametrize(
    ("p_values", "verdicts"),
    [
        ([0.02], ["pass"]),
        ([0.02, 0.5, 0.6, 0.7, 0.8, 0.9], ["open"] * 6),
        ([0.008, 0.5, 0.6, 0.7, 0.8, 0.9], ["pass"] + ["open"] * 5),
        ([0.02, 0.03, 0.04], ["open"] * 3),
        ([0.01, 0.02, 0.04], ["pass"] * 3),
    ],
)
def test_a_pass_on_a_small_p_is_judged_among_its_tries(p_values, verdicts):
    outcomes = tries(*p_values)
    page = indexed(outcomes)
    assert list(pd.read_csv("outputs/summary.csv")["verdict"]) == verdicts
    assert Batch(outcomes, Path()).verdict == ("pass" if set(verdicts) == {"pass"} else "open")
    assert (f"Allowing for {len(p_values)} tries" in page.text) == (len(p_values) > 1)


def test_the_adjustment_never_softens_a_failure():
    outcomes = [outcome(check("a", True, p=0.04), check("b", False), seed=seed) for seed in (1, 2)]
    assert Batch(outcomes, Path()).verdict == "fail"


def test_cutting_a_grid_down_to_its_winner_does_not_undo_the_other_tries():
    outcomes = tries(0.02, 0.5, 0.6)
    for finished in range(1, 4):
        assert len(indexed(outcomes[:finished]).select(".grid, .card")) == 1
    page = indexed(outcomes[:1])
    assert len(rows(page, ".grid .runs")) == 3
    assert page.select_one(".card .status").text == "open"


def test_a_run_that_could_not_run_has_its_row_until_the_batch_is_tried_again():
    done = [outcome(metric("size", 1), n=0), Outcome(job(n=2), error="it <b>broke</b>")]
    assert rows(indexed(done), ".grid .runs")[1] == ["2", "could not run", "", "it <b>broke</b>"]
    assert "broke" in indexed(done[:1], "another batch").text
    assert "broke" not in indexed(done[:1]).text


def test_a_run_whose_input_has_moved_on_is_not_shown_as_a_pass():
    write_files(".", {"data.txt": "old"})
    old = outcome(lambda study: study.input("data", "data.txt"), check("sound", True), n=1)
    assert indexed([old]).select_one(".card .status").text == "pass"
    write_files(".", {"data.txt": "new"})
    card = indexed([outcome(n=2)], "another batch").select(".card")[1]
    assert card.select_one(".status").text == "stale"
    assert "Was pass, but data.txt" in card.text


def test_inputs_that_share_a_name_are_told_apart_without_their_paths(tmp_path, monkeypatch):
    write_files(".", {"march/data.csv": "3", "april/data.csv": "4", "project/.keep": ""})
    monkeypatch.chdir("project")
    paths = [str(tmp_path / month / "data.csv") for month in ("march", "april")]
    page = indexed([outcome(lambda study, path=path: study.input("data", path), data=path) for path in paths])
    assert [row[0] for row in rows(page, ".grid .runs")] == ["march/data.csv", "april/data.csv"]
    assert list(pd.read_csv("outputs/summary.csv")["param.data"]) == ["march/data.csv", "april/data.csv"]
    assert not any(str(tmp_path) in text for text in saved_text("outputs").values())


@pytest.mark.parametrize(
    ("given", "public", "labels"),
    [
        (["/a/x/in/d.csv", "/a/y/in/d.csv"], "d.csv", ["x/…/d.csv", "y/…/d.csv"]),
        (["/a/s.py:score", "/b/s.py:score"], "s.py:score", ["a/s.py:score", "b/s.py:score"]),
        ([str(Path.home() / "d.csv"), "/data/d.csv"], "d.csv", ["d.csv (1)", "d.csv (2)"]),
        (["key/one", "key/two"], "<hidden>", ["<hidden> (1)", "<hidden> (2)"]),
    ],
)
def test_a_label_gives_away_no_user_name_or_hidden_value(given, public, labels):
    assert varied_settings([{"p": each} for each in given], [{"p": public}] * 2) == [
        {"p": each} for each in labels
    ]


def plotted(figure):
    (axes,) = figure.axes
    return {each.get_gid(): each for each in [*axes.lines, *axes.collections]}


def test_the_grid_chart_plots_every_run_against_each_parameter_on_one_scale():
    settings = [("b", 10, 8), ("a", 10, 20), ("b", 2, 12), ("a", 2, 32)]
    outcomes = [outcome(right_in(hits), model=model, size=size) for model, size, hits in settings]
    indexed(outcomes)
    kept = {f"quiz/{each.run.folder.name}": each.run for each in outcomes}
    _, (grid,) = assemble(state.read(Path("outputs")), kept, [each.job.key for each in outcomes])
    figure = figures.grid_figure(grid, "right")
    marks, (axes,) = plotted(figure), figure.axes
    labels = [each.get_text() for each in axes.get_yticklabels()]
    beside = [labels[np.abs(axes.get_yticks() - y).argmin()] for y in marks["runs"].get_ydata()]
    assert (labels, beside) == (["b", "a", "2", "10"], ["b", "a", "b", "a", "10", "10", "2", "2"])
    assert list(marks["runs"].get_xdata()) == [0.2, 0.5, 0.3, 0.8] * 2
    assert list(marks["best"].get_xdata()) == [0.8] * 2
    first = outcomes[0].run.results["metrics"]["right"]
    assert list(marks["intervals"].get_segments()[0][:, 0]) == [first["low"], first["high"]]


def test_the_history_chart_joins_the_runs_that_have_the_same_parameters():
    for size, n in [(5, 1), (9, 2), (7, 1)]:
        write_files(".", {"data.txt": str(size)})
        latest = outcome(lambda study: study.input("data", "data.txt"), metric("size", size), n=n)
    marks = plotted(figures.history_figure(history.kept_runs(Path("outputs")), "size"))
    assert list(marks["runs"].get_ydata()) == [5, 9, 7]
    assert list(marks["series"].get_ydata()[:2]) == [5, 7]
    page = indexed([latest])
    assert [row[2] for row in rows(page, ".history")] == ["n/a", "stale", "stale"]
    assert page.select_one(".history img")["alt"] == "size of each run, over time"


def test_an_index_of_format_1_keeps_its_rows_and_becomes_format_2():
    shutil.copytree(PROJECT / "tests/stored/format-1/runs", "outputs")
    page = indexed([outcome(n=1)])
    assert (
        page.select_one('.card a[href="mine/5b12ebea7b60/report.html"]').parent.parent("p")[-1].text
        == "n is 1"
    )
    assert json.loads(Path("outputs", state.FILE).read_bytes())["format"] == 2
    assert pd.read_csv("outputs/summary.csv")["metric.half"].max() == 0.5


def test_someones_own_choice_file_is_not_overwritten():
    write_files("outputs", {"choice.csv": "mine"})
    with pytest.raises(pb.InputError, match=r"choice\.csv is not as a batch wrote it"):
        indexed([outcome(n=1)])


def test_without_metrics_the_index_imports_nothing_heavy():
    indexed([outcome(n=1), outcome(n=2)])
    record(n=3)
    script = (
        "import sys, pathlib; from proofbook.runs import index; index.update(pathlib.Path('outputs'), 'b', []);"
        "print([name for name in ('pandas', 'matplotlib', 'scipy') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


def test_mappings_are_labelled_by_the_keys_that_vary():
    given = [{"options": {"model": "m" * 100, "weight": each}} for each in (1, 2)]
    assert varied_settings(given, given) == [{"options": {"weight": 1}}, {"options": {"weight": 2}}]
