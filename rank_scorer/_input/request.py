"""What one call asks to have read, and its watch on the caller's iterators."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from .containers import is_one_shot
from .doubts import warn_the_caller
from .fields import Fields
from .indexes import Indexes
from .values import reword

_RETRY_HINT = (
    ". Reading uses up iterators, so make every iterator again from its start before you retry"
)


@dataclass
class Request:
    """The options of one call that bear on reading, and what reading finds.

    Within `with request:`, our errors tell of a used iterator, since a retry would score only its
    rest. `@contextmanager` would not do: it writes to the caller's error, which may be frozen.
    """

    fields: Sequence[str]
    on_failure: str
    labels: dict[str, Any]  # By option: field names, a label per run, or None.
    columns_as: str = "two arguments"  # How the function takes two columns of ranks.
    no_label_hint: str = ""  # What ends the error about a label's field that is absent.
    batch: str = ""  # What heads a message, if the function takes two batches.
    indexes: Indexes = field(default_factory=dict)
    names: dict[str, Sequence[str]] = field(default_factory=dict)  # By option, its labels' fields.
    sources: Sequence[Fields] = ()  # What has those fields.
    drawn: list[object] = field(default_factory=list)  # The caller's iterables, once begun.
    foreign: list[Exception] = field(default_factory=list)  # What those have raised.
    warned: list[str] = field(default_factory=list)  # At most one message.

    def iterate(self, values: Iterable[Any]) -> Iterator[Any]:
        """Draw from one of the caller's iterables, and know its errors from ours."""
        self.drawn.append(values)
        try:
            yield from chain(values)  # Without the chain, an error of ours would close it.
        except Exception as error:
            self.foreign.append(error)
            raise

    def warn_once(self, message: str) -> None:
        """Warn of input that is ignored, unless this call has done so."""
        if not self.warned:
            self.warned.append(message)
            warn_the_caller(self.batch + message)

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if error is None:
            return
        is_foreign = error in self.foreign
        self.foreign.clear()  # An error's traceback holds this request, so it would be a cycle.
        if not is_foreign and any(map(is_one_shot, self.drawn)):
            reword(error, "", _RETRY_HINT)
