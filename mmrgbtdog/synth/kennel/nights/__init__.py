"""Scripted nights: bouts, sleep, blankets and visitors, with their truth. See `docs/guides/synth.md`."""
