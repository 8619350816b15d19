"""What counts as an import, and as a comment."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from proofbook.agents.loading import references


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("See @a.md: more", [(1, "a.md:")]),
        ("`@a.md`\n\n```\n\n@b.md\n\n```\n\n    @c.md\n\n<!--\n\n@d.md\n-->", []),
        ("write to me@example.org", []),
        ("---\nby: @x.md\n\nto: y\n---\none\n`two\nlines` @a.md#part", [(8, "a.md")]),
        ("- @my\\ file.md\r\n\r\n## @../b.md\r\n", [(1, "my file.md"), (3, "../b.md")]),
    ],
)
def test_what_counts_as_an_import(text, found):
    assert references.imports(text.encode()) == found


@given(
    st.lists(
        st.sampled_from(
            [
                "",
                "",
                "text",
                "@a.md",
                "    @b.md",
                "- @c.md",
                "  ```",
                "```",
                "~~~",
                "<!--",
                "-->",
                "<!-- a -->",
                "> x",
                "---",
            ]
        ),
        min_size=10,
        max_size=60,
    )
)
def test_parsing_in_passages_finds_what_one_parse_would(lines):
    text = "\n".join(["top", *lines])
    whole = references._passage(text.encode())
    assert references.imports(text.encode()) == whole.imports
    assert references.block_comments(text.encode()) == whole.comments
