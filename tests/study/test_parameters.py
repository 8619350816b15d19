from pathlib import Path

import pytest

from proofbook import InputError
from proofbook.study.given import given_in
from proofbook.study.parameters import checked, declared_in, effective
from support import write_files

DECLARED = declared_in("""
# The file
# to read.
path: str | None = None
count: int | None = None  # How many; a # is fine here.
rate: float = 0.5
flag: bool = True
radii: list[int] = [15]
names: list[str] = []
claimed: dict[str, int] | None = None
node: Literal["mean", "true"] = "mean"
plain = 3
""")


def test_the_cell_gives_types_defaults_and_help():
    assert [(each.annotation, each.default, each.help) for each in DECLARED.values()][:2] == [
        ("str | None", None, "The file to read."),
        ("int | None", None, "How many; a # is fine here."),
    ]
    assert DECLARED["plain"].annotation == ""


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("path", "19:24", "19:24"),
        ("path", "1.10", "1.10"),
        ("path", "no", "no"),
        ("rate", "1e-3", 0.001),
        ("flag", "false", False),
        ("flag", "No", False),
        ("count", "null", None),
        ("count", "010", 10),
        ("radii", "[15, 30]", [15, 30]),
        ("radii", "15,30", [15, 30]),
        ("radii", "60", [60]),
        ("names", "[1.10, on]", ["1.10", "on"]),
        ("claimed", "{7: 1}", {"7": 1}),
        ("node", "True", "true"),
    ],
)
def test_the_declared_type_decides_how_text_is_read(name, text, value):
    write_files(".", {"p.yaml": f"{name.upper()}: {text}"})
    for given in (given_in(None, [(name, text)]), given_in(Path("p.yaml"), [])):
        read = effective(DECLARED, given)[name]
        assert (read, type(read)) == (value, type(value))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"radi": "1"}, "unknown parameter 'radi'; did you mean 'radii'"),
        ({"count": "1.5"}, "'count' must be int"),
        ({"rate": "nan"}, "'rate' must be float"),
        ({"flag": "maybe"}, "'flag' must be bool"),
        ({"path": 1.1}, "put quotes around it"),
        ({"rate": 1, "Rate": 2}, "given twice"),
    ],
)
def test_bad_values_are_refused(given, message):
    with pytest.raises(InputError, match=message):
        effective(DECLARED, given)


def test_a_pair_overrides_the_file_but_not_another_pair():
    write_files(".", {"p.yaml": "Rate: 1\ncount: 2"})
    assert checked(DECLARED, given_in(Path("p.yaml"), [("rate", "3")])) == {"count": 2, "rate": 3}
    with pytest.raises(InputError, match="given twice"):
        checked(DECLARED, given_in(None, [("rate", "3"), ("RATE", "4")]))


@pytest.mark.parametrize("cell", ["n: int = open('ran', 'w')", "n: open('ran', 'w') = 1"])
def test_reading_the_cell_runs_none_of_it(cell):
    assert effective(declared_in(cell), {"n": 2}) == {"n": 2}
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    "text", ["3", "-1", "1.10", "1e-3", "010", "True", "true", "None", "null", "a b", "", "[1]"]
)
def test_a_value_for_an_unannotated_parameter_is_what_papermill_would_pass(text):
    from papermill.cli import _resolve_type
    from papermill.iorw import read_yaml_file

    write_files(".", {"p.yaml": f"plain: {text}"})
    for given, expected in [
        (given_in(None, [("plain", text)]), _resolve_type(text)),
        (given_in(Path("p.yaml"), []), read_yaml_file("p.yaml")["plain"]),
    ]:
        value = checked(DECLARED, given)["plain"]
        assert (value, type(value)) == (expected, type(expected))


def test_any_python_declares_the_names_that_it_assigns():
    cell = "%matplotlib inline\nimport os\na, b = 1, 2\nif a:\n    c: Path = Path('x')\nd = [e for e in 'ab']"
    assert list(declared_in(cell)) == ["a", "b", "c", "d"]


def test_an_undeclared_name_is_known_only_if_the_notebook_reads_it_and_never_sets_it():
    assert checked({}, {"seed": 1}, ["print(seed)"]) == {"seed": 1}
    with pytest.raises(InputError, match="tag the cell"):
        checked({}, {"seed": 1}, ["seed = 0", "print(seed)"])
