"""The plan of a place: what ground lies where, and what stands on it. It is endless, and follows from the seed."""
