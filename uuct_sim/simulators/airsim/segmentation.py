"""Gives people their ids, and turns segmentation colours back into them.

The colours differ between builds, and an id call can say yes and do nothing. So each colour is measured from
the pixels of one person in view, the probe.
"""

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import partial

import numpy as np

from uuct_sim.colours import Colour, ColourTable, distinct_colours, spell
from uuct_sim.compiled import Array
from uuct_sim.errors import UuctError
from uuct_sim.simulators.airsim.camera import ATTEMPTS, Camera
from uuct_sim.simulators.airsim.images import BadFrame, Shot
from uuct_sim.simulators.airsim.session import Session
from uuct_sim.simulators.airsim.wire import ImageType

UNUSED_INSTANCES = 100_000  # Cosys-AirSim numbers its own components from 0; our ids start this far past them
BLENDED = "Turn off anti-aliasing and post-processing for the segmentation camera."


class Segmentation:
    def __init__(self, session: Session, camera: Camera) -> None:
        self._session, self._camera = session, camera
        self._by_instance = session.dialect.instance_colours
        self._meshes: dict[str, list[str]] = {}
        self._first_number = 0
        self._ids_by_colour: dict[Colour, int] = {}
        self.highest_id = 0
        if self._by_instance:  # repainting every component would take a frame of the game each
            self._first_number = len(session.call("simListInstanceSegmentationObjects")) + UNUSED_INSTANCES
        else:  # scenery starts with any id. A negative one would stop it from hiding people
            session.call("simSetSegmentationObjectID", ".*", 0, True)

    def paint(self, ids: Mapping[str, int]) -> None:
        if self._by_instance and not set(ids) <= set(self._meshes):
            self._meshes = self._list_components()
        meshes = {actor: self._meshes.get(actor, []) if self._by_instance else [actor] for actor in ids}
        owners = {mesh: actor for actor, own in meshes.items() for mesh in own}
        calls = (("simSetSegmentationObjectID", mesh, self._first_number + ids[owners[mesh]], False) for mesh in owners)
        refused = [
            actor for actor, done in zip(owners.values(), self._session.call_all(calls), strict=True) if not done
        ]
        for actor in refused + [actor for actor in ids if not meshes[actor]]:
            remedy = (
                "An actor spawned in play must call AddNewActorToSegmentation."
                if self._by_instance
                else 'It needs a mesh of its own, and "MeshNamingMethod" must be "OwnerName".'
            )
            raise UuctError(f"{actor} takes no segmentation id. {remedy}")

    def reveal(self, actors: list[str]) -> Array:
        """A mask of these actors, found by giving them one id and then another. They are left with id 2."""
        images = []
        for number in (1, 2):
            self.paint(dict.fromkeys(actors, number))
            images.append(self._steady_image())
        return (images[0] != images[1]).any(axis=2)

    def measure(self, actors: list[str], highest_id: int) -> None:
        """Learn the colours up to `highest_id`, from whichever actor is in view. Paint them all again afterwards."""
        everybody, candidates = self.reveal(actors), actors
        if not everybody.any():
            raise UuctError(
                "The simulator accepts the people's ids, but they colour no pixels. "
                "Are they hidden in the game, or is their material translucent?"
            )
        if not self._by_instance and not self._ids_by_colour:
            background = distinct_colours(self._steady_image()[~everybody])
            if len(background) > 1:
                raise UuctError(f"With every id set to 0, the scenery still has {len(background)} colours. {BLENDED}")
            self._ids_by_colour = dict.fromkeys(background, 0)
        while len(candidates) > 1:
            half = len(candidates) // 2
            candidates = candidates[:half] if self.reveal(candidates[:half]).any() else candidates[half:]
        probe = self.reveal(candidates)
        for number in range(self.highest_id + 1, highest_id + 1):
            self.paint({candidates[0]: number})
            colour = self._camera.shoot((ImageType.SEGMENTATION,), partial(self._new_colour, number, probe))
            self._ids_by_colour[colour], self.highest_id = number, number
        self._table = ColourTable(self._ids_by_colour)

    def ids(self, image: Array) -> Array:
        ids, unknown = self._table.look_up(image)
        if unknown is not None and not self._by_instance:  # there, scenery keeps colours of its own
            raise BadFrame(f"the segmentation has the colour {spell(unknown[::-1])}, which belongs to no id in use")
        return ids

    def _new_colour(self, number: int, probe: Array, shot: Shot) -> Colour:
        colours = distinct_colours(shot.images[0][probe])
        if len(colours) != 1:
            raise BadFrame(f"one person with id {number} has {len(colours)} colours. {BLENDED[:-1]}")
        if colours[0] in self._ids_by_colour:
            raise BadFrame(f"id {number} has no colour of its own, so people could not be told apart")
        return colours[0]

    def _steady_image(self) -> Array:
        """Nothing else would show a stale picture of a paused game, so two in a row must agree."""
        before = self._camera.shoot((ImageType.SEGMENTATION,), lambda shot: shot.images[0])
        for _ in range(ATTEMPTS):
            image = self._camera.shoot((ImageType.SEGMENTATION,), lambda shot: shot.images[0])
            if np.array_equal(image, before):
                return image
            before = image
        raise UuctError(f"The segmentation keeps changing while the game is paused. {BLENDED}")

    def _list_components(self) -> dict[str, list[str]]:
        """Cosys-AirSim names a component ACTOR_N, or MESH_I_ACTOR_N. Early versions leave out the _N."""
        actors, components = set(self._session.actors(".*")), defaultdict(list)
        for component in self._session.call("simListInstanceSegmentationObjects"):
            names = (re.sub(r"_\d+$", "", component).split("_"), component.split("_"))
            endings = ("_".join(words[start:]) for words in names for start in range(len(words)))
            components[next((ending for ending in endings if ending in actors), "")].append(component)
        return dict(components)
