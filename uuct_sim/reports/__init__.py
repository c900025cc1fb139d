"""Videos and a static site for looking at a dataset."""
