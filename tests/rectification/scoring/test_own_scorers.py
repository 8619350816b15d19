import hashlib
import json
from pathlib import Path

import numpy as np
import pytest

from invented import cohort_rows, save
from proofbook import InputError, offset_sweep, read_cohort
from proofbook.rectification.scoring.scorers import import_scorer, tried
from support import commit, write_files

GRID = {"offsets": [-5, 0, 5], "radii": [10, 20], "shuffles": 0}
REPOSITORY = {
    "weights.json": '{"tilt": 1}',
    "shared/tilt.py": """
import json, pathlib
def tilt():
    return json.loads((pathlib.Path(__file__).parents[1] / 'weights.json').read_text())['tilt']
""",
    "src/beside.py": "SIGN = 1\n",
    "src/mine.py": """
from beside import SIGN
from shared.tilt import tilt
def score(request):
    return request.candidates.astype(float) * SIGN * tilt()
""",
    "unused.py": "",
}
USED = ["shared/tilt.py", "src/beside.py", "src/mine.py", "weights.json"]


@pytest.fixture
def cohort():
    return read_cohort(save(cohort_rows(10)))


def load(cohort, spec, **options):
    files = options.pop("files", None)
    return tried(import_scorer(spec, **options), cohort, np.arange(-10, 11), files)


def scorer_of(cohort, body, after=""):
    write_files(
        "own",
        {
            "s.py": f"import numpy as np\ndef score(request):\n    n = len(request.candidates)\n    {body}\n{after}\n"
        },
    )
    return load(cohort, "own/s.py:score")


def test_the_hash_covers_what_is_imported_or_read_by_the_published_recipe(cohort):
    commit("theirs", REPOSITORY)
    recipe = hashlib.sha256(b"".join(f"{name}\0{REPOSITORY[name]}\0".encode() for name in USED)).hexdigest()
    for scorer in (load(cohort, "theirs/src/mine.py:score"), load(cohort, "src.mine:score", root="theirs")):
        assert (list(scorer.implementation.files), scorer.implementation.digest) == (USED, recipe)
        assert scorer.scope["ayanamsa"] == "not declared"
    assert not list(Path("theirs").rglob("*.pyc"))


def test_loading_again_sees_an_edit_to_an_imported_module(cohort):
    commit("theirs", REPOSITORY)
    before = offset_sweep(cohort, load(cohort, "theirs/src/mine.py:score"), **GRID)
    write_files("theirs", {"src/beside.py": "SIGN =-1\n"})
    after = offset_sweep(cohort, load(cohort, "theirs/src/mine.py:score"), **GRID)
    assert (before.sweep["mae_minutes"][0], after.sweep["mae_minutes"][0]) == (5, 15)
    assert before.scorer.implementation.digest != after.scorer.implementation.digest


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_file_first_read_after_the_first_window_leaves_the_check_open(cohort, jobs):
    write_files("own", {"late.txt": ""})
    scorer = scorer_of(
        cohort,
        "n > 21 and open('own/late.txt').close(); open('own/log.txt', 'a').close(); return np.zeros(n)",
    )
    assert scorer.hash_check().status == "pass"
    offset_sweep(cohort, scorer, **GRID, jobs=jobs)
    assert (scorer.hash_check().status, [path.name for path in scorer.strays]) == ("open", ["late.txt"])


def test_scorer_files_replace_the_list_and_what_they_miss_is_named_in_the_report(run, cohort):
    commit("theirs", REPOSITORY)
    done = run(
        "offset-sweep",
        cohort="cohort.csv",
        scorer="theirs/src/mine.py:score",
        scorer_files=USED[:3],
        offsets=[0],
        radii=[5],
    )
    assert done.results["checks"]["implementation"]["status"] == "open"
    assert "weights.json" in done.results["checks"]["implementation"]["detail"]


def test_a_request_holds_the_documented_fields_and_nothing_that_names_the_case(cohort):
    body = "json.dump([list(vars(request)), vars(request.events[0]), str(request.candidates.dtype)], open('seen', 'w'))"
    scorer_of(cohort, f"import json; {body}; return np.zeros(n)")
    fields, event, dtype = json.loads(Path("seen").read_bytes())
    assert (fields, dtype) == (
        ["candidates", "latitude", "longitude", "utc_offset_hours", "events", "options"],
        "datetime64[s]",
    )
    assert event == {"id": "e1", "precision": "day"} | dict(
        zip(["date", "domain"], cohort.cases[0].events[0], strict=False)
    )


def test_a_pointwise_scorer_gives_the_same_sweep_in_fewer_calls(cohort):
    body = "open('calls', 'a').write('.'); return request.candidates.astype(int) * len(request.events[0].domain) % 17"
    plain = offset_sweep(cohort, scorer_of(cohort, body), **GRID)
    calls = len(Path("calls").read_bytes())
    sliced = offset_sweep(cohort, scorer_of(cohort, body, "score.pointwise = True"), **GRID)
    assert plain.trials.equals(sliced.trials)
    assert len(Path("calls").read_bytes()) - calls < calls * 0.6


def test_a_false_claim_to_be_pointwise_is_refused(cohort):
    scorer = scorer_of(cohort, "return -abs(np.arange(n) - n // 2)", "score.pointwise = True")
    with pytest.raises(InputError, match="says that it is pointwise, but case c0000"):
        offset_sweep(cohort, scorer, **GRID)


@pytest.mark.parametrize(
    ("interval", "coverage", "chance"), [("(0, n - 1)", 1, 1), ("(0, 0)", 0, 1 / 21), ("None", 0, 0)]
)
def test_a_scorers_own_interval_replaces_the_span(cohort, interval, coverage, chance):
    scorer = scorer_of(
        cohort, f"return {{'scores': np.arange(n), 'interval': {interval}}}", "score.pointwise = True"
    )
    result = offset_sweep(cohort, scorer, **GRID)
    assert result.scope["interval_rule"] == "the scorer's"
    assert result.reference[["coverage", "coverage_chance"]].tolist() == pytest.approx([coverage, chance])


def test_events_in_other_domains_are_left_out_and_counted(cohort):
    body = "assert all(event.domain == 'career' for event in request.events); return np.zeros(n)"
    scorer = scorer_of(cohort, body, "score.domains = ['career']; score.scope = {'ayanamsa': 'raman'}")
    offset_sweep(cohort, scorer, **GRID)
    others = sum(event.domain != "career" for case in cohort.cases for event in case.events)
    assert f"does not know: {others} events" in cohort.description(scorer.domains)
    assert scorer.scope == {"ayanamsa": "raman", "node": "not declared", "ephemeris": "not declared"}


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("return [float('nan')] * n", "NaN as a score, on case c0000"),
        ("return [1, 2]", "2 scores for 21 candidates, on case c0000"),
        ("return 'high'", "neither a list of numbers"),
        ("return {'scores': np.zeros(n), 'confirmed': n}", "invalid `confirmed`"),
        ("return {'scores': np.zeros(n), 'interval': (3, 1)}", "invalid `interval`"),
        ("raise SystemExit(0)", "raised SystemExit on case c0000"),
        ("import not_a_package", "needs the package 'not_a_package'.*install proofbook"),
        ("return (", "raised SyntaxError while it was imported"),
    ],
)
def test_a_faulty_scorer_stops_the_run_with_its_cause(cohort, body, cause):
    with pytest.raises(InputError, match=cause):
        scorer_of(cohort, body)


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("dasa", "did you mean 'dasha'"),
        ("no.py:f", "no such file"),
        ("no.where:f", "no such module"),
        ("s.py:scor", "did you mean 'score'"),
    ],
)
def test_a_scorer_that_is_not_there_is_named(cohort, spec, cause):
    write_files(".", {"s.py": "def score(request): ..."})
    with pytest.raises(InputError, match=cause):
        load(cohort, spec)


def test_what_a_scorer_prints_or_raises_goes_to_the_terminal_alone(cohort, capsys):
    """In a notebook, `sys.stdout` and the error's message are what is saved."""
    with pytest.raises(InputError, match="raised ValueError") as caught:
        scorer_of(cohort, "print('a birth'); raise ValueError('a birth')")
    assert "a birth" not in str(caught.value) + "".join(capsys.readouterr())
