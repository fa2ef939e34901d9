"""Passes inputs and attributes to a function or class, as the vendor's test kit does."""

from __future__ import annotations

import inspect
from inspect import Parameter
from typing import Any, Callable

import numpy as np

from . import ConventionError
from .tensors import convert_to_torch, map_leaves


def get_parameters(function: Callable[..., Any]) -> dict[str, Parameter]:
    """Empty for a built-in function that has no signature."""
    try:
        return dict(inspect.signature(function).parameters)
    except (TypeError, ValueError):
        return {}


def has_parameter_kind(parameters: dict[str, Parameter], kind: Any) -> bool:
    return any(parameter.kind == kind for parameter in parameters.values())


def get_library_name(function: Any) -> str:
    if isinstance(function, np.ufunc):
        return "numpy"
    return (getattr(function, "__module__", None) or type(function).__module__).partition(".")[0]


def call_by_position(function: Callable[..., Any], inputs: list[Any], keywords: dict[str, Any]) -> Any:
    """`function` needs to declare only the keywords and the trailing optional inputs that it uses."""
    parameters = get_parameters(function)
    positional = [name for name, parameter in parameters.items() if parameter.kind <= Parameter.POSITIONAL_OR_KEYWORD]
    if not has_parameter_kind(parameters, Parameter.VAR_POSITIONAL):
        capacity = len([name for name in positional if name not in keywords])
        while len(inputs) > capacity and inputs[-1] is None:
            inputs = inputs[:-1]
    accepts_all = has_parameter_kind(parameters, Parameter.VAR_KEYWORD)
    return function(*inputs, **{name: value for name, value in keywords.items()
                                if (accepts_all or name in parameters) and name not in positional[:len(inputs)]})


def call_by_name(function: Callable[..., Any], inputs: dict[str, Any], keywords: dict[str, Any]) -> Any:
    """Inputs that no parameter names go to *args, or else to **kwargs."""
    parameters = get_parameters(function)
    remaining = {**keywords, **inputs}
    arguments, keyword_arguments = [], {}
    for name, parameter in parameters.items():
        if parameter.kind == Parameter.VAR_POSITIONAL:
            arguments += [remaining.pop(key) for key in inputs if key not in parameters]
        elif parameter.kind == Parameter.VAR_KEYWORD:
            keyword_arguments.update({key: value for key, value in remaining.items() if key != "self"})
        elif name not in remaining and parameter.default is Parameter.empty:
            raise ConventionError(f"its parameter '{name}' is not an input or attribute; the inputs are {list(inputs)}")
        elif parameter.kind == Parameter.KEYWORD_ONLY:
            keyword_arguments[name] = remaining.pop(name, parameter.default)
        else:
            arguments.append(remaining.pop(name, parameter.default))
    return function(*arguments, **keyword_arguments)


def call_function(function: Any, inputs: list[Any], input_names: list[str], keywords: dict[str, Any]) -> Any:
    if isinstance(function, type):
        named_inputs = dict(zip(input_names, inputs))
        has_constructor = function.__init__ is not object.__init__  # type: ignore[misc]
        instance = call_by_name(function, named_inputs, keywords) if has_constructor else function()
        if not callable(instance):
            raise ConventionError(f"the class {function.__name__} has no __call__ method")
        return call_by_name(instance.__call__, named_inputs, keywords)
    library = get_library_name(function)
    if library not in ("numpy", "torch", "tensorflow"):
        return call_by_position(function, inputs, keywords)
    # A library function's **kwargs does not accept the test kit's keywords.
    schema = getattr(getattr(function, "default", function), "_schema", None)
    names = [argument.name for argument in schema.arguments] if schema else get_parameters(function)
    if library == "torch":
        inputs = map_leaves(convert_to_torch, inputs)
    return function(*inputs, **{name: keywords[name] for name in names if name in keywords and name != "device"})
