"""From a video's frames to its dogs' tracks: tracking, identities, leg identity, smoothing."""
