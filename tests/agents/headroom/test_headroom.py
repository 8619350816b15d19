from pathlib import Path

import pandas as pd
import pytest

import proofbook as pb
from proofbook import InputError
from proofbook.agents.loading import tokens
from support import saved_text, write_files


def chain(*values):
    return pd.DataFrame({"label": [f"S{n}" for n in range(1, len(values) + 1)], "headroom": values})


def read(content):
    return pb.headroom(series=write_files(".", {"series.csv": content}) / "series.csv")


@pytest.fixture
def judged(analyse):
    def judge(*values, **parameters):
        chain(*values).to_csv("chain.csv", index=False)
        return analyse("headroom", series="chain.csv", **parameters)

    return judge


def printed(*values):
    return "".join(f"measured_headroom : {value} tok\n" for value in values)


def test_the_example_falls_steadily_short_of_its_target_and_its_claim_leaves_out_s154(analyse):
    done = analyse("headroom")
    table = done.tables["series"].set_index("label")
    assert done.statuses == {"monotonic": "pass", "complete": "fail", "target": "fail"}
    for words in ("7 of 8", "leaves out S154", "conclusion stands", "75,427 tokens short"):
        assert words in done.headline
    assert "−8,981 is really −4,532 and −4,449" in done.checks["complete"].detail
    assert table["headroom"].tolist() == [
        *(199_759, 184_502, 181_228, 176_696, 172_247, 165_767, 160_924, 152_968, 148_183, 134_573)
    ]
    assert table.loc["S185", ["step", "step_per_checkpoint"]].tolist() == [-13_610, -1_134]
    assert done.metrics["shortfall"]["value"] == 75_427
    assert pb.headroom(target_tokens=0).outlook.runway == pytest.approx(134_573 / ((199_759 - 134_573) / 41))


def test_a_series_of_one_point_takes_no_setting_from_the_example(judged):
    done = judged(134_573, target_tokens=140_000)
    assert list(done.statuses.values()) == ["n/a", "n/a", "fail"]
    assert done.headline == (
        "Headroom is 134,573 tokens at S1, the only point. Headroom is 5,427 tokens short of the target."
    )
    assert [done.metrics[name]["value"] for name in ("shortfall", "runway")] == [5_427, None]
    assert judged(134_573, target_tokens=134_573).verdict == "pass"


def test_labels_stay_text(run):
    write_files(".", {"odd.csv": "label,headroom\n<script>,30\n$\\x$,40\n=1+1,10\n"})
    done = run("headroom", series="odd.csv", expect="falling", claimed=["<script>", "=1+1"])
    saved = saved_text(done.folder)
    assert done.table("series")["label"].tolist() == ["<script>", "$\\x$", "=1+1"]
    assert "\n=1+1" not in saved["tables/series.csv"]
    assert "from <script>" not in saved["report.html"] + saved["report.md"]
    assert "expected to keep falling" in done.headline


@pytest.mark.parametrize(
    ("size", "ratio", "count"), [(736_281, 3.0, 245_427), (736_282, 3.0, 245_428), (21, 0.7, 30)]
)
def test_tokens_are_rounded_up(size, ratio, count):
    assert tokens.estimated(size, ratio) == count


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
    assert pb.headroom(series=chain(*values), target_tokens=target).outlook.runway == runway


@pytest.mark.parametrize(
    ("expect", "reversals", "status", "words"),
    [
        (None, [3], "n/a", "with 1 reversal; no direction was expected."),
        ("falling", [3], "fail", "with 1 reversal. It was expected to keep falling."),
        ("rising", [2, 5], "fail", "with 2 steps the wrong way. It was expected to keep rising."),
    ],
)
def test_a_reversal_goes_against_expect_or_else_the_overall_direction(
    judged, expect, reversals, status, words
):
    series = pb.headroom(series=chain(100, 80, 85, 85, 60), expect=expect).series
    assert series["label"][series["reversal"]].tolist() == [f"S{n}" for n in reversals]
    done = judged(100, 80, 85, 85, 60, expect=expect)
    assert (done.statuses["monotonic"], done.metrics["reversals"]["value"]) == (status, len(reversals))
    assert done.headline.endswith(words)


def test_a_step_of_nothing_breaks_neither_direction(judged):
    assert [judged(1, 1, 2, expect=each).verdict for each in ("rising", "falling")] == ["pass", "fail"]
    assert (
        judged(9, 5, 7, expect="falling").checks["monotonic"].detail
        == "Headroom rises in 1 of 2 steps: at S3 (+2)."
    )


@pytest.mark.parametrize(
    ("claimed", "status", "words"),
    [
        (["s3", "S4"], "pass", "2 of 2"),
        ([80, "85"], "pass", "from S2 to S3"),
        (["S1", "S2", "S4"], "fail", "changes its conclusion"),
        ({"S1": "100", "S2": 81}, "fail", "S2 is 80, not 81"),
        (["S1: 100", "S2", "S9"], "fail", "cites S9, which the series lacks"),
        (["S9"], "fail", "cites S9"),
        (None, "n/a", "No claimed points"),
    ],
)
def test_a_claim_is_judged_within_its_own_span(judged, claimed, status, words):
    check = judged(100, 80, 85, 60, claimed=claimed).checks["complete"]
    assert (check.status, words in check.detail) == (status, True)


@pytest.mark.parametrize(
    "content",
    [
        "label,headroom\nS9,176696\nS10,172247\n",
        "\ufeffOur headroom\r\n\r\nLabel;Headroom\r\nS10;172.247\r\n;\r\nS9;176.696\r\n",
        'Checkpoint\tHeadroom\nS9\t"176,696"\nS10\t172 247 tok\n'.encode("utf-16"),
    ],
)
def test_a_table_reads_alike_however_it_was_saved(content):
    assert read(content).series[["label", "headroom"]].to_numpy().tolist() == [
        ["S9", 176_696],
        ["S10", 172_247],
    ]


def test_dates_as_labels_give_a_runway_in_days():
    ahead = read("label,headroom\n2026-01-11,80\n2026-01-01,100\n").outlook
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


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"repo": "a", "series": "b"}, "repo and series are each a source"),
        ({"agent": "a"}, "agent would have no effect without repo"),
        ({"log_files": "*.log"}, "without logs"),
        ({"loader": "codx"}, "did you mean 'codex'"),
        ({"expect": "down"}, "unknown direction"),
        ({"window_tokens": 0}, "at least 1"),
        ({"window_tokens": 1_000_000}, "window_tokens would have no effect"),
        ({"bytes_per_token": 4}, "bytes_per_token would have no effect"),
        ({"loader": "codex"}, "loader would have no effect without"),
        ({"repo": ".", "files": "*.md", "loader": "codex"}, "since files takes its place"),
        ({"repo": ".", "tokenizer": "a.json", "bytes_per_token": 4}, "the ratio would be ignored"),
        ({"repo": ".", "files": ["*.md", "!a.md"]}, "cannot leave files out"),
        ({"claimed": pd.DataFrame({"name": ["S1"]})}, "needs a column `label`"),
    ],
)
def test_parameters_that_cannot_be_meant_are_refused(parameters, cause):
    with pytest.raises(InputError, match=cause):
        pb.headroom(**parameters)


def test_the_usual_agent_and_window_may_be_named_beside_any_source():
    assert pb.headroom(loader="claude-code", window_tokens=200_000).finding == pb.headroom().finding


def test_a_claim_may_be_cut_from_a_frame():
    points = pd.DataFrame({"label": ["S1", "S2", "S3"], "headroom": [9, 8, 7]})
    ends = points.iloc[[0, 2]]
    partly_quoted = ends.assign(headroom=[9, None])
    for claimed in (
        ends,
        partly_quoted,
        ends["label"],
        ends["headroom"],
        ends.set_index("label")["headroom"],
    ):
        statuses = pb.headroom(series=points, claimed=claimed).claim["status"]
        assert statuses.tolist() == ["cited", "omitted", "cited"]


def test_logs_are_ordered_by_number_and_quotations_are_set_aside(analyse):
    write_files(
        "runs",
        {
            "2026-s100-review/out.log": "start\n" + printed("172,247", "176,696"),
            "S99/deep/out.log": printed("176.696").encode("utf-16"),
            "S99/plot.png": b"\x89PNG\xff\x00",
        },
    )
    done = analyse("headroom", logs="runs")
    assert done.tables["series"][["label", "headroom", "source"]].to_numpy().tolist() == [
        ["S99", 176_696, "S99/deep/out.log:1"],
        ["S100", 172_247, "2026-s100-review/out.log:2"],
    ]
    assert (done.tables["readings"]["status"].tolist(), done.verdict) == (
        ["point", "point", "quotation"],
        "pass",
    )


def test_any_other_conflict_is_open_until_the_scan_is_narrowed(analyse):
    folder = write_files("runs", {"S1/a.log": printed(500), "S1/draft.md": printed(400)})
    assert analyse("headroom", logs="runs").statuses["readings"] == "open"
    for pattern in ("*.log", "**/*.log", "S1/a.{log,txt}"):
        assert pb.headroom(logs=folder, log_files=pattern).series["headroom"].tolist() == [500]


def test_a_terminal_capture_with_stray_bytes_keeps_its_reading():
    write_files("runs", {"S1/a.log": b"\x1b[0m\x81\x00\xff\n" + printed(500).encode()})
    assert pb.headroom(logs="runs").series["headroom"].tolist() == [500]


def test_logs_without_a_checkpoint_name_the_cause():
    with pytest.raises(InputError, match="is in no folder that names a checkpoint"):
        pb.headroom(logs=write_files("runs", {"monday/a.log": printed(500)}))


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
