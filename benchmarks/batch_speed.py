"""A batch of 48 small pandas and matplotlib notebooks, each rendered to HTML, against its peers.

The fastest peer is ploomber-engine, which runs them all in one process. Install it with the `benchmarks` extra.
"""

import json
import os
import tempfile
from pathlib import Path

import nbformat

from timing import command

RUNS = 48
REPEATS = 3
LOOPED = 4  # The shell loop is slow, so it is timed on this many and scaled.

CELLS = [
    "import matplotlib.pyplot as plt\nimport numpy as np\nimport pandas as pd",
    "draw = np.random.default_rng(seed)\n"
    "frame = pd.DataFrame({'group': draw.integers(0, 8, 2000), 'value': draw.normal(size=2000)})\n"
    "means = frame.groupby('group')['value'].agg(['mean', 'std', 'size'])\nmeans",
    "frame['value'].cumsum().plot(title=f'Seed {seed}')\nplt.show()",
    "print(means['mean'].max())",
]

PEER = f"""
from nbconvert import HTMLExporter
from ploomber_engine import execute_notebook

exporter = HTMLExporter()
for seed in range({RUNS}):
    executed = execute_notebook("small.ipynb", f"{{seed}}.ipynb", parameters={{"seed": seed}}, progress_bar=False)
    with open(f"{{seed}}.html", "w", encoding="utf-8") as file:
        file.write(exporter.from_notebook_node(executed)[0])
"""


def write_inputs(folder: Path) -> None:
    new = nbformat.v4
    cells = [
        new.new_code_cell("seed = 100", metadata={"tags": ["parameters"]}),
        *map(new.new_code_cell, CELLS),
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    nbformat.write(new.new_notebook(cells=cells, metadata={"kernelspec": kernel}), folder / "small.ipynb")
    runs = {"runs": [{"study": "small.ipynb", "grid": {"seed": list(range(RUNS))}, "reuse": True}]}
    (folder / "batch.yaml").write_text(json.dumps(runs), encoding="utf-8")


def shell_loop(folder: Path) -> float:
    seconds = 0.0
    for seed in range(LOOPED):
        seconds += command("papermill", "small.ipynb", "out.ipynb", "-p", "seed", seed, cwd=folder).seconds
        seconds += command("jupyter", "nbconvert", "--to", "html", "out.ipynb", cwd=folder).seconds
    return seconds * RUNS / LOOPED


def main() -> None:
    os.environ["PLOOMBER_STATS_ENABLED"] = "false"
    os.environ["PLOOMBER_VERSION_CHECK_DISABLED"] = "true"
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_inputs(folder)

        def batch(out: str, *options: object) -> float:
            return command("proofbook", "batch", "batch.yaml", "--out", out, *options, cwd=folder).seconds

        rounds = [
            (
                command("python", "-c", PEER, cwd=folder).seconds,
                batch(f"all-{n}"),
                batch(f"one-{n}", "--jobs", 1),
            )
            for n in range(REPEATS)
        ]
        peer, default, one = map(min, zip(*rounds, strict=True))
        print(f"ploomber-engine and nbconvert: {peer:.2f} s")
        print(f"by default: {default:.2f} s, {peer / default:.2f} times as fast")
        print(f"one job: {one:.2f} s, {peer / one:.2f} times as fast")
        print(f"the finished batch again, with reuse: {batch('all-0'):.2f} s")
        loop = shell_loop(folder)
        print(
            f"papermill and nbconvert in a shell loop: {loop:.0f} s; by default {loop / default:.0f} times as fast"
        )


if __name__ == "__main__":
    main()
