"""A sweep's finding in words. The lead figure's title, its caption and the headline all start from `lead`."""

from typing import TYPE_CHECKING

from proofbook.base.phrases import counted, shortened
from proofbook.rectification.offset_sweep.plan import Plan
from proofbook.rectification.offset_sweep.tables import MIN_CASES_FOR_A_CLAIM, error_standing, standing

if TYPE_CHECKING:
    from proofbook.rectification.offset_sweep.measure import OffsetSweep

# A zone must hold this many times its due before the scorer is said to lean to it.
LEAN = 1.5

LABELS = {
    "in_window": "Recorded minute in the window",
    "top_1": "Recorded minute ranked first",
    "top_3": "Recorded minute in the first three",
    "top_1_tied": "Recorded minute first or tied for first",
    "top_3_tied": "Recorded minute in the first three, counting ties",
    "mae_minutes": "Mean error of the first choice",
    "coverage": "Recorded minute in the top-scoring span",
    "width_minutes": "Width of the top-scoring span",
}
TERMS = {
    "scorer": "A program that ranks candidate birth minutes by how well they fit a person's life events.",
    "dasha": "The built-in scorer, which follows the planetary periods of Indian astrology.",
    "case": "One person, with a recorded birth time, which is taken as the truth, and dated life events.",
    "offset": "The error in a reported birth time: reported less recorded time, in minutes.",
    "window": "The candidate minutes, from one radius before the reported time to one radius after it.",
    "setting": "One offset with one radius: a cell of the sweep.",
    "guessing": "Picking a minute of the window at random.",
    "control": "A scorer that knows no astrology: it keeps the reported time, prefers round minutes or guesses.",
    "percentile points": "The recorded minute's place in its window, from 0 (last) to 100 (first). Guessing gives 50.",
    "ayanamsa": "The convention that fixes where the sidereal zodiac starts.",
}


def lean(result: "OffsetSweep") -> str | None:
    """The zone of the window, `edges` or `middle`, that draws the scorer's choices."""
    zones = result.zones
    drawn = (zones["low"] > zones["chance"]) & (zones["share"] >= LEAN * zones["chance"])
    if result.test.effect.low > 0:
        # A scorer that finds the truth piles up wherever the swept offsets put the truth.
        drawn &= zones["truth_share"] <= zones["chance"]
    if not drawn.any() or result.test.cases < MIN_CASES_FOR_A_CLAIM:
        return None
    return str(zones["zone"][zones["share"].where(drawn).idxmax()])


def lead(result: "OffsetSweep", beats_chance: bool | None) -> str:
    """What the scorer did, against chance. Without a verdict on `beats_chance` it gives the measurements alone."""
    cases, name = result.test.cases, shortened(result.scorer.name.rpartition("/")[2], 30)
    side = standing(result.error_saved, cases)
    cells = int((error_standing(result.sweep) == side).sum())
    error = "cannot be told from guessing"
    if side != "not distinguishable":
        where = (
            f"in {cells} of {counted(len(result.sweep), 'setting')}"
            if cells
            else "over all settings together"
        )
        error = f"is {side} than guessing {where}"
    if beats_chance is None:
        text = f"{name}'s mean error {error}"
    else:
        link = "and" if beats_chance == (side == "better") else "though"
        text = f"{name} {'beats' if beats_chance else 'is not shown to beat'} chance, {link} its mean error {error}"
    zone = lean(result)
    return f"{text}; it leans to the window's {zone}" if zone else text


def caption(result: "OffsetSweep", beats_chance: bool | None) -> str:
    outer = result.zones.set_index("zone")["share"]["edges"]
    return (
        f"On {counted(result.test.cases, 'case')}, {lead(result, beats_chance)}. "
        "Each column is a window radius. Top: how often the recorded minute comes first. "
        "Middle: how far the first choice is from it. Bottom: where in the window that choice falls, over "
        f"all offsets; {outer:.0%} fall in its outer tenth, where guessing puts 10%."
    )


def headline(result: "OffsetSweep", beats_chance: bool | None) -> str:
    sentences = [f"On {counted(result.test.cases, 'case')}, {lead(result, beats_chance)}"]
    if beats_chance is None and result.test.detectable > 0:
        effect, p = result.test.effect.value, result.test.p
        sentences.append(f"A person's own events add {effect:+.1f} percentile points (p = {p:.3g})")
    for best in result.against_controls.head(1).itertuples():
        if best.scorer_is != "not distinguishable":
            often = "more" if best.scorer_is == "better" else "less"
            sentences.append(
                f"It finds the recorded minute {often} often than the best control ({best.control})"
            )
    return ". ".join([*sentences, _reach(result.plan), "This is a sensitivity, not an accuracy."])


def _reach(plan: Plan) -> str:
    radius, total = plan.production_radius, len(plan.offsets)
    text = f"The ±{radius} minute window loses the truth once a reported time is over {radius} minutes off"
    if not (lost := total - len(plan.holding_truth)):
        return f"{text}, which no swept offset is"
    text += f", as at {lost} of {counted(total, 'offset')} swept"
    wide_enough = [f"±{each}" for each in plan.radii if each >= max(map(abs, plan.offsets))]
    return f"{text}; {wide_enough[0]} keeps it at all of them" if wide_enough else text
