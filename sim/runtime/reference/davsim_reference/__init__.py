"""Runs goldens, input generators and comparison hooks for davsim; python.cpp and reference.cpp are the client."""


class ConventionError(Exception):
    """A user's function or test spec violates the calling conventions. The message is shown without a traceback."""
