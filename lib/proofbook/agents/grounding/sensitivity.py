"""What a looser or a stricter rule would make of the same codes."""

import numpy as np
import pandas as pd

from proofbook.agents.corpus.counting import is_shaped
from proofbook.agents.corpus.verdicts import Rule
from proofbook.base.phrases import counted

_SWEEP_STEPS = 12


def substring_only(verdicts: pd.DataFrame) -> pd.DataFrame:
    """The codes that a substring check grounds, though no document holds them as a token."""
    wrong = verdicts[verdicts["substring_verdict"].eq("grounded") & verdicts["token_verdict"].eq("absent")]
    return wrong[["code", "substring_documents", "token_documents"]]


def ordinary_words(verdicts: pd.DataFrame) -> pd.DataFrame:
    """The grounded codes that are not shaped like identifiers."""
    shaped = verdicts["code"].map(is_shaped).astype(bool)
    return verdicts.loc[verdicts["verdict"].eq("grounded") & ~shaped, ["code", "documents"]]


def sweep(verdicts: pd.DataFrame, known_good: pd.DataFrame, rule: Rule, total: int) -> pd.DataFrame:
    """The verdicts at other thresholds, from 1 document to all of them."""
    in_force = rule.threshold(total)
    steps = np.unique([*np.geomspace(1, total, _SWEEP_STEPS).round().astype(int), in_force])
    found, good = _found(verdicts), _found(known_good)
    grounded = np.searchsorted(found, steps)
    return pd.DataFrame(
        {
            "threshold": steps,
            "share": steps / total,
            "grounded": grounded,
            "inert": len(found) - grounded,
            "known_good_inert": len(good) - np.searchsorted(good, steps),
            "in_force": steps == in_force,
        }
    )


def margin(verdicts: pd.DataFrame, rule: Rule, total: int) -> str:
    """How far the threshold can move before a verdict does."""
    found, threshold = _found(verdicts), rule.threshold(total)
    low, above = found[found < threshold].max(initial=0) + 1, found[found >= threshold]
    reach = f"from {low:,} to {above[0]:,}" if len(above) else f"of {low:,} or more"
    return f"The threshold is {counted(threshold, 'document')}; any {reach} gives the same verdicts"


def _found(verdicts: pd.DataFrame) -> np.ndarray:
    """The sorted counts of the codes whose verdict the threshold decides."""
    return np.sort(verdicts.loc[verdicts["verdict"].isin(["grounded", "inert"]), "documents"].to_numpy(int))
