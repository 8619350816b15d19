"""`Study`: what a notebook tells about its inputs and findings, and the call that writes them down."""

import base64
import copy
import math
import re
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from html import escape
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from IPython.display import display
from matplotlib.figure import Figure

from proofbook.base import git
from proofbook.base.errors import InputError, unknown
from proofbook.base.findings import BEST_TO_WORST, Check, Status
from proofbook.study import folder, parameters, pictures, summary, tables
from proofbook.study.notebook import study_name
from proofbook.study.origins import Brief, Origins
from proofbook.study.places import EXAMPLES, absolute, public_name
from proofbook.study.stamp import Stamp


class Study:
    """One run of a notebook. Make it in the cell after the parameters, and end with `finish`.

    It checks the parameters in `namespace`, which is the notebook's `globals()`, and puts
    them back as their declared types.
    """

    def __init__(self, name: str, namespace: dict[str, Any]) -> None:
        self._brief = Brief.take()
        if self._brief:
            declared = parameters.declared_in(self._brief.parameters_source)
        else:
            declared = parameters.declared_before(namespace.get("In", [])[:-1])
        values = parameters.effective(declared, {key: namespace[key] for key in declared})
        namespace.update(copy.deepcopy(values))
        self._namespace = namespace
        self._origins = Origins(study_name(name), Path.cwd(), declared, values)
        if self._brief:
            self._origins.add(
                "notebook", Path(self._brief.notebook), "notebook", digest=self._brief.notebook_digest
            )
        self._scope: dict[str, Any] = {}
        self._metrics: dict[str, dict[str, Any]] = {}
        self._checks: dict[str, Check] = {}
        self._tables: dict[str, pd.DataFrame] = {}
        self._figures: dict[str, tuple[Figure, str]] = {}
        self._warning = ""

    @property
    def is_verifying(self) -> bool:
        """Whether this is `verify --rerun`, which must leave no trace outside its own folder."""
        return bool(self._brief and self._brief.verifying)

    def example(self, name: str) -> Path:
        """The path of a bundled example input. The report then says that it is the example."""
        self._origins.example = True
        return EXAMPLES / name

    def input(
        self, role: str, path: str | Path, *, patterns: Sequence[str] = (), required: bool = True
    ) -> Path:
        """Records a file, or a folder with its listing, and returns the path to read.

        `patterns` narrow a folder, as `fnmatch` patterns over paths from it.
        """
        found = self._path(path)
        if required and not found.exists():
            raise InputError(f"{role}: no such file or folder: {path}; check the path")
        self._origins.add(role, found, "folder" if found.is_dir() else "file", patterns=list(patterns))
        return found

    def files(self, role: str, root: str | Path, names: Iterable[str]) -> None:
        """Records just these files under `root`, and which of them are missing."""
        self._origins.add(role, self._path(root), "files", members=dict.fromkeys(names))

    def repository(self, role: str, path: str | Path, revision: str | None = None) -> str:
        """Records a git repository by the commit that `revision` names, and returns that commit."""
        commit = git.resolve_commit(Path(path).expanduser(), revision)
        self._origins.add(role, self._path(path), "commit", digest=commit, revision=revision)
        return commit

    def log(self, role: str, path: str | Path, size: int) -> None:
        """Records the first `size` bytes of a file that only grows, so later entries leave the run intact."""
        self._origins.add(role, self._path(path), "prefix", size=size)

    def never_reuse(self, reason: str) -> None:
        """For a run that depends on more than it can record, such as a work tree or a command."""
        self._origins.never_reused = reason

    def scope(self, **facts: Any) -> None:
        """What the numbers hold for. `compare` calls runs of different scope not comparable."""
        self._scope |= _plain(facts)

    def metric(
        self,
        name: str,
        value: float | None,
        low: float | None = None,
        high: float | None = None,
        *,
        n: int | None = None,
        chance: float | None = None,
        unit: str | None = None,
    ) -> None:
        """A number, with its interval, denominator and chance level where it has them. `None` is n/a."""
        extras = _plain({"n": n, "low": low, "high": high, "chance": chance, "unit": unit})
        self._metrics[name] = {"value": _plain(value)} | {
            key: each for key, each in extras.items() if each is not None
        }

    def rate(self, name: str, hits: int, n: int, *, chance: float | None = None) -> None:
        """A metric of `hits` in `n`, with its 95% Wilson interval."""
        from proofbook.base.stats import wilson

        self.metric(name, *wilson(hits, n), n=n, chance=chance)

    def check(self, name: str, outcome: Check | Status | bool, detail: str = "") -> None:
        """A `Check`, or a status or truth value with the sentence behind it."""
        if isinstance(outcome, bool | np.bool_):
            outcome = "pass" if outcome else "fail"
        check = outcome if isinstance(outcome, Check) else Check(outcome, detail)
        if check.status not in BEST_TO_WORST:
            raise InputError(f"check {name!r}: {unknown('status', str(check.status), BEST_TO_WORST)}")
        self._checks[name] = check
        _show_text(f"{name}: {check.status}. {check.detail}", "check")

    def say(self, text: str) -> None:
        """Shows a sentence that was built from a result. It stays text, whatever it holds."""
        _show_text(text, "sentence")

    def warn_on_figures(self, text: str) -> None:
        """A warning that every figure carries, since figures travel without their report."""
        self._warning = text

    def table(self, name: str, frame: pd.DataFrame, caption: str = "") -> None:
        """Shows a frame, and keeps it as `tables/<name>.csv`."""
        kept = self._tables[_file_name(name)] = tables.flat(frame)
        display(
            {"text/html": tables.html_table(kept, name, caption), "text/plain": f"Table {name}"}, raw=True
        )

    def figure(self, name: str, figure: Figure, alt: str) -> None:
        """Shows a figure, and keeps it as PNG and SVG. The first one leads the report."""
        self._figures[_file_name(name)] = figure, alt
        if figure.canvas.manager:
            from matplotlib import pyplot

            pyplot.close(figure)  # Or the inline backend would show it a second time.
        # Nobody watches a kernel of `proofbook run`, so there it is drawn only once its run id is known.
        draft = (
            {}
            if self._brief
            else pictures.rendered(figure, alt, self._origins.study, self._warning, ("png",))
        )
        self._show_figure(name, draft.get("png"), update=False)

    def finish(self, headline: str, compact: pd.DataFrame | None = None) -> folder.Run:
        """Writes the stamped run folder. `compact` is the table for `report.md`, by default the metrics."""
        stamp = self._origins.stamp(self._namespace)
        redact = self._origins.redactor()
        checks = {name: asdict(check) for name, check in self._checks.items()}
        lead = next(
            ({"path": f"figures/{name}.png", "alt": alt} for name, (_, alt) in self._figures.items()), None
        )
        results = redact(
            summary.results(
                stamp, headline, scope=self._scope, metrics=self._metrics, checks=checks, figure=lead
            )
        )
        rows = (
            summary.metric_rows(self._metrics) if compact is None else tables.text_rows(tables.flat(compact))
        )

        with tempfile.TemporaryDirectory() as scratch:
            built = Path(self._brief.build_in) if self._brief else Path(scratch, "run")
            summary.write_summaries(built, results, stamp, redact(rows))
            for name, frame in self._tables.items():
                tables.write_csv(frame, built / "tables" / f"{name}.csv")
            self._write_figures(built / "figures", stamp)
            stamp = folder.write_stamp(stamp, built)
            if self._brief:
                return folder.Run(built, stamp, results)
            target = _outputs(self._origins.cwd) / stamp.study / stamp.id
            folder.publish(built, target)
        self.say(f"{results['headline']} Verdict: {results['verdict']}.")
        self.say(f"Saved as {public_name(target, target.parents[2])}")
        return folder.Run(target, stamp, results)

    def _path(self, path: str | Path) -> Path:
        return absolute(path, Path.cwd())

    def _write_figures(self, into: Path, stamp: Stamp) -> None:
        implementation = self._scope.get("implementation", stamp.code_digest[:16])
        footer = f"{stamp.study} · run {stamp.id} · implementation {implementation}"
        for name, (figure, alt) in self._figures.items():
            files = pictures.rendered(figure, alt, footer + " · example" * stamp.example, self._warning)
            into.mkdir(exist_ok=True)
            for suffix, content in files.items():
                (into / f"{name}.{suffix}").write_bytes(content)
            self._show_figure(name, files["png"], update=True)

    def _show_figure(self, name: str, png: bytes | None, update: bool) -> None:
        figure, alt = self._figures[name]
        data = {"text/plain": alt} | ({"image/png": base64.b64encode(png).decode()} if png else {})
        about = {
            "image/png": {"alt": alt, "width": round(figure.get_figwidth() * 100)},
            "proofbook": "lead" if name == next(iter(self._figures)) else "figure",
        }
        display(data, raw=True, metadata=about, display_id=f"{id(self)}-{name}", update=update)


def _show_text(text: str, role: str) -> None:
    html = f'<p class="tex2jax_ignore mathjax_ignore">{escape(text)}</p>'
    display({"text/html": html, "text/plain": text}, raw=True, metadata={"proofbook": role})


def _file_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w.-]*", name):
        raise InputError(f"{name!r} cannot name a table or figure; use letters, digits, '_' and '-'")
    return name


def _outputs(cwd: Path) -> Path:
    """JupyterLab starts a kernel in `notebooks/`, and the project's `outputs/` is beside that."""
    beside = cwd.parent / "outputs"
    return beside if cwd.name == "notebooks" and beside.is_dir() else cwd / "outputs"


def _plain(value: Any) -> Any:
    """As JSON holds it. Twelve digits keep a last-bit difference between machines out of the results."""
    value = value.tolist() if isinstance(value, np.generic | np.ndarray) else value
    if isinstance(value, float):
        return float(f"{value:.12g}") if math.isfinite(value) else None
    if isinstance(value, Mapping):
        return {str(key): _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return None if value is None or value is pd.NA else value if isinstance(value, int | str) else str(value)
