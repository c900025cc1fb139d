"""Files of trained weights: safetensors, with the recipe that made them as JSON in the header."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn

from uuct_sim.errors import UuctError
from uuct_sim.storage import files
from uuct_sim.storage.clips import file_digest
from uuct_sim.storage.sequence import PathLike

FORMAT = 2  # raise it when a network changes, so that older files are refused and older training is not resumed
RECIPE_KEY = "uuct_sim"
Network = TypeVar("Network", bound=nn.Module)


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "uuct-sim"


def weights_path(folder: Path, tracker: str) -> Path:
    return folder / f"{tracker}.safetensors"


def checked_setting(name: str, value: Any, most: float = 1) -> float:
    if isinstance(value, bool) or not (isinstance(value, int | float) and 0 < value <= most):
        raise UuctError(f"{name} must be a number above 0 and at most {most:g}, not {value!r}.")
    return value


class Weights(NamedTuple):
    path: Path
    tensors: dict[str, Tensor]  # named PART.PARAMETER
    recipe: dict[str, Any]

    @property
    def digest(self) -> str:
        return file_digest(self.path)

    def setting(self, name: str, given: float | None) -> float:
        """The user's value, or else the one that training chose."""
        return checked_setting(name, self.recipe["settings"][name] if given is None else given)

    def part(self, name: str) -> dict[str, Tensor]:
        return {key.partition(".")[2]: value for key, value in self.tensors.items() if key.startswith(f"{name}.")}

    def fill(self, name: str, network: Network) -> Network:
        """Every parameter or an error: none is ever left as it was drawn."""
        try:
            network.load_state_dict(self.part(name))
        except RuntimeError:
            raise UuctError(f"{self.path} does not hold a whole {name} network. Make it again: uuct train.") from None
        return network.eval().requires_grad_(False)


def named(part: str, tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {f"{part}.{key}": value for key, value in tensors.items()}


def write_weights(path: Path, tensors: Mapping[str, Tensor], recipe: Mapping[str, Any]) -> None:
    plain = {key: value.detach().cpu().contiguous() for key, value in tensors.items()}
    with files.replacing(path) as draft:
        draft.write_bytes(save(plain, {RECIPE_KEY: json.dumps({"format": FORMAT, **recipe})}))


def read_weights(path: Path) -> Weights:
    try:
        with safe_open(path, "pt") as file:
            recipe = json.loads((file.metadata() or {})[RECIPE_KEY])
            return Weights(path, {key: file.get_tensor(key) for key in file.keys()}, recipe)  # noqa: SIM118 (no dict)
    except (SafetensorError, KeyError, ValueError):
        raise UuctError(f"{path} is damaged, or was not written by uuct train. Move it, and train again.") from None


def trained_weights(tracker: str, place: PathLike | None) -> Weights:
    """`place` is a file, or the folder that `uuct train` wrote to."""
    path = cache_folder() if place is None else Path(str(place)).expanduser()
    command = f"uuct train {tracker}"
    if place is None or path.is_dir():
        command += "" if place is None else f" --out {path}"
        path = weights_path(path, tracker)
    if not path.is_file():
        raise UuctError(f"{tracker} has no weights: {path} is missing. Make them with: {command}")
    weights = read_weights(path)
    if weights.recipe["format"] != FORMAT:
        raise UuctError(f"{path} is from another version of uuct-sim. Make it again with: {command}")
    if weights.recipe.get("tracker") != tracker:
        raise UuctError(f"{path} does not hold the weights of {tracker}. Make them with: {command}")
    return weights
