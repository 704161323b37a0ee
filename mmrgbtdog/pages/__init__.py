"""What every HTML page shares: its frame and style, and how it comes to need no other file."""
