"""The settings that every study of a scorer has: given, taken from a seal, or left at their defaults."""

import json
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from proofbook.base.errors import InputError
from proofbook.base.phrases import listed
from proofbook.base.secrets import MASK
from proofbook.rectification.scoring.controls import CONTROLS
from proofbook.rectification.scoring.implementation import BUILT_IN
from proofbook.rectification.scoring.scorers import Scorer, import_scorer

DEFAULTS: dict[str, Any] = {
    "ayanamsa": "lahiri",
    "node": "mean",
    "seed": 0,
    "benchmark_id": "proofbook",
    "skip_invalid": False,
    "scorer_options": None,
    "scorer_files": None,
}
_NEVER_GIVEN = {
    "own": ("ayanamsa", "node"),
    "dasha": ("scorer_root", "scorer_files"),
    "control": ("ayanamsa", "node", "scorer_options", "scorer_root", "scorer_files"),
}


def scorer_and_settings(
    scorer: str | Scorer | None, root: str | Path | None, given: dict[str, Any], sealed: dict[str, Any]
) -> tuple[Scorer, dict[str, Any]]:
    """The scorer, imported, and a value for each of `DEFAULTS`. `None` in `given` means unset."""
    if strange := given.keys() - DEFAULTS.keys():
        raise TypeError(f"unexpected argument {listed(sorted(strange))}")
    given = {name: value for name, value in given.items() if value is not None}
    if "seed" in given:
        given["seed"] = whole_number("seed", given["seed"])
    if isinstance(scorer, Scorer):
        return scorer, _settings_of_loaded(scorer, given)
    if not isinstance(scorer, str | None):
        raise InputError(
            'scorer must be text: a built-in\'s name, or "path/to/file.py:function". '
            "A function is saved in a file first, so that its code can be hashed"
        )
    if not scorer and sealed.get("scorer", "dasha") not in BUILT_IN:
        # A seal may come from someone else, so the code that it names is never run unasked.
        raise InputError(f"the cohort is sealed for the scorer {sealed['scorer']}; name it with -p scorer")
    spec = scorer or sealed.get("scorer", "dasha")
    usual = DEFAULTS | {name: sealed[name] for name in DEFAULTS.keys() & sealed.keys()}
    if _kind(spec) != _kind(sealed.get("scorer", spec)):
        usual |= {"scorer_options": None, "scorer_files": None}
    for name in _NEVER_GIVEN[_kind(spec)]:
        value = (given | {"scorer_root": root}).get(name)
        if value and value not in (usual.get(name), DEFAULTS.get(name)):
            advice = "put it in scorer_options, and read request.options" if ":" in spec else "leave it unset"
            raise InputError(f"the scorer {spec} is never given {name}, so it would change nothing; {advice}")
    settings = usual | given
    settings["scorer_options"] = _checked_options(settings["scorer_options"])
    if "scorer_options" not in given and MASK in json.dumps(settings["scorer_options"]):
        raise InputError(
            f"a seal keeps no secret, so give scorer_options again, with the real value for {MASK}: "
            f"{json.dumps(settings['scorer_options'])}"
        )
    if isinstance(settings["scorer_files"], str | Path):
        settings["scorer_files"] = [settings["scorer_files"]]
    sky = {name: settings[name] for name in ("ayanamsa", "node", "seed")}
    return import_scorer(spec, root=root, options=settings["scorer_options"], **sky), settings


def whole_number(name: str, value: object, least: int | None = None) -> int:
    """As JSON holds it, also when it comes from an array."""
    if isinstance(value, bool) or not isinstance(value, Real) or not float(value).is_integer():
        raise InputError(f"{name} takes whole numbers, not {value!r}")
    if least is not None and value < least:
        raise InputError(f"{name} must be {least} or more")
    return int(float(value))


def _settings_of_loaded(scorer: Scorer, given: dict[str, Any]) -> dict[str, Any]:
    held = {
        "ayanamsa": scorer.sky.ayanamsa,
        "node": scorer.sky.node,
        "seed": scorer.seed,
        "scorer_options": dict(scorer.options),
        "scorer_files": list(scorer.implementation.files) if scorer.files_are_listed else None,
    }
    for name in held.keys() & given.keys():
        if given[name] and given[name] not in (held[name], DEFAULTS[name]):
            raise InputError(
                f"a scorer that is loaded already keeps its {name}; give the scorer by name instead"
            )
    return DEFAULTS | given | held


def _kind(spec: str) -> str:
    return "own" if ":" in spec else "control" if spec.lower() in CONTROLS else "dasha"


def _checked_options(options: object) -> dict[str, Any]:
    """As JSON holds them, so that a scorer gets the same from a call, a file or a seal."""
    try:
        plain = json.loads(json.dumps({} if options is None else options, allow_nan=False, default=_plain))
    except (TypeError, ValueError):
        plain = None
    if not isinstance(plain, dict):
        raise InputError("scorer_options must be a mapping of names to numbers, text, lists or mappings")
    return plain


def _plain(value: object) -> object:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, Path):
        return str(value)
    raise TypeError
