from . import checks as checks
from . import figures as figures
from .inspection import Inspection as Inspection
from .inspection import inspect_case as inspect_case
from .measure import OffsetSweep as OffsetSweep
from .measure import offset_sweep as offset_sweep
from .wording import LABELS as LABELS
from .wording import TERMS as TERMS
