"""A report shows what the notebook shows, or names what it cannot."""

import base64
import io
import json
import sys
from pathlib import Path

import pytest
from PIL import Image

from proofbook.study.outputs import CellOutputs, Collector
from proofbook.study.report import prose

PLOTLY = {"application/vnd.plotly.v1+json": {"data": [{"y": [1, 3, 2]}], "layout": {}}}
SPEC = {"data": {"values": [{"x": 1}, {"x": 3}]}, "mark": "tick", "encoding": {"x": {"field": "x"}}}
ALTAIR = {
    "text/html": f"<div></div><script>(function(spec) {{vegaEmbed(spec)}})({json.dumps(SPEC)}, {{}});</script>",
    "text/plain": "alt.Chart(...)",
}


def png():
    Image.new("RGB", (2, 2), "red").save(buffer := io.BytesIO(), "png")
    return buffer.getvalue()


def content(image):
    return base64.b64decode(image["src"].partition(",")[2])


def printed(text, name="stdout"):
    return {"output_type": "stream", "name": name, "text": text}


@pytest.mark.parametrize(
    ("cell", "display"),
    [
        (r"So $a_i * \frac{x}{y} * b_i$ holds.", "inline"),
        (r"$$\frac{x}{y}$$", "block"),
        ("Thus\n\\begin{align}\na &= \\frac{x}{y}\n\\end{align}", "block"),
        (r"$\begin{equation*}\frac{x}{y}\end{equation*}$", "block"),
        (r"<table><tr><td>$\frac{x}{y}$</td></tr></table>", "inline"),
        (r"$$\frac{x}{y} \text{ for $q$}$$", "block"),
        ({"shows": [{"text/latex": r"$\displaystyle \frac{x}{y}$", "text/plain": "x/y"}]}, "block"),
    ],
)
def test_maths_is_typeset(shown, cell, display):
    page = shown(cell)
    assert page.math["display"] == display
    assert [each.text for each in page.mfrac("mi")] == ["x", "y"]
    assert "$" not in page.text and not page.em


@pytest.mark.parametrize(
    "text", ["From $5 to $10.", "<div>From $5 to $10.</div>", "`$x$`", "<div><code>$x$</code></div>"]
)
def test_prices_and_code_are_not_maths(shown, text):
    page = shown(text)
    assert not page.math and page.text.count("$") == 2


def test_broken_maths_is_shown_as_written(shown):
    assert shown("$x^$").code.text == "x^"


def test_local_and_pasted_images_travel_in_the_page(shown):
    Path("my plot.png").write_bytes(png())
    pasted = {"a.png": {"image/png": base64.b64encode(png()).decode()}}
    source = '![a](my%20plot.png) <img src="my plot.png" width=60> ![b](attachment:a.png)'
    images = shown({"cell_type": "markdown", "source": source, "attachments": pasted})("img")
    assert list(map(content, images)) == [png()] * 3
    assert images[1]["width"] == "60"


def test_only_images_of_a_fitting_size_are_taken_from_disk(shown, monkeypatch):
    Path("notes.txt").write_text("private", encoding="utf-8")
    Path("large.png").write_bytes(png() * 2)
    monkeypatch.setattr(prose, "MAX_IMAGE_BYTES", len(png()))
    page = shown("![a](notes.txt) ![b](large.png)")
    assert not page.img and len(page.select(".not-drawn")) == 2


@pytest.mark.parametrize(
    ("cell", "named"),
    [
        ("![a](https://example.invalid/a.png)", "https://example.invalid/a.png: on the web"),
        ("![a](gone.png)", "gone.png: not found"),
        ('<video src="a.mp4"></video>', "An embedded video"),
        ({"shows": [{"text/html": '<iframe src="https://example.invalid"></iframe>'}]}, "An embedded iframe"),
        ({"shows": [{"application/pdf": "AA==", "text/plain": "<Doc at 0x12>"}]}, "application/pdf"),
        ({"shows": [{"text/html": "<div id='map'></div><script>draw()</script>"}]}, "needs a live notebook"),
        (
            {"shows": [PLOTLY]},
            'A Plotly chart. To draw it here, install the extra with pip install ".[charts]"',
        ),
        ({"shows": [ALTAIR]}, "An Altair chart. To draw it here, install"),
    ],
)
def test_what_cannot_be_drawn_is_named_in_its_place(shown, monkeypatch, cell, named):
    monkeypatch.setitem(sys.modules, "kaleido", None)
    monkeypatch.setitem(sys.modules, "vl_convert", None)
    assert named in shown(cell).select_one(".not-drawn").text


def test_an_altair_chart_is_drawn_by_its_own_renderer(shown):
    pytest.importorskip("vl_convert")
    image = shown({"shows": [ALTAIR]}).img
    assert Image.open(io.BytesIO(content(image))).width // 2 == int(image["width"]) > 20


def test_a_renderers_fault_costs_only_its_chart(shown, monkeypatch):
    monkeypatch.setitem(sys.modules, "kaleido", object())
    page = shown({"shows": [PLOTLY, printed("after")]})
    assert "could not draw" in page.select_one(".not-drawn").text and page.pre.text == "after"


@pytest.mark.parametrize("as_output", [False, True])
def test_html_keeps_its_look_and_loses_what_could_act(shown, as_output):
    html = (
        '<div style="color:red" onclick="act()"><b>bold</b><script>act()</script>'
        '<a href="javascript:act()">a</a><a href="data:text/html,act">b</a><form action="/act"></form>'
        '<meta http-equiv="refresh" content="0;url=/act"><link rel="stylesheet" href="/act.css"></div>'
    )
    page = shown({"shows": [{"text/html": html}]} if as_output else html)
    assert page.select_one('[style="color:red"] b').text == "bold"
    assert "act" not in str(page)


def test_a_drawing_in_html_becomes_one_image(shown):
    svg = '<svg xmlns="http://www.w3.org/2000/svg"><svg><rect/></svg><circle/></svg>'
    page = shown({"shows": [{"text/html": f"<p>before</p>{svg}<p>after</p>"}]})
    assert content(page.img).decode() == svg and page.text.strip() == "beforeafter"


def test_each_other_kind_of_output_is_shown(shown):
    error = {"output_type": "error", "ename": "E", "evalue": "v", "traceback": ["\x1b[31mKeyError\x1b[0m: 1"]}
    outputs = [
        {"image/png": base64.b64encode(png()).decode(), "text/plain": "<Figure>"},
        {"image/svg+xml": "<svg/>"},
        {"text/markdown": "**strong**"},
        {"application/json": {"k": 1}},
        printed("<b>text</b>\n"),
        printed("warned", "stderr"),
        error,
    ]
    page = shown({"shows": outputs}, {"cell_type": "raw", "source": "<raw>"})
    assert list(map(content, page("img"))) == [png(), b"<svg/>"]
    assert page.strong.text == "strong"
    assert [each.text for each in page.select("pre.text")] == ['{\n  "k": 1\n}', "<b>text</b>", "<raw>"]
    assert [each.text for each in page.select("pre.error")] == ["warned", "KeyError: 1"]


def test_a_long_output_says_that_it_scrolls(shown):
    assert "50 lines. Scroll" in shown({"shows": [printed("line\n" * 50)]}).text


@pytest.mark.parametrize(
    ("tag", "left"),
    [
        ("remove-cell", []),
        ("remove-input", ["result"]),
        ("remove_input", ["result"]),
        ("remove-output", ["source"]),
        ("other", ["source", "result"]),
    ],
)
def test_tags_remove_what_they_name(shown, tag, left):
    assert shown({"source": "source", "tags": [tag], "shows": [printed("result")]}).text.split() == left


def test_a_skipped_cell_says_so(shown):
    assert "did not run" in shown({"source": "1", "tags": ["skip-execution"]}).text


def test_code_is_highlighted_and_stays_text(shown):
    source = 'if a < b:\n    print("</pre><i>")'
    for block in shown({"source": source}, f"```python\n{source}\n```")("pre"):
        assert block.text.rstrip() == source and block.select_one(".k").text == "if"


def test_a_link_to_a_heading_finds_it(shown):
    page = shown("[see](#The-Data)", "## The Data")
    assert page.a["href"] == f"#{page.h2['id']}"


def test_widgets_show_what_they_last_held(shown):
    collector, cell = Collector(), CellOutputs()

    def set_state(widget, **state):
        collector.add(cell, "comm_msg", {"comm_id": widget, "data": {"state": state}})

    set_state("label", _model_name="HTMLModel", value="0/4")
    set_state("bar", _model_name="FloatProgressModel", value=0, max=4)
    set_state("row", _model_name="HBoxModel", children=["IPY_MODEL_bar", "IPY_MODEL_label"])
    set_state("slider", _model_name="IntSliderModel", value=3, description="n")
    set_state("password", _model_name="PasswordModel", value="hunter2")
    set_state("out", _model_name="OutputModel", msg_id="request")
    collector.add(cell, "stream", {"name": "stdout", "text": "inside"})
    set_state("out", msg_id="")
    for widget in ("row", "slider", "password", "out"):
        collector.add(
            cell, "display_data", {"data": {"application/vnd.jupyter.widget-view+json": {"model_id": widget}}}
        )
    set_state("bar", value=4)
    set_state("label", value="<b>4/4</b>")
    assert [each.text for each in shown({"shows": collector.outputs(cell)})("pre")] == [
        "█" * 20 + " 4/4",
        "[IntSlider widget n, set to 3]",
        "[Password widget]",
        "inside",
    ]
