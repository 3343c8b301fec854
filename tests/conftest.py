import pytest

from rank_scorer import _inputs, _rows


@pytest.fixture
def small_chunks(monkeypatch):
    """Make chunks so small that short inputs cross their boundaries."""
    monkeypatch.setattr(_rows, "CHUNK_SIZE", 7)
    monkeypatch.setattr(_inputs, "CHUNK_SIZE", 7)
    monkeypatch.setattr(_inputs, "ARRAY_CHUNK_SIZE", 7)


@pytest.fixture(params=["one chunk", "small chunks"])
def chunking(request):
    """Run a test both ways."""
    if request.param == "small chunks":
        request.getfixturevalue("small_chunks")
