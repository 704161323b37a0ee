"""Body parts of a dog in a pen, from depth video. See `docs/kennel-method.md`."""
