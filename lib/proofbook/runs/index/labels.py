"""The parameters that vary over a grid, with values that tell its runs apart."""

from collections.abc import Mapping, Sequence
from pathlib import Path, PurePath
from typing import Any

Settings = dict[str, Any]


def varied_settings(
    given: Sequence[Mapping[str, Any]], public: Sequence[Mapping[str, Any]]
) -> list[Settings]:
    """For each run. `public` has its parameters as outputs may show them, where a path is only its name."""
    settings: list[Settings] = [{} for _ in given]
    for name in dict.fromkeys(name for each in given for name in each):
        pairs = [(real.get(name), seen.get(name)) for real, seen in zip(given, public, strict=True)]
        alike: dict[str, dict[str, Any]] = {}
        for real, seen in pairs:
            alike.setdefault(repr(seen), {})[repr(real)] = real
        if sum(map(len, alike.values())) < 2:
            continue
        distinct = {repr(seen): seen for _, seen in pairs}
        shown = dict(zip(distinct, _without_shared_keys([*distinct.values()]), strict=True))
        labels = {
            key: label
            for text, reals in alike.items()
            for key, label in zip(reals, _told_apart([*reals.values()], shown[text]), strict=True)
        }
        for each, (real, _) in zip(settings, pairs, strict=True):
            each[name] = labels[repr(real)]
    if len(settings) > 1 and not settings[0]:  # They differ only in how they were run, such as their kernel.
        return [{"run": number} for number in range(1, len(settings) + 1)]
    return settings


def _without_shared_keys(values: list[Any]) -> list[Any]:
    """Of mappings, such as a scorer's options, only what differs. A label has no room for the rest."""
    if len(values) < 2 or not all(isinstance(each, dict) for each in values):
        return values
    shared = [item for item in values[0].items() if all(item in each.items() for each in values)]
    return [dict(item for item in each.items() if item not in shared) for each in values]


def _told_apart(values: list[Any], seen: Any) -> list[Any]:
    """Paths get the one folder that distinguishes them, unless that is the user's name; the rest a number."""
    if len(values) == 1:
        return [seen]
    if all(isinstance(each, str) and PurePath(each).name == PurePath(str(seen)).name for each in values):
        above = [PurePath(each).parts[-1 - len(PurePath(seen).parts) :: -1] for each in values]
        for depth, folders in enumerate(zip(*above, strict=False)):
            if len(set(folders)) == len(values) and Path.home().name not in folders:
                return [f"{folder}/{'…/' if depth else ''}{seen}" for folder in folders]
    return [f"{seen} ({number})" for number, _ in enumerate(values, 1)]
