# Parameters of `wave-audit`. As it stands, this file runs the example.

# repo: ../my-project
# wave: .claude/workflows/wave-7
# base: v1.4  # the commit before the wave
# roles: {implementer: write, reviewer: read-only}
# allowed: ["src/**", "tests/**"]
# counters:
#   search index: {before: 2415, after: 2415}

mode: ignored
