"""The AirSim driver. docs/airsim.md says what it does and what it was tested against."""
