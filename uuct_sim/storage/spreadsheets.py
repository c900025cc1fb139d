"""Text for CSV files that people will open in a spreadsheet."""


def as_text(value: str) -> str:
    """`value`, behind a `'` if a spreadsheet would run it as a formula."""
    return f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) else value
