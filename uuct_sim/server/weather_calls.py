"""Calls about the time of day and the weather."""

from uuct_sim.server.arguments import CallFailed
from uuct_sim.server.calls import rpc
from uuct_sim.server.world import World
from uuct_sim.simulators.airsim.weather import DEFAULT_LONGITUDE, FOG, hour_at


@rpc("simSetTimeOfDay")
def set_time(
    world: World, on: bool, clock: str, is_summer_time: bool, speed: float, interval: float, move_sun: bool
) -> None:
    """The sun stands still at that time, as it would at an equinox."""
    try:
        world.hour = hour_at(clock, DEFAULT_LONGITUDE) - is_summer_time if on and move_sun else None
    except (ValueError, OverflowError):
        raise CallFailed("uuct serve needs a start_datetime like 2018-03-20 15:00:00") from None
    world.relight()


@rpc("simEnableWeather")
def enable_weather(world: World, on: bool) -> None:
    world.has_weather = on
    world.relight()


@rpc("simSetWeatherParameter")
def set_weather(world: World, kind: int, amount: float) -> None:
    if kind != FOG and amount:
        raise CallFailed(f"uuct serve has only fog, which is parameter {FOG}, from 0 to 1")
    if kind == FOG:
        world.fog = min(max(amount, 0.0), 1.0)
        world.relight()
