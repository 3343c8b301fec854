"""The package's modules import each other in one direction only."""

import ast
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import rank_scorer

PACKAGE = Path(rank_scorer.__file__).parent


def imports(path, package):
    """Read them from the source, since an import for a type alone never runs."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.ImportFrom) and node.level:
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield module
            yield from (f"{module}.{alias.name}" for alias in node.names)  # It may be a module.


def test_no_import_closes_a_cycle():
    graph = {}
    for path in PACKAGE.rglob("*.py"):
        package = ".".join(path.parent.relative_to(PACKAGE.parent).parts)
        graph[f"{package}.{path.stem}"] = set(imports(path, package))
    order = list(TopologicalSorter(graph).static_order())  # A cycle raises CycleError.
    assert order.index("rank_scorer._input.request") < order.index("rank_scorer._input.columns")
