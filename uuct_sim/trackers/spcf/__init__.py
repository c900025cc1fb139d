"""SPCF: cooperating correlation filters with sample purification."""
