"""Commands that make and verify a whole dataset."""

import typer

app = typer.Typer()
