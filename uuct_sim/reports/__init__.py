"""Videos and a static site for looking at a dataset."""

from uuct_sim.reports.previews import preview
from uuct_sim.reports.site import report

__all__ = ["preview", "report"]
