"""`best`: a depth hourglass proposes skeletons, SSVMs choose among them, and time links the frames."""
