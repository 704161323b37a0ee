"""Teaching the small networks: rough footage to learn from, and the finder's training."""
