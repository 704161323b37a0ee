"""Which recordings are one camera's, which are copies, and their order, clock and gaps. See `settle`."""
