from typing import List, Optional

import numpy as np

__golden__ = {"kernel": {"embedding_bag": "embedding_bag"}}


def embedding_bag(weight: np.ndarray, indices: np.ndarray, offsets: np.ndarray,
                  per_sample_weights: Optional[np.ndarray], *, mode: str, include_last_offset: bool,
                  padding_idx: int) -> List[np.ndarray]:
    bags = len(offsets) - include_last_offset
    offset2bag = np.searchsorted(offsets, np.arange(len(indices)), side="right") - 1
    rows = weight[indices].astype(np.float64)
    if per_sample_weights is not None:
        rows *= per_sample_weights.astype(np.float64)[:, None]

    y = np.zeros((bags, weight.shape[1]))
    bag_size = np.zeros(bags, np.int32)
    max_indices = np.full(y.shape, -1)
    for bag in range(bags):
        members = (offset2bag == bag) & (indices != padding_idx)
        bag_size[bag] = members.sum()
        if members.any():
            y[bag] = {"sum": rows[members].sum, "mean": rows[members].mean, "max": rows[members].max}[mode](axis=0)
            max_indices[bag] = indices[members][rows[members].argmax(axis=0)]
    return [y, offset2bag, bag_size, max_indices if mode == "max" else np.empty(0)]
