"""The warning about input that is ignored at the caller's own request."""

import inspect
import warnings

_PACKAGE = __name__.rsplit(".", 2)[0]


class AmbiguousInputWarning(UserWarning):  # Pickles record this module's name.
    """A `csv.DictReader` has put filled cells under its `restkey`, and they are ignored."""


def warn_the_caller(message: str) -> None:
    """Warn at the first line outside this package, under whatever name it was vendored."""
    level = 1
    frame = inspect.currentframe()
    while frame and f"{frame.f_globals.get('__name__')}.".startswith(f"{_PACKAGE}."):
        level += 1
        frame = frame.f_back
    warnings.warn(message, AmbiguousInputWarning, stacklevel=level)
