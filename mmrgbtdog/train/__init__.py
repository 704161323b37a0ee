"""Trainers, their samples and their augmentation. Those that need MMEngine are wrapped in `mm`."""
