"""The request loop.

Standard input is a socket over which davsim passes one connection per request. A message is the length of a JSON
text, the text, and the bytes of the tensors that the text describes.
"""

from __future__ import annotations

import array
import contextlib
import ctypes
import json
import os
import signal
import socket
import sys
import traceback
from typing import Any

from . import ConventionError
from .actions import run_action
from .imports import ImportScope
from .tensors import describe_tensor, read_tensors

PR_SET_PDEATHSIG = 1


class Timeout(BaseException):
    """Not an Exception, so that a golden's `except Exception` cannot suppress it."""


def raise_timeout(*_: Any) -> None:
    raise Timeout("still running at the time limit; --timeout sets it")


def format_error(error: BaseException) -> str:
    if isinstance(error, ConventionError):
        return str(error)
    if isinstance(error, ModuleNotFoundError) and error.name == "ttk":
        return "it needs the module 'ttk'; give a checkout of the vendor's ops-test-kit with --with DIR"
    if isinstance(error, ModuleNotFoundError) and error.name:
        return f"it needs the module '{error.name}', which {sys.executable} lacks; --python chooses another Python"
    frames = [frame for frame in traceback.extract_tb(error.__traceback__)
              if os.path.dirname(frame.filename) != os.path.dirname(__file__)
              and not frame.filename.startswith("<frozen")]
    return "".join(traceback.format_exception_only(type(error), error) + traceback.format_list(frames)).rstrip()


def decode_non_finite(value: dict[str, Any]) -> Any:
    return float(value["$float"]) if "$float" in value else value


def serve_request(stream: Any, scope: ImportScope) -> None:
    request = json.loads(stream.read(int.from_bytes(stream.read(8), sys.byteorder)), object_hook=decode_non_finite)
    request["inputs"] = read_tensors(stream, request["inputs"])
    request["outputs"] = read_tensors(stream, request["outputs"])
    tensors: list[Any] = []
    try:
        try:
            signal.setitimer(signal.ITIMER_REAL, request["timeout"])
            reply, tensors = run_action(request, scope)
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
        reply["tensors"] = [describe_tensor(tensor) for tensor in tensors]
    except BaseException as error:
        reply = {"error": format_error(error), "file": scope.last_file}
    sys.stdout.flush()
    text = json.dumps(reply).encode()
    stream.write(len(text).to_bytes(8, sys.byteorder) + text)
    for tensor in tensors:
        if tensor is not None:
            stream.write(tensor.tobytes())


def serve_requests() -> None:
    # A golden that is still computing would not notice that davsim has been killed.
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGALRM, raise_timeout)
    listener = socket.socket(fileno=os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    scope = ImportScope()
    while True:
        data, control, _, _ = listener.recvmsg(1, socket.CMSG_SPACE(4))
        if not data:
            return
        # A client that was killed leaves a truncated message.
        with contextlib.suppress(OSError, ValueError), socket.socket(fileno=array.array("i", control[0][2])[0]) as peer:
            with peer.makefile("rwb") as stream:
                serve_request(stream, scope)
