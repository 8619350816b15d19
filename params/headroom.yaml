# Parameters of `headroom`. As it stands, this file runs the example.
# Give one source of your own: repo, logs or series.

# repo: ../my-project
# files: ["CLAUDE.md", "docs/agents/**/*.md"]  # instead of what the loader reads at start-up
# logs: ../my-project/runs
# series: headroom.csv

loader: claude-code
window_tokens: 200000
bytes_per_token: 3.0

# target_tokens: 150000
# expect: falling
# claimed: {S153: 181228, S159: 172247}
