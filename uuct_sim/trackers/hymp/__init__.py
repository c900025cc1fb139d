"""HyMP (Deb et al., "UUCT - HyMP: Towards Tracking Dispersed Crowd Groups from UAVs"): DiMP with a graph of people."""
