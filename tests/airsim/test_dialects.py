import pytest

from tests.airsim.forks import as_colosseum, as_cosys
from tests.airsim.served import OWNED, POSED, capture, intercept, serving, tamper
from tests.helpers import contents, recorded_reply
from uuct_sim import UuctError


@pytest.mark.parametrize("fork", [as_colosseum, as_cosys])
@pytest.mark.parametrize(
    "overrides",
    [POSED, pytest.param(OWNED | {"uav.flight": "real"}, marks=pytest.mark.slow)],
    ids=["posed", "owned and flown"],
)
def test_a_fork_gives_the_same_sequence_as_airsim(tmp_path, fork, overrides):
    with serving(overrides) as server:
        plain = capture(server, tmp_path / "plain", overrides)
    with serving(overrides) as server:
        fork(server)
        assert contents(capture(server, tmp_path / "fork", overrides).path) == contents(plain.path)


def test_every_component_of_a_cosys_actor_gets_its_id(tmp_path):
    with serving(OWNED) as server:
        hats = as_cosys(server)
        capture(server, tmp_path, OWNED)
        assert hats == {name: server.api.world.stencils[name] for name in server.api.world.people.rows}
        assert len(set(hats.values())) == 9


def test_a_cosys_actor_that_was_never_registered_is_named(tmp_path):
    with serving(OWNED) as server:
        as_cosys(server, unregistered=["Person_3"])
        with pytest.raises(UuctError, match=r"Person_3 takes no segmentation id.*AddNewActorToSegmentation"):
            capture(server, tmp_path, OWNED)


def test_any_other_simulator_is_refused_clearly(tmp_path):
    with serving() as server:
        tamper(server, "getServerVersion", lambda *_: 7)
        with pytest.raises(UuctError, match=r"server version 7\. AirSim 1\.8, Colosseum and Cosys"):
            capture(server, tmp_path)
    with serving() as server:
        too_old = tuple(recorded_reply(51))
        intercept(server, lambda name, arguments, real: too_old if name == "simGetImages" else real(name, arguments))
        with pytest.raises(UuctError, match="older than we know"):
            capture(server, tmp_path)
