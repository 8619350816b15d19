"""What a limit leaves of a file."""

import json
import shutil
import subprocess
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import proofbook as pb
from proofbook.agents.loading import cuts
from proofbook.agents.loading.loaders import agent_memory, openclaw
from support import write_files

MEMORY = ".claude/agent-memory/a/MEMORY.md"


@pytest.mark.parametrize(
    ("text", "kept", "first_lost"),
    [
        ("x\n" * 201, 200, 201),
        ("x\n" * 200, 200, None),
        (("x" * 125 + "\n") * 200, 198, 199),
        (("中" * 125 + "\n") * 200, 198, 199),
        (("x" * 125 + "\r\n") * 200, 196, 197),
        (("😀" * 125 + "\n") * 200, 99, 100),
        (("中" * 100 + "\n") * 200, 200, None),
        ("\n\n" + "x\n" * 200 + "\n\n", 200, None),
        ("\n\n" + "x\n" * 201, 200, 203),
        ("x" * 25_000, 1, None),
        ("x" * 25_001, 0, 1),
    ],
    ids=lambda value: f"{len(value)} characters" if isinstance(value, str) else None,
)
def test_claude_code_keeps_200_lines_within_25000_utf16_units(text, kept, first_lost):
    [row] = pb.memory_audit(write_files("repo", {MEMORY: text})).files.to_dict("records")
    assert (row["loaded_lines"], row["first_lost_line"]) == (kept, first_lost)
    assert row["bytes"] == len(text.encode())


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
def test_the_cut_agrees_with_javascripts_own_strings():
    script = """
    const cut = raw => {
      const text = raw.trim().split("\\n").slice(0, 200).join("\\n");
      const at = text.lastIndexOf("\\n", 25000);
      return text.length > 25000 ? text.slice(0, at > 0 ? at : 25000) : text;
    };
    console.log(JSON.stringify(JSON.parse(require("fs").readFileSync(0, "utf8")).map(t => cut(t).length)));
    """
    chance = Random(0)
    texts = [
        chance.choice(["", "\ufeff", " \n", "\x1c", "\u3000"])
        + chance.choice(["\n", "\r\n"]).join(
            chance.choice("xé中😀 ") * chance.randrange(width) for _ in range(chance.randrange(150, 250))
        )
        for width in range(100, 400, 5)
    ] + ["x" * 100 + "\n" + "y" * extra + "\nz" for extra in range(24_897, 24_902)]
    done = subprocess.run(
        ["node", "-e", script], input=json.dumps(texts).encode(), capture_output=True, check=True
    )
    loads = [cuts.load(text.encode(), agent_memory.RULE) for text in texts]
    # The last line that is kept keeps its newline here.
    kept = [cuts.measure(load.text.removesuffix(b"\n"), "UTF-16 units") for load in loads]
    assert kept == json.loads(done.stdout)


@given(
    st.lists(
        st.sampled_from(["# A", "- must é", "prose 😀", "", "```", "中" * 300]), min_size=1, max_size=12
    ),
    st.integers(1, 400),
    st.integers(0, 59_000),
    st.sampled_from(openclaw.LOADER.places),
)
def test_openclaw_keeps_whole_characters_from_both_ends_within_its_room(lines, times, used, place):
    data = "\n".join(lines * times).encode()
    load = cuts.load(data, place.rule, used)
    assert len(load.text.decode().encode("utf-16-le")) // 2 <= min(place.rule.cap, 60_000 - used)
    if load.lost_bytes:
        assert load.text.startswith(data[: load.lost.start])
        assert load.text.endswith(data[load.lost.stop :].rstrip())
        assert 0 < load.lost_bytes <= len(load.lost)
