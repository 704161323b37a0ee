"""Synthetic scenes with their labels."""
