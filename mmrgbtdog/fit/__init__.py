"""Fitting the body model to photos, and the pseudo ground truth that the fits give."""
