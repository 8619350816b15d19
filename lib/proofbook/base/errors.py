"""The one error type for bad input."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(Exception):
    """Something the user can put right. The message names the file, the place, the cause and the fix.

    Examples
    --------
    >>> try:
    ...     pb.read_table("absent.csv")
    ... except pb.InputError as error:
    ...     print(error)
    absent.csv: no such file; check the path
    """

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback, whose frames would only bury the message."""
        return [f"InputError: {self}"]


def nearest(name: str, known: Iterable[str]) -> str | None:
    """The known name that `name` is most likely a slip for."""
    by_folded = {each.casefold(): each for each in known}
    close = get_close_matches(name.casefold(), by_folded, n=1)
    return by_folded[close[0]] if close else None


def unknown(kind: str, name: str, known: Iterable[str]) -> str:
    """A message for a name that is not one of `known`, with the nearest one or else all of them."""
    names = sorted(known)
    close = nearest(name, names)
    advice = f"did you mean {close!r}?" if close else f"known: {', '.join(names) or 'none'}"
    return f"unknown {kind} {name!r}; {advice}"


def describe(error: InputError | OSError) -> str:
    """The message for an error that is the user's to put right."""
    return (
        f"{error.filename}: {error.strerror}" if isinstance(error, OSError) and error.filename else str(error)
    )
