"""The templates of the HTML pages, and the stamp that a report carries inside itself."""

import base64
import json
import re
import threading
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from proofbook.base.digests import digest_bytes
from proofbook.base.errors import InputError
from proofbook.base.files import parse_json, read_bytes
from proofbook.base.phrases import listed, shown
from proofbook.study.stamp import Stamp, parse_stamp

if TYPE_CHECKING:
    from jinja2 import Environment

_SHARED = Path(__file__).with_name("report") / "templates"
_DIGEST = re.compile(rb'(?<=<meta name="proofbook-sha256" content=")[0-9a-f]*')


@cache
def _templates(folder: Path) -> "Environment":
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    templates = Environment(
        loader=FileSystemLoader([folder, _SHARED]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters |= {
        "shown": shown,
        "listed": listed,
        "json": lambda value: json.dumps(value, ensure_ascii=False),
    }
    templates.policies["json.dumps_kwargs"] = {}
    script = (_SHARED / "tables.js").read_text(encoding="utf-8")
    templates.globals |= {
        "script": script,
        "script_digest": base64.b64encode(bytes.fromhex(digest_bytes(script.encode()))).decode(),
    }
    return templates


def page(template: Path, **values: Any) -> str:
    """`template` may extend page.html."""
    return _templates(template.parent).get_template(template.name).render(**values)


@cache
def compile_ahead() -> None:
    """The report's templates, in a thread, for a process that will only be waiting for a kernel."""

    def compile_all() -> None:
        templates = _templates(_SHARED)
        for name in templates.list_templates(["html"]):
            templates.get_template(name)

    threading.Thread(target=compile_all).start()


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


def embedded(report: Path, name: str) -> Any:
    """The stamp or the results inside a report, which may have travelled without its folder."""
    found = re.search(
        rb'<script type="application/json" id="%b">(.*?)</script>' % name.encode(),
        read_bytes(report),
        re.DOTALL,
    )
    if not found:
        raise InputError(f"{report}: not a proofbook report, since it holds no stamp")
    return parse_json(found[1].decode(errors="replace"), report)


def embedded_stamp(report: Path) -> Stamp:
    return parse_stamp(embedded(report, "stamp"), report)


def embedded_table(report: Path, name: str) -> bytes:
    found = re.search(
        rb'<a download="%b\.csv" href="data:text/csv;base64,([^"]*)"' % re.escape(name).encode(),
        read_bytes(report),
    )
    if not found:
        raise InputError(f"{report}: the table {name} does not travel in this file; give the run's folder")
    return base64.b64decode(found[1])
