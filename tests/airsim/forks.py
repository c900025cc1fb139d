"""Makes `uuct serve` speak as AirSim's forks do. Written from their sources, apart from the driver's table."""

import numpy as np

from tests.airsim.served import intercept

BAD_CAST = "rpclib: function threw an exception. The exception contained this information: std::bad_cast."
VECTOR = ("x_val", "y_val", "z_val")


def _to_arrays(value):
    if isinstance(value, dict):
        extra = [True, "", True] if "rc_data" in value else []  # ready, ready_message, can_arm
        return [*map(_to_arrays, value.values()), *extra]
    return list(map(_to_arrays, value)) if isinstance(value, list) else value


def _struct(keys, values):
    if not isinstance(values, list):
        raise TypeError
    return dict(zip(keys, values, strict=True))


def _pose(pose):
    position, orientation = _struct("ab", pose).values()
    return {"position": _struct(VECTOR, position), "orientation": _struct(("w_val", *VECTOR), orientation)}


def _requests(requests):
    return [_struct(("camera_name", "image_type", "pixels_as_float", "compress"), request) for request in requests]


def as_colosseum(server):
    structs = {
        "simSetVehiclePose": (0, _pose),
        "simSetObjectPose": (1, _pose),
        "simSetCameraPose": (1, _pose),
        "simGetImages": (0, _requests),
        "moveByVelocity": (5, lambda mode: _struct(("is_rate", "yaw_or_rate"), mode)),
    }

    def answer(name, arguments, real):
        if name in structs:
            index, read = structs[name]
            try:
                arguments[index] = read(arguments[index])
            except TypeError:
                return BAD_CAST, None
        error, result = real(name, arguments)
        return error, _to_arrays(result)

    intercept(server, answer)


def as_cosys(server, unregistered=()):
    world = server.api.world
    components = {"Plane_0_Ground_3": "Ground", "Sphere_0_SkySphere_4": "SkySphere"}
    for number, name in enumerate(name for name in world.people.rows if name not in unregistered):
        components[f"{name}_{40 + number}"] = name
    hats = {f"Hat_1_{name}_9{number}": name for number, name in enumerate(components.values()) if "Person" in name}
    hat_indices, stencils = {}, {}

    def stencil_for(index):
        return stencils.setdefault(index, len(stencils) + 1)

    for index, actor in enumerate(components.values()):
        world.stencils[actor] = stencil_for(index)

    def answer(name, arguments, real):
        match name, arguments:
            case "getServerVersion", []:
                return None, 4
            case "simListInstanceSegmentationObjects", []:
                return None, [*components, *hats]
            case "simSetSegmentationObjectID", [mesh, index, False] if mesh in hats:
                hat_indices[hats[mesh]] = stencil_for(index)
                return None, True
            case "simSetSegmentationObjectID", [mesh, index, False]:
                return real(name, [components.get(mesh, ""), stencil_for(index), False])
            case "simGetObjectPose", [actor, *ned]:
                return real(name, [actor] if ned == [True] else [])
            case "simGetImages", _:
                error, images = real(name, [*arguments, False])
                for image in images or []:
                    raw = np.frombuffer(image["image_data_uint8"], np.uint8)
                    if not image["compress"]:
                        image["image_data_uint8"] = raw.reshape(-1, 3)[:, ::-1].tobytes()
                    image["annotation_name"] = ""
                return error, images
        return real(name, [*arguments, False] if "Camera" in name else arguments)

    intercept(server, answer)
    return hat_indices
