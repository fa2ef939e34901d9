from typing import Any

__golden__ = {"kernel": {"tabled": "tabled"}}


def tabled(x: Any, bits: Any, axes: Any, count: Any, *, step: int, fault: str = "", **named: Any) -> Any:
    assert fault != "raise", "asked to raise"
    assert named["input_formats"][0] == "NCHW" and named["input_ori_shapes"][0] == [2, 1, 1]
    assert named["input_dtypes"][1] == "uint1" and bits.shape == (2,)
    x.flat[0] *= -1
    return x, ~bits, count[0] + step + int(axes) - 3 + (fault == "count")
