"""From bytes to tokens: by a ratio, which is a rough estimate, or by a tokenizer's own count."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cache
from pathlib import Path

from proofbook.base.errors import InputError
from proofbook.base.files import read_text

WINDOW_TOKENS = 200_000
BYTES_PER_TOKEN = 3.0
# Real tokenizers miss the ratio by this much, and by more on Vietnamese and Chinese.
RATIO_ERROR = Fraction(3, 10)


def check_estimate(window_tokens: int, bytes_per_token: float, tokenizer: str | Path | None) -> None:
    if window_tokens < 1 or not 0.01 <= bytes_per_token < math.inf:
        raise InputError("window_tokens must be at least 1, and bytes_per_token at least 0.01")
    if tokenizer and bytes_per_token != BYTES_PER_TOKEN:
        raise InputError(
            "bytes_per_token: the tokenizer counts, so the ratio would be ignored; give one of them"
        )


def estimated(size_bytes: int, bytes_per_token: float) -> int:
    """Tokens, rounded up."""
    size, count = _as_typed(bytes_per_token)
    return -(-size_bytes * count // size)


@cache
def _as_typed(ratio: float) -> tuple[int, int]:
    """In floating point, 21 / 0.7 is a little over 30 and rounds up to 31."""
    return Fraction(str(ratio)).as_integer_ratio()


def token_counter(path: Path) -> Callable[[bytes], int]:
    """Counts with a Hugging Face `tokenizer.json`."""
    try:
        from tokenizers import Tokenizer
    except ImportError:
        raise InputError('tokenizer needs an extra; install it with pip install ".[tokenizer]"') from None
    try:
        tokenizer = Tokenizer.from_str(read_text(path)).compile()
    except ValueError as error:
        raise InputError(f"{path}: not a tokenizer.json ({error})") from None

    def count(data: bytes) -> int:
        # A model's own settings would stop the count at its input length, or pad up to it.
        text = data.decode("utf-8", "replace")
        return len(tokenizer.encode(text, add_special_tokens=False, truncation=None, padding=None))

    return count
