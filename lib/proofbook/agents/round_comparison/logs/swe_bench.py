"""SWE-bench's reports: of a whole run, or of single instances."""

from msgspec import Struct, field

from proofbook.agents.round_comparison.logs.rows import Log


class RunReport(Struct):
    resolved_ids: list[str]
    unresolved_ids: list[str]
    submitted_ids: list[str] = field(default_factory=list)
    empty_patch_ids: list[str] = field(default_factory=list)
    error_ids: list[str] = field(default_factory=list)


class Instance(Struct):
    resolved: bool


def read_run(report: RunReport) -> Log:
    """Every instance that was submitted. One with an empty patch or an error is not resolved."""
    log, resolved, errors = Log("SWE-bench"), set(report.resolved_ids), set(report.error_ids)
    for task in sorted(
        resolved.union(errors, report.submitted_ids, report.unresolved_ids, report.empty_patch_ids)
    ):
        log.add(
            task, {"resolved": float(task in resolved)}, end_state="error" if task in errors else "finished"
        )
    return log


def read_instances(instances: dict[str, Instance]) -> Log:
    log = Log("SWE-bench")
    for task, instance in instances.items():
        log.add(task, {"resolved": float(instance.resolved)})
    return log
