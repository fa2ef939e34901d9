"""Entry point. The optional argument is an interpreter to execute instead if this one has no NumPy."""

import importlib.util
import os
import sys

package_directory = os.path.dirname(__file__)
if importlib.util.find_spec("numpy") is None:
    if len(sys.argv) > 1 and os.path.exists(sys.argv[1]):
        os.execv(sys.argv[1], [sys.argv[1], "-B", package_directory])
    sys.exit(f"davsim: {sys.executable} has no NumPy")

# Neither directory stays on sys.path, where its files could shadow a golden's own modules.
sys.path[0] = os.path.dirname(package_directory)
server = importlib.import_module("davsim_reference.server")
del sys.path[0]
server.serve_requests()
