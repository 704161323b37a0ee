"""Random labelled photos of dogs. Start at `source.SynthPhotos`."""
