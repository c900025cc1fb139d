import pytest

from tests.exporters.scenes import draw_route, twin


@pytest.fixture(scope="session")
def drawn(tmp_path_factory):
    return draw_route(tmp_path_factory.mktemp("drawn") / "edges")


@pytest.fixture
def edges(drawn, tmp_path):
    """The pair that visits every edge, to change freely."""
    return twin(drawn, tmp_path / "sequences" / "edges")
