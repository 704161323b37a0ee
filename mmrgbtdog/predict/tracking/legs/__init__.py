"""Leg identity over time: candidates for each joint, the two legs among them, then which is the left."""
