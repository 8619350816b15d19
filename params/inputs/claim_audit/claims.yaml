# The claims of project/report.md, an invented report. Paths start at project/.
pin:
  files: [plan.md, report.md]

claims:
  - id: archived-as-checked
    text: 8,679 B, checked as 31,781 − 23,102 from the same tool's output
    claimed: 8,679 B
    source: archiver.json
    measure:
      expression: before - after
      of:
        before: {json: archiver.json, at: bytes_before}
        after: {json: archiver.json, at: bytes_after}

  - id: archived-on-disk
    text: We archived 8,679 B
    claimed: 8,679 B
    source: archiver.json
    measure: {size: archive.md}

  - id: size-after
    text: 30,214 after archiving, still over the cap
    claimed: 30,214
    source: report.md
    measure: {size: notes.md}
    decision: "> 25600"

  - id: pass-rate
    text: The last round passed 92%
    claimed: 92%
    source: report.md
    measure:
      expression: passed / asked
      of:
        passed: {csv: rounds.csv, column: passed, row: -1}
        asked: {csv: rounds.csv, column: asked, row: -1}

  - id: pass-rate-trend
    text: The pass rate is rising
    claimed: rising
    source: report.md
    measure:
      - {csv: rounds.csv, column: pass_rate, row: -2}
      - {csv: rounds.csv, column: pass_rate, row: -1}

  - id: last-pull
    text: 4 days since the last pull
    claimed: 4 days
    source: report.md
    clock: true
    measure:
      days_since: {json: state.json, at: last_pull}

  - id: nightly-errors
    text: The nightly log shows 0 errors
    claimed: 0 errors
    source: report.md
    measure: {count: logs/nightly.log, pattern: ERROR}

  - id: archive-left-behind
    kind: attempt
    against: Archiving moved weeks 1 to 3 out
    text: Look for an archived week that is still in the notes
    claimed: 0
    measure: {count: notes.md, pattern: "^## Week [123]$"}

  - id: rounds-repeat
    kind: rerun
    text: Scoring the rounds again gives the same table
    files: [rounds.csv, rounds_rerun.csv]
