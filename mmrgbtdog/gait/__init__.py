"""Footfalls, strides and joint angles from one dog's fitted motion."""
