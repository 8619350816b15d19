"""Markdown, maths and other people's HTML, made safe and whole for a page that fetches nothing."""

import base64
import mimetypes
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from html import escape, unescape
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import nh3
from markdown_it import MarkdownIt
from markupsafe import Markup

MAX_IMAGE_BYTES = 10_000_000
MAX_HIGHLIGHTED_CHARACTERS = 20_000

_MATHML = """
    math semantics mrow mi mn mo ms mtext mspace mfrac msqrt mroot mstyle mpadded mphantom menclose msub
    msup msubsup munder mover munderover mmultiscripts mprescripts mtable mtr mtd
"""
_MATH_ATTRIBUTES = """
    display displaystyle mathvariant stretchy fence form minsize maxsize linethickness accent columnalign
    movablelimits scriptlevel lspace rspace mathcolor notation
"""
_ATTRIBUTES = """
    class id style title align valign width height colspan rowspan open color bgcolor value max for
    checked disabled hidden
"""
_TAGS = nh3.ALLOWED_TAGS | {
    "style",
    "font",
    "tfoot",
    "section",
    "label",
    "input",
    "progress",
    *_MATHML.split(),
}

_IMAGE = re.compile(r"<img\b[^>]*>")
_SVG_TAG = re.compile(r"<svg\b|(</svg>)")
_EMBEDDED = re.compile(r"<(iframe|video|audio|object|embed|canvas)\b", re.IGNORECASE)
_TAG_OR_FORMULA = re.compile(
    r"<(pre|code|style|script)\b.*?(</\1>|\Z)|<[^<>]*>|\\\$"
    r"|\$\$(?P<block>[^$<]+)\$\$|\$(?P<inline>[^$<\n]+)\$(?!\d)",
    re.DOTALL,
)
_DELIMITED = re.compile(r"\s*(?:\$\$?|\\\[|\\\()(.*?)(?:\$?\$|\\\]|\\\))\s*", re.DOTALL)


@dataclass(frozen=True)
class Images:
    """Where a cell's pictures come from: files beside the notebook, and those pasted into the cell."""

    folder: Path | None = None
    attachments: dict[str, Any] = field(default_factory=dict)

    def embedded(self, source: str) -> str | None:
        if source.startswith("data:image/"):
            return source
        name = unquote(source)
        for kind, data in self.attachments.get(name.removeprefix("attachment:"), {}).items():
            return f"data:{kind};base64,{''.join(data)}"
        kind = mimetypes.guess_type(name)[0] or ""
        if not self.folder or "//" in name or not name.isprintable() or not kind.startswith("image/"):
            return None
        file = self.folder / name
        return (
            data_address(kind, file.read_bytes())
            if file.is_file() and file.stat().st_size <= MAX_IMAGE_BYTES
            else None
        )


def data_address(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def not_drawn(what: str) -> Markup:
    return Markup('<span class="not-drawn">{}</span>').format(what)


def markdown(text: str, images: Images) -> Markup:
    return safe(_parser().render(text), images) if text.strip() else Markup()


def inline(text: str) -> Markup:
    return safe(_parser().renderInline(text), Images())


def highlighted(code: str, language: str) -> Markup:
    from pygments import format as formatted

    found = _highlighter(language.lower()) if len(code) <= MAX_HIGHLIGHTED_CHARACTERS else None
    return Markup(formatted(found[0].get_tokens(code), found[1]).rstrip("\n") if found else escape(code))


@cache
def _highlighter(language: str) -> tuple[Any, Any] | None:
    from pygments.formatters.html import HtmlFormatter
    from pygments.lexers import get_lexer_by_name
    from pygments.util import ClassNotFound

    try:
        return get_lexer_by_name(language), HtmlFormatter(nowrap=True)
    except ClassNotFound:
        return None


def latex(text: str) -> Markup:
    """An output of type text/latex: one formula, or text with formulas in it."""
    whole = _DELIMITED.fullmatch(text)
    if whole and "$" not in whole[1]:
        return safe(_maths(whole[1], {"display_mode": True}), Images())
    return markdown(text, Images())


def safe(html: str, images: Images) -> Markup:
    """Without scripts, forms or anything that would be fetched. What that costs is named in its place."""

    def image(match: re.Match[str]) -> str:
        source = re.search(r' src="([^"]*)"', match[0])
        if source and (address := images.embedded(unescape(source[1]))):
            return match[0].replace(source[0], f' src="{escape(address)}"')
        where = unescape(source[1]) if source else ""
        why = (
            "on the web, and this page fetches nothing"
            if "//" in where
            else f"not found beside the notebook, or over {MAX_IMAGE_BYTES // 10**6} MB"
        )
        return not_drawn(f"Image {where[:200]}: {why}")

    html = _EMBEDDED.sub(
        lambda tag: not_drawn(f"An embedded {tag[1]}, which cannot be shown offline") + Markup(tag[0]), html
    )
    return Markup(_IMAGE.sub(image, _cleaner().clean("".join(_with_drawings_as_images(html)))))


def _with_drawings_as_images(html: str) -> Iterator[str]:
    """Inside an image, an SVG can run no script."""
    depth = start = done = 0
    for tag in _SVG_TAG.finditer(html):
        if not tag[1]:
            start, depth = start if depth else tag.start(), depth + 1
        elif depth and not (depth := depth - 1):
            yield html[done:start]
            svg, done = html[start : tag.end()], tag.end()
            if "xmlns=" not in svg:
                svg = svg.replace("<svg", '<svg xmlns="http://www.w3.org/2000/svg"', 1)
            # Icons that refer to each other, as xarray's do, cannot stand as images.
            if not re.match(r"<svg[^>]*(width: ?0|display: ?none)", svg) and "<use " not in svg[:200]:
                yield f'<img alt="Drawing" src="{data_address("image/svg+xml", svg.encode())}">'
    yield html[done:]


def _maths(tex: str, options: dict[str, Any]) -> str:
    from latex2mathml.converter import convert

    # These only number or lay out the lines, and the converter knows them as `align*`.
    plain = re.sub(r"\\(begin|end)\{(align|aligned|eqnarray|gather|split)\*?\}", r"\\\1{align*}", tex)
    plain = re.sub(r"\\(begin|end)\{equation\*?\}|\\label\{[^}]*\}|\\nonumber", "", plain)
    plain = re.sub(r"\\text\{([^{}$]*)\$([^{}$]*)\$([^{}$]*)\}", r"\\text{\1} \2 \\text{\3}", plain)
    is_block = options.get("display_mode") or re.match(r"\s*\\begin\{(equation|align|eqnarray)", tex)
    try:
        return str(convert(plain, display="block" if is_block else "inline"))
    except Exception:  # It has an error type for each way in which TeX can be wrong, with no common base.
        return f"<code>{escape(tex)}</code>"


def _maths_in_html(html: str) -> str:
    """Jupyter typesets formulas inside a block of HTML too, such as a table."""

    def typeset(found: re.Match[str]) -> str:
        tex = found["block"] or found["inline"]
        return _maths(unescape(tex), {"display_mode": found["block"]}) if tex else found[0]

    return _TAG_OR_FORMULA.sub(typeset, html) if "$" in html else html


@cache
def _parser() -> MarkdownIt:
    from mdit_py_plugins.amsmath import amsmath_plugin
    from mdit_py_plugins.anchors import anchors_plugin
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    parser = MarkdownIt(
        "commonmark",
        {"highlight": lambda code, language, _: str(highlighted(code, language)) if language else ""},
    )
    parser.add_render_rule("html_block", lambda _, tokens, at, *__: _maths_in_html(tokens[at].content))
    parser.enable(["table", "strikethrough"])
    parser.use(anchors_plugin, max_level=6, slug_func=lambda title: title.replace(" ", "-"))  # As Jupyter's.
    parser.use(dollarmath_plugin, allow_digits=False, double_inline=True, renderer=_maths)
    return parser.use(amsmath_plugin, renderer=lambda tex: _maths(tex, {"display_mode": True}))


@cache
def _cleaner() -> nh3.Cleaner:
    def allowed(tag: str, name: str, value: str) -> str | None:
        is_refused = (name == "href" and value.strip().lower().startswith("data:")) or (
            name == "type" and value != "checkbox"
        )
        return None if is_refused else value

    return nh3.Cleaner(
        tags=_TAGS,
        clean_content_tags={"script", "iframe", "title"},
        attributes={
            "*": {*_ATTRIBUTES.split(), *_MATH_ATTRIBUTES.split()},
            "a": {"href"},
            "img": {"src", "alt"},
            "ol": {"start"},
            "input": {"type"},
        },
        attribute_filter=allowed,
        url_schemes={"http", "https", "mailto", "data", "attachment"},
    )
