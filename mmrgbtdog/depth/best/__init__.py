"""`best`: a depth hourglass proposes skeletons, an SSVM chooses among them, and time links the frames."""
