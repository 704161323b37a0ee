"""The pen tracker: from a fixed camera's video to what was in each pen, five times a second."""
