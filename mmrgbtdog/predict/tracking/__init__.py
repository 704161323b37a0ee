"""From a video's frames to its dogs' tracks: tracking, identities, left-right correction, smoothing."""
