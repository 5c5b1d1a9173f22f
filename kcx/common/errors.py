"""The failures that reach a user as one message, with no traceback."""


class KcxError(Exception):
    """Something could not be done. The message names the cause and the place."""

    exit_code = 1


class InputError(KcxError, ValueError):
    """Bad usage, config or input file."""

    exit_code = 2


class DataUnavailableError(KcxError):
    """A dataset could not be had. The message says how to supply it."""
