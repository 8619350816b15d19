"""Each figure, by the data that it plots."""

import proofbook as pb
from proofbook.agents.memory_audit import figures
from support import write_files

MEMORY = ".claude/agent-memory/a/MEMORY.md"


def audit(files):
    return pb.memory_audit(write_files("repo", files))


def bars(axes):
    """Row, start and length, by the name in the legend."""
    return {
        group.get_label(): [(round(bar.get_center()[1]), bar.get_x(), bar.get_width()) for bar in group]
        for group in axes.containers
    }


def names(axes):
    return [each.get_text() for each in axes.get_yticklabels()]


def test_the_lead_figure_stacks_what_loads_and_what_is_cut():
    files = {
        "CLAUDE.md": "@AGENTS.md",
        "AGENTS.md": "x" * 33_000,
        ".claude/commands/a.md": "b",
        MEMORY: "x\n" * 300,
    }
    found = audit(files)
    figure = found.plot()
    assert names(figure.axes[0]) == ["Claude Code", "as a", "Codex"]
    assert bars(figure.axes[0]) == {
        "Instructions": [(0, 0, 33_010), (1, 0, 33_010), (2, 0, 32_768)],
        "Descriptions": [(0, 33_010, 7), (1, 33_010, 7)],
        "Sub-agent's memory": [(1, 33_017, 400)],
        "Cut": [(1, 33_417, 200), (2, 32_768, 232)],
    }
    assert " ".join(figure.get_suptitle().split()) == (
        "Claude Code starts with about 11,006 tokens (6% of the window). "
        "Text is cut for 2 agents; Codex drops the most, 232 bytes"
    )


def test_the_lead_figures_title_is_the_finding_where_that_fits():
    found = audit({"CLAUDE.md": "@AGENTS.md", "AGENTS.md": "x" * 33_000})
    assert " ".join(found.plot().get_suptitle().split()) + "." == found.finding


def test_the_caps_figure_labels_each_bar_where_it_ends_with_the_limit_that_binds():
    found = audit({MEMORY: "x\n" * 300, MEMORY.replace("/a/", "/b/"): "x" * 5_000})
    [axes] = figures.against_cap(found.files).axes
    assert bars(axes) == {"Within the cap": [(0, 0, 100), (1, 0, 20)], "Past it": [(0, 100, 50)]}
    assert [(each.get_text(), each.xy) for each in axes.texts] == [
        ("150% by lines, from line 201", (150, 0)),
        ("20% by size", (20, 1)),
    ]


def test_the_sizes_figure_shows_the_startup_files_of_the_agent_that_loads_most():
    found = audit({"CLAUDE.md": "@a.md", "a.md": "x" * 50, "web/CLAUDE.md": "x" * 99, "AGENTS.md": "x" * 9})
    [axes] = figures.largest_files(found.files).axes
    assert (names(axes), [bar.get_width() for bar in axes.patches]) == (["a.md", "CLAUDE.md"], [50, 5])


def test_the_plan_figure_puts_each_span_at_its_bytes():
    found = audit({MEMORY: "# Top\n" + "- one\n" * 210})
    axes = figures.archive_plan(found.fates, found.plan).axes[0]
    reach = {
        boxes.get_label(): (boxes.get_paths()[0].get_extents().x0, boxes.get_paths()[-1].get_extents().x1)
        for boxes in axes.collections
    }
    assert reach == {
        "Standing text": (0, 6),
        "Would move": (6, 258),
        "Stays": (258, 1_236),
        "Newest": (1_236, 1_266),
    }
