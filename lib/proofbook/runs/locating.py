"""Where a run's inputs are now. The run, or its whole project, may have been moved or copied."""

from dataclasses import dataclass
from pathlib import Path

from proofbook.base.places import LIBRARY, SHIPPED
from proofbook.study.inputs import Input
from proofbook.study.locations import InputLocations
from proofbook.study.stamp import Stamp


@dataclass(frozen=True)
class Found:
    root: Path  # that relative inputs start from
    places: list[Path | None]  # one for each of the stamp's inputs
    seen: InputLocations | None

    @property
    def is_as_it_ran(self) -> bool:
        return bool(self.seen and self.root == Path(self.seen.cwd))


def locate(stamp: Stamp, run: Path, inputs: Path | None = None) -> Found:
    """`inputs` comes first; then the project that the run lies in; then the working folder; then where it ran."""
    seen = InputLocations.recall(stamp.invocation)
    original = Path(seen.cwd) if seen else None
    run, inputs = run.resolve(), inputs and inputs.absolute()
    relative = [each for each in stamp.inputs if each.origin == "relative" and each.digest]
    options = [*filter(None, [inputs]), *run.parents, Path.cwd(), *filter(None, [original])]
    root = next(
        (
            option
            for option in options
            if (option == original and option.is_dir())
            or any(_marks_a_project(each, option / each.name) for each in relative)
        ),
        Path.cwd(),
    )
    was = (
        [Path(each) for each in seen.paths]
        if seen and len(seen.paths) == len(stamp.inputs)
        else [None] * len(stamp.inputs)
    )
    return Found(
        root, [_place(each, then, root, inputs) for each, then in zip(stamp.inputs, was, strict=True)], seen
    )


def _marks_a_project(record: Input, path: Path) -> bool:
    if record.kind == "commit":
        return (path / ".git").exists() or (path / "HEAD").exists()
    if record.name == "." or record.kind == "files":
        return record.kind != "names" and _holds_members(record, path)
    return path.exists()


def _holds_members(record: Input, folder: Path) -> bool:
    return any((folder / name).exists() for name, digest in record.members.items() if digest is not None)


def _place(record: Input, was: Path | None, root: Path, inputs: Path | None) -> Path | None:
    if record.origin == "shipped":
        return LIBRARY / record.name if (LIBRARY / record.name).exists() else SHIPPED / record.name
    name = Path(record.name)
    options = [inputs / name, inputs / name.name] if inputs else []
    if inputs and (inputs.name == name.name or record.kind == "commit" or _holds_members(record, inputs)):
        options.append(inputs)
    if inputs and record.digest and record.kind in ("file", "prefix", "notebook"):
        # Inputs from different folders may share a name.
        namesakes = [each for each in options if each.is_file()] + sorted(inputs.rglob(name.name))
        options = [each for each in namesakes if record.measured(each).digest == record.digest][
            :1
        ] + namesakes
    # The repeat command asks for outside inputs to be put in the working folder.
    options += [root / name] if record.origin == "relative" else [was] if was else [root / name]
    usable = (
        each
        for each in options
        if each.exists()
        and (record.kind != "files" or not any(record.members.values()) or _holds_members(record, each))
    )
    return next(usable, options[-1])
