"""Converts between tensors on the wire, NumPy arrays and torch tensors. Types that NumPy lacks travel as float32."""

from __future__ import annotations

import contextlib
import importlib
from typing import Any, Callable

import numpy as np

from . import ConventionError

# The types that NumPy lacks, by name, from those of these packages that are installed.
EXTRA_TYPES: dict[str, Any] = {}
for package in ("ml_dtypes", "en_dtypes"):
    with contextlib.suppress(ImportError):
        EXTRA_TYPES.update(vars(importlib.import_module(package)))

# The type in which the vendor's test kit passes an input to a golden whose result is compared with a tolerance.
PROMOTED_TYPES = {
    "float32": "float64", "complex32": "complex64", "complex64": "complex128",
    **dict.fromkeys(("float16", "bfloat16", "float8_e5m2", "float8_e4m3fn", "float8_e8m0", "hifloat8"), "float32"),
}


class SingleElementArray(np.ndarray):
    """An array that int() and float() accept whatever its rank, as they did before NumPy 2.4."""

    def __int__(self) -> int:
        return int(self.item())

    def __float__(self) -> float:
        return float(self.item())

    def __array_wrap__(self, result: Any, *_: Any) -> Any:  # type: ignore[override]
        """Keeps the subclass from propagating to larger results."""
        return wrap_single_element(np.asarray(result))[()]


def wrap_single_element(tensor: Any) -> Any:
    return tensor.view(SingleElementArray) if tensor.ndim > 0 and tensor.size == 1 else tensor


def flatten_leaves(value: Any) -> list[Any]:
    return [leaf for item in value for leaf in flatten_leaves(item)] if isinstance(value, (list, tuple)) else [value]


def map_leaves(function: Callable[..., Any], value: Any) -> Any:
    """Applies `function` to each leaf of the nested list `value` that is not None."""
    if isinstance(value, list):
        return [map_leaves(function, item) for item in value]
    return None if value is None else function(value)


def unflatten_leaves(structure: Any, leaves: list[Any]) -> Any:
    """Replaces the leaves of `structure` that are not None with consecutive `leaves`."""
    iterator = iter(leaves)
    return map_leaves(lambda _: next(iterator, None), structure)


def read_tensors(stream: Any, descriptions: Any) -> Any:
    def read_tensor(description: dict[str, Any]) -> Any:
        dtype = np.dtype(description["sent_as"])
        tensor = np.frombuffer(stream.read(description["count"] * dtype.itemsize), dtype).reshape(description["shape"])
        return wrap_single_element(tensor.astype(EXTRA_TYPES.get(description["dtype"], dtype)))

    return map_leaves(read_tensor, descriptions)


def promote_tensor(tensor: Any, dtype: str) -> Any:
    if dtype == "complex32":
        tensor = np.asarray(tensor).astype(np.float32).view(np.complex64)[..., 0]
    return wrap_single_element(tensor.astype(PROMOTED_TYPES[dtype])) if dtype in PROMOTED_TYPES else tensor


def convert_to_torch(tensor: Any) -> Any:
    import torch

    if tensor.dtype.type.__module__ == "numpy":
        return torch.from_numpy(np.asarray(tensor))
    return torch.from_numpy(np.asarray(tensor).astype(np.float32)).to(getattr(torch, tensor.dtype.name))


def convert_to_numpy(value: Any) -> Any:
    if hasattr(value, "detach"):  # a torch tensor
        is_native = hasattr(np, str(value.dtype).rpartition(".")[2])
        value = (value if is_native else value.cfloat() if value.is_complex() else value.float()).detach().numpy()
    tensor = np.asarray(value)
    if tensor.dtype.kind in "OSU":
        raise ConventionError(f"it returned a {type(value).__name__} where an array of numbers is expected")
    return tensor


def convert_to_wire_type(value: Any) -> Any:
    tensor = convert_to_numpy(value)
    if tensor.dtype.kind == "c":
        return tensor.astype(np.complex64)
    if tensor.dtype.type.__module__ != "numpy":
        return tensor.astype(np.float32)
    return tensor.astype(np.float64 if tensor.dtype.itemsize > 8 else tensor.dtype.name, copy=False)


def describe_tensor(tensor: Any) -> dict[str, Any] | None:
    return None if tensor is None else {"dtype": tensor.dtype.name, "shape": tensor.shape}
