"""`Study`: one run of a notebook, from its parameters to its stamped folder."""

import base64
import os
import sys
import tempfile
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote

import pandas as pd
from IPython.display import display
from matplotlib.figure import Figure

from proofbook.base import findings, observing, uses
from proofbook.base.errors import InputError
from proofbook.base.places import public_name
from proofbook.study import pictures, publishing, session, ways
from proofbook.study.findings import Findings, show_text
from proofbook.study.folder import Run, flush_open_files
from proofbook.study.notebook import study_name
from proofbook.study.passes import Draft
from proofbook.study.writing import write_run


class Study(Findings):
    """One run of a notebook. Make it in a cell after the parameters, and end with `finish`.

    Parameters
    ----------
    name
        Of the study. Its runs go to `outputs/<name>/<id>`.
    namespace
        The notebook's `globals()`. Under plain papermill, the given parameters are checked in it.

    Examples
    --------
    >>> study = pb.Study("latency", globals())
    >>> study.rate("within_budget", 3, 4, better="higher")
    >>> run = study.finish("3 of 4 requests meet the budget.")  # doctest: +ELLIPSIS
    {...
    >>> run.results["metrics"]["within_budget"]["value"]
    0.75
    """

    def __init__(self, name: str, namespace: dict[str, Any]) -> None:
        super().__init__()
        self._is_finished = False
        self._scratch: tempfile.TemporaryDirectory[str] | None = None
        with observing.unobserved():
            self._way = ways.of(session.current(), study_name(name), namespace)
        uses.listener = self._way.origins

    input = staticmethod(uses.path)
    files = staticmethod(uses.files)
    repository = staticmethod(uses.repository)
    never_reuse = staticmethod(uses.never_reuse)

    def file(self, name: str) -> Path:
        """A path for a file of the run's own, such as a model. It ends up in the run folder's `files/`."""
        if not Path(name).parts or Path(name).anchor or ".." in Path(name).parts:
            raise InputError(f"study.file({name!r}): give a name inside the run folder, such as 'model.pkl'")
        if self._is_finished:
            raise InputError(
                f"study.file({name!r}) comes after finish(), which has stamped the folder; call it before"
            )
        path = self._built / "files" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def figure(self, name: str, figure: Figure, alt: str) -> None:
        """Shows a figure, and keeps it as PNG and SVG. `alt` is its caption. The first one leads the report."""
        super().figure(name, figure, alt)
        if figure.canvas.manager:
            from matplotlib import pyplot

            pyplot.close(figure)  # Or the inline backend would show it a second time.
        # Where nobody watches, it is drawn only once its run id is known.
        self._show_figure(
            name, pictures.draft(figure, self.warning) if self._way.is_watched else None, update=False
        )

    def finish(self, headline: str, compact: pd.DataFrame | None = None) -> Run | None:
        """Writes the stamped run folder. `compact` is the table for `report.md`, by default the metrics.

        The `cause` of each check that is open or fails is added to the headline. In JupyterLab, after
        anything but a clean pass through the notebook, it shows a draft, writes nothing and returns `None`.
        """
        headline = findings.headline(headline, self.checks.values())
        uses.listener = None
        with observing.unobserved():
            try:
                self._way.gather()
            except Draft as why:
                show_text(f"Draft: {headline}", "draft")
                show_text(f"Not saved, because {why}", "draft")
                return None
            if (self._built / "files").exists():
                flush_open_files()
            self._is_finished = True
            run = write_run(self._built, self._way.origins, self, headline, compact)
            for name in self.figures:
                self._show_figure(name, (run.folder / "figures" / f"{name}.png").read_bytes(), update=True)
            return run if self._way.context else self._published(run)

    @property
    def _built(self) -> Path:
        if self._way.context:
            return self._way.context.built
        self._scratch = self._scratch or tempfile.TemporaryDirectory()
        return Path(self._scratch.name, "run")

    def _published(self, run: Run) -> Run:
        sys.stdout.flush()
        target = self._way.origins.root / "outputs" / run.stamp.study / run.stamp.id
        run = self._way.completed(run, target)
        if run.folder != target:
            publishing.publish(run.folder, target)
        run = Run(target, run.stamp, run.results)
        name = public_name(run.report, self._way.origins.root)
        link = quote(Path(os.path.relpath(run.report, self._way.notebook_folder)).as_posix())
        text = f"{run.headline} Verdict: {run.verdict}."
        shown = {
            "text/plain": f"{text} Saved as {name}. {self._way.next_step}".strip(),
            "text/html": f'<p class="tex2jax_ignore mathjax_ignore">{escape(text)}</p>'
            f'<p>Saved as <a href="{link}">{escape(name)}</a>. {escape(self._way.next_step)}</p>',
        }
        about = {
            "proofbook": "saved",
            "invocation": run.stamp.invocation,
            "folder": public_name(target, self._way.origins.root),
        }
        display(shown, raw=True, metadata=about)
        return run

    def _show_figure(self, name: str, png: bytes | None, update: bool) -> None:
        figure, alt = self.figures[name]
        data = {"text/plain": alt} | ({"image/png": base64.b64encode(png).decode()} if png else {})
        about = {
            "image/png": {"alt": alt, "width": round(figure.get_figwidth() * 100)},
            "proofbook": "lead" if name == next(iter(self.figures)) else "figure",
            "name": name,
        }
        display(data, raw=True, metadata=about, display_id=f"{id(self)}-{name}", update=update)
