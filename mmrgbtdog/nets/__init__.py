"""Networks, losses and decoding in plain torch."""
