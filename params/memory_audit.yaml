# Parameters of `memory-audit`. As it stands, this file runs the example.

# repo: ../my-project
# revision: main  # without it, the files on disk
# folder: packages/web  # where the agents start; by default the top
# previous: outputs/last-audit  # a run folder or a git revision; by default the commit before

loader: auto
window_tokens: 200000
keep_newest: 5

# required:
#   reviewer: [ask for the failing test first]
#   AGENTS.md: [never force-push]
# baseline: {reviewer: 21000}
# cadence:
#   - {duty: archive old entries, period: 15 checkpoints, last: S166}
#   - {duty: reread the shared rules, period: 30 days, last: "2026-02-01"}
# as_of: [S185, "2026-03-09"]
