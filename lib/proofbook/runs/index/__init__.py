"""`index.html`, `summary.csv` and `choice.csv`: every run that a batch has made in a folder, compared."""

from collections.abc import Sequence
from pathlib import Path

from proofbook.runs import history
from proofbook.runs.executors import Outcome
from proofbook.runs.index import page, sheets, state
from proofbook.runs.index.grids import assemble
from proofbook.runs.index.tries import adjusted_verdicts
from proofbook.study.publishing import locked

__all__ = ["adjusted_verdicts", "check_replaceable", "update"]


def check_replaceable(outputs: Path) -> None:
    """A page that no batch wrote, or that someone has edited since, is theirs."""
    with locked(outputs / state.FILE):
        state.read(outputs)


def update(outputs: Path, batch: str, outcomes: Sequence[Outcome]) -> Path:
    """Adds a batch's runs so far to those that the index already has, and writes it anew."""
    with locked(outputs / state.FILE):
        kept = {run.folder.relative_to(outputs).as_posix(): run for run in history.kept_runs(outputs)}
        known = state.read(outputs).with_batch(outputs, batch, outcomes, kept.keys())
        entries, grids = assemble(known, kept, current={outcome.job.key for outcome in outcomes})
        texts = page.render(entries, grids, kept), sheets.summary(entries), sheets.choices(grids)
        state.write(outputs, known, texts)
    return outputs / state.PAGES[0]
