from invented import cohort_rows, save
from proofbook import read_cohort
from proofbook.rectification.offset_sweep import figures
from proofbook.rectification.offset_sweep.sweep import Plan, run_sweep
from proofbook.rectification.scoring.scorers import built_in


def test_the_main_figure_plots_each_radius_against_the_offset():
    swept = run_sweep(read_cohort(save(cohort_rows(6))), built_in("centre"), Plan.of([-20, 0, 10], [15, 30]))
    in_window, top_1, _, error = (
        [line.get_xydata().tolist() for line in axes.lines if line.get_linestyle() == "-"]
        for axes in figures.sensitivity(swept.summary, 15).axes
    )
    assert in_window == [[[-20, 0], [0, 1], [10, 1]], [[-20, 1], [0, 1], [10, 1]]]
    assert top_1 == [[[-20, 0], [0, 1], [10, 0]]] * 2
    assert error == [[[-20, 20], [0, 0], [10, 10]]] * 2
