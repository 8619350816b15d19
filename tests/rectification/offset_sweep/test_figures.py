import numpy as np
import pytest

import proofbook as pb
from invented import cohort_rows, planted_rows, save
from proofbook.rectification.offset_sweep import figures
from support import write_files

LATEST = "def score(request):\n    return request.candidates.astype(float)\n\n\nscore.pointwise = True\n"


@pytest.fixture
def centre():
    return pb.offset_sweep(cohort_rows(12), "centre", offsets=[-20, 0, 10], radii=[15, 30])


def drawn(axes, role):
    return [line.get_xydata().tolist() for line in axes.lines if line.get_gid() == role]


def panels(figure, columns):
    return np.array(figure.axes, object).reshape(-1, columns)


def test_the_lead_figure_gives_each_radius_a_column_beside_guessing(centre):
    hits, error, choices = panels(centre.plot(), 2)
    assert [drawn(axes, "scorer") for axes in hits] == [[[[0, 1], [10, 0]]], [[[-20, 0], [0, 1], [10, 0]]]]
    assert drawn(hits[0], "lost") == [[[-20, 0]]]
    assert np.ravel(drawn(hits[0], "guessing")) == pytest.approx([0, 1 / 31, 10, 1 / 31])
    assert [drawn(axes, "scorer") for axes in error] == [[[[-20, 20], [0, 0], [10, 10]]]] * 2
    assert drawn(error[0], "better") == [[[0, 0], [10, 10]]]
    assert hits[0].get_ylim() == hits[1].get_ylim() and error[0].get_ylim() == error[1].get_ylim()
    heights = [bar.get_extents().height for bar in choices[0].collections[0].get_paths()]
    assert heights == pytest.approx([0] * 9 + [0.5, 0.5] + [0] * 9)
    assert choices[0].get_ylim() == pytest.approx((0, 0.625))
    assert drawn(choices[0], "guessing") == [[[0, 0.05], [1, 0.05]]]


def test_the_shading_starts_at_the_radius_and_not_at_a_swept_offset(centre):
    narrow, wide = panels(centre.plot(), 2)[0]
    assert [each.get_x() + each.get_width() for each in narrow.patches] == pytest.approx([-15])
    assert not wide.patches


@pytest.mark.parametrize(
    ("scorer", "finding"),
    [
        ("random", "random is not shown to beat chance, and its mean error cannot be told from guessing"),
        ("dasha", "dasha beats chance, and its mean error is better than guessing in 3 of 3 settings"),
        (
            "latest.py:score",
            "latest.py:score is not shown to beat chance, and its mean error is worse than guessing in 3 of 3 "
            "settings; it leans to the window's edges",
        ),
        (
            "centre",
            "centre is not shown to beat chance, though its mean error is better than guessing in 3 of 3 "
            "settings; it leans to the window's middle",
        ),
    ],
)
def test_title_caption_and_headline_state_the_same_finding(analyse, scorer, finding):
    write_files(".", {"latest.py": LATEST})
    cohort = str(save(planted_rows(20)))
    study = analyse("offset-sweep", cohort=cohort, scorer=scorer, offsets=[-3, 0, 3], radii=[15])
    figure, caption = study.figures["sensitivity"]
    assert " ".join(figure.get_suptitle().split()) == finding
    assert caption.startswith(f"On 20 cases, {finding}. ")
    assert study.headline.startswith(f"On 20 cases, {finding}. ")


def test_a_few_cases_support_no_claim():
    result = pb.offset_sweep(cohort_rows(5), "centre", offsets=0, radii=15)
    assert result.finding.startswith("On 5 cases, centre's mean error cannot be told from guessing. ")


def test_the_heat_map_colours_the_difference_from_guessing_and_prints_counts(centre):
    axes = figures.heat_map(centre.sweep).axes[0]
    cells = axes.collections[0].get_array()
    assert cells.mask.tolist() == [[True, False], [False, False], [False, False]]
    assert cells.compressed() == pytest.approx(100 * np.array([-1 / 61, 30 / 31, 60 / 61, -1 / 31, -1 / 61]))
    assert [text.get_text() for text in axes.texts] == ["0", "12", "12", "0", "0"]


def test_the_looser_measures_are_drawn_beside_their_own_chance(centre):
    _, top_3, _, width = figures.looser_measures(centre.sweep, centre.reference).axes
    assert drawn(width, "scorer") == [[[-20, 1], [0, 1], [10, 1]]]
    assert drawn(top_3, "scorer") == [[[0, 1], [10, 0]]]
    assert np.ravel(drawn(top_3, "guessing")) == pytest.approx([0, 3 / 31, 10, 3 / 31])


def test_each_control_is_drawn_beside_the_scorer(centre):
    _, error = figures.beside_controls(centre.controls, centre.against_controls).axes
    expected = centre.controls.groupby("scorer", sort=False)[["offset_minutes", "mae_minutes"]]
    assert drawn(error, "scorer") == [rows.to_numpy().tolist() for _, rows in expected]
    assert len(expected) == 3
