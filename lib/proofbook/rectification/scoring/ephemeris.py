"""How the Moshier ephemeris is asked: its flags, its days, and the sidereal mode that it keeps as global state."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from typing import TypeVar

import swisseph as swe

# Nutation cancels between a longitude and the ayanamsa, and leaving it out of both saves a third of the time.
FLAGS = swe.FLG_MOSEPH | swe.FLG_NONUT
UNIX_EPOCH_JD = 2_440_587.5

_J2000 = 2_451_545.0

T = TypeVar("T")


def delta_t(day: float) -> float:
    """Terrestrial time less universal time, in days."""
    answer = swe.deltat_ex(day, swe.FLG_MOSEPH)
    return float(answer[0] if isinstance(answer, tuple) else answer)  # pysweph adds a message.


def in_sidereal_mode(ayanamsa: str, work: Callable[[], T]) -> T:
    """Does `work` with this ayanamsa selected, and leaves the caller's sidereal mode as it was."""

    def in_mode() -> T:
        swe.set_sid_mode(getattr(swe, f"SIDM_{ayanamsa.upper()}"))
        return work()

    before = _mode_reading()
    try:
        # A mode of the caller's own making cannot be read back in full, but each thread has its own.
        return in_mode() if before in _named_modes() else _in_new_thread(in_mode)
    finally:
        if _mode_reading() != before:
            # Where threads share the mode, as on macOS, the caller's own is rebuilt from its reading.
            swe.set_sid_mode(_named_modes().get(before, swe.SIDM_USER), _J2000, before[0])


def _mode_reading() -> tuple[float, float]:
    """No call tells the sidereal mode, but an ayanamsa and a position on one day do."""
    node = swe.calc(_J2000, swe.MEAN_NODE, FLAGS | swe.FLG_SIDEREAL)[0][0]
    return swe.get_ayanamsa_ex(_J2000, FLAGS)[1], node


@cache
def _named_modes() -> dict[tuple[float, float], int]:
    """By their readings."""

    def read_each() -> dict[tuple[float, float], int]:
        modes = {}
        for mode in range(swe.NSIDM_PREDEF):
            swe.set_sid_mode(mode)
            with suppress(swe.Error):  # A mode may need a file of stars.
                modes[_mode_reading()] = mode
        return modes

    return _in_new_thread(read_each)


def _in_new_thread(work: Callable[[], T]) -> T:
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(work).result()
