"""The second drawing of a figure, for phones."""

import io

import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text

import proofbook as pb
from proofbook.base.theme import legend_below
from proofbook.study import narrow
from proofbook.study.figure_text import collide, drawn_texts

TITLE = "A title that states a finding at such length that no phone could show it on one line"


def laid_out(figure):
    FigureCanvasAgg(figure)
    figure.set_dpi(50)
    figure.draw_without_rendering()
    return figure


def facets(rows=2, columns=4):
    figure, grid = pb.canvas(TITLE, 4, rows, columns, sharey="row", squeeze=False)
    for at, axes in enumerate(grid.flat):
        axes.plot([0, 1], label=f"a series with the number {at}" if at < 4 else "")
        axes.tick_params(labelsize=7)
    grid[0, 0].set_ylabel("hits")
    grid[-1, 1].set_xlabel("minutes")
    legend_below(figure)
    return laid_out(figure), grid


def test_the_smallest_text_is_ten_pixels_on_a_screen_of_390():
    assert narrow.LEAST_POINTS / 72 * (390 - 16) / narrow.WIDTH_INCHES >= 10


def test_columns_stack_in_pairs_and_keep_their_scale():
    figure, grid = facets()
    with narrow.narrowed(figure) as fits:
        assert fits and figure.get_figwidth() == narrow.WIDTH_INCHES
        from_top = sorted(grid.flat, key=lambda each: (-round(each.bbox.y0), each.bbox.x0))
        assert from_top == [*grid[:, :2].flat, *grid[:, 2:].flat]
        assert grid[0, 2].get_ylabel() == "hits" and grid[0, 2].get_yticklabels()
        assert [each.get_xlabel() for each in grid[-1]] == ["minutes", "", "minutes", ""]
        assert figure.get_suptitle().split() == TITLE.split()
        labels = [each for axes in grid.flat for each in axes.get_xticklabels() + axes.get_yticklabels()]
        assert min(map(Text.get_fontsize, labels)) >= 9
        (legend,) = [each for each in figure.legends if each.get_visible()]
        assert len(legend.get_texts()) == 4 and legend.get_window_extent().width < figure.bbox.width


def test_a_label_is_not_lent_to_a_panel_of_another_scale():
    figure, (left, right) = pb.canvas("Two things", 3, 1, 2)
    left.set(xlim=(0, 60), xlabel="minutes")
    with narrow.narrowed(laid_out(figure)) as fits:
        assert fits and (left.get_xlabel(), right.get_xlabel(), right.get_ylabel()) == ("minutes", "", "")


def test_the_figure_is_afterwards_as_it_was():
    def pixels():
        figure.savefig(buffer := io.BytesIO(), format="raw", dpi=50)
        return buffer.getvalue()

    figure, _ = facets(1, 2)
    figure.set_layout_engine("none")
    before = pixels()
    with narrow.narrowed(figure) as fits:
        assert fits and pixels() != before
    assert pixels() == before


def test_long_names_wrap_and_crowded_ticks_slant():
    figure, axes = pb.canvas("Files")
    axes.set_yticks([0, 1], [".claude/agent-memory/reviewer/MEMORY.md", "short"])
    axes.set_ylim(-0.5, 1.5)
    axes.set_xticks(range(7), [f"measure {at}" for at in range(7)])
    with narrow.narrowed(laid_out(figure)) as fits:
        assert fits
        assert (
            axes.get_yticklabels()[0].get_text().replace("\n", "")
            == ".claude/agent-memory/reviewer/MEMORY.md"
        )
        assert {each.get_rotation() for each in axes.get_xticklabels()} == {45}


@pytest.mark.parametrize(
    "spoil",
    [
        lambda axes: [axes.text(x, 0.5, "some words") for x in (0.3, 0.45)],
        lambda axes: axes.set_title("x" * 75),
        lambda axes: axes.set_yticks([0.5], ["x" * 48]),
    ],
    ids=["overlap", "cut off", "no room for the data"],
)
def test_a_drawing_that_would_not_read_is_refused(spoil):
    figure, axes = pb.canvas("Title")
    spoil(axes)
    with narrow.narrowed(laid_out(figure)) as fits:
        assert not fits


def test_labels_on_leader_lines_move_apart():
    figure, axes = pb.canvas("Steps")
    notes = [
        axes.annotate(
            "−4,532",
            (x, 0.8),
            (x, 0.2),
            textcoords="axes fraction",
            ha="center",
            arrowprops={"arrowstyle": "-"},
        )
        for x in (0.45, 0.55)
    ]
    with narrow.narrowed(laid_out(figure)) as fits:
        assert fits and notes[0].xyann[0] < 0.45 < 0.55 < notes[1].xyann[0]
        assert [each.xy for each in notes] == [(0.45, 0.8), (0.55, 0.8)]


def test_a_mosaic_is_left_alone():
    figure = Figure(layout="constrained")
    figure.subplot_mosaic("AB;CC")
    with narrow.narrowed(laid_out(figure)) as fits:
        assert not fits and figure.get_figwidth() == 6.4


@pytest.mark.parametrize("study", ["offset-sweep", "headroom"])
def test_the_figures_of_the_two_main_examples_read_at_both_widths(analyse, study):
    figures = analyse(study).figures
    assert figures
    for name, (figure, _) in figures.items():
        FigureCanvasAgg(figure)
        figure.set_dpi(150)
        figure.get_layout_engine().execute(figure)
        figure.get_tightbbox()
        assert not collide(drawn_texts(figure)), name
        with narrow.narrowed(figure) as fits:
            assert fits, name
