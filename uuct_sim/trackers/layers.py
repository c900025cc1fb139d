"""The building block of our small networks."""

from typing import cast

from torch import nn


def convolution(inputs: int, outputs: int, side: int = 3, stride: int = 1) -> nn.Sequential:
    """With batch norm and ReLU. A side of 4 at stride 2 puts each output in the middle of the pixels it replaces."""
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, side, stride, (side - 1) // 2, bias=False), nn.BatchNorm2d(outputs), nn.ReLU(True)
    )


def fold_norms(network: nn.Module) -> None:
    """Merge each batch norm into the convolution before it. The network is then quicker, and cannot be trained."""
    for block in list(network.eval().modules()):
        if isinstance(block, nn.Sequential) and isinstance(block[1], nn.BatchNorm2d):
            block[0], block[1] = nn.utils.fuse_conv_bn_eval(cast(nn.Conv2d, block[0]), block[1]), nn.Identity()
