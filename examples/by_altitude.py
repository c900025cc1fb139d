"""A table and a plot of each tracker's success against altitude. study.sh runs it after the trackers."""

import pandas as pd

import uuct_sim

evaluation = uuct_sim.evaluate("out/altitudes", "out/results")
levels = [uuct_sim.Sequence(f"out/altitudes/{clip.name}").info.level for clip in evaluation.clips]
altitudes = pd.Index([level["uav"]["altitude"] for level in levels], name="Altitude, m")

scores = pd.DataFrame({name: evaluation.by_sequence(name, "auc") for name in evaluation.trackers}, altitudes)
table = scores.groupby(altitudes).mean()
print(table.round(3))
table.to_csv("out/by-altitude.csv")
table.plot(marker="o", ylabel="Success AUC", ylim=(0, 1), figsize=(5, 4)).figure.savefig("out/by-altitude.pdf")
