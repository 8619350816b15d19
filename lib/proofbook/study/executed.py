"""A notebook that has run: as it is stored, and as the results of one that recorded none."""

import json
import re
from typing import Any

from proofbook.base.digests import digest_value
from proofbook.base.phrases import uncoloured
from proofbook.study.notebook import has_tag
from proofbook.study.redaction import Redactor, each_text

# What differs between two runs that came out the same.
_ADDRESS = re.compile(r"(?<= at )0x[0-9a-fA-F]{6,}")
_TIMING = re.compile(r"^(CPU times: .*|Wall time: .*|.* per loop \(mean ± std\. dev\..*)\n?", re.MULTILINE)
_CELL_FILE = re.compile(r"^\S*ipykernel_\d+[/\\]\d+\.py", re.MULTILINE)
_GENERATED_ID = re.compile(r"[0-9a-f]{8}-?[0-9a-f-]{24,27}|T_[0-9a-f]{5}|\b[mp][0-9a-f]{10}\b|<dc:date>[^<]*")


def cleaned(document: dict[str, Any], redact: Redactor) -> dict[str, Any]:
    """Less this machine's paths and any secrets."""

    def shown(kind: str, data: Any) -> Any:
        if kind.startswith("image/") and not kind.endswith("xml"):
            return data
        return each_text(data, redact.markup if kind.endswith(("html", "xml")) else redact.text)

    def output(each: dict[str, Any]) -> dict[str, Any]:
        rest: dict[str, Any] = redact({key: value for key, value in each.items() if key != "data"})
        if rest.get("name") == "stderr" and "ipykernel_" in rest["text"]:
            rest["text"] = _CELL_FILE.sub("<cell>", rest["text"])
        return (
            rest | {"data": {kind: shown(kind, data) for kind, data in each["data"].items()}}
            if "data" in each
            else rest
        )

    cells = [
        cell
        | {"source": redact.text(cell["source"])}
        | ({"outputs": list(map(output, cell["outputs"]))} if "outputs" in cell else {})
        for cell in document["cells"]
    ]
    return document | {"cells": cells}


def all_shown(document: dict[str, Any]) -> list[str]:
    """For the run's id, which must differ wherever two reports would."""
    outputs = [each for cell in document["cells"] for each in cell.get("outputs", [])]
    return [_steady(each["text"] if "text" in each else json.dumps(each, sort_keys=True)) for each in outputs]


def outputs_as_results(document: dict[str, Any]) -> list[dict[str, Any]]:
    """What each cell showed, by its number in the user's notebook. Timings are no results.

    Nor are warnings and logs, which mostly tell the time.
    """
    own = [cell for cell in document["cells"] if not has_tag(cell, "injected-parameters")]
    # Results travel in the report, where these were asked not to be.
    own = [{} if has_tag(cell, "remove-cell") or has_tag(cell, "remove-output") else cell for cell in own]
    texts = ("\n".join(filter(None, map(_as_text, cell.get("outputs", [])))) for cell in own)
    return [{"cell": number, "text": text} for number, text in enumerate(texts, 1) if text]


def _as_text(output: dict[str, Any]) -> str:
    if output["output_type"] == "stream":
        return _steady(output["text"]) if output["name"] == "stdout" else ""
    if output["output_type"] == "error":
        return f"{output['ename']}: {_steady(output['evalue'])}"
    data = output["data"]
    if output["metadata"].get("widget") and "█" in data["text/plain"]:
        return ""
    text = data.get("text/markdown") or data.get("text/plain", "")
    rich = {kind: each for kind, each in data.items() if kind != "text/plain"}
    # Plain text stands for a table only if it is whole, and never for a picture.
    if (
        rich
        and not ('class="dataframe"' in rich.get("text/html", "") and "..." not in text)
        and "text/markdown" not in rich
    ):
        content = _GENERATED_ID.sub("", json.dumps(rich, sort_keys=True))
        text = f"{text} [{', '.join(sorted(rich))}: {digest_value(content)[:16]}]"
    return _steady(text)


def _steady(text: str) -> str:
    return _TIMING.sub("", _ADDRESS.sub("0x…", uncoloured(text))).strip("\n")
