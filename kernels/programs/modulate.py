"""The reference for the kernel of modulate.h."""
import numpy as np


def modulate(x: np.ndarray, scale: np.ndarray, shift: np.ndarray) -> np.ndarray:
    return x.astype(np.float64) * (1 + scale) + shift
