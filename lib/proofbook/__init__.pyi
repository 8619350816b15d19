from .agents.corpus.navigator import Navigator as Navigator
from .agents.grounding import grounding as grounding
from .agents.headroom import headroom as headroom
from .agents.memory_audit import memory_audit as memory_audit
from .agents.round_comparison import round_comparison as round_comparison
from .agents.wave_audit import wave_audit as wave_audit
from .base.errors import InputError as InputError
from .base.tables import read_table as read_table
from .base.findings import Check as Check
from .base.theme import canvas as canvas
from .base.theme import label as label
from .evidence.claim_audit import claim_audit as claim_audit
from .evidence.mutation_table import mutation_table as mutation_table
from .evidence.repro_layers import repro_layers as repro_layers
from .rectification.cohort.cohorts import read_cohort as read_cohort
from .rectification.cohort_audit import cohort_audit as cohort_audit
from .rectification.offset_sweep import inspect_case as inspect_case
from .rectification.offset_sweep import offset_sweep as offset_sweep
from .rectification.sealed_holdout import sealed_holdout as sealed_holdout
from .runs.batch import run_batch as run_batch
from .runs.comparing import compare as compare
from .runs.history import load_runs as load_runs
from .runs.runner import run as run
from .study.folder import Run as Run
from .study.folder import load_run as load_run
from .study.record import Study as Study

__version__: str
