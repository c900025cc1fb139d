"""The built-in simulator: a software renderer of people on open ground. See docs/architecture.md."""
