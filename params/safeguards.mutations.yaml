# proofbook's own safeguards. From a checkout with the dev extra:
# proofbook run mutation-table -p mutations params/safeguards.mutations.yaml --check

- id: verdicts-are-served
  file: lib/proofbook/agents/corpus/bundle.py
  find: 'if _is_verdict(fields.get("type")):'
  replace: 'if False:'
  why: The navigator would hand an agent the answer
  tests: tests/agents/corpus/test_navigator.py

- id: own-reads-ignored
  file: lib/proofbook/agents/corpus/replay.py
  find: for path in call.reads] or
  replace: for path in ()] or
  why: What a coding agent read with its own tools would go unseen
  tests: tests/agents/corpus/test_replay_of_traces.py::test_a_file_of_the_same_name_beside_the_corpus_is_not_its_document

- id: a-cut-passes-headroom
  file: lib/proofbook/agents/headroom/checks.py
  find: 'if cut.empty:'
  replace: 'if True:'
  why: Room that is left only because text is dropped would pass
  tests: tests/agents/headroom/test_history.py::test_a_cut_fails_for_as_long_as_it_lasts

- id: headroom-ignores-a-parameter
  file: lib/proofbook/agents/headroom/measure.py
  find: '    if chosen:

    '
  replace: '    if False:

    '
  why: A setting that changed nothing would seem to have been applied
  tests: tests/agents/headroom/test_history.py::test_a_parameter_that_the_loader_ignores_is_refused

- id: reversals-ignore-expect
  file: lib/proofbook/agents/headroom/series.py
  find: _SIGNS[expect] if expect else
  replace: _SIGNS[expect] if False else
  why: A series that goes wholly the wrong way would have no reversal
  tests: tests/agents/headroom/test_headroom.py::test_a_reversal_goes_against_expect_or_else_the_overall_direction

- id: copied-turns-count-again
  file: lib/proofbook/agents/headroom/transcripts.py
  find: (session.may_repeat and turn.id in seen)
  replace: 'False'
  why: A resumed conversation would count its parent's turns again
  tests: tests/agents/headroom/test_transcripts.py::test_a_resumed_conversation_adds_its_own_turns_and_no_start_up

- id: resumed-counts-as-start-up
  file: lib/proofbook/agents/headroom/transcripts.py
  find: ' and not session.is_fork'
  replace: ''
  why: A resumed conversation would look like a sudden cost at start-up
  tests: tests/agents/headroom/test_transcripts.py::test_a_resumed_conversation_adds_its_own_turns_and_no_start_up

- id: unread-transcript-passes
  file: lib/proofbook/agents/headroom/transcripts.py
  find: 'if session.bad_lines:'
  replace: 'if False:'
  why: A log with a lost line would pass as whole
  tests: tests/agents/headroom/test_transcripts.py::test_what_could_not_be_read_leaves_the_verdict_open

- id: working-folder-is-shown
  file: lib/proofbook/agents/headroom/transcripts.py
  find: _short(session.id or file.stem)
  replace: _short(session.folder or file.stem)
  why: A user's home folder would reach the report
  tests: tests/agents/headroom/test_transcripts.py::test_no_text_of_a_conversation_reaches_any_output

- id: turns-have-no-limit
  file: lib/proofbook/agents/headroom/transcripts.py
  find: 'if len(rows) > MAX_TURNS:'
  replace: 'if False:'
  why: A huge folder would exhaust memory
  tests: tests/agents/headroom/test_transcripts.py::test_too_many_turns_and_other_files_are_refused

- id: flat-curve-gives-comfort
  file: lib/proofbook/agents/headroom/wording.py
  find: 'if (since := flat_since(line)) is not None:'
  replace: 'if (since := None) is not None:'
  why: A curve that a cap holds level would look healthy
  tests: tests/agents/headroom/test_history.py::test_each_agent_in_use_has_a_line_and_the_headline_leads_with_cost_and_loss

- id: new-overflow-escapes-the-budget
  file: lib/proofbook/agents/loading/budget.py
  find: agents[measure].sum()
  replace: '0'
  why: Text lost by an agent that the base lacks would be in no metric that both runs have
  tests: tests/agents/headroom/test_history.py::test_a_budget_fails_what_a_change_adds_or_loses_and_passes_an_old_overflow

- id: skill-budget-is-not-applied
  file: lib/proofbook/agents/loading/listings.py
  find: 'if budget and size(paths, length) > budget:'
  replace: 'if False:'
  why: Descriptions that the agent shortens would pass
  tests: tests/agents/memory_audit/test_findings.py::test_skill_descriptions_over_their_budget_fail

- id: only-the-first-agent-is-audited
  file: lib/proofbook/agents/loading/loaders/__init__.py
  find: and each.gives_way_to not in used]
  replace: and each.gives_way_to not in used][:1]
  why: A file that one agent reads whole would hide what another cuts
  tests: tests/agents/memory_audit/test_findings.py::test_a_file_that_one_agent_reads_whole_is_cut_by_another

- id: ignored-parameter-is-accepted
  file: lib/proofbook/agents/loading/loaders/__init__.py
  find: if value and not any(
  replace: if False and not any(
  why: A cap that was set would silently not apply
  tests: tests/agents/loading/test_loaders.py::test_a_parameter_that_would_be_ignored_is_refused

- id: an-exclusion-is-allowed-too
  file: lib/proofbook/agents/loading/projects.py
  find: 'if each.startswith("!"):'
  replace: 'if False:'
  why: A file that the user meant to forbid would count as allowed
  tests: tests/agents/wave_audit/test_wave_audit.py::test_a_glob_that_git_would_misread_is_refused

- id: a-mistyped-folder-is-the-top
  file: lib/proofbook/agents/loading/projects.py
  find: 'if real is None or (real and not tree.is_folder(real)):'
  replace: 'if real is None:'
  why: A mistyped folder would give the numbers of the project's top
  tests: tests/agents/headroom/test_history.py::test_the_folder_must_be_one_of_the_project_however_it_is_spelt

- id: refused-repository-passes-as-a-folder
  file: lib/proofbook/agents/loading/projects.py
  find: 'with suppress(git.NoHistoryError):'
  replace: 'with suppress(InputError):'
  why: Git's refusal and its remedy would be hidden, and the history passed over
  tests: tests/base/test_git.py::test_a_repository_of_another_owner_is_refused_with_gits_remedy

- id: history-misses-a-new-import
  file: lib/proofbook/agents/loading/startup.py
  find: 'if not self._notes.still_hold(path):'
  replace: 'if self._notes.files.get(path) != self.tree.is_file(path):'
  why: A history would keep the old set of files after an edit that changed it
  tests: tests/agents/loading/test_startup.py::test_updates_agree_with_a_fresh_scan

- id: skipped-import-counts-as-loaded
  file: lib/proofbook/agents/loading/survey.py
  find: 'if imports.skips(path):'
  replace: 'if False:'
  why: An import that the agent skips would be reported as loaded
  tests: tests/agents/memory_audit/test_findings.py::test_a_file_that_was_meant_to_load_and_never_does_fails_with_its_reason

- id: imports-multiply-without-limit
  file: lib/proofbook/agents/loading/survey.py
  find: 'if self._visits > MAX_SOURCES:'
  replace: "if self._visits > MAX_SOURCES * 10:\n                return\n            if False:"
  why: A few small files could keep an audit running for hours
  tests: tests/agents/loading/test_loaders.py::test_imports_that_multiply_are_refused

- id: link-leads-out-of-the-project
  file: lib/proofbook/agents/loading/trees.py
  find: "                if not done:\n                    return None\n                done.pop()"
  replace: '                done.append(part)'
  why: A link or an import could put files outside the project into a report
  tests: tests/agents/loading/test_loaders.py::test_nothing_outside_the_project_is_read

- id: plan-moves-standing-rules
  file: lib/proofbook/agents/memory_audit/entries.py
  find: stamp = _stamp(span.heading, anywhere=is_memory)
  replace: stamp = ()
  why: The plan would archive rules as if they had grown old
  tests: tests/agents/memory_audit/test_findings.py::test_the_plan_moves_no_standing_rule

- id: new-memory-file-goes-unseen
  file: lib/proofbook/agents/memory_audit/inputs.py
  find: uses.listing("repo", project.root, [
  replace: print("repo", project.root, [
  why: A run would stay intact after a new memory file appeared
  tests: tests/agents/memory_audit/test_memory_audit.py::test_a_file_that_would_now_load_makes_a_run_stale_and_any_other_does_not

- id: machine-path-in-a-pointer
  file: lib/proofbook/agents/memory_audit/pointers.py
  find: is_private = status == "outside" and target.startswith("/")
  replace: is_private = False
  why: A path of someone's machine would be copied into the report
  tests: tests/agents/memory_audit/test_pointers.py::test_a_path_on_someones_machine_is_not_repeated

- id: rounds-labelled-without-holm
  file: lib/proofbook/agents/round_comparison/comparison.py
  find: 'elif p_adjusted < ALPHA:'
  replace: 'elif found.p < ALPHA:'
  why: Among several measures, chance would be called a gain
  tests: tests/agents/round_comparison/test_comparison.py::test_labels_and_checks_go_by_the_same_adjustment

- id: stopping-early-is-a-gain
  file: lib/proofbook/agents/round_comparison/comparison.py
  find: 'if test.confound and (doubt := test.confound()):'
  replace: 'if doubt := "":'
  why: A round that dies on hard tasks would look better
  tests: tests/agents/round_comparison/test_comparison.py::test_dying_without_a_score_on_tasks_that_were_solved_is_no_gain

- id: changed-task-is-paired
  file: lib/proofbook/agents/round_comparison/logs/inspect_ai.py
  find: parameters=content(*_question(sample)),
  replace: parameters=(),
  why: An easier question would pass for a better model
  tests: tests/agents/round_comparison/test_logs.py::test_tasks_that_one_round_lacks_or_that_changed_are_listed

- id: other-limits-are-comparable
  file: lib/proofbook/agents/round_comparison/logs/inspect_ai.py
  find: if name.endswith("_limit")
  replace: if False
  why: A higher token limit would pass for a fix
  tests: tests/agents/round_comparison/test_logs.py::test_a_higher_token_limit_does_not_pass_for_a_fix

- id: sample-limit-is-finished
  file: lib/proofbook/agents/round_comparison/logs/inspect_ai.py
  find: 'if sample.error or sample.limit:'
  replace: 'if sample.error:'
  why: A sample that hit its token limit would not count as dead
  tests: tests/agents/round_comparison/test_logs.py::test_a_sample_that_met_a_limit_or_an_error_died

- id: promptfoo-columns-are-merged
  file: lib/proofbook/agents/round_comparison/logs/promptfoo.py
  find: (model, prompt, result.prompt_idx)
  replace: (model, prompt, 0)
  why: Two settings of one provider would be averaged as repeats
  tests: tests/agents/round_comparison/test_logs.py::test_one_provider_that_is_listed_twice_makes_two_rounds

- id: usage-counts-for-each-row
  file: lib/proofbook/agents/traces/claude_code.py
  find: key = message.id or len(turns)
  replace: key = len(turns)
  why: Claude Code repeats a message's usage on each of its rows
  tests: tests/agents/traces/test_sessions.py::test_usage_counts_once_for_each_message_from_its_last_row

- id: sub-agents-join-the-main-agent
  file: lib/proofbook/agents/traces/claude_code.py
  find: '    if not row.is_sidechain:'
  replace: '    if True:'
  why: A sub-agent's context would be charged to the main agent
  tests: tests/agents/headroom/test_transcripts.py::test_sub_agents_are_kept_apart_and_compactions_are_marked

- id: codex-counts-repeat
  file: lib/proofbook/agents/traces/codex.py
  find: 'if totals != (totals := counts.total_token_usage or usage):'
  replace: 'if (totals := counts.total_token_usage or usage):'
  why: Codex writes the same count several times
  tests: tests/agents/traces/test_sessions.py::test_codex_repeats_its_counts_and_leaves_some_empty

- id: archive-unpacks-without-limit
  file: lib/proofbook/agents/traces/eval_archive.py
  find: sum(sizes) > MAX_UNPACKED_BYTES or
  replace: False or
  why: A small archive could fill the memory or take hours
  tests: tests/agents/round_comparison/test_logs.py::test_an_archive_that_unpacks_past_a_limit_is_refused_before_any_of_it_is_read

- id: broken-row-is-passed-over
  file: lib/proofbook/agents/traces/files.py
  find: '    if session.bad_lines:'
  replace: '    if False:'
  why: A trace with a lost row would give counts that look exact
  tests: tests/agents/traces/test_sessions.py::test_a_cut_is_told_from_a_broken_line

- id: grader-counts-as-agent
  file: lib/proofbook/agents/traces/inspect_logs.py
  find: return spent - grading if
  replace: return spent if
  why: A grader's tokens would be charged to the agent
  tests: tests/agents/traces/test_traces.py::test_a_graders_tokens_are_not_the_agents

- id: limit-is-an-answer
  file: lib/proofbook/agents/traces/inspect_logs.py
  find: read.error or read.limit or
  replace: read.error or
  why: A sample that was stopped would pass for one that answered
  tests: tests/agents/traces/test_traces.py::test_a_sample_that_hit_a_limit_has_no_answer

- id: log-line-has-no-limit
  file: lib/proofbook/agents/traces/sessions.py
  find: 'if len(line) >= MAX_LINE_BYTES:'
  replace: 'if False:'
  why: A line past the limit would be read in pieces, and lost
  tests: tests/agents/traces/test_sessions.py::test_a_line_past_the_limit_is_refused

- id: refusal-is-an-answer
  file: lib/proofbook/agents/traces/trace.py
  find: 'if stop_reason in NO_ANSWER:'
  replace: 'if False:'
  why: A refusal or a pause would pass for an answer
  tests: tests/agents/traces/test_traces.py::test_what_is_not_an_answer

- id: negated-rule-counts-as-ignoring
  file: lib/proofbook/agents/wave_audit/ignores.py
  find: bool(pattern) and not pattern.startswith("!")
  replace: bool(pattern)
  why: A wrong order of ignore rules would pass the wave audit
  tests: tests/agents/wave_audit/test_wave_audit.py::test_a_negated_match_is_not_ignored_though_check_ignore_exits_0

- id: git-settings-change-a-history
  file: lib/proofbook/base/git.py
  find: '"i18n.logOutputEncoding=UTF-8",'
  replace: ''
  why: A user's git configuration would garble the history
  tests: tests/base/test_git.py::test_no_setting_of_the_users_changes_a_result

- id: named-files-are-not-observed
  file: lib/proofbook/base/observing/code.py
  find: found = named_files(texts, active[0].named_folders, is_command)
  replace: found = {}
  why: What Arrow or DuckDB reads would be in no stamp
  tests: tests/base/test_observing.py::test_a_file_that_a_string_names_counts_unless_it_was_written

- id: old-bytecode-runs
  file: lib/proofbook/base/observing/files.py
  find: raise NoBytecodeError(path)
  replace: return
  why: The stamp would name source that did not run
  tests: tests/base/test_observing.py::test_a_module_is_recorded_as_it_was_loaded_whatever_bytecode_lies_there

- id: reads-are-not-observed
  file: lib/proofbook/base/observing/hooks.py
  find: '    "open": on_opened,

    '
  replace: ''
  why: An edited input would leave its run intact
  tests: tests/base/test_observing.py::test_a_file_is_an_input_only_if_bytes_from_before_were_read

- id: julian-read-as-gregorian
  file: lib/proofbook/base/spellings.py
  find: if julian and month is not None
  replace: if False and month is not None
  why: A Julian birth would be ten days early
  tests: tests/rectification/cohort/test_births.py::test_a_birth_is_the_right_instant

- id: first-of-two-sheets
  file: lib/proofbook/base/tables.py
  find: 'if wanted and len(whole) > 1:'
  replace: 'if False:'
  why: An outdated sheet would be read without a word
  tests: tests/base/test_tables.py::test_two_sheets_that_could_be_the_table_are_refused

- id: workbook-unpacks-without-limit
  file: lib/proofbook/base/workbooks.py
  find: '> MAX_UNPACKED_BYTES:'
  replace: '< 0:'
  why: A small workbook could unpack to gigabytes
  tests: tests/base/test_tables.py::test_a_workbook_is_limited_by_its_unpacked_size

- id: workbook-negative-time
  file: lib/proofbook/base/workbooks.py
  find: isinstance(cell, time) and days < 0
  replace: 'False'
  why: An offset of -10:00 would be read as 14:00
  tests: tests/base/test_tables.py::test_a_negative_time_keeps_its_sign

- id: converted-name-is-a-formula
  file: lib/proofbook/cli/cohorts.py
  find: .map(csv_text)
  replace: .map(str)
  why: A name could run as a formula in a spreadsheet
  tests: tests/rectification/cohort/test_converting.py::test_a_name_stays_text_in_a_spreadsheet

- id: regression-exits-0
  file: lib/proofbook/cli/comparing.py
  find: found.exit_code if check else 0
  replace: '0'
  why: A fall in accuracy would pass CI
  tests: tests/runs/comparing/test_compare.py::test_a_fall_in_accuracy_is_named_tested_and_fails_the_gate

- id: globs-are-not-stamped
  file: lib/proofbook/evidence/claim_audit/evidence_files.py
  find: 'if self._listed:'
  replace: 'if False:'
  why: A new file that a claim's glob matches would leave the run intact
  tests: tests/evidence/claim_audit/test_claims.py::test_the_stamp_holds_the_day_and_sees_a_file_that_a_glob_would_match

- id: the-day-is-not-pinned
  file: lib/proofbook/evidence/claim_audit/measure.py
  find: 'if reader.used_today and not today:'
  replace: 'if False:'
  why: A repeat on another day would give other verdicts
  tests: tests/evidence/claim_audit/test_claims.py::test_the_stamp_holds_the_day_and_sees_a_file_that_a_glob_would_match

- id: claim-without-measure-audits
  file: lib/proofbook/evidence/claim_audit/measure.py
  find: bool(claim and claim.measure)
  replace: bool(claim)
  why: An unedited draft would count as an audit of every number
  tests: tests/evidence/claim_audit/test_reports.py::test_a_claim_audits_one_number_and_only_with_a_measure

- id: commands-always-run
  file: lib/proofbook/evidence/claim_audit/readings.py
  find: 'if not self._allow_commands:'
  replace: 'if False:'
  why: Someone else's claims file could run a command
  tests: tests/evidence/claim_audit/test_claims.py::test_a_command_runs_only_when_allowed

- id: missing-source-holds
  file: lib/proofbook/evidence/claim_audit/verdicts.py
  find: 'if missing and finding.verdict == "held":'
  replace: 'if False:'
  why: A misspelt source would hide a circular measure
  tests: tests/evidence/claim_audit/test_claims.py::test_a_source_that_does_not_exist_never_holds

- id: fraction-ignores-its-total
  file: lib/proofbook/evidence/claim_audit/verdicts.py
  find: ' and total == claimed.out_of)'
  replace: )
  why: 12/12 would hold for 12 of 13
  tests: tests/evidence/claim_audit/test_claims.py::test_spelling_precision_and_tolerance

- id: circle-through-a-glob-holds
  file: lib/proofbook/evidence/claim_audit/verdicts.py
  find: sources.update(files.source_names(typed))
  replace: pass
  why: A claim measured from its own source would hold when the source is a glob or lies beside the claims file
  tests: tests/evidence/claim_audit/test_claims.py::test_a_circle_is_seen_however_the_source_is_named

- id: missing-file-passes-for-a-command
  file: lib/proofbook/evidence/claim_audit/verdicts.py
  find: ' and all(map(files.source_names, named))'
  replace: ''
  why: A missing source such as "test report.md" would pass for a command line
  tests: tests/evidence/claim_audit/test_claims.py::test_a_source_that_does_not_exist_never_holds

- id: read-outside-root
  file: lib/proofbook/evidence/entries.py
  find: return found if found.is_relative_to(top) else None
  replace: return found
  why: Someone else's manifest or claims file could read any file
  tests: tests/evidence/repro_layers/test_gate.py::test_a_file_outside_the_manifests_folder_is_not_read

- id: namesakes-are-one-test
  file: lib/proofbook/evidence/mutation_table/junit.py
  find: len({case.suites for case in namesakes}) > 1
  replace: 'False'
  why: Tests of one name in different suites would be taken for each other
  tests: tests/evidence/mutation_table/test_javascript.py::test_tests_of_one_name_are_different_tests

- id: workspace-leads-to-the-original
  file: lib/proofbook/evidence/mutation_table/node_packages.py
  find: within and within in folders
  replace: 'False'
  why: A JavaScript workspace's tests would never meet the mutation
  tests: tests/evidence/mutation_table/test_javascript.py::test_ignored_packages_are_found_and_a_workspace_leads_to_the_copy

- id: caches-reach-the-project
  file: lib/proofbook/evidence/mutation_table/node_packages.py
  find: not entry.name.startswith(".")
  replace: 'True'
  why: A test runner would write its cache into the user's node_modules
  tests: tests/evidence/mutation_table/test_javascript.py::test_ignored_packages_are_found_and_a_workspace_leads_to_the_copy

- id: flaky-test-kills
  file: lib/proofbook/evidence/mutation_table/trials.py
  find: red := mutant.red - flaky
  replace: red := mutant.red
  why: A flaky test would be taken for a witness
  tests: tests/evidence/mutation_table/test_mutations.py::test_a_flaky_test_kills_nothing

- id: g1-allows-a-table-cap
  file: lib/proofbook/evidence/repro_layers/gate.py
  find: 'if "cap" in manifest.model_fields_set:'
  replace: 'if False:'
  why: One cap could stand for numbers of different layers
  tests: tests/evidence/repro_layers/test_gate.py::test_reference_manifest

- id: g2-allows-a-gap-without-direction
  file: lib/proofbook/evidence/repro_layers/gate.py
  find: 'if gap.direction is None:'
  replace: 'if False:'
  why: A gap need not say which way it pushes the number
  tests: tests/evidence/repro_layers/test_gate.py::test_reference_manifest

- id: g3-split-is-free
  file: lib/proofbook/evidence/repro_layers/gate.py
  find: needed("L2")
  replace: '""'
  why: L2 could be claimed without the split's digest
  tests: tests/evidence/repro_layers/test_gate.py::test_reference_manifest

- id: g4-data-is-free
  file: lib/proofbook/evidence/repro_layers/gate.py
  find: needed("L1")
  replace: '""'
  why: L1 could be claimed without the data's digest
  tests: tests/evidence/repro_layers/test_gate.py::test_reference_manifest

- id: g5-metric-needs-no-definition
  file: lib/proofbook/evidence/repro_layers/gate.py
  find: 'if needed and not has_ref:'
  replace: 'if False:'
  why: L3 could be claimed on a metric's name
  tests: tests/evidence/repro_layers/test_gate.py::test_reference_manifest

- id: asserted-evidence-passes
  file: lib/proofbook/evidence/repro_layers/gate.py
  find: 'elif _is_declared(value):'
  replace: 'elif False:'
  why: A statement would pass for evidence
  tests: tests/evidence/repro_layers/test_gate.py::test_an_asserted_metric_does_not_earn_l3

- id: no-numbers-pass-the-gate
  file: lib/proofbook/evidence/repro_layers/gate.py
  find: 'if not manifest.rows:'
  replace: 'if False:'
  why: A run with no numbers would pass the gate
  tests: tests/evidence/repro_layers/test_gate.py::test_a_manifest_with_no_numbers_earns_no_layer

- id: calendar-unstated
  file: lib/proofbook/rectification/cohort/cases.py
  find: if not calendar and day < GREGORIAN_REFORM
  replace: if False and day < GREGORIAN_REFORM
  why: The calendar of an old date would be guessed
  tests: tests/rectification/cohort/test_births.py::test_a_birth_that_cannot_be_trusted_is_invalid

- id: event-precision-ignored
  file: lib/proofbook/rectification/cohort/cases.py
  find: 'if 0 < length < len(day):'
  replace: 'if False:'
  why: An event in 1990 would be one on 1 January
  tests: tests/rectification/cohort/test_births.py::test_an_event_has_its_stated_precision_and_calendar

- id: moved-birth-unnoticed
  file: lib/proofbook/rectification/cohort/cases.py
  find: '        self._note_moves(written, birth)'
  replace: '        pass'
  why: A repeat on moved births could pass for the blind run of an old seal
  tests: tests/rectification/cohort/test_births.py::test_a_cohort_sealed_in_format_1_still_opens_and_says_what_moved

- id: xml-entities-expanded
  file: lib/proofbook/rectification/cohort/converting/astro_databank.py
  find: '["start"]))'
  replace: '["start"], forbid_entities=False))'
  why: An export could declare entities
  tests: tests/rectification/cohort/test_converting.py::test_bad_xml_is_refused

- id: julian-day-unchecked
  file: lib/proofbook/rectification/cohort/converting/astro_databank.py
  find: 'if julian_day := clock.get("jd_ut"):'
  replace: 'if julian_day := "":'
  why: An entry whose date was misread would be kept
  tests: tests/rectification/cohort/test_converting.py::test_every_entry_and_event_is_kept_or_accounted_for

- id: events-after-death
  file: lib/proofbook/rectification/cohort/converting/convert.py
  find: if died and event.date
  replace: if False and event.date
  why: A posthumous book would count as a life event
  tests: tests/rectification/cohort/test_converting.py::test_every_entry_and_event_is_kept_or_accounted_for

- id: converted-cohort-names-people
  file: lib/proofbook/rectification/cohort/converting/convert.py
  find: cohort if names else cohort.drop(columns="name")
  replace: cohort
  why: Names would be written unasked
  tests: tests/rectification/cohort/test_converting.py::test_the_command_joins_events_by_name_and_overwrites_nothing

- id: namesakes-share-events
  file: lib/proofbook/rectification/cohort/converting/convert.py
  find: 'if not key or namesakes[key] != 1:'
  replace: 'if not key or not namesakes[key]:'
  why: Events that fit two charts would be dropped without a word
  tests: tests/rectification/cohort/test_converting.py::test_events_are_not_given_to_either_of_two_namesakes

- id: longitude-as-exponent
  file: lib/proofbook/rectification/cohort/coordinates.py
  find: 'if match := _LETTER_INSIDE.fullmatch(text):'
  replace: 'if match := _LETTER_INSIDE.fullmatch(text.replace("E", "?")):'
  why: 12e01 would be 120 degrees
  tests: tests/rectification/cohort/test_births.py::test_a_longitude_is_never_taken_for_a_power_of_ten

- id: dst-column-ignored
  file: lib/proofbook/rectification/cohort/offsets.py
  find: + (saving or 0)
  replace: + 0
  why: A summer birth would be an hour late
  tests: tests/rectification/cohort/test_births.py::test_a_birth_is_the_right_instant

- id: dst-contradicts-zone
  file: lib/proofbook/rectification/cohort/offsets.py
  find: 'if saving is not None:'
  replace: 'if False:'
  why: A dst column that disagrees with its zone would be ignored
  tests: tests/rectification/cohort/test_births.py::test_a_birth_that_cannot_be_trusted_is_invalid

- id: clock-need-not-fit-place
  file: lib/proofbook/rectification/cohort/offsets.py
  find: if fits(longitude) or
  replace: if True or
  why: A reversed sign would move a birth by hours
  tests: tests/rectification/cohort/test_births.py::test_a_birth_that_cannot_be_trusted_is_invalid

- id: merged-zone-history
  file: lib/proofbook/rectification/cohort/zones.py
  find: if local.year >= 1970 or not
  replace: if local.year >= 1 or not
  why: Oslo would get Berlin's clocks before 1970
  tests: tests/rectification/cohort/test_births.py::test_a_birth_is_the_right_instant

- id: above-chance-always-passes
  file: lib/proofbook/rectification/offset_sweep/checks.py
  find: '"pass" if beats_chance else "open"'
  replace: '"pass"'
  why: Every scorer would beat chance
  tests: tests/rectification/offset_sweep/test_sweep.py::test_a_planted_signal_is_above_chance_and_no_control_is

- id: a-control-keeps-its-cases
  file: lib/proofbook/rectification/offset_sweep/measure.py
  find: '[] if model.is_control else people.ids'
  replace: people.ids
  why: A control's errors would give birth minutes away
  tests: tests/rectification/offset_sweep/test_sweep.py::test_centre_is_perfect_at_offset_zero_and_keeps_no_case

- id: round-on-a-few-cases
  file: lib/proofbook/rectification/offset_sweep/measure.py
  find: 'if scorer.name == "round" and cases < MIN_CASES_FOR_ROUND:'
  replace: 'if False:'
  why: The mean error of round over a few people would show their birth minutes
  tests: tests/rectification/offset_sweep/test_sweep.py::test_round_is_left_out_or_refused_where_its_mean_would_give_a_minute_away

- id: a-controls-ties-are-not-broken
  file: lib/proofbook/rectification/offset_sweep/outcomes.py
  find: down_to = 3 if
  replace: down_to = 1 if
  why: A control would be credited with every tie for second or third place
  tests: tests/rectification/offset_sweep/test_sweep.py::test_a_controls_hits_are_what_its_window_gives_with_every_tie_broken

- id: skill-is-called-a-lean
  file: lib/proofbook/rectification/offset_sweep/wording.py
  find: 'if result.test.effect.low > 0:'
  replace: 'if False:'
  why: A scorer that finds the truth would be said to lean to the middle
  tests: tests/rectification/offset_sweep/test_figures.py::test_title_caption_and_headline_state_the_same_finding

- id: kept-scores-outlive-their-inputs
  file: lib/proofbook/rectification/scoring/cache.py
  find: self.usage.adopt(json.loads(text))
  replace: 'True'
  why: Old scores would be served after a weights file changed
  tests: tests/rectification/scoring/test_cache.py::test_a_change_to_anything_that_it_was_seen_to_use_is_noticed_with_no_recheck

- id: kept-scores-are-not-rechecked
  file: lib/proofbook/rectification/scoring/cache.py
  find: ' or self._is_due()'
  replace: ''
  why: A change that cannot be observed would go unnoticed
  tests: tests/rectification/scoring/test_cache.py::test_an_unseen_change_is_caught_by_a_recheck_and_drops_every_score

- id: kept-scores-in-the-clear
  file: lib/proofbook/rectification/scoring/cache.py
  find: hashlib.shake_256(key).digest(len(data))
  replace: bytes(len(data))
  why: The cache could hold birth times
  tests: tests/rectification/scoring/test_cache.py::test_scores_that_spell_out_a_birth_are_not_in_the_clear

- id: gates-on-centred-windows
  file: lib/proofbook/rectification/scoring/chance.py
  find: return -minutes[[draw % len(minutes) for draw in draws]]
  replace: return 0 * minutes[[draw % len(minutes) for draw in draws]]
  why: A scorer that leans to the middle would pass the release gates
  tests: tests/rectification/scoring/test_chance.py::test_the_truth_falls_anywhere_in_a_placed_window_and_the_seed_moves_it

- id: equal-shuffles-do-not-count
  file: lib/proofbook/rectification/scoring/chance.py
  find: self.shuffles >= self.observed - 1e-12
  replace: self.shuffles > self.observed + 1e-12
  why: A scorer that ignores the events would beat chance
  tests: tests/rectification/offset_sweep/test_sweep.py::test_round_beats_guessing_on_rounded_times_and_is_still_not_above_chance

- id: kept-charts-can-be-changed
  file: lib/proofbook/rectification/scoring/charts.py
  find: charts._answers[key].flags.writeable = False
  replace: pass
  why: One request could change the charts that the next one is given
  tests: tests/rectification/scoring/test_charts.py::test_one_request_cannot_spoil_the_charts_of_the_next

- id: a-new-period-keeps-the-old-points
  file: lib/proofbook/rectification/scoring/dasha.py
  find: changed[:, 1:] |= periods[:, 1:] != periods[:, :-1]
  replace: pass
  why: Candidates would be scored with the lords of an earlier one
  tests: tests/rectification/scoring/test_built_in_identity.py::test_no_score_has_changed

- id: line-endings-break-the-seal
  file: lib/proofbook/rectification/scoring/implementation.py
  find: unix = data.replace(b"\r\n", b"\n")
  replace: unix = data
  why: A checkout on Windows could not have its blind run
  tests: tests/rectification/seal/test_seals.py::test_a_checkout_with_other_line_endings_or_in_another_place_still_holds

- id: scorer-prints-are-saved
  file: lib/proofbook/rectification/scoring/own_scorer.py
  find: 'with off_the_record():'
  replace: 'if True:'
  why: A scorer that prints its request would put a birth in the report
  tests: tests/rectification/scoring/test_own_scorers.py::test_what_a_scorer_prints_or_raises_goes_to_the_terminal_alone

- id: scorer-exception-is-saved
  file: lib/proofbook/rectification/scoring/own_scorer.py
  find: message += "; its own words went to the terminal only"
  replace: message += str(error)
  why: An exception's text may hold a birth
  tests: tests/rectification/scoring/test_own_scorers.py::test_what_a_scorer_prints_or_raises_goes_to_the_terminal_alone

- id: kept-scores-ignore-options
  file: lib/proofbook/rectification/scoring/scorers.py
  find: 'json.dumps(self.options), '
  replace: ''
  why: One variant would be given another's scores
  tests: tests/rectification/scoring/test_cache.py::test_options_reach_the_scorer_and_keep_their_own_scores

- id: kept-scores-in-a-rerun
  file: lib/proofbook/rectification/scoring/scorers.py
  find: ' or uses.is_verifying()'
  replace: ''
  why: verify --rerun would reproduce the cache and not the scorer
  tests: tests/rectification/scoring/test_cache.py::test_a_blind_evaluation_and_a_rerun_to_verify_never_use_the_cache

- id: a-planet-near-an-edge-is-held
  file: lib/proofbook/rectification/scoring/sky.py
  find: before, after = -0.5, 1.1
  replace: before, after = -0.3, 0.9
  why: A planet that changes sign within a window would be scored in the wrong one
  tests: tests/rectification/scoring/test_against_ephemeris.py::test_a_planet_is_not_held_if_it_only_just_reaches_an_edge

- id: a-transit-near-an-edge-is-interpolated
  file: lib/proofbook/rectification/scoring/transits.py
  find: _ERROR_DEGREES = 0.025
  replace: _ERROR_DEGREES = 0
  why: On the day that it changes sign, a planet could be counted in the wrong one
  tests: tests/rectification/scoring/test_against_ephemeris.py::test_transit_signs_match_direct_calls

- id: sidereal-mode-is-not-put-back
  file: lib/proofbook/rectification/scoring/ephemeris.py
  find: 'if _mode_reading() != before:'
  replace: 'if False:'
  why: A user's own ephemeris calls would silently change ayanamsa
  tests: tests/rectification/scoring/test_against_ephemeris.py::test_the_callers_sidereal_mode_is_left_as_it_was

- id: tie-break-by-position
  file: lib/proofbook/rectification/scoring/trials.py
  find: order = np.argsort(keys, kind="stable")
  replace: order = np.lexsort([abs(candidates - len(level) // 2), groups])
  why: Ties would go to the middle of the window, which is where the truth is
  tests: tests/rectification/scoring/test_trials.py::test_a_tie_favours_no_place_in_the_window

- id: the-truths-ties-are-not-broken
  file: lib/proofbook/rectification/scoring/trials.py
  find: 'if minutes[0] <= 0 <= minutes[-1]:'
  replace: 'if False:'
  why: The truth would win every tie below first place
  tests: tests/rectification/offset_sweep/test_sweep.py::test_every_trial_is_what_its_window_gives_alone_with_every_tie_broken

- id: scorers-own-cache-is-sealed
  file: lib/proofbook/rectification/scoring/usage.py
  find: own = self.writes | self.written_before
  replace: own = self.writes
  why: A scorer's own cache file would block its blind run
  tests: tests/rectification/seal/test_seals.py::test_a_file_that_the_scorer_writes_for_itself_is_no_part_of_it

- id: workers-go-unseen
  file: lib/proofbook/rectification/scoring/workers.py
  find: scorer.usage.include(outcome[2])
  replace: pass
  why: A file that only a worker read would be in no stamp or seal
  tests: tests/rectification/scoring/test_cache.py::test_a_slow_scorer_gets_other_processes_and_what_they_saw_is_handed_back

- id: seal-keeps-a-secret
  file: lib/proofbook/rectification/seal/evaluations.py
  find: masked(json.loads(json.dumps(settings)))
  replace: json.loads(json.dumps(settings))
  why: A seal is committed, so a key among the options would be published
  tests: tests/rectification/seal/test_seals.py::test_a_secret_among_the_options_reaches_the_scorer_and_no_record

- id: seal-ignores-the-scorer
  file: lib/proofbook/rectification/seal/evaluations.py
  find: 'if this["implementation_sha256"] != other["implementation_sha256"]:'
  replace: 'if False:'
  why: An edited scorer would count as blind
  tests: tests/rectification/seal/test_seals.py::test_an_edit_is_stale_and_is_refused_unless_the_seal_is_to_be_spent

- id: seal-ignores-packages
  file: lib/proofbook/rectification/seal/evaluations.py
  find: if ours[name] != theirs[name]
  replace: if False
  why: An upgraded engine would leave the seal intact
  tests: tests/rectification/seal/test_seals.py::test_upgrading_a_package_that_the_scorer_brings_makes_the_seal_stale

- id: home-path-in-a-seal
  file: lib/proofbook/rectification/seal/evaluations.py
  find: 'if root.is_relative_to(home) and not folder.is_relative_to(home):'
  replace: 'if False:'
  why: A shared seal would name its maker's home folder
  tests: tests/rectification/seal/test_seals.py::test_no_home_path_is_sealed_and_the_scorer_is_still_found

- id: release-floors-always-pass
  file: lib/proofbook/rectification/seal/gates.py
  find: (table["value"] >= table["threshold"])
  replace: (table["value"] >= 0)
  why: top_1, top_3 and insufficient_rejected could not fail
  tests: tests/rectification/sealed_holdout/test_holdout.py::test_each_gate_passes_at_its_threshold_and_fails_alone_past_it

- id: release-ceilings-always-pass
  file: lib/proofbook/rectification/seal/gates.py
  find: table["value"] <= table["threshold"]
  replace: table["value"] >= 0
  why: mae_minutes and false_confirmation could not fail
  tests: tests/rectification/sealed_holdout/test_holdout.py::test_each_gate_passes_at_its_threshold_and_fails_alone_past_it

- id: ledger-is-not-chained
  file: lib/proofbook/rectification/seal/ledger.py
  find: ' and entry["previous"] == previous'
  replace: ''
  why: A look could be cut from the middle of the ledger
  tests: tests/rectification/seal/test_seals.py::test_a_damaged_record_is_diagnostic_and_never_mended

- id: crash-leaves-no-attempt
  file: lib/proofbook/rectification/seal/ledger.py
  find: 'self.appended({"attempt": facts})'
  replace: pass
  why: A crashed or killed evaluation would leave no trace
  tests: tests/rectification/seal/test_seals.py::test_the_attempt_is_on_disk_while_the_scorer_runs_so_that_a_killed_run_leaves_it

- id: sweep-before-the-blind-run
  file: lib/proofbook/rectification/seal/looks.py
  find: 'if seal and study != HOLDOUT and not spend_seal:'
  replace: 'if False:'
  why: Another study would show the scorer a sealed case before the blind run
  tests: tests/rectification/seal/test_seals.py::test_a_cohort_is_known_by_its_content

- id: second-answer-is-blind
  file: lib/proofbook/rectification/seal/looks.py
  find: return whole.hexdigest()
  replace: return "same"
  why: A scorer retuned through its environment would be blind twice
  tests: tests/rectification/seal/test_seals.py::test_a_second_answer_is_diagnostic_and_has_its_own_entry

- id: slip-spends-the-seal
  file: lib/proofbook/rectification/seal/looks.py
  find: 'if changes and not self.spend_seal:'
  replace: 'if False:'
  why: A mistyped parameter would give the blind run up
  tests: tests/rectification/seal/test_seals.py::test_a_slip_is_refused_with_what_differs_and_spends_nothing

- id: copy-evades-the-seal
  file: lib/proofbook/rectification/seal/looks.py
  find: in nearby if seal.cases_digest == cohort.digest
  replace: in nearby if False
  why: A sealed cohort could be swept as a DataFrame or under another name
  tests: tests/rectification/seal/test_seals.py::test_a_cohort_is_known_by_its_content

- id: copy-is-blind-again
  file: lib/proofbook/rectification/seal/looks.py
  find: facts["seen_under"] = twin
  replace: pass
  why: Sealing a copy would give a second blind run
  tests: tests/rectification/seal/test_seals.py::test_sealing_a_copy_gives_no_second_blind_run

- id: moved-births-stay-blind
  file: lib/proofbook/rectification/seal/looks.py
  find: reasons = list(self.cohort.moved_since_format_1)
  replace: reasons = []
  why: A repeat on corrected births would pass for the blind run
  tests: tests/stored/test_stored_seals.py::test_a_blind_run_whose_births_have_moved_stands_and_its_repeat_says_why

- id: kept-scores-in-a-blind-run
  file: lib/proofbook/rectification/seal/looks.py
  find: "this):\n                    result = self.scorer.run(measure, cached=bool(changes))"
  replace: "this):\n                    result = self.scorer.run(measure, cached=True)"
  why: A blind evaluation would rest on kept scores
  tests: tests/rectification/scoring/test_cache.py::test_a_blind_evaluation_and_a_rerun_to_verify_never_use_the_cache

- id: seal-misses-later-files
  file: lib/proofbook/rectification/seal/protocol.py
  find: scorer.map(_try, parts, len(parts), jobs)
  replace: pass
  why: A file first read on a later case could be edited unseen, and a crash would be sealed
  tests: tests/rectification/seal/test_seals.py::test_a_file_first_read_on_a_later_case_is_sealed

- id: amend-after-a-result
  file: lib/proofbook/rectification/seal/protocol.py
  find: 'if ledger.evaluations:'
  replace: 'if False:'
  why: A scorer could be swapped after its result was seen
  tests: tests/rectification/seal/test_seals.py::test_a_crash_is_an_attempt_and_a_repaired_scorer_can_be_amended_until_a_result_is_seen

- id: ignored-ayanamsa
  file: lib/proofbook/rectification/seal/settings.py
  find: '"own": ("ayanamsa", "node"),'
  replace: '"own": (),'
  why: A grid over ayanamsa would compare a user's scorer with itself
  tests: tests/rectification/scoring/test_cache.py::test_a_parameter_that_the_scorer_never_gets_is_refused

- id: errors-are-not-failures
  file: lib/proofbook/runs/cells.py
  find: if reply["status"] != "ok" and not
  replace: if False and not
  why: A failed notebook would be stamped
  tests: tests/runs/test_any_notebook.py::test_failure_is_what_the_kernel_replies_and_not_what_it_shows

- id: case-keys-become-numbers
  file: lib/proofbook/runs/comparing/by_case.py
  find: 'dtype={csv_text(key): object}'
  replace: dtype=None
  why: 007 and 7 would be one case
  tests: tests/runs/comparing/test_compare.py::test_keys_that_all_look_like_numbers_stay_text

- id: dropped-cases-pass
  file: lib/proofbook/runs/comparing/comparison.py
  find: obstacles += _other_cases(old.index, now.index)
  replace: pass
  why: A run could pass by dropping its hard cases
  tests: tests/runs/comparing/test_compare.py::test_a_run_cannot_pass_by_dropping_its_hard_cases

- id: lost-values-pass
  file: lib/proofbook/runs/comparing/comparison.py
  find: if each.lost > each.gained and
  replace: if False and
  why: A run could pass by giving no answer on its hard cases
  tests: tests/runs/comparing/test_compare.py::test_a_run_cannot_pass_by_dropping_its_hard_cases

- id: lucky-check-is-gated
  file: lib/proofbook/runs/comparing/comparison.py
  find: worse and "p" not in now
  replace: worse
  why: A check that luck can change would fail the gate
  tests: tests/runs/comparing/test_compare.py::test_only_a_check_without_a_p_value_that_got_worse_fails_the_gate

- id: edited-run-is-compared
  file: lib/proofbook/runs/comparing/comparison.py
  find: altered_outputs(run.stamp, run.folder)
  replace: '[]'
  why: An edited table would pass the gate
  tests: tests/runs/comparing/test_compare.py::test_another_unit_study_or_an_edit_cannot_be_compared

- id: gate-is-not-adjusted
  file: lib/proofbook/runs/comparing/metrics.py
  find: holm(np.where(losses > 0, np.minimum(1, 2 * p_worse), p))
  replace: np.where(losses > 0, np.minimum(1, 2 * p_worse), p)
  why: With many measures, luck alone would fail the gate
  tests: tests/runs/comparing/test_compare.py::test_holm_keeps_one_lucky_measure_of_several_from_failing_the_gate

- id: tolerance-is-ignored
  file: lib/proofbook/runs/comparing/metrics.py
  find: found.p_worse(row["tolerance"])
  replace: found.p_worse(0)
  why: A loss within its tolerance would fail the gate
  tests: tests/runs/comparing/test_compare.py::test_a_loss_must_be_shown_to_be_beyond_its_tolerance

- id: any-notebook-completes-a-run
  file: lib/proofbook/runs/completing.py
  find: if run.stamp.source not in (
  replace: if "" in (
  why: A report would show other code than what ran
  tests: tests/study/test_stamp.py::test_papermill_writes_the_folder_and_report_completes_it

- id: best-is-scored-on-its-own-cases
  file: lib/proofbook/runs/index/choice.py
  find: rest = totals - held_out
  replace: rest = totals
  why: The worth of the best run would keep its luck
  tests: tests/runs/index/test_choice.py::test_the_best_of_equals_flatters_itself_and_its_cross_validated_worth_does_not

- id: rivals-ignore-other-pairs
  file: lib/proofbook/runs/index/choice.py
  find: holm(p, pairs)
  replace: holm(p)
  why: The best would be told from its equals too often
  tests: tests/runs/index/test_choice.py::test_rivals_are_judged_over_all_pairs

- id: stale-pass-is-current
  file: lib/proofbook/runs/index/grids.py
  find: moved_on(run) if run and key not in current else []
  replace: '[]'
  why: The index would show an old pass as current
  tests: tests/runs/index/test_index.py::test_a_run_whose_input_has_moved_on_is_not_shown_as_a_pass

- id: label-names-the-user
  file: lib/proofbook/runs/index/labels.py
  find: ' and Path.home().name not in folders'
  replace: ''
  why: A label would put the user's name in the index
  tests: tests/runs/index/test_index.py::test_a_label_gives_away_no_user_name_or_hidden_value

- id: index-overwrites-a-page
  file: lib/proofbook/runs/index/state.py
  find: 'if digest not in saved["written"]:'
  replace: 'if False:'
  why: Someone's own page or CSV file would be lost
  tests: tests/runs/index/test_index.py::test_someones_own_choice_file_is_not_overwritten

- id: tries-are-not-counted
  file: lib/proofbook/runs/index/tries.py
  find: holm([*p_values.values()])
  replace: p_values.values()
  why: One of six useless settings would pass
  tests: tests/runs/index/test_index.py::test_a_pass_on_a_small_p_is_judged_among_its_tries

- id: another-language-runs-as-python
  file: lib/proofbook/runs/kernel.py
  find: 'if not asked and language.startswith("python"):'
  replace: 'if not asked:'
  why: R that happens to parse would be stamped
  tests: tests/runs/test_any_notebook.py::test_text_that_is_no_python_notebook_is_refused

- id: own-notebooks-are-reused
  file: lib/proofbook/runs/reuse.py
  find: ' and job.notebook.is_shipped'
  replace: ''
  why: A batch would keep an answer that depends on what it cannot see
  tests: tests/runs/test_batches.py::TestReuse::test_without_being_asked_it_runs_again

- id: reuse-ignores-inputs
  file: lib/proofbook/runs/reuse.py
  find: None if moved or altered_outputs
  replace: None if altered_outputs
  why: A batch would report on data that has since changed
  tests: tests/runs/test_batches.py::TestReuse::test_a_changed_input_or_module_stops_it

- id: reuse-ignores-variables
  file: lib/proofbook/runs/reuse.py
  find: or seen.changed_variables()
  replace: ''
  why: A batch would keep the answer for another setting
  tests: tests/runs/test_batches.py::TestReuse::test_a_changed_variable_stops_it

- id: reuse-ignores-versions
  file: lib/proofbook/runs/reuse.py
  find: or changes_since(stamp.library, stamp.versions)
  replace: ''
  why: A batch would keep the results of older software
  tests: tests/runs/test_batches.py::TestReuse::test_another_version_of_a_package_stops_it

- id: repeated-keys-are-kept
  file: lib/proofbook/study/cases.py
  find: 'if len(repeated := keys[keys.duplicated()].unique()):'
  replace: 'if repeated := []:'
  why: Repeats would be paired at random and counted as cases
  tests: tests/study/test_cases.py::test_cases_that_could_not_be_paired_are_refused

- id: csv-formulas-are-live
  file: lib/proofbook/study/cells.py
  find: f"'{text}" if
  replace: text if
  why: A spreadsheet would run a cell that starts with =
  tests: tests/study/test_record.py::test_users_text_stays_text_in_every_output

- id: markdown-is-not-escaped
  file: lib/proofbook/study/cells.py
  find: r"\\\g<0>"
  replace: r"\g<0>"
  why: Pasted into a task, someone's text could load an image
  tests: tests/study/test_record.py::test_users_text_stays_text_in_every_output

- id: measure-is-restated-with-another-value
  file: lib/proofbook/study/findings.py
  find: _check_restated(name, plain(value), better, measured)
  replace: pass
  why: The gate would judge the cases and pass over the number that the report shows
  tests: tests/runs/comparing/test_compare.py::test_a_metric_that_would_mislead_the_gate_is_refused

- id: shallow-is-whole
  file: lib/proofbook/study/inputs.py
  find: digest_file(ends) if ends.is_file() else "whole"
  replace: '"whole"'
  why: A shallow clone's answer would stand for the whole history
  tests: tests/study/test_stamp.py::test_a_shallow_clone_is_not_the_whole_one_and_a_repeat_measures_the_same_commit

- id: a-label-is-lent-across-scales
  file: lib/proofbook/study/narrow.py
  find: ' and len({each.get_xlim() for each in panels}) == 1'
  replace: ''
  why: A stacked panel would get the unit of its neighbour
  tests: tests/study/report/test_narrow.py::test_a_label_is_not_lent_to_a_panel_of_another_scale

- id: overlapping-text-is-served
  file: lib/proofbook/study/narrow.py
  find: and not collide(shown)
  replace: ''
  why: A phone would get a figure that cannot be read
  tests: tests/study/report/test_narrow.py::test_a_drawing_that_would_not_read_is_refused

- id: id-ignores-the-answer
  file: lib/proofbook/study/origins.py
  find: '            answer,

    '
  replace: ''
  why: One answer would overwrite another
  tests: tests/study/test_stamp.py::test_results_that_are_only_logged_do_not_share_an_id

- id: id-ignores-hidden-values
  file: lib/proofbook/study/origins.py
  find: private_digest(hidden or None)
  replace: None
  why: Runs on two files of one name would share a folder
  tests: tests/study/test_stamp.py::test_runs_that_differ_only_in_a_path_a_secret_or_their_answer_keep_their_own_folders

- id: floods-are-kept
  file: lib/proofbook/study/outputs.py
  find: 'if len(tail) > 2 * KEPT_CHARACTERS:'
  replace: 'if False:'
  why: A chatty loop would fill the memory
  tests: tests/runs/test_any_notebook.py::test_a_flood_is_cut_to_its_head_and_tail

- id: html-is-not-escaped
  file: lib/proofbook/study/pages.py
  find: autoescape=True
  replace: autoescape=False
  why: A headline could add a script to the report
  tests: tests/study/report/test_notebook_outputs.py::test_each_other_kind_of_output_is_shown

- id: an-edited-report-is-intact
  file: lib/proofbook/study/pages.py
  find: not found or found[0].decode() != digest_bytes(_DIGEST.sub(b"", data, count=1))
  replace: not found
  why: A verdict could be edited unnoticed
  tests: tests/study/report/test_page.py::test_the_page_says_how_to_check_and_repeat_it

- id: cells-may-be-skipped
  file: lib/proofbook/study/passes.py
  find: 'if place is None or not _matches(place[1], execution, ids):'
  replace: 'if place is None:'
  why: JupyterLab would stamp one setting as another
  tests: tests/study/test_live_kernel.py::TestOneKernel::test_a_parameter_changed_and_the_study_cell_skipped

- id: failed-cells-are-stamped
  file: lib/proofbook/study/passes.py
  find: if execution.has_failed and
  replace: if False and
  why: JupyterLab would stamp an earlier pass's numbers
  tests: tests/study/test_live_kernel.py::TestOneKernel::test_finish_after_a_failed_cell

- id: edited-modules-are-stamped
  file: lib/proofbook/study/passes.py
  find: if each.has_changed]
  replace: if False]
  why: JupyterLab would stamp code that is no longer there
  tests: tests/study/test_live_kernel.py::TestOneKernel::test_a_helper_or_an_input_edited_without_a_restart

- id: leftovers-are-stamped
  file: lib/proofbook/study/passes.py
  find: if gone and not
  replace: if False and not
  why: A result would depend on a deleted cell
  tests: tests/study/test_live_kernel.py::TestOneKernel::test_a_name_that_the_pass_rebinds_but_a_deleted_cell_first_gave

- id: notes-are-overwritten
  file: lib/proofbook/study/publishing.py
  find: 'if in_doubt and not force:'
  replace: 'if False:'
  why: A run would replace a report that someone has edited
  tests: tests/runs/test_batches.py::TestReuse::test_an_edited_output_is_neither_reused_nor_lost

- id: force-replaces-anything
  file: lib/proofbook/study/publishing.py
  find: if name.casefold() in needed]
  replace: if False]
  why: --force would destroy someone's own report.md
  tests: tests/study/test_stamp.py::test_a_file_that_no_stamp_lists_is_never_replaced

- id: a-full-disk-is-met-late
  file: lib/proofbook/study/publishing.py
  find: 'if free < MIN_FREE_BYTES:'
  replace: 'if False:'
  why: A long run would be lost at its end
  tests: tests/study/test_stamp.py::test_a_full_disk_or_an_unwritable_cache_is_met_before_any_cell_runs

- id: paths-are-kept
  file: lib/proofbook/study/redaction.py
  find: return re.sub(pattern, replacement, text)
  replace: return text
  why: Outputs would name the machine and its user
  tests: tests/study/test_stamp.py::test_no_output_holds_a_path_or_a_secret

- id: secrets-are-kept
  file: lib/proofbook/study/redaction.py
  find: return self._secrets.sub(MASK, text)
  replace: return text
  why: A token would travel in the report
  tests: tests/study/test_stamp.py::test_no_output_holds_a_path_or_a_secret

- id: tables-travel-at-any-size
  file: lib/proofbook/study/report/__init__.py
  find: size <= MAX_TABLE_BYTES and total <= MAX_ALL_TABLES_BYTES
  replace: 'True'
  why: A large table would make a report too big to open
  tests: tests/study/report/test_page.py::test_a_table_past_a_limit_is_named_and_costs_only_itself

- id: removed-outputs-are-shown
  file: lib/proofbook/study/report/blocks.py
  find: has_tag(cell, "remove-output")
  replace: 'False'
  why: An output that its author hid would be sent with the report
  tests: tests/study/report/test_notebook_outputs.py::test_tags_remove_what_they_name

- id: notebook-html-is-not-cleaned
  file: lib/proofbook/study/report/prose.py
  find: _cleaner().clean(
  replace: str(
  why: A notebook's HTML could run a script or redirect the page
  tests: tests/study/report/test_notebook_outputs.py::test_html_keeps_its_look_and_loses_what_could_act

- id: any-local-file-is-embedded
  file: lib/proofbook/study/report/prose.py
  find: ' or not kind.startswith("image/")'
  replace: ''
  why: An image link could copy a private text file into the report
  tests: tests/study/report/test_notebook_outputs.py::test_only_images_of_a_fitting_size_are_taken_from_disk

- id: any-script-may-run
  file: lib/proofbook/study/report/templates/page.html
  find: '''sha256-{{ script_digest }}'''
  replace: '''unsafe-inline'''
  why: A script that slipped into a report would run
  tests: tests/study/report/test_page.py::test_the_policy_allows_the_pages_one_script_and_no_request

- id: a-failed-fork-is-trusted
  file: lib/proofbook/base/second_core.py
  find: 'if states[number] != _DONE:'
  replace: 'if False:'
  why: A run would be stamped with a table or figure missing or cut short
  tests: tests/base/test_second_core.py::test_what_the_fork_does_not_finish_in_silence_is_done_here

- id: table-cells-are-not-escaped
  file: lib/proofbook/study/tables.py
  find: list(map(escape, cells))
  replace: list(cells)
  why: A cell could add a script to the report
  tests: tests/study/report/test_page.py::test_a_tables_cells_stay_text

- id: record-labels-are-not-cleaned
  file: lib/proofbook/study/tables.py
  find: _NOT_IN_A_LABEL.sub(' ', name)
  replace: name
  why: A column's name could break out of the table's style
  tests: tests/study/report/test_page.py::test_a_wide_table_carries_the_labels_for_its_records

- id: a-password-widget-is-shown
  file: lib/proofbook/study/widgets.py
  find: ' or kind == "Password"'
  replace: ''
  why: A typed password would stand in the report
  tests: tests/study/report/test_notebook_outputs.py::test_widgets_show_what_they_last_held

- id: no-regression-by-best-case
  file: notebooks/round_comparison.ipynb
  find: 'held[\"worst_case\"] >= '
  replace: 'held[\"best_case\"] >= '
  why: Too few tasks to show a loss would pass for no loss
  tests: tests/agents/round_comparison/test_comparison.py::test_no_regression_is_a_test_of_non_inferiority
