"""Simulated depth recordings of a dog in a pen. See `docs/guides/synth.md`."""
