"""From a photo to its dogs: find, crop, run, decode."""
