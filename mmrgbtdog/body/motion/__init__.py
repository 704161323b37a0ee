"""What retargeting and the pose prior are built from: captured movement, added movement, and training."""
