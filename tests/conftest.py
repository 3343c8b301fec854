import pytest

from rank_scorer._input import columns, counting

pytest.register_assert_rewrite("shared_bars")


@pytest.fixture
def always_group(monkeypatch):
    """Count short inputs as long ones are counted."""
    monkeypatch.setattr(counting, "GROUPED_FROM", 1)


@pytest.fixture(params=["as short", "as long"])
def grouping(request):
    """Run a test both ways."""
    if request.param == "as long":
        request.getfixturevalue("always_group")


@pytest.fixture
def small_chunks(monkeypatch, always_group):
    """Make chunks so small that short inputs cross their boundaries."""
    monkeypatch.setattr(columns, "LABELLED_FACTOR", 1)
    monkeypatch.setattr(columns, "CHUNK_SIZE", 7)
    monkeypatch.setattr(columns, "ARRAY_CHUNK_SIZE", 7)


@pytest.fixture(params=["one chunk", "small chunks"])
def chunking(request):
    """Run a test both ways."""
    if request.param == "small chunks":
        request.getfixturevalue("small_chunks")
