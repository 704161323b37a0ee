"""Scripted nights: bouts, sleep, blankets and visitors, with their truth. See `docs/synth-kennel.md`."""
