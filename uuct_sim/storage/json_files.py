"""JSON files that a pydantic model describes."""

from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from uuct_sim.errors import UuctError
from uuct_sim.storage import files
from uuct_sim.storage.text import read_text

LARGEST_JSON_BYTES = 20_000_000
Model = TypeVar("Model", bound=BaseModel)


def read_json(path: Path, model: type[Model], remedy: str) -> Model:
    try:
        return model.model_validate_json(read_text(path, LARGEST_JSON_BYTES))
    except ValidationError as error:
        first = error.errors()[0]
        cause = ": ".join(filter(None, [".".join(map(str, first["loc"])), first["msg"].removeprefix("Value error, ")]))
        raise UuctError(f"{path} cannot be used ({cause}). {remedy}") from None


def write_json(path: Path, content: BaseModel) -> None:
    with files.replacing(path) as draft:
        draft.write_text(content.model_dump_json(indent=2) + "\n", "utf-8", newline="\n")
