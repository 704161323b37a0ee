"""Read a dog's body from a camera. `import mmrgbtdog.mm` registers the MMPose plugin."""

__version__ = "0.2.0"
