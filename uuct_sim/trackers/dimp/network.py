"""Everything that DiMP learns."""

from torch import Tensor, nn

from uuct_sim.trackers.dimp.crops import STRIDE
from uuct_sim.trackers.dimp.iou_net import IouNet
from uuct_sim.trackers.dimp.optimiser import TAPS, Optimiser, normalise
from uuct_sim.trackers.dimp.pooling import pool

CHANNELS = 128


class DimpNet(nn.Module):
    def __init__(self, fine_channels: int, coarse_channels: int) -> None:
        """The channels of the ResNet's stages 2 and 3."""
        super().__init__()
        self.head = nn.Conv2d(coarse_channels, CHANNELS, 3, padding=1, bias=False)
        self.initialiser = nn.Conv2d(CHANNELS, CHANNELS, 3, padding=1)
        for values in self.initialiser.parameters():
            nn.init.zeros_(values)
        self.optimiser = Optimiser()
        self.iou = IouNet(fine_channels, coarse_channels)

    def features(self, coarse: Tensor) -> Tensor:
        return normalise(self.head(coarse).float().contiguous())

    def first_filters(self, features: Tensor, boxes: Tensor) -> Tensor:
        """One for each episode, from its samples and the target's box in each."""
        maps = self.initialiser(features.flatten(0, 1)).float()
        return pool(maps, boxes.flatten(0, 1)[:, None], TAPS, STRIDE)[:, 0].unflatten(0, boxes.shape[:2]).mean(1)
