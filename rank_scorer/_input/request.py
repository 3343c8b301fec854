"""What one call asks to have read, and its watch on the caller's iterators."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from .containers import is_one_shot
from .doubts import Doubts
from .fields import Fields, source_with_field

Names = dict[str, Sequence[str]]  # By option, the fields that its labels come from.
_RETRY_HINT = (
    ". An iterator is now partly read or used up, so make every iterator again from its start "
    "before you retry"
)


@dataclass
class Request:
    """The options of one call that bear on reading, and what reading finds."""

    fields: Sequence[str]
    on_failure: str
    labels: dict[str, Any]  # By option: field names, a label per run, or None.
    columns_as: str = "two arguments"  # How the function takes two columns of ranks.
    doubts: Doubts = field(default_factory=Doubts)
    names: Names = field(default_factory=dict)
    sources: Sequence[Fields] = ()  # What has those fields.
    drawn: list[object] = field(default_factory=list)  # The caller's iterables, once begun.
    foreign: list[Exception] = field(default_factory=list)  # What those have raised.

    def iterate(self, values: Iterable[Any]) -> Iterator[Any]:
        """Draw from one of the caller's iterables, and know its errors from ours."""
        self.drawn.append(values)
        try:
            yield from chain(values)  # Without the chain, an error of ours would close it.
        except Exception as error:
            self.foreign.append(error)
            raise

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Have our errors tell of a used iterator, since a retry would score only its rest."""
        try:
            yield
        except Exception as error:
            is_ours = type(error) in (TypeError, ValueError) and error not in self.foreign
            if is_ours and any(map(is_one_shot, self.drawn)):
                error.args = (f"{error}{_RETRY_HINT}",)
            raise

    def shared_parts(self, method: Any) -> tuple[Hashable, ...]:
        """Return those parts of a method's label whose fields also make up the scenario's."""
        by = self._keys("by")
        groups = self._keys("scenario_groups")
        parts = method if len(by) > 1 else [method]
        return tuple(parts[place] for place, key in enumerate(by) if key in groups)

    def _keys(self, option: str) -> list[str | None]:
        """Spell the fields that an option names as the input does."""
        keys = []
        for name in self.names.get(option, ()):
            source = source_with_field(self.sources, name)
            keys.append(source.find(name) if source else name)
        return keys
