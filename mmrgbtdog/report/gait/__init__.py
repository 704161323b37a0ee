"""`mmrgbtdog gait`: its job, its files and its page."""
