"""HyMP's online algorithm: DiMP's loop, with a second memory that holds each remembered frame's people."""

from PIL.Image import Image
from torch import Tensor

from uuct_sim.compiled import Array
from uuct_sim.trackers.dimp.crops import edges_of
from uuct_sim.trackers.dimp.network import CHANNELS
from uuct_sim.trackers.dimp.peaks import Verdict
from uuct_sim.trackers.dimp.tracker import Dimp, View
from uuct_sim.trackers.hymp.graph import Graph, HybridPooling, build_graph
from uuct_sim.trackers.hymp.nodes import PLACE_VALUES, Nodes, describe, people_near, to_nodes
from uuct_sim.trackers.members.finder import Finder
from uuct_sim.trackers.members.people import around, centres, from_edges, inside, widened

SNAP_REACH = 0.5  # person sizes


class Hymp(Dimp):
    NAME = "hymp"

    def start(self, view: View, features: Tensor, boxes: Tensor) -> Tensor:
        pooling = HybridPooling(self.weights.recipe["channels"][0] + PLACE_VALUES, CHANNELS)
        self.pooling = self.weights.fill("graph", pooling).to(self.hardware.device)
        self.finder = Finder(self.weights, self.hardware)
        self.finder.focus(view.frame, edges_of(self.box))
        self.nodes = dict.fromkeys(self.memory.slots, self._see_people(view))
        return super().start(view, features, boxes)

    def remember(self, view: View, features: Tensor, verdict: Verdict) -> int:
        steps = super().remember(view, features, verdict)
        self.nodes |= dict.fromkeys(self.memory.slots[-self.repeats :], self._see_people(view))
        return steps

    def learn(self, steps: int) -> None:
        super().learn(steps)
        self.locator = self.pooling(self.filter, self.pooling.motion(self.graph()))

    def graph(self) -> Graph:
        return build_graph([self.nodes[slot] for slot in self.memory.slots])

    def _see_people(self, view: View) -> Nodes:
        self.people, self.people_frame = people_near(self.box, view.frame, self.finder), self.frames_seen
        self.finder.adapt(self.people, edges_of(self.box))
        return to_nodes(describe(view.stages[0], view.crop, self.people.boxes), view.crop.from_frame(self.box))


class SnappedHymp(Hymp):
    """Not the paper's: it answers with the tight box of the people whom HyMP's box holds. HyMP itself runs as ever."""

    def update(self, image: Image) -> Array:
        answer = super().update(image)
        reach = widened(edges_of(self.box), SNAP_REACH * self.finder.person_side)
        held = self.people.boxes[inside(centres(self.people.boxes), reach)]
        return from_edges(around(held)) if len(held) and self.people_frame == self.frames_seen else answer
