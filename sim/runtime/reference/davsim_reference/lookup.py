"""Finds an operator's test spec, golden and input generator, in the order that the vendor's test kit uses.

Files are indexed by parsing, so only the file that declares the function is executed.
"""

from __future__ import annotations

import ast
import functools
import importlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from . import ConventionError
from .imports import ImportScope

SPEC_ATTRIBUTE_BY_ROLE = {"golden": "golden", "input": "customize_inputs"}
# The last four do not affect a kernel's test case that states its shapes and runs on one device.
KNOWN_SPEC_ATTRIBUTES = {"golden", "customize_inputs", "tolerance", "compare", "pre_compare",
                         "describe", "third_party", "torch_graph", "npu_preprocess"}
MODULE_ALIASES = {"np": "numpy", "tf": "tensorflow"}


@dataclass
class Declaration:
    operator: str
    file: str
    target: Any  # the name of a module attribute, or the attribute itself
    is_spec: bool


@dataclass
class Resolution:
    function: Any = None
    spec: Any = None
    notes: list[str] = field(default_factory=list)


def normalize_name(name: str) -> str:
    return name.replace("_", "").lower()


def is_kernel_name(name: str) -> bool:
    """`__spec__` also registers aclnn functions and framework APIs such as torch.abs."""
    return not name.startswith("aclnn") and "." not in name


@functools.lru_cache(maxsize=256)
def parse_file(file: Path, modification_time: int) -> ast.Module:
    return ast.parse(file.read_bytes(), str(file))


def read_registry(file: Path, tree: ast.Module, name: str, scope: ImportScope) -> dict[str, Any]:
    """The dictionary that `file` assigns to `name`. The file is executed only if that is not one literal."""
    uses = [node for node in ast.walk(tree) if isinstance(node, ast.Name) and node.id == name]
    if not any(isinstance(node.ctx, ast.Store) for node in uses):
        return {}
    values = [node.value for node in tree.body if isinstance(node, ast.Assign) and uses == node.targets]
    try:
        registry = ast.literal_eval(values[0])
    except (IndexError, ValueError):
        registry = getattr(scope.import_file(str(file)), name, None)
    return registry if isinstance(registry, dict) else {}


def list_files(source: Path) -> list[Path]:
    """golden.py and input.py come first, so that they win over other files with the same declaration."""
    if not source.is_dir():
        return [source]
    files = [file for file in source.rglob("*.py") if not file.name.startswith("_") and file.is_file()]
    return sorted(files, key=lambda file: (file.name not in ("golden.py", "input.py"), len(file.parts), file))


def list_declarations(sources: list[str], role: str, scope: ImportScope) -> tuple[list[Declaration], bool]:
    """The declarations for kernels in order of precedence, and whether there is one for any other kind of test."""
    registered, conventional, functions = [], [], []
    has_other_kinds = False
    for file in (file for source in sources for file in list_files(Path(source))):
        markers = (b"__spec__", b"TestSpec", f"__{role}__".encode())
        if not any(marker in file.read_bytes() for marker in markers):
            continue
        scope.last_file = str(file)
        tree = parse_file(file, file.stat().st_mtime_ns)
        specs = read_registry(file, tree, "__spec__", scope)
        registry = read_registry(file, tree, f"__{role}__", scope)
        registered += [Declaration(name, str(file), spec, True) for name, spec in specs.items() if is_kernel_name(name)]
        conventional += [Declaration(node.name[:-len("TestSpec")], str(file), node.name, True) for node in tree.body
                         if isinstance(node, ast.ClassDef) and node.name.endswith("TestSpec")
                         and node.name not in specs.values()]
        functions += [Declaration(name, str(file), function, False)
                      for name, function in registry.get("kernel", {}).items()]
        has_other_kinds |= not all(map(is_kernel_name, specs)) or bool({"aclnn", "e2e"} & set(registry))
    scope.last_file = None
    return registered + conventional + functions, has_other_kinds


def load_target(file: str, target: Any, scope: ImportScope) -> Any:
    module = scope.import_file(file)
    value = getattr(module, target, None) if isinstance(target, str) else target
    if not callable(value):
        raise ConventionError(f"it has no function '{target}'")
    return value


def get_spec_function(spec: Any, name: str) -> Any:
    """A spec may give a function as a dotted path, such as "numpy.abs"."""
    function = getattr(spec, name, None)
    if isinstance(function, str) and "." in function:
        root, *path = function.split(".")
        function = functools.reduce(getattr, path, importlib.import_module(MODULE_ALIASES.get(root, root)))
    if function is not None and not callable(function):
        raise ConventionError(f"{spec.__name__}.{name} is {function!r}, which is not a function or a dotted path")
    return function


def list_unknown_attributes(spec: Any) -> list[str]:
    """Nested classes are omitted, since they implement `third_party`."""
    return [name for name in dir(spec) if not name.startswith("_") and name not in KNOWN_SPEC_ATTRIBUTES
            and not isinstance(getattr(spec, name), type)]


def resolve_function(request: dict[str, Any], role: str, scope: ImportScope) -> Resolution:
    """`function` is None if the sources declare none for `role` and were not named by the user."""
    resolution = Resolution()
    sources, operator = request["sources"], request["operator"]
    has_other_kinds = False
    if request["function"]:
        target = load_target(sources[0], request["function"], scope)
        is_spec = isinstance(target, type) and hasattr(target, SPEC_ATTRIBUTE_BY_ROLE[role])
        # A golden that the user named is also searched for an input generator, which only a spec can have.
        is_usable = is_spec or request["is_required"]
        declarations = matches = [Declaration(operator, sources[0], target, is_spec)] if is_usable else []
    else:
        declarations, has_other_kinds = list_declarations(sources, role, scope)
        names = {normalize_name(name) for name in (operator, request["cells"].get("op_name", operator))}
        matches = [entry for entry in declarations if normalize_name(entry.operator) in names]
        if not matches and len({normalize_name(entry.operator) for entry in declarations}) == 1:
            matches = declarations
            resolution.notes.append(f"no {role} function is declared for {operator}; using the only one, "
                                    f"which is declared for '{matches[0].operator}'")
    for entry in matches:
        if entry.is_spec and resolution.spec is None:
            try:
                resolution.spec = load_target(entry.file, entry.target, scope)
            except Exception:
                # Without a generator the kernel can still be checked; the request for the golden reports the error.
                if role == "golden" or b"customize_inputs" in Path(entry.file).read_bytes():
                    raise
            resolution.function = get_spec_function(resolution.spec, SPEC_ATTRIBUTE_BY_ROLE[role])
        elif not entry.is_spec:
            resolution.function = load_target(entry.file, entry.target, scope)
        if resolution.function is not None:
            return resolution

    resolution.notes.clear()
    expected_file = any(Path(source, f"{role}.py").exists() for source in sources)
    if request["is_required"] or (not matches and (declarations or expected_file) and not has_other_kinds
                                  and (role == "golden" or expected_file)):
        raise ConventionError(f'it has no __{role}__ = {{"kernel": {{"{operator}": "FUNCTION"}}}} and no test spec '
                              f"with `{SPEC_ATTRIBUTE_BY_ROLE[role]}`; name a function as FILE:FUNCTION")
    if role == "golden" and (declarations or has_other_kinds):
        resolution.notes.append(f"the operator's Python files declare no golden for the kernel {operator}")
    return resolution
