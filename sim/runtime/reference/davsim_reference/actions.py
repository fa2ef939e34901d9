"""The actions that davsim requests. Each returns a JSON reply and a list of tensors."""

from __future__ import annotations

import ast
import json
import random
from types import MappingProxyType, SimpleNamespace
from typing import Any

import numpy as np

from . import ConventionError
from .binding import call_function, get_parameters
from .imports import ImportScope
from .lookup import Resolution, get_spec_function, list_unknown_attributes, resolve_function
from .tensors import (PROMOTED_TYPES, convert_to_numpy, convert_to_wire_type, flatten_leaves, map_leaves,
                      promote_tensor, unflatten_leaves)

HOOK_NAMES = ("pre_compare", "compare")
MAX_RANK = 8


def read_cell(request: dict[str, Any], column: str) -> Any:
    """A cell of the case's table row as a Python value, or None."""
    try:
        return ast.literal_eval(request["cells"].get(column, "None"))
    except (ValueError, SyntaxError):
        return None


def make_keywords(request: dict[str, Any]) -> dict[str, Any]:
    keywords = {"test_options": read_cell(request, "test_options") or {}, **request["keywords"]}
    # JSON does not distinguish a tuple from a list, but NumPy's `axis` does.
    for name, value in (read_cell(request, "attributes") or {}).items():
        if name in keywords and keywords[name] == json.loads(json.dumps(value, default=str)):
            keywords[name] = value
    return keywords


def list_results(result: Any, names: list[str]) -> list[Any]:
    if isinstance(result, dict):
        if unknown_names := set(result) - set(names):
            raise ConventionError(f"it returned {sorted(map(str, unknown_names))}, but the names are {names}")
        result = [result.get(name) for name in names] if result else []
    return flatten_leaves(result)


def describe_resolution(request: dict[str, Any], resolution: Resolution) -> Any:
    spec, notes = resolution.spec, resolution.notes
    reply: dict[str, Any] = {"has_function": resolution.function is not None, "notes": notes}
    if spec is None or request["role"] != "golden":
        return reply, []
    if unknown_names := list_unknown_attributes(spec):
        notes.append(f"ignored attributes of the test spec {spec.__name__}: {', '.join(unknown_names)}")
    tolerance = getattr(spec, "tolerance", None) or {}
    if not isinstance(tolerance, dict) or not all(isinstance(entry, dict) for entry in tolerance.values()):
        raise ConventionError(f"{spec.__name__}.tolerance must map each dtype name to a dictionary")
    # Infinity is not JSON, so numbers are clamped to the largest float.
    reply["tolerance"] = json.loads(json.dumps(tolerance, default=float),
                                    parse_constant=lambda text: float(np.nan_to_num(float(text))))
    reply["hooks"] = [name for name in HOOK_NAMES if get_spec_function(spec, name)]
    return reply, []


def generate_inputs(request: dict[str, Any], resolution: Resolution) -> Any:
    inputs = request["inputs"]
    result = call_function(resolution.function, inputs, request["input_names"], make_keywords(request))
    # A generator that returns nothing has modified its arguments in place.
    return {}, list_results(inputs if result is None else result, request["result_names"])


def call_golden(request: dict[str, Any], golden: Any) -> list[Any]:
    """One result for each output tensor that is present, followed by any surplus results."""
    keywords = {"device": "cpu", "golden_mode": "Enable", **make_keywords(request)}
    output_dtypes = keywords["original_output_dtypes"] = keywords["output_dtypes"]
    inputs = map_leaves(np.ndarray.copy, request["inputs"]) if request["outputs"] else request["inputs"]
    input_dtypes = [dtype for dtype in flatten_leaves(keywords["input_dtypes"]) if dtype is not None]
    if request["promote"]:
        keywords["golden_mode"] = "Promote"
    if request["promote"] and any(dtype in PROMOTED_TYPES for dtype in input_dtypes):
        tensors = [tensor for tensor in flatten_leaves(inputs) if tensor is not None]
        inputs = unflatten_leaves(inputs, list(map(promote_tensor, tensors, input_dtypes)))
        keywords["input_dtypes"] = map_leaves(lambda name: PROMOTED_TYPES.get(name, name), keywords["input_dtypes"])
        keywords["output_dtypes"] = map_leaves(
            lambda name: name if name == "float8_e8m0" else PROMOTED_TYPES.get(name, name), output_dtypes)
    result = call_function(golden, inputs, request["input_names"], keywords)
    names = request["result_names"]
    results = [] if result is None else list_results(result, names)
    if not results:
        raise ConventionError(f"it returned {result!r}, which contains no tensor")
    slots = flatten_leaves(output_dtypes)
    if len(results) > len(names):  # the golden also returns a value for each absent optional output
        results = [value for index, value in enumerate(results) if index >= len(slots) or slots[index] is not None]
    return results


def compute_outputs(request: dict[str, Any], resolution: Resolution) -> Any:
    return {}, call_golden(request, resolution.function)


def encode_shapes(tensors: list[Any]) -> Any:
    """The extra output in which a kernel returns the ranks and sizes of its data-dependent outputs."""
    records = np.ones((len(tensors), MAX_RANK + 1), np.uint64)
    for row, tensor in zip(records, tensors):
        row[:tensor.ndim + 1] = (tensor.ndim, *tensor.shape)
    records[0, 0] |= np.uint64(1 << 31)
    return records.reshape(-1)


def run_hooks(request: dict[str, Any], resolution: Resolution) -> Any:
    """Replies with the failures that `compare` reports, or else with the tensors that `pre_compare` leaves."""
    structure = request["keywords"]["output_dtypes"]
    goldens = map_leaves(convert_to_numpy, call_golden(request, resolution.function))
    tensor_groups = [unflatten_leaves(structure, request["outputs"]), unflatten_leaves(structure, goldens)]
    if indexes := sorted(flatten_leaves(read_cell(request, "output_shape_unknown_indexes") or [])):
        tensor_groups = [group + [encode_shapes([flatten_leaves(group)[index] for index in indexes])]
                         for group in tensor_groups]
    arguments = tensor_groups[0] + tensor_groups[1]

    if pre_compare := get_spec_function(resolution.spec, "pre_compare"):
        transformed = pre_compare(*arguments)
        if transformed is not None and len(flatten_leaves(transformed)) != len(flatten_leaves(arguments)):
            raise ConventionError(f"pre_compare returned {len(flatten_leaves(transformed))} tensors; "
                                  f"expected {len(flatten_leaves(arguments))}, the outputs and then the goldens")
        arguments = arguments if transformed is None else list(transformed)

    compare = get_spec_function(resolution.spec, "compare")
    if compare is None:
        leaves, slots = flatten_leaves(arguments), flatten_leaves(structure)
        return {}, [leaves[start + index] for start in (0, len(leaves) // 2)
                    for index, slot in enumerate(slots) if slot is not None]
    context = SimpleNamespace(
        api_name=request["cells"].get("op_name", request["operator"]), input_tensors=request["inputs"],
        input_scalars=(), testcase_name=request["keywords"]["testcase_name"],
        attributes=MappingProxyType({**(read_cell(request, "attributes") or {}), **make_keywords(request)}),
        csv_fields=MappingProxyType(request["cells"]))
    accepts_context = "compare_context" in get_parameters(compare)
    verdicts = flatten_leaves(compare(*arguments, **({"compare_context": context} if accepts_context else {})))
    if not verdicts or not all(isinstance(verdict, dict) and "pass" in verdict for verdict in verdicts):
        raise ConventionError("compare must return a dictionary with the key 'pass', or a list of them")
    return {"failures": [None if verdict["pass"]
                         else str(verdict.get("error_info") or f"precision {verdict.get('precision')}")
                         for verdict in verdicts]}, []


ACTIONS = {"resolve": describe_resolution, "generate": generate_inputs, "compute": compute_outputs,
           "compare": run_hooks}


def run_action(request: dict[str, Any], scope: ImportScope) -> tuple[dict[str, Any], list[Any]]:
    scope.enter_scope(request["sources"], request["kit_directories"])
    resolution = resolve_function(request, request["role"], scope)
    random.seed(request["seed"])
    np.random.seed(request["seed"] % 2**32)
    with np.errstate(all="ignore"):
        reply, tensors = ACTIONS[request["action"]](request, resolution)
        return {**reply, "file": scope.last_file}, map_leaves(convert_to_wire_type, tensors)
