"""These need the extra `trackers`, and ResNet-18's weights from the Hugging Face hub or its cache."""

import numpy as np
import pytest
from skimage import data, transform

import uuct_sim
from tests.evaluation.datasets import write_clip
from tests.trackers.scenes import scene

pytestmark = pytest.mark.slow


def test_the_resnet_recognises_a_cat_and_a_coffee():
    from safetensors.torch import load_file

    from uuct_sim.trackers.resnet import RESNET_18, find_weights, load_resnet

    pictures = [transform.resize(picture, (224, 288), preserve_range=True) for picture in (data.cat(), data.coffee())]
    stages = load_resnet().stages(np.array(pictures, np.uint8), 4)
    assert [maps.shape[1:] for maps in stages] == [(64, 56, 72), (128, 28, 36), (256, 14, 18), (512, 7, 9)]
    tensors = load_file(find_weights(RESNET_18))
    cat, coffee = (stages[-1].mean(dim=(2, 3)) @ tensors["fc.weight"].T + tensors["fc.bias"]).argmax(dim=1).tolist()
    assert cat in range(281, 286) and coffee in (967, 968)  # ImageNet's house cats; espresso and cup


def test_deep_spcf_follows_a_target_with_weights_from_a_folder(tmp_path):
    from uuct_sim.trackers.resnet import RESNET_18, find_weights

    options = {"weights": find_weights(RESNET_18).parent}
    truth = np.array([[21 + 6 * index, 21 + 3 * index, 80, 64] for index in range(12)])
    write_clip(tmp_path / "a", truth, scene(truth))
    uuct_sim.track(tmp_path / "a", tmp_path, tracker="spcf-deep", options=options, progress=False)
    assert uuct_sim.evaluate(tmp_path / "a", tmp_path / "spcf-deep").score("spcf-deep").value > 0.8


def test_wrong_weights_or_devices_are_explained(tmp_path):
    from uuct_sim.trackers.resnet import load_resnet

    with pytest.raises(uuct_sim.UuctError, match=r"model\.safetensors is missing"):
        load_resnet(str(tmp_path))
    (tmp_path / "model.safetensors").write_text("not weights")
    with pytest.raises(uuct_sim.UuctError, match="does not hold a ResNet"):
        load_resnet(str(tmp_path))
    with pytest.raises(uuct_sim.UuctError, match="cannot use the device 'gpu'"):
        load_resnet(device="gpu")
