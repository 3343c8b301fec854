"""Every form of input. Each takes the columns true, selected and labels, and gives arguments."""

import csv
import io
import sqlite3
from collections import deque, namedtuple
from contextlib import closing
from dataclasses import dataclass
from types import MappingProxyType, SimpleNamespace

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa

from rank_scorer import RankSelectionScorer, Run, compare, score_runs

# Selected comes first, so that reading by position would show.
NAMES = ["selected_rank", "scenario", "true_rank"]
Named = namedtuple("Named", NAMES)


@dataclass(slots=True)
class Record:
    selected_rank: object
    scenario: object
    true_rank: object


class ReadAhead(csv.DictReader):
    def __iter__(self):
        return iter(list(iter(self.__next__, None)))


class AsText(csv.DictReader):
    def __next__(self):
        return {key: str(cell).strip() for key, cell in super().__next__().items()}


def table(t, s, g):
    return dict(zip(NAMES, (s, g, t), strict=True))


def rows(t, s, g):
    return [table(*run) for run in zip(t, s, g, strict=True)]


def pairs(t, s):
    return list(zip(t, s, strict=True))


def floats(s):
    return np.array(s, dtype=float)


def masked(s, hidden=1):
    """Hide a valid rank by default: at -1, code that ignored the mask would raise and fall back."""
    return np.ma.array([hidden if rank is None else rank for rank in s], mask=np.isnan(floats(s)))


def structured(t, s, g):
    return np.rec.fromarrays([floats(s), g, t], names=NAMES)


def masked_structured(t, s, g):
    array = np.ma.array(structured(t, s, g).view(np.ndarray))
    array["selected_rank"] = masked(s)
    return array


def csv_rows(t, s, g):
    file = io.StringIO()
    csv.writer(file).writerows([NAMES, *zip(s, g, t, strict=True)])
    return csv.DictReader(io.StringIO(file.getvalue()))


def sqlite_rows(t, s, g):
    with closing(sqlite3.connect(":memory:")) as database:
        database.row_factory = sqlite3.Row
        query = "select ? as selected_rank, ? as scenario, ? as true_rank"
        return [database.execute(query, run).fetchone() for run in zip(s, g, t, strict=True)]


def refilled(container, key, contents):
    """Yield one container again and again, as a generator that saves on allocations does."""
    for content in contents:
        if key is None:
            container.update(content)
        else:
            container[key] = content
        yield container


def mixed_rows(t, s, g):
    kinds = [dict, Named, Record, SimpleNamespace, Run]
    return [kinds[i % 5](**row) for i, row in enumerate(rows(t, s, g))]


def shuffled_index(values):
    return pd.Series(values, index=np.arange(len(values), 0.0, -1))


def arrow_dictionaries(t, s, g):
    columns = table(pa.array(t), pa.array(s, pa.int64()), pa.array(g))
    return pa.table({name: column.dictionary_encode() for name, column in columns.items()})


# Batches that hold their labels in the field "scenario".
LABELLED = {
    "Runs": lambda t, s, g: list(map(Run, t, s, g)),
    "dicts": rows,
    "read-only mappings": lambda *c: map(MappingProxyType, rows(*c)),
    "one dict, refilled": lambda *c: refilled({}, None, rows(*c)),
    "named tuples": lambda *c: [Named(**row) for row in rows(*c)],
    "dataclasses": lambda *c: (Record(**row) for row in rows(*c)),
    "mixed rows": mixed_rows,
    "csv rows": csv_rows,
    "sqlite rows": sqlite_rows,
    "NumPy records": lambda *c: list(structured(*c)),
    "pandas rows": lambda *c: (row for _, row in pd.DataFrame(table(*c)).iterrows()),
    "pandas itertuples": lambda *c: pd.DataFrame(table(*c)).itertuples(),
    "dict of lists": table,
    "dict of iterators": lambda *c: table(*map(iter, c)),
    "named tuple of lists": lambda *c: Named(**table(*c)),
    "object with lists": lambda *c: Record(**table(*c)),
    "structured array": structured,
    "masked structured array": masked_structured,
    "pandas": lambda *c: pd.DataFrame(table(*map(shuffled_index, c))),
    "pandas nullable": lambda *c: pd.DataFrame(table(*c)).convert_dtypes(),
    "pandas on Arrow": lambda *c: pa.table(table(*c)).to_pandas(types_mapper=pd.ArrowDtype),
    "pandas categorical": lambda *c: pd.DataFrame(table(*c), dtype="category"),
    "polars": lambda *c: pl.DataFrame(table(*c)),
    "polars, other types": lambda *c: pl.DataFrame(
        table(*c), schema=table(pl.UInt32, pl.Int32, pl.Categorical)
    ),
    "Arrow": lambda *c: pa.concat_tables(pa.table(table(*c)).slice(*at) for at in [(0, 3), (3,)]),
    "Arrow record batch": lambda *c: pa.RecordBatch.from_pydict(table(*c)),
    "Arrow dictionaries": arrow_dictionaries,
}
if hasattr(pl, "Int128"):  # NumPy has no such type, and nor has polars 0.20.
    LABELLED["polars, wide integers"] = lambda *c: pl.DataFrame(
        table(*c), schema=table(pl.UInt32, pl.Int128, pl.Categorical)
    )

# Positional arguments, and then the labels, one per run.
BARE = {
    "tuples": lambda t, s, g: (pairs(t, s), g),
    "lists": lambda t, s, g: (map(list, pairs(t, s)), iter(g)),
    "one list, refilled": lambda t, s, g: (refilled([], slice(None), pairs(t, s)), g),
    "deques": lambda t, s, g: (map(deque, pairs(t, s)), tuple(g)),
    "array rows": lambda t, s, g: (list(floats(pairs(t, s))), np.array(g)),
    "Series rows": lambda t, s, g: (map(pd.Series, pairs(t, s)), g),
    "(n, 2) array": lambda t, s, g: (floats(pairs(t, s)), pd.Series(g)),
    "(n, 2) masked array": lambda t, s, g: (np.ma.column_stack([t, masked(s)]), g),
    "f0 and f1": lambda t, s, g: (np.rec.fromarrays([t, floats(s)]), g),
    "two lists": lambda t, s, g: (t, s, g),
    "two tuples": lambda *c: tuple(map(tuple, c)),
    "two iterators": lambda *c: tuple(map(iter, c)),
    "two lists of text": lambda t, s, g: ([f" {r}.0" for r in t], list(map(str, s)), g),
    "NumPy scalars": lambda t, s, g: (list(np.array(t)), list(masked(s)), list(np.array(g))),
    "Arrow scalars": lambda *c: tuple(list(pa.array(column)) for column in c),
    "two arrays": lambda t, s, g: (np.array(t, "u4"), floats(s), np.unique(g, False, True)[1]),
    "object arrays": lambda *c: tuple(np.array(column, object) for column in c),
    "masked array": lambda t, s, g: (np.array(t), masked(s), np.array(g)),
    "masked code": lambda t, s, g: (np.array(t), masked(s, hidden=-1), np.array(g)),
    "an array and a list": lambda t, s, g: (np.array(t), s, pl.Series(g)),
    "unaligned Series": lambda t, s, g: (pd.Series(t), shuffled_index(s), shuffled_index(g)),
    "polars Series": lambda *c: tuple(map(pl.Series, c)),
    "Arrow arrays": lambda *c: tuple(map(pa.array, c)),
}
FORMS = [*LABELLED, *BARE]

# Batches made from named tuples, which may have any fields.
CONTAINERS = {
    "named tuples": list,
    "dicts": lambda runs: (run._asdict() for run in runs),
    "objects": lambda runs: [SimpleNamespace(**run._asdict()) for run in runs],
    "a set": set,
    "columns": lambda runs: dict(zip(runs[0]._fields, zip(*runs, strict=True), strict=True)),
    "structured array": lambda runs: pd.DataFrame(runs).to_records(index=False),
    "pandas": lambda runs: pd.DataFrame(runs).sort_values("selected_rank"),
    "polars": lambda runs: pl.from_dicts([run._asdict() for run in runs]),
    "Arrow": lambda runs: pa.Table.from_pylist([run._asdict() for run in runs]),
    "CSV": lambda runs: csv.DictReader((",".join(map(str, run)) for run in runs), runs[0]._fields),
}


# Each place where a container can be passed, beside three runs.
PLACES = {
    "runs": score_runs,
    "true": lambda value: score_runs(value, [1, 1, 1]),
    "selected": lambda value: score_runs(1, value),
    "by": lambda value: compare(1, [1, 1, 1], by=value),
    "truth": lambda value: RankSelectionScorer().score(value, [1, 1, 1]),
    "lone truth": RankSelectionScorer().score,
    "observations": lambda value: RankSelectionScorer().score(1, value),
    "lone observations": lambda value: RankSelectionScorer().score(None, value),
    "the scorer's labels": lambda value: RankSelectionScorer(scenario_groups=value),
}


def arguments(form, runs):
    """Return the positional arguments and `scenario_groups` for runs in one form."""
    columns = map(list, zip(*runs, strict=True))
    if form in LABELLED:
        return [LABELLED[form](*columns)], "scenario"
    *positional, labels = BARE[form](*columns)
    return positional, labels
