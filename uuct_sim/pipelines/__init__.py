"""What the commands do: each joins simulators, annotation and storage."""
