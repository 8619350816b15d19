"""The workflow in the docs, with its shell steps run as GitHub's runner would run them."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from support import PROJECT, commit, git, write_study

TEXT = re.search(r"```yaml\n(.*?)```", (PROJECT / "docs/ci.md").read_text(encoding="utf-8"), re.DOTALL)[1]
WORKFLOW = yaml.safe_load(TEXT)
CASES = """
import pandas as pd
from model import double
answers = pd.DataFrame({"item": range(40)})
answers["right"] = answers["item"].map(double) == 2 * answers["item"]
study.cases("answers", answers, key="item", measures={"right": "higher"})
"""


def pull_request(model):
    """A shallow checkout of the merge, as actions/checkout leaves it."""
    Path("origin").mkdir()
    write_study("origin/study.ipynb", CASES)
    commit("origin", {"model.py": "def double(x): return x + x\n"})
    git("origin", "switch", "-c", "change")
    commit("origin", {"model.py": f"def double(x): return {model}\n"})
    git("origin", "switch", "main")
    git("origin", "merge", "--no-ff", "change", "-m", "merge")
    depth = WORKFLOW["jobs"]["compare"]["steps"][0]["with"]["fetch-depth"]
    git(".", "clone", f"--depth={depth}", Path("origin").absolute().as_uri(), "checkout")
    return git("checkout", "rev-parse", "HEAD")


@pytest.mark.parametrize(
    ("model", "code", "title"), [("2 * x", 0, "no regression"), ("x * x", 3, "regression")]
)
def test_a_harmless_change_passes_and_a_regression_fails(model, code, title, tmp_path):
    env = (
        os.environ
        | WORKFLOW["env"]
        | {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "GITHUB_SHA": pull_request(model),
            "GITHUB_STEP_SUMMARY": str(tmp_path / "summary.md"),
            "RUNNER_TEMP": str(tmp_path / "temp"),
        }
    )
    assert WORKFLOW["defaults"]["run"]["shell"] == "bash"  # which is what turns pipefail on
    codes = [
        subprocess.run(["bash", "-eo", "pipefail", "-c", step["run"]], cwd="checkout", env=env).returncode
        for step in WORKFLOW["jobs"]["compare"]["steps"]
        if "run" in step and step["name"] != "Install"
    ]
    assert codes == [0, 0, code]
    assert Path("summary.md").read_text(encoding="utf-8").startswith(f"## mine: {title}\n")
    assert len(list(Path("temp/reports").glob("*/report.html"))) == 3


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_actionlint_accepts_it():
    subprocess.run(["actionlint", "-"], input=TEXT, text=True, check=True)
