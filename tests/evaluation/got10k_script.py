"""Run by got10k's own Python, in a folder with UAV123/ and results/UAV123/. Prints what got10k makes of them."""

import contextlib
import json
import sys
from pathlib import Path

from got10k.experiments import ExperimentUAV123

with contextlib.redirect_stdout(sys.stderr):
    experiment = ExperimentUAV123("UAV123")
    experiment.plot_curves = lambda names: None
    scores = experiment.report(sys.argv[1:])
dataset = experiment.dataset
frames = {name: [dataset[name][0][0], dataset[name][0][-1]] for name in dataset.seq_names}
frames = {name: [str(Path(path).absolute()) for path in paths] for name, paths in frames.items()}
print(json.dumps({"scores": scores, "frames": frames}))
