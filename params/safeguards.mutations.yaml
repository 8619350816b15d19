# proofbook's own safeguards. From a checkout with the dev extra:
# proofbook run mutation-table -p mutations params/safeguards.mutations.yaml --check

- id: tie-break-by-position
  file: lib/proofbook/rectification/scoring/trials.py
  find: by_tie = np.argsort(ties, axis=1)
  replace: by_tie = np.argsort(0 * ties + abs(np.arange(ties.shape[1]) - ties.shape[1] // 2), axis=1)
  why: Ties would go to the middle of the window, which is where the truth is
  tests: tests/rectification/scoring/test_trials.py

- id: scorer-prints-are-saved
  file: lib/proofbook/rectification/scoring/own_scorer.py
  find: "with off_the_record():"
  replace: "if True:"
  why: A scorer that prints its request would put a birth in the report
  tests: &privacy tests/rectification/offset_sweep/test_sweep.py::test_no_output_holds_a_birth_though_the_scorer_prints_or_raises

- id: scorer-exception-is-saved
  file: lib/proofbook/rectification/scoring/own_scorer.py
  find: message += "; its own words went to the terminal only"
  replace: message += str(error)
  why: An exception's text may hold a birth
  tests: *privacy

- id: paths-are-kept
  file: lib/proofbook/study/redaction.py
  find: "lambda text: self._pattern.sub(self._replacement, text)"
  replace: "lambda text: text"
  why: Outputs would name the machine and its user
  tests: &record tests/study/test_record.py

- id: seal-ignores-the-scorer
  file: lib/proofbook/rectification/seal/seals.py
  find: 'if one["implementation_sha256"] != other["implementation_sha256"]:'
  replace: "if False:"
  why: An edited scorer would count as blind
  tests: &seals tests/rectification/seal/test_seals.py

- id: ledger-is-not-chained
  file: lib/proofbook/rectification/seal/ledger.py
  find: ' and entry["previous"] == previous'
  replace: ""
  why: A look could be cut from the middle of the ledger
  tests: *seals

- id: sweep-before-the-blind-run
  file: lib/proofbook/rectification/seal/protocol.py
  find: "if seal and not spend_seal:"
  replace: "if False:"
  why: A sweep would spend the seal unasked
  tests: *seals

- id: gates-on-centred-windows
  file: lib/proofbook/rectification/sealed_holdout/holdout.py
  find: return -minutes[[draw % len(minutes) for draw in draws]]
  replace: return 0 * minutes[[draw % len(minutes) for draw in draws]]
  why: A scorer that leans to the middle would pass the release gates
  tests: &holdout tests/rectification/sealed_holdout/test_holdout.py

- id: release-floors-always-pass
  file: lib/proofbook/rectification/seal/gates.py
  find: (table["value"] >= table["threshold"])
  replace: (table["value"] >= 0)
  why: top_1, top_3 and insufficient_rejected could not fail
  tests: *holdout

- id: release-ceilings-always-pass
  file: lib/proofbook/rectification/seal/gates.py
  find: table["value"] <= table["threshold"]
  replace: table["value"] >= 0
  why: mae_minutes and false_confirmation could not fail
  tests: *holdout

- id: g1-allows-a-table-cap
  file: lib/proofbook/evidence/repro_layers/gate.py
  find: 'if "cap" in manifest.model_fields_set:'
  replace: "if False:"
  why: One cap could stand for numbers of different layers
  tests: &gate tests/evidence/repro_layers/test_gate.py

- id: g2-allows-a-gap-without-direction
  file: lib/proofbook/evidence/repro_layers/gate.py
  find: "if gap.direction is None:"
  replace: "if False:"
  why: A gap need not say which way it pushes the number
  tests: *gate

- id: g3-split-is-free
  file: lib/proofbook/evidence/repro_layers/gate.py
  find: needed("L2")
  replace: '""'
  why: L2 could be claimed without the split's digest
  tests: *gate

- id: g4-data-is-free
  file: lib/proofbook/evidence/repro_layers/gate.py
  find: needed("L1")
  replace: '""'
  why: L1 could be claimed without the data's digest
  tests: *gate

- id: g5-metric-needs-no-definition
  file: lib/proofbook/evidence/repro_layers/gate.py
  find: "if needed and not has_ref:"
  replace: "if False:"
  why: L3 could be claimed on a metric's name
  tests: *gate

- id: html-is-not-escaped
  file: lib/proofbook/runs/pages.py
  find: autoescape=True
  replace: autoescape=False
  why: A heading could add a script to the report
  tests: *record

- id: table-cells-are-not-escaped
  file: lib/proofbook/study/tables.py
  find: list(map(escape, cells))
  replace: list(cells)
  why: A cell could add a script to the report
  tests: *record

- id: csv-formulas-are-live
  file: lib/proofbook/study/cells.py
  find: f"'{text}" if
  replace: text if
  why: A spreadsheet would run a cell that starts with =
  tests: *record

- id: markdown-is-not-escaped
  file: lib/proofbook/study/cells.py
  find: r"\\\g<0>"
  replace: r"\g<0>"
  why: Pasted into a task, someone's text could load an image
  tests: *record

- id: reuse-ignores-inputs
  file: lib/proofbook/runs/reuse.py
  find: if fresh and not altered_outputs
  replace: if not altered_outputs
  why: A batch would report on data that has since changed
  tests: &reuse tests/runs/test_batches.py::TestReuse

- id: reuse-ignores-versions
  file: lib/proofbook/runs/reuse.py
  find: " or changes_since(stamp.library, stamp.versions)"
  replace: ""
  why: A batch would keep the results of older software
  tests: *reuse

- id: notes-are-overwritten
  file: lib/proofbook/study/folder.py
  find: "if not force and (foreign := _own_and_foreign(folder)[1]):"
  replace: "if foreign := []:"
  why: A run would replace a report that someone has edited
  tests: *reuse

- id: commands-always-run
  file: lib/proofbook/evidence/claim_audit/measures.py
  find: "if not self._allow_commands:"
  replace: "if False:"
  why: Someone else's claims file could run a command
  tests: tests/evidence/claim_audit/test_claims.py::test_a_command_runs_only_when_allowed

- id: read-outside-root
  file: lib/proofbook/evidence/entries.py
  find: return found if found.is_relative_to(top) else None
  replace: return found
  why: Someone else's manifest or claims file could read any file
  tests: *gate

- id: flaky-test-kills
  file: lib/proofbook/evidence/mutation_table/mutation_runs.py
  find: "red := mutant.red - flaky"
  replace: "red := mutant.red"
  why: A flaky test would be taken for a witness
  tests: tests/evidence/mutation_table/test_mutations.py::test_a_flaky_test_kills_nothing

- id: negated-rule-counts-as-ignoring
  file: lib/proofbook/agents/wave_audit/ignores.py
  find: bool(pattern) and not pattern.startswith("!")
  replace: bool(pattern)
  why: A wrong order of ignore rules would pass the wave audit
  tests: tests/agents/wave_audit/test_wave_audit.py

- id: verdicts-are-served
  file: lib/proofbook/agents/corpus/bundle.py
  find: 'if _is_verdict(fields.get("type")):'
  replace: "if False:"
  why: The navigator would hand an agent the answer
  tests: tests/agents/corpus/test_navigator.py
