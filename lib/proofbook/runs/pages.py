"""The templates of the HTML pages, and the stamp that a report carries inside itself."""

import json
import re
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from proofbook.base.digests import digest_bytes
from proofbook.base.errors import InputError
from proofbook.base.files import parse_json, read_bytes
from proofbook.base.phrases import shown
from proofbook.study.folder import Run
from proofbook.study.stamp import parse_stamp

if TYPE_CHECKING:
    from jinja2 import Environment

_DIGEST = re.compile(rb'(?<=<meta name="proofbook-sha256" content=")[0-9a-f]*')


@cache
def _templates() -> "Environment":
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    loader = FileSystemLoader(Path(__file__).with_name("templates"))
    templates = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    templates.filters["shown"] = shown
    templates.filters["json"] = lambda value: json.dumps(value, ensure_ascii=False)
    templates.policies["json.dumps_kwargs"] = {}
    return templates


def page(template: str, **values: Any) -> str:
    return _templates().get_template(template).render(**values)


def with_own_digest(html: str) -> str:
    """Fills in the digest of the page as it is with that field blank."""
    data = html.encode(errors="backslashreplace")
    return _DIGEST.sub(digest_bytes(data).encode(), data, count=1).decode()


def is_altered(report: Path) -> bool:
    """Of a page that says it is a report."""
    data = read_bytes(report)
    found = _DIGEST.search(data)
    if not found and b"urn:proofbook" not in data:
        raise InputError(f"{report}: not a proofbook report, run folder or seal")
    return not found or found[0].decode() != digest_bytes(_DIGEST.sub(b"", data, count=1))


def embedded_run(report: Path) -> Run:
    """The stamp and results inside a report, which may have travelled without its folder."""
    html = read_bytes(report).decode(errors="replace")

    def embedded(name: str) -> Any:
        found = re.search(rf'<script type="application/json" id="{name}">(.*?)</script>', html, re.DOTALL)
        if not found:
            raise InputError(f"{report}: not a proofbook report, since it holds no stamp")
        return parse_json(found[1], report)

    return Run(report.parent, parse_stamp(embedded("stamp"), report), embedded("results"))
