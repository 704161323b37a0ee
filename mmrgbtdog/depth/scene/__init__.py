"""From a depth frame to the pen, and the blobs that stand in it."""
