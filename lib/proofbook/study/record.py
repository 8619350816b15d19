"""`Study`: what a notebook tells about its inputs and findings, and the call that writes them down."""

import base64
import copy
import tempfile
from pathlib import Path
from typing import Any

import pandas as pd
from IPython.display import display
from matplotlib.figure import Figure

from proofbook.base import uses
from proofbook.base.findings import headline as with_causes
from proofbook.base.places import public_name
from proofbook.study import folder, parameters, pictures, summary, tables
from proofbook.study.findings import Findings
from proofbook.study.notebook import study_name
from proofbook.study.origins import Brief, Origins
from proofbook.study.stamp import Stamp


class Study(Findings):
    """One run of a notebook. Make it in the cell after the parameters, and end with `finish`.

    It checks the parameters in `namespace`, which is the notebook's `globals()`, and puts
    them back as their declared types.
    """

    def __init__(self, name: str, namespace: dict[str, Any]) -> None:
        super().__init__()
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
        self._origins.verifying = bool(self._brief and self._brief.verifying)
        uses.listener = self._origins

    input = staticmethod(uses.path)
    files = staticmethod(uses.files)
    repository = staticmethod(uses.repository)
    never_reuse = staticmethod(uses.never_reuse)
    example = staticmethod(uses.example)
    log = staticmethod(uses.log)
    is_verifying = property(lambda _: uses.is_verifying())

    def figure(self, name: str, figure: Figure, alt: str) -> None:
        super().figure(name, figure, alt)
        if figure.canvas.manager:
            from matplotlib import pyplot

            pyplot.close(figure)  # Or the inline backend would show it a second time.
        # Nobody watches a kernel of `proofbook run`, so there it is drawn only once its run id is known.
        draft = (
            {} if self._brief else pictures.rendered(figure, alt, self._origins.study, self.warning, ("png",))
        )
        self._show_figure(name, draft.get("png"), update=False)

    def finish(self, headline: str, compact: pd.DataFrame | None = None) -> folder.Run:
        """Writes the stamped run folder. `compact` is the table for `report.md`, by default the metrics."""
        stamp = self._origins.stamp(self._namespace)
        redact = self._origins.redactor()
        results = redact(
            summary.results(stamp, with_causes(headline, self.checks.values()), **self.results())
        )
        rows = (
            summary.metric_rows(self.metrics) if compact is None else tables.text_rows(tables.flat(compact))
        )

        with tempfile.TemporaryDirectory() as scratch:
            built = Path(self._brief.build_in) if self._brief else Path(scratch, "run")
            summary.write_summaries(built, results, stamp, redact(rows))
            for name, frame in self.tables.items():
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

    def _write_figures(self, into: Path, stamp: Stamp) -> None:
        implementation = self.scopes.get("implementation", stamp.code_digest[:16])
        footer = f"{stamp.study} · run {stamp.id} · implementation {implementation}"
        for name, (figure, alt) in self.figures.items():
            files = pictures.rendered(figure, alt, footer + " · example" * stamp.example, self.warning)
            into.mkdir(exist_ok=True)
            for suffix, content in files.items():
                (into / f"{name}.{suffix}").write_bytes(content)
            self._show_figure(name, files["png"], update=True)

    def _show_figure(self, name: str, png: bytes | None, update: bool) -> None:
        figure, alt = self.figures[name]
        data = {"text/plain": alt} | ({"image/png": base64.b64encode(png).decode()} if png else {})
        about = {
            "image/png": {"alt": alt, "width": round(figure.get_figwidth() * 100)},
            "proofbook": "lead" if name == next(iter(self.figures)) else "figure",
        }
        display(data, raw=True, metadata=about, display_id=f"{id(self)}-{name}", update=update)


def _outputs(cwd: Path) -> Path:
    """JupyterLab starts a kernel in `notebooks/`, and the project's `outputs/` is beside that."""
    beside = cwd.parent / "outputs"
    return beside if cwd.name == "notebooks" and beside.is_dir() else cwd / "outputs"
