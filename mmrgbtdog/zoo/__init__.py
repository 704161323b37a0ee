"""Shipped weights and their cards."""

from pathlib import Path

ZOO = Path(__file__).parent
