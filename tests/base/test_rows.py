import pytest

from proofbook.base.rows import ends, row_canvas


@pytest.mark.parametrize(
    ("text", "drawn"),
    [("abcdefghi", "abcdefghi"), ("abcdefghij", "abcd…ghij"), ("一二三四五", "一二…四五"), ("$x$", r"\$x\$")],
)
def test_a_long_name_keeps_both_ends(text, drawn):
    assert ends(text, 9) == drawn


def test_rows_that_are_left_out_are_owned_up_to():
    _, axes = row_canvas("", ["a", "b"], 2, file=(2, 1200), red_test=(3, 3))
    assert axes.get_title("left") == "Drawn: 2 of 1,200 files"
