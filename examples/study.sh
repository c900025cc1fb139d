#!/bin/sh
# From a level of one's own to a table and plots for a paper. It writes into out/.
# Run it in this folder, with uuct-sim's environment active.
# Any arguments go to `uuct generate`. For a quick look:  sh study.sh --frames 60 --size 480x270
set -e

uuct generate altitudes.toml --out out/altitudes "$@"
uuct check out/altitudes
uuct export out/altitudes --format got10k --out out/got10k

uuct track out/altitudes --tracker my_tracker:Template --out out/results
uuct track out/altitudes --tracker static --out out/results
uuct evaluate out/altitudes --results out/results --json out/scores.json --latex out/scores.tex --plots out/plots
python3 by_altitude.py
uuct report out/altitudes --results out/results --out out/site
