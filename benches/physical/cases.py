"""Named scenes. Each has about 190 drops, with 6 to 8 in view on average."""

from dataclasses import replace

from .camera import MWIR, NIR_8, NIR_12
from .scene import Part, Process, Scene, Spatter, Variation

# A part with a low rate would have too few drops for the statistics.
EVEN_SPATTER = Variation(spatter_rate=0)
WHOLE_WELD = Part(weld_frames=1150)
# The laser is on in every frame, and there is a seam from the first.
MID_WELD = Part(weld_frames=1400, frames_before=-250, frames_after=0)

CASES = {
    "fixed-mwir": Scene(MWIR, Process(speed=0.21), Spatter(), WHOLE_WELD, EVEN_SPATTER),
    "head-mwir": Scene(
        replace(MWIR, head_mounted=True), Process(speed=0.5), Spatter(direction_deg=140), MID_WELD, EVEN_SPATTER
    ),
    "fixed-nir8-short": Scene(
        replace(NIR_8, exposure=0.1),
        Process(speed=0.18, heading_deg=170),
        Spatter(direction_deg=70),
        MID_WELD,
        EVEN_SPATTER,
    ),
    "head-nir8-long": Scene(
        replace(NIR_8, head_mounted=True, exposure=0.8), Process(speed=0.4), Spatter(), WHOLE_WELD, EVEN_SPATTER
    ),
    # Metal saturates it from about 1,150 K, so the pool, much of the seam and most drops are flat white.
    "head-mwir-saturated": Scene(
        replace(MWIR, head_mounted=True, melt_level=3.5, exposure=0.5),
        Process(speed=0.35, heading_deg=-15),
        Spatter(direction_deg=100),
        WHOLE_WELD,
        EVEN_SPATTER,
    ),
    "head-mwir-small": Scene(
        replace(MWIR, head_mounted=True, width=192, height=128, exposure=0.2),
        Process(speed=0.35, pool_width=14, pool_length=34),
        Spatter(rate=0.2, median_diameter=3, median_speed=4.5, direction_deg=135),
        Part(weld_frames=1000),
        EVEN_SPATTER,
    ),
    "fixed-nir12-small-long": Scene(
        replace(NIR_12, width=192, height=128, exposure=0.7),
        Process(speed=0.13, pool_width=13, pool_length=30),
        Spatter(rate=0.2, median_diameter=3, median_speed=4.5, direction_deg=95),
        Part(weld_frames=1000, frames_before=0, frames_after=0),
        EVEN_SPATTER,
    ),
    "fixed-mwir-large": Scene(
        replace(MWIR, width=640, height=512, exposure=0.5, blur=1.0),
        Process(speed=0.4, heading_deg=12, pool_width=30, pool_length=80),
        Spatter(rate=0.15, median_diameter=4.5, median_speed=10, direction_deg=125),
        Part(weld_frames=1250, frames_before=20, frames_after=20),
        EVEN_SPATTER,
    ),
}
