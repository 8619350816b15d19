"""What the measures and terms of `sealed-holdout` are called for a reader."""

from proofbook.base.findings import Direction

DIAGNOSTIC = "diagnostic: not a release metric"

LABELS = {
    "top_1": "Recorded minute ranked first",
    "top_3": "Recorded minute in the first three",
    "top_1_tied": "First, or tied for it",
    "top_3_tied": "In the first three, ties counted",
    "mae_minutes": "Mean error of the first choice",
    "coverage": "Recorded minute in the scorer's span",
    "width_minutes": "Width of the scorer's span",
    "false_confirmation": "Confirmations that are wrong",
    "insufficient_rejected": "Not confirmed on one event alone",
    "confirmation_coverage": "Cases with a confirmed minute",
}
UNITS = {"mae_minutes": "minutes", "width_minutes": "minutes"}
# The tied measures have no direction: a scorer that ties every minute is perfect on them.
BETTER: dict[str, Direction] = {
    **dict.fromkeys(
        ("top_1", "top_3", "coverage", "insufficient_rejected", "confirmation_coverage"), "higher"
    ),
    **dict.fromkeys(("mae_minutes", "width_minutes", "false_confirmation"), "lower"),
}

TERMS = {
    "scorer": "A program that ranks possible birth minutes by how well they fit a person's dated life events.",
    "holdout": "People with a recorded birth time, on whom nobody has tuned the scorer.",
    "seal": "A record of the cohort, the scorer and its settings, made before any result was seen.",
    "ledger": "The list of every look at a sealed cohort, in order.",
    "blind": "The first look at a sealed cohort, with all as it was sealed, or a repeat with the same scores.",
    "diagnostic": "Not a first look at a sealed cohort, so it can guide work but cannot support a release.",
    "top_1": "The share of cases in which the scorer ranks the recorded birth minute first.",
    "top_3": "The share of cases in which the recorded minute is among the scorer's first three.",
    "mae_minutes": "The mean distance, in minutes, from the scorer's first choice to the recorded minute.",
    "gate": "A threshold that the scorer must meet, fixed before anyone looked.",
    "radius": "How many minutes a window of candidates reaches either side of its middle.",
    "placed window": "A window put so that the recorded minute is equally likely to be anywhere in it.",
    "confirmed": "The scorer's lead for one minute is clear enough to name that minute as the birth time.",
    "ayanamsa": "The offset between the tropical zodiac and the sidereal one that the scorer uses.",
}
