"""The UUCT sequence format. docs/format.md describes it."""
