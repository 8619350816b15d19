"""From bytes to tokens: by a ratio, which is a rough estimate, or by a tokenizer's own count."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cache
from pathlib import Path

import pandas as pd

from proofbook.base.errors import InputError
from proofbook.base.files import read_text

# Real tokenizers miss the ratio by this much, and by more on Vietnamese and Chinese.
RATIO_ERROR = Fraction(3, 10)


def with_headroom(points: pd.DataFrame, window_tokens: int, bytes_per_token: float) -> pd.DataFrame:
    """`points` with the window that their `tokens`, or else their `bytes`, leave."""
    if window_tokens < 1 or bytes_per_token < 0.01:
        raise InputError("window_tokens must be at least 1, and bytes_per_token at least 0.01")
    if "tokens" in points:
        return points.assign(headroom=window_tokens - points["tokens"])
    return points.assign(
        headroom=[window_tokens - estimated(each, bytes_per_token) for each in points["bytes"].tolist()]
    )


def estimated(size_bytes: int, bytes_per_token: float) -> int:
    """Tokens, rounded up."""
    size, count = _as_typed(bytes_per_token)
    return -(-size_bytes * count // size)


@cache
def _as_typed(ratio: float) -> tuple[int, int]:
    """In floating point, 21 / 0.7 is a little over 30 and rounds up to 31."""
    return Fraction(str(ratio)).as_integer_ratio()


def estimate_range(series: pd.DataFrame, window_tokens: int) -> tuple[int, int] | None:
    """The last headroom if the true count is 30% more or fewer; `None` unless it was estimated from bytes."""
    if "bytes" not in series or "tokens" in series:
        return None
    last = int(series["headroom"].iloc[-1])
    error = math.ceil((window_tokens - last) * RATIO_ERROR)
    return last - error, last + error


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
