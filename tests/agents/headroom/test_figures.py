"""What the figures plot, and that their labels can be read."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_hex
from matplotlib.text import Text

import proofbook as pb
from agent_logs import claude_reply, lines
from proofbook.agents.headroom import figures
from proofbook.base.theme import BLUE, ORANGE
from support import commit, write_files

MIXED = pd.DataFrame({"label": ["S1", "S2", "S5", "S6", "S8"], "headroom": [100, 80, 50, 55, 45]})


def drawn(axes, name):
    [found] = [each for each in axes.get_children() if name in (each.get_gid(), each.get_label())]
    return (
        [each.tolist() for each in found.get_segments()]
        if hasattr(found, "get_segments")
        else found.get_xydata().tolist()
    )


def texts(axes):
    return [each.get_text() for each in axes.texts if each.get_text()]


@pytest.fixture
def several_agents():
    names = ["CLAUDE.md", "AGENTS.md", "GEMINI.md", ".cursorrules", ".github/copilot-instructions.md"]
    commit("repo", {name: name for name in names} | {"opencode.json": "{}"})
    commit("repo", {"AGENTS.md": "x" * 40_000}, date="2026-02-01T00:00:00Z")
    commit("repo", {"AGENTS.md": "x" * 60_000, "CLAUDE.md": "x"}, date="2026-03-01T00:00:00Z")
    return pb.headroom("repo", target_tokens=185_000)


def test_the_level_shows_gaps_reversals_the_claim_and_the_target():
    result = pb.headroom(series=MIXED, target_tokens=70, claimed={"S2": 80, "S6": 57, "S8": 45})
    top, _ = result.plot().axes
    assert drawn(top, "level") == [[1, 100], [2, 80], [5, 50], [6, 55], [8, 45]]
    assert drawn(top, "read") == [[[1, 100], [2, 80]]]
    assert drawn(top, "unread") == [[[2, 80], [5, 50]], [[6, 55], [8, 45]]]
    assert drawn(top, "reversals") == [[[5, 50], [6, 55]]]
    assert (drawn(top, "As claimed"), drawn(top, "Left out: S5")) == ([[2, 80], [6, 57], [8, 45]], [[5, 50]])
    assert texts(top) == ["100", "45", "70 target", "25 short"]


def test_a_bars_area_is_the_total_printed_beneath_it():
    top, bottom = pb.headroom(series=MIXED).plot().axes
    assert top.get_shared_x_axes().joined(top, bottom)
    assert [(bar.get_x(), bar.get_width() * bar.get_height()) for bar in bottom.patches] == [
        *((1, -20), (2, -30), (5, 5), (6, -10))
    ]
    assert texts(bottom) == ["−20", "−30", "+5", "−10"]
    assert [to_hex(bar.get_facecolor()).upper() for bar in bottom.patches] == [BLUE, BLUE, ORANGE, BLUE]


def test_a_long_series_draws_few_steps_and_names_the_extremes():
    levels = [10**6 - step + 500 * (step == 7_777) for step in range(20_000)]
    _, bottom = pb.headroom(series=pd.DataFrame({"label": range(20_000), "headroom": levels})).plot().axes
    heights = [segment[1, 1] for segment in bottom.collections[0].get_segments()]
    assert len(heights) <= 2_000 and (min(heights), max(heights)) == (-501, 499)
    assert texts(bottom) == ["+499 at 7777", "−501 at 7778"]


def test_each_agent_has_a_line_and_a_cut_is_marked(several_agents):
    top, _ = several_agents.plot().axes
    for loader, rows in several_agents.series.groupby("loader"):
        line = drawn(top, "level" if loader == several_agents.tightest else loader)
        assert [y for _, y in line[:-1]] == rows["headroom"].tolist()
    assert {y for segment in drawn(top, "cut") for _, y in segment} == {200_000 - 10_923}
    assert "flat since 2026-02-01" in " ".join(top.get_title("left").split())
    [axes] = figures.files(several_agents).axes
    assert max(bar.get_width() for bar in axes.patches) == 60_000


def test_conversations_show_each_turn_and_always_the_fullest():
    files = {f"{n}.jsonl": lines(claude_reply(f"m{n}", 100, session=f"s{n}", day=2)) for n in range(50)}
    files["a.jsonl"] = lines(
        claude_reply("a", 900),
        claude_reply("h", 950, isSidechain=True, agentId="x"),
        {"type": "system", "subtype": "compact_boundary"},
        claude_reply("b", 200),
    )
    result = pb.headroom(transcripts=write_files("logs", files), window_tokens=1_000)
    main, subagents = figures.conversations(result).axes
    assert drawn(main, "fullest") == [[1, 100], [2, 800]] and drawn(subagents, "fullest") == [[1, 50]]
    assert drawn(main, "First turn after a compaction") == [[2, 800]]
    assert len(drawn(main, "Other conversations")) == 39 and "40 of 51" in main.get_title("left")


@pytest.mark.parametrize("expect", [None, "falling"])
@pytest.mark.parametrize(
    "values", [(90, 80, 70), (70, 80, 90), (90, 60, 70)], ids=["falls", "rises", "mixed"]
)
def test_title_caption_and_headline_state_the_same_finding(analyse, values, expect):
    pd.DataFrame({"label": ["S1", "S2", "S3"], "headroom": values}).to_csv("a.csv", index=False)
    done = analyse("headroom", series="a.csv", expect=expect, target_tokens=75)
    figure, caption = done.figures["level"]
    title = " ".join(figure.get_suptitle().split())
    assert caption.startswith(title) and title == done.headline.replace(" between S1 and S3", "")
    assert f"{'fell' if values[0] > values[2] else 'rose'} from {values[0]} to {values[2]}" in title
    assert ("no direction was expected" in title) == (values[1] == 60 and not expect)
    assert ("expected to keep falling" in title) == (done.statuses["monotonic"] == "fail")
    assert ("short of the target" in title) == (values[2] < 75)


@pytest.mark.parametrize("case", ["example", "agents", "long labels", "many"])
def test_no_label_overlaps_another_or_leaves_the_figure(case, request):
    walk = np.random.default_rng(0).integers(-900, 800, 2_000).cumsum() + 900_000
    figure = {
        "example": pb.headroom,
        "agents": lambda: request.getfixturevalue("several_agents"),
        "long labels": lambda: pb.headroom(
            series=MIXED.assign(label=[f"a stage called {n}" for n in "abcde"])
        ),
        "many": lambda: pb.headroom(series=pd.DataFrame({"label": range(2_000), "headroom": walk})),
    }[case]().plot()
    FigureCanvasAgg(figure).draw()
    labels = [*figure.texts, *figure.legends[0].texts] if figure.legends else [*figure.texts]
    for axes in figure.axes:
        left, right = axes.get_xlim()
        labels += [*axes.texts, axes.xaxis.label, axes.yaxis.label]
        labels += [each for each in axes.get_xticklabels() if left <= each.get_position()[0] <= right]
    boxes = [(each.get_text(), Text.get_window_extent(each)) for each in labels if each.get_text()]
    assert [(a, b) for (a, one), (b, other) in combinations(boxes, 2) if one.overlaps(other)] == []
    assert [
        text for text, box in boxes if not all(figure.bbox.contains(*each) for each in box.corners())
    ] == []
