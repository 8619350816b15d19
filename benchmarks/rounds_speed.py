"""How long two evaluation logs take to compare: `python benchmarks/rounds_speed.py [SAMPLES] [LOG.eval]`.

Each log is made of copies of one sample that Inspect wrote, the largest of `LOG.eval`, with new ids and scores.
The baseline is Python's own `json.loads` of every sample, which is the least that a plain script would do.
"""

import json
import random
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

import proofbook as pb
from proofbook.agents.traces import eval_archive
from timing import PROJECT, best_seconds, command

CALL = "import sys, proofbook as pb; assert pb.round_comparison(sys.argv[1:]).overall.tasks[0]"


def samples(model: Path, count: int, seed: int) -> Iterator[str]:
    chance, sample = random.Random(seed), json.loads(max(eval_archive.samples(model), key=len))
    text = json.dumps(sample | {"id": "@id", "scores": "@scores", "total_time": "@time", "limit": None})
    for number in range(count):
        scores = json.dumps({"match": {"value": "C" if chance.random() < 0.6 + 0.02 * seed else "I"}})
        time = str(round(chance.lognormvariate(2, 0.5), 3))
        yield text.replace('"@id"', str(number)).replace('"@scores"', scores).replace('"@time"', time)


def write_log(file: Path, model: Path, count: int, seed: int) -> None:
    header = json.dumps({"eval": json.loads(eval_archive.header(model))["eval"]})
    if file.suffix == ".json":
        with file.open("w", encoding="utf-8") as log:
            log.write(header[:-1] + ', "samples": [')
            log.writelines(("," if at else "") + each for at, each in enumerate(samples(model, count, seed)))
            log.write("]}")
        return
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("header.json", header)
        for number, sample in enumerate(samples(model, count, seed)):
            archive.writestr(f"samples/{number}_epoch_1.json", sample)


def measure(folder: Path, model: Path, count: int, suffix: str) -> None:
    logs = [folder / f"{name}{suffix}" for name in ("before", "after")]
    for seed, log in enumerate(logs):
        write_log(log, model, count, seed)
    one = next(samples(model, 1, 0))
    plain = best_seconds(lambda: [len(json.loads(one)) for _ in range(2 * count)], 1)
    ours = best_seconds(lambda: pb.round_comparison(logs), 1)
    fresh = command("python", "-c", CALL, *logs, cwd=folder)
    given = json.dumps([log.name for log in logs])
    whole = command("proofbook", "run", "round-comparison", "-p", "runs", given, cwd=folder)
    print(f"two {suffix} logs of {count:,} samples of {len(one) / 1000:.0f} kB")
    print(f"  the call: {ours:.1f} s, or {ours / plain:.1f} times `json.loads` of the samples")
    print(f"  in a fresh interpreter: {fresh.seconds:.1f} s, {fresh.peak_mb:.0f} MB")
    print(f"  the whole command: {whole.seconds:.1f} s, {whole.peak_mb:.0f} MB")


def main() -> None:
    count = int(sys.argv[1]) if sys.argv[1:] else 10_000
    model = Path(sys.argv[2]) if sys.argv[2:] else PROJECT / "tests/agents/round_comparison/logs/inspect.eval"
    pb.round_comparison()  # The imports are not part of the call's time.
    with tempfile.TemporaryDirectory() as scratch:
        for size, suffix in [(count // 10, ".eval"), (count, ".eval"), (count, ".json")]:
            measure(Path(scratch), model, size, suffix)


if __name__ == "__main__":
    main()
