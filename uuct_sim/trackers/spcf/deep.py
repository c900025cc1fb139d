"""SPCF on a ResNet's first and third stages, where its authors used VGG-19."""

from torch.nn import functional

from uuct_sim.compiled import Array
from uuct_sim.trackers.resnet import RESNET_18, load_resnet
from uuct_sim.trackers.spcf.tracker import COOPERATION, Spcf


class DeepSpcf(Spcf):
    def __init__(
        self,
        weights: str = RESNET_18,
        device: str = "cpu",
        dtype: str = "float32",
        cooperation: float = COOPERATION,
        purification: str = "median",
        kernel: str = "linear",
    ) -> None:
        super().__init__(cooperation, purification, kernel)
        self.resnet = load_resnet(str(weights), device, dtype)
        self.fingerprint = self.resnet.digest

    def features(self, patch: Array) -> list[Array]:
        """The first stage has one value a cell already, and the third one on every fourth cell."""
        fine, _, coarse = (maps.float() for maps in self.resnet.stages(patch[None], 3))
        coarse = functional.pad(coarse, (0, 1, 0, 1), "replicate")
        coarse = functional.interpolate(
            coarse, [4 * side - 3 for side in coarse.shape[2:]], mode="bilinear", align_corners=True
        )
        return [maps[0, :, : fine.shape[2], : fine.shape[3]].contiguous().cpu().numpy() for maps in (fine, coarse)]
