"""Smooth random series and textures, with a mean of 0 and a deviation of 1."""

import numpy as np

from .grid import Array


def smooth_series(random: np.random.Generator, length: int, scale: float) -> Array:
    """It is not normalised afterwards, so a short stretch can lie wholly on one side, as a short weld does."""
    reach = int(4 * scale) + 1
    kernel = np.exp(-0.5 * (np.arange(-reach, reach + 1) / scale) ** 2)
    return np.convolve(random.standard_normal(length + 2 * reach), kernel / np.linalg.norm(kernel), "valid")


def smooth_texture(random: np.random.Generator, shape: tuple[int, int], scale_x: float, scale_y: float) -> Array:
    """It tiles."""
    frequencies = np.hypot(scale_y * np.fft.fftfreq(shape[0])[:, None], scale_x * np.fft.rfftfreq(shape[1]))
    spectrum = np.fft.rfft2(random.standard_normal(shape)) * np.exp(-2 * (np.pi * frequencies) ** 2)
    texture: Array = np.fft.irfft2(spectrum, shape).astype(np.float32)
    return (texture - float(texture.mean())) / float(texture.std())
