from . import checks as checks
from . import figures as figures
from .measure import ReproLayers as ReproLayers
from .measure import repro_layers as repro_layers
