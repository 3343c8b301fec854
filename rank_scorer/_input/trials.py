"""Read what the scorer is given: its labels once, then the two sides of each trial."""

from collections.abc import Hashable, Iterator
from typing import Any

from .batches import chunks_from_arguments, chunks_from_batch, chunks_from_columns, could_be_names
from .columns import Chunk
from .containers import (
    as_list,
    is_column,
    is_single,
    length_of,
    load,
    refuse_if_lazy,
    shape_of,
    unwrap,
)
from .fields import Fields, no_field
from .request import Request
from .values import as_label, clean_label, is_one_number, numbered, quote

_MATRIX_CURE = "If they are data, the selector belongs in the simulator's generate()"


def freeze_groups(groups: Any, request: Request) -> str | tuple[Hashable, ...] | None:
    """Check and copy per-run labels as plain values, since every trial reads them again."""
    if groups is None or isinstance(groups, str):
        return groups
    if not is_column(groups):
        refuse_if_lazy(groups)
        raise TypeError(f"scenario_groups must be field names or labels, not {quote(groups)}")
    values = tuple(request.iterate(as_list(unwrap(groups))))
    labels = tuple(numbered(as_label("scenario_groups", value) for value in values))
    return values if could_be_names(values) else labels


def number_labels(groups: object) -> object:
    """Number frozen per-run labels by first appearance, and leave what could be names."""
    if not isinstance(groups, tuple) or could_be_names(groups):
        return groups
    numbers: dict[Hashable, int] = {}
    labels = [clean_label(label) for label in groups]  # Unchecked, so that any pickle has a repr.
    return tuple(numbers.setdefault(label, len(numbers)) for label in labels)


def chunks_from_trial(truth: Any, observations: Any, request: Request) -> Iterator[Chunk]:
    """Cut up a batch on one side, or true ranks on one side and selected ranks on the other."""
    truth = load(truth)
    observations = load(observations)
    left = Fields(truth, request.fields)
    right = Fields(observations, request.fields)
    if _is_matrix(right, pairs_allowed=truth is None):
        raise TypeError(f"observations are a matrix, not selected ranks. {_MATRIX_CURE}")
    if truth is None:
        if is_one_number(observations):
            raise ValueError(
                f"truth is None, so the selected rank {quote(observations)} has no true rank. "
                "Return (true rank, selected rank) from the simulator's generate()"
            )
        return chunks_from_batch(observations, request)
    if observations is None and not _has_only_one_true_rank(left):
        return chunks_from_arguments(truth, None, request)

    sources = []
    if (key := left.find(left.true_name)) is not None:
        truth = left.get(key)
        sources.append(left)
    elif left.has_names and not is_column(truth):
        raise ValueError(f"truth has {no_field([left], left.true_name, 'fields')}")
    if (key := right.find(right.selected_name)) is not None:
        observations = right.get(key)
        sources.append(right)
    elif right.has_names and not is_column(observations):
        lack = no_field([right], right.selected_name, "fields")
        raise ValueError(f"observations have {lack}. {_MATRIX_CURE}")
    return chunks_from_columns(truth, observations, sources, request)


def _has_only_one_true_rank(truth: Fields) -> bool:
    """Whether truth is a record beside which None is a failed run, and not a batch."""
    true = truth.find(truth.true_name)
    selected = truth.find(truth.selected_name)
    return true is not None and selected is None and is_single(truth.get(true))


def _is_matrix(observed: Fields, *, pairs_allowed: bool) -> bool:
    value = observed.source
    if type(value) in (list, tuple):
        # An empty first item is a failed run, which gets an error of its own.
        return not pairs_allowed and any(map(is_column, filter(length_of, value[:1])))
    if observed.keys or len(shape_of(value)) < 2 or observed.find(observed.selected_name):
        return False
    return not (pairs_allowed and shape_of(value)[1:] == (2,))
