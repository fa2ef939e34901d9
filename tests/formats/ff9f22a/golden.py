import numpy


def scale_kernel(x, bias, unused, factor):
    return -x * factor + numpy.resize(bias, x.shape) + numpy.float32(1.5)


def scale_operator(x, **attributes):
    return x * attributes["factor"]


def copy(x):
    return x
