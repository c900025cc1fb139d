"""What decides a tracker's answers, besides the frames and the first box. Results are reused only if it matches."""

import inspect
import os
import sys
import traceback
from pathlib import Path
from typing import Any

import joblib

from uuct_sim.errors import UuctError
from uuct_sim.storage.clips import digest, file_digest
from uuct_sim.trackers.catalogue import Recipe
from uuct_sim.trackers.one_pass import describe


def made_settings(recipe: Recipe) -> dict[str, Any]:
    """Makes the tracker, in a fresh process, and sees which of its author's modules that imports."""
    before = set(sys.modules)
    try:
        tracker = recipe.make()
    except UuctError:
        raise
    except BaseException as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        where = "" if place.filename.startswith("<") else f" ({place.filename}, line {place.lineno})"
        raise UuctError(f"{recipe.name} cannot be made: {describe(error)}{where}") from error
    packages = {type(tracker).__module__.partition(".")[0]}
    folders = [recipe.folder] if recipe.folder else []
    code = []
    for name in sorted(set(sys.modules) - before):
        path = Path(vars(sys.modules[name]).get("__file__") or "")
        installed = "site-packages" in path.parts or name.partition(".")[0] in sys.stdlib_module_names
        own = name.partition(".")[0] in packages or (not installed and any(map(path.is_relative_to, folders)))
        if own and path.is_file():
            code.append(file_digest(path).encode())
    return {
        "tracker": f"{type(tracker).__module__}:{type(tracker).__qualname__}",
        "options": {key: _option(value) for key, value in recipe.options.items()},
        "code": digest(*code),
        "fingerprint": str(getattr(tracker, "fingerprint", "")),
    }


def _option(value: Any) -> Any:
    """A file stands for its contents, since weights are trained again under the same name."""
    if isinstance(value, str | Path) and os.path.isfile(value):  # noqa: PTH113 (Path's raises on a long text)
        return f"file {file_digest(Path(value))}"
    if isinstance(value, str | int | None):
        return value
    return repr(value) if isinstance(value, float | Path) else joblib.hash(value)


def given_code(source: Any) -> str:
    """Of a class or tracker passed from Python. One from a notebook has no file, and a tracker has a state too."""
    kind = source if inspect.isclass(source) else type(source)
    parts: list[Any] = [None if source is kind else getattr(source, "__dict__", None)]
    for base in kind.__mro__:
        if file := getattr(sys.modules.get(base.__module__), "__file__", None):
            parts.append(_option(file))
        for code in (value.__code__ for value in vars(base).values() if inspect.isfunction(value)):
            parts += [code.co_code, code.co_names, [repr(one) for one in code.co_consts if not inspect.iscode(one)]]
    return joblib.hash(parts)
