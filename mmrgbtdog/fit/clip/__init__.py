"""Fitting one dog to a clip: a shape, a pose for each frame, and the paths of the dog and the camera."""
