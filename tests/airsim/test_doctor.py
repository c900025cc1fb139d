import json

import pytest

import uuct_sim
from tests.airsim.forks import as_cosys
from tests.airsim.served import OWNED, POSED, SCENE, serving, tamper
from uuct_sim import UuctError


def examine(server, overrides=POSED, **changes):
    findings = uuct_sim.doctor("jitter", sim=server.url, overrides=overrides, **SCENE | changes)
    assert not server.api.world.paused
    return {finding.point: finding for finding in findings}


def statuses(findings):
    return " ".join(finding.status for finding in findings.values())


@pytest.mark.parametrize("overrides", [POSED, OWNED, OWNED | {"uav.flight": "real"}])
def test_a_good_simulator_passes_every_point(overrides):
    with serving(overrides) as server:
        as_cosys(server)
        findings = examine(server, overrides)
    assert statuses(findings) == "ok ok ok ok ok ok ok"
    assert "Cosys-AirSim" in findings["connection"].detail


def test_independent_faults_are_all_reported_with_remedies():
    with serving() as server:
        tamper(server, "getSettingsString", lambda *_: '{"ClockSpeed": 5}')
        findings = examine(server, POSED | {"unreal.actors": "Nobody"}, size=(640, 360))
    assert statuses(findings) == "ok warning failed skipped failed skipped skipped"
    assert "LocalHostIp" in findings["settings"].detail
    assert "ClockSpeed" in findings["settings"].detail
    assert "uuct settings" in findings["vehicle and camera"].detail
    assert "unreal.actors" in findings["actors"].detail


def test_no_stepping_is_a_warning_for_posed_people_and_a_failure_for_the_maps_own():
    with serving(mode="ComputerVision") as server:
        assert [examine(server, overrides)["stepping"].status for overrides in (POSED, OWNED)] == ["warning", "failed"]


def test_a_camera_that_sees_nobody_fails_the_trial():
    with serving() as server:
        findings = examine(server, {"uav": {"mode": "fixed", "position": {"x": 90, "y": 90}, "pitch": 90}})
    assert statuses(findings) == "ok ok ok ok ok ok failed"


def test_with_no_simulator_the_rest_is_skipped():
    with serving() as server:
        server.api.world.paused = False
    assert statuses(examine(server)) == "failed" + " skipped" * 6


def test_settings_suit_the_level():
    posed = json.loads(uuct_sim.settings("follow", size=(800, 600)))
    assert (posed["LocalHostIp"], posed["SimMode"]) == ("127.0.0.1", "Multirotor")
    assert posed["PhysicsEngineName"] == "ExternalPhysicsEngine"
    captures = posed["CameraDefaults"]["CaptureSettings"]
    assert [(entry["ImageType"], entry.get("Width"), entry.get("Height")) for entry in captures] == [
        (0, 800, 600),
        (1, 800, 600),
        (5, 800, 600),
        (-1, None, None),
    ]
    overrides = {"uav.flight": "real", "unreal.vehicle": "Drone1", "unreal.camera": "eye"}
    flown = json.loads(uuct_sim.settings("follow", port=41452, overrides=overrides))
    assert (flown["PhysicsEngineName"], flown["ApiServerPort"]) == ("FastPhysicsEngine", 41452)
    assert set(flown["Vehicles"]["Drone1"]["Cameras"]["eye"]) > {"X", "Y", "Z", "Pitch", "Roll", "Yaw"}


def test_a_users_own_settings_are_never_overwritten(tmp_path):
    text = uuct_sim.settings("follow", tmp_path)
    assert uuct_sim.settings("follow", tmp_path / "settings.json") == text
    with pytest.raises(UuctError, match="already holds other settings"):
        uuct_sim.settings("follow", tmp_path, size=(64, 64))
    assert (tmp_path / "settings.json").read_text() == text
