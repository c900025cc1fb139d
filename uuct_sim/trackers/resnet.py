"""A frozen ResNet-18 or -50 from timm's weight file, which needs neither timm nor torchvision."""

from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from uuct_sim.compiled import Array
from uuct_sim.errors import UuctError
from uuct_sim.storage.clips import file_digest
from uuct_sim.trackers.hardware import DTYPES, find_hardware

RESNET_18 = "timm/resnet18.tv_in1k"
WEIGHTS_FILE = "model.safetensors"
MEAN, DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
NORM_EPSILON = 1e-5


def find_weights(weights: str) -> Path:
    """`weights` is a file, a folder that holds model.safetensors, or a name on the Hugging Face hub."""
    path = Path(weights).expanduser()
    if path.exists():
        path = path / WEIGHTS_FILE if path.is_dir() else path
        if not path.is_file():
            raise UuctError(f"{path} is missing. Download it from {RESNET_18} on the Hugging Face hub.")
        return path
    try:
        return Path(hf_hub_download(weights, WEIGHTS_FILE))
    except (OSError, ValueError) as error:
        raise UuctError(
            f"{weights} is no file or folder, and the Hugging Face hub did not give it ({type(error).__name__}). "
            f"Put its {WEIGHTS_FILE} in a folder, and give that instead: --backbone to train, and to track "
            "--set backbone=FOLDER (for spcf-deep, weights=FOLDER)."
        ) from None


class ResNet:
    """Batch norms are folded into the convolutions before them."""

    def __init__(self, path: Path, device: str, dtype: torch.dtype) -> None:
        self.device, self.dtype, self.digest = device, dtype, file_digest(path)
        try:
            tensors = load_file(path)
            names = [key.removesuffix(".weight") for key, tensor in tensors.items() if tensor.ndim == 4]
            self.layers = {name: self._folded(tensors, name) for name in {*names, "conv1", "layer4.0.conv2"}}
        except (SafetensorError, KeyError):
            raise UuctError(f"{path} does not hold a ResNet as timm saves it. Try {RESNET_18}.") from None
        self.mean, self.deviation = (255 * torch.tensor(values, device=device) for values in (MEAN, DEVIATION))

    def _folded(self, tensors: dict[str, Tensor], name: str) -> tuple[Tensor, Tensor]:
        norm = name.replace("conv", "bn").replace("downsample.0", "downsample.1")
        gain = tensors[f"{norm}.weight"] / (tensors[f"{norm}.running_var"] + NORM_EPSILON).sqrt()
        weight = (tensors[f"{name}.weight"] * gain[:, None, None, None]).contiguous(memory_format=torch.channels_last)
        bias = tensors[f"{norm}.bias"] - gain * tensors[f"{norm}.running_mean"]
        return weight.to(self.device, self.dtype), bias.to(self.device, self.dtype)

    def _convolve(self, maps: Tensor, name: str, stride: int = 1) -> Tensor:
        weight, bias = self.layers[name]
        return functional.conv2d(maps, weight, bias, stride, weight.shape[-1] // 2)

    def _block(self, maps: Tensor, name: str, stride: int) -> Tensor:
        if f"{name}.conv3" in self.layers:  # a bottleneck, which strides in its second convolution
            inner = self._convolve(self._convolve(maps, f"{name}.conv1").relu_(), f"{name}.conv2", stride).relu_()
            inner = self._convolve(inner, f"{name}.conv3")
        else:
            inner = self._convolve(self._convolve(maps, f"{name}.conv1", stride).relu_(), f"{name}.conv2")
        if f"{name}.downsample.0" in self.layers:
            maps = self._convolve(maps, f"{name}.downsample.0", stride)
        return inner.add_(maps).relu_()

    @torch.no_grad()
    def stages(self, images: Array, last: int) -> list[Tensor]:
        """The maps after stages 1 to `last`, at strides 4, 8, 16 and 32, for a stack of 8-bit RGB images."""
        maps = ((torch.tensor(images, device=self.device) - self.mean) / self.deviation).permute(0, 3, 1, 2)
        maps = functional.max_pool2d(self._convolve(maps.to(self.dtype), "conv1", 2).relu_(), 3, 2, 1)
        outputs = []
        for stage in range(1, last + 1):
            block = 0
            while f"layer{stage}.{block}.conv1" in self.layers:
                maps = self._block(maps, f"layer{stage}.{block}", 2 if stage > 1 and block == 0 else 1)
                block += 1
            outputs.append(maps)
        return outputs


def load_resnet(weights: str = RESNET_18, device: str = "cpu", dtype: str = "float32") -> ResNet:
    hardware = find_hardware(device, dtype)
    return ResNet(find_weights(weights), device, DTYPES[hardware.dtype])
