"""The samples that lm-evaluation-harness writes with `--log_samples`: a line for each document and filter."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from proofbook.agents.round_comparison.logs.rows import Log, content
from proofbook.agents.round_comparison.run_table import Parameters
from proofbook.base.errors import InputError

_FILE_NAME = re.compile(r"samples_(.+)_(\d{4}-\d\d-\d\dT[\d.-]+)")
# Older versions do not list their metrics.
_USUAL_METRICS = ("acc", "acc_norm", "exact_match", "f1", "em")
# A sample's `perplexity` is the log-likelihood that the harness later turns into one.
_TRUE_NAMES = {"perplexity": "log_likelihood"}


def read(samples: Iterable[dict[str, Any]], source: Path) -> Log:
    """The files of one run share the time in their names, and so make one round."""
    named = _FILE_NAME.fullmatch(source.stem)
    log = Log("lm-evaluation-harness", named[1] if named else "", name=named[2] if named else "")
    documents: dict[tuple[str, Parameters], dict[str, float]] = {}
    for sample in samples:
        if "doc_id" not in sample:
            raise InputError(f"{source}: a line has no doc_id, so it is no sample of lm-evaluation-harness")
        asked = content(sample.get("doc"), str(sample.get("target")).strip())
        scores = documents.setdefault((str(sample["doc_id"]), asked), {})
        answer_filter = sample.get("filter", "none")
        for metric in sample.get("metrics") or [name for name in _USUAL_METRICS if name in sample]:
            name = _TRUE_NAMES.get(metric, metric) + ("" if answer_filter == "none" else f"_{answer_filter}")
            if isinstance(value := sample.get(metric), int | float):
                scores[name] = float(value)
            else:
                log.unread.add(name)
    for (document, asked), scores in documents.items():
        log.add(document, scores, parameters=asked)
    return log
