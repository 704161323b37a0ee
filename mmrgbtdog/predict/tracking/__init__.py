"""From a video's frames to its dogs' tracks: follow, tell apart, hold left and right, smooth."""
