"""The ways in which a notebook runs. Each knows its parameters and its source by different means."""

import pickle
from dataclasses import replace
from pathlib import Path
from typing import Any

from proofbook.base import observing
from proofbook.base.errors import InputError, nearest, unknown
from proofbook.base.secrets import said_in, secret_values
from proofbook.study import passes, publishing
from proofbook.study.context import RunContext
from proofbook.study.folder import Run, altered_outputs, load_run
from proofbook.study.inputs import STAMP
from proofbook.study.notebook import INJECTED_HEADING, digest_of_code
from proofbook.study.origins import Origins
from proofbook.study.parameters import checked, declared_in, without_defaults
from proofbook.study.session import Session
from proofbook.study.usage import used_by


class Way:
    """As it stands, a script with no kernel, where only what follows the `Study` can be seen."""

    context: RunContext | None = None
    is_watched = False
    next_step = ""

    def __init__(self, origins: Origins) -> None:
        self.origins = origins
        self.notebook_folder = origins.cwd

    def gather(self) -> None:
        """Completes `origins`, or raises `Draft`."""
        self.origins.unseen.add("the script that made the study")
        self.origins.observe(observing.Seen(), {})

    def completed(self, run: Run, target: Path) -> Run:
        """With every file that this way can give it."""
        return run


class Command(Way):
    """`proofbook run`, which knows the notebook, and adds the report once the last cell has run."""

    context: RunContext

    def __init__(self, session: Session, context: RunContext, study: str) -> None:
        super().__init__(Origins.told(context, study, Path(context.cwd)))
        self.context, self._session = context, session

    def gather(self) -> None:
        self.origins.observe(*used_by(self._session, self._session.executions))


class Papermill(Way):
    """It names neither notebook nor cells. But it runs each cell once, and injects after the parameters."""

    next_step = "For its report, run: proofbook report OUT.ipynb"

    def __init__(self, session: Session, origins: Origins, namespace: dict[str, Any]) -> None:
        super().__init__(origins)
        self._session = session
        sources = [each.source for each in session.executions]
        self._injected = next(
            (at for at in range(len(sources) - 1, 0, -1) if _is_injected(*sources[at - 1 : at + 1])), None
        )
        if self._injected:
            origins.declared, names = map(declared_in, sources[self._injected - 1 : self._injected + 1])
            for name in names.keys() - origins.declared.keys():  # papermill only warns, and runs on.
                raise InputError(unknown("parameter", name, origins.declared))
            origins.given = checked(origins.declared, {name: namespace[name] for name in names})
            namespace.update(origins.given)

    def gather(self) -> None:
        executions = self._session.executions
        if self._session.is_interactive and (
            any(each.cell_id for each in executions) or any(each.has_failed for each in executions)
        ):
            raise passes.Draft(f"this kernel was not told which notebook it runs. {passes.SAVE}")
        sources = [each.source for at, each in enumerate(executions) if at != self._injected]
        origins = self.origins
        origins.source, origins.said = digest_of_code(sources), said_in("\n".join(sources))
        for source in sources:  # Any of them could be the parameters cell.
            plain = {name: each.default for name, each in declared_in(source).items() if each.is_literal}
            origins.secrets |= {each for each in secret_values(plain, {}, origins.said) if len(each) > 3}
        origins.observe(*used_by(self._session, executions))

    def completed(self, run: Run, target: Path) -> Run:
        """The same run may be there already, with the report that this way cannot give it."""
        if (target / "report.html").is_file() and not altered_outputs(
            (earlier := load_run(target)).stamp, target
        ):
            return earlier
        self.origins.with_command(run.stamp, target)
        return run


def _is_injected(before: str, cell: str) -> bool:
    """People head their own cell `# Parameters` too. papermill's follows the one whose names it sets."""
    if not cell.startswith(INJECTED_HEADING) or any(
        each.annotation or each.help for each in declared_in(cell.removeprefix(INJECTED_HEADING)).values()
    ):
        return False
    declared = declared_in(before)
    return any(each.annotation for each in declared.values()) or any(
        nearest(name, declared) for name in declared_in(cell)
    )


class JupyterLab(Way):
    """A person runs cells in any order. The saved notebook gives the right one."""

    is_watched = True

    def __init__(self, session: Session, origins: Origins, name: str) -> None:
        super().__init__(origins)
        self._session, self._name = session, name
        self._made_in = session.executions[-1]

    def gather(self) -> None:
        origins = self.origins
        self._pass = passes.clean_pass(self._session, self._name, self._session.first_cwd)
        executions, ran = list(self._pass.executions.values()), self._pass.ran
        if self._made_in not in executions[self._pass.first :]:
            raise passes.Draft(f"the Study was made before the parameters cell last ran. {passes.RUN_ALL}")
        seen, files = used_by(self._session, executions)
        passes.check_unchanged(seen, files, self._session.reloaded, ran.code)
        self.notebook_folder = ran.path.parent
        origins.said = said_in(ran.code)
        # Values typed into the parameters cell are given, so it need not be saved for the stamp to hold.
        any_defaults = bool(ran.parameters) and without_defaults(ran.parameters_source) is not None
        origins.declared = self._pass.saved.parameters | ran.parameters
        if any_defaults:
            origins.given = {name: each.default for name, each in ran.parameters.items() if each.is_literal}
            saved = self._pass.saved.parameters
            origins.declared = ran.parameters | {
                name: saved[name] for name in origins.given.keys() & saved.keys()
            }
        origins.source = ran.digest_without_defaults if any_defaults else ran.digest
        origins.add("notebook", ran.path, "notebook", digest=origins.source, any_defaults=any_defaults)
        origins.observe(seen, files)
        if origins.source != (
            self._pass.saved.digest_without_defaults if any_defaults else self._pass.saved.digest
        ):
            self.next_step = "Save the notebook: until then, verify finds other source than what ran."

    def completed(self, run: Run, target: Path) -> Run:
        from proofbook.study.report import add_report

        executed = {
            index: {"outputs": self._session.collector.outputs(each.outputs), "execution_count": each.count}
            for index, each in self._pass.executions.items()
        }
        notebook = self._pass.ran.emptied()
        cells = [cell | executed.get(index, {}) for index, cell in enumerate(notebook.document["cells"])]
        return add_report(
            run,
            replace(notebook, document=notebook.document | {"cells": cells}),
            self.origins.redactor(run.folder.parent),
        )


def of(session: Session | None, study: str, namespace: dict[str, Any]) -> Way:
    if session and session.context:
        if (session.context.built / STAMP).exists():
            raise InputError(
                "a run holds one Study, and this notebook has finished one; use a batch for several"
            )
        session.way = way = Command(session, session.context, study)
        return way
    cwd = session.first_cwd if session else Path.cwd()
    # JupyterLab starts a kernel in `notebooks/`, and the project's `outputs/` is beside that.
    root = cwd.parent if cwd.name == "notebooks" and (cwd.parent / "outputs").is_dir() else cwd
    publishing.check_room(root / "outputs")
    if not session:
        return Way(Origins(study, root, cwd, "a script"))
    if name := session.notebook_name:
        return JupyterLab(session, Origins(study, root, cwd, "JupyterLab"), name)
    return Papermill(session, Origins(study, root, cwd, "papermill"), namespace)


def hand_over(session: Session) -> None:
    """Tells `proofbook run` all that its kernel was seen to use, with a `Study` or without one."""
    assert session.context
    with observing.unobserved():
        way = session.way or Command(session, session.context, "")
        way.gather()
        session.context.handed_over.write_bytes(pickle.dumps((way.origins, session.way is not None)))
