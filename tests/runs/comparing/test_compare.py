import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from markdown_it import MarkdownIt
from scipy import stats

import proofbook as pb
from proofbook.base import uses
from proofbook.cli import app
from proofbook.runs.comparing.wording import as_markdown, as_text
from proofbook.runs.verify import verify_run
from recorded_runs import cases, check, metric, record, record_as
from support import PROJECT, repeated, snapshot, write_files, write_notebook

MOSTLY = [True] * 90 + [False] * 10
LESS = [False] * 22 + [True] * 70 + [False] * 8  # 22 lost and 2 gained


def compared(base, new, tolerance=None):
    steps = [each if isinstance(each, list) else [each] for each in (base, new)]
    for folder in ("base", "new"):
        shutil.rmtree(folder, ignore_errors=True)
    return pb.compare(
        record_as("base", *steps[0], model="a"), record_as("new", *steps[1], model="b"), tolerance
    )


def command(*arguments):
    done = CliRunner().invoke(app, ["compare", *arguments], standalone_mode=False, catch_exceptions=False)
    return done.return_value, done.stdout


def test_a_fall_in_accuracy_is_named_tested_and_fails_the_gate():
    found = compared(cases(right=MOSTLY), cases(right=LESS))
    assert found.finding == "The runs differ in model (a → b). The new run is worse in right."
    assert found.cases["change"].value_counts().to_dict() == {"lost": 22, "gained": 2}
    code, printed = command("base", "new", "--json", "--check")
    right = json.loads(printed)["metrics"]["right"]
    assert (code, right["before"], right["after"], right["difference"]) == (3, 0.9, 0.7, -0.2)
    assert right["p"] == pytest.approx(stats.binomtest(2, 24).pvalue)
    assert right["low"] < -0.2 < right["high"] < 0
    assert (right["change"], right["gained"], right["lost"]) == ("worse", 2, 22)
    assert command("base", "new")[0] == command("new", "base", "--check")[0] == 0


@pytest.mark.parametrize(("tolerance", "code"), [("0.05", 3), ("0.15", 0), ("inf", 0)])
def test_a_loss_must_be_shown_to_be_beyond_its_tolerance(tolerance, code):
    compared(cases(right=MOSTLY), cases(right=LESS))
    assert command("base", "new", "--check", "--tolerance", "right", tolerance)[0] == code


def test_cases_are_paired_by_their_keys_as_written_whatever_their_order():
    keys, errors = ["007", "7", "7.0", "NA", "=1+1", "a,b", "1e3", "1000", "True"], np.arange(9.0)
    found = compared(cases(keys, error=errors), cases(keys[::-1], error=errors[::-1] - 0.5))
    (row,) = found.metrics.itertuples()
    assert (row.change, row.gained, row.p, row.low, row.high) == ("better", 9, 2 / 2**9, -0.5, -0.5)
    assert list(found.cases["case"]) == sorted(keys)


def test_keys_that_all_look_like_numbers_stay_text():
    found = compared(cases(["007", "7"], right=[1, 0]), cases(["7", "007"], right=[1, 0]))
    assert found.cases[["case", "change"]].to_numpy().tolist() == [["007", "lost"], ["7", "gained"]]


def test_holm_keeps_one_lucky_measure_of_several_from_failing_the_gate():
    base, new = [True] * 20, [False] * 6 + [True] * 14
    assert compared(cases(right=base), cases(right=new)).exit_code == 3
    found = compared(cases(right=base, other=base), cases(right=new, other=base))
    assert found.metrics[["p", "p_adjusted", "change"]].to_numpy().tolist() == [
        [pytest.approx(1 / 32), pytest.approx(1 / 16), "within noise"],
        [1, 1, "same"],
    ]
    assert found.exit_code == 0


@pytest.mark.parametrize(
    ("before", "after", "better", "tolerance", "change", "code"),
    [
        (100, 101, "lower", {}, "worse", 3),
        (100, 101, "higher", {}, "better", 0),
        (100, 101, None, {}, "changed", 0),
        (0.8, 0.7, "higher", {"size": 0.1}, "worse", 0),
        (100, 111, "lower", {"size": 10}, "worse", 3),
        (100, 111, "lower", {"s*": 20}, "worse", 0),
        (100, 111, "lower", {"size": 10, "s*": 20}, "worse", 3),
        (100, 100, "lower", {}, "same", 0),
        (None, 100, "lower", {}, "added", 0),
        (100, None, "lower", {}, "removed", 2),
        ("old", "new", None, {}, "changed", 0),
    ],
)
def test_a_plain_number_is_taken_as_exact(before, after, better, tolerance, change, code):
    found = compared(metric("size", before, better=better), metric("size", after, better=better), tolerance)
    assert (found.metrics["change"][0], found.exit_code) == (change, code)
    assert as_text(found) and as_markdown(found) and found.plot()


def test_rates_without_cases_get_newcombes_interval():
    """The first example of his table II (Statistics in Medicine 17, 1998): 56 of 70 against 48 of 80."""
    rates = [
        lambda study, each=each: study.rate("r", *each, better="higher") for each in [(48, 80), (56, 70)]
    ]
    (row,) = compared(*rates).metrics.itertuples()
    assert (row.low, row.high, row.change) == (
        pytest.approx(0.0524, abs=5e-5),
        pytest.approx(0.3339, abs=5e-5),
        "better",
    )
    assert [compared(*rates[::-1], {"r": size}).exit_code for size in (0.05, 0.055)] == [3, 0]


@pytest.mark.parametrize(
    ("before", "after", "p", "code"),
    [
        ("pass", "fail", None, 3),
        ("pass", "open", None, 3),
        ("open", "fail", None, 3),
        ("n/a", "fail", None, 3),
        ("n/a", "pass", None, 0),
        ("fail", "fail", None, 0),
        ("fail", "open", None, 0),
        ("pass", "open", 0.2, 0),
    ],
)
def test_only_a_check_without_a_p_value_that_got_worse_fails_the_gate(before, after, p, code):
    assert compared(check("sound", before, p=p), check("sound", after, p=p)).exit_code == code


@pytest.mark.parametrize(
    ("new", "cause"),
    [
        (cases(right=MOSTLY[:90]), "only the base has 10 cases (090, 091, 092 and 7 more)"),
        (cases(right=[*MOSTLY, True]), "only the new run has 1 case (100)"),
        (cases([f"x{each}" for each in range(100)], right=MOSTLY), "only the base has 100 cases"),
        (cases(right=MOSTLY[:90] + [None] * 10), "the new run has no right for 10 cases"),
        (metric("right", 1.0, n=90, better="higher"), "right is over 100 cases in the base, and 90"),
        (metric("other", 1), "the new run has no right"),
    ],
)
def test_a_run_cannot_pass_by_dropping_its_hard_cases(new, cause):
    found = compared(cases(right=MOSTLY), new)
    assert found.exit_code == 2
    assert found.finding.startswith(f"Not comparable: {cause}")


def test_a_run_that_keeps_no_cases_is_compared_by_its_interval():
    found = compared(cases(right=MOSTLY), lambda study: study.rate("right", 60, 100, better="higher"))
    assert (found.metrics["test"][0], found.exit_code) == ("unpaired", 3)


def test_a_few_missing_values_leave_their_pairs_out():
    found = compared(cases(right=[None, *MOSTLY[1:]]), cases(right=[*MOSTLY[:99], None]))
    assert (found.exit_code, found.metrics["n"][0], found.metrics["change"][0]) == (0, 98, "same")


def test_another_unit_study_or_an_edit_cannot_be_compared():
    found = compared(metric("t", 900, unit="ms", better="lower"), metric("t", 2, unit="s", better="lower"))
    assert (found.exit_code, found.obstacles) == (2, ["t is in ms in the base, and s in the new run"])
    record_as("other", name="other")
    assert command("base", "other", "--check", "--tolerance", "t", "1")[0] == 2
    compared(cases(right=MOSTLY), cases(right=LESS))
    shutil.copy("base/tables/answers.csv", "new/tables")
    code, printed = command("base", "new", "--check")
    assert code == 2
    assert printed.startswith("Not comparable: tables/answers.csv was altered")


@pytest.mark.parametrize(
    ("tolerance", "message"),
    [
        ({"sise": 1}, "did you mean 'size'"),
        ({"size": -1}, "0 or more"),
        ({"size": "5%"}, "0 or more"),
        ({"size": "nan"}, "0 or more"),
        ({"count": 1}, "no direction"),
    ],
)
def test_a_tolerance_that_would_do_nothing_is_refused(tolerance, message):
    steps = [metric("size", 1, better="lower"), metric("count", 1)]
    with pytest.raises(pb.InputError, match=message):
        compared(steps, steps, tolerance)


def test_an_input_is_named_as_the_thing_compared():
    for side in ("base", "new"):
        write_files(".", {"data.txt": side})
        record_as(side, lambda study: study.input("data", "data.txt"), metric("size", 1))
    assert pb.compare("base", "new").finding == "The runs differ in data. The results are the same."


def test_a_changed_file_is_named_though_its_role_has_a_listing_too():
    def read(study):
        uses.files("notes", "notes", ["a.md", "b.md"])
        uses.listing("notes", "notes", ["*.md"])

    for side in ("base", "new"):
        write_files("notes", {"a.md": "same", "b.md": side})
        record_as(side, read)
    assert list(pb.compare("base", "new").differences["name"]) == ["notes/b.md"]


def test_markdown_keeps_a_users_text_as_text():
    name = "<b>@all</b> | [x](y)"
    found = compared(
        [metric(name, 1, better="lower"), check(name, True)],
        [metric(name, 2, better="lower"), check(name, False, "`code`\n# title")],
    )
    html = MarkdownIt().enable("table").render(as_markdown(found))
    assert "<h2>quiz: regression</h2>" in html
    assert "<td>&lt;b&gt;@all&lt;/b&gt; | [x](y)</td>" in html
    assert not any(tag in html for tag in ("<b>", "<a ", "<code>", "<h1>"))


def test_the_figure_plots_each_difference_interval_and_tolerance():
    found = compared(
        cases(error=np.arange(100), right=MOSTLY), cases(error=np.arange(100), right=LESS), {"right": 0.05}
    )
    first, second = (
        {line.get_gid(): list(line.get_xdata()) for line in axes.lines} for axes in found.plot().axes
    )
    right = found.metrics.set_index("metric").loc["right"]
    assert first["difference"] == [right["difference"]]
    assert (first["interval"], first["tolerance"]) == ([right["low"], right["high"]], [-0.05, -0.05])
    assert second["difference"] == [0]


def test_out_writes_a_stamped_report_and_never_over_a_compared_run():
    compared(cases(right=MOSTLY), cases(right=LESS))
    before = snapshot("base")
    for out in ("base", "base/inside", "."):
        with pytest.raises(pb.InputError, match="choose another folder"):
            command("base", "new", "--out", out)
    code, printed = command("base", "new", "--out", "report", "--json", "--tolerance", "right", "0.01")
    assert (code, json.loads(printed)["gate"], snapshot("base")) == (0, "fail", before)
    made = pb.load_run("report")
    assert (made.verdict, verify_run(made.folder)[0]) == ("fail", 0)
    assert made.table("metrics")["tolerance"][0] == 0.01
    assert "figures/differences.png" in made.stamp.outputs
    assert repeated(made).results == made.results


def test_a_run_of_format_1_compares_with_its_lone_report():
    (stored,) = (PROJECT / "tests/stored/format-1/runs/mine").iterdir()
    alone = Path(shutil.copy(stored / "report.html", "."))
    assert pb.compare(stored, alone).finding.endswith("The results are the same.")


def test_plain_notebooks_are_compared_by_their_cell_outputs(run):
    write_notebook("plain.ipynb", "print('same'); print('n is', n)", parameters="n = 1")
    lines = as_text(pb.compare(run("plain.ipynb", n=2), run("plain.ipynb", n=3))).splitlines()
    assert lines[0] == "The runs differ in n (2 → 3). The results differ."
    assert lines[-3:-1] == ["  -n is 2", "  +n is 3"]


def test_a_measure_that_is_labelled_afterwards_is_still_gated():
    base = record(cases(right=[1] * 20), metric("right", 1, label="Right"))
    new = record(cases(right=[1, 0] * 10), metric("right", 0.5, label="Right"))
    assert pb.compare(base, new).exit_code == 3


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (metric("right", 50, unit="%"), "already the mean of its cases"),
        (metric("right", 0.5, better="lower"), "already the mean of its cases"),
        (metric("size", 5, "4", "6"), "low needs a number"),
        (lambda study: study.rate("share", 11, 10), "hits must be from 0 to n"),
    ],
)
def test_a_metric_that_would_mislead_the_gate_is_refused(step, message):
    with pytest.raises(pb.InputError, match=message):
        record(cases(right=[1, 0]), step)


def test_options_that_differ_in_a_late_digit_read_apart():
    base, new = (record(options={"weight": each}) for each in (0.123451, 0.123452))
    assert "{weight: 0.123451} → {weight: 0.123452}" in pb.compare(base, new).finding
