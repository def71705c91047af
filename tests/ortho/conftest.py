import pytest

from tests.ortho.coloured import name_by_colour, shoot


@pytest.fixture
def by_colour(monkeypatch):
    name_by_colour(monkeypatch)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "records"


@pytest.fixture
def card(tmp_path):
    shoot(tmp_path / "card")
    return tmp_path / "card"
