"""Body parts of a dog in a pen, from depth video. See `docs/methods/kennel.md`."""
