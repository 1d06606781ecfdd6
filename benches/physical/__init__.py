"""A physical simulator of laser-weld recordings. It shares no code and no assumption with the detector.

    frames, truth = simulate(replace(CASES["head-mwir"], faults=(Fault(Kind.POWER, 0.7),)), seed=1)

Lengths are in pixels, times in frames, and temperatures in kelvin. The constants suit steel at 1,000 frames/s and
0.1 mm a pixel. Pixels' centres lie at whole numbers, y points down, and an angle of 0 is right and 90 up.
"""

from .camera import MWIR, NIR_8, NIR_12, Camera
from .cases import CASES
from .faults import Fault, Kind
from .recording import simulate
from .scene import Part, Process, Scene, Spatter, Variation
from .truth import Truth

__all__ = [
    "CASES",
    "MWIR",
    "NIR_8",
    "NIR_12",
    "Camera",
    "Fault",
    "Kind",
    "Part",
    "Process",
    "Scene",
    "Spatter",
    "Truth",
    "Variation",
    "simulate",
]
