"""Passes a level's time of day and fog on to AirSim."""

import time
from datetime import UTC, datetime, timedelta

from uuct_sim.level import schema
from uuct_sim.simulators.airsim.session import Session

FOG = 7  # of simSetWeatherParameter
DEFAULT_LONGITUDE = -122.140165
# At this moment it was noon at Greenwich by the sun, on a day when it stood over the equator.
EQUINOX_NOON = datetime(2018, 3, 20, 12, 7, 25, tzinfo=UTC)
CLOCK_FORMAT = "%Y-%m-%d %H:%M:%S"
FIRST_UPDATE_SECONDS = 0.001  # AirSim moves the sun on the first tick that is this long after the last move


def clock_for(hour: float, longitude: float) -> str:
    """AirSim reads this in its machine's time zone, as standard time. That zone is taken to be this machine's."""
    moment = EQUINOX_NOON + timedelta(hours=hour - 12 - longitude / 15)
    return (moment - timedelta(seconds=time.timezone)).strftime(CLOCK_FORMAT)


def hour_at(clock: str, longitude: float) -> float:
    """The inverse of `clock_for`, whatever the date."""
    moment = datetime.strptime(clock, CLOCK_FORMAT).replace(tzinfo=UTC) + timedelta(seconds=time.timezone)
    return (12 + (moment - EQUINOX_NOON) / timedelta(hours=1) + longitude / 15) % 24


def set_light(session: Session, light: schema.Light) -> None:
    """A level that gives neither leaves the map as it is."""
    if light.time is not None:
        clock = clock_for(float(light.time), _longitude(session))
        session.on_leaving([("simSetTimeOfDay", False, "", False, 1.0, 60.0, True)])
        session.call("simSetTimeOfDay", True, clock, False, 0.0, FIRST_UPDATE_SECONDS, True)
    if light.fog:
        session.on_leaving([("simSetWeatherParameter", FOG, 0.0), ("simEnableWeather", False)])
        session.call_all([("simEnableWeather", True), ("simSetWeatherParameter", FOG, float(light.fog))])


def _longitude(session: Session) -> float:
    match session.settings():
        case {"OriginGeopoint": {"Longitude": float(longitude) | int(longitude)}} if abs(longitude) <= 360:
            return longitude
    return DEFAULT_LONGITUDE
