"""What ipywidgets last showed, as plain outputs. A report has no kernel behind it to keep them live."""

import html
from collections.abc import Callable
from typing import Any

_VIEW = "application/vnd.jupyter.widget-view+json"
_KEPT = ("_model_name", "value", "description", "children", "outputs", "max", "_options_labels", "index")

Output = dict[str, Any]


class Widgets:
    def __init__(self) -> None:
        self._states: dict[str, dict[str, Any]] = {}
        self._capturing: list[str] = []

    @property
    def capturing(self) -> str | None:
        """The output widget that is taking the cell's outputs, as in `with widget:`."""
        return self._capturing[-1] if self._capturing else None

    @staticmethod
    def shown_in(output: Output) -> str | None:
        model: str | None = output.get("data", {}).get(_VIEW, {}).get("model_id")
        return model

    def update(self, content: dict[str, Any]) -> None:
        data, widget = content.get("data"), content["comm_id"]
        state = data.get("state") if isinstance(data, dict) else None
        if isinstance(state, dict):
            self._states.setdefault(widget, {}).update({key: state[key] for key in _KEPT if key in state})
            if "msg_id" in state:
                self._capturing = [each for each in self._capturing if each != widget]
                self._capturing += [widget] if state["msg_id"] else []

    def still(self, widget: str, captured: Callable[[str], list[Output]]) -> list[Output]:
        state = self._states.get(widget, {})
        kind = str(state.get("_model_name", "")).removesuffix("Model")
        if kind == "Output":
            return [*state.get("outputs", []), *captured(widget)]
        if "children" not in state:
            return [_text(_worded(kind, state))]
        parts = [
            each
            for child in state["children"]
            for each in self.still(child.removeprefix("IPY_MODEL_"), captured)
        ]
        if kind == "HBox" and all(each.get("metadata") == {"widget": True} for each in parts):
            line = " ".join(each["data"]["text/plain"] for each in parts)  # As a progress bar's three parts.
            return [_text(line)]
        return parts


def _worded(kind: str, state: dict[str, Any]) -> str:
    value = state.get("value")
    if kind in ("HTML", "HTMLMath", "Label"):
        import nh3

        return html.unescape(nh3.clean(str(value), tags=set()))
    if kind.endswith("Progress"):
        done = round(20 * min((value or 0) / (state.get("max") or 1), 1))
        return "█" * done + "░" * (20 - done)
    if isinstance(state.get("index"), int):
        value = state["_options_labels"][state["index"]]
    about = " ".join(filter(None, [f"{kind or 'An interactive'} widget", state.get("description")]))
    return f"[{about}]" if value is None or kind == "Password" else f"[{about}, set to {value}]"


def _text(text: str) -> Output:
    return {"output_type": "display_data", "data": {"text/plain": text}, "metadata": {"widget": True}}
