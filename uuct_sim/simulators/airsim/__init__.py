"""The AirSim driver. docs/unreal.md says what it does and what it was tested against."""
