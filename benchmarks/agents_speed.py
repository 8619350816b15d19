"""How fast, and how rightly, codes are counted: `python benchmarks/agents_speed.py [CORPUS]`.

Without a folder of Markdown to read, it invents 1,500 documents.
"""

import random
import re
import sys
import tempfile
from pathlib import Path

from agents_workloads import invented_codes, write_corpus
from proofbook.agents.corpus.bundle import Bundle, composed, load_bundle
from proofbook.agents.corpus.counting import count_documents, shaped_tokens
from proofbook.agents.corpus.verdicts import Rule, ground
from proofbook.agents.grounding.sensitivity import substring_only
from timing import best_seconds, command

CODES = 2000


def common_codes(texts: list[str]) -> list[str]:
    """The hard case: identifiers of the corpus, and stumps of others, such as `0000`, that match everywhere."""
    offered = sorted(token for token in shaped_tokens(texts, 4) if len(token) <= 20)
    random.Random(0).shuffle(offered)
    slips = (token[:-1].rstrip("._-") for token in offered[CODES // 2 :])
    return list(dict.fromkeys([*offered[: CODES // 2], *slips]))[:CODES]


def count_by_regex(texts: list[str], code: str) -> int:
    """The documented rule for a token, written without the library."""
    before, after = r"(?<![^\W_])(?<![^\W_][._])", r"(?![._]?[^\W_])"
    if "-" in code:
        before, after = before + r"(?<!\d-)", after + r"(?!-\d)"
    pattern = re.compile(before + re.escape(code) + after)
    return sum(bool(pattern.search(text, text.find(code))) for text in texts)


def counting(kind: str, texts: list[str], codes: list[str]) -> None:
    holders: dict[str, list[str]] = {}
    plain = best_seconds(
        lambda: holders.update({code: [doc for doc in texts if code in doc] for code in codes}), 1
    )
    ours = best_seconds(lambda: count_documents(texts, codes), 5)
    print(f"{len(codes):,} {kind}")
    print(
        f"  counted in {ours:.3f} s, against {plain:.1f} s for `code in doc`: {plain / ours:.0f} times as fast"
    )

    verdicts = ground(texts, codes, Rule())
    differ = [
        row.code
        for row in verdicts.itertuples()
        if (row.token_documents, row.substring_documents)
        != (count_by_regex(holders[row.code], row.code), len(holders[row.code]))
    ]
    print(f"  counts that differ from a regular expression's or from `in`: {len(differ)}", *differ[:5])
    print(f"  grounded as a substring, though nowhere a token: {len(substring_only(verdicts))}")


def whole_command(bundle: Bundle, codes: list[str], folder: Path) -> None:
    (folder / "codes.txt").write_text("\n".join(codes), encoding="utf-8")
    costs = []
    for copies in (1, 10):
        for copy in range(copies):
            for document in bundle.documents:
                file = folder / f"x{copies}" / str(copy) / document.path
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_text(document.text, encoding="utf-8")
        arguments = ["-p", "corpus", f"x{copies}", "-p", "codes", "codes.txt"]
        costs.append(cost := command("proofbook", "run", "grounding", *arguments, cwd=folder))
        print(
            f"whole command, {copies * len(bundle):,} documents: {cost.seconds:.1f} s, {cost.peak_mb:.0f} MB"
        )
    print(f"  ten times the documents take {costs[1].seconds / costs[0].seconds:.1f} times as long")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        corpus = Path(sys.argv[1]) if sys.argv[1:] else Path(scratch, "invented")
        if not sys.argv[1:]:
            write_corpus(corpus, 1500)
        bundle = load_bundle(corpus)
        texts = list(map(composed, bundle.texts))
        print(f"{len(texts):,} documents, {sum(map(len, texts)) / 1e6:.1f} million characters")
        counting("numbered codes from EIP-1 up", texts, [f"EIP-{number + 1}" for number in range(CODES)])
        counting("clause numbers and cost codes", texts, invented_codes(CODES))
        counting("identifiers of the corpus and their stumps", texts, codes := common_codes(texts))
        whole_command(bundle, codes, Path(scratch))


if __name__ == "__main__":
    main()
