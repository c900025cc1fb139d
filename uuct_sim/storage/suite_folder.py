"""`suite.json`: which suite a folder holds, with which options, and which of its sequences were asked for."""

import json
import re
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel

from uuct_sim.errors import UuctError
from uuct_sim.storage import files
from uuct_sim.storage.json_files import read_json, write_json
from uuct_sim.storage.writer import first_difference


def _folder_name(name: str) -> str:
    if not re.fullmatch(r"\w[^/\\:]{0,199}", name):
        raise ValueError("it must be the name of a folder in this one")
    return name


class SuiteInfo(BaseModel):
    settings: dict[str, Any]
    sequences: list[Annotated[str, AfterValidator(_folder_name)]]


def read_suite_info(folder: Path) -> SuiteInfo:
    return read_json(folder / files.SUITE, SuiteInfo, "Mend it, or restore it from a copy.")


def require_whole_suite(folder: Path) -> None:
    """A run that stopped early leaves no trace of the sequences that it had not started, but for their names."""
    if (folder / files.SUITE).is_file():
        for name in read_suite_info(folder).sequences:
            if not (folder / name / files.INFO).is_file():
                raise UuctError(
                    f"{folder} lacks its sequence {name}. Run the same generate command again, or, to do without it, "
                    f"take its name out of {files.SUITE}."
                )


def earlier_sequences(folder: Path, settings: dict[str, Any]) -> list[str]:
    """Those that runs with the same settings were asked for. A folder that holds anything else is refused."""
    if files.is_vacant(folder):
        return []
    if not (folder / files.SUITE).is_file():
        raise UuctError(f"{folder} already holds something that uuct generate did not make. Choose another --out.")
    earlier = read_suite_info(folder)
    if difference := first_difference(earlier.settings, json.loads(json.dumps(settings))):
        raise UuctError(f"{folder} was made with other settings ({difference}). Choose another --out, or delete it.")
    return earlier.sequences


def write_suite_info(folder: Path, info: SuiteInfo) -> None:
    write_json(folder / files.SUITE, info)
