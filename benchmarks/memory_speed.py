"""How the audit grows with its files.

python benchmarks/memory_speed.py
"""

import tempfile
from pathlib import Path

from memory_workloads import memories, memory_audit, write_history
from timing import best_seconds


def time_audit(folder: Path) -> None:
    repos = [write_history(folder / str(count), memories(count)) for count in (100, 1_000)]
    few, many = (best_seconds(lambda repo=repo: memory_audit({"repo": repo})) for repo in repos)
    print(f"Audit of 100 memory files: {few:.2f} s; of 1,000: {many:.2f} s")
    print(f"  {many / few:.1f} times as long (goal: at most 12)")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        time_audit(Path(scratch))
