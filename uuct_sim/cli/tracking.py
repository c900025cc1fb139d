"""Commands that run and score trackers."""

import typer

app = typer.Typer()
