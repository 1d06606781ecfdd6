"""Planck's law in a camera's band, and the metal's constants."""

import numpy as np

from .grid import Array

ROOM_K = 300.0
MELTING_K = 1800.0
HOTTEST_K = 4500
# Liquid steel is a mirror, and radiates less than the oxidised seam that it leaves.
LIQUID_EMISSIVITY = 0.3
SEAM_EMISSIVITY = 0.36
# hc/k, in micrometre kelvins.
SECOND_RADIATION_CONSTANT = 14388.0


class Planck:
    """A black body's photon radiance. The unit is that of liquid metal at its melting point."""

    def __init__(self, band_um: tuple[float, float]) -> None:
        wavelength = np.linspace(*band_um, 32)
        kelvin = np.arange(HOTTEST_K + 1).clip(ROOM_K)[:, None]
        photons = (wavelength**-4 / np.expm1(SECOND_RADIATION_CONSTANT / (wavelength * kelvin))).sum(axis=1)
        self.table: Array = (photons / (LIQUID_EMISSIVITY * photons[int(MELTING_K)])).astype(np.float32)

    def __call__(self, kelvin: Array) -> Array:
        return self.table.take(kelvin.astype(np.intp), mode="clip")

    def at(self, kelvin: float) -> float:
        return float(self.table[min(int(kelvin), HOTTEST_K)])
