from pathlib import Path

import pandas as pd
import pytest

from proofbook import InputError
from proofbook.agents.headroom import figures, logs, series
from proofbook.agents.headroom import quoted as claims
from proofbook.agents.loading import tokens
from support import saved_text, write_files


def chain(*values):
    labels = [f"S{n}" for n in range(1, len(values) + 1)]
    return series.with_steps(
        pd.DataFrame({"label": labels, "checkpoint": range(len(values)), "headroom": values})
    )


def read(content):
    return series.read_points(write_files(".", {"series.csv": content}) / "series.csv")


def printed(*values):
    return "".join(f"measured_headroom : {value} tok\n" for value in values)


def test_the_example_falls_steadily_and_its_claim_leaves_out_s154(run):
    done = run("headroom")
    checks, table = done.results["checks"], done.table("series").set_index("label")
    assert [checks[name]["status"] for name in ("monotonic", "complete", "target")] == ["pass", "fail", "n/a"]
    for words in ("7 of 8", "leaves out S154", "conclusion stands"):
        assert words in done.headline
    assert "−8,981 is really −4,532 and −4,449" in checks["complete"]["detail"]
    assert table["headroom"].tolist() == [
        *(199_759, 184_502, 181_228, 176_696, 172_247, 165_767, 160_924, 152_968, 148_183, 134_573)
    ]
    assert table.loc["S185", ["step", "step_per_checkpoint"]].tolist() == [-13_610, -1_134]
    assert done.results["metrics"]["runway"] == {
        "value": pytest.approx(134_573 / ((199_759 - 134_573) / 41)),
        "unit": "checkpoints",
    }


def test_a_series_of_one_point_takes_no_setting_from_the_example(run):
    write_files(".", {"one.csv": "label,headroom\nS185,134573\n"})
    done = run("headroom", series="one.csv", target_tokens=210_000)
    assert [check["status"] for check in done.results["checks"].values()] == ["n/a", "n/a", "fail"]
    assert (
        done.headline
        == "Headroom is 134,573 tokens at S185, the only point. It is 75,427 tokens short of the target."
    )
    assert [done.results["metrics"][name]["value"] for name in ("shortfall", "runway")] == [75_427, None]


def test_labels_stay_text(run):
    write_files(".", {"odd.csv": "label,headroom\n<script>,30\n$\\x$,40\n=1+1,10\n"})
    done = run("headroom", series="odd.csv", expect="falling", claimed=["<script>", "=1+1"])
    saved = saved_text(done.folder)
    assert done.table("series")["label"].tolist() == ["<script>", "$\\x$", "=1+1"]
    assert "\n=1+1" not in saved["tables/series.csv"]
    assert "from <script>" not in saved["report.html"] + saved["report.md"]
    assert "expected to keep falling" in done.headline


@pytest.mark.parametrize(
    ("size", "window", "ratio", "headroom"),
    [
        (736_281, 380_000, 3.0, 134_573),
        (736_282, 380_000, 3.0, 134_572),
        (21, 100, 0.7, 70),
        (301, 100, 3.0, -1),
    ],
)
def test_tokens_are_rounded_up(size, window, ratio, headroom):
    assert tokens.with_headroom(pd.DataFrame({"bytes": [size]}), window, ratio)["headroom"][0] == headroom


def test_the_range_is_30_percent_of_the_tokens_either_way():
    assert tokens.estimate_range(tokens.with_headroom(pd.DataFrame({"bytes": [300]}), 1_000, 3), 1_000) == (
        870,
        930,
    )


@pytest.mark.parametrize(
    ("values", "target", "runway"),
    [
        ((100, 90, 80), None, 8),
        ((100, 90, 80), 50, 3),
        ((100, 90, 80), 81, None),
        ((80, 90), None, None),
        ((80, 80), None, None),
    ],
)
def test_runway_is_the_room_over_the_mean_fall(values, target, runway):
    assert series.outlook(chain(*values), target).runway == runway


def test_a_reversal_goes_against_the_overall_direction():
    steps = chain(100, 80, 85, 85, 60)
    assert steps["reversal"].tolist() == [False, False, True, False, False]
    assert series.monotonic(steps, "falling").detail == "Headroom rises in 1 of 4 steps: at S3 (+5)."
    assert [series.monotonic(chain(1, 1, 2), each).status for each in ("rising", "falling", None)] == [
        "pass",
        "fail",
        "n/a",
    ]


@pytest.mark.parametrize(
    ("claimed", "status", "words"),
    [
        (["s3", "S4"], "pass", "2 of 2"),
        ([80, "85"], "pass", "from S2 to S3"),
        (["S1", "S2", "S4"], "fail", "changes its conclusion"),
        ({"S1": "100", "S2": 81}, "fail", "S2 is 80, not 81"),
        (["S1: 100", "S2", "S9"], "fail", "cites S9, which the series does not have"),
        (None, "n/a", "No claimed points"),
    ],
)
def test_a_claim_is_judged_within_its_own_span(claimed, status, words):
    check = claims.compare(chain(100, 80, 85, 60), claimed).check
    assert (check.status, words in check.detail) == (status, True)


def test_the_chart_marks_the_target_the_reversals_and_what_was_left_out():
    [axes] = figures.level(chain(100, 80, 85, 60), target=70, omitted=["S2"]).axes
    drawn = {line.get_label(): list(line.get_ydata()) for line in axes.lines[1:]}
    assert list(axes.lines[0].get_ydata()) == [100, 80, 85, 60]
    assert drawn == {"Reversal": [85], "Left out of the claim: S2": [80], "Target, 70": [70, 70]}


@pytest.mark.parametrize(
    "content",
    [
        "label,headroom\nS9,176696\nS10,172247\n",
        "\ufeffOur headroom\r\n\r\nLabel;Headroom\r\nS10;172.247\r\n;\r\nS9;176.696\r\n",
        'Checkpoint\tHeadroom\nS9\t"176,696"\nS10\t172 247 tok\n'.encode("utf-16"),
    ],
)
def test_a_table_reads_alike_however_it_was_saved(content):
    assert read(content)[["label", "headroom"]].to_numpy().tolist() == [["S9", 176_696], ["S10", 172_247]]


def test_dates_as_labels_give_a_runway_in_days():
    ahead = series.outlook(series.with_steps(read("label,headroom\n2026-01-11,80\n2026-01-01,100\n")), None)
    assert (ahead.runway, ahead.unit) == (40, "day")


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("", "0 rows"),
        ("S1,lots\n", "line 2: the headroom 'lots' is not a number"),
        ("S1,1.5\n", "not a whole number"),
        ("S1,5\ns1,6\n", "line 3: 's1' is given twice"),
        ("S1,5\nTotal,5\n", "line 3: 'Total' sums up the points"),
        (",5\n", "line 2: the label is empty"),
        ("01/02/2026,5\n", "day-first or month-first"),
    ],
)
def test_a_bad_table_is_refused_with_its_line(rows, cause):
    with pytest.raises(InputError, match=cause):
        read("label,headroom\n" + rows)


def test_two_sources_are_refused():
    with pytest.raises(InputError, match="repo and series"):
        series.only_source(repo="a", logs=None, series="b")


def test_logs_are_ordered_by_number_and_quotations_are_set_aside(run):
    write_files(
        "runs",
        {
            "2026-s100-review/out.log": "start\n" + printed("172,247", "176,696"),
            "S99/deep/out.log": printed("176.696").encode("utf-16"),
            "S99/plot.png": b"\x89PNG\xff\x00",
        },
    )
    done = run("headroom", logs="runs")
    assert done.table("series")[["label", "headroom", "source"]].to_numpy().tolist() == [
        ["S99", 176_696, "S99/deep/out.log:1"],
        ["S100", 172_247, "2026-s100-review/out.log:2"],
    ]
    assert (done.table("readings")["status"].tolist(), done.verdict) == (
        ["point", "point", "quotation"],
        "pass",
    )


def test_any_other_conflict_is_open_until_the_scan_is_narrowed():
    folder = write_files("runs", {"S1/a.log": printed(500), "S1/draft.md": printed(400)})
    assert logs.unambiguous(logs.read_logs(folder)).status == "open"
    assert logs.points(logs.read_logs(folder, ["*.log"]))["headroom"].tolist() == [500]


def test_logs_without_a_checkpoint_name_the_cause():
    with pytest.raises(InputError, match="is in no folder that names a checkpoint"):
        logs.read_logs(write_files("runs", {"monday/a.log": printed(500)}))


def test_a_tokenizer_counts_past_its_own_truncation():
    library = pytest.importorskip("tokenizers")
    words = library.Tokenizer.from_str(
        '{"version": "1.0", "added_tokens": [], "pre_tokenizer": {"type": "Whitespace"},'
        '"truncation": {"max_length": 2, "stride": 0, "strategy": "LongestFirst", "direction": "Right"},'
        '"model": {"type": "WordLevel", "vocab": {"?": 0}, "unk_token": "?"}}'
    )
    write_files(".", {"words.json": words.to_str(), "other.json": "{}"})
    assert tokens.token_counter(Path("words.json"))(b"one two three four five") == 5
    with pytest.raises(InputError, match=r"not a tokenizer\.json"):
        tokens.token_counter(Path("other.json"))


def test_a_long_series_draws_few_steps_and_keeps_the_extremes():
    levels = [10**6 - step + 500 * (step == 7_777) for step in range(20_000)]
    [lines] = figures.steps(chain(*levels)).axes[0].collections
    heights = [segment[1, 1] for segment in lines.get_segments()]
    assert len(heights) <= 2_000 and (min(heights), max(heights)) == (-501, 499)
