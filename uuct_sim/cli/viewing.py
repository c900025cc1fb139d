"""Commands for looking at a dataset."""

import typer

app = typer.Typer()
