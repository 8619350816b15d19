"""Agent runs: bundles, grounding, traces and the judge."""
