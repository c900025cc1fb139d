"""The two ways to move the camera: posing the vehicle, and flying it.

Time is counted in slots, one for each frame of the video. `advance` runs the game to a slot and says which
slot it really reached.
"""

import math

import numpy as np

from uuct_sim.errors import UuctError
from uuct_sim.geometry import Floats, Pose, shortened
from uuct_sim.simulators.airsim import wire
from uuct_sim.simulators.airsim.camera import Camera
from uuct_sim.simulators.airsim.clock import MULTIROTOR_ADVICE, Clock
from uuct_sim.simulators.airsim.session import Session

COMMAND_SECONDS = 1.0  # a velocity is held this long, so the drone stops if we fall silent
RESPONSE_SECONDS = 0.8  # about how long simple_flight takes to reach a velocity
POSITION_GAIN, VELOCITY_GAIN = 1.2, 1.0
TOP_SPEED = 15.0
LARGEST_LAG = 15.0  # metres
TAKEOFF_SECONDS = 20.0
MOST_STEPS = 30  # towards one slot
FLYING = 1  # AirSim's landed_state


class PosedVehicle:
    """Teleports the vehicle and steps one frame of the game, which counts as one frame of the video."""

    def __init__(self, session: Session, camera: Camera, clock: Clock, fps: int) -> None:
        self._session, self._camera, self._clock, self._fps = session, camera, clock, fps
        self.time = 0.0
        self._prepare()
        # The mount is measured at one fixed pose, so that rounding is the same on every run.
        camera.measure_start()
        self._teleport(Pose.from_angles(camera.start + np.array([0, 0, -20])))
        self._mount = camera.measure_mount()

    def place(self, camera: Pose) -> None:
        """Jump there, outside the video."""
        self._teleport(camera @ self._mount.inverse())
        self._camera.expected = camera

    def advance(self, camera: Pose, slot: int) -> int:
        self.place(camera)
        self.time = slot / self._fps
        return slot

    def step_again(self) -> None:
        """For a step that drew no new frame."""
        self._clock.step()

    def _prepare(self) -> None:
        pass

    def _teleport(self, vehicle: Pose) -> None:
        pose = wire.pack_pose(vehicle.position - self._camera.start, vehicle.quaternion)
        self._session.call("simSetVehiclePose", pose, True, self._camera.vehicle)
        self._clock.step()


def _level_pose(camera: Pose) -> tuple[Pose, float]:
    """The pose at the camera that is level and faces its way, and that yaw."""
    forward, _, down = camera.rotation.as_matrix().T
    x, y, _ = forward - down * forward[2]  # looking straight down, the top of the picture is ahead
    return Pose.from_angles(camera.position, math.atan2(y, x)), math.atan2(y, x)


class FlownVehicle(PosedVehicle):
    """Steers by velocity through the flight controller, and turns the camera as a gimbal would."""

    def __init__(self, session: Session, camera: Camera, clock: Clock, fps: int) -> None:
        super().__init__(session, camera, clock, fps)
        # simSetCameraPose counts from the camera's socket, which need not be the vehicle's centre.
        session.call(*camera.about("simSetCameraPose", wire.pack_pose([0, 0, 0], [1, 0, 0, 0])))
        self._socket = camera.measure_mount()
        self._on_socket = rest = self._socket.inverse() @ self._mount
        session.on_leaving([camera.about("simSetCameraPose", wire.pack_pose(rest.position, rest.quaternion))])
        self._zero: float | None = None  # the simulator's time at slot 0
        self._plan: tuple[int, Floats] | None = None  # the last slot steered for, and its goal
        self._planned_velocity = np.zeros(3)

    def place(self, camera: Pose) -> None:
        level, yaw = _level_pose(camera)
        self._command(np.zeros(3), yaw)
        self._teleport(level @ Pose.from_angles(-self._mount.position))
        self._point(camera)
        self._zero = self._plan = None

    def advance(self, camera: Pose, slot: int) -> int:
        self._steer(camera, slot)
        if self._zero is None:
            self._zero = self._clock.seconds - (slot - 1) / self._fps
        for _ in range(MOST_STEPS):
            self._clock.run_for(max(self._zero + slot / self._fps - self._clock.seconds, 0.003))
            reached = math.floor((self._clock.seconds - self._zero) * self._fps + 0.5)
            if reached >= slot:
                break
        else:
            raise UuctError(f"The simulator's clock hardly advances: {MOST_STEPS} steps made less than one frame.")
        if slot <= 0 <= reached:  # the video starts now
            self._zero, reached = self._clock.seconds, 0
        self.time = self._clock.seconds - self._zero
        self._point(camera)
        return reached

    def step_again(self) -> None:
        """The clock has been seen to advance, so only fetching again can help."""

    def _prepare(self) -> None:
        session, clock, name = self._session, self._clock, self._camera.vehicle
        if not clock.state:
            raise UuctError(f'uav.flight = "real" needs a drone. {MULTIROTOR_ADVICE}')
        session.on_leaving([("hover", name)])
        session.on_leaving([("enableApiControl", False, name)])
        session.call("enableApiControl", True, name)
        session.call("armDisarm", True, name)
        if clock.state["landed_state"] == FLYING:
            return
        # The call's own answer is not dependable, so the height is watched instead.
        ground, deadline = self._kinematics("position")[2], clock.seconds + TAKEOFF_SECONDS
        session.post("takeoff", TAKEOFF_SECONDS, name)
        for _ in range(1000):
            clock.run_for(0.2)
            if self._kinematics("position")[2] < ground - 1:
                return
            if clock.seconds > deadline:
                break
        raise UuctError(
            "The drone did not take off. Real flight needs the physics that `uuct settings` chooses for it."
        )

    def _kinematics(self, which: str) -> Floats:
        return np.array(list(self._clock.state["kinematics_estimated"][which].values()))

    def _steer(self, camera: Pose, slot: int) -> None:
        level, yaw = _level_pose(camera)
        goal = level.position - level.rotation.apply(self._mount.position) - self._camera.start
        velocity, acceleration = np.zeros(3), np.zeros(3)
        if self._plan is not None and slot > self._plan[0]:
            seconds = (slot - self._plan[0]) / self._fps
            velocity = (goal - self._plan[1]) / seconds
            acceleration = ((velocity - self._planned_velocity) / seconds).clip(-3, 3)
        self._plan, self._planned_velocity = (slot, goal), velocity

        lag = goal - velocity / self._fps - self._kinematics("position")
        if np.linalg.norm(lag) > LARGEST_LAG:
            raise UuctError(f"The drone is {np.linalg.norm(lag):.0f} m from its path. Has it hit something?")
        correction = POSITION_GAIN * lag + VELOCITY_GAIN * (velocity - self._kinematics("linear_velocity"))
        wanted = velocity + RESPONSE_SECONDS * acceleration + correction
        self._command(shortened(wanted, TOP_SPEED), yaw)

    def _command(self, velocity: Floats, yaw: float) -> None:
        yaw_mode = {"is_rate": False, "yaw_or_rate": math.degrees(yaw)}
        self._session.post("moveByVelocity", *velocity, COMMAND_SECONDS, 0, yaw_mode, self._camera.vehicle)

    def _point(self, camera: Pose) -> None:
        socket = self._camera.vehicle_pose() @ self._socket
        turned = Pose(self._on_socket.position, socket.rotation.inv() * camera.rotation)
        self._session.call(*self._camera.about("simSetCameraPose", wire.pack_pose(turned.position, turned.quaternion)))
        self._camera.expected = socket @ turned
