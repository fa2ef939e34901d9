"""Imports a case's Python files so that no other case sees its modules.

Installed packages stay imported, because importing torch takes seconds.
"""

from __future__ import annotations

import importlib.machinery
import importlib.util
import os
import sys
from typing import Any

from . import ConventionError


def get_location(module: Any) -> str | None:
    """The directory of a package, or the file of any other module."""
    attributes = getattr(module, "__dict__", {})
    return next(iter(attributes.get("__path__") or ()), None) or attributes.get("__file__")


class ImportScope:
    def __init__(self) -> None:
        self._initial_path = list(sys.path)
        self._initial_modules = set(sys.modules)
        self._initial_directory = os.getcwd()
        self._key: Any = None
        self._modules: dict[str, Any] = {}
        self.last_file: str | None = None  # of the current request, for error messages

    def enter_scope(self, sources: list[str], kit_directories: list[str]) -> None:
        """Consecutive requests with the same arguments share their modules, so a sweep imports its golden once."""
        self.last_file = None
        if self._key == (sources, kit_directories):
            return
        self._key = (sources, kit_directories)
        self._unload_local_modules()
        self._modules.clear()
        os.chdir(self._initial_directory)
        sys.path[:] = kit_directories + self._initial_path
        importlib.invalidate_caches()

    def import_file(self, path: str) -> Any:
        """The file's directory stays on sys.path, for imports inside its functions."""
        self.last_file = path
        if path not in self._modules:
            spec: Any = importlib.util.spec_from_file_location(f"reference_{len(self._modules)}", path)
            if spec is None:
                raise ConventionError("it is not a .py file")
            if os.path.dirname(path) not in sys.path:
                sys.path.insert(0, os.path.dirname(path))
            module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(module)
            self._modules[path] = module
        return self._modules[path]

    def _unload_local_modules(self) -> None:
        """Unloads each package that was not found through the initial sys.path."""
        names = set(sys.modules) - self._initial_modules
        locations = {name: get_location(sys.modules[name]) for name in names}
        local = {name for name, location in locations.items()
                 if "." not in name and isinstance(location, str)
                 and os.path.dirname(location) not in self._initial_path}
        # A package with native code, such as an editable installation of torch, cannot be initialized twice.
        local -= {name.partition(".")[0] for name, location in locations.items()
                  if str(location).endswith(tuple(importlib.machinery.EXTENSION_SUFFIXES))}
        for name in names:
            if name.partition(".")[0] in local:
                del sys.modules[name]
