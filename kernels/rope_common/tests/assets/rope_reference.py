"""RoPE by its usual formulas, y = arranged(x) * cos + rotated(x) * sin, for the five operators' goldens."""

from typing import Sequence, Tuple

import numpy as np

MODES = ["half", "interleave", "quarter", "interleave-half"]


def terms(x: np.ndarray, mode: int) -> Tuple[np.ndarray, np.ndarray]:
    """What cos and sin multiply."""
    x = x.astype(np.float64)
    even, odd = x[..., ::2], x[..., 1::2]
    if MODES[mode] == "half":
        x1, x2 = np.split(x, 2, axis=-1)
        return x, np.concatenate([-x2, x1], axis=-1)
    if MODES[mode] == "quarter":
        x1, x2, x3, x4 = np.split(x, 4, axis=-1)
        return x, np.concatenate([-x2, x1, -x4, x3], axis=-1)
    if MODES[mode] == "interleave":
        return x, np.stack([-odd, even], axis=-1).reshape(x.shape)
    return np.concatenate([even, odd], axis=-1), np.concatenate([-odd, even], axis=-1)


def forward(x: np.ndarray, cos: np.ndarray, sin: np.ndarray, mode: int) -> np.ndarray:
    arranged, rotated = terms(x, mode)
    return arranged * cos.astype(np.float64) + rotated * sin.astype(np.float64)


def backward(dy: np.ndarray, cos: np.ndarray, sin: np.ndarray, mode: int) -> np.ndarray:
    """Both terms are linear in x, so their gradients follow from their matrices, with no formula of their own."""
    arrange, rotate = terms(np.eye(dy.shape[-1]), mode)
    dy = dy.astype(np.float64)
    return (dy * cos.astype(np.float64)) @ arrange.T + (dy * sin.astype(np.float64)) @ rotate.T


def rotated_columns(partial_slice: Sequence[int]) -> slice:
    return slice(*partial_slice) if any(partial_slice) else slice(None)
