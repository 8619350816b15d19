"""A user's scorer, imported from its own repository and called off the record."""

import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module, invalidate_caches
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from proofbook.base.errors import InputError, unknown
from proofbook.base.git import work_tree
from proofbook.base.observing import Seen, observing
from proofbook.base.sources import is_own_file
from proofbook.base.terminal import off_the_record
from proofbook.rectification.scoring.answers import Answer, Answers, Request, read_answer
from proofbook.rectification.scoring.cache import ScoreCache

# What the last import added, so that the next one starts clean and sees any edits.
_added_paths: list[str] = []
_loaded: dict["Source", Callable[[Request], Any]] = {}


@dataclass(frozen=True)
class Source:
    """Where a scorer is. Unlike the function, this can be sent to another process."""

    file: Path
    function: str
    root: Path
    module: str | None = None  # when it was named as one
    package: Path | None = None  # the top of that module's package

    @property
    def name(self) -> str:
        return f"{self.file.relative_to(self.root).as_posix()}:{self.function}"


def locate(spec: str, root: str | Path | None) -> Source:
    """Finds `path/to/file.py:function` or `module:function` without running it."""
    target, _, function = spec.rpartition(":")
    given_root = Path(root).expanduser().resolve() if root else None
    if given_root and not given_root.is_dir():
        raise InputError(f"scorer_root: no such folder: {root}")
    starts = [Path.cwd(), *filter(None, [given_root])]
    package = None
    if target.endswith(".py"):
        options = [start / Path(target).expanduser() for start in starts]
    else:
        top, *rest = target.split(".")
        found = PathFinder.find_spec(top, list(map(str, starts[::-1]))) or (
            top.isidentifier() and find_spec(top)
        )
        places = [*(found.submodule_search_locations or [found.origin or ""])] if found else []
        package = Path(places[0]).resolve() if places and places[0] else None
        inner = package and package.joinpath(*rest)
        options = [inner / "__init__.py", inner.with_suffix(".py")] if inner else []
    file = next((each.resolve() for each in options if each.is_file()), None)
    if file is None:
        raise InputError(
            f"scorer: no such {'file' if target.endswith('.py') else 'module'}: {target}; check the path"
        )
    folder = (package or file).parent
    chosen = given_root or (is_own_file(str(file)) and work_tree(folder)) or folder
    if not file.is_relative_to(chosen):
        raise InputError(f"scorer: {target} is not under scorer_root, {root}")
    return Source(file, function, chosen, target if package else None, package)


def import_function(source: Source, seen: Seen) -> Callable[[Request], Any]:
    """Imports afresh, so that every module is seen being read and none is left from before an edit."""
    _forget([source, *_loaded])
    _added_paths[:] = map(
        str, dict.fromkeys([source.root, (source.package or source.file).parent, source.file.parent])
    )
    sys.path[:0] = _added_paths
    invalidate_caches()
    with _guarded(source, seen, lambda: "while it was imported"):
        module = import_module(source.module) if source.module else _import_file(source)
    function: Callable[[Request], Any] | None = getattr(module, source.function, None)
    if not callable(function):
        own = [
            name
            for name, value in vars(module).items()
            if getattr(value, "__module__", "") == module.__name__
        ]
        raise InputError(f"{source.file.name}: {unknown('function', source.function, own)}")
    _loaded[source] = function
    return function


def loaded_function(source: Source, seen: Seen) -> Callable[[Request], Any]:
    return _loaded.get(source) or import_function(source, seen)


def answer(
    source: Source, seen: Seen, requests: Sequence[Request], case_ids: Sequence[str], cache: ScoreCache | None
) -> Answers:
    function = loaded_function(source, seen)

    def ask(numbers: Sequence[int], into: list[Answer]) -> None:
        fault = None
        with _guarded(source, seen, lambda: f"on case {case_ids[numbers[len(into)]]}"):
            for number in numbers:
                size = len(requests[number].candidates)
                # Real scorers raise when there is nothing to score, and no events favour no minute.
                returned = function(requests[number]) if requests[number].events else np.zeros(size)
                try:
                    into.append(read_answer(returned, size))
                except ValueError as error:
                    fault = f"scorer {source.name} returned {error}, on case {case_ids[number]}"
                    break
        if fault:
            raise InputError(fault)

    rows: list[Answer] = []
    if cache:
        rows = cache.answers(requests, ask)
    else:
        ask(range(len(requests)), rows)
    return Answers(*map(np.array, zip(*rows, strict=True)))


def _forget(sources: list[Source]) -> None:
    for name, module in list(sys.modules.items()):
        spec = getattr(module, "__dict__", {}).get("__spec__")
        place = spec and (spec.origin or next(iter(vars(module).get("__path__", [])), None))
        if place and name != "__main__" and any(_belongs(str(place), source) for source in sources):
            del sys.modules[name]
    for path in _added_paths:
        if path in sys.path:
            sys.path.remove(path)
    _loaded.clear()


def _belongs(place: str, source: Source) -> bool:
    if not place.startswith(str(source.root)):
        return False
    own = is_own_file(place) or (Path(place).is_dir() and "site-packages" not in place)
    return own or bool(source.package and Path(place).is_relative_to(source.package))


def _import_file(source: Source) -> ModuleType:
    folders = [
        each for each in source.file.parents if each.is_relative_to(source.root) and each != source.root
    ]
    if folders and all((each / "__init__.py").is_file() for each in folders):
        # Inside a package it may use relative imports, which need its full name.
        return import_module(".".join(source.file.relative_to(source.root).with_suffix("").parts))
    # A file called `random.py` must not take the place of a module that is already in use.
    name = source.file.stem if source.file.stem not in sys.modules else f"_scorer_{source.file.stem}"
    spec = spec_from_file_location(name, source.file)
    assert spec and spec.loader
    module = sys.modules[name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@contextmanager
def _guarded(source: Source, seen: Seen, when: Callable[[], str]) -> Iterator[None]:
    """The scorer's prints and exception text may hold a birth, so they go to the terminal and are not saved."""
    with off_the_record():
        try:
            with observing(seen):
                yield
            return
        except ModuleNotFoundError as error:
            message = (
                f"scorer {source.name} needs the package {error.name!r}, which is not installed here; "
                "install proofbook in the scorer's own environment, or set scorer_root"
            )
        except (Exception, SystemExit) as error:
            frames = [
                each for each in traceback.extract_tb(error.__traceback__) if _belongs(each.filename, source)
            ]
            place = f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames else ""
            print(f"The scorer said: {type(error).__name__}: {error}", file=sys.stderr)
            message = f"scorer {source.name} raised {type(error).__name__} {when()}{place}"
            message += "; its own words went to the terminal only"
    raise InputError(message) from None
